// When a run ends, and how. `concludeRound` is the only place where it can end clean.
import { count, oneLine } from '../core/text.ts';
import { AUTHORITIES, type Authority, type Trial } from '../core/types.ts';
import { caveatsOf } from './caveats.ts';
import { gapsOf, isMinor, isShownClosed, toRepair } from './findings.ts';
import { whyNotGuarded } from './guarded.ts';
import { authorityOf, spentUsd, type Halt, type Round, type State, findingsOf, type Finding } from './state.ts';

/** How a single round ends. Its verdict is read from its findings. */
export const ROUND_OVER: Halt = {
  outcome: 'limit-reached',
  reason: 'The round is over.',
  nextAction: '',
  resumable: false,
};

export function blocked(reason: string, nextAction: string, resumable = false): Halt {
  return { outcome: 'blocked', reason, nextAction, resumable };
}

export function resumeCommand(state: State, flags = ''): string {
  return `proofhouse loop --resume ${state.start.run}${flags && ` ${flags}`}`;
}

/** Raises the run's authority to `level` where the contract allows it. Otherwise the run is blocked. */
export function requireAuthority(state: State, level: Authority, reason: string): void {
  const rank = (authority: Authority): number => AUTHORITIES.indexOf(authority);
  if (rank(authorityOf(state)) >= rank(level)) return;
  if (rank(state.contract.maxAuthority) >= rank(level)) {
    state.authority.push({ round: Math.max(state.rounds.length, 1), level, reason });
    return;
  }
  const allow = `To allow it: ${resumeCommand(state, `--max-authority ${level}`)}`;
  state.halt = blocked(`This needs ${level} authority, and the run has ${authorityOf(state)}: ${reason}`, allow, true);
}

export function outOfTime(state: State, why = ''): Halt {
  const reason = `The limit of ${count(state.contract.maxMinutes ?? 0, 'minute')} ran out${why}.`;
  return {
    outcome: 'limit-reached',
    reason,
    nextAction: `To go on: ${resumeCommand(state, '--max-minutes MORE')}`,
    resumable: true,
  };
}

export function secondsLeft(state: State): number {
  return (state.contract.maxMinutes ?? Infinity) * 60 - state.seconds;
}

export function outOfMoney(state: State): Halt | undefined {
  const { maxUsd } = state.contract;
  if (maxUsd === undefined || spentUsd(state) < maxUsd) return undefined;
  const reason = `The limit of $${maxUsd} ran out: agents report $${spentUsd(state).toFixed(2)}.`;
  return {
    outcome: 'limit-reached',
    reason,
    nextAction: `To go on: ${resumeCommand(state, '--max-usd MORE')}`,
    resumable: true,
  };
}

export function noEvidence({ result, observed }: Trial): Halt {
  const next = 'Make the stop evidence run, the same way each time, and start the loop again.';
  return blocked(`The stop evidence is ${result}: ${observed}`, next);
}

/** How the run ends after this round, or `undefined` for another round. */
export function concludeRound(state: State, round: Round, moved: boolean): Halt | undefined {
  const decided = (decision: string): string[] =>
    round.findings
      .filter(
        (finding) =>
          finding.kind !== 'gap' && finding.review?.level !== 'question' && finding.decision?.decision === decision,
      )
      .map(({ id }) => id);
  const { evidence, records } = round.standing;
  if (!evidence) throw new Error('A round of a loop has no stop evidence.');
  const repaired = toRepair(state, round).length > 0;
  const changed = repaired || moved;

  if (!changed && evidence.result !== 'held' && evidence.result !== 'broke' && evidence.needs === undefined) {
    return noEvidence(evidence);
  }

  const again = [
    repaired && 'its repairs have not been attacked',
    moved && !repaired && 'the files changed after its attack',
    gapsOf(round).some(({ blocking }) => blocking) && 'its attack left a blocking gap',
    evidence.needs !== undefined && 'its stop evidence could not run',
    !round.trials?.some(({ category, result }) => category === 'smoke' && result === 'held') &&
      'its attack ran no smoke probe that held',
  ].filter((reason) => reason !== false);
  if (again.length > 0) {
    if (round.number < state.contract.rounds) return undefined;
    const reason = [`Round ${round.number} was the last, and ${again.join(', and ')}.`, ...minorLines(state)].join(
      '\n',
    );
    const nextAction =
      'Look at the findings and gaps, then run the loop again so that a fresh attack sees this version.';
    return { outcome: 'limit-reached', reason, nextAction, resumable: false };
  }

  if (decided('defer').length > 0) {
    return blocked(
      `The judge deferred ${decided('defer').join(', ')}.`,
      'Decide on each deferred finding, then run the loop again.',
    );
  }
  const superseded = round.findings.filter(({ dispute }) => dispute?.superseded).map(({ exploit }) => exploit);
  const minor = openMinor(state).map(({ exploit }) => exploit);
  const unclosed = records.filter(
    ({ id, replay }) => replay.status !== 'closed' && ![...superseded, ...minor].includes(id),
  );
  if (unclosed.length > 0) {
    const named = unclosed.map(({ id, replay }) => `${id} is ${replay.status}`).join(', ');
    const next = 'Repair each, or run `proofhouse ledger supersede` or `proofhouse ledger accept` on it.';
    return blocked(`${named}, and the judge asked for no repair.`, next);
  }
  if (evidence.result !== 'held') {
    return blocked(
      'The stop evidence fails, and the judge asked for no repair.',
      'Correct the work or the stop evidence, then run the loop again.',
    );
  }
  const regressed = round.findings.filter(({ kind }) => kind === 'check').map(({ id }) => id);
  if (regressed.length > 0) {
    return blocked(
      `A check that passed earlier in the run fails now (${regressed.join(', ')}), and the judge asked for no repair.`,
      'Correct the work or the check, then run the loop again.',
    );
  }
  const unguarded = state.contract.strict ? whyNotGuarded(round.standing.review) : undefined;
  if (unguarded) return blocked(unguarded.reason, unguarded.nextAction);
  const caveats = caveatsOf(state, round);
  const isSearch = state.stop.source?.kind === 'search' && state.start.kinds !== undefined;
  const shown = isSearch ? 'The tournaments reach no objective' : 'The stop evidence holds';
  if (minor.length > 0) {
    return {
      outcome: 'limit-reached',
      reason: [
        `${shown}, and a fresh attack on this version confirmed only lesser defects.`,
        ...minorLines(state),
        ...caveats,
      ].join('\n'),
      nextAction:
        'Repair each, or run the loop again without --min-severity. To merge first: `proofhouse ledger accept`.',
      resumable: false,
    };
  }
  const review = caveats.length > 0 ? 'Look into each warning under the verdict. Then review' : 'Review';
  return {
    outcome: 'clean',
    reason: [`${shown}, and a fresh attack on this version confirmed nothing.`, ...caveats].join('\n'),
    nextAction: `${review} the changes and commit them. \`proofhouse gate\` replays every record.`,
    resumable: false,
  };
}

/** Each lesser defect once, unless a repair of another has closed it along the way. */
function openMinor(state: State): Finding[] {
  const { standing } = state;
  return findingsOf(state).filter(
    (finding) =>
      isMinor(state, finding) && !finding.decision?.repeats && !(standing && isShownClosed(finding, standing)),
  );
}

function minorLines(state: State): string[] {
  return openMinor(state).map(
    ({ id, exploit, decision, trial }) =>
      `Left open, as ${decision?.severity} is below --min-severity: ${exploit ?? id}, ${oneLine(trial.title)}`,
  );
}
