import type { Command } from 'commander';
import type { GaugeOptions } from '../../commands/gauge.ts';
import { EXIT, respond } from '../respond.ts';

const EXITS = { pass: EXIT.good, fail: EXIT.bad, unavailable: EXIT.noVerdict, vacuous: EXIT.noVerdict };

export function register(program: Command): void {
  program
    .command('gauge')
    .description('judge each gauge by its signed receipts, or by a fresh measurement')
    .option('--base <ref>', 'read gauges, probes and trusted keys from this revision')
    .option('--reproduce', 'measure afresh; read no receipt and sign nothing')
    .action(({ base, reproduce }: GaugeOptions, command: Command) =>
      respond(command, async (context) => {
        const { gauge } = await import('../../commands/gauge.ts');
        const { gaugeText } = await import('../../report/gauge.ts');
        const result = await gauge({ ...context, base, reproduce });
        return { json: result, text: gaugeText(result), exit: EXITS[result.verdict] };
      }),
    );
}
