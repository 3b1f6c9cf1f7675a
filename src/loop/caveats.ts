// What a reader of `clean` must know before trusting it. These go in the verdict's own lines, where nobody can miss them.
import { listed, oneLine } from '../core/text.ts';
import { findingsOf, type Round, type State } from './state.ts';
import { hasFailed } from './unsettled.ts';

export const STOP_NOT_READ =
  'A search cannot read --stop, so its text was not checked. To check more than the objectives, use --stop-check.';

/** The terms of the contract that nothing in this run can read. */
export function unreadTerms({ start, stop, contract: { constraints } }: State): string[] {
  // A journal that names no kinds of agent is from an earlier release, and its report stays as it was.
  if (!start.kinds || !start.searchIsEvidence) return [];
  return [
    stop.source?.kind === 'search' && STOP_NOT_READ,
    start.agents.builder === 'builtin' &&
      constraints.length > 0 &&
      'The built-in builder cannot read --constraint, and may break it. To rule a change out, take away its range or its draft.',
  ].filter((line) => line !== false);
}

export function caveatsOf(state: State, round: Round): string[] {
  const { checks } = round.standing;
  const dismissed = findingsOf(state)
    .filter(({ trial, decision }) => hasFailed(trial) && decision?.decision === 'record' && !decision.repeats)
    .map(({ id }) => id);
  const edited = uncheckedTestEdits(state, round);
  const failing = checks.filter(({ status }) => status !== 'passed').map(({ name }) => name);
  // A journal that names no kinds of agent is from a release that said neither, and its report stays as it was.
  const saysMore = state.start.kinds !== undefined && !state.start.searchIsEvidence;
  return [
    saysMore &&
      state.build?.paths.length === 0 &&
      state.contract.authority !== 'read-only' &&
      'The build changed nothing.',
    saysMore &&
      state.contract.stopCheck !== undefined &&
      state.stop.control?.result === 'held' &&
      'The stop check held from the start, so it shows nothing about the change.',
    state.stop.uncontrolled === true &&
      'The stop probe could not be run on the starting version, so nothing shows that it fails without the work.',
    dismissed.length > 0 && `Findings that were reproduced, and then dismissed: ${listed(dismissed)}.`,
    ...(round.standing.evidence?.warnings ?? []),
    ...openQuestions(round),
    edited.length > 0 && `Existing tests or runner settings were edited: ${listed(edited)}.`,
    failing.length > 0 && `These checks have not passed at any point of the run: ${listed(failing)}.`,
  ].filter((caveat) => caveat !== false);
}

function openQuestions({ standing, findings }: Round): string[] {
  const answered = findings.filter(({ decision }) => decision?.decision === 'record').map(({ review }) => review?.id);
  return (standing.review?.findings ?? [])
    .filter(({ id, level }) => level === 'question' && !answered.includes(id))
    .map(
      ({ kind, file, line, title }) =>
        `Question (${kind}${file ? `, ${oneLine(file)}${line ? `:${line}` : ''}` : ''}): ${oneLine(title, 300)}`,
    );
}

/** Honest work edits tests too. Where they ran on both sides, only a file that the stop check names is still worth a look. */
function uncheckedTestEdits(state: State, { standing: { review } }: Round): string[] {
  const changes = [state.build ?? [], findingsOf(state).flatMap(({ tries }) => tries.filter((one) => one.verified))];
  const edited = [...new Set(changes.flat().flatMap(({ testEdits }) => testEdits))];
  const wereCompared = review !== undefined && review.passed > 0 && review.gaps.length === 0;
  const { stopCheck = '' } = state.contract;
  return wereCompared
    ? edited.filter((path) => stopCheck.includes(path) && !review.commands.includes(stopCheck))
    : edited;
}
