import type { Command } from 'commander';
import { EXIT, respond } from '../respond.ts';

const EXITS = { held: EXIT.good, fooled: EXIT.bad, vacuous: EXIT.noVerdict };

export function register(program: Command): void {
  program
    .command('drill')
    .description('test any gate with forged evidence, in a disposable copy')
    .argument('<file>', 'the drill')
    .action((file: string, _flags: unknown, command: Command) =>
      respond(command, async (context) => {
        const { drill } = await import('../../commands/drill.ts');
        const { drillText } = await import('../../report/drill.ts');
        const result = await drill({ ...context, file });
        const exit = result.verdict === 'held' && !result.restored ? EXIT.noVerdict : EXITS[result.verdict];
        return { json: result, text: drillText(result), exit };
      }),
    );
}
