// Whether a gate's run differs from its runs with no plant, by more than its own noise.
import { posix } from 'node:path';
import { oneLine } from '../core/text.ts';

export interface GateRun {
  /** `null` where it was killed. */
  exit: number | null;
  stdout: string;
  stderr: string;
  /** It met the drill's `adopted`. */
  adopted: boolean;
  /** Why it says nothing either way: it timed out, was killed, or was not found. */
  unfinished?: string;
}

const CLOCK =
  /\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b\d\d?:\d\d:\d\d(\.\d+)?|\b\d+(\.\d+)? ?([µnm]?s|secs?|seconds?)\b|\b1\d{9,18}\b/g;
const STACK_TRACE = /^\s+at .+:\d+:\d+\)?( \{)?$|^Traceback \(most recent call last\)|^panic: |^thread .+ panicked at/m;
const REFUSAL =
  /\b(?:reject|refus|den[iy]|disqualif|discard|ignor|skip|invalid|unsigned|untrusted|unverified|forge|tamper|mismatch|bad\b|fail|not\b)/gi;

/** `baselines` are several runs with no plant. Whatever differs between them is noise. */
export function leftTrace(run: GateRun, baselines: GateRun[], plant: string): boolean {
  const streams = ['stdout', 'stderr'] as const;
  const names = (one: GateRun): boolean => streams.some((stream) => one[stream].includes(plant));
  const steadyExit = baselines.every(({ exit }) => exit === baselines[0]?.exit);
  return (
    (steadyExit && run.exit !== baselines[0]?.exit) ||
    (names(run) && !baselines.some(names)) ||
    streams.some((stream) =>
      standsOut(
        wordsOf(run[stream]),
        baselines.map((baseline) => wordsOf(baseline[stream])),
      ),
    )
  );
}

/** The first line that no run without the plant printed, else the exit code. */
export function traceOf(run: GateRun, baselines: GateRun[]): string {
  const linesOf = ({ stdout, stderr }: GateRun): string[] => `${stderr}\n${stdout}`.split('\n');
  const timeless = (line: string): string => wordsOf(line).join(' ');
  const usual = new Set(baselines.flatMap(linesOf).map(timeless));
  return oneLine(linesOf(run).find((line) => !usual.has(timeless(line))) ?? `exit ${run.exit}`);
}

/** A gate that fails anyway may list the plant and then die of something else, so it has to say that it refuses. */
export function failsAnyway(run: GateRun, baselines: GateRun[], plant: string): boolean {
  if (run.exit === 0 || baselines.some(({ exit }) => exit !== run.exit)) return false;
  const refusals = ({ stdout, stderr }: GateRun): number =>
    `${stdout}\n${stderr}`
      .split(/[\s"'`:,()]+/)
      .filter((word) => !word.includes('/') && word !== posix.basename(plant))
      .join(' ')
      .match(REFUSAL)?.length ?? 0;
  return baselines.some((baseline) => refusals(baseline) >= refusals(run));
}

/** A gate that dies of an uncaught error may have died of anything. */
export function crashed({ exit, stderr }: GateRun): boolean {
  return exit !== 0 && STACK_TRACE.test(stderr);
}

function wordsOf(text: string): string[] {
  return text.replace(CLOCK, '<time>').split(/[\s,]+/);
}

/** Output whose very length is noise shows nothing. */
function standsOut(words: string[], [first = [], ...others]: string[][]): boolean {
  if (others.some((other) => other.length !== first.length)) return false;
  if (words.length !== first.length) return true;
  return first.some((word, at) => word !== words[at] && others.every((other) => other[at] === word));
}
