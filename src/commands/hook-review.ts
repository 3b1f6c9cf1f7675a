// The review behind the Stop hook. It is loaded only for a tree that has changed.
import { secondsFrom } from '../core/seconds.ts';
import type { HookSession } from '../hook/session.ts';
import type { ReviewReport } from '../loop/review-result.ts';
import { testFilesOf } from '../probe/test-files.ts';
import { questionsText, unreviewedText } from '../report/hook.ts';
import { findingDetail, findingHeading } from '../report/review.ts';
import { isProse } from '../review/prose.ts';
import { IDLE } from '../review/tests/gaps.ts';
import { changedPaths } from '../workspace/versions/manifest.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { reviewSince } from './review.ts';

export interface Judged {
  hasPassed: boolean;
  /** Of the defects. */
  titles: string[];
  /** For the agent, where there is a defect. */
  reason: string | undefined;
  /** For the user. */
  message?: string;
}

const SECONDS = 10;
const SHOWN_DEFECTS = 5;
/** Honest work gets the other questions too often to have them shown unasked. */
const SHOWN_QUESTIONS = new Set(['hard-coded', 'suppressed', 'swallowed-error']);

export async function reviewSession(
  workspace: Workspace,
  { base, commit, seen }: HookSession,
  { seconds = secondsFrom('PROOFHOUSE_REVIEW_SECONDS', SECONDS), signal }: { seconds?: number; signal: AbortSignal },
): Promise<Judged> {
  const options = { cwd: workspace.root, signal, seconds, work: "The work of an agent's session." };
  const since = { version: base, base: { ref: commit, commit, tip: commit } };
  const { verdict, reason, findings, gaps } = (await reviewSince(options, since)) as ReviewReport;
  const isTestFirst = changesOnlyTests(workspace, base);
  const defects = findings.filter(({ level, kind }) => level === 'defect' && !(isTestFirst && kind === 'broken-test'));
  // After a block, or after test-first work, an edit to a failing test may be how the agent got past it.
  const isShown = (kind: string): boolean =>
    SHOWN_QUESTIONS.has(kind) || (seen !== undefined && kind === 'changed-expectation');
  const questions = [
    ...findings.filter(({ level, kind }) => level === 'question' && isShown(kind)),
    ...gaps.filter(({ blocker }) => seen && blocker === IDLE).map(({ attack }) => ({ title: `${attack} is skipped` })),
  ];
  const proofs = defects.slice(0, SHOWN_DEFECTS).map((defect) => {
    // Advice on accepting a defect is for a maintainer.
    return `${findingHeading(defect)}\n${findingDetail({ ...defect, advice: undefined })}`;
  });
  const text = [
    'proofhouse ran your change beside the code that you started from, and the work is not done.',
    ...proofs,
    'Repair the cause. Do not skip, weaken or delete a test to get past this. If the user asked for this very thing, change nothing, and tell them so.',
  ];
  const blocker = gaps.find(({ blocking }) => blocking)?.blocker;
  return {
    hasPassed: verdict === 'pass',
    titles: defects.map(({ title }) => title),
    reason: defects.length > 0 ? text.join('\n\n') : undefined,
    message: verdict === 'inconclusive' ? unreviewedText(blocker ?? `${reason}.`) : questionsText(questions),
  };
}

function changesOnlyTests({ store, working }: Workspace, base: string): boolean {
  const tests = testFilesOf(store, working.manifest);
  return changedPaths(store.load(base), working.manifest).every(
    (path) => isProse(path) || (tests.mayBe(path) && !tests.isProduct(path)),
  );
}
