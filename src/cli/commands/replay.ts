import { Option, type Command } from 'commander';
import type { ReplayOptions } from '../../commands/replay.ts';
import { UsageError } from '../../core/errors.ts';
import { EXIT, respond } from '../respond.ts';

const EXITS = {
  closed: EXIT.good,
  superseded: EXIT.good,
  accepted: EXIT.good,
  open: EXIT.bad,
  lapsed: EXIT.bad,
  error: EXIT.noVerdict,
} as const;

export function register(program: Command): void {
  program
    .command('replay')
    .description('replay one record, and say whether it is open or closed')
    .argument('[ID]', 'short for --exploit ID')
    .option('--exploit <FILE|ID>', 'the record, such as EXP-001')
    .option('--at <REV|discovery>', 'a git revision, or the version it was found on (default: the working tree)')
    .option('--kernel <FILE>', "a kernel to use in place of the record's current one")
    .addOption(new Option('--shell', "open a shell in the probe's sandbox").conflicts(['json', 'kernel']))
    .action((id: string | undefined, flags: Partial<ReplayOptions> & { shell?: boolean }, command: Command) =>
      respond(command, async (context) => {
        const exploit = id ?? flags.exploit;
        if (exploit === undefined || (id !== undefined && flags.exploit !== undefined))
          throw new UsageError(
            'usage',
            'replay takes one record.',
            'Give it as in "proofhouse replay --exploit EXP-001".',
          );
        const options = { ...flags, exploit };
        const { replay, replayShell } = await import('../../commands/replay.ts');
        if (options.shell) {
          const exit = await replayShell({ ...options, ...context });
          return { json: {}, text: '', exit: exit === 0 ? EXIT.good : EXIT.bad };
        }
        const { replayText } = await import('../../report/replay.ts');
        const result = await replay({ ...options, ...context });
        return { json: result, text: replayText(result), exit: EXITS[result.status] };
      }),
    );
}
