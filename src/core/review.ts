// What the checks of a change say. The loop knows them only by these types.
import type { Json } from './digest.ts';
import type { MutantCheck, Place } from './mutants.ts';
import type { Gap } from './types.ts';

/** A defect is wrong whatever was intended. Only someone who knows the intent can say whether a question is. */
export type FindingLevel = 'defect' | 'question' | 'note';

/** Whether a probe that broke held on the base, or broke there in the same way. */
export type Origin = 'introduced' | 'preexisting' | 'unknown';

export type FindingKind =
  | 'broken-test'
  | 'silenced-test'
  | 'no-tests'
  | 'changed-expectation'
  | 'vacuous-test'
  | 'exploit-open'
  | 'hard-coded'
  | 'suppressed'
  | 'swallowed-error'
  | 'unused-code'
  | 'new-crash'
  | 'changed-behaviour'
  | 'untested-change'
  | 'attack';

export interface ReviewFinding {
  /** The same from push to push: it is made of no line number and no output. */
  id: string;
  kind: FindingKind;
  level: FindingLevel;
  /** One line. */
  title: string;
  /** Root-relative, with a line of the change's text, from 1. */
  file?: string;
  line?: number;
  origin?: Origin;
  /** What was seen on the base, and on the change, in a few lines each. */
  before?: string;
  after?: string;
  /** What to do about it, where the title does not say. */
  advice?: string;
  /** A shell command that shows it again, from the project's root. */
  reproduce?: string;
  /** An ordinary probe that breaks on the change. */
  probe?: Json;
  /** For `untested-change`: every function and statement that it is about. */
  places?: Place[];
}

export interface ChangeChecks {
  findings: ReviewFinding[];
  /** The checks that could not run. */
  gaps: Gap[];
  /** One that keeps a review from passing, whatever else passed. */
  undecided?: Gap;
  /** How many tests ran on each side. */
  tests: { base: number; change: number };
  /** How many of them passed on the change. */
  passed: number;
}

/** Whether a repair came with a test in the project's own suite. */
export interface RegressionTest {
  /** `verified`: one fails where the defect was found, and passes now. `none`: the repair touched no test. */
  status: 'verified' | 'unverified' | 'none';
  /** Those that do. */
  tests: { name: string; file?: string }[];
  /** For `unverified`. */
  reason?: string;
}

export interface ComparedCalls {
  /** The functions whose calls meet the change. */
  functions: number;
  /** How many calls were run on both sides. */
  compared: number;
}

/** All that the checks of one change found, with no model. */
export interface Checked extends ChangeChecks {
  /** Every path that differs from the base, and those of them that the config ignores. */
  paths: string[];
  ignored: string[];
  calls?: ComparedCalls;
  /** Whether nothing changed but documents. */
  onlyProse: boolean;
  /** How the project is built and tested. */
  commands: string[];
  /** By a finding's id: a digest of what it says and of the file that it is in. A later edit voids its acceptance. */
  fingerprints: Record<string, string>;
  /** Absent where they were given no time. */
  mutants?: MutantCheck;
}

/** From the least. */
export const SEVERITIES = ['low', 'medium', 'high', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];
