// The loop as a pure state machine: (state, event) → (state, next step). Nothing here reads a file or a clock.
import type { StopSource } from '../core/target.ts';
import { listed } from '../core/text.ts';
import { unrepeated } from '../core/unrepeated.ts';
import type { Event, Step } from './events.ts';
import { collectFindings, isShownClosed, laterFindings, toRepair } from './findings.ts';
import { nextStep } from './next-step.ts';
import { endTry, judgeTry, takeUndo } from './repairs.ts';
import {
  agentFor,
  authorityOf,
  type Round,
  type Standing,
  type Start,
  type State,
  attackersOf,
  type Attack,
} from './state.ts';
import {
  blocked,
  concludeRound,
  noEvidence,
  outOfMoney,
  outOfTime,
  requireAuthority,
  resumeCommand,
  secondsLeft,
  ROUND_OVER,
} from './stop-rules.ts';
import { endTurn, freshTurn, refuseStopProbe } from './turn-ends.ts';
import { attackersToAskAgain } from './unsettled.ts';

export interface Position {
  state: State;
  step: Step;
}

export function begin(start: Start): Position {
  const { contract } = start;
  const command: StopSource | undefined =
    contract.stopCheck === undefined ? undefined : { kind: 'command', command: contract.stopCheck };
  const searched = !command && start.searchIsEvidence;
  const state: State = {
    start,
    contract,
    authority: [{ round: 1, level: contract.authority, reason: 'the contract' }],
    version: start.change?.version ?? start.version,
    stop: {
      source: searched ? { kind: 'search' } : command,
      settled: searched || start.purpose !== undefined,
      refusals: [],
    },
    passedChecks: [],
    rounds: [],
    turn: freshTurn(),
    turns: [],
    seconds: 0,
    notes: [],
  };
  return { state, step: nextStep(state) };
}

/** An event that does not answer the step that was due changes nothing but the time spent. */
export function advance(previous: State, event: Event & { seconds: number }): Position {
  const state = structuredClone(previous);
  state.seconds += event.seconds;
  apply(state, event);
  enforceLimits(state);
  return { state, step: nextStep(state) };
}

function apply(state: State, event: Event & { seconds: number }): void {
  if (event.type === 'turn-ended') state.turn.waiting = undefined;
  const step = nextStep(state);
  const round = state.rounds.at(-1);
  switch (event.type) {
    case 'started':
      return;
    case 'resumed':
      if (event.closed) apply(state, { ...event.closed, seconds: 0 });
      return resume(state, event);
    case 'turn-opened':
      if (step.do !== 'turn') return;
      state.turn.open = { number: event.number, role: step.role, dir: event.dir, version: event.version };
      if (step.role === 'repair') state.repairDir = event.dir;
      if (state.attempt && !state.attempt.undoTo)
        Object.assign(state.attempt, { undoTo: event.version, head: event.head });
      return;
    case 'turn-waiting':
      if (state.turn.open) state.turn.waiting = { brief: event.brief, prompt: event.prompt };
      return;
    case 'turn-ended': {
      if (step.do !== 'turn') return;
      const turn = { round: Math.max(state.rounds.length, 1), role: step.role, agent: agentFor(state, step.role) };
      state.turns.push({ ...turn, result: event.end.kind, seconds: event.seconds, ...event.usage });
      return endTurn(state, step, event);
    }
    case 'paused':
      state.turn.pause = undefined;
      return;
    case 'controlled':
      if (step.do === 'control') takeControl(state, step.source, event);
      return;
    case 'surveyed':
      if (step.do !== 'survey') return;
      state.passedChecks.push(...event.passedAtStart);
      adopt(state, event.standing);
      if (!step.finding) openRound(state, event.standing);
      else if (event.variants?.length) round?.findings.push(...laterFindings(state, event.standing, event.variants));
      else if (!step.finding.closed) state.attempt = { finding: step.finding.id, refused: false };
      return;
    case 'tried':
      if (step.do !== 'trial' || !round) return;
      if (event.review) round.standing = { ...round.standing, review: event.review };
      return takeTrials(state, round, event.trials);
    case 'recorded':
      if (step.do === 'record')
        Object.assign(step.finding, event.exploit ? { exploit: event.exploit } : { notRecorded: event.refused });
      return;
    case 'superseded':
      if (step.do !== 'supersede' || !step.finding.dispute) return;
      step.finding.dispute.superseded = true;
      if (state.standing)
        state.standing = { ...state.standing, records: state.standing.records.filter(({ id }) => id !== step.exploit) };
      return;
    case 'verified':
      if (step.do !== 'verify' || !state.standing) return;
      endTry(state, step.finding, judgeTry(step.finding, state.standing, event.verification));
      if (!step.finding.closed) return;
      adopt(state, event.verification.standing);
      for (const { trial, version } of event.verification.alsoClosed ?? [])
        round?.findings.push(
          ...laterFindings(state, { ...event.verification.standing, version }, [{ ...trial, foundBy: 'builtin' }]),
        );
      return;
    case 'undone':
      if (step.do === 'undo') takeUndo(state, event);
      return;
    case 'concluded':
      if (step.do === 'conclude' && round) conclude(state, round, event);
      return;
    case 'expired':
      state.halt ??= outOfTime(state);
      return;
    case 'faulted':
      state.halt ??= blocked(event.reason, `${event.fix ?? 'Remove the cause.'}\nThen: ${resumeCommand(state)}`, true);
      return;
    case 'finished':
      if (step.do === 'finish') state.finished = { receipt: event.receipt, extra: event.extra };
  }
}

function resume(state: State, { limits, cast, edited = [], policy = [] }: Extract<Event, { type: 'resumed' }>): void {
  state.start = { ...state.start, ...cast };
  state.contract = { ...state.contract, ...limits };
  if (state.halt?.resumable) state.halt = state.finished = undefined;
  state.turn = { ...freshTurn(), sentBack: state.turn.sentBack, replyError: state.turn.replyError };
  if (policy.length > 0) {
    state.halt = blocked(
      `Files that judge the work changed while a turn was open: ${listed(policy)}. proofhouse cannot tell that turn's changes from yours, so it put none back.`,
      'Check those files, then start a new loop.',
    );
  }
  if (state.attempt && edited.length > 0) {
    state.notes.push(
      `Files changed since the try at ${state.attempt.finding} was last seen, so it is left in them as it is: ${listed(edited)}`,
    );
    state.attempt = undefined;
  } else if (state.attempt && !state.attempt.reply && !state.attempt.refused) {
    state.attempt = { finding: state.attempt.finding, refused: false };
  }
}

function takeTrials(state: State, round: Round, trials: Attack[]): void {
  const isFirst = round.trials === undefined;
  // A search that can be evidence also hands in an attack that holds, to say that it found nothing.
  for (const { attacker, attacks, gaps } of state.start.searchIsEvidence ? [] : round.replies.slice(round.tried)) {
    if (attackersOf(state)[attacker]?.kind !== 'builtin') continue;
    gaps.push(...unrepeated(trials.filter((trial) => (trial.attacker ?? 0) === attacker).slice(0, attacks.length)));
  }
  round.tried = round.replies.length;
  round.trials = [...(round.trials ?? []), ...trials.map((trial) => (isFirst ? trial : { ...trial, rewritten: true }))];
  round.findings = [];
  round.findings = collectFindings(state, round.standing, round.trials);
  if (isFirst) round.awaited = attackersToAskAgain(state, round);
}

function takeControl(
  state: State,
  source: StopSource,
  { control, vacuous, built, uncontrolled }: Extract<Event, { type: 'controlled' }>,
): void {
  Object.assign(state.stop, { control, built, uncontrolled });
  if (source.kind !== 'transcript') {
    state.stop.settled = true;
  } else if (vacuous) {
    refuseStopProbe(state, 'It also holds on an empty folder, so it shows nothing about this project.');
  } else if (control.result === 'claimed') {
    refuseStopProbe(state, 'It has no steps to run.');
  } else if ((control.result === 'held' || control.result === 'flaky') && state.build?.paths.length) {
    refuseStopProbe(state, 'It already held on the starting version, so it shows nothing about the change.');
  }
}

/** Takes a version as the one that the run goes on from. */
function adopt(state: State, standing: Standing): void {
  state.standing = standing;
  state.version = standing.version;
  const passed = standing.checks.filter(({ status }) => status === 'passed').map(({ name }) => name);
  state.passedChecks = [...new Set([...state.passedChecks, ...passed])];
  for (const finding of state.rounds.at(-1)?.findings ?? []) {
    if (finding.decision?.decision === 'fix' && isShownClosed(finding, standing)) finding.closed ??= 'elsewhere';
  }
}

function openRound(state: State, standing: Standing): void {
  state.rounds.push({
    number: state.rounds.length + 1,
    authority: authorityOf(state),
    standing,
    awaited: state.start.purpose && standing.review?.paths.length === 0 ? [] : [...attackersOf(state).keys()],
    replies: [],
    tried: 0,
    findings: [],
    over: false,
  });
  // A mistyped command is not worth an attack.
  const { evidence } = standing;
  if (evidence?.result === 'unavailable' && !evidence.needs && state.stop.control?.result === 'unavailable') {
    state.halt = noEvidence(evidence);
  }
}

function conclude(state: State, round: Round, { moved, paths = [] }: Extract<Event, { type: 'concluded' }>): void {
  if (state.start.purpose) {
    round.over = true;
    state.halt = ROUND_OVER;
    return;
  }
  const unexplained = paths.length > 0 && toRepair(state, round).length === 0;
  if (unexplained) state.notes.push(`These files changed after the attack of round ${round.number}: ${listed(paths)}`);
  const waiting = round.findings.filter(({ decision }) => decision?.decision !== 'record').map(({ trial }) => trial);
  for (const { needs, title } of [round.standing.evidence ?? [], waiting].flat()) {
    if (needs) requireAuthority(state, needs, `a probe needs the network: ${title}`);
  }
  if (state.halt) return;
  state.halt = concludeRound(state, round, moved);
  round.over = true;
}

/** Stops the run before a step that its authority, time or money does not cover. */
function enforceLimits(state: State): void {
  const step = nextStep(state);
  if ((step.do === 'record' && !state.start.purpose) || (step.do === 'survey' && step.finding)) {
    requireAuthority(state, 'write', `${step.finding?.id} is confirmed, and recording and repairing it changes files.`);
  }
  const free = ['undo', 'conclude', 'finish', 'wait', 'nothing'].includes(step.do);
  // A turn that is open is ended by its own event, which reports what it did.
  if (!free && !state.turn.open) {
    state.halt ??= secondsLeft(state) <= 0 ? outOfTime(state) : step.do === 'turn' ? outOfMoney(state) : undefined;
  }
  // A try that will not be verified may not stay in the user's tree.
  if (state.halt?.outcome === 'limit-reached' && state.attempt) state.attempt.refused = true;
}
