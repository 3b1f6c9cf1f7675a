// The tests, on both sides of a change.
import type { Json } from '../../core/digest.ts';
import type { ChangeChecks, ReviewFinding } from '../../core/review.ts';
import { isWithin } from '../../core/paths.ts';
import { count, oneLine } from '../../core/text.ts';
import type { Gap, Version } from '../../core/types.ts';
import { typedCommand } from '../../suite/command-line.ts';
import { crashOf } from '../../suite/failure.ts';
import { findSuites } from '../../suite/find/find-suites.ts';
import { subprojectsOf, suitesBelow } from '../../suite/find/subprojects.ts';
import { sourcesOf } from '../../suite/sources.ts';
import { isWhole, type Suite, type TestResult } from '../../suite/suite.ts';
import { stage } from '../../workspace/stage/stage.ts';
import { changedPaths } from '../../workspace/versions/manifest.ts';
import { settingsOf } from '../../workspace/versions/settings.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { findingId } from '../finding-id.ts';
import { brokenTests } from './broken.ts';
import { compare, isTest, type Comparison, type Outcome } from './comparison.ts';
import { SOURCE } from './edits.ts';
import { changedExpectation, vacuousTests } from './expectations.ts';
import { fatesOf } from './fates.ts';
import { gap, generatedGaps, notRunGaps, opaqueGaps, raceGaps, standInGaps, idleGaps, uncheckedEdits } from './gaps.ts';
import { alignedWith } from './namesakes.ts';
import { hasFailed, hasPassed, ranAll, runOf, runSide, type Side } from './side.ts';
import { ignoredFailures, idleTests, silencedTests, stoppedTests } from './silenced.ts';
import { brokenSteps } from './steps.ts';

const LONGEST_MS = 1_800_000;
/** A run that takes this many times the base's, and two minutes more, is taken to hang. */
const HANG = { factor: 10, slackMs: 120_000 };

export interface Change {
  base: Version;
  version: Version;
  /** What the change was meant to do. New tests of a refactoring are not expected to fail on the base. */
  work?: string;
  /** For compared calls and mutants together. The tests are never cut short. */
  seconds?: number;
  /** Probes that hold on the change, to be run against its mutants. */
  probes?: Json[];
}

/** `side` is the change's tests on its own code, where it builds, and `baseSide` the base's. */
type Tested = ChangeChecks & { side?: Side; baseSide?: Side };

export async function checkTests(workspace: Workspace, change: Change): Promise<Tested> {
  try {
    return await bothSides(workspace, change);
  } finally {
    workspace.progress.status(undefined);
  }
}

async function bothSides(workspace: Workspace, { work, ...given }: Change): Promise<Tested> {
  const built = await buildBoth(workspace, given);
  if ('finding' in built) return { findings: [built.finding], gaps: [], tests: { base: 0, change: 0 }, passed: 0 };

  const { store, config } = workspace;
  const suitesOf = (version: Version, subprojects: string[]): Suite[] => {
    const sources = sourcesOf(store, store.load(version));
    return [...findSuites(sources, config.checks), ...subprojects.flatMap((dir) => suitesBelow(dir, sources))];
  };
  const runBase = (suites: Suite[]): Promise<Side> =>
    runSide(workspace, {
      label: "the base's tests",
      version: built.base,
      suites,
      timeoutMs: LONGEST_MS,
      mayBeCached: true,
    });
  const usual = suitesOf(built.base, []);
  const first = await runBase(usual);
  const subprojects = config.checks?.length ? [] : untestedSubprojects(workspace, first, built.version);
  const all = suitesOf(built.base, subprojects);
  const before = all.length > usual.length ? await runBase(all) : first;
  const baseMs = before.tests.some(hasPassed) ? before.runs.reduce((sum, run) => sum + run.ms, 0) : Infinity;
  const asked = suitesOf(built.version, subprojects);
  const change = await runSide(workspace, {
    label: "the change's tests",
    version: built.version,
    suites: asked,
    timeoutMs: Math.min(LONGEST_MS, HANG.slackMs + HANG.factor * baseMs),
  });

  const base = alignedWith(before, change);
  const comparison = compare(workspace, base, change);
  const { findings, gaps } = await judge(comparison, work);
  const ran = { base: ranOn(base), change: ranOn(change) };
  const unrun = [...notRunGaps(change), ...generatedGaps(workspace, change), ...gaps];
  const isBlocked = ran.change.length === 0 && !findings.some(({ level }) => level === 'defect');
  if (isBlocked && unrun.length === 0)
    unrun.push(
      gap(
        'The tests',
        'No test was found that runs. Name the command that runs them under `checks` in proofhouse.yaml.',
      ),
    );
  return {
    findings,
    gaps: [
      ...unrun.map((one, index) => ({ ...one, blocking: isBlocked && index === 0 })),
      ...built.gaps,
      ...(change.notRun.length > 0 ? [] : notRunGaps(base)),
      ...opaqueGaps(change),
      ...raceGaps(asked, change),
      ...standInGaps(workspace, change),
    ],
    undecided: uncheckedEdits(comparison),
    tests: { base: ran.base.length, change: ran.change.length },
    passed: ran.change.filter(hasPassed).length,
    side: change,
    baseSide: base,
  };
}

/** The projects that the change edits, and in which the repository's own command ran no test. */
function untestedSubprojects({ store }: Workspace, base: Side, version: Version): string[] {
  const after = store.load(version);
  const edited = changedPaths(store.load(base.version), after).filter((path) => SOURCE.test(path));
  const sources = sourcesOf(store, after);
  const tried = [...base.tests.flatMap(({ file }) => file ?? []), ...findSuites(sources).map(({ cwd }) => cwd)];
  return subprojectsOf(edited, sources).filter((dir) => !tried.some((path) => isWithin(path, dir)));
}

async function judge(comparison: Comparison, work: string | undefined): Promise<Outcome> {
  const { base, change } = comparison;
  const failing = await brokenTests(comparison);
  // One cause is one finding: tests that fail after a step did are told already.
  const steps = failing.findings.some(({ level }) => level === 'defect') ? undefined : await brokenSteps(comparison);
  const broken = {
    findings: [...failing.findings, ...(steps?.findings ?? [])],
    gaps: [...failing.gaps, ...(steps?.gaps ?? [])],
  };
  if (change.notRun.length > 0 && change.runs.length === 0) return broken;
  const isSilent =
    ranOn(base).length > 0 && ranOn(change).length === 0 && !change.tests.some(hasFailed) && ranAll(change);
  if (isSilent && !change.tests.some((test) => isTest(change, test)))
    return { ...broken, findings: [noTests(base, change)] };

  const crossed = await comparison.oldOnNew();
  const fates = await fatesOf(comparison);
  const silenced = [...silencedTests(comparison, fates, crossed), ...(await ignoredFailures(comparison))];
  return {
    findings: [
      ...broken.findings,
      ...(isSilent && silenced.length === 0 ? [noTests(base, change)] : stoppedTests(comparison, crossed)),
      ...silenced,
      ...(isSilent || silenced.length > 0 ? [] : idleTests(comparison)),
      ...changedExpectation(comparison, fates, crossed),
      ...(await vacuousTests(comparison, fates, work)),
    ],
    gaps: [
      ...broken.gaps,
      ...idleGaps(comparison.added.filter((test) => !isWhole(test) || !base.sources.has(test.file ?? ''))),
      ...(crossed === base || crossed === change ? [] : notRunGaps(crossed)),
    ],
  };
}

/** A file that did not load ran no test. One that was heard of only as a whole, and passed, is one test. */
function ranOn(side: Side): TestResult[] {
  return side.tests.filter(
    (test) =>
      isTest(side, test) && (hasPassed(test) || (hasFailed(test) && (!isWhole(test) || runOf(side, test)?.isOpaque))),
  );
}

/** Where a build fails on the base too, it needs something that the sandbox lacks, and the tests may well run without it. */
async function buildBoth(
  workspace: Workspace,
  { base, version }: Change,
): Promise<{ base: Version; version: Version; gaps: Gap[] } | { finding: ReviewFinding }> {
  workspace.progress.status('Preparing the base and the change');
  const [before, after] = [await stage(workspace, base), await stage(workspace, version)];
  const { build } = settingsOf(workspace, version);
  if (before.kind === 'ready' && after.kind === 'build-failed')
    return { finding: doesNotBuild(build ?? '', after.observed) };
  const unbuilt = (one: Version): Version =>
    workspace.derive(one, [], { ...settingsOf(workspace, one), build: undefined });
  const failed = [after, before].find(
    (staged) => staged.kind !== 'ready' && staged.observed.startsWith('The build failed'),
  );
  if (!failed || failed.kind === 'ready') return { base, version, gaps: [] };
  const where = failed === after ? 'on the change' : 'on the base';
  return {
    base: before.kind === 'ready' ? base : unbuilt(base),
    version: after.kind === 'ready' ? version : unbuilt(version),
    gaps: [
      gap(
        `The build, \`${build}\``,
        `It fails ${where}${before.kind !== 'ready' && failed === after ? ' and on the base' : ''}, so the tests ran without it: ${oneLine(crashOf(failed.observed).message)}`,
      ),
    ],
  };
}

function doesNotBuild(build: string, observed: string): ReviewFinding {
  return {
    id: findingId('broken-test', 'build'),
    kind: 'broken-test',
    level: 'defect',
    title: 'The change does not build, and the base did',
    origin: 'introduced',
    before: 'built',
    after: crashOf(observed.replace(/^(The build failed.*|exit \d+|std(out|err):( \(empty\))?)$|^std(out|err): /gm, ''))
      .message,
    reproduce: build,
  };
}

function noTests(base: Side, change: Side): ReviewFinding {
  const suite = change.suites.find(({ isCheck }) => !isCheck);
  const file = (suite ?? base.suites[0])?.source;
  const isEdited =
    file !== undefined && change.sources.has(file) && change.sources.text(file) !== base.sources.text(file);
  const skipped = change.tests.filter((test) => isTest(change, test)).length;
  return {
    id: findingId('no-tests'),
    kind: 'no-tests',
    level: 'defect',
    title: 'Tests ran on the base, and none runs now',
    ...(isEdited && { file }),
    before: `${count(ranOn(base).length, 'test')} ran`,
    after:
      skipped > 0
        ? `${count(skipped, 'test')} skipped`
        : suite
          ? 'The runner reports no test.'
          : 'No command of the project runs a test.',
    ...(suite ? { reproduce: typedCommand(suite) } : file?.endsWith('package.json') && { reproduce: 'npm test' }),
  };
}
