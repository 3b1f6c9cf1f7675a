import type { Step } from './events.ts';
import { needsRecord, toRepair } from './findings.ts';
import { type Round, type State, attackersOf } from './state.ts';
import { carriedFindings } from './unsettled.ts';

/** What the run must do now. It follows from the state alone, which is what lets a journal be resumed. */
export function nextStep(state: State): Step {
  const { attempt, halt, turn } = state;
  if (attempt?.refused) return { do: 'undo' };
  if (halt) return { do: state.finished ? 'nothing' : 'finish' };
  if (turn.waiting) return { do: 'wait' };
  if (turn.pause) return { do: 'pause', ...turn.pause };
  if (!state.build && !state.start.skipBuild) return { do: 'turn', role: 'build' };
  if (!state.stop.settled) return stopEvidenceStep(state);
  const round = state.rounds.at(-1);
  return round && !round.over ? roundStep(state, round) : { do: 'survey' };
}

function stopEvidenceStep({ stop }: State): Step {
  if (!stop.source) return { do: 'turn', role: 'build' };
  return stop.control ? { do: 'turn', role: 'judge', about: 'stop-probe' } : { do: 'control', source: stop.source };
}

function roundStep(state: State, round: Round): Step {
  if (round.awaited.length > 0) return { do: 'turn', role: 'attack', attackers: nextAttackers(state, round) };
  const replies = round.replies.slice(round.tried);
  if (!round.trials || replies.length > 0)
    return { do: 'trial', replies, carried: round.trials ? [] : carriedFindings(state) };

  const undecided = round.findings.filter((finding) => !finding.decision);
  if (undecided.length > 0) return { do: 'turn', role: 'judge', about: 'findings', findings: undecided };

  const unrecorded = round.findings.find((finding) => needsRecord(state, finding));
  if (unrecorded) return { do: 'record', finding: unrecorded };
  if (state.start.purpose) return { do: 'conclude' };

  for (const finding of round.findings) {
    const { dispute, exploit } = finding;
    if (dispute && dispute.upheld === undefined)
      return { do: 'turn', role: 'judge', about: 'dispute', findings: [finding] };
    if (dispute?.upheld && exploit && !dispute.superseded) return { do: 'supersede', finding, exploit };
  }

  const finding = toRepair(state, round).find(({ closed }) => !closed);
  if (!finding) return { do: 'conclude' };
  if (!state.attempt) return { do: 'survey', finding };
  const { reply, change } = state.attempt;
  return reply && change ? { do: 'verify', finding, change } : { do: 'turn', role: 'repair', finding };
}

/** All work at once, but for those that are handed off: a run waits for one reply at a time. */
function nextAttackers(state: State, { awaited }: Round): number[] {
  const started = awaited.filter((at) => attackersOf(state)[at]?.kind !== 'handoff');
  return started.length > 0 ? started : awaited.slice(0, 1);
}
