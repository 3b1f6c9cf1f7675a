// Every check of a change that needs no model.
import { digestOf } from '../core/digest.ts';
import type { Checked, ReviewFinding } from '../core/review.ts';
import type { Version } from '../core/types.ts';
import type { Fault } from '../ledger/folder.ts';
import { normalise } from '../probe/normalise.ts';
import { testFilesOf } from '../probe/test-files.ts';
import { typedCommand } from '../suite/command-line.ts';
import { findSuites } from '../suite/find/find-suites.ts';
import { sourcesOf } from '../suite/sources.ts';
import { changedPaths, matching, only } from '../workspace/versions/manifest.ts';
import { makePatch } from '../workspace/versions/patch.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { checkCalls, NO_CALLS } from './calls/check-calls.ts';
import { diffQuestions } from './diff/questions.ts';
import { findingId } from './finding-id.ts';
import { checkMutants } from './mutants/check-mutants.ts';
import { isProse } from './prose.ts';
import { checkTests, type Change } from './tests/check-tests.ts';

/** Of the seconds. Mutants get what is left. */
const CALLS_SHARE = 2 / 3;
/** Compared calls fill a review up to this many findings, and always keep a few places. */
const ROOM = { all: 8, calls: 3 };

/** `faults` are what the change does to the base's ledger. */
export async function checkChange(workspace: Workspace, change: Change, faults: Fault[]): Promise<Checked> {
  const { store, config } = workspace;
  const [before, after] = [store.load(change.base), store.load(change.version)];
  const paths = changedPaths(before, after);
  const patterns = config.review?.ignore ?? [];
  const ignored =
    patterns.length > 0 ? matching(new Map([...only(before, paths), ...only(after, paths)]), patterns) : [];
  const about = { paths, ignored, onlyProse: paths.every(isProse) };
  if (paths.length === 0)
    return {
      ...about,
      findings: faults.map(ledgerFinding),
      gaps: [],
      tests: { base: 0, change: 0 },
      passed: 0,
      commands: [],
      fingerprints: {},
    };

  const { side, baseSide, ...tested } = await checkTests(workspace, change);
  const unread = new Set(ignored);
  const read = paths.filter((path) => !unread.has(path));
  // One cause is one finding: a test script that now succeeds regardless is a defect already.
  const isTold = ({ kind, file, line }: ReviewFinding): boolean =>
    kind === 'suppressed' &&
    tested.findings.some((found) => found.level === 'defect' && found.file === file && found.line === line);
  const questions = (await questionsOn(workspace, change, read)).filter((question) => !isTold(question));
  const deadline = performance.now() + (change.seconds ?? 0) * 1000;
  const compared =
    side && baseSide && change.seconds
      ? await checkCalls(workspace, {
          base: baseSide,
          change: side,
          paths: read,
          known: tested.findings,
          deadline: Date.now() + (deadline - performance.now()) * CALLS_SHARE,
        })
      : NO_CALLS;
  const mutated =
    side && change.seconds ? await checkMutants(workspace, { ...change, paths: read }, side, deadline) : undefined;
  const [certain, untested] = [
    [...tested.findings, ...faults.map(ledgerFinding), ...questions],
    mutated?.findings ?? [],
  ];
  const room = Math.max(ROOM.calls, ROOM.all - certain.length - untested.length);
  const findings = [
    ...certain,
    ...compared.findings.filter(({ level }, at) => level === 'defect' || at < room),
    ...untested,
  ];
  const fingerprint = ({ title, file, after: seen = '' }: ReviewFinding): string =>
    digestOf([title, normalise(seen, workspace.root), file && after.get(file)?.blob.hash]);
  const suites = findSuites(sourcesOf(store, after), config.checks);
  return {
    ...about,
    ...tested,
    findings,
    gaps: [...tested.gaps, ...compared.gaps],
    calls: compared.calls,
    mutants: mutated?.mutants,
    commands: [...new Set([config.build ?? [], suites.map(typedCommand)].flat())],
    fingerprints: Object.fromEntries(findings.map((finding) => [finding.id, fingerprint(finding)])),
  };
}

/** A record that is deleted or edited could never be seen to open again. Two that only share an id need one renumbered. */
function ledgerFinding({ code, file, message }: Fault): ReviewFinding {
  const level = code === 'id-collision' ? 'note' : 'defect';
  return { id: findingId('exploit-open', code, file), kind: 'exploit-open', level, title: message, file };
}

async function questionsOn(workspace: Workspace, { base, version }: Change, paths: string[]): Promise<ReviewFinding[]> {
  const { store } = workspace;
  const [before, after] = [store.load(base), store.load(version)];
  const tests = testFilesOf(store, after);
  const textIn =
    (side: Version) =>
    (path: string): string | undefined =>
      workspace.file(side, path)?.toString();
  return diffQuestions({
    diff: (await makePatch(workspace, only(before, paths), only(after, paths), 'read')).toString(),
    paths,
    files: [...after.keys()],
    before: textIn(base),
    after: textIn(version),
    isTest: (path) => tests.mayBe(path) && !tests.isProduct(path),
  });
}
