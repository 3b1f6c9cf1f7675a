import { Option, type Command } from 'commander';
import type { ProbeOptions, ProbeResult } from '../../commands/probe.ts';
import { AUTHORITIES } from '../../core/types.ts';
import { EXIT, respond, type Exit } from '../respond.ts';

export function register(program: Command): void {
  program
    .command('probe')
    .description('run one probe, with its control')
    .argument('<file>', 'a probe, in YAML or JSON')
    .option('--record', 'keep it as an exploit if it breaks')
    .option('--broken-at <rev>', 'record a bug that is already fixed: the probe must break there and hold here')
    .addOption(new Option('--authority <level>', 'full lets a probe that needs the network run').choices(AUTHORITIES))
    .addOption(new Option('--shell', "open a shell in the probe's sandbox").conflicts(['record', 'json']))
    .action((file: string, flags: Omit<ProbeOptions, 'file'> & { shell?: boolean }, command: Command) =>
      respond(command, async (context) => {
        const { probe, probeShell } = await import('../../commands/probe.ts');
        if (flags.shell) {
          const exit = await probeShell({ ...flags, ...context, file });
          return { json: {}, text: '', exit: exit === 0 ? EXIT.good : EXIT.bad };
        }
        const { probeText } = await import('../../report/probe.ts');
        const result = await probe({ ...flags, ...context, file });
        return { json: result, text: probeText(result), exit: exitOf(result) };
      }),
    );
}

function exitOf({ result, brokenAt, exploit }: ProbeResult): Exit {
  if (result === 'broke') return EXIT.bad;
  // A probe that holds at both revisions shows no bug, and no fix.
  return result === 'held' && (!brokenAt || exploit) ? EXIT.good : EXIT.noVerdict;
}
