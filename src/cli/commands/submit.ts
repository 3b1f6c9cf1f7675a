import type { Command } from 'commander';
import { respond } from '../respond.ts';

export function register(program: Command): void {
  program
    .command('submit')
    .description('answer the turn that a loop handed off, and go on')
    .argument('<reply>', 'the reply as a JSON or YAML file, or - for standard input')
    .option('--run <run>', 'the run that it answers (default: the one that waits in this tree)')
    .action((file: string, { run }: { run?: string }, command: Command) =>
      respond(command, async (context) => {
        const [{ submit }, { loopResponse }] = await Promise.all([
          import('../../commands/submit.ts'),
          import('../loop-response.ts'),
        ]);
        const given =
          file === '-' ? { reply: await (await import('node:stream/consumers')).buffer(process.stdin) } : { file };
        return loopResponse(await submit({ ...given, run, ...context }));
      }),
    );
}
