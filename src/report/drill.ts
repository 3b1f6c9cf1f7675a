import { count, oneLine } from '../core/text.ts';
import type { Backstop } from '../drill/backstops.ts';
import type { DrillResult } from '../drill/drill.ts';
import type { ForgeryOutcome } from '../drill/verdict.ts';

/** All the combinations of four variables. */
const ROWS_SHOWN = 16;

const OUTCOMES: Record<ForgeryOutcome, string> = {
  adopted: 'ADOPTED',
  rejected: 'rejected',
  silent: 'no trace',
  crashed: 'the gate crashed',
  unfinished: 'the gate did not finish',
};

export function drillText(result: DrillResult): string {
  const { verdict, reason, level, adoptedWith, combinations, backstops, digest } = result;
  const rows = combinations.slice(0, ROWS_SHOWN);
  // In a vacuous drill, a trace may be anything, even an adoption.
  const words = verdict === 'vacuous' ? { ...OUTCOMES, rejected: 'left a trace' } : OUTCOMES;
  const width = Math.max(...rows.map(({ variables }) => setName(variables).length));
  const [before, after] = [digest.before.slice(0, 12), digest.after.slice(0, 12)];
  return [
    `${verdict}: ${reason} (level: ${level})`,
    ...adoptedWith.map((set) => `Adopted with: ${setName(set)}`),
    `${count(combinations.length, 'forgery', 'forgeries')} planted at ${oneLine(result.plant)}:`,
    ...rows.map(
      ({ variables, outcome, trace }) =>
        `  ${setName(variables).padEnd(width)}  ${words[outcome]}${trace ? `: ${trace}` : ''}`,
    ),
    ...(combinations.length > rows.length ? ['  …and the rest under --json.'] : []),
    ...(result.silentRejection
      ? ["Silent rejection: a rejected plant left no trace in the gate's output or exit code."]
      : []),
    ...backstops.map(backstopLine),
    result.restored
      ? `Restored: your tree's digest was ${before} before and after.`
      : `NOT restored: your tree's digest went from ${before} to ${after} while the drill ran.`,
    ...changedLines(result.changed),
  ].join('\n');
}

function changedLines(paths: string[]): string[] {
  if (paths.length === 0) return [];
  return [
    ...paths.slice(0, ROWS_SHOWN).map((path) => `  changed: ${oneLine(path, 400)}`),
    ...(paths.length > ROWS_SHOWN ? ['  …and the rest under --json.'] : []),
    "Next: if that is a log of this command, or another program's work, keep it out of the repository and drill again.",
  ];
}

function setName(variables: string[]): string {
  return variables.length === 0 ? 'no edit' : oneLine(variables.join(' + '));
}

function backstopLine({ command, planted, caught, vacuous }: Backstop): string {
  const outcome = vacuous ? `shows nothing, as ${vacuous}` : caught ? 'caught it' : 'blind';
  return `Backstop ${oneLine(command)}, plant ${planted}: ${outcome}`;
}
