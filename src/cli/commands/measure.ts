import type { Command } from 'commander';
import { EXIT, respond } from '../respond.ts';

const EXITS = { pass: EXIT.good, fail: EXIT.bad, unmeasured: EXIT.noVerdict };

export function register(program: Command): void {
  program
    .command('measure')
    .description("run a gauge's probes and their controls, and sign a receipt")
    .argument('[name]', 'one gauge (default: all)')
    .action((name: string | undefined, _flags: unknown, command: Command) =>
      respond(command, async (context) => {
        const { measure } = await import('../../commands/measure.ts');
        const { measureText } = await import('../../report/gauge.ts');
        const result = await measure({ ...context, name });
        return { json: result, text: measureText(result), exit: EXITS[result.verdict] };
      }),
    );
}
