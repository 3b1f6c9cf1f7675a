// Work that a call leaves behind, such as an assertion in a promise that the law did not await.
import { createHook } from 'node:async_hooks';
import { setImmediate as turn, setTimeout as sleep } from 'node:timers/promises';

/** Some targets leave a harmless timer at every call, so waiting stops after this long unless it shows a failure. */
const CREDIT_MS = 1000;
const MAX_WAIT_MS = 250;

const activeWork = (): number => process.getActiveResourcesInfo().length;

export class Leftovers {
  /** Whether a promise, a timer or a request was made since this was last cleared. A plain call costs no wait. */
  isPossible = false;
  #idle = 0;
  #credit = CREDIT_MS;

  constructor() {
    createHook({ init: () => void (this.isPossible = true) }).enable();
  }

  /** What is active now belongs to no later call. */
  disown(): void {
    this.#idle = activeWork();
  }

  noteFailure(): void {
    this.#credit = Math.max(this.#credit, 0) + CREDIT_MS;
  }

  async finish(): Promise<void> {
    // Node reports unhandled rejections between two turns of its loop.
    await turn();
    const began = performance.now();
    const end = began + Math.min(MAX_WAIT_MS, this.#credit);
    if (activeWork() > this.#idle) {
      while (activeWork() > this.#idle && performance.now() < end) await sleep(1);
      this.#credit -= performance.now() - began;
    }
    this.disown();
  }
}
