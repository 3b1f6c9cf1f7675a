// What counts as a finding, and when one is closed.
import { failureKey, whyUnrecordable } from '../core/failure.ts';
import type { Gap, Trial } from '../core/types.ts';
import {
  findingsOf,
  type Decision,
  type Finding,
  type Round,
  type Standing,
  type State,
  type Attack,
} from './state.ts';
import { isSettledBy, isUnsettled } from './unsettled.ts';

type Draft = Pick<Finding, 'kind' | 'trial' | 'exploit'>;

/** A round's findings, numbered on from the earlier rounds'. Repeats are folded in or inherit their decision. */
export function collectFindings(state: State, standing: Standing, trials: Attack[]): Finding[] {
  const earlier = findingsOf(state);
  const drafts = new Map<string, Draft>();
  const known = fromStanding(state, standing);
  // An open record that is seen again in passing needs no second ruling.
  const isRecorded = (trial: Trial): boolean =>
    known.some((draft) => draft.exploit && failureKey(draft.trial) === failureKey(trial));
  const open = trials.filter((trial) => !isUnsettled(trial) || !(isSettledBy(trials, trial) || isRecorded(trial)));
  for (const draft of [...open.flatMap(fromTrial), ...known]) {
    const key = keyOf(draft);
    drafts.set(key, { ...(drafts.get(key) ?? draft), exploit: draft.exploit });
  }
  return [...drafts.values()].map((draft, at) => ({
    ...draft,
    id: `F${earlier.length + at + 1}`,
    decision: inherited(draft, earlier, standing),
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
  for (const { id, title, replay, reproduction } of records) {
    if (!reproduction || replay.status === 'closed' || replay.status === 'error') continue;
    const { rule, transcript, detector } = reproduction;
    const { expected, observed } = replay;
    const seen = { expected, observed: `${id} is ${replay.status}. ${observed}` };
    const trial: Trial = {
      result: 'broke',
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

export function isRecordable({ kind, trial }: Finding): boolean {
  return kind === 'attack' && whyUnrecordable(trial) === undefined;
}

/** Whether a version's standing shows this finding closed. One with no record and no evidence can never be shown so. */
export function isShownClosed({ kind, exploit, trial }: Finding, standing: Standing): boolean {
  if (exploit) return standing.records.some(({ id, replay }) => id === exploit && replay.status === 'closed');
  if (kind === 'evidence') return standing.evidence?.result === 'held';
  const check = standing.checks.find(({ name }) => failureKey({ transcript: { check: name } }) === failureKey(trial));
  return kind === 'check' && check?.status === 'passed';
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
