// What `measure`, `gauge` and the gate say of each gauge, and of all together.
import type { Problem } from '../core/types.ts';
import type { Definition } from './definition.ts';
import { isUndecided, type Score } from './score.ts';

/** `recorded`: proofhouse ran it and signed it. `reproduced`: this very command ran it. */
export type Level = 'recorded' | 'reproduced';

export interface GaugeState extends Score {
  name: string;
  text?: string;
  target: number;
  /** Optional and unmeasured, so it is left out of the verdict. */
  excluded: boolean;
  /** The receipt that counts, if one does. */
  evidence: string | null;
  /** Other receipts with the same result, which count just as much. */
  agreeing?: string[];
  /** What was seen of each probe that did not count, where it has just run. */
  observed?: Observed[];
}

export interface Observed {
  probe: string;
  arm: 'version' | 'control';
  expected: string;
  observed: string;
  /** What would let it count. */
  next?: string;
}

/** `unavailable`: only the machine kept a required gauge from a result. `vacuous`: policy has no gauge. */
export type GaugeVerdict = 'pass' | 'fail' | 'unavailable' | 'vacuous';

const NO_RECEIPT: Problem = { code: 'no-receipt', message: 'No receipt is for this version and this definition.' };

/** Stands in for `no-receipt` where measuring here cannot help. */
export const CHANGED_HERE: Problem = {
  code: 'definition-changed',
  message: "This tree's policy for it differs from the base's, so no receipt that `measure` makes here can count.",
};

export function stateOf(
  { name, text, target, optional, unmatched }: Definition,
  scored: (Partial<Score> & { path?: string; agreeing?: string[] }) | undefined,
): GaugeState {
  const { status = 'unmeasured', measured = 0, problems = [NO_RECEIPT], path = null, agreeing } = scored ?? {};
  const excluded = optional && status === 'unmeasured';
  const astray = unmatched.length > 0 && !problems.some(({ code }) => code === 'no-probes');
  const missing = astray ? [{ code: 'probe-missing', message: `No file matches ${unmatched.join(', ')}.` }] : [];
  return {
    name,
    text,
    status,
    measured,
    target,
    excluded,
    evidence: path,
    agreeing,
    problems: [...problems, ...missing],
  };
}

export const isUnmet = ({ status, excluded }: GaugeState): boolean => status !== 'pass' && !excluded;

export function verdictOf(gauges: GaugeState[], level: Level, rejected: number): GaugeVerdict {
  const unmet = gauges.filter(isUnmet);
  if (rejected > 0) return 'fail';
  if (unmet.length > 0) return level === 'reproduced' && unmet.every(isUndecided) ? 'unavailable' : 'fail';
  return gauges.length > 0 ? 'pass' : 'vacuous';
}
