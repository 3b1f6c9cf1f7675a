// From runs to a result. Pure.
import { canonicalJson } from '../core/digest.ts';
import type { Comparison, Replay, Reproduction, TrialResult } from '../core/types.ts';
import type { Cause, Run } from './run.ts';
import type { Detector } from './schema.ts';

export interface Verdict extends Comparison {
  result: TrialResult;
  detector?: Detector;
  cause?: Cause | 'authority';
  unrecordable?: string;
}

const outcomeOf = (run: Run): string =>
  run.kind === 'broke' ? canonicalJson(run.detector) : run.kind === 'held' ? 'held' : run.cause;

/** What one arm's runs show, before any control. */
export function verdictOfRuns(runs: Run[]): Verdict {
  const faulty = runs.find((run) => run.kind === 'stopped' && run.cause === 'machine');
  const shown = faulty ?? runs.find((run) => run.kind !== 'held') ?? (runs[0] as Run);
  const { expected, observed } = shown;
  if (!faulty && new Set(runs.map(outcomeOf)).size > 1) {
    const held = runs.filter((run) => run.kind === 'held').length;
    const rate =
      held > 0
        ? `It held in ${held} of ${runs.length} runs.`
        : `It failed in ${runs.length} of ${runs.length} runs, but not in the same way.`;
    return { result: 'flaky', expected, observed: `${rate} One that failed:\n${observed}` };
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

/** The control is the same probe on an empty tree. */
export function withControl(verdict: Verdict, runs: Run[], control: Run): Verdict {
  const { expected } = verdict;
  const vacuous = (why: string): Verdict => ({
    result: 'vacuous',
    expected,
    observed: `On an empty tree the probe ${why}, so it shows nothing about the project.\n${verdict.observed}`,
  });
  if (control.kind === 'held') return vacuous(verdict.result === 'held' ? 'also holds' : 'holds');
  if (control.kind === 'stopped' && control.cause === 'machine')
    return {
      result: 'unavailable',
      cause: 'machine',
      expected,
      observed: `The control could not run. ${control.observed}`,
    };
  const isSame = (run: Run): boolean => control.kind === 'broke' && run.kind === 'broke' && run.seen === control.seen;
  if (verdict.result !== 'broke') return verdict;
  // Output that differs even between runs, such as a random name, cannot be what sets the control apart.
  const isNoisy = new Set(runs.map((run) => run.kind === 'broke' && run.seen)).size > 1;
  const isSameBehindNoise = isNoisy && outcomeOf(control) === canonicalJson(verdict.detector);
  return runs.some(isSame) || isSameBehindNoise ? vacuous('breaks in the same way') : verdict;
}

export function asMistyped({ expected, observed }: Verdict, name: string): Verdict {
  const why = [
    `The command finds no ${name}, and fails in the same way with the project's code emptied. Check the spelling.`,
    `If the project should have ${name}, put a step first that only the project passes, such as \`test -f\` on one of its files.`,
  ];
  return { result: 'vacuous', expected, observed: [...why, observed].join('\n') };
}

/** `sameToolchain` is asked only where it decides. */
export async function replayOfRun(
  run: Run,
  { rule, detector }: Reproduction & { detector: Detector },
  sameToolchain: () => Promise<boolean>,
): Promise<Replay> {
  const { expected, observed } = run;
  if (run.kind === 'held') return { status: 'closed', cites: rule.id };
  if (run.kind === 'stopped')
    return run.cause === 'machine' || run.cause === 'no-command'
      ? { status: 'error', message: observed }
      : { status: 'lapsed', expected, observed };
  const seen = run.detector;
  const sameExpectation = seen.step === detector.step && seen.expectation === detector.expectation;
  const fires =
    sameExpectation && ((seen.exit === detector.exit && seen.error === detector.error) || !(await sameToolchain()));
  return { status: fires ? 'open' : 'lapsed', expected, observed };
}
