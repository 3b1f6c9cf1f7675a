// The contract has no invented defaults: what is missing or out of range is named before any work.
import { UsageError } from '../core/errors.ts';
import { SEVERITIES, type Severity } from '../core/review.ts';
import { AUTHORITIES, type Authority } from '../core/types.ts';
import type { Limits } from '../loop/events.ts';
import type { Contract } from '../loop/state.ts';

export interface ContractOptions {
  /** What is to be done. Required, like `rounds` and `stop`, unless resuming. */
  work?: string;
  /** The most attacks to make. */
  rounds?: number;
  /** What must be true for the work to be done. */
  stop?: string;
  /** A command that exits 0 only when `stop` holds. */
  stopCheck?: string;
  constraints?: string[];
  authority?: Authority;
  maxAuthority?: Authority;
  maxMinutes?: number;
  maxUsd?: number;
  /** A confirmed defect below this is recorded and left open. */
  minSeverity?: Severity;
  /** A changed function that no test or probe guards keeps the run from `clean`. */
  strict?: boolean;
}

const EXAMPLE = 'For example: proofhouse loop "Add CSV validation" --rounds 3 --stop "Malformed rows fail loudly"';

export function contractOf(options: ContractOptions): Contract {
  const { rounds, stopCheck, constraints = [], authority = 'write', minSeverity } = options;
  const [work, stop] = [options.work?.trim(), options.stop?.trim()];
  if (!work || rounds === undefined || !stop) {
    const missing = [!work && 'the work', rounds === undefined && '--rounds', !stop && '--stop'].filter(Boolean);
    throw new UsageError(
      'missing-contract',
      `The contract lacks ${missing.join(', ').replace(/,(?=[^,]*$)/, ' and')}. There is no default.`,
      EXAMPLE,
    );
  }
  if (!Number.isSafeInteger(rounds) || rounds < 1)
    throw new UsageError('bad-contract', '--rounds must be a whole number above 0.', EXAMPLE);
  if (stopCheck?.trim() === '')
    throw new UsageError(
      'bad-contract',
      '--stop-check is empty, so it could never fail.',
      'Give a command, or leave it out.',
    );
  if (minSeverity !== undefined && !SEVERITIES.includes(minSeverity))
    throw new UsageError('bad-contract', `A severity is one of ${SEVERITIES.join(', ')}.`);
  const strict = options.strict ? { strict: true } : {};
  const { maxAuthority = authority, ...limits } = limitsOf(options, authority);
  return { work, rounds, stop, stopCheck, constraints, authority, maxAuthority, minSeverity, ...strict, ...limits };
}

/** The limits that were given, checked. */
export function limitsOf({ maxMinutes, maxUsd, maxAuthority }: ContractOptions, authority: Authority): Limits {
  for (const [flag, limit] of [
    ['--max-minutes', maxMinutes],
    ['--max-usd', maxUsd],
  ] as const) {
    if (limit !== undefined && !(limit > 0 && Number.isFinite(limit)))
      throw new UsageError('bad-contract', `${flag} must be a number above 0.`);
  }
  const [rank, maxRank] = [AUTHORITIES.indexOf(authority), AUTHORITIES.indexOf(maxAuthority ?? authority)];
  if (rank < 0 || maxRank < 0)
    throw new UsageError('bad-contract', `An authority is one of ${AUTHORITIES.join(', ')}.`);
  if (maxRank < rank) {
    throw new UsageError(
      'bad-contract',
      `--max-authority ${maxAuthority} is below the run's authority, ${authority}.`,
      `Name --authority ${maxAuthority} when you start the run.`,
    );
  }
  return Object.fromEntries(
    Object.entries({ maxMinutes, maxUsd, maxAuthority }).filter(([, limit]) => limit !== undefined),
  );
}
