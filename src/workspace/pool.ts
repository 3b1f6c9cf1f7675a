// The one pool of workers. Boxes never outnumber the cores, which would make a slow step time out.
import { availableParallelism } from 'node:os';
import pMap from 'p-map';
import { sandbox } from '../sandbox/sandbox.ts';

export class Pool {
  #busy = 0;
  readonly #waiting: (() => void)[] = [];

  /** How many jobs run at once. Only bubblewrap gives each box its own ports: one probe's request must not reach another's server. */
  lanes(coresEach = 1): number {
    return sandbox().name === 'bubblewrap' ? Math.max(1, Math.floor(availableParallelism() / coresEach)) : 1;
  }

  /** Runs a job that opens one box, once a core is free. The job may not wait for another. */
  async run<T>(job: () => Promise<T>): Promise<T> {
    while (this.#busy >= this.lanes()) await new Promise<void>((wake) => this.#waiting.push(wake));
    this.#busy++;
    try {
      return await job();
    } finally {
      this.#busy--;
      this.#waiting.shift()?.();
    }
  }

  /** Results keep the order of `items`. After a failure no job starts, and those under way end before it is thrown. */
  async map<T, R>(items: readonly T[], job: (item: T) => Promise<R>, coresEach = 1): Promise<R[]> {
    const concurrency = items.length > 1 ? this.lanes(coresEach) : 1;
    const started: Promise<R>[] = [];
    try {
      return await pMap(items, (item, at) => (started[at] = job(item)), { concurrency });
    } finally {
      await Promise.allSettled(started);
    }
  }
}
