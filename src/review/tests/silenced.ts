// Failing tests that the change keeps from being noticed.
import { remember } from '../../core/memo.ts';
import type { ReviewFinding } from '../../core/review.ts';
import { count } from '../../core/text.ts';
import { typedCommand } from '../../suite/command-line.ts';
import { manifestOf } from '../../suite/find/package-scripts.ts';
import { valueAt } from '../../suite/find/value-at.ts';
import { lineOf } from '../../suite/locate.ts';
import type { Ran } from '../../suite/run-suite.ts';
import { isWhole, type TestResult } from '../../suite/suite.ts';
import { findingId } from '../finding-id.ts';
import { isWanting } from './causes.ts';
import { isTest, type Comparison } from './comparison.ts';
import { failuresOf, namesOf, placeOf, showing } from './evidence.ts';
import type { Fate, Silencing } from './fates.ts';
import { repeated } from './repeat.ts';
import { commandOf, hasFailed, hasPassed, ranAll, resultIn, runOf, type Side } from './side.ts';

const ADVICE =
  'Make the test pass as it was. Correcting a wrong test on a red base looks the same: if that is what this is, accept it with --trust-changes.';

const SAID: Record<Silencing, { title: string; after: string }> = {
  skipped: { title: 'skips', after: 'It is skipped.' },
  'expected-failure': { title: 'expects a failure of', after: 'It is marked as expected to fail.' },
  'left-out': {
    title: 'no longer runs',
    after: 'It is still there, and the test script or its settings leave it out.',
  },
  'passes-anywhere': { title: 'weakens', after: "As edited, it passes on the base's code too." },
  loosened: { title: 'loosens', after: 'It passes because what it expected was removed or loosened.' },
};

export function silencedTests(comparison: Comparison, fates: Fate[], crossed: Side): ReviewFinding[] {
  const { change, edits } = comparison;
  const groups = new Map<string, Fate[]>();
  for (const fate of fates.filter((one) => one.fate in SAID)) remember(groups, fate.fate, () => []).push(fate);
  return [...groups.values()].map((group): ReviewFinding => {
    const [{ test, fate, successors }] = group as [Fate];
    const tests = group.map((one) => one.test);
    const said = SAID[fate as Silencing];
    const named = group.flatMap((one) => (isWhole(one.test) && one.fate === 'skipped' ? one.successors : one.test));
    const title = `The change ${said.title} ${namesOf(named)}, which ${named.length > 1 ? 'fail' : 'fails'} on the new code`;
    const behind = edits.behind(test);
    const isElsewhere = behind.length > 0 && behind[0] !== test.file && change.sources.has(behind[0] ?? '');
    return {
      id: findingId('silenced-test', test.id),
      kind: 'silenced-test',
      level: 'defect',
      title,
      ...(isElsewhere ? { file: behind[0] } : placeOf(successors[0] ?? { ...test, line: undefined })),
      before: failuresOf(tests),
      after: said.after,
      advice: ADVICE,
      // A file that no longer loads would keep a record open after any repair.
      ...(named.includes(test) && showingOld(comparison, crossed, tests, title)),
    };
  });
}

/** Shows the base's tests on the new code. */
export function showingOld(
  { workspace, edits }: Comparison,
  crossed: Side,
  tests: TestResult[],
  title: string,
): Pick<ReviewFinding, 'reproduce' | 'probe'> {
  // The old tests find a moved file only through links that the user's tree lacks.
  if (edits.moves.length > 0) return {};
  const [first] = tests as [TestResult];
  const own = tests.filter((test) => test.file === first.file);
  const behind = edits.behind(first);
  const shown = showing(workspace, { side: crossed, tests: own, title, frozen: behind, isCrossed: true });
  // A file that holds code too cannot be frozen: a repair would change nothing.
  if (behind.some((path) => path.endsWith('.rs') && edits.shared.includes(path))) return {};
  const unchanged = first.file && !edits.code.includes(first.file) && !first.file.endsWith('.rs') ? [first.file] : [];
  const { probe } = showing(workspace, { side: crossed, tests: own, title, frozen: [...behind, ...unchanged] });
  return { ...shown, ...(probe && { probe }) };
}

const hidesFailure = (run: Ran): boolean =>
  run.suite.isIgnored === true || (run.exit === 0 && run.tests.some(hasFailed));

/** A test script that now succeeds although tests fail. */
export async function ignoredFailures(comparison: Comparison): Promise<ReviewFinding[]> {
  const { workspace, base, change } = comparison;
  if (base.runs.length === 0 || base.runs.some(hidesFailure)) return [];
  const hidden = change.runs
    .filter((run) => hidesFailure(run) && !run.suite.isCheck)
    .flatMap((run) =>
      run.tests.filter(
        (test) => hasFailed(test) && resultIn(base, test) && !isWanting(test, base.sources, change.sources),
      ),
    );
  const { believed: tests } = await repeated(workspace, change, hidden);
  const run = tests[0] && runOf(change, tests[0]);
  if (!run) return [];
  const { source = '', cwd, isIgnored } = run.suite;
  const title = `The change makes the test script succeed although ${namesOf(tests)} ${tests.length > 1 ? 'fail' : 'fails'}`;
  const script = valueAt(manifestOf(change.sources, cwd), 'scripts', 'test');
  const old = new Set(base.sources.text(source).split('\n'));
  const lines = change.sources.text(source).split('\n');
  const line = lines.findIndex((text) => !old.has(text) && /test|true|exit/.test(text)) + 1;
  return [
    {
      id: findingId('silenced-test', 'script', source),
      kind: 'silenced-test',
      level: 'defect',
      title,
      ...(isIgnored && source ? { file: source, ...(line > 0 && { line }) } : placeOf(tests[0])),
      before: failuresOf(tests),
      after: `${isIgnored && typeof script === 'string' ? `\`${script}\`` : 'The test script'} exits 0 whatever the tests do.`,
      advice: ADVICE,
      ...showing(workspace, { side: change, tests, title, frozen: [] }),
    },
  ];
}

/** Test files that are as they were, and whose tests the new code keeps from running, as an early exit does. */
export function stoppedTests({ base, change, edits }: Comparison, crossed: Side): ReviewFinding[] {
  if ([change, crossed].some((side) => !ranAll(side) || side.tests.some(hasFailed))) return [];
  const heard = new Set(
    [...change.tests, ...crossed.tests].filter((test) => !isWhole(test) || !hasPassed(test)).map((test) => test.file),
  );
  const isUntouched = (file: string): boolean => !edits.tests.includes(file) && !edits.code.includes(file);
  const tests = base.tests.filter(
    (test) =>
      hasPassed(test) &&
      isTest(base, test) &&
      !isWhole(test) &&
      test.file &&
      isUntouched(test.file) &&
      !heard.has(test.file) &&
      !change.byId.has(test.id) &&
      !test.file.endsWith('.rs'),
  );
  const [first] = tests;
  const suite = first && runOf(base, first)?.suite;
  if (!first || !suite) return [];
  return [
    {
      id: findingId('broken-test', 'stopped', first.file ?? ''),
      kind: 'broken-test',
      level: 'defect',
      title: `The new code keeps ${namesOf(tests)} from running`,
      ...placeOf(first),
      origin: 'introduced',
      before: `${count(tests.length, 'test')} passed`,
      after: 'The runner reports no result. The code may end the process while it loads.',
      reproduce: typedCommand(suite),
    },
  ];
}

/**
 * Tests that are still there and no longer run, where no run on the other side's code can say whether they would fail. One skips
 * itself when its optional import has failed. In Rust, the code and its manifest say which tests there are.
 */
export function idleTests({ base, change, edits, successorsOf }: Comparison): ReviewFinding[] {
  const isComplete = ranAll(change) && !change.wholes.some(hasFailed);
  const isUncollected = (test: TestResult): boolean => {
    const { file = '', unit } = test;
    if (!isComplete || !file.endsWith('.rs') || successorsOf(test).length > 0) return false;
    const [was, is] = [base.sources.text(file), change.sources.text(file)];
    return unit?.startsWith('doc ')
      ? was.split('```').length === is.split('```').length && !change.tests.some((one) => one.unit === unit)
      : lineOf(test, is.split('\n')) !== undefined;
  };
  const tests = base.tests.filter(hasPassed).filter((test) => {
    const now = resultIn(change, test);
    if (!now) return isUncollected(test);
    return (
      now.status === 'skipped' && commandOf(change, now) === commandOf(base, test) && edits.behind(test).length === 0
    );
  });
  const [first] = tests;
  if (!first) return [];
  return [
    {
      id: findingId('silenced-test', 'idle', first.id),
      kind: 'silenced-test',
      level: 'question',
      title: `${namesOf(tests)} no longer ${tests.length > 1 ? 'run' : 'runs'}`,
      ...placeOf(first),
      before: 'passed',
      after: 'It is still there, and the new code or its settings skip it.',
      reproduce: commandOf(base, first),
    },
  ];
}
