// The steps that a project runs before its tests, such as a migration. One that fails stops the project's own command.
import type { ReviewFinding } from '../../core/review.ts';
import { oneLine } from '../../core/text.ts';
import { typedCommand } from '../../suite/command-line.ts';
import type { Ran } from '../../suite/run-suite.ts';
import { findingId } from '../finding-id.ts';
import type { Comparison, Outcome } from './comparison.ts';
import { gap } from './gaps.ts';
import { rerun, type Side } from './side.ts';

export async function brokenSteps({ workspace, base, change }: Comparison): Promise<Outcome> {
  const outcome: Outcome = { findings: [], gaps: [] };
  const failures = new Map(
    change.runs.flatMap((run) => (run.failedStep ? [[run.failedStep.command, run] as const] : [])),
  );
  for (const [command, run] of failures) {
    const { message } = run.failedStep!.failure;
    const old = base.runs.find(({ suite }) => suite.prepare.includes(command));
    // Only the first step that fails is known, and the project's own command stops there.
    const stopsBy = ({ suite: { prepare }, failedStep }: Ran): boolean =>
      failedStep !== undefined && prepare.indexOf(failedStep.command) <= prepare.indexOf(command);
    const stopsAgain = async (side: Side, { suite }: Ran): Promise<boolean> =>
      (await rerun(workspace, { ...side, suites: [suite] }, undefined)).runs.some(stopsBy);
    const excuse =
      old && (base.wasCached ? await stopsAgain(base, old) : stopsBy(old))
        ? 'It does not pass on the base either'
        : !(await stopsAgain(change, run)) && 'Flaky, with another result on a second run';
    if (excuse) {
      outcome.gaps.push(gap(`The step \`${oneLine(command)}\``, `${excuse}: ${oneLine(message)}`));
      continue;
    }
    // A new step may only want something that the sandbox lacks.
    const blame: Pick<ReviewFinding, 'level' | 'origin' | 'before'> = old
      ? { level: 'defect', origin: 'introduced', before: 'passed' }
      : { level: 'question', origin: 'unknown', before: 'It did not run on the base.' };
    outcome.findings.push({
      id: findingId('broken-test', 'step', command),
      kind: 'broken-test',
      title: `\`${oneLine(command, 90)}\`, which runs before the tests, fails on the change`,
      ...blame,
      after: message,
      reproduce: typedCommand({
        ...run.suite,
        runner: 'command',
        env: [],
        prepare: run.suite.prepare.slice(0, run.suite.prepare.indexOf(command)),
        program: [command],
        args: [],
      }),
    });
  }
  return outcome;
}
