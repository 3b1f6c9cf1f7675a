// What one attack showed, from the trials of its probes.
import type { Json } from '../../core/digest.ts';
import type { Gap, Trial } from '../../core/words.ts';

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

/** An agent's probe that holds was a wrong guess. The search hands over only what it saw fail, so one of its probes that holds is flaky. */
export function gapsOf(trials: Trial[], wasSearched: boolean): Gap[] {
  return trials.flatMap(({ result, title, category, observed }) => {
    const gap = (why: string): Gap[] => [{ attack: title, blocker: `${why} ${observed}`, blocking: true }];
    const isSmoke = category === 'smoke';
    if (result === 'held') return wasSearched && !isSmoke ? gap('It failed in the search, but its probe held.') : [];
    const showsNothing =
      result === 'flaky' || result === 'unavailable' || (result === 'vacuous' && (isSmoke || wasSearched));
    return showsNothing ? gap(`The probe was ${result}.`) : [];
  });
}

export function verdictOf(trials: Trial[], gaps: Gap[]): AttackResult['verdict'] {
  if (trials.some(({ result }) => result === 'broke')) return 'broke';
  const works = trials.some(({ result, category }) => result === 'held' && category === 'smoke');
  const isOpen = gaps.some(({ blocking }) => blocking) || trials.some(({ result }) => result === 'claimed');
  return works && !isOpen ? 'held' : 'unfinished';
}
