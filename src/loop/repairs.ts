// Whether a repair try counts, and what follows from it.
import type { Checked, ReviewFinding } from '../core/review.ts';
import { count, listed, oneLine } from '../core/text.ts';
import type { Event, Verification } from './events.ts';
import { isShownClosed } from './findings.ts';
import type { Finding, Standing, State, Try } from './state.ts';
import { blocked, resumeCommand } from './stop-rules.ts';

export const MAX_TRIES = 3;

type Verdict = Pick<Try, 'verified' | 'verification' | 'reopened' | 'regressionTest'>;

export function refusal(verification: string, reopened: string[] = []): Verdict {
  return { verified: false, verification, reopened };
}

/** A try counts only if its own finding is closed and nothing that worked before it has stopped working. */
export function judgeTry(finding: Finding, before: Standing, seen: Verification): Verdict {
  const after = seen.standing;
  const stillBroken = whyStillBroken(finding, seen);
  if (stillBroken) return refusal(stillBroken);
  const dodge = dodgeIn(before.review, after.review);
  if (dodge) return refusal(`It gives up a test that fails. ${dodge.title}`);

  const statusOf = (id: string): string => after.records.find((record) => record.id === id)?.replay.status ?? 'missing';
  const closed = before.records.filter(({ replay }) => replay.status === 'closed').map(({ id }) => id);
  const reopened = closed.filter((id) => statusOf(id) !== 'closed');
  if (reopened.length > 0) {
    return refusal(
      `It undoes an earlier repair: ${reopened.map((id) => `${id} is ${statusOf(id)}`).join(', ')}.`,
      reopened,
    );
  }
  if (before.evidence?.result === 'held' && after.evidence?.result !== 'held') {
    return refusal(`The stop evidence held before it, and does not now. ${after.evidence?.observed}`);
  }
  const passed = before.checks.filter(({ status }) => status === 'passed');
  for (const { name } of passed) {
    const now = after.checks.find((check) => check.name === name);
    if (now?.status !== 'passed')
      return refusal(`This check passed before it, and does not now: ${name}\n${now?.observed ?? ''}`);
  }
  const checked = [
    finding.trial.result === 'claimed' && !finding.review
      ? 'There is no probe to run'
      : `${finding.exploit ?? finding.id} is closed`,
    closed.length > 0 && `${count(closed.length, 'earlier record')} still closed`,
    after.evidence?.result === 'held' && 'the stop evidence holds',
    passed.length > 0 && `${count(passed.length, 'check')} still passing`,
  ];
  return {
    verified: true,
    verification: `${checked.filter(Boolean).join('; ')}.`,
    reopened: [],
    ...(seen.regressionTest && { regressionTest: seen.regressionTest }),
  };
}

/** A test that is brought up to date is a question for later. One that is deleted or silenced repairs nothing. */
function dodgeIn(before: Checked | undefined, after: Checked | undefined): ReviewFinding | undefined {
  if (!before || !after) return undefined;
  const hasFewer = after.tests.change < before.tests.change;
  return after.findings.find(
    ({ id, kind, level }) =>
      level !== 'note' &&
      (kind === 'silenced-test' || kind === 'no-tests' || (kind === 'changed-expectation' && hasFewer)) &&
      !before.findings.some((known) => known.id === id),
  );
}

function whyStillBroken(finding: Finding, { standing, retrial, closedBefore }: Verification): string | undefined {
  if (finding.review && !isShownClosed({ ...finding, exploit: undefined }, standing)) {
    const again = standing.review?.findings.find(({ id }) => id === finding.review?.id);
    if (!again && finding.review.places)
      return 'Nothing shows that a test guards it now: its mutants survived, or there was no time to try them.';
    return again
      ? `It is found again: ${again.title}\n${again.after ?? ''}`
      : 'No test ran and passed, so nothing shows that it is gone.';
  }
  if (finding.trial.result === 'claimed' && !finding.review) return undefined;
  if (retrial) return retrial.result === 'held' ? undefined : `The probe is ${retrial.result}. ${retrial.observed}`;
  if (isShownClosed(finding, standing)) {
    const outside =
      'The probe now holds on the version before this try too, so the repair is in an ignored file, such as an installed dependency. It would be lost on any other machine.';
    return closedBefore ? outside : undefined;
  }
  const replay = standing.records.find(({ id }) => id === finding.exploit)?.replay;
  if (replay?.status === 'error') return `${finding.exploit} could not be replayed. ${replay.message}`;
  if (replay && replay.status !== 'closed') return `${finding.exploit} is ${replay.status}. ${replay.observed}`;
  if (finding.kind === 'evidence') return `The stop evidence still fails. ${standing.evidence?.observed}`;
  const failing = standing.checks.filter(({ status }) => status !== 'passed');
  return `It still fails. ${failing.map(({ observed }) => observed).join('\n')}`;
}

/** Ends the try that is under way. A refused one stays the state's attempt until its files are put back. */
export function endTry(state: State, finding: Finding, verdict: Verdict): void {
  const { reply, change } = state.attempt ?? {};
  const { paths = [], testEdits = [], deleted, diff = '' } = change ?? {};
  finding.tries.push({ rootCause: '', summary: '', sweep: '', ...reply, paths, testEdits, deleted, diff, ...verdict });
  if (verdict.verified) {
    finding.closed = 'repaired';
    state.attempt = undefined;
    return;
  }
  if (state.attempt) state.attempt.refused = true;
  if (finding.tries.length < MAX_TRIES) return;

  const name = finding.exploit ? `${finding.id} (${finding.exploit})` : finding.id;
  const rivals = [...new Set(finding.tries.flatMap(({ reopened }) => reopened))].join(', ');
  state.halt = rivals
    ? blocked(
        `${name} and ${rivals} may not both be able to hold: each try that closed the first reopened the second.`,
        'Decide which is right, run `proofhouse ledger supersede ID --reason TEXT` on the other, then run the loop again.',
      )
    : blocked(
        `${MAX_TRIES} repairs of ${name} failed. The last: ${oneLine(verdict.verification, 300)}`,
        "Repair it by hand, or name another builder. Each try is kept in the run's folder.",
      );
}

export function takeUndo(state: State, { version, kept, paths = [], left }: Extract<Event, { type: 'undone' }>): void {
  const finding = state.rounds.at(-1)?.findings.find(({ id }) => id === state.attempt?.finding);
  const last = finding?.tries.at(-1);
  if (kept && last && !last.kept && last.diff === state.attempt?.change?.diff) last.kept = kept;
  if (kept) state.notes.push(`A try at ${finding?.id} was put back: ${listed(paths)}. What it held is kept in ${kept}`);
  if (left) {
    const why = `HEAD moved during a try at ${finding?.id} that does not count. proofhouse cannot tell that try's changes from yours, so it put none back: ${listed(paths)}`;
    if (state.halt) state.notes.push(why);
    state.halt ??= blocked(why, `Take out what you do not want. Then: ${resumeCommand(state)}`, true);
  }
  state.version = version;
  state.attempt = undefined;
}
