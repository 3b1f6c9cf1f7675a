// What a loop says while it runs.
import { hanging, oneLine } from '../core/text.ts';
import type { Position } from '../loop/machine.ts';
import { MAX_TRIES } from '../loop/repairs.ts';
import { authorityOf, findingsOf, type State } from '../loop/state.ts';
import { roundReport, type FindingReport, type RoundReport } from '../loop/summary.ts';
import { returnedTo } from '../loop/unsettled.ts';

export function contractText({ start, contract }: State): string {
  const { builder, attacker, judge } = start.agents;
  const rise = contract.maxAuthority === contract.authority ? '' : `, up to ${contract.maxAuthority}`;
  const rows: [string, string | number | undefined][] = [
    ['Project', start.root],
    ['Work', contract.work],
    ['Rounds', contract.rounds],
    ['Stop', contract.stop],
    ['Stop check', contract.stopCheck],
    ...contract.constraints.map((text): [string, string] => ['Constraint', text]),
    ['Authority', contract.authority + rise],
    ['Minutes', contract.maxMinutes],
    ['Dollars', contract.maxUsd],
    ['Agents', `builder ${oneLine(builder, 60)}, attacker ${oneLine(attacker, 60)}, judge ${oneLine(judge, 60)}`],
    ...start.limits.map((text): [string, string] => ['Note', text]),
  ];
  const lines = rows.flatMap(([name, value]) =>
    value === undefined ? [] : `${`${name}:`.padEnd(12)}${hanging(String(value), ' '.repeat(12))}`,
  );
  return [`Run ${start.run}`, ...lines].join('\n');
}

/** The heading and the decisions of one round. */
export function roundUpdate({ round, authority, findings, gaps }: RoundReport, rounds: number): string[] {
  const isFix = ({ decision }: FindingReport): boolean => decision === 'fix';
  const confirmed = findings.filter(isFix).map(({ id, exploit }) => `${id} fix${exploit ? ` (${exploit})` : ''}`);
  const others = findings
    .filter((finding) => !isFix(finding))
    .map(
      ({ id, decision, reason, repeats }) =>
        `${id} ${decision ?? 'not judged'}: ${repeats ? `repeats ${repeats}` : oneLine(reason ?? '', 100)}`,
    );
  const blocking = gaps.filter((gap) => gap.blocking).map(({ attack }) => oneLine(attack, 80));
  return [
    `Round ${round}/${rounds} — ${authority}`,
    `- Confirmed: ${confirmed.join(', ') || 'none'}`,
    `- Recorded or deferred: ${others.join('; ') || 'none'}`,
    ...(blocking.length > 0 ? [`- Blocking gaps: ${blocking.join('; ')}`] : []),
  ];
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
    const verdict = last?.verified ? 'is repaired' : `try ${tries.length} of ${MAX_TRIES} is refused`;
    if (last) notes.push(`${id} ${verdict}: ${oneLine(last.verification, 300)}`);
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
  return [[...roundUpdate(roundReport(round), state.contract.rounds), `- Next: ${next}`].join('\n')];
}
