// One set of tests on one version's code, and what they did there.
import type { Version } from '../../core/types.ts';
import { typedCommand } from '../../suite/command-line.ts';
import { runSuite, type Ran, type SuiteRun } from '../../suite/run-suite.ts';
import { sourcesOf } from '../../suite/sources.ts';
import { isWhole, keyOf, type Selection, type Sources, type Suite, type TestResult } from '../../suite/suite.ts';
import type { NotReady } from '../../workspace/stage/stage.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { cachedRun } from './cached-run.ts';

export interface Plan {
  /** For progress: `the base's tests on the new code`. */
  label: string;
  version: Version;
  suites: Suite[];
  timeoutMs: number;
  selection?: Selection;
  mayBeCached?: boolean;
  /** Ids to give its tests in place of their own. */
  ids?: Map<string, string>;
}

export interface Side extends Plan {
  sources: Sources;
  runs: Ran[];
  notRun: (NotReady & { suite: Suite })[];
  tests: TestResult[];
  byId: Map<string, TestResult>;
  /** The files, packages and commands that failed or were skipped as one. */
  wholes: TestResult[];
  wasCached: boolean;
}

export async function runSide(workspace: Workspace, plan: Plan): Promise<Side> {
  const { label, version, timeoutMs, selection } = plan;
  const runs: Ran[] = [];
  const notRun: Side['notRun'] = [];
  let wasCached = false;
  // One after another: most runners use every core, and a crowded machine fails tests.
  for (const suite of plan.suites) {
    const tests = selection?.tests.filter((test) => test.suite === keyOf(suite));
    if (tests?.length === 0) continue;
    const run = (): Promise<SuiteRun> => {
      workspace.progress.status(`Running ${label}`, keyOf(suite));
      return runSuite(workspace, version, suite, {
        timeoutMs,
        selection: selection && tests && { ...selection, tests },
      });
    };
    const { result, isCached } = plan.mayBeCached
      ? await cachedRun(workspace, version, suite, run)
      : { result: await run(), isCached: false };
    wasCached ||= isCached;
    if (result.kind === 'ran') runs.push(result);
    else notRun.push({ ...result, suite });
  }
  const sources = sourcesOf(workspace.store, workspace.store.load(version));
  return withIds({ ...plan, suites: runs.map((run) => run.suite), sources, runs, notRun, wasCached }, plan.ids);
}

/** The side's runs must still have the ids that their tests were given. */
export function withIds(side: Omit<Side, 'tests' | 'byId' | 'wholes'>, ids: Plan['ids']): Side {
  const renamed = (test: TestResult): TestResult => ({ ...test, id: ids?.get(test.id) ?? test.id });
  const runs = ids?.size ? side.runs.map((run) => ({ ...run, tests: run.tests.map(renamed) })) : side.runs;
  const tests = runs.flatMap((run) => run.tests);
  // Where two suites run one test, a failure in either counts.
  const byId = new Map([...tests, ...tests.filter(hasFailed)].map((test) => [test.id, test]));
  const wholes = tests.filter((test) => isWhole(test) && test.status !== 'passed');
  return { ...side, ids, runs, tests: [...byId.values()], byId, wholes };
}

export const hasFailed = (test: TestResult | undefined): boolean => test?.status === 'failed';
export const hasPassed = (test: TestResult | undefined): boolean => test?.status === 'passed';

/** Whether every suite of tests could be started. */
export const ranAll = (side: Side): boolean => side.notRun.every(({ suite }) => suite.isCheck);

/** With its flags and variables, any of which may decide whether a test passes. */
export function commandOf(side: Side, test: TestResult | undefined): string | undefined {
  const run = test && runOf(side, test);
  return run && typedCommand(run.suite);
}

export function runOf(side: Side, test: TestResult): Ran | undefined {
  return side.runs.find((run) => keyOf(run.suite) === test.suite);
}

export function covers(whole: TestResult, test: TestResult): boolean {
  if (whole.unit) return whole.unit === test.unit;
  return whole.file ? whole.file === test.file : whole.suite === test.suite;
}

/** The test's own result, or else that of the file, package or command that stopped before it. */
export function resultIn(side: Side, test: TestResult): TestResult | undefined {
  const stopped = (whole: TestResult): boolean =>
    covers(whole, test) && (Boolean(whole.file ?? whole.unit) || runOf(side, whole)?.tests.length === 1);
  return side.byId.get(test.id) ?? side.wholes.find(stopped);
}

export function rerun(workspace: Workspace, side: Side, selection: Selection | undefined): Promise<Side> {
  const { version, suites, timeoutMs, ids } = side;
  return runSide(workspace, { label: `${side.label} again`, version, suites, timeoutMs, selection, ids });
}
