import type { Command } from 'commander';
import type { ReviewOptions } from '../../commands/review.ts';
import { positiveNumber, repeated } from '../numbers.ts';
import { respond } from '../respond.ts';

type Flags = ReviewOptions & { verbose?: boolean };

export function register(program: Command): void {
  const record: (true | string)[] = [];
  program
    .command('review')
    .summary('judge a change that already exists, with no config and no model')
    .description(
      'Judges the working tree by running it beside its base. It needs no config, model or key, and changes no file.',
    )
    .argument('[work]', 'what the change was meant to do (default: the subjects of its commits)')
    .option('--base <ref>', 'the branch that the change left (default: the default branch)')
    .option('--agent <name>', 'attacks and judges: claude, codex, gemini, opencode, acp:CMD, cmd:CMD, handoff')
    .option('--attacker <name>', 'attacks (repeatable: several attack at once)', repeated)
    .option('--judge <name>', 'judges findings and questions (default: builtin)')
    .option('--seconds <n>', 'the time for compared calls and mutants together (default: 60)', (text) =>
      text === '0' ? 0 : positiveNumber(text),
    )
    .option('--turn-minutes <n>', "end an agent's turn after this long", positiveNumber)
    .option('--strict', 'fail on a question too')
    .option('--dismiss <id>', 'quiet this question (repeatable)', repeated)
    .option('--trust-changes <digest>', 'accept the defects, and the changes to policy, that have this digest')
    .option('--record [id]', 'keep each defect as an exploit, or the finding with this id (repeatable)')
    .on('option:record', (id?: string) => record.push(id ?? true))
    .option('--junit <file>', 'write JUnit XML')
    .option('--sarif <file>', 'write SARIF 2.1.0')
    .option('--summary <file>', 'append a Markdown summary, as to $GITHUB_STEP_SUMMARY')
    .option('--annotations <file>', "write GitHub's annotations, for a job to print")
    .option('--code-quality <file>', "write GitLab's Code Quality report")
    .option('--verbose', 'also show notes, every probe and whole outputs')
    .action((work: string | undefined, { verbose, ...flags }: Flags, command: Command) =>
      respond(command, async (context) => {
        const [{ review }, { runResponse }] = await Promise.all([
          import('../../commands/review.ts'),
          import('../run-response.ts'),
        ]);
        return runResponse(await review({ ...flags, work, record, ...context }), verbose);
      }),
    );
}
