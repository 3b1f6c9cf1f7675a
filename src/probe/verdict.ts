// From runs to a result. Pure.
import { canonicalJson } from '../core/digest.ts';
import { failureKey } from '../core/failure.ts';
import type { Comparison, Rate, Replay, Reproduction, TrialResult } from '../core/types.ts';
import type { Cause, Run } from './run.ts';
import type { Detector } from './schema.ts';

export interface Verdict extends Comparison {
  result: TrialResult;
  detector?: Detector;
  rate?: Rate;
  failed?: true;
  cause?: Cause | 'authority';
  unrecordable?: string;
}

const outcomeOf = (run: Run): string =>
  run.kind === 'broke' ? canonicalJson(run.detector) : run.kind === 'held' ? 'held' : run.cause;

type Broke = Run & { kind: 'broke' };

const breaksIn = (runs: Run[]): Broke[] => runs.filter((run) => run.kind === 'broke');

/** The first run of those that failed in the commonest way. */
export function commonestBreak(runs: Run[]): Broke | undefined {
  const breaks = breaksIn(runs);
  const outcomes = breaks.map(outcomeOf);
  const counts = outcomes.map((outcome) => outcomes.filter((other) => other === outcome).length);
  return breaks[counts.indexOf(Math.max(...counts))];
}

/** `detector` is the failure that the others are held against. */
export function rateOf(runs: Run[], detector: Detector): Rate {
  const breaks = breaksIn(runs);
  const varies = breaks.some((run) => outcomeOf(run) !== canonicalJson(detector));
  return {
    broke: breaks.length,
    runs: runs.filter(({ kind }) => kind !== 'stopped').length,
    ...(varies && { varies }),
  };
}

export const keyOf = (detector: Detector): string => failureKey({ transcript: null, detector });
const sameExpectation = (a: Detector, b: Detector): boolean => a.step === b.step && a.expectation === b.expectation;

/** What one arm's runs show, before any control. `oneIsEnough` is for a probe that says `runs`. */
export function verdictOfRuns(runs: Run[], oneIsEnough = false): Verdict {
  const { screenshot } = commonestBreak(runs) ?? runs.find((run) => run.screenshot) ?? {};
  return { ...resultOfRuns(runs, oneIsEnough), ...(screenshot && { screenshot }) };
}

function resultOfRuns(runs: Run[], oneIsEnough: boolean): Verdict {
  const faulty = runs.find((run) => run.kind === 'stopped' && run.cause === 'machine');
  const shown = faulty ?? commonestBreak(runs) ?? runs.find((run) => run.kind !== 'held') ?? (runs[0] as Run);
  const { expected, observed } = shown;
  if (!faulty && new Set(runs.map(outcomeOf)).size > 1) {
    const held = runs.filter((run) => run.kind === 'held').length;
    const told =
      held > 0
        ? `It held in ${held} of ${runs.length} runs.`
        : `It failed in ${runs.length} of ${runs.length} runs, but not in the same way.`;
    const mixed = { expected, observed: `${told} One that failed:\n${observed}` };
    if (shown.kind !== 'broke') return { result: 'flaky', ...mixed };
    const { detector } = shown;
    const isSteady = runs.every((run) => run.kind === 'broke' && keyOf(run.detector) === keyOf(detector));
    return { result: oneIsEnough || isSteady ? 'broke' : 'flaky', ...mixed, detector, rate: rateOf(runs, detector) };
  }
  if (shown.kind === 'held') return { result: 'held', expected, observed };
  if (shown.kind === 'broke') return { result: 'broke', expected, observed, detector: shown.detector };
  if (shown.cause !== 'build') return { result: 'unavailable', cause: shown.cause, expected, observed };
  const detector = { step: 0, expectation: 'the build succeeds', exit: null, error: '' };
  return {
    result: 'broke',
    cause: 'build',
    expected,
    observed,
    detector,
    unrecordable: 'the build failed before the probe could run',
  };
}

const REWRITE =
  'It did fail on the project, so the bug may be real. To show it, run the command with no `| grep`, `test` or redirection that hides what it prints, and put what should be seen under `expect`, such as `stdout: { contains: TEXT }`.';

/** The control is the same probe on an empty tree. */
export function withControl(verdict: Verdict, runs: Run[], control: Run): Verdict {
  const { expected, observed, detector } = verdict;
  const vacuous = (why: string): Verdict => {
    const told = `On an empty tree the probe ${why}, so it shows nothing about the project.`;
    return detector
      ? { result: 'vacuous', failed: true, expected, observed: `${told}\n${REWRITE}\n${observed}` }
      : { result: 'vacuous', expected, observed: `${told}\n${observed}` };
  };
  if (control.kind === 'held') return vacuous(verdict.result === 'held' ? 'also holds' : 'holds');
  if (control.kind === 'stopped' && control.cause === 'machine')
    return {
      result: 'unavailable',
      cause: 'machine',
      expected,
      observed: `The control could not run. ${control.observed}`,
    };
  if (!detector || control.kind !== 'broke') return verdict;
  const seen = new Set(breaksIn(runs).map((run) => run.seen));
  // Output that differs even between runs, such as a random name, cannot be what sets the control apart.
  const isSameBehindNoise = seen.size > 1 && outcomeOf(control) === canonicalJson(detector);
  return seen.has(control.seen) || isSameBehindNoise ? vacuous('breaks in the same way') : verdict;
}

export function asMistyped({ expected, observed }: Verdict, name: string): Verdict {
  const why = [
    `The command finds no ${name}, and fails in the same way with the project's code emptied. Check the spelling.`,
    `If the project should have ${name}, put a step first that only the project passes, such as \`test -f\` on one of its files.`,
  ];
  return { result: 'vacuous', failed: true, expected, observed: [...why, observed].join('\n') };
}

export function asUnsupplied({ expected, observed }: Verdict, name: string): Verdict {
  const why = [
    `The probe names ${name}, which is not among its \`files\` and which no step made. Check the spelling, or supply it.`,
    `If it is meant to be missing, say so in a step before: \`test ! -e ${name}\`.`,
  ];
  return { result: 'vacuous', failed: true, expected, observed: [...why, observed].join('\n') };
}

/** `sameToolchain` is asked only where it decides. */
export async function replayOfRuns(
  runs: Run[],
  { rule, detector, rate }: Reproduction & { detector: Detector },
  sameToolchain: () => Promise<boolean>,
): Promise<Replay> {
  const breaks = breaksIn(runs);
  const run =
    breaks.find((one) => sameExpectation(one.detector, detector)) ??
    breaks[0] ??
    runs.find(({ kind }) => kind !== 'held');
  if (!run || run.kind === 'held') return { status: 'closed', cites: rule.id };
  const held = runs.filter(({ kind }) => kind === 'held').length;
  const told = held > 0 ? `It held in ${held} of ${runs.length} runs. One that failed:\n` : '';
  const shown = {
    expected: run.expected,
    observed: told + run.observed,
    ...(run.screenshot && { screenshot: run.screenshot }),
  };
  if (run.kind === 'stopped')
    return run.cause === 'machine' || run.cause === 'no-command'
      ? { status: 'error', message: run.observed }
      : { status: 'lapsed', ...shown };
  const seen = run.detector;
  const isIntermittent = rate !== undefined && rate.broke < rate.runs;
  const isAlike = isIntermittent || (seen.exit === detector.exit && seen.error === detector.error);
  const fires = rate?.varies ?? (sameExpectation(seen, detector) && (isAlike || !(await sameToolchain())));
  return { status: fires ? 'open' : 'lapsed', ...shown };
}
