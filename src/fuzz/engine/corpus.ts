import type { Random } from '../../core/random.ts';
import { sizeOf, slotsOf, type Input } from '../input/value.ts';
import type { Parent } from '../mutate/mutator.ts';
import type { CallOutcome } from '../worker/protocol.ts';
import { isBranch } from '../worker/sites.ts';

/** The examples show what real input looks like, so they stay in use whatever replaces them. */
const EXAMPLE_SHARE = 0.12;
/** Picks between two updates of the weights. */
const REWEIGH_EVERY = 1000;

interface CorpusEntry extends Parent {
  /** How many branches, and how many lesser features, it is the smallest input for. */
  branches: number;
  features: number;
  fits: boolean;
  cost: number;
  picks: number;
}

/** The inputs worth varying: for each feature of the target's behaviour, the smallest that shows it. */
export class Corpus {
  #random: Random;
  #examples: CorpusEntry[] = [];
  #entries: CorpusEntry[] = [];
  #owners = new Map<number, CorpusEntry>();
  #cumulative: number[] = [];
  #untilReweigh = 0;

  constructor(random: Random) {
    this.#random = random;
  }

  /** An input that the law turned away is kept too, since it may be one step from fitting, but is seldom picked. */
  add(input: Input, outcome: CallOutcome, isExample: boolean, fits = true): void {
    const trace = outcome.trace ?? { pairs: [], texts: [] };
    const cost = ((fits ? 1 : 20) + outcome.steps / 2000 + sizeOf(input) / 100) / (outcome.worth ?? 1);
    const entry: CorpusEntry = { input, slots: slotsOf(input), trace, branches: 0, features: 0, fits, cost, picks: 0 };
    for (const feature of outcome.features ?? []) {
      const kind = isBranch(feature) ? 'branches' : 'features';
      const owner = this.#owners.get(feature);
      if (owner) owner[kind]--;
      entry[kind]++;
      this.#owners.set(feature, entry);
    }
    if (isExample) this.#examples.push(entry);
    this.#entries.push(entry);
    this.#untilReweigh = Math.min(this.#untilReweigh, 64);
  }

  get size(): number {
    return this.#entries.length;
  }

  pick(): Parent {
    const entry = this.peek();
    entry.picks++;
    return entry;
  }

  /** Picks without counting it as a use. */
  peek(): CorpusEntry {
    if (this.#untilReweigh-- <= 0) this.#reweigh();
    const cumulative = this.#cumulative;
    if (cumulative.length === 0 || this.#random.chance(EXAMPLE_SHARE)) return this.#random.pick(this.#examples);
    const wanted = this.#random.fraction() * cumulative.at(-1)!;
    let [low, high] = [0, cumulative.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (cumulative[middle]! <= wanted) low = middle + 1;
      else high = middle;
    }
    return this.#entries[low]!;
  }

  /** The examples, and the inputs that the law accepts and that own a branch. */
  leaders(): Input[] {
    const leaders = this.#entries.filter(({ branches, fits }) => branches > 0 && fits);
    return [...this.#examples, ...leaders].map(({ input }) => input);
  }

  /** Those that own a branch come first. */
  inputs(): Input[] {
    this.#reweigh();
    return this.#entries.toSorted((a, b) => b.branches - a.branches).map((entry) => entry.input);
  }

  /** Favours inputs that own branches, run quickly, and have been varied least. */
  #reweigh(): void {
    this.#entries = this.#entries.filter((entry) => entry.branches + entry.features > 0);
    let total = 0;
    this.#cumulative = this.#entries.map(({ branches, features, cost, picks }) => {
      return (total += Math.sqrt(branches * 16 + features) / cost / Math.sqrt(1 + picks / 100));
    });
    this.#untilReweigh = REWEIGH_EVERY;
  }
}
