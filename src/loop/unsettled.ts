// Probes that failed and gave no verdict. None is forgotten: it goes back to its attacker, and is then run every round.
import type { Trial } from '../core/types.ts';
import { attackersOf, type Attack, type Finding, type Round, type State } from './state.ts';

/** Whether an expectation failed in a probe that came out `flaky` or `vacuous`. */
export function isUnsettled({ result, failed, rate }: Trial): boolean {
  return (result === 'vacuous' && failed === true) || (result === 'flaky' && rate !== undefined);
}

export const hasFailed = (trial: Trial): boolean => trial.result === 'broke' || isUnsettled(trial);

/** The same hypothesis, rewritten so that it gives a verdict. A race that was seen is not undone by one that was not. */
export function isSettledBy(trials: Attack[], trial: Attack): boolean {
  return trials.some(
    ({ rewritten, attacker, title, result }) =>
      rewritten &&
      attacker === trial.attacker &&
      title === trial.title &&
      (result === 'broke' || (result === 'held' && trial.result === 'vacuous')),
  );
}

export function returnedTo(round: Round, attacker: number): Finding[] {
  return round.findings.filter(({ trial }) => trial.attacker === attacker && isUnsettled(trial));
}

/** A search would only hand in the same again. */
export function attackersToAskAgain(state: State, round: Round): number[] {
  return attackersOf(state).flatMap(({ kind }, at) =>
    kind !== 'builtin' && returnedTo(round, at).length > 0 ? at : [],
  );
}

/**
 * Findings of the round before whose probes are run again, because a blind attacker may not repeat them: failures that
 * nobody dismissed or repaired, and probes that waited for more authority.
 */
export function carriedFindings(state: State): Finding[] {
  return (state.rounds.at(-2)?.findings ?? []).filter(({ kind, trial, decision }) =>
    kind === 'gap'
      ? (trial.needs !== undefined || isUnsettled(trial)) && decision?.decision !== 'record'
      : kind === 'attack' && trial.result === 'broke' && decision?.decision === 'defer',
  );
}
