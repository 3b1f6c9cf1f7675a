// A failure in a few lines. A trial's text tells every step with all that it printed, and a reader wants the one that failed.
import { stripVTControlCharacters } from 'node:util';
import type { Origin } from '../core/review.ts';
import { count, hanging, oneLine } from '../core/text.ts';

const MAX_LINES = 7;
const MAX_LINE = 200;
const LABEL_WIDTH = 10;

const STEP = /^(?:\$ |serve |[A-Z]+ https?:)/;
/** `EXP-001 is open.` or `flaky:`, on the line of the first step. */
const LEAD_IN = /^(\S+ is \w+\.|\w+:) (?=\$ |serve |[A-Z]+ https?:)/;
/** How a step ended. What it printed is indented further, so it cannot pass for this. */
const ENDING =
  /^ {2}(?:exit \d+|status \d+|ready|still running|it ran out of time|it passed the limit.*|no response.*)$/;
const CUT = /^\[… \d+ characters left out …\]$/;

/** The stack frames and banners of Node, Python, Go, Rust and Java, and streams that are empty. */
const NOISE = [
  /^\s+at (?:.*[:(].*\d\)?(?: \{)?|.*\((?:<anonymous>|native|Native Method|Unknown Source)\))$/,
  /^\s*(?:Node\.js v\d|Traceback \(most recent call last\)|goroutine \d+ \[|note: run with `RUST_BACKTRACE)/,
  /^\s*\S+\.go:\d+ \+0x/,
  /^\s*(?:stdout|stderr|body): \(empty\)$/,
  /^\s*$/,
];
const PYTHON_FRAME = /^( *)File ".*", line \d+.*(?:\n\1 +\S.*)*$/gm;
/** Node quotes the line that threw, with a caret under it. */
const NODE_EXCERPT = /^ *(?:node:|file:\/\/|\/)\S+:\d+\n.*\n *\^+$/gm;
const ONE_LINE_STREAM = /^(\w+:)\n +(.*)$(?!\n )/gm;
const ASSERTION = /^\s*(?:\w+: )?(?:[\w.]*(?:Error|Exception)\b|error:|E {2,}|panic:|thread .* panicked|assert)/;
const FAILED_TEST = /^\s*(?:not ok\b|✖|×|(?:--- )?FAIL)/;

/** The step that failed, and of its output the part that says why. Any other text is only shortened. */
export function failingStep(observed: string, namesStep = true): string {
  const all = stripVTControlCharacters(observed).trimEnd().replace(LEAD_IN, '$1\n').split('\n');
  const first = all.findIndex((line) => STEP.test(line));
  const end = all.findLastIndex((line) => ENDING.test(line));
  const start = all.slice(0, Math.max(end, 0)).findLastIndex((line) => STEP.test(line));
  // Where the middle was cut out, the last step that is left may not be the one that failed.
  const cut = all.findLastIndex((line) => CUT.test(line));
  if (start < 0 || cut > start) return essence(cut > start && first >= 0 ? all.slice(cut) : all).join('\n');

  const rest = all.slice(end + 1);
  const isOutput = (line: string): boolean => line === '' || line.startsWith(' ');
  return [
    oneLine(all.slice(0, first).join(' '), 2 * MAX_LINE),
    `${namesStep ? `${oneLine(all.slice(start, end).join(' '), MAX_LINE)}  → ` : ''}${oneLine(all[end] ?? '')}`,
    essence(rest.filter(isOutput).map((line) => line.slice(2)))
      .join('\n')
      .replace(ONE_LINE_STREAM, '$1 $2'),
    oneLine(rest.filter((line) => !isOutput(line)).join(' '), 2 * MAX_LINE),
  ]
    .filter(Boolean)
    .join('\n');
}

function essence(printed: string[]): string[] {
  const lines = printed
    .map((line) => (line.length > MAX_LINE ? `${line.slice(0, MAX_LINE).toWellFormed()}…` : line))
    .join('\n')
    .replace(PYTHON_FRAME, '')
    .replace(NODE_EXCERPT, '')
    .split('\n')
    .filter((line) => !NOISE.some((noise) => noise.test(line)));
  if (lines.length <= MAX_LINES + 1) return lines;
  const leftOut = (amount: number): string[] => (amount > 0 ? [`[… ${count(amount, 'line')} left out …]`] : []);
  const at = [ASSERTION, FAILED_TEST].map((sign) => lines.findIndex((line) => sign.test(line))).find((i) => i >= 0);
  if (at === undefined) return [...lines.slice(0, 3), ...leftOut(lines.length - 6), ...lines.slice(-3)];
  const shown = lines.slice(at, at + MAX_LINES);
  return [...shown, ...leftOut(lines.length - shown.length)];
}

/** The one expectation that was not met. That a command should succeed goes without saying. */
export function unmetExpectation(expected: string): string {
  const unmet = expected.replace(/ \(also: .*\)(?=(?:, as a precondition)?$)/, '');
  return unmet === 'exit 0' ? '' : oneLine(unmet, 2 * MAX_LINE);
}

/** `onBase` is an outcome on a line of its own, and then what was observed. A step that `after` names is not named twice. */
export function baseOutcome(onBase: string, after: string, origin?: Origin): string {
  const [outcome = '', ...observed] = onBase.split('\n');
  if (origin === 'preexisting') return 'It fails in the same way.';
  const stepOf = (text: string): string | undefined => failingStep(text).split('  → ')[0];
  const seen = observed.join('\n');
  const isSameStep = stepOf(seen) === stepOf(after);
  // A probe that held went on to its last step, which says nothing about an earlier one.
  return outcome === 'held' && !isSameStep ? 'The probe held.' : `${outcome}: ${failingStep(seen, !isSameStep)}`;
}

/** A line or more for each text that is given, under its label. */
export function labelledLines(rows: Record<string, string | false | undefined>): string[] {
  return Object.entries(rows).flatMap(([label, text]) =>
    text ? `${`${label}:`.padEnd(LABEL_WIDTH)}${hanging(text.trim(), ' '.repeat(LABEL_WIDTH))}` : [],
  );
}
