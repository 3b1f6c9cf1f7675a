// What a loop says while it runs.
import { count, hanging, oneLine } from '../core/text.ts';
import { unreadTerms } from '../loop/caveats.ts';
import type { Position } from '../loop/machine.ts';
import { MAX_TRIES } from '../loop/repairs.ts';
import { authorityOf, findingsOf, type State } from '../loop/state.ts';
import { roundReport, type RoundReport } from '../loop/summary.ts';
import { returnedTo } from '../loop/unsettled.ts';

export function contractText(state: State): string {
  const { start, contract } = state;
  const { builder, attacker, judge } = start.agents;
  const { work, stop, stopCheck, constraints, authority, maxAuthority, maxMinutes, maxUsd, minSeverity } = contract;
  const terms = [
    count(contract.rounds, 'round'),
    `authority ${authority}${maxAuthority === authority ? '' : ` up to ${maxAuthority}`}`,
    maxMinutes !== undefined && count(maxMinutes, 'minute'),
    maxUsd !== undefined && `$${maxUsd}`,
    minSeverity && `repairs from severity ${minSeverity}`,
    contract.strict && 'strict',
    `builder ${oneLine(builder, 60)}, attacker ${oneLine(attacker, 60)}, judge ${oneLine(judge, 60)}`,
  ];
  return [
    `Run ${start.run} in ${oneLine(start.root, Infinity)}: ${oneLine(work)}`,
    `Stop: ${oneLine(stop)}${stopCheck === undefined ? '' : ` (check: ${oneLine(stopCheck)})`}`,
    ...constraints.map((text) => `Constraint: ${oneLine(text)}`),
    `Terms: ${terms.filter(Boolean).join(', ')}`,
    ...[...start.limits, ...(constraints.length > 0 ? unreadTerms(state) : [])].map((text) => `Note: ${hanging(text)}`),
  ].join('\n');
}

/** `confirmed F1 (EXP-001); dismissed F2; 1 blocking gap`. */
function decisionsOf({ findings, gaps }: RoundReport): string {
  const decided = (word: string, decision?: string): string | false => {
    const names = findings
      .filter((finding) => finding.decision === decision)
      .map(({ id, exploit }) => (exploit ? `${id} (${exploit})` : id));
    return names.length > 0 && `${word} ${names.join(', ')}`;
  };
  const blocking = gaps.filter((gap) => gap.blocking).length;
  const parts = [
    decided('confirmed', 'fix') || 'confirmed nothing',
    decided('dismissed', 'record'),
    decided('deferred', 'defer'),
    decided('did not judge'),
    blocking > 0 && count(blocking, 'blocking gap'),
  ];
  return parts.filter(Boolean).join('; ');
}

/** What one event changed that the user should hear of. */
export function progressNotes(before: State, { state, step }: Position): string[] {
  const notes = state.notes.slice(before.notes.length);
  for (const { level, reason } of state.authority.slice(before.authority.length)) {
    notes.push(`Authority rises from ${authorityOf(before)} to ${level}: ${reason}`);
  }
  for (const why of state.stop.refusals.slice(before.stop.refusals.length)) notes.push(`No stop evidence yet. ${why}`);
  if (state.turn.sentBack > before.turn.sentBack)
    notes.push(`The reply does not fit, and is sent back: ${state.turn.replyError}`);
  if (state.turn.failures > before.turn.failures) {
    notes.push(
      `The turn failed${state.halt ? '' : ', and is taken once more'}: ${oneLine(state.turn.failure ?? '', 300)}`,
    );
  }

  const round = state.rounds.at(-1);
  const returned =
    round?.trials && !before.rounds.at(-1)?.trials ? round.awaited.flatMap((at) => returnedTo(round, at)) : [];
  for (const { id, trial } of returned)
    notes.push(`${id} failed but came out ${trial.result}, so it goes back to its attacker.`);

  const earlier = findingsOf(before);
  for (const { id, tries, dispute } of findingsOf(state)) {
    const old = earlier.find((finding) => finding.id === id);
    const last = tries.length > (old?.tries.length ?? 0) ? tries.at(-1) : undefined;
    if (last?.verified) notes.push(`${id} is repaired.`);
    else if (last)
      notes.push(`${id} try ${tries.length} of ${MAX_TRIES} is refused: ${oneLine(last.verification, 300)}`);
    if (dispute?.upheld !== old?.dispute?.upheld)
      notes.push(`The dispute of ${id} is ${dispute?.upheld ? 'upheld' : 'rejected'}.`);
  }

  return [...notes.map((note) => hanging(note)), ...dueUpdate(before, { state, step })];
}

/** A round's update is given once: before its first repair, or else when it is over. */
function dueUpdate(before: State, { state, step }: Position): string[] {
  const [round, was] = [state.rounds.at(-1), before.rounds.at(-1)];
  const repairing = (of: State): boolean =>
    of.attempt !== undefined ||
    Boolean(of.rounds.at(-1)?.findings.some((finding) => finding.tries.length > 0 || finding.dispute));
  const due = state.attempt !== undefined || (round?.over && !was?.over) || (state.halt && !before.halt);
  if (state.start.purpose || !round?.trials || !due || repairing(before)) return [];
  const next = state.attempt ? 'repair' : step.do === 'survey' ? 'another attack' : `stop (${state.halt?.outcome})`;
  return [`Round ${round.number}/${state.contract.rounds}: ${decisionsOf(roundReport(round))}. Next: ${next}`];
}
