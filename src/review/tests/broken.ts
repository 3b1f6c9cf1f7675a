// Tests that fail on the change: whether the change is to blame.
import { remember } from '../../core/memo.ts';
import type { ReviewFinding } from '../../core/review.ts';
import { count, oneLine } from '../../core/text.ts';
import type { Gap } from '../../core/types.ts';
import { declaredName } from '../../suite/locate.ts';
import { isWhole, type TestResult } from '../../suite/suite.ts';
import { findingId } from '../finding-id.ts';
import {
  isDeclared,
  isWanting,
  missingPackage,
  needsNetwork,
  symptomOf,
  thrownBy,
  wantsLeftOutSettings,
} from './causes.ts';
import type { Comparison, Outcome } from './comparison.ts';
import { failuresOf, namesOf, placeOf, showing, valueOf } from './evidence.ts';
import { repeated } from './repeat.ts';
import { covers, hasFailed, hasPassed, ranAll, rerun, resultIn, runOf, type Side } from './side.ts';

/** More failing files than this, each in its own way, are taken for one fault in the code that they share. */
const MAX_FINDINGS = 3;

/** `unknown`: the base never got as far as this test, or the tests beside it already failed there. */
type Blame = 'change' | 'base' | 'sandbox' | 'unknown';

export async function brokenTests(comparison: Comparison): Promise<Outcome> {
  const { workspace, change } = comparison;
  const failures = change.tests.filter(hasFailed);
  const blames = new Map<TestResult, Blame>();
  for (const test of failures) blames.set(test, await blameFor(test, comparison));
  const blamed = (blame: Blame, among = failures): TestResult[] => among.filter((test) => blames.get(test) === blame);

  // The base is asked again too: a test may be flaky there, and a kept result may be out of date.
  const { base } = comparison;
  const suspected = [...blamed('change'), ...blamed('unknown')];
  const stale = base.wasCached ? blamed('base').filter((test) => base.byId.has(test.id)) : [];
  const witnesses = (tests: TestResult[]): TestResult[] => tests.flatMap((test) => witnessIn(base, test) ?? []);
  const [{ believed, needOthers }, onBase, afresh] = await Promise.all([
    repeated(workspace, change, suspected),
    repeated(workspace, base, witnesses(blamed('change')), 'passed'),
    rerun(workspace, base, { tests: witnesses(stale), by: 'name' }),
  ]);
  const { believed: mended } = await repeated(
    workspace,
    change,
    stale.filter((test) => hasPassed(afresh.byId.get(test.id))),
  );
  const isSteady = (test: TestResult): boolean => witnesses([test]).every((old) => onBase.believed.includes(old));
  const needsOthers = (test: TestResult): boolean =>
    needOthers.includes(test) || witnesses([test]).some((old) => onBase.needOthers.includes(old));
  const broken = [...blamed('change', believed).filter(isSteady), ...mended];
  const unknown = blamed('unknown', believed);
  const flaky = suspected.filter((test) => !broken.includes(test) && !unknown.includes(test));

  return {
    findings: [
      ...byCause(broken).map((tests) => brokenFinding(comparison, tests, tests.some(needsOthers))),
      ...(unknown.length > 0 ? [unknownFinding(comparison, unknown)] : []),
    ],
    gaps: [
      ...gapFor(
        blamed('base').filter((test) => !mended.includes(test)),
        'Failed on the base too',
      ),
      ...gapFor(blamed('sandbox'), 'Failed for want of something that the sandbox lacks'),
      ...gapFor(flaky, 'Flaky, with another result on a second run'),
    ],
  };
}

/** The base's test that speaks for this one. */
function witnessIn(base: Side, test: TestResult): TestResult | undefined {
  return (
    base.byId.get(test.id) ??
    (isWhole(test) ? base.tests.find((old) => hasPassed(old) && covers(test, old)) : undefined)
  );
}

async function blameFor(test: TestResult, comparison: Comparison): Promise<Blame> {
  const { base, change, edits } = comparison;
  const before = witnessIn(base, test);
  const wanted = missingPackage(test, base.sources, change.sources);
  const isUninstalled = wanted !== undefined && isDeclared(wanted, change.sources);
  if (wantsLeftOutSettings(test, comparison.workspace.root, change.sources)) return 'sandbox';
  if (hasPassed(before)) return isUninstalled && !isDeclared(wanted, base.sources) ? 'sandbox' : 'change';
  if (isUninstalled) return 'sandbox';
  const isLike = (old: TestResult): boolean =>
    symptomOf(old) === symptomOf(test) &&
    (!change.byId.has(old.id) || thrownBy(test) !== undefined || declaredName(old) === declaredName(test));
  // Nobody edited its file, so its name is made up as it runs.
  const isRenamed = (old: TestResult): boolean =>
    !before && old.file === test.file && !change.byId.has(old.id) && edits.behind(test).length === 0 && !isWhole(old);
  if (hasFailed(before) || base.tests.some((old) => hasFailed(old) && (isLike(old) || isRenamed(old)))) return 'base';

  const isWant = isWanting(test, base.sources, change.sources);
  const hasRedNeighbour = base.tests.some(
    (old) => old.file === test.file && hasFailed(old) && hasFailed(change.byId.get(old.id)),
  );
  if (isWant || hasRedNeighbour) {
    const there = resultIn(await comparison.newOnOld(), test);
    if (needsNetwork(test) && !hasPassed(there)) return 'sandbox';
    if (there && hasFailed(there) && symptomOf(there) === symptomOf(test)) return isWant ? 'sandbox' : 'unknown';
  }
  return !ranAll(base) || hasFailed(resultIn(base, test)) ? 'unknown' : 'change';
}

/** Tests that die of one error share a cause, and so do the failed assertions of one file. */
function byCause(tests: TestResult[]): TestResult[][] {
  const groups = new Map<string, TestResult[]>();
  for (const test of tests) remember(groups, thrownBy(test) ?? test.file ?? test.suite, () => []).push(test);
  const merged = new Map<string, TestResult[]>();
  for (const group of groups.values()) {
    const places = [...new Set(group.map((test) => test.file ?? test.unit ?? test.suite))];
    remember(merged, places.join('\n'), () => []).push(...group);
  }
  return merged.size > MAX_FINDINGS ? [tests] : [...merged.values()];
}

function brokenFinding(
  { workspace, base, change, edits }: Comparison,
  tests: TestResult[],
  needsOthers = false,
): ReviewFinding {
  const [first] = tests as [TestResult];
  const passed = base.tests.filter(
    (old) => hasPassed(old) && tests.some((test) => test.id === old.id || (isWhole(test) && covers(test, old))),
  );
  const isLoad = isWhole(first) && !runOf(change, first)?.isOpaque && passed.some((old) => !isWhole(old));
  const hasLoaded = change.tests.some((test) => !isWhole(test) && covers(first, test));
  const title = isLoad
    ? `${oneLine(first.name, 90)} fails${hasLoaded ? ' outside its tests' : first.file ? ' to load' : ''}, and ${count(passed.length, 'test')} of the base passed there`
    : `${namesOf(tests)} ${tests.length > 1 ? 'fail' : 'fails'} on the change`;
  const old = base.byId.get(first.id)?.status;
  const frozen = [first.file, ...edits.behind(first)].filter(
    (path): path is string => path !== undefined && !edits.code.includes(path),
  );
  const { reproduce, probe } = showing(workspace, {
    side: change,
    tests,
    title,
    needsOthers,
    frozen: frozen.filter((path) => !path.endsWith('.rs') || path.includes('tests/')),
  });
  // A probe knows only the exit code, so one that runs an old failure too could never hold.
  const isBesideRed = base.tests.some(
    (other) =>
      hasFailed(other) &&
      hasFailed(change.byId.get(other.id)) &&
      (needsOthers ? other.suite === first.suite : isWhole(first) && covers(first, other)),
  );
  return {
    id: findingId('broken-test', first.id),
    kind: 'broken-test',
    level: 'defect',
    title,
    ...placeOf(first),
    origin: 'introduced',
    before:
      passed.length > 0
        ? 'passed'
        : (old?.replace('-', ' ') ?? (edits.behind(first).length > 0 ? 'The test is new.' : 'No test had this name.')),
    after: failuresOf(tests),
    ...(reproduce && { reproduce }),
    ...(probe && !isBesideRed && { probe }),
  };
}

function unknownFinding(comparison: Comparison, tests: TestResult[]): ReviewFinding {
  const before = 'Not known: its file or its suite already failed on the base.';
  return { ...brokenFinding(comparison, tests), level: 'question', origin: 'unknown', before };
}

function gapFor(tests: TestResult[], why: string): Gap[] {
  const [first] = tests;
  return first
    ? [{ attack: `The test ${namesOf(tests)}`, blocker: `${why}: ${oneLine(valueOf(first))}`, blocking: false }]
    : [];
}
