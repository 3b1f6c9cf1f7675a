import { setImmediate } from 'node:timers/promises';
import type { Progress } from '../../core/context.ts';

const SLICE_MS = 100;
/** Work that ends sooner shows no progress. */
const QUIET_MS = 1000;
/** A pipe shows no detail of a status, so this often it gets a line of its own. */
const REPORT_MS = 10_000;

export interface Watcher {
  progress: Progress;
  signal: AbortSignal;
}

/** Lets long work on the main thread show progress, answer Ctrl-C and keep to its time. */
export interface Pace {
  /** Whether it is time to call `pause`. */
  due(): boolean;
  expired(): boolean;
  pause(detail: string): Promise<void>;
}

export function paceOf(title: string, seconds: number, { progress, signal }: Watcher): Pace {
  const started = performance.now();
  let paused = started;
  let reported = started;
  return {
    due: () => performance.now() - paused > SLICE_MS,
    expired: () => performance.now() - started > seconds * 1000,
    async pause(detail) {
      paused = performance.now();
      if (paused - started > QUIET_MS) progress.status(title, detail);
      if (paused - reported > REPORT_MS) {
        reported = paused;
        progress.note(`${title}: ${detail}`);
      }
      await setImmediate();
      signal.throwIfAborted();
    },
  };
}
