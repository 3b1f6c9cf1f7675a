// Which state a search toward a goal expands next.
//
// A goal's distance is flat through a whole vote, and falls only when the vote is carried out. So several queues take
// turns. One is a best-first width search: states that are new in outline go first. Each of the others climbs toward
// one condition of a move, such as a majority, until it has met that at this distance from the goal.
import FlatQueue from 'flatqueue';
import type { Guide } from './guide.ts';
import { FaultMet } from './runtime.ts';

/** Distances stop here, so that two of them and an offset fit one priority. */
const FAR = 2 ** 10;
const NOVELTY_BITS = 24;

export class Agenda {
  readonly #guide: Guide;
  readonly #goal: number;
  readonly #seen = new Uint8Array(2 ** NOVELTY_BITS);
  readonly #wide = new FlatQueue<number>();
  /** By condition. `met` holds distances from the goal. */
  readonly #climbs: { queue: FlatQueue<number>; met: Set<number> }[];
  readonly #expanded = new Set<number>();
  #turn = 0;

  constructor(guide: Guide, goal: number) {
    this.#guide = guide;
    this.#goal = goal;
    this.#climbs = guide.conditions.map(() => ({ queue: new FlatQueue(), met: new Set() }));
  }

  add(entries: Int32Array, offset: number): void {
    const measured = (distance: Guide['distances'][number]): number =>
      Math.min(FAR - 1, unlessFaulty(() => distance(entries, offset)) ?? FAR);
    // The fraction keeps equals in the order of their discovery.
    const age = offset / 2 ** 31;
    const distance = measured(this.#guide.distances[this.#goal]!);
    unlessFaulty(() => this.#guide.describe(entries, offset));
    const staleness = this.#staleness(distance);
    this.#wide.push(offset, staleness * FAR + distance + age);
    for (const [at, { queue, met }] of staleness === 0 ? this.#climbs.entries() : [])
      if (!met.has(distance)) queue.push(offset, distance * FAR + measured(this.#guide.conditions[at]!) + age);
  }

  next(): number | undefined {
    while (this.#wide.length > 0) {
      const climb = this.#climbs[this.#turn++ % (this.#climbs.length + 1)];
      const offset = climb ? nextOf(climb) : this.#wide.pop();
      if (offset === undefined || this.#expanded.has(offset)) continue;
      this.#expanded.add(offset);
      return offset;
    }
    return undefined;
  }

  /** 0 where a pair of features is new at this distance from the goal, 1 where only the whole outline is, else 2. */
  #staleness(distance: number): number {
    const { features } = this.#guide;
    const salt = Math.imul(distance + 1, 0x9e3779b1);
    let outline = salt;
    for (const feature of features) outline = Math.imul(outline ^ feature, 0x01000193);
    if (!this.#isNew(outline)) return 2;
    let staleness = 1;
    for (let a = 0; a < features.length; a++)
      for (let b = 0; b <= a; b++)
        if (this.#isNew(salt ^ Math.imul(features[a]!, 0x2545f491) ^ features[b]!)) staleness = 0;
    return staleness;
  }

  #isNew(hash: number): boolean {
    const slot = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b) >>> (32 - NOVELTY_BITS);
    const isNew = this.#seen[slot] === 0;
    this.#seen[slot] = 1;
    return isNew;
  }
}

function nextOf({ queue, met }: { queue: FlatQueue<number>; met: Set<number> }): number | undefined {
  while (queue.length > 0) {
    const priority = Math.floor(queue.peekValue()!);
    const [offset, distance] = [queue.pop(), Math.floor(priority / FAR)];
    if (met.has(distance)) continue;
    if (priority % FAR === 0) met.add(distance);
    return offset;
  }
  return undefined;
}

/** The guide reads expressions apart from the tests that guard them. */
function unlessFaulty<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof FaultMet) return undefined;
    throw error;
  }
}
