import { Option, type Command } from 'commander';
import type { LoopOptions } from '../../commands/loop.ts';
import { SEVERITIES } from '../../core/review.ts';
import { AUTHORITIES } from '../../core/types.ts';
import { positiveNumber, positiveWholeNumber, repeated, wholeNumber } from '../numbers.ts';
import { respond } from '../respond.ts';

type Flags = LoopOptions & { constraint?: string[]; json?: boolean; verbose?: boolean };

export function register(program: Command): void {
  program
    .command('loop')
    .summary('have work done, attacked and repaired, until evidence or a limit stops it')
    .description('Has the work done, attacked and repaired, until evidence or a limit stops it.')
    .argument('[work]', 'what is to be done')
    .option('--rounds <n>', 'the most attacks to make (required)', positiveWholeNumber)
    .option('--stop <text>', 'what must be true for the work to be done (required)')
    .option('--stop-check <cmd>', 'a command that exits 0 only when that is true')
    .option('--base <ref>', 'attack and repair the change that exists since this branch, with no build turn')
    .addOption(
      new Option('--min-severity <level>', 'record a lesser defect, and spend no round on it').choices(SEVERITIES),
    )
    .option('--constraint <text>', 'something every agent must respect (repeatable)', repeated)
    .addOption(new Option('--authority <level>', 'what the run may change (write, unless named)').choices(AUTHORITIES))
    .addOption(new Option('--max-authority <level>', 'how far its authority may rise').choices(AUTHORITIES))
    .option('--max-minutes <n>', 'stop after this much working time', positiveNumber)
    .option('--max-usd <n>', 'stop once agents report this cost', positiveNumber)
    .option(
      '--agent <name>',
      'for each role not named: claude, codex, gemini, opencode, acp:CMD, cmd:CMD, handoff, builtin',
    )
    .option('--builder <name>', 'builds and repairs (default: handoff; for a kernel, builtin)')
    .option('--attacker <name>', 'attacks (default: builtin)')
    .option('--judge <name>', 'judges findings (default: builtin)')
    .option('--turn-minutes <n>', "end an agent's turn after this long", positiveNumber)
    .option('--idle-minutes <n>', "end an agent's turn after this long in silence", positiveNumber)
    .option('--seconds <n>', 'how long the built-in attacker searches in each round', positiveNumber)
    .option(
      '--review-seconds <n>',
      "the time for compared calls and mutants in each round (default: 10); 0 turns off all review's checks",
      wholeNumber,
    )
    .option('--strict', 'do not end clean while no test or probe guards a changed function')
    .option('--seed <n>', "the built-in attacker's seed", wholeNumber)
    .option('--kernel <file>', 'attack this kernel in place of the code')
    .option('--config <file>', 'a tournament to play on it (repeatable)', repeated)
    .option('--resume [run]', 'go on with a run (default: the latest in this tree)')
    .option('--abandon', 'start although an earlier run waits for submit')
    .option('--verbose', 'show the whole report')
    .action((work: string | undefined, { constraint, json, verbose, ...flags }: Flags, command: Command) =>
      respond(command, async (context) => {
        const options = { ...flags, work, constraints: constraint };
        const incomplete = !options.resume && !(work?.trim() && options.rounds && options.stop?.trim());
        const canAsk = process.stdin.isTTY && process.stderr.isTTY && !json;
        const asked = incomplete && canAsk ? await (await import('../ask-contract.ts')).askContract(options) : {};
        const [{ loop }, { runResponse }] = await Promise.all([
          import('../../commands/loop.ts'),
          import('../run-response.ts'),
        ]);
        return runResponse(await loop({ ...options, ...asked, ...context }), verbose);
      }),
    );
}
