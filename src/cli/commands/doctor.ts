import type { Command } from 'commander';
import { repeated } from '../numbers.ts';
import { EXIT, respond } from '../respond.ts';

export function register(program: Command): void {
  program
    .command('doctor')
    .summary('check this machine and project, and say how to fix what fails')
    .description('Checks the config, git, the sandbox, the key, the toolchain, imports and named agents.')
    .option('--agent <name>', 'also check this agent; only named agents are started (repeatable)', repeated)
    .option('--checks', "also run the config's checks in the sandbox")
    .action((flags: { agent?: string[]; checks?: boolean }, command: Command) =>
      respond(command, async (context) => {
        const { doctor } = await import('../../commands/doctor.ts');
        const { doctorText } = await import('../../report/doctor.ts');
        const result = await doctor({ agents: flags.agent, checks: flags.checks, ...context });
        return { json: result, text: doctorText(result), exit: result.ready ? EXIT.good : EXIT.noVerdict };
      }),
    );
}
