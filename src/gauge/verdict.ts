// What `measure`, `gauge` and the gate say of each gauge, and of all together.
import type { Problem } from '../core/words.ts';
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
  /** What was seen of each probe that did not count, where it has just run. */
  observed?: Observed[];
}

export interface Observed {
  probe: string;
  arm: 'version' | 'control';
  expected: string;
  observed: string;
}

/** `unavailable`: only the machine kept a required gauge from a result. `vacuous`: policy has no gauge. */
export type GaugeVerdict = 'pass' | 'fail' | 'unavailable' | 'vacuous';

const NO_RECEIPT: Problem = { code: 'no-receipt', message: 'No receipt is for this version and this definition.' };

export function stateOf(
  { name, text, target, optional }: { name: string; text?: string; target: number; optional: boolean },
  scored: (Score & { path?: string }) | undefined,
): GaugeState {
  const { status = 'unmeasured', measured = 0, problems = [NO_RECEIPT], path = null } = scored ?? {};
  const excluded = optional && status === 'unmeasured';
  return { name, text, status, measured, target, excluded, evidence: path, problems };
}

export const isUnmet = ({ status, excluded }: GaugeState): boolean => status !== 'pass' && !excluded;

export function verdictOf(gauges: GaugeState[], level: Level, rejected: number): GaugeVerdict {
  const unmet = gauges.filter(isUnmet);
  if (rejected > 0) return 'fail';
  if (unmet.length > 0) return level === 'reproduced' && unmet.every(isUndecided) ? 'unavailable' : 'fail';
  return gauges.length > 0 ? 'pass' : 'vacuous';
}
