import type { Project } from '../config/project.ts';
import { MachineError } from '../core/errors.ts';
import type { Target, Targets } from '../core/target.ts';
import type { Replay, Reproduction, Trial, Version } from '../core/words.ts';

/** A record that no event has superseded. `reproduction` is its replacement probe, where it has one. */
export interface LiveExploit {
  id: string;
  title: string;
  reproduction: Reproduction;
  /** Set while an `accept` event holds. */
  accepted?: { reason: string; until: string };
}

/** What the loop and the recording commands need. */
export interface Ledger {
  /** The target's records. A corrupt record is an error that names it. */
  live(target: Target): LiveExploit[];
  /**
   * Keeps a trial that broke on `version` and cites a known rule, with its test and its changelog line.
   * The same failure is never kept twice, and a call that a kill cut short can be repeated.
   */
  record(proof: {
    target: Target;
    version: Version;
    trial: Trial;
    foundBy: string;
  }): Promise<{ id: string; fresh: boolean }>;
  /** Can be repeated with the same arguments. */
  supersede(ids: string[], reason: string): void;
  /** Maps changelog lines to what a replay just showed. `repair` says what was done, where the replay cannot tell. */
  noteReplays(replays: { id: string; replay: Replay; repair?: string }[]): void;
}

export function openLedger(_project: Project, _targets: Targets): Ledger {
  throw new MachineError('not-built', 'The ledger is not built yet.');
}
