// What one attack showed, from the trials of its probes.
import type { Json } from '../core/digest.ts';
import { unrepeated } from '../core/unrepeated.ts';
import type { Gap, Trial } from '../core/types.ts';

/** One probe, and what proofhouse saw when it ran it. */
interface AttackRun extends Pick<Trial, 'result' | 'title' | 'category' | 'expected' | 'observed'> {
  rule?: string;
}

export interface AttackFinding extends AttackRun {
  id: string;
  probe: Json;
  exploit?: string;
}

export interface AttackResult {
  /** `held` needs a smoke probe that held, no finding and no blocking gap. */
  verdict: 'held' | 'broke' | 'unfinished';
  attacks: AttackRun[];
  findings: AttackFinding[];
  /** The ids of the records of these findings, with `record`. */
  exploits: string[];
  gaps: Gap[];
}

export function runOf({ result, title, category, cites, expected, observed }: Trial): AttackRun {
  return { result, title, category, rule: cites, expected, observed };
}

export function gapsOf(trials: Trial[], wasSearched: boolean): Gap[] {
  const unrun = trials
    .filter(
      ({ result, category }) =>
        result === 'flaky' || result === 'unavailable' || (result === 'vacuous' && category === 'smoke'),
    )
    .map(({ result, title, observed }) => ({
      attack: title,
      blocker: `The probe was ${result}. ${observed}`,
      blocking: true,
    }));
  return [...unrun, ...(wasSearched ? unrepeated(trials) : [])];
}

export function verdictOf(trials: Trial[], gaps: Gap[]): AttackResult['verdict'] {
  if (trials.some(({ result }) => result === 'broke')) return 'broke';
  const works = trials.some(({ result, category }) => result === 'held' && category === 'smoke');
  const isOpen = gaps.some(({ blocking }) => blocking) || trials.some(({ result }) => result === 'claimed');
  return works && !isOpen ? 'held' : 'unfinished';
}
