// Calls the law on a batch of inputs, and turns whatever happens into outcomes.
import { createContext, Script } from 'node:vm';
import { buildInput } from '../input/build.ts';
import { sizeOf, type Input } from '../input/value.ts';
import { Leftovers } from './leftovers.ts';
import type { Law } from './load-law.ts';
import { HANG, type Batch, type CallOutcome, type WorkerSetup } from './protocol.ts';
import { beginCall, claimFeatures, endCall, failedPath, focusedPath, focusOn } from './sensors.ts';
import { mistakeOf, signatureOf } from './signature.ts';

/** How a call ended, unless it returned. */
type Ending = { thrown: unknown } | { signature: string };

/** What a call that ran out of time is charged, so that the search learns to avoid its like. */
const TIMEOUT_STEPS = 5_000_000;
/** A timer costs as much as many calls, so calls share one for this long. */
const SLICE_MS = 50;
const PROTOTYPES = [Object.prototype, Array.prototype, Function.prototype, String.prototype];

const context = createContext({ task: undefined });
const runTask = new Script('task()');

/** Stops even a regular expression, which no sensor can. */
function endsWithin(milliseconds: number, task: () => void): boolean {
  context.task = task;
  try {
    runTask.runInContext(context, { timeout: Math.ceil(milliseconds) });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false;
    throw error;
  }
}

export function lawCaller(
  law: Law,
  { file: lawFile, observes }: WorkerSetup,
): (batch: Batch) => Promise<(CallOutcome | number)[]> {
  const inherited = PROTOTYPES.map((prototype) => new Set(Object.keys(prototype)));
  let interruption: Ending | undefined;
  let interrupt: ((ending: Ending) => void) | undefined;
  let returned: unknown;
  const leftovers = new Leftovers();
  const stop = (ending: Ending): void => {
    interruption ??= ending;
    interrupt?.(ending);
  };
  const onUncaught = (thrown: unknown): void => {
    leftovers.noteFailure();
    stop({ thrown });
  };
  process.on('uncaughtException', onUncaught).on('unhandledRejection', onUncaught);
  process.exit = (code) => {
    stop({ signature: `exit ${code ?? 0}` });
    throw new Error('process.exit was called.');
  };

  const start = (input: Input, batch: Batch, traced: boolean): Ending | PromiseLike<unknown> | undefined => {
    const args = buildInput(input);
    returned = undefined;
    leftovers.isPossible = false;
    beginCall(batch.steps, traced);
    try {
      const result = law(...args);
      if (typeof (result as PromiseLike<unknown> | undefined)?.then === 'function' || leftovers.isPossible) {
        return Promise.resolve(result);
      }
      returned = result;
      return undefined;
    } catch (thrown) {
      return leftovers.isPossible ? Promise.reject(thrown) : { thrown };
    }
  };

  const settle = async (pending: PromiseLike<unknown>, milliseconds: number): Promise<Ending | undefined> => {
    let timer: NodeJS.Timeout | undefined;
    const ending = await new Promise<Ending | undefined>((resolve) => {
      interrupt = resolve;
      timer = setTimeout(resolve, milliseconds, { signature: HANG });
      pending.then(
        (result) => {
          returned = result;
          resolve(undefined);
        },
        (thrown: unknown) => resolve({ thrown }),
      );
    });
    clearTimeout(timer);
    await leftovers.finish();
    return ending;
  };

  /** A polluted prototype would make every later call fail for the wrong reason. */
  const cleanPrototypes = (): void => {
    for (const [at, prototype] of PROTOTYPES.entries()) {
      for (const key in prototype) if (!inherited[at]!.has(key)) Reflect.deleteProperty(prototype, key);
    }
  };

  const judge = (input: Input, ended: Ending | undefined): CallOutcome => {
    const { steps, exhausted, reached, trace } = endCall();
    cleanPrototypes();
    const ending = exhausted ? { signature: HANG } : (interruption ?? ended);
    // One that comes between two calls is charged to the next. No probe will confirm it, and that is reported.
    interruption = undefined;
    // Tracing is slow, so running out of time shows nothing. Any other failure of a second call does.
    if (trace && (!ending || ('signature' in ending && ending.signature === HANG))) return { reached, steps, trace };
    if (!ending) {
      const passed = { reached, steps, features: claimFeatures(sizeOf(input)) };
      return observes
        ? { ...passed, result: String(returned), focused: focusedPath() }
        : { ...passed, returnedFalse: returned === false };
    }
    const { signature, inLaw } =
      'thrown' in ending ? signatureOf(ending.thrown, lawFile, import.meta.url) : { ...ending, inLaw: true };
    const mistake = inLaw && 'thrown' in ending ? mistakeOf(ending.thrown) : undefined;
    if (mistake) return { reached, steps, mistake };
    const charged = signature === HANG && !exhausted ? TIMEOUT_STEPS : steps;
    return { reached: reached || !inLaw, steps: charged, failure: { signature, ...failedPath(), byTarget: !inLaw } };
  };

  return async (batch) => {
    const outcomes: CallOutcome[] = [];
    if (batch.focus) focusOn(batch.focus);
    leftovers.disown();
    // An input with new features is called once more, to trace it.
    const owesTrace = (): boolean => outcomes.at(-1)?.features !== undefined && !outcomes.at(-1)?.trace;
    const next = (): Input | undefined => {
      if (owesTrace()) return batch.inputs[outcomes.length - 1];
      const isOver = batch.until !== undefined && outcomes.at(-1)?.failure?.signature === batch.until;
      return isOver ? undefined : batch.inputs[outcomes.length];
    };
    const finish = (input: Input, ending: Ending | undefined): void => {
      const outcome = judge(input, ending);
      if (!owesTrace()) outcomes.push(outcome);
      else if (outcome.failure && outcome.failure.signature !== HANG) outcomes.splice(-1, 1, outcome);
      else outcomes.at(-1)!.trace = outcome.trace ?? { pairs: [], texts: [] };
    };

    let stalledAt: Input | undefined;
    while (next() && (owesTrace() || Date.now() < batch.deadline)) {
      let pending: PromiseLike<unknown> | undefined;
      const sliceEnd = performance.now() + SLICE_MS;
      const usage = process.cpuUsage();
      const ended = endsWithin(batch.milliseconds + SLICE_MS, () => {
        for (let input = next(); input; input = performance.now() < sliceEnd ? next() : undefined) {
          const started = start(input, batch, owesTrace());
          if (started && 'then' in started) {
            pending = started;
            return;
          }
          finish(input, started);
        }
      });
      const input = next();
      // On a busy machine a call may run out of time without having had the processor. It gets a second turn.
      if (!ended && input !== stalledAt && process.cpuUsage(usage).user < batch.milliseconds * 500) stalledAt = input;
      else if (input && !ended) finish(input, { signature: HANG });
      else if (input && pending) finish(input, await settle(pending, batch.milliseconds));
    }
    return outcomes.map((outcome) =>
      observes || outcome.features || outcome.failure || outcome.mistake || outcome.returnedFalse
        ? outcome
        : outcome.reached
          ? outcome.steps
          : -1,
    );
  };
}
