// Which entries are evidence, and what they say. Pure: paths and times choose nothing.
import type { Problem, Version } from '../core/types.ts';
import { sameRepository, type Repository } from '../evidence/repository.ts';
import { verifyReceipt, type TrustedKey } from '../evidence/verify.ts';
import { ENTRY_SETS, type EvidenceFile, type EntrySet } from './entries.ts';
import { measurementSchema, type Measurement } from './measurement.ts';
import { score, type Score } from './score.ts';

/** A gauge as policy defines it now. */
export interface Defined {
  name: string;
  target: number;
  digest: string;
  /** What `control.at` names here, where this clone has it. */
  controlCommit?: string;
}

/** What a receipt must be about. */
export interface Expected {
  keys: TrustedKey[];
  repository: Repository;
  version: Version;
  gauges: Defined[];
}

export interface Refused extends Problem {
  path: string;
}

export interface Counted extends Score {
  path: string;
  agreeing?: string[];
}

export type Scope = Record<EntrySet, number>;

export interface Accounting {
  /** The worst current receipt of each gauge that has one. */
  worst: Map<string, Counted>;
  /** Each of these fails the verdict. */
  rejected: Refused[];
  /** Genuine, but about something else. */
  stale: Refused[];
  scope: Scope;
}

type Standing =
  | { kind: 'current'; gauge: Defined; measurement: Measurement }
  | ({ kind: 'stale' | 'rejected' } & Problem);

function nothingRead(): Accounting {
  const scope = Object.fromEntries(ENTRY_SETS.map((set) => [set, 0])) as Scope;
  return { worst: new Map(), rejected: [], stale: [], scope };
}

export function account(entries: Iterable<EvidenceFile>, expected: Expected): Accounting {
  const result = nothingRead();
  for (const { path, set, content } of entries) {
    result.scope[set] += 1;
    const standing = standingOf(content, expected);
    if (standing.kind === 'current') {
      const { gauge, measurement } = standing;
      const counted = { path, ...score(measurement.probes, gauge.target) };
      if (set === 'deleted') {
        const message = `It was committed and is gone, but it is current: ${gauge.name} is ${counted.status} in it.`;
        result.rejected.push({ path, code: 'deleted', message });
      } else if (set === 'changed') result.rejected.push({ path, ...CHANGED });
      else result.worst.set(gauge.name, worseOf(counted, result.worst.get(gauge.name)));
    } else if (set !== 'deleted') {
      const { kind, code, message } = set === 'changed' && standing.kind === 'stale' ? CHANGED_STALE : standing;
      result[kind].push({ path, code, message });
    }
  }
  return result;
}

const CHANGED = { code: 'changed', message: 'It differs from what was committed.' };
const CHANGED_STALE = { kind: 'rejected', ...CHANGED } as const;

function standingOf(content: EvidenceFile['content'], { keys, repository, version, gauges }: Expected): Standing {
  const receipt = 'code' in content ? content : verifyReceipt(content, 'measurement', keys);
  if (receipt.status === 'refused') {
    return { kind: receipt.code === 'retired-key' ? 'stale' : 'rejected', ...receipt };
  }
  const measurement = measurementSchema.safeParse(receipt.predicate).data;
  if (!measurement) return { kind: 'rejected', code: 'bad-measurement', message: 'It lacks parts of a measurement.' };

  const stale = (code: string, message: string): Standing => ({ kind: 'stale', code, message });
  const gauge = gauges.find(({ name }) => name === measurement.gauge);
  if (!sameRepository(measurement.repository, repository)) {
    const shallow = repository.root === undefined ? ', as far as a clone without its full history can tell' : '';
    return stale('other-repository', `It was measured in another repository${shallow}.`);
  }
  if (!gauge) return stale('other-gauge', `It measures ${measurement.gauge}, which is no gauge here.`);
  if (measurement.policy !== gauge.digest) {
    return stale('other-definition', `It was measured under another definition of ${gauge.name}.`);
  }
  if (receipt.subject.version !== version) return stale('other-version', 'It measures another version.');
  if (gauge.controlCommit !== undefined && gauge.controlCommit !== measurement.control.commit) {
    return stale('other-control', 'Its control ran at another commit.');
  }
  return { kind: 'current', gauge, measurement };
}

const RANK = { fail: 0, unmeasured: 1, pass: 2 };

function worseOf(one: Counted, other: Counted | undefined): Counted {
  if (!other) return one;
  const order = RANK[one.status] - RANK[other.status] || one.measured - other.measured;
  if (order === 0) return { ...other, agreeing: [...(other.agreeing ?? []), one.path] };
  return order < 0 ? one : other;
}
