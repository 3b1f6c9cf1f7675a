/** A limit in seconds, in tries, or both. With tries alone no clock is read, so the search repeats exactly. */
export class Budget {
  used = 0;
  #tries: number;
  #end: number;
  #milliseconds: number;

  constructor(limits: { seconds?: number; tries?: number }) {
    this.#tries = limits.tries ?? Infinity;
    this.#milliseconds = (limits.seconds ?? Infinity) * 1000;
    this.#end = Date.now() + this.#milliseconds;
  }

  /** Shrinking goes on past the limit, and that is not counted. */
  get tries(): number {
    return Math.min(this.used, this.#tries);
  }

  get triesLeft(): number {
    return this.#tries - this.used;
  }

  get isSpent(): boolean {
    return this.triesLeft <= 0 || Date.now() >= this.#end;
  }

  /** When a batch of new inputs should stop, so that a slow law's failures are still shrunk in time. */
  get batchDeadline(): number {
    return this.#end === Infinity ? Number.MAX_SAFE_INTEGER : Math.min(this.#end, Date.now() + this.#milliseconds / 20);
  }

  /** When a shrink that starts now must stop. It may overrun, since a failure found in the last moment deserves it too. */
  get shrinkDeadline(): number {
    const overrun = Math.max(3000, this.#milliseconds / 4);
    return Math.min(Number.MAX_SAFE_INTEGER, this.#end + overrun, Date.now() + overrun / 2);
  }
}
