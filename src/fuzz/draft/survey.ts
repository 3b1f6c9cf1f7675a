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

/** How the names of a writer and its reader start, or end. */
export const INVERSES = [
  ...'stringify parse,serialize deserialize,serialize parse,encode decode,dump load,save load,format parse'.split(','),
  ...'escape unescape,quote unquote,compress decompress,deflate inflate,pack unpack,marshal unmarshal'.split(','),
  ...'flatten unflatten,to from'.split(','),
].map((pair) => pair.split(' ') as [string, string]);

export interface Callable<Of = Kind> {
  /** `default` is the module itself, where that is a function. In Python, a name starts with its module's. */
  name: string;
  kinds: Of[];
  /** Arguments that it accepted. */
  example: Json[];
  keepsArguments: boolean;
  isAsync: boolean;
}

export interface RoundTrip<Of = Kind> {
  write: string;
  read: string;
  kind: Of;
  example: Json;
  isAsync: boolean;
}

export interface Tried<Of = Kind> {
  callables: Callable<Of>[];
  roundTrips: RoundTrip<Of>[];
}

export interface Survey extends Tried {
  /** How a file at the root imports the package, and whether the functions are on its default export. */
  specifier: string;
  onDefault: boolean;
}

/** Starts the one line of output that is the survey's own, since the package may print too. */
export const SURVEY_MARK = 'proofhouse survey: ';

export const capital = (name: string): string => name.charAt(0).toUpperCase() + name.slice(1);
