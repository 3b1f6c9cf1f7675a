import type { Command } from 'commander';
import { programOf } from '../invocation.ts';
import { positiveNumber } from '../numbers.ts';
import { silent } from '../../core/context.ts';

/** A Stop holds the agent's last message, which may be long. */
const readInput = async (): Promise<Buffer> => Buffer.concat(process.stdin.isTTY ? [] : await process.stdin.toArray());

export function register(program: Command): void {
  program
    .command('hook')
    .summary("review an agent's work when it says that it is done")
    .description(
      'Serves the SessionStart and Stop hooks of Claude Code and Codex, from the JSON on standard input. `init --hook` installs it.',
    )
    .option('--seconds <n>', 'the time for compared calls and mutants together (default: 10)', positiveNumber)
    .option('--timeout <seconds>', 'let the agent stop if the review takes longer (default: 300)', positiveNumber)
    .action(async (flags: { seconds?: number; timeout?: number }, command: Command) => {
      const { cwd = process.cwd(), stdout, signal } = programOf(command).invocation;
      const { hook } = await import('../../commands/hook.ts');
      const answer = JSON.stringify(await hook({ ...flags, input: readInput, cwd, progress: silent, signal }));
      if (answer !== '{}' || command.optsWithGlobals().json === true) stdout.write(`${answer}\n`);
    });
}
