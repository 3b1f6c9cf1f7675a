// The product's words as types. The target's own data (a transcript, a detector) is opaque JSON outside it.
import type { Json } from './digest.ts';

export const AUTHORITIES = ['read-only', 'write', 'full'] as const;
export type Authority = (typeof AUTHORITIES)[number];

/** A requirement with an id. */
export interface Rule {
  id: string;
  text: string;
}

/** The SHA-256, in hex, of one exact state of a target. Its content is kept in the cache, so it outlives the process. */
export type Version = string;

/** What was expected beside what was seen, as plain text for people and judges. */
export interface Comparison {
  expected: string;
  observed: string;
  /** A PNG in the cache, of the page on which a browser step failed. */
  screenshot?: string;
}

/** `claimed` is an attack that states a finding and has no steps: there was nothing to run. */
export type TrialResult = 'held' | 'broke' | 'flaky' | 'vacuous' | 'unavailable' | 'claimed';

/** How often a transcript broke on one version. Runs that tested no expectation are left out. */
export interface Rate {
  broke: number;
  runs: number;
  /** The failures were not all alike, so one is not recognised by its error text. */
  varies?: true;
}

/** What proofhouse saw when it ran one attack itself. `observed` holds real output, also when it held. */
export interface Trial extends Comparison {
  result: TrialResult;
  /** The hypothesis, or the objective's text. */
  title: string;
  /** `smoke` shows that the target works at all. */
  category: string;
  /** The id that the attack cites. */
  cites?: string;
  /** The cited rule, where it is a known one. */
  rule?: Rule;
  /** Why a break matters, in the attacker's words. */
  claim?: { severity?: string; path?: string; expected?: string };
  transcript: Json;
  /** Why it tested no expectation, where it did not. Only `machine`, `no-command` and `authority` are no property of the version. */
  cause?: 'machine' | 'no-command' | 'authority' | 'build' | 'precondition' | 'no-file';
  /** Present when it broke, and on a `flaky` trial in which an expectation failed: that of the commonest failure. */
  detector?: Json;
  /** Beside a detector, unless every run broke in the same way. */
  rate?: Rate;
  /** Set on a `vacuous` trial that failed on the version: it may show a real bug once it is rewritten. */
  failed?: true;
  /** Why this break can never be recorded, such as its use of the network. */
  unrecordable?: string;
  /** Set on an `unavailable` trial that more authority would let run. */
  needs?: Authority;
  /** Set where it was not the run's attacker who found it. */
  foundBy?: string;
  /** The name of the guard that it stands for, which passes once it is repaired. */
  guard?: string;
  /** What a search that found nothing cannot vouch for. */
  warnings?: string[];
  /** A transcript told step by step, where that reads better than its output. */
  timeline?: { step: string; changes: string[] }[];
}

/** An attack that could not be made. A blocking one keeps a round from being clean. */
export interface Gap {
  attack: string;
  blocker: string;
  blocking: boolean;
}

/** All that is needed to replay a proven failure. */
export interface Reproduction {
  rule: Rule;
  transcript: Json;
  detector: Json;
  /** The programs it was found with, by name and version. */
  toolchain: Record<string, string>;
  /** Decides how many clean runs close it. With none, one does. */
  rate?: Rate;
  /** The packed version that this transcript broke on. It is never `closed` there. */
  version?: { digest: Version };
  /** The same, where no packed version has that digest: packing left files out, or this is a replacement probe. */
  brokeOn?: Version;
}

/** Only `closed` passes the gate: a detector that merely went quiet is `lapsed`. */
export type Replay =
  | ({ status: 'open' } & Comparison)
  /** `unchanged`: it held, but on the very version where it broke. */
  | ({ status: 'lapsed'; unchanged?: true } & Comparison)
  /** `cites` is a rule's id. `by` says what closed it, where the target can tell, and `move` where, from 1. */
  | { status: 'closed'; cites: string; by?: string; move?: number }
  | { status: 'error'; message: string };

/** One thing that must keep working. Only `passed` is a pass. */
export interface GuardResult {
  name: string;
  status: 'passed' | 'failed' | 'unavailable';
  observed: string;
}

/** One reason why a verdict is not `pass`. */
export interface Problem {
  code: string;
  message: string;
}
