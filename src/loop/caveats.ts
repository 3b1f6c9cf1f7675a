// What a reader of `clean` must know before trusting it. These go in the verdict's own lines, where nobody can miss them.
import { listed } from '../core/text.ts';
import { findingsOf, type Round, type State } from './state.ts';
import { isUnsettled } from './unsettled.ts';

export function caveatsOf(state: State, round: Round): string[] {
  const dismissed = findingsOf(state)
    .filter(
      ({ trial, decision }) =>
        (trial.result === 'broke' || isUnsettled(trial)) && decision?.decision === 'record' && !decision.repeats,
    )
    .map(({ id }) => id);
  const changes = [state.build ?? [], findingsOf(state).flatMap(({ tries }) => tries.filter((one) => one.verified))];
  const edited = [...new Set(changes.flat().flatMap(({ testEdits }) => testEdits))];
  const failing = round.standing.checks.filter(({ status }) => status !== 'passed').map(({ name }) => name);
  return [
    dismissed.length > 0 && `Findings that were reproduced, and then dismissed: ${listed(dismissed)}.`,
    edited.length > 0 && `Existing tests or runner settings were edited: ${listed(edited)}.`,
    state.stop.uncontrolled === true &&
      'The stop probe could not be run on the starting version, so nothing shows that it fails without the work.',
    failing.length > 0 && `These checks have not passed at any point of the run: ${listed(failing)}.`,
  ].filter((caveat) => caveat !== false);
}
