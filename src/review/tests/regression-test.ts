// Whether a repair's own test would have caught its defect.
import type { RegressionTest } from '../../core/review.ts';
import { oneLine } from '../../core/text.ts';
import type { Version } from '../../core/types.ts';
import { testFilesOf } from '../../probe/test-files.ts';
import { findSuites } from '../../suite/find/find-suites.ts';
import { sourcesOf } from '../../suite/sources.ts';
import type { TestResult } from '../../suite/suite.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { compare, isTest } from './comparison.ts';
import { valueOf } from './evidence.ts';
import { repeated } from './repeat.ts';
import { hasFailed, hasPassed, resultIn, runSide, type Side } from './side.ts';

const LONGEST_MS = 1_800_000;

/** `base` is the version on which the defect was found, and `paths` are what the repair changed. */
export async function checkRegressionTest(
  workspace: Workspace,
  { base, version, paths }: { base: Version; version: Version; paths: string[] },
): Promise<RegressionTest> {
  const { store, config } = workspace;
  const files = testFilesOf(store, store.load(version));
  // Rust keeps tests beside the code.
  if (!paths.some((path) => files.mayBe(path) || path.endsWith('.rs'))) return { status: 'none', tests: [] };
  const sideOf = (one: Version, label: string): Promise<Side> => {
    const suites = findSuites(sourcesOf(store, store.load(one)), config.checks).filter(({ isCheck }) => !isCheck);
    return runSide(workspace, { label, version: one, suites, timeoutMs: LONGEST_MS, mayBeCached: one === base });
  };
  const [found, repaired] = [
    await sideOf(base, 'the tests where it was found'),
    await sideOf(version, "the repair's tests"),
  ];
  const comparison = compare(workspace, found, repaired);
  const unverified = (reason: string): RegressionTest => ({ status: 'unverified', tests: [], reason });
  const isTouched = (test: TestResult): boolean =>
    [test.file ?? '', ...comparison.edits.behind(test)].some((path) => paths.includes(path));
  // One that was red before the repair may be red for any reason.
  const own = repaired.tests.filter(
    (test) => isTest(repaired, test) && isTouched(test) && !hasFailed(found.byId.get(test.id)),
  );
  if (!own.some(hasPassed)) return unverified('no test that the repair touched ran and passed.');

  const there = await comparison.newOnOld();
  if (there.runs.length === 0) return unverified('its tests could not be run where the defect was found.');
  const noticing = own.filter((test) => hasPassed(test) && hasFailed(there.byId.get(test.id)));
  const { believed } = await repeated(workspace, there, noticing);
  if (believed.length > 0) return { status: 'verified', tests: believed.map(({ name, file }) => ({ name, file })) };
  const stopped = own.map((test) => resultIn(there, test)).find((result) => hasFailed(result));
  if (!stopped || noticing.length > 0) return unverified('its tests pass where the defect was found, too.');
  return unverified(`its tests do not get to run where the defect was found: ${oneLine(valueOf(stopped))}`);
}
