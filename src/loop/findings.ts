// What counts as a finding, and when one is closed.
import { failureKey, whyUnrecordable } from '../core/failure.ts';
import { SEVERITIES, type Checked, type ReviewFinding } from '../core/review.ts';
import type { Gap, Trial } from '../core/types.ts';
import { findingId } from '../review/finding-id.ts';
import {
  findingsOf,
  type Decision,
  type Finding,
  type Round,
  type Standing,
  type State,
  type Attack,
  judgeKind,
} from './state.ts';
import { areGuarded } from './guarded.ts';
import { isSettledBy, isUnsettled } from './unsettled.ts';

type Draft = Pick<Finding, 'kind' | 'trial' | 'exploit' | 'review'>;

/** A round's findings, numbered on from the earlier rounds'. Repeats are folded in or inherit their decision. */
export function collectFindings(state: State, standing: Standing, trials: Attack[]): Finding[] {
  const earlier = findingsOf(state);
  const drafts = new Map<string, Draft>();
  const known = fromStanding(state, standing);
  // An open record that is seen again in passing needs no second ruling.
  const isRecorded = (trial: Trial): boolean =>
    known.some((draft) => draft.exploit && failureKey(draft.trial) === failureKey(trial));
  const open = trials.filter((trial) => !isUnsettled(trial) || !(isSettledBy(trials, trial) || isRecorded(trial)));
  for (const draft of [...open.flatMap(fromTrial), ...known, ...fromReview(state, standing, known)]) {
    const key = keyOf(draft);
    drafts.set(key, { ...(drafts.get(key) ?? draft), exploit: draft.exploit });
  }
  return [...drafts.values()].map((draft, at) => ({
    ...draft,
    id: `F${earlier.length + at + 1}`,
    decision: withoutJudge(state, draft) ?? inherited(draft, earlier, standing),
    tries: [],
  }));
}

/** Findings that join a round while it is being repaired. */
export function laterFindings(state: State, standing: Standing, trials: Trial[]): Finding[] {
  return collectFindings(state, standing, trials)
    .filter(({ kind }) => kind === 'attack')
    .map((finding) => ({ ...finding, version: standing.version }));
}

function fromTrial(trial: Trial): Draft[] {
  switch (trial.result) {
    case 'broke':
    case 'claimed':
      return [{ kind: 'attack', trial }];
    case 'flaky':
    case 'unavailable':
      return [{ kind: 'gap', trial }];
    case 'vacuous':
      return isUnsettled(trial) ? [{ kind: 'gap', trial }] : [];
    case 'held':
      return [];
  }
}

function fromStanding(state: State, { records, evidence, checks }: Standing): Draft[] {
  const drafts: Draft[] = [];
  for (const { id, title, replay, reproduction, origin } of records) {
    if (!reproduction || replay.status === 'closed' || replay.status === 'error') continue;
    const { rule, transcript, detector } = reproduction;
    const { expected, observed, screenshot } = replay;
    const seen = { expected, observed: `${id} is ${replay.status}. ${observed}`, screenshot };
    const trial: Attack = {
      result: 'broke',
      origin,
      title,
      category: 'invariant',
      cites: rule.id,
      rule,
      transcript,
      detector,
      ...seen,
    };
    drafts.push({ kind: 'exploit', trial, exploit: id });
  }
  const { work, stop } = state.contract;
  if (evidence?.result === 'broke') {
    drafts.push({ kind: 'evidence', trial: { ...evidence, cites: 'stop', rule: { id: 'stop', text: stop } } });
  }
  for (const { name, status, observed } of checks) {
    if (status === 'passed' || !state.passedChecks.includes(name)) continue;
    const cited = { cites: 'work', rule: { id: 'work', text: work }, transcript: { check: name } };
    const title = `A check that passed earlier in this run does not pass now: ${name}`;
    drafts.push({
      kind: 'check',
      trial: { result: 'broke', title, category: 'invariant', ...cited, expected: 'It passes.', observed },
    });
  }
  return drafts;
}

/** A question is a finding only where a judge will hear it, or where the run is a review. */
function fromReview(state: State, { review }: Standing, known: Draft[]): Draft[] {
  const { start, contract } = state;
  const takesQuestions = start.purpose === 'review' || judgeKind(state) === 'model';
  // A check of the config that fails is a finding already.
  const hasFailingCheck = known.some(({ kind }) => kind === 'check');
  return (review?.findings ?? [])
    .filter(({ level, kind }) =>
      level === 'defect' ? !(hasFailingCheck && kind === 'broken-test') : level === 'question' && takesQuestions,
    )
    .map((finding) => ({
      kind: 'review',
      review: finding,
      trial: {
        result: finding.level === 'defect' ? 'broke' : 'claimed',
        title: finding.title,
        category: finding.kind,
        cites: 'work',
        rule: { id: 'work', text: contract.work },
        claim: finding.file ? { path: finding.line ? `${finding.file}:${finding.line}` : finding.file } : undefined,
        transcript: { finding: finding.id },
        expected: finding.before ? `On the base: ${finding.before}` : '',
        observed: finding.after ?? '',
        origin: finding.origin,
      },
    }));
}

/** In a review, what the tests and the records show is wrong whatever was intended, and the user may quiet a question. */
function withoutJudge(state: State, { kind, review, trial }: Draft): Decision | undefined {
  const { start } = state;
  if (start.purpose !== 'review') return undefined;
  const ruling = (decision: Decision['decision'], reason = ''): Decision => ({
    decision,
    restated: trial.title,
    reason,
  });
  if (kind === 'exploit')
    return trial.origin === 'preexisting' ? ruling('record', 'it is not closed on the base either') : ruling('fix');
  if (review?.level === 'defect') return ruling('fix');
  if (!review) return undefined;
  if (start.review?.dismiss.includes(review.id)) return ruling('record', 'dismissed with --dismiss');
  return judgeKind(state) === 'builtin' ? ruling('defer') : undefined;
}

/** Whether a confirmed defect is below the severity that the run repairs. One with no severity is not. */
export function isMinor({ contract: { minSeverity } }: State, { kind, decision }: Finding): boolean {
  if (decision?.decision !== 'fix' || !decision.severity || !minSeverity || kind === 'evidence' || kind === 'check')
    return false;
  return SEVERITIES.indexOf(decision.severity) < SEVERITIES.indexOf(minSeverity);
}

export function toRepair(state: State, round: Round): Finding[] {
  return round.findings.filter((finding) => finding.decision?.decision === 'fix' && !isMinor(state, finding));
}

/** The id of a finding in a review, which stays the same from push to push. */
export function stableId({ review, exploit, kind, trial }: Finding): string {
  return (
    review?.id ??
    (kind === 'exploit' ? findingId('exploit-open', exploit ?? '') : findingId('attack', failureKey(trial)))
  );
}

/** An attack and an open record of the same failure share a key. */
function keyOf({ kind, trial }: Draft): string {
  return `${kind === 'exploit' ? 'attack' : kind} ${failureKey(trial)}`;
}

function inherited(draft: Draft, earlier: Finding[], standing: Standing): Decision | undefined {
  const accepted = standing.accepted.find(({ key }) => draft.kind === 'attack' && key === failureKey(draft.trial));
  if (accepted) {
    return {
      decision: 'record',
      restated: draft.trial.title,
      reason: `${accepted.id} is accepted until ${accepted.until}`,
    };
  }
  // A check's key says nothing of how it fails, so an earlier decision may be about another failure.
  if (draft.kind === 'check') return undefined;
  const first = earlier.find((finding) => keyOf(finding) === keyOf(draft));
  return first?.decision && { ...first.decision, repeats: first.id };
}

/** Whether the run owes this finding a record. A loop keeps all that it confirms, and a single round what it was asked to. */
export function needsRecord({ start }: State, finding: Finding): boolean {
  const { kind, trial, review, decision, exploit, notRecorded } = finding;
  const { confirmed, ids = [] } = start.record ?? { confirmed: !start.purpose };
  if (exploit || notRecorded) return false;
  if (!(confirmed && decision?.decision === 'fix') && !(ids.length > 0 && ids.includes(stableId(finding))))
    return false;
  // A test of the project's own that fails guards the repair already, and the repair may be to bring it up to date.
  if (review) return review.probe !== undefined && (start.purpose === 'review' || review.kind !== 'broken-test');
  return kind === 'attack' && whyUnrecordable(trial) === undefined;
}

/** Whether a version's standing shows this finding closed. One with no record and no evidence can never be shown so. */
export function isShownClosed({ kind, exploit, trial, review }: Finding, standing: Standing): boolean {
  if (review && !isGone(review, standing.review)) return false;
  if (review && !exploit) return true;
  if (exploit) return standing.records.some(({ id, replay }) => id === exploit && replay.status === 'closed');
  if (kind === 'evidence') return standing.evidence?.result === 'held';
  if (trial.guard) return standing.checks.some(({ name, status }) => name === trial.guard && status === 'passed');
  const check = standing.checks.find(({ name }) => failureKey({ transcript: { check: name } }) === failureKey(trial));
  return kind === 'check' && check?.status === 'passed';
}

/** A defect that the tests showed is gone only where they ran again. */
function isGone({ id, level, places }: ReviewFinding, now: Checked | undefined): boolean {
  if (places) return areGuarded(places, now);
  if (!now || now.findings.some((other) => other.level !== 'note' && other.id === id)) return false;
  return level !== 'defect' || now.passed > 0 || now.paths.length === 0;
}

/** All that a round could not try: what the attacker says, what did not run, and records that could not be replayed. */
export function gapsOf(round: Round): Gap[] {
  const unrun = round.findings
    .filter(({ kind }) => kind === 'gap')
    .map(({ trial, decision }) => ({
      attack: trial.title,
      blocker: `${trial.result}: ${trial.observed}`,
      blocking: decision?.decision !== 'record',
    }));
  const unreplayed = round.standing.records.flatMap(({ id, replay }) =>
    replay.status === 'error' ? [{ attack: `Replay ${id}`, blocker: replay.message, blocking: true }] : [],
  );
  return [...round.replies.flatMap(({ gaps }) => gaps), ...unrun, ...unreplayed];
}
