// A test's result is repeated before it is believed.
import { selected } from '../../suite/command-line.ts';
import { keyOf, type Selection, type Suite, type TestResult } from '../../suite/suite.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { hasFailed, rerun, resultIn, type Side } from './side.ts';

/** Each further pass on the base makes it less likely that a flaky test is blamed on the change. */
const MOST_PASSES = 4;
/** No further one starts once they have taken this long, and this share of the suite's time. */
const CHEAP = { ms: 1000, share: 0.5 };
const RUNS_TOGETHER = 2;

export interface Repeated {
  believed: TestResult[];
  /** Those of them that have another result when they run alone. */
  needOthers: TestResult[];
}

/**
 * The tests that fail again where they failed, or pass again where they passed. One that never does so alone may depend on the
 * tests before it, so it gets more runs with those.
 */
export async function repeated(
  workspace: Workspace,
  side: Side,
  tests: TestResult[],
  result: 'failed' | 'passed' = 'failed',
  again: typeof rerun = rerun,
): Promise<Repeated> {
  if (tests.length === 0) return { believed: [], needOthers: [] };
  // A name that holds a time or an address is another on each run.
  const failsRenamed = (run: Side, { file, unit }: TestResult): boolean =>
    run.tests.some((one) => hasFailed(one) && !side.byId.has(one.id) && one.file === file && one.unit === unit);
  const agrees = (run: Side, test: TestResult): boolean => {
    const own = resultIn(run, test);
    return (own ? hasFailed(own) : failsRenamed(run, test)) === (result === 'failed');
  };
  const selection: Selection = { tests, by: 'name' };
  const alone: Side[] = [];
  do alone.push(await again(workspace, side, selection));
  while (
    result === 'passed' &&
    alone.length < MOST_PASSES &&
    msOf(alone) < Math.max(CHEAP.ms, CHEAP.share * msOf([side]))
  );

  const isNarrower = (suite: Suite): boolean =>
    keyOf(selected(suite, selection)) !== keyOf(selected(suite, side.selection));
  const suites = side.suites.filter(isNarrower);
  let needOthers = tests.filter(
    (test) => suites.some((suite) => test.suite === keyOf(suite)) && !alone.some((run) => agrees(run, test)),
  );
  for (let round = 0; round < RUNS_TOGETHER && needOthers.length > 0; round++) {
    const needed = suites.filter((suite) => needOthers.some((test) => test.suite === keyOf(suite)));
    const together = await again(workspace, { ...side, suites: needed }, side.selection);
    needOthers = needOthers.filter((test) => agrees(together, test));
  }
  return { believed: [...tests.filter((test) => alone.every((run) => agrees(run, test))), ...needOthers], needOthers };
}

function msOf(sides: Side[]): number {
  return sides.flatMap(({ runs }) => runs).reduce((sum, { ms }) => sum + ms, 0);
}
