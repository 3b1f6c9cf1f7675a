// Sorts failures by cause, so that effort and the report go to different bugs and not to the loudest.
//
// A cause is a shrunk failure. It explains another failure that has its signature and all of its ingredients.
import type { Random } from '../../core/random.ts';
import { sizeOf, type Input } from '../input/value.ts';
import { HANG } from '../worker/protocol.ts';
import type { Failing } from './shrink.ts';
import { SMALLEST, type Simplicity } from './simplicity.ts';

export interface Cause extends Failing {
  ingredients: Set<string>;
  /** The inputs that it was shrunk from, latest first. */
  before: Input[];
}

interface Waiting extends Failing {
  ingredients: Set<string>;
  size: number;
}

/** Failures that wait to be shrunk, in each queue. */
const QUEUE = 24;
/** A larger input that used up its limits may only be slow. */
export const SMALL_INPUT = 80;
const MAX_CAUSES_PER_SIGNATURE = 300;

export const isSubset = <T>(part: Iterable<T>, whole: Set<T>): boolean => {
  for (const item of part) if (!whole.has(item)) return false;
  return true;
};

class Family {
  causes = new Map<string, Cause>();
  /** Failures that no cause explains, and a sample of those that one seems to. */
  unexplained: Waiting[] = [];
  doubted: Waiting[] = [];
  /** Branches that failures of this family have run. */
  branches = new Set<number>();
  shrinks = 0;

  explanations(ingredients: Set<string>): Cause[] {
    return [...this.causes.values()].filter((cause) => isSubset(cause.ingredients, ingredients));
  }

  explains(ingredients: Set<string>): boolean {
    for (const cause of this.causes.values()) if (isSubset(cause.ingredients, ingredients)) return true;
    return false;
  }
}

export class Causes {
  #random: Random;
  #simplicity: Simplicity;
  #families = new Map<string, Family>();
  #visited = new Set<string>();

  constructor(random: Random, simplicity: Simplicity = SMALLEST) {
    this.#simplicity = simplicity;
    this.#random = random;
  }

  get all(): Cause[] {
    return [...this.#families.values()].flatMap((family) => [...family.causes.values()]);
  }

  offer(failing: Failing): void {
    const family = this.#family(failing);
    const waiting = {
      ...failing,
      ingredients: this.#simplicity.ingredients(failing.input),
      size: sizeOf(failing.input),
    };
    const isNovel = !isSubset(failing.failure.path, family.branches);
    if (isNovel) for (const site of failing.failure.path) family.branches.add(site);
    if (failing.failure.signature === HANG && (waiting.size > SMALL_INPUT || family.causes.size > 0)) {
      // Hangs are dear to shrink, so these wait for spare effort, the smallest first.
      if (!family.explains(waiting.ingredients)) family.doubted.push(waiting);
      family.doubted = family.doubted.toSorted((a, b) => b.size - a.size).slice(-QUEUE);
    } else if (!family.explains(waiting.ingredients)) {
      family.unexplained.push(waiting);
      family.unexplained.sort((a, b) => a.size - b.size).splice(QUEUE);
    } else if (isNovel) family.doubted = [...family.doubted.slice(-QUEUE), waiting];
    else if (family.doubted.length === 0) family.doubted.push(waiting);
  }

  /** The failure most likely to be a new bug. `eager` admits those that a known cause seems to explain. */
  next(eager: boolean): Failing | undefined {
    const open = [...this.#families.values()].filter(({ causes }) => causes.size < MAX_CAUSES_PER_SIGNATURE);
    const families = open.toSorted((a, b) => a.shrinks - b.shrinks);
    for (const family of families) {
      for (let waiting = family.unexplained.shift(); waiting; waiting = family.unexplained.shift()) {
        if (!family.explains(waiting.ingredients)) return waiting;
      }
    }
    const doubting = eager ? families.filter(({ doubted }) => doubted.length > 0) : [];
    return doubting.length > 0 ? this.#random.pick(doubting).doubted.pop() : undefined;
  }

  /** A failure whose signature has no cause yet. */
  unheard(): Failing | undefined {
    const unheard = [...this.#families.values()].filter(({ causes }) => causes.size === 0);
    const family = unheard.find(({ unexplained }) => unexplained.length > 0);
    return family ? family.unexplained.shift() : unheard.find(({ doubted }) => doubted.length > 0)?.doubted.pop();
  }

  /** Whether an input has all that a known hang needs. A hang that needs nothing special cannot be avoided. */
  wouldHang(input: Input): boolean {
    const hangs = this.#families.get(HANG);
    if (!hangs?.causes.size) return false;
    return hangs.explanations(this.#simplicity.ingredients(input)).some(({ ingredients }) => ingredients.size > 0);
  }

  isKnown(input: Input): boolean {
    return this.#visited.has(JSON.stringify(input));
  }

  /** A candidate drifts if it runs suspect code that the failure did not, or turns into a known cause by another path. */
  drifts(from: Failing, to: Failing): boolean {
    const path = new Set(from.failure.path);
    if (path.size > 0 && !isSubset(to.failure.suspects, path)) return true;
    if (to.failure.path.length === path.size && isSubset(to.failure.path, path)) return false;
    const had = this.#simplicity.ingredients(from.input);
    return this.#family(to)
      .explanations(this.#simplicity.ingredients(to.input))
      .some((cause) => !isSubset(cause.ingredients, had));
  }

  /** Takes the steps of a shrink. */
  settle(steps: Failing[]): void {
    const [start, end] = [steps[0]!, steps.at(-1)!];
    const family = this.#family(end);
    family.shrinks++;
    const wasKnown = this.isKnown(end.input);
    for (const { input } of steps) if (sizeOf(input) < 200) this.#visited.add(JSON.stringify(input));
    if (wasKnown) return;
    const ingredients = this.#simplicity.ingredients(end.input);
    const key = JSON.stringify([[...ingredients].toSorted(), end.failure.path.toSorted((a, b) => a - b)]);
    const rival = family.causes.get(key);
    if (rival && this.#simplicity.complexity(rival.input) <= this.#simplicity.complexity(end.input)) return;
    const before = steps.slice(0, -1).map(({ input }) => input);
    family.causes.set(key, { ...end, ingredients, before: before.toReversed() });
    // If it gained an ingredient on the way it may have drifted, and the start deserves another look.
    if (!rival && !isSubset(ingredients, this.#simplicity.ingredients(start.input))) this.offer(start);
  }

  #family({ failure }: Failing): Family {
    const family = this.#families.get(failure.signature) ?? new Family();
    this.#families.set(failure.signature, family);
    return family;
  }
}
