import type { Command } from 'commander';
import { EXIT, respond } from '../respond.ts';

export function register(program: Command): void {
  program
    .command('submit')
    .description('answer the turn that a loop or a review handed off, and go on')
    .argument('<reply>', 'the reply as a JSON or YAML file, or - for standard input')
    .option('--try', 'the file is one attack: run it, show the result, and leave the turn open')
    .option('--run <run>', 'the run that it answers (default: the one that waits in this tree)')
    .option('--verbose', 'show the whole report')
    .action((file: string, flags: { run?: string; try?: boolean; verbose?: boolean }, command: Command) =>
      respond(command, async (context) => {
        const { submit, tryInWaitingTurn } = await import('../../commands/submit.ts');
        const { readUserStream } = await import('../../config/document.ts');
        const options = {
          ...(file === '-' ? { reply: await readUserStream(process.stdin, 'The reply') } : { file }),
          run: flags.run,
          ...context,
        };
        if (!flags.try) return (await import('../run-response.ts')).runResponse(await submit(options), flags.verbose);
        const tried = await tryInWaitingTurn(options);
        const { triedText } = await import('../../report/loop.ts');
        const result = tried.trials[0]?.result;
        return {
          json: tried,
          text: triedText(tried.trials),
          exit: result === 'held' ? EXIT.good : result === 'broke' ? EXIT.bad : EXIT.noVerdict,
        };
      }),
    );
}
