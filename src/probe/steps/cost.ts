// A step's time as a ratio to the base's. The two take turns, so that a busy machine slows both.
import { MachineError } from '../../core/errors.ts';
import type { Scene, StepResult } from './scene.ts';

const PAIRS = { least: 5, most: 21 };
/** A difference of less than this is noise. */
const SLACK_MS = 3;

const fastest = (times: number[]): number => Math.min(...times);
const median = (times: number[]): number => times.toSorted((a, b) => a - b)[times.length >> 1] as number;

export async function withCost(
  scene: Scene,
  atMost: number,
  isRequest: boolean,
  perform: (scene: Scene) => Promise<StepResult>,
): Promise<StepResult> {
  if (scene.ports.change !== undefined && !isRequest)
    throw new MachineError(
      'bad-request',
      "A `run` step beside a server cannot have a `cost`: the base's turn could reach the change's server.",
      'Time the request with an `http` step.',
    );
  const text = `takes at most ${atMost} times as long as on the base`;
  const [base, change]: [number[], number[]] = [[], []];
  const isOver = (typical: (times: number[]) => number): boolean => typical(change) > atMost * typical(base) + SLACK_MS;
  let last: StepResult;
  // The first pair only warms both up.
  let pair = -1;
  do {
    last = await perform(scene);
    if (last.failed !== undefined) return last;
    const before = await perform({ ...scene, isOnBase: true, isTwin: true });
    if (before.failed !== undefined) return onBase(before);
    if (++pair === 0) continue;
    change.push(last.ms ?? 0);
    base.push(before.ms ?? 0);
  } while (pair < PAIRS.least || (isOver(fastest) !== isOver(median) && pair < PAIRS.most));
  const [now, then] = [fastest(change), fastest(base)];
  const measured = `${now.toFixed(1)} ms, against ${then.toFixed(1)} ms on the base: ${(now / then).toFixed(1)} times as long (the fastest of ${pair} each)`;
  const told = { ...last, expected: [...last.expected, text] };
  // What it printed is right, and so is no part of this failure.
  return isOver(fastest)
    ? { ...told, failed: text, observed: measured, stdout: '', stderr: '', other: '' }
    : { ...told, observed: `${last.observed}\n${measured}` };
}

/** The base is fixed, so what goes wrong there says nothing about the version. */
export function onBase(result: StepResult): StepResult {
  const cause = result.failed === undefined ? undefined : (result.cause ?? 'precondition');
  return { ...result, label: `on the base: ${result.label}`, cause };
}
