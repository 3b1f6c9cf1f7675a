// The search itself: vary the corpus, keep what is new, and shrink what fails.
import { Random } from '../../core/random.ts';
import { sizeOf, type Input } from '../input/value.ts';
import type { Dictionary } from '../mutate/dictionary.ts';
import { Mutator, type Mutant } from '../mutate/mutator.ts';
import { HANG, type CallOutcome } from '../worker/protocol.ts';
import type { Budget } from './budget.ts';
import { Causes, SMALL_INPUT } from './causes.ts';
import { Corpus } from './corpus.ts';
import type { LawProcess } from './law-process.ts';
import type { LawReview } from './law-review.ts';
import { shrink, type Failing } from './shrink.ts';
import { SMALLEST, type Simplicity } from './simplicity.ts';

export const BATCH = 256;
/** Work on shrinking, as a share of the work on new inputs: for unexplained failures, and for doubted ones. */
const SHRINK_SHARE = { unexplained: 1, doubted: 0.12 };
/** The most work on one shrink: some thousands of usual calls, or a few dozen hangs. */
const MAX_SHRINK_WORK = 60_000_000;
/** How many times its limits a large input is given before it is shrunk as a hang. */
const SECOND_CHANCE = 10;
/** One hang costs as much as thousands of calls, so only this share of the inputs that look like a known one is run. */
const HANG_REPEATS = 0.05;
/** Signatures that are still shrunk after the budget ends. */
const MAX_LATE_SHRINKS = 12;

/** A stand-in for time, in steps, that is the same on every machine. */
function workOf(input: Input, { steps, failure }: CallOutcome): number {
  return 1500 + 30 * sizeOf(input) + steps + (failure ? 10_000 : 0);
}

export type Runner = Pick<LawProcess, 'run'>;
export type Review = Pick<LawReview, 'see' | 'reachesTarget' | 'misfit'>;

export class Campaign {
  /** Tries since an input last showed something new. */
  stale = 0;
  readonly corpus: Corpus;
  readonly causes: Causes;
  #review: Review;
  #simplicity: Simplicity;
  #random: Random;
  #worker: Runner;
  #budget: Budget;
  #mutator: Mutator;
  #work = { exploring: 0, shrinking: 0 };

  constructor(
    worker: Runner,
    dictionary: Dictionary,
    budget: Budget,
    review: Review,
    seed: number,
    simplicity: Simplicity = SMALLEST,
  ) {
    this.#simplicity = simplicity;
    const random = new Random(seed);
    this.#random = random;
    this.#worker = worker;
    this.#budget = budget;
    this.#review = review;
    this.corpus = new Corpus(random);
    this.causes = new Causes(random, simplicity);
    this.#mutator = new Mutator(random, dictionary, this.corpus);
  }

  addExample(input: Input, outcome: CallOutcome): void {
    this.corpus.add(input, outcome, true);
  }

  async search(stored: Input[]): Promise<void> {
    await this.explore(stored);
    await this.conclude();
  }

  /** Until the budget is spent, or for a number of batches. It can be taken up again. */
  async explore(stored: Input[], batches = Infinity): Promise<void> {
    const budget = this.#budget;
    const isStored = new Set(stored);
    const backlog = stored.map((input): Mutant => ({ input, habits: [] }));
    const isAffordable = ({ input }: Mutant): boolean =>
      !this.causes.wouldHang(input) || this.#random.chance(HANG_REPEATS);
    const draw = (): Mutant[] =>
      backlog.length > 0
        ? backlog.splice(0, BATCH)
        : Array.from({ length: BATCH }, () => this.#mutator.mutate(this.corpus.pick())).filter(isAffordable);
    let batch = draw();
    for (let left = batches; left > 0 && !budget.isSpent; left--) {
      const mutants = batch.slice(0, budget.triesLeft);
      const inputs = mutants.map(({ input }) => input);
      const running = this.#worker.run(inputs, budget.batchDeadline);
      // The next batch is made while the worker runs this one.
      if (left > 1) batch = draw();
      const outcomes = await running;
      for (const [at, outcome] of outcomes.entries()) this.#absorb(mutants[at]!, outcome);
      // A slow batch is cut short. New inputs can be made again, and stored ones cannot.
      backlog.unshift(...mutants.slice(outcomes.length).filter(({ input }) => isStored.has(input)));
      await this.#triage();
    }
  }

  /** Shrinks the kinds of failure that have had no turn yet. */
  async conclude(): Promise<void> {
    for (let late = 0; late < MAX_LATE_SHRINKS; late++) {
      const failing = this.causes.unheard() ?? (late < 3 ? this.causes.next(false) : undefined);
      if (failing) await this.#shrink(failing);
    }
  }

  #absorb(mutant: Mutant, outcome: CallOutcome): void {
    const { input } = mutant;
    const { failure, features, reached } = outcome;
    this.#budget.used++;
    const work = workOf(input, outcome);
    this.#work.exploring += work;
    this.#review.see(input, outcome);
    const fits = reached || !this.#review.reachesTarget;
    this.#mutator.learn(mutant, fits, work);
    if (failure && fits) this.causes.offer({ input, failure });
    else if (failure) this.#review.misfit ??= input;
    // Only a compared call can both fail and have features.
    if (features) this.corpus.add(input, outcome, false, fits);
    this.stale = features ? 0 : this.stale + 1;
  }

  async #triage(): Promise<void> {
    const work = this.#work;
    while (!this.#budget.isSpent && work.shrinking <= work.exploring * SHRINK_SHARE.unexplained) {
      const failing = this.causes.next(work.shrinking <= work.exploring * SHRINK_SHARE.doubted);
      if (!failing) return;
      await this.#shrink(failing);
    }
  }

  async #shrink(start: Failing): Promise<void> {
    const { causes } = this;
    const limit = this.#work.shrinking + MAX_SHRINK_WORK;
    const deadline = this.#budget.shrinkDeadline;
    if (start.failure.signature === HANG && sizeOf(start.input) > SMALL_INPUT) {
      const [outcome] = await this.#worker.run([start.input], deadline, { patience: SECOND_CHANCE });
      if (!outcome) return;
      this.#work.shrinking += workOf(start.input, outcome);
      if (outcome.failure?.signature !== HANG) return this.#absorb({ input: start.input, habits: [] }, outcome);
    }
    const steps = await shrink(start, {
      run: async (inputs) => {
        if (this.#work.shrinking > limit) return [];
        const outcomes = await this.#worker.run(inputs, deadline, { until: start.failure.signature });
        for (const [at, outcome] of outcomes.entries()) {
          const input = inputs[at]!;
          this.#budget.used++;
          this.#work.shrinking += workOf(input, outcome);
          const { features, failure, reached } = outcome;
          this.#review.see(input, outcome);
          if (features) this.corpus.add(input, outcome, false, reached || !this.#review.reachesTarget);
          if (failure && reached && failure.signature !== start.failure.signature) causes.offer({ input, failure });
        }
        return outcomes;
      },
      drifts: (from, to) => causes.drifts(from, to),
      isKnown: (input) => causes.isKnown(input),
      candidates: (input) => this.#simplicity.candidates(input),
      complexity: (input) => this.#simplicity.complexity(input),
    });
    causes.settle(steps);
  }
}
