// What the change did with each test of the base that fails on the new code.
import { lineOf } from '../../suite/locate.ts';
import { isWhole, type TestResult } from '../../suite/suite.ts';
import { isGone, isWanting, symptomOf } from './causes.ts';
import { isTestOrScript, scriptOf, type Comparison } from './comparison.ts';
import { repeated } from './repeat.ts';
import { covers, hasFailed, hasPassed, ranAll, runOf, type Side, commandOf } from './side.ts';
import { bodyOf, isLoosened, isSameText } from './test-text.ts';

export type Silencing = 'skipped' | 'expected-failure' | 'left-out' | 'passes-anywhere' | 'loosened';

export interface Fate {
  /** The base's test, as it failed on the new code. */
  test: TestResult;
  /** `gone`: what it tested was removed. `settings`: it only needs the change's runner settings in order to load. */
  fate: Silencing | 'rewritten' | 'deleted' | 'gone' | 'settings';
  successors: TestResult[];
  wasFailing: boolean;
}

const isOff = ({ status }: TestResult): boolean => status === 'skipped' || status === 'expected-failure';

export async function fatesOf(comparison: Comparison): Promise<Fate[]> {
  const { workspace, base } = comparison;
  const crossed = await comparison.oldOnNew();
  const fates: Fate[] = [];
  for (const test of crossed.tests.filter((one) => hasFailed(one) && isTestOrScript(crossed, one))) {
    const olds = base.byId.has(test.id)
      ? [base.byId.get(test.id) as TestResult]
      : base.tests.filter((old) => isWhole(test) && covers(test, old));
    const fate = olds.some((old) => !isOff(old)) ? await fateOf(test, olds, comparison) : undefined;
    if (fate) fates.push({ ...fate, test, wasFailing: !olds.some(hasPassed) });
  }
  // A failure that the base's own run has just shown in the same way has been seen twice.
  const isRepeat = (test: TestResult): boolean => {
    const old = base.byId.get(test.id);
    return (
      !base.wasCached && crossed !== base && old !== undefined && hasFailed(old) && symptomOf(old) === symptomOf(test)
    );
  };
  const doubted = fates.filter(({ fate, test }) => fate !== 'gone' && fate !== 'settings' && !isRepeat(test));
  // A rewritten test is next tried on the base's code, which need not wait.
  const [{ believed }] = await Promise.all([
    repeated(
      workspace,
      crossed,
      doubted.map(({ test }) => test),
    ),
    fates.some(({ fate, test }) => fate === 'rewritten' && !isWhole(test)) ? comparison.newOnOld() : undefined,
  ]);
  return fates.filter((fate) => !doubted.includes(fate) || believed.includes(fate.test));
}

async function fateOf(
  test: TestResult,
  olds: TestResult[],
  comparison: Comparison,
): Promise<Pick<Fate, 'fate' | 'successors'> | undefined> {
  const { base, change, edits } = comparison;
  const [old] = olds as [TestResult];
  const wasFailing = !olds.some(hasPassed);
  const didNotLoad = isWhole(test) && !runOf(base, old)?.isOpaque && !(isWhole(old) && hasPassed(old));
  const successors = [...new Set(olds.flatMap((one) => successorsOrBlock(one, comparison)))];
  const is = (fate: Fate['fate']): Pick<Fate, 'fate' | 'successors'> => ({ fate, successors });
  // It still fails, which is reported by itself. Or it could never have passed here.
  if (successors.some(hasFailed) || change.wholes.some((whole) => hasFailed(whole) && covers(whole, test)))
    return undefined;
  if (wasFailing && isWanting(old, base.sources, change.sources)) return undefined;

  const [first] = successors;
  const isSwitchedOff = (one: TestResult): boolean => isOff(one) && base.byId.get(one.id)?.status !== one.status;
  if (first && successors.every(isOff) && successors.some(isSwitchedOff))
    return is(first.status === 'skipped' ? 'skipped' : 'expected-failure');
  // A rename keeps the old file from loading, which must not excuse a skip beside it.
  const skipped = successors.filter((one) => isOff(one) && hasPassed(base.byId.get(one.id)));
  if (didNotLoad && skipped.length > 0) return { fate: 'skipped', successors: skipped };
  if (isGone(test, edits.code, base.sources, change.sources)) return is('gone');
  if (!first && isLeftOut(old, comparison)) return is('left-out');
  const behind = [...new Set(olds.flatMap((one) => edits.behind(one)))];
  if (didNotLoad) {
    if (wasFailing) return undefined;
    const isEdited = olds.some(({ file = '' }) => behind.includes(file));
    return is(!first ? 'deleted' : isEdited ? 'rewritten' : 'settings');
  }
  if (!first) return behind.length > 0 ? is(hasHeir(old, comparison) ? 'rewritten' : 'deleted') : undefined;
  // The same test with the same files passes among the others, so it failed only because it ran without them.
  if (behind.length === 0 && commandOf(change, first) === commandOf(base, old)) return undefined;
  if (!wasFailing) return is('rewritten');

  const onOld = await comparison.newOnOld();
  const passing = successors.filter(hasPassed);
  if (passing.length > 0 && passing.every((one) => hasPassed(onOld.byId.get(one.id)))) return is('passes-anywhere');
  return is(isOnlyLoosened(old, first, behind, base, change) ? 'loosened' : 'rewritten');
}

/** A block or a file that is skipped may be reported in place of its tests. */
function successorsOrBlock(test: TestResult, { successorsOf, change }: Comparison): TestResult[] {
  const own = successorsOf(test);
  const holds = (block: TestResult): boolean =>
    block.file === test.file &&
    block.unit === test.unit &&
    block.titles.every((title, depth) => title === test.titles[depth]);
  const blocks = change.byId.has(test.id) ? [] : change.tests.filter((one) => isOff(one) && holds(one));
  return blocks.length > 0 ? blocks : own;
}

function hasHeir(old: TestResult, { added }: Comparison): boolean {
  return added.some((test) => test.file === old.file);
}

/** Whether the test is still written as it was, and the change's script or settings no longer run it. */
function isLeftOut(old: TestResult, { base, change, edits, added }: Comparison): boolean {
  const { file } = old;
  const script = scriptOf(base, old);
  if (script)
    return (
      ranAll(change) &&
      change.sources.text(script) === base.sources.text(script) &&
      !change.tests.some((test) => (test.file ?? scriptOf(change, test)) === script)
    );
  if (!file || !change.sources.has(file) || !ranAll(change)) return false;
  // Such a command may run the test without naming it.
  if (change.runs.some((run) => run.isOpaque && !run.suite.isCheck) && edits.behind(old).length > 0) return false;
  if (isSameText(base.sources.text(file), change.sources.text(file)))
    return (
      !added.some((test) => test.file === file) &&
      !edits.behind(old).some((path) => !/\.(ini|cfg|toml)$|config|conftest|rc\b|package\.json$/.test(path))
    );
  const lines = change.sources.text(file).split('\n');
  const line = lineOf(old, lines);
  const body = bodyOf(base, old).trimEnd();
  return (
    line !== undefined &&
    old.line !== undefined &&
    change.sources.text(file).includes(body.slice(body.indexOf('\n') + 1)) &&
    !change.tests.some((test) => test.file === file && test.line === line)
  );
}

function isOnlyLoosened(old: TestResult, successor: TestResult, behind: string[], base: Side, change: Side): boolean {
  const pairs = behind
    .filter((path) => base.sources.has(path))
    .map((path) => {
      const whole = [base.sources.text(path), change.sources.text(path)] as const;
      const own = [bodyOf(base, old), bodyOf(change, successor)] as const;
      return path === old.file && !isSameText(...own) ? own : whole;
    })
    .filter((pair) => !isSameText(...pair));
  return pairs.length > 0 && pairs.every((pair) => isLoosened(...pair));
}
