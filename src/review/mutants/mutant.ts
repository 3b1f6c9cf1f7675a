import type { Place } from '../../core/mutants.ts';
import type { Fault, Language } from './languages/language.ts';

/** A changed file, or a file of tests, as it is to be rewritten. */
export interface SourceFile {
  path: string;
  text: string;
  /** Absent where only hunks are reverted. */
  language?: Language;
  headerAt: number;
}

export interface Mutant extends Fault {
  /** Its place in the plan. */
  id: number;
  file: SourceFile;
  isBody?: boolean;
  /** Beyond the two of its line. It is tried only while nothing else in its unit has been noticed. */
  isSpare?: boolean;
  /** All the code that it alters was added by the change. */
  isAdded?: boolean;
}

/** A changed function, or a changed statement outside any. Where hunks are reverted, it is a file. */
export interface Unit extends Place {
  line: number;
  isFunction: boolean;
  /** `new`: none of its body is as it was. `added to`: all of it is, with more in between. */
  edit: 'new' | 'added to' | 'altered';
  mutants: Mutant[];
}

export interface Plan {
  units: Unit[];
  /** One of each unit in turn, so that a run which is cut short has been everywhere. */
  mutants: Mutant[];
  /** The changed files that there was no time for. */
  unread: number;
}
