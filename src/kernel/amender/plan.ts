// Finds the amendments that a checker accepts, least first: fewer changes first, then smaller ones, then the file's order.
//
// A refusal names the knobs that it depended on. Any amendment that works must differ in one of them, so only those
// are tried next, and the refusal is remembered for every later amendment that has the same values there.
import type { Pace } from '../search/pace.ts';
import { valueOf, type Changes, type Knob } from './knobs.ts';

/** Amendments of one size that are held at once. */
const MAX_CANDIDATES = 400_000;

/** Nothing where the amendment works. Otherwise the knobs to blame. */
export type Check = (changes: Changes) => Promise<number[] | undefined>;

export interface Plan {
  /** None of them does all that an earlier one does. */
  found: Changes[];
  /** Whether every amendment was tried or ruled out. */
  exhausted: boolean;
}

class Refusals {
  readonly #knobs: Knob[];
  readonly #byKnobs = new Map<string, { blamed: number[]; values: Set<string> }>();

  constructor(knobs: Knob[]) {
    this.#knobs = knobs;
  }

  add(changes: Changes, blamed: number[]): void {
    const sorted = blamed.toSorted((a, b) => a - b);
    const entry = this.#byKnobs.get(sorted.join()) ?? { blamed: sorted, values: new Set() };
    entry.values.add(sorted.map((knob) => valueOf(this.#knobs, changes, knob)).join());
    this.#byKnobs.set(sorted.join(), entry);
  }

  /** The fewest unchanged knobs that could escape one known refusal, or nothing where none applies. */
  waysOut(changes: Changes): number[] | undefined {
    const setting = this.#knobs.map((_, knob) => valueOf(this.#knobs, changes, knob));
    let fewest: number[] | undefined;
    for (const { blamed, values } of this.#byKnobs.values()) {
      const free = blamed.filter((knob) => setting[knob] === this.#knobs[knob]!.start);
      if (free.length < (fewest?.length ?? Infinity) && values.has(blamed.map((knob) => setting[knob]).join()))
        fewest = free;
    }
    return fewest;
  }
}

/** `isEnough` is asked, with what has been found, before each amendment of this size is tried. */
export async function plan(
  knobs: Knob[],
  check: Check,
  pace: Pace,
  isEnough: (found: Changes[], size: number) => boolean,
): Promise<Plan> {
  const refusals = new Refusals(knobs);
  const found: Changes[] = [];
  const way = ([knob, value]: Changes[number]): number => (knob + 1) * Math.sign(value - knobs[knob]!.start);
  const isMoreOfTheSame = (changes: Changes): boolean =>
    found.some((known) => known.every((change) => changes.some((other) => way(other) === way(change))));
  for (let level: Changes[] = [[]], size = 0; level.length > 0; size++) {
    for (const changes of inOrder(knobs, level)) {
      if (pace.due()) await pace.pause(`${size} changes`);
      if (pace.expired() || isEnough(found, size)) return { found, exhausted: false };
      if (refusals.waysOut(changes) || isMoreOfTheSame(changes)) continue;
      const blamed = await check(changes);
      if (blamed) refusals.add(changes, blamed);
      else found.push(await narrowed(knobs, changes, check));
    }
    if (isEnough(found, size + 1)) return { found, exhausted: false };
    const next = new Map<string, Changes>();
    for (const changes of level.filter((one) => !isMoreOfTheSame(one))) {
      if (pace.due()) await pace.pause(`${size + 1} changes`);
      for (const knob of refusals.waysOut(changes) ?? []) {
        for (const value of knobs[knob]!.values) {
          const larger = [...changes, [knob, value] as const].toSorted(([a], [b]) => a - b);
          next.set(larger.join(), larger);
        }
      }
      if (next.size > MAX_CANDIDATES) return { found, exhausted: false };
    }
    level = [...next.values()];
  }
  return { found, exhausted: true };
}

function inOrder(knobs: Knob[], level: Changes[]): Changes[] {
  const keyed = level.map((changes) => {
    const size = changes.reduce((total, [knob, value]) => total + Math.abs(value - knobs[knob]!.start), 0);
    return { changes, key: [size, ...changes.map(([knob]) => knob), ...changes.map(([, value]) => value)] };
  });
  keyed.sort((a, b) => {
    const at = a.key.findIndex((part, position) => part !== b.key[position]);
    return at < 0 ? 0 : a.key[at]! - b.key[at]!;
  });
  return keyed.map(({ changes }) => changes);
}

/** Moves each sampled value as near to its start as still works, by halving. */
async function narrowed(knobs: Knob[], found: Changes, check: Check): Promise<Changes> {
  let best = found;
  for (const [at, [knob, value]] of found.entries()) {
    let [fails, works] = [knobs[knob]!.start, value];
    while (knobs[knob]!.sampled && Math.abs(works - fails) > 1) {
      const middle = Math.floor((works + fails) / 2);
      const nearer = best.with(at, [knob, middle]);
      if (await check(nearer)) fails = middle;
      else [works, best] = [middle, nearer];
    }
  }
  return best;
}
