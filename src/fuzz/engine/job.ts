// What proofhouse gives the search inside the sandbox, and what it gets back.
import type { Input } from '../input/value.ts';

/** A hang must outlast its probe's limit by this factor, so that the probe is not on the edge. */
export const HANG_MARGIN = 2;

export interface Limits {
  seed: number;
  /** At least one of the two is set. */
  seconds?: number;
  tries?: number;
  /** The seconds after which one call counts as a hang. */
  timeout: number;
  maxFindings: number;
}

export interface LawJob extends Limits {
  kind: 'law';
  /** Root-relative. */
  file: string;
  name: string;
  /** The law as policy has it, in base64. */
  source: string;
  /** The text of templates/call-law.mjs, or of call-law.py. */
  caller: string;
  examples: Input[];
  corpus: Input[];
}

export interface CommandJob extends Limits {
  kind: 'command';
  command: string;
  /** Each file's base name, and its bytes in base64. */
  examples: { name: string; content: string }[];
}

export type Job = LawJob | CommandJob;

export interface LawFinding {
  /** Made in order, in one process. The last one fails. */
  calls: Input[];
  /** For a hang: the seconds that it was shown to outlast. */
  outlasts?: number;
  /** Findings of any law that share this have one cause. */
  cause?: string;
}

export interface CommandFinding {
  /** The index of the example that was varied. */
  example: number;
  change: string;
  /** Bytes, as Latin-1 text. */
  content: string;
  outlasts?: number;
}

export interface Report<Finding> {
  findings: Finding[];
  tries: number;
  /** Distinct failures past the cap. */
  unreported: number;
  /** What kept the search from being complete. */
  shortfalls: { blocker: string; blocking: boolean }[];
  corpus?: Input[];
  /** Set where an example fails, or where the law is at fault, so that its smoke probe would blame the target. */
  smoke?: 'fails' | 'unusable';
}

/** The report of a search that could not be made. */
export function stopped(blocker: string, smoke?: Report<never>['smoke']): Report<never> {
  return { findings: [], tries: 0, unreported: 0, shortfalls: [{ blocker, blocking: true }], smoke };
}
