// The two sides of a change, and each one's tests on the other's code.
import { posix } from 'node:path';
import { remember } from '../../core/memo.ts';
import type { ReviewFinding } from '../../core/review.ts';
import type { Gap, Version } from '../../core/types.ts';
import { typedCommand } from '../../suite/command-line.ts';
import { declaredName } from '../../suite/locate.ts';
import { isWhole, type TestResult } from '../../suite/suite.ts';
import type { FileEntry } from '../../workspace/versions/manifest.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { underBothNames } from '../moves.ts';
import { editsOf, type Edits } from './edits.ts';
import { sharedText } from './shared-files.ts';
import { runOf, runSide, type Side, commandOf } from './side.ts';

export interface Outcome {
  findings: ReviewFinding[];
  gaps: Gap[];
}

export interface Comparison {
  workspace: Workspace;
  base: Side;
  change: Side;
  edits: Edits;
  /** The change's tests that the base has under no name. */
  added: TestResult[];
  /** The change's versions of a test of the base: itself, or what it was moved to, or the other cases of its function. */
  successorsOf: (test: TestResult) => TestResult[];
  /** The base's tests that the change may have touched, on the new code. */
  oldOnNew(): Promise<Side>;
  /** The change's new and edited tests, on the base's code. */
  newOnOld(): Promise<Side>;
}

export function compare(workspace: Workspace, base: Side, change: Side): Comparison {
  const edits = editsOf(workspace, base, change);
  const fresh = change.tests.filter((test) => !base.byId.has(test.id));
  const caseKey = (test: TestResult): string =>
    `${test.file} ${test.file?.endsWith('.py') ? test.titles.slice(0, -1).join() : ''} ${declaredName(test)}`;
  const hasCases = (test: TestResult): boolean => /\.(py|go)$/.test(test.file ?? '');
  const indexes: [key: (test: TestResult) => string, among: TestResult[]][] = [
    [(test) => test.name, fresh],
    [(test) => test.titles.at(-1) ?? test.id, fresh],
    [caseKey, change.tests.filter(hasCases)],
  ];
  const lookups = indexes.map(([key, among]) => {
    const index = new Map<string, TestResult[]>();
    for (const test of among) remember(index, key(test), () => []).push(test);
    return (test: TestResult) => index.get(key(test));
  });
  const successorsOf = (test: TestResult): TestResult[] => {
    const same = change.byId.get(test.id);
    if (same) return [same];
    if (runOf(base, test)?.isOpaque) return fresh.filter((one) => runOf(change, one)?.isOpaque && isTest(change, one));
    return lookups.map((lookup) => lookup(test)).find(Boolean) ?? [];
  };
  const moved = new Set(
    base.tests
      .filter((test) => !change.byId.has(test.id))
      .flatMap((test) => lookups[0]?.(test) ?? lookups[1]?.(test) ?? []),
  );

  const crossed = async (label: string, tests: Side, code: Side, wanted: TestResult[]): Promise<Side> => {
    const version = withTestsOf(workspace, edits, tests, code);
    if (version === tests.version) return tests;
    const isSameSuite = (test: TestResult): boolean =>
      code.suites.some((suite) => typedCommand(suite) === commandOf(tests, test));
    if (version === code.version && wanted.every(isSameSuite)) return code;
    // A module's doctests go when the module does.
    const files = workspace.store.load(version);
    const present = wanted.filter((test) => isTestOrScript(tests, test) && (!test.file || files.has(test.file)));
    const selection = { tests: present, by: 'file' } as const;
    return runSide(workspace, {
      label,
      version,
      suites: tests.suites,
      timeoutMs: change.timeoutMs,
      selection,
      ids: tests.ids,
    });
  };
  const isTouched = (test: TestResult, other: Side): boolean =>
    edits.behind(test).length > 0 ||
    (other.byId.has(test.id) &&
      commandOf(base, base.byId.get(test.id)) !== commandOf(change, change.byId.get(test.id))) ||
    (other.byId.get(test.id)?.status !== test.status && other.byId.get(test.id)?.status !== 'failed');
  let oldOnNew: Promise<Side> | undefined;
  let newOnOld: Promise<Side> | undefined;
  return {
    workspace,
    base,
    change,
    edits,
    added: fresh.filter((test) => !moved.has(test) && (!isWhole(test) || test.file !== undefined)),
    successorsOf,
    oldOnNew: () =>
      (oldOnNew ??= crossed(
        "the base's tests on the new code",
        base,
        change,
        base.tests.filter((test) => isTouched(test, change)),
      )),
    newOnOld: () =>
      (newOnOld ??= crossed(
        "the change's tests on the base's code",
        change,
        base,
        change.tests.filter((test) => isTouched(test, base)),
      )),
  };
}

/** A linter's result is not a test's. */
export function isTest(side: Side, test: TestResult): boolean {
  return runOf(side, test)?.suite.isCheck !== true;
}

/** The project's own file that a command with no result for each test runs, as in `node scripts/smoke.js`. */
export function scriptOf(side: Side, test: TestResult): string | undefined {
  const run = runOf(side, test);
  if (!run?.isOpaque) return undefined;
  const [first = '', second = ''] = run.suite.program;
  const path = posix.join(run.suite.cwd, /^(node|tsx|(ba)?sh|python3?)$/.test(first) ? second : first);
  return side.sources.has(path) ? path : undefined;
}

export function isTestOrScript(side: Side, test: TestResult): boolean {
  return isTest(side, test) || scriptOf(side, test) !== undefined;
}

/** The version with one side's code and the other's tests. */
function withTestsOf(workspace: Workspace, edits: Edits, tests: Side, code: Side): Version {
  const { store } = workspace;
  const [theirs, own] = [store.load(tests.version), store.load(code.version)];
  const merged = edits.shared.map((path): [string, FileEntry | undefined] => {
    const text = sharedText(path, code.sources.text(path), tests.sources.text(path));
    return [path, text === undefined ? own.get(path) : { mode: '100644', blob: store.put(Buffer.from(text)) }];
  });
  const crossed = workspace.derive(code.version, [
    ...edits.tests.map((path) => [path, theirs.get(path)] as const),
    ...merged,
  ]);
  return edits.tests.length > 0 ? underBothNames(workspace, crossed, edits.moves) : crossed;
}
