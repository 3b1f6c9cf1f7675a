// A call into a project as data: the few steps that a user would write, with holes for the values that can be varied.
import type { Input } from '../input/value.ts';

export interface Step {
  /** The module that exports what is called, or the index of the earlier step whose result has it. */
  from: string | number;
  /** The names that lead from there to the function. */
  path: string[];
  /** One with no `step` is a hole, and takes the input's next value. `name` is a keyword of Python's. */
  args: { step?: number; name?: string }[];
  isNew?: boolean;
  /** Its result is a promise, which later steps need settled. */
  isAwaited?: boolean;
  /** What to call a default export. */
  label?: string;
  /** It only asks whether the function is there. */
  isLookup?: boolean;
}

/** The last step is the one whose outcome is compared. */
export type Shape = Step[];

export interface Call {
  shape: Shape;
  input: Input;
}

/** How one call ended. */
export interface Observation {
  /**
   * `refused` is an error that some code threw on purpose, and `crashed` any other. `missing` says that the version has no
   * such function, and `effects` that the call tried to change something outside its process.
   */
  ending: 'returned' | 'refused' | 'crashed' | 'missing' | 'effects';
  /** What a caller can see, as `[what, value]`: the result's parts, the error's type, and arguments that changed. */
  facts: [string, string][];
  message?: string;
  /** Where an error arose, as `file:line` from the root. */
  place?: string;
  /** It read the clock, or drew a random number. */
  isUnsteady?: boolean;
}

/** What one version exports. Functions with the same number are the same function. */
export interface Exports {
  /** By module, then by the JSON of a path. A module that does not load is left out. */
  modules: Record<string, Record<string, number>>;
  /** By a function's number, how many arguments come before the first that has a default. */
  required: Record<number, number>;
  /** The documented examples that name an exported function and have plain arguments. */
  examples: Call[];
}

/** Text from a README or a comment that looks like a call. */
export interface Example {
  name: string;
  args: string;
  isNew: boolean;
}

/** Starts the one line of output that lists the exports, since a module may print too. */
export const EXPORTS_MARK = 'proofhouse exports: ';

/** A probe prints this once its call has returned or was refused. */
export const ENDED = 'The call ended.';

export const factLine = ([what, value]: [string, string]): string => `> ${what} = ${value}\n`;

/** Names the function of the last step, such as `./index.js SemVer().inc`. */
export function calleeOf(shape: Shape, at = shape.length - 1): string {
  const { from, path } = shape[at]!;
  return typeof from === 'string' ? `${from} ${path.join('.')}` : [`${calleeOf(shape, from)}()`, ...path].join('.');
}
