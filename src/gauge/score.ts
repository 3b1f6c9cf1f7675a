// From what each probe did on both arms to a gauge's status. No receipt states a total: this is always recomputed.
import * as z from 'zod';
import { count } from '../core/text.ts';
import type { Problem } from '../core/types.ts';

export const readingSchema = z.strictObject({
  path: z.string(),
  /** Of what the probe does, so that a copy under another name has the same one. */
  digest: z.string(),
  /** `vacuous`: it held on an empty tree too. */
  result: z.enum(['held', 'broke', 'flaky', 'vacuous', 'unavailable']),
  /** `missing`: there was no control arm to run it on. */
  control: z.enum(['held', 'broke', 'flaky', 'unavailable', 'missing']),
});

export type Reading = z.output<typeof readingSchema>;

export type GaugeStatus = 'pass' | 'fail' | 'unmeasured';

export interface Score {
  status: GaugeStatus;
  measured: number;
  /** Why probes did not count, the gravest cause first. A gauge with probes to spare can pass with some. */
  problems: Problem[];
}

interface Fault {
  code: string;
  text: string;
  fits(reading: Reading): boolean;
}

const VOIDING: Fault[] = [
  {
    code: 'control-held',
    text: 'The measurement is void. The control held for',
    fits: ({ control }) => control === 'held',
  },
  {
    code: 'control-flaky',
    text: 'The measurement is void. The control did not break in the same way on every run for',
    fits: ({ control }) => control === 'flaky',
  },
  {
    code: 'control-missing',
    text: 'The measurement is void. There was no control for',
    fits: ({ control }) => control === 'missing',
  },
  {
    code: 'probe-vacuous',
    text: 'The measurement is void. An empty tree is enough for',
    fits: ({ result, control }) => result === 'vacuous' && control !== 'held',
  },
];

const FAILING: Fault[] = [
  {
    code: 'probe-broke',
    text: 'On this version, an expectation was not met by',
    fits: ({ result }) => result === 'broke',
  },
  {
    code: 'probe-flaky',
    text: 'Runs disagree for',
    fits: ({ result, control }) => result === 'flaky' || control === 'flaky',
  },
];

const UNDECIDED: Fault[] = [
  { code: 'probe-unavailable', text: 'The machine could not run', fits: ({ result }) => result === 'unavailable' },
  {
    code: 'control-unavailable',
    text: 'A control that the machine could not run did not break:',
    fits: ({ control }) => control === 'unavailable',
  },
];

/** `fail` comes first: neither a void control nor a fault of the machine can turn a failure into an exclusion. */
export function score(readings: Reading[], target: number): Score {
  const distinct = (some: Reading[]): number => new Set(some.map(({ digest }) => digest)).size;
  const failed = readings.filter((reading) => FAILING.some((fault) => fault.fits(reading)));
  const voiding = problemsOf(VOIDING, readings);
  const counted = readings.filter(({ result, control }) => result === 'held' && control === 'broke');
  const measured = voiding.length > 0 ? 0 : distinct(counted);
  const rest = [...problemsOf(FAILING, readings), ...voiding, ...problemsOf(UNDECIDED, readings)];
  const problems = [...shortage(readings, distinct(readings), target), ...rest];
  if (distinct(readings) - distinct(failed) < target) return { status: 'fail', measured, problems };
  return { status: measured >= target ? 'pass' : 'unmeasured', measured, problems };
}

/** Whether only the machine kept the gauge from a result. */
export function isUndecided({ status, problems }: Score): boolean {
  const has = (faults: Fault[]): boolean => problems.some(({ code }) => faults.some((fault) => fault.code === code));
  return status === 'unmeasured' && has(UNDECIDED) && !has(VOIDING);
}

function problemsOf(faults: Fault[], readings: Reading[]): Problem[] {
  return faults.flatMap((fault) => {
    const paths = readings.filter((reading) => fault.fits(reading)).map(({ path }) => path);
    return paths.length > 0 ? [{ code: fault.code, message: `${fault.text} ${paths.join(', ')}.` }] : [];
  });
}

function shortage(readings: Reading[], distinct: number, target: number): Problem[] {
  if (readings.length === 0) return [{ code: 'no-probes', message: 'No file matches its `probes`.' }];
  const first = new Map(readings.toReversed().map(({ digest, path }) => [digest, path]));
  const copies = readings
    .filter(({ digest, path }) => first.get(digest) !== path)
    .map(({ digest, path }) => `${path} repeats ${first.get(digest)}`);
  return [
    ...(copies.length > 0 ? [{ code: 'duplicate-probe', message: `Counted once: ${copies.join(', ')}.` }] : []),
    ...(distinct < target
      ? [{ code: 'too-few-probes', message: `It has ${count(distinct, 'distinct probe')}, and needs ${target}.` }]
      : []),
  ];
}
