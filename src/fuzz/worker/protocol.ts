// What the search and its worker say to each other.
import type { Input } from '../input/value.ts';

/** What a piece of the target's source holds. */
export interface Harvest {
  /** It was loaded, but no call has used its module yet. */
  isIdle?: boolean;
  texts?: string[];
  numbers?: number[];
  /** Regular expressions, as literals. */
  patterns?: string[];
  names?: string[];
  options?: string[];
  settings?: [name: string, value: string | number | boolean][];
  /** Properties that it treats as a `Date`, a `RegExp` and the like. */
  types?: [name: string, type: string][];
}

/** What the target did with one input. */
export interface Trace {
  /** The two sides of comparisons. */
  pairs: [string | number, string | number][];
  /** Texts that it made or looked for. */
  texts: string[];
}

export interface Failure {
  /** The kind of failure and where it arose. Shrinking keeps it. */
  signature: string;
  /** The target's branches that ran. */
  path: number[];
  /** Those of them that no passing input has run. */
  suspects: number[];
  /** Whether the target threw, as opposed to the law. */
  byTarget?: boolean;
  /** Whether an earlier call was cut short, which may have left the target's state broken. */
  afterInterruption?: boolean;
}

/** The signature of a call that used up its steps, its time or its memory. */
export const HANG = 'hang';

/** The most that stays a small integer in V8. */
export const MAX_STEPS = 2 ** 30 - 1;

export interface CallOutcome {
  /** Whether the law called the target at all. */
  reached: boolean;
  /** Branches taken, as a measure of time that does not depend on the machine. */
  steps: number;
  /** Features that no earlier input had, or only a much larger one. */
  features?: number[];
  trace?: Trace;
  failure?: Failure;
  /** An error that shows a slip in the law's own code. It is no failure of the target. */
  mistake?: string;
  returnedFalse?: boolean;
  /** Where the worker observes: the text that the law returned, and the sites of the batch's `focus` that it ran. */
  result?: string;
  focused?: number[];
  /** How much likelier than usual the input is to be varied. */
  worth?: number;
}

/**
 * A branch of the project's own code. `digest` is of its text and not of its place, so that two versions
 * show which of their sites differ. `file` is root-relative.
 */
export type Site = [id: number, digest: string, file: string, line: number];

/** A place where a function of the law's file calls something that the file imports. */
export interface ImportCall {
  callee: string;
  /** It stands in the law itself, under no condition, so only an early end can skip it. */
  isCertain: boolean;
  wasMade?: boolean;
}

export interface WorkerSetup {
  /** The law's file, and its export. */
  file: string;
  name: string;
  /** A folder for instrumented sources, which makes a restart quick. Empty for none. */
  cache: string;
  /** The law returns a text that describes a call. Each outcome then has it, and the worker tells of the sites that it loads. */
  observes?: boolean;
}

export interface Batch {
  inputs: Input[];
  /** Limits on each call. */
  steps: number;
  milliseconds: number;
  /** The time, since the epoch, after which no call starts. */
  deadline: number;
  /** Stop after the first failure with this signature. */
  until?: string;
  /** Sites of interest, for this batch and those after it. */
  focus?: number[];
}

export type WorkerMessage =
  /** `hasTarget` says that the law's imports hold JavaScript functions. */
  | { kind: 'ready'; hasTarget: boolean }
  | { kind: 'unloadable'; reason: string }
  /** A bare number is the steps of a pass with nothing new, and -1 a call that did not reach the target. */
  | {
      kind: 'done';
      outcomes: (CallOutcome | number)[];
      harvests: Harvest[];
      importCalls: ImportCall[];
      sites?: Site[];
    };
