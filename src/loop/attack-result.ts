// A lone attack, as its result: one round with no build and no repair.
import type { Json } from '../core/digest.ts';
import type { Gap, Trial } from '../core/types.ts';
import { gapsOf } from './findings.ts';
import type { Round } from './state.ts';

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

export function attackResult(round: Round): AttackResult {
  const { trials = [] } = round;
  const findings = round.findings
    .filter(({ kind }) => kind === 'attack')
    .map(({ id, trial, exploit }) => ({ id, ...runOf(trial), probe: trial.transcript, exploit }));
  const gaps = gapsOf(round);
  const works = trials.some(({ result, category }) => result === 'held' && category === 'smoke');
  const isOpen = findings.length > 0 || gaps.some(({ blocking }) => blocking);
  return {
    verdict: findings.some(({ result }) => result === 'broke') ? 'broke' : works && !isOpen ? 'held' : 'unfinished',
    attacks: trials.map(runOf),
    findings,
    exploits: [...new Set(findings.flatMap(({ exploit }) => exploit ?? []))],
    gaps,
  };
}

function runOf({ result, title, category, cites, expected, observed }: Trial): AttackRun {
  return { result, title, category, rule: cites, expected, observed };
}
