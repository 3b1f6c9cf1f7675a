// What the mutants of a change showed.
import { count, grouped, oneLine } from './text.ts';

const MAX_FILES = 20;

/** A mutant that nothing noticed. */
export interface Survivor {
  file: string;
  line: number;
  from: string;
  to: string;
  /** Nothing that was run gets as far as this code. */
  notRun?: true;
}

/** `total` is the noticed and the survivors together. */
export interface MutantFigure {
  total: number;
  noticed: number;
  survivors: Survivor[];
  /** The changed lines that have a mutant. */
  lines: number;
  /** What was run against them. */
  tests: number;
  probes: number;
  /** Those that hung, flooded their output or did not build. */
  discarded: number;
  /** Those that there was no time for, and the changed files that were not even read. */
  untried: number;
  unread: number;
}

/** On a `guarded` line every mutant was noticed. On one that is only `run`, some mutant survived or has no result. */
export type LineMark = 'not run' | 'run' | 'guarded';

/** A function, or a statement outside any. */
export interface Place {
  file: string;
  name: string;
}

export interface ChangedPlace extends Place {
  line: number;
  isFunction: boolean;
  status: 'guarded' | 'unguarded' | 'unknown';
  /** Why a test that gave no result here may guard it. */
  doubt?: string;
}

export interface MutantResult {
  status: 'noticed' | 'survived' | 'discarded' | 'untried';
  /** Absent where nobody could see. */
  isReached?: boolean;
  /** It survived the whole suite too, written into the code for good. */
  isConfirmed?: boolean;
}

export interface MutantCheck {
  figure: MutantFigure;
  places: ChangedPlace[];
  marks: { file: string; line: number; mark: LineMark }[];
  /** In the order of the plan, for probes that are run later. */
  results: MutantResult[];
}

/** The changed lines of one file that something has not run. */
export interface FileLines {
  file: string;
  lines: number[];
}

/** How much a verdict rests on, as a sentence. */
export function mutantsLine(figure: MutantFigure): string {
  const { total, noticed, lines, tests, probes, discarded, untried, unread } = figure;
  const changed = lines === 1 ? 'the changed line' : `the ${count(lines, 'changed line')}`;
  const who = [tests > 0 && 'Tests', probes > 0 && count(probes, 'probe')].filter(Boolean).join(' and ');
  if (lines + unread === 0) return 'No changed line has code to put a mutant in.';
  if (who === '') return 'No mutant of the change was tried, for want of a test or a probe that passes.';
  if (total + discarded === 0) return 'There was no time to try mutants of the change.';
  const left = [untried > 0 && `${grouped(untried)} more`, unread > 0 && `those of ${count(unread, 'more file')}`];
  return [
    total > 0
      ? `${who} noticed ${grouped(noticed)} of ${count(total, 'mutant')} of ${changed}.`
      : 'No mutant of the change gave a result.',
    discarded > 0 && `${grouped(discarded)} hung, flooded or did not build.`,
    untried + unread > 0 && `There was no time for ${left.filter(Boolean).join(', or for ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function survivorText({ from, to, notRun }: Survivor): string {
  return `${oneLine(from, 100)} → ${oneLine(to, 100)}${notRun ? ' (never run)' : ''}`;
}

export function unreachedLine(unreached: FileLines[]): string {
  if (unreached.length === 0) return 'Your attacks have reached every changed line.';
  const more = unreached.length > MAX_FILES ? [count(unreached.length - MAX_FILES, 'more file')] : [];
  return `No attack of yours has reached these changed lines yet: ${[...unreached.slice(0, MAX_FILES).map(linesText), ...more].join('; ')}`;
}

/** As `src/a.js:3-5, 9`. */
function linesText({ file, lines }: FileLines): string {
  const spans: [number, number][] = [];
  for (const line of lines) {
    const last = spans.at(-1);
    if (last?.[1] === line - 1) last[1] = line;
    else spans.push([line, line]);
  }
  return `${oneLine(file)}:${spans.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(', ')}`;
}
