// Runs a probe many times, and measures how often it breaks.
import { secondsFrom } from '../core/seconds.ts';
import type { Rate, Trial, Version } from '../core/types.ts';
import { stage } from '../workspace/stage/stage.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { runOnce, type Run } from './run.ts';
import { detectorSchema, MAX_RUNS, probeSchema } from './schema.ts';
import { fitted } from './scripts.ts';
import { rateOf } from './verdict.ts';

export const TRIAL_RUNS = 3;
/** The fewest straight breaks after which one clean run closes a record. */
const ENOUGH_RUNS = 37;
/** With fewer breaks than this a mixed rate is known so poorly that closing takes hundreds of runs. */
const ENOUGH_BREAKS = 10;
/** So such a probe is measured for this many times as long. */
const RARE_FACTOR = 6;
const DEFAULT_SECONDS = 10;

export const failuresIn = (runs: Run[]): number => runs.filter(({ kind }) => kind !== 'held').length;

/** Makes up to `most` runs side by side. None starts once those that have ended are enough. */
export async function repeat(
  { pool }: Workspace,
  once: () => Promise<Run>,
  most: number,
  isEnough: (runs: Run[]) => boolean,
): Promise<Run[]> {
  const runs: Run[] = [];
  let over = false;
  await pool.map(Array.from({ length: most }), async () => {
    over ||= isEnough(runs);
    if (!over) runs.push(await once());
  });
  return runs;
}

/** The trial's own runs count. A slow probe is measured less, and so replayed more. */
export async function measure(workspace: Workspace, trial: Trial, version: Version): Promise<Rate | undefined> {
  const seconds = secondsFrom('PROOFHOUSE_MEASURE_SECONDS', DEFAULT_SECONDS);
  if (seconds === 0) return trial.rate;
  const probe = fitted(workspace, probeSchema.parse(trial.transcript), version);
  const detector = detectorSchema.parse(trial.detector);
  const before = trial.rate ?? { broke: TRIAL_RUNS, runs: TRIAL_RUNS };
  const total = (runs: Run[]): Rate => {
    const more = rateOf(runs, detector);
    return { ...before, ...more, broke: before.broke + more.broke, runs: before.runs + more.runs };
  };
  const staged = await stage(workspace, version);
  const started = performance.now();
  const isEnough = (sofar: Run[]): boolean => {
    const { broke, runs } = total(sofar);
    workspace.progress.status('Measuring how often it breaks', `${broke} of ${runs} runs`);
    const limit = broke < runs && broke < ENOUGH_BREAKS ? seconds * RARE_FACTOR : seconds;
    return (runs >= ENOUGH_RUNS && broke >= ENOUGH_BREAKS) || performance.now() - started > limit * 1000;
  };
  try {
    return total(await repeat(workspace, () => runOnce(workspace, probe, staged), MAX_RUNS, isEnough));
  } finally {
    workspace.progress.status(undefined);
  }
}
