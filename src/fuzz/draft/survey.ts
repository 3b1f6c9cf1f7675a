// What calling a package's exports showed about them.
import type { Json } from '../../core/digest.ts';

export const SAMPLES = {
  text: 'hello world',
  record: { name: 'box', sizes: [1, 2] },
  list: [3, 1, 2],
  texts: ['one', 'two'],
  number: 12,
  options: {},
} satisfies Record<string, Json>;

export type Kind = keyof typeof SAMPLES;

export interface Callable {
  /** `default` is the module itself, where that is a function. */
  name: string;
  kinds: Kind[];
  /** Arguments that it accepted. */
  example: Json[];
  keepsArguments: boolean;
  isAsync: boolean;
}

export interface RoundTrip {
  write: string;
  read: string;
  kind: Kind;
  example: Json;
  isAsync: boolean;
}

export interface Survey {
  /** How a file at the root imports the package, and whether the functions are on its default export. */
  specifier: string;
  onDefault: boolean;
  callables: Callable[];
  roundTrips: RoundTrip[];
}

/** Starts the one line of output that is the survey's own, since the package may print too. */
export const SURVEY_MARK = 'proofhouse survey: ';

export const capital = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);
