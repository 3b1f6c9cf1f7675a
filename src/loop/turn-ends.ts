// What the end of a turn does to the state.
import { canonicalJson } from '../core/digest.ts';
import { MAX_SENT_BACK } from '../core/replies.ts';
import { oneLine } from '../core/text.ts';
import type { Gap } from '../core/types.ts';
import { missedAttack } from './attack-together.ts';
import type { Reply, TurnEnd, TurnStep, TurnEnded } from './events.ts';
import { endTry, refusal } from './repairs.ts';
import { agentFor, authorityOf, type PendingTurn, type State, type Batch, attackersOf } from './state.ts';
import { blocked, outOfTime, requireAuthority, resumeCommand, secondsLeft } from './stop-rules.ts';
import { isUnsettled } from './unsettled.ts';

/** One crash may be chance. */
const MAX_RETAKES = 1;
const MAX_STOP_PROBE_ASKS = 3;
/** Pauses double from the first, so these come to about ten minutes. */
const MAX_WAITS = 7;
const FIRST_PAUSE_SECONDS = 5;
/** With no time limit to wait within, a longer pause is the user's decision. */
const LONGEST_PAUSE_SECONDS = 3600;

export const STOP_PROBE_ID = 'stop';

export function freshTurn(): PendingTurn {
  return { sentBack: 0, failures: 0, waits: 0 };
}

export function endTurn(state: State, step: TurnStep, event: TurnEnded): void {
  takeEnd(state, step, event);
  // Where the round has a verdict without these attacks, their lack is a gap in it.
  const round = state.rounds.at(-1);
  if (step.role !== 'attack' || state.halt?.outcome !== 'blocked' || !(state.start.purpose || round?.trials)) return;
  state.halt = undefined;
  state.turn = freshTurn();
  const missed = (attacker: number): Gap => missedAttack(attackersOf(state)[attacker]?.name ?? '', event.end);
  takeAttacks(
    state,
    step.attackers.map((attacker) => ({ attacker, attacks: [], gaps: [missed(attacker)] })),
  );
}

function takeEnd(state: State, step: TurnStep, event: TurnEnded): void {
  const { end, change } = event;
  state.turn = { ...state.turn, open: undefined, waiting: undefined };
  state.notes.push(...event.notes);
  if (change) state.version = change.version;
  if (state.attempt && step.role === 'repair') state.attempt.change = change;

  switch (end.kind) {
    case 'reply':
      return takeReply(state, step, end.reply, event);
    case 'invalid':
      state.turn.replyError = end.error;
      if (++state.turn.sentBack > MAX_SENT_BACK)
        giveUp(state, step, `its reply did not fit, three times: ${end.error}`);
      return;
    case 'failed':
      state.turn.failure = end.reason;
      if (step.role === 'repair' || ++state.turn.failures > MAX_RETAKES) giveUp(state, step, end.reason);
      return;
    case 'wait':
      return wait(state, end);
    case 'blocked':
      state.halt = blocked(end.reason, `${end.fix}\nThen: ${resumeCommand(state)}`, true);
      return;
    case 'interrupted':
      return;
  }
}

function giveUp(state: State, step: TurnStep, reason: string): void {
  state.turn = freshTurn();
  if (step.role === 'repair') return endTry(state, step.finding, refusal(`The turn failed: ${reason}`));
  const next = `Its output is under turns/ in the run's folder. Once it works, or with another agent or more time for a turn: ${resumeCommand(state)}`;
  state.halt = blocked(
    `The ${step.role} turn of ${oneLine(agentFor(state, step.role), 60)} failed: ${reason}`,
    next,
    true,
  );
}

function wait(state: State, { reason, seconds: asked }: Extract<TurnEnd, { kind: 'wait' }>): void {
  const seconds = asked ?? FIRST_PAUSE_SECONDS * 2 ** Math.min(state.turn.waits, MAX_WAITS - 1);
  const unbounded = state.contract.maxMinutes === undefined;
  if (seconds > secondsLeft(state)) {
    state.halt = outOfTime(state, `, or would while waiting (${reason})`);
  } else if (++state.turn.waits > MAX_WAITS || (unbounded && seconds > LONGEST_PAUSE_SECONDS)) {
    state.halt = blocked(
      `The agent's service is not taking requests: ${reason}`,
      `Later: ${resumeCommand(state)}`,
      true,
    );
  } else {
    state.turn.pause = { seconds, reason };
  }
}

function takeReply(state: State, step: TurnStep, reply: Reply, { change, edit }: TurnEnded): void {
  state.turn = freshTurn();
  switch (reply.is) {
    case 'blocked':
      return takeBlocked(state, step, reply);
    case 'build': {
      const { paths = [], testEdits = [], deleted, diff = '' } = change ?? {};
      state.build = { summary: state.build?.summary || reply.summary, paths, testEdits, deleted, diff };
      if (state.stop.source) return;
      if (reply.stopProbe === undefined) refuseStopProbe(state, 'The reply had no stopProbe.');
      else state.stop.source = { kind: 'transcript', transcript: reply.stopProbe };
      return;
    }
    case 'attack':
      if (step.role === 'attack')
        takeAttacks(state, [{ attacker: step.attackers[0] ?? 0, attacks: reply.attacks, gaps: reply.gaps }]);
      return;
    case 'attacks':
      return takeAttacks(state, reply.replies);
    case 'judge':
      if (step.role === 'judge') takeDecisions(state, step, reply);
      return;
    case 'repair':
      if (step.role !== 'repair' || !state.attempt) return;
      state.attempt.reply = { rootCause: reply.rootCause, summary: reply.summary, sweep: reply.sweep };
      if (!change?.paths.length) endTry(state, step.finding, refusal(unchanged(edit)));
      return;
    case 'dispute':
      if (step.role !== 'repair' || !state.attempt) return;
      if (step.finding.dispute)
        return endTry(state, step.finding, refusal('A fresh judge has already rejected a dispute of this finding.'));
      step.finding.dispute = { text: reply.text };
      state.attempt.refused = true;
  }
}

function unchanged(edit: string | undefined): string {
  return edit === undefined
    ? 'It changed no file of the version. Ignored files, policy and the ledger do not count.'
    : `It did not change ${edit}, the only file that a builder may edit. The brief names it as \`edit\`.`;
}

function takeBlocked(state: State, step: TurnStep, { needs, reason }: Extract<Reply, { is: 'blocked' }>): void {
  if (state.attempt) state.attempt.refused = true;
  const level = authorityOf(state);
  if (needs === 'authority' && level !== 'full') {
    requireAuthority(state, level === 'read-only' ? 'write' : 'full', `the ${step.role} turn asked for it: ${reason}`);
    return;
  }
  const what = {
    authority: 'more authority than any run has',
    decision: 'a decision',
    evidence: 'evidence that it cannot get',
  }[needs];
  // A built-in agent reads no constraint, and its reason says what would help.
  const how = agentFor(state, step.role) === 'builtin' ? '' : ', for instance with --constraint';
  state.halt = blocked(
    `The ${step.role} turn needs ${what}: ${reason}`,
    `Settle that${how}, then run the loop again.`,
    true,
  );
}

function takeAttacks(state: State, replies: Batch[]): void {
  const round = state.rounds.at(-1);
  if (round && (state.start.purpose || round.trials || replies.some(({ attacks }) => attacks.length > 0))) {
    round.awaited = round.awaited.filter((at) => !replies.some(({ attacker }) => attacker === at));
    // An attacker that is asked again may hand in what it did before.
    for (const { attacker, attacks, gaps } of replies) {
      const earlier = round.replies
        .filter((reply) => reply.attacker === attacker)
        .flatMap((reply) => [...reply.attacks, ...reply.gaps]);
      const known = new Set(earlier.map(canonicalJson));
      const isNew = (item: unknown): boolean => !known.has(canonicalJson(item));
      round.replies.push({ attacker, attacks: attacks.filter(isNew), gaps: gaps.filter(isNew) });
    }
    return;
  }
  const gaps = replies.flatMap((reply) => reply.gaps);
  const why = gaps.map(({ attack, blocker }) => `\n${attack}: ${blocker}`).join('');
  state.halt = blocked(
    `The attacker made no attack, so nothing was tested.${why}`,
    'Remove what stops it, or name another with --attacker, then run the loop again.',
    true,
  );
}

function takeDecisions(
  state: State,
  step: Extract<TurnStep, { role: 'judge' }>,
  { decisions }: Extract<Reply, { is: 'judge' }>,
): void {
  if (step.about === 'stop-probe') {
    const ruling = decisions.find(({ finding }) => finding === STOP_PROBE_ID);
    if (ruling?.decision === 'record') state.stop.settled = true;
    else refuseStopProbe(state, `The judge refused it: ${ruling?.reason ?? 'no decision was given'}`);
    return;
  }
  for (const { finding: id, decision, restated, reason, severity } of decisions) {
    const finding = step.findings.find((candidate) => candidate.id === id);
    if (!finding) continue;
    if (finding.dispute) {
      finding.dispute.upheld = decision === 'record';
      if (finding.dispute.upheld) finding.decision = { decision, restated, reason: `dispute upheld: ${reason}` };
    } else {
      // A flaky probe that the judge calls real is a finding like any other. Any other gap has nothing to repair.
      if (
        finding.kind === 'gap' &&
        decision === 'fix' &&
        isUnsettled(finding.trial) &&
        finding.trial.result === 'flaky'
      )
        finding.kind = 'attack';
      finding.decision = {
        decision: finding.kind === 'gap' && decision === 'fix' ? 'defer' : decision,
        restated,
        reason,
        severity,
      };
    }
  }
}

export function refuseStopProbe(state: State, why: string): void {
  state.stop = { settled: false, refusals: [...state.stop.refusals, why] };
  if (state.stop.refusals.length < MAX_STOP_PROBE_ASKS) return;
  state.halt = blocked(
    `There is no evidence for the stop condition: the builder was asked ${MAX_STOP_PROBE_ASKS} times. ${why}`,
    'Run the loop again with --stop-check CMD, a command that exits 0 only when the stop condition holds.',
  );
}
