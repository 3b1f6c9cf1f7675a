// The search of one shape of call, and the differences that it leaves.
import type { Budget } from '../engine/budget.ts';
import { BATCH, Campaign } from '../engine/campaign.ts';
import { isSubset } from '../engine/causes.ts';
import type { Input } from '../input/value.ts';
import type { Dictionary } from '../mutate/dictionary.ts';
import type { Shape } from './call.ts';
import type { Kind } from './difference.ts';
import { Domain } from './domain.ts';
import { Familiar } from './familiar.ts';
import type { Lane, Seed } from './lanes.ts';
import { borrowing, neighboursOf } from './neighbours.ts';
import type { Compared } from './pair.ts';

export interface Difference extends Pick<Compared, 'before' | 'after' | 'path'> {
  shape: Shape;
  input: Input;
  kind: Kind | 'signature';
  /** The same for failures that shrinking would not tell apart. */
  signature: string;
  ingredients: Set<string>;
  /** How unlike the recorded calls it is. */
  surprise: number;
  isLoose: boolean;
  /** It is a call that the change's own tests vouch for, or was shrunk from one. */
  isAsserted: boolean;
  /** A call that differs in the same way, with text that the tests pass to another function. */
  realistic?: Input;
}

export interface Surroundings {
  dictionary: Dictionary;
  budget: Budget;
  hasOneNumberType: boolean;
  texts: string[];
}

/** A search ends once this many tries, and as many more for each input that it keeps, have shown nothing new. */
const PATIENCE = { tries: 3000, each: 400 };
const MAX_EFFECTS = 20;
const BATCHES_A_TURN = 3;
/** Recorded calls whose neighbours are all tried. */
const MAX_STARTS = 6;
const REVIEW = { see: (): void => {}, reachesTarget: true, misfit: [] };

export class Variation {
  readonly lane: Lane;
  #around: Surroundings;
  #campaign: Campaign;
  #familiar: Familiar;
  /** Recorded calls that return on one side at least. Those that are refused are no sample of what callers pass. */
  #examples: Lane['results'];
  #borrowed: { input: Input; signature: string }[] | undefined;
  /** To be tried before any is made up. */
  #pending: Input[] = [];

  constructor(lane: Lane, around: Surroundings) {
    const { subject, results } = lane;
    const { dictionary, budget, hasOneNumberType } = around;
    this.lane = lane;
    this.#around = around;
    this.#examples = results.filter(
      ({ isRetired, compared: { before, after } }) => !isRetired && [before.ending, after.ending].includes('returned'),
    );
    subject.domain = new Domain(
      this.#examples.map(({ input }) => input),
      dictionary,
      hasOneNumberType,
    );
    this.#familiar = new Familiar(
      this.#examples.flatMap(({ input, compared }) => (subject.kindOf(input, compared) ? [] : [input])),
    );
    this.#campaign = new Campaign(subject, dictionary, budget, REVIEW, subject.index + 1, this.#familiar);
    for (const { input, compared } of this.#examples) {
      const outcome = subject.outcomeOf(input, compared);
      this.#campaign.addExample(input, outcome);
      if (outcome.failure) this.#campaign.causes.offer({ input, failure: outcome.failure });
    }
  }

  get isOpen(): boolean {
    const { stale, corpus } = this.#campaign;
    return (
      this.#examples.some(({ input }) => input.length > 0) &&
      this.lane.subject.effects < MAX_EFFECTS &&
      (this.#pending.length > 0 || stale < PATIENCE.tries + PATIENCE.each * corpus.size)
    );
  }

  async takeTurn(): Promise<void> {
    if (!this.#borrowed) await this.#begin();
    await this.#campaign.explore(this.#pending.splice(0, BATCH * BATCHES_A_TURN), BATCHES_A_TURN);
  }

  async #begin(): Promise<void> {
    const { dictionary, budget, texts } = this.#around;
    // The call that runs most of the change, and among those the plainest.
    const cost = ({ input, compared }: Lane['results'][number]): number =>
      this.#familiar.complexity(input) +
      (this.lane.subject.kindOf(input, compared) ? 500 : 0) -
      1000 * Math.min(3, compared.path.length) +
      (compared.after.facts[0]?.[1].match(/^(null|None|undefined)$/) ? 800 : 0);
    const best = this.#examples.toSorted((a, b) => cost(a) - cost(b));
    const starts = [...new Set([best[0]!, best[best.length >> 2]!, ...best])].slice(0, MAX_STARTS);
    const borrowed = borrowing(starts[0]!.input, texts);
    const outcomes = await this.lane.subject.run(borrowed, budget.batchDeadline);
    this.#borrowed = outcomes.flatMap(({ failure }, at) =>
      failure ? { input: borrowed[at]!, signature: failure.signature } : [],
    );
    this.#pending = [
      ...this.#borrowed.map(({ input }) => input),
      ...starts.flatMap(({ input }) => neighboursOf(input, dictionary)),
    ];
    for (const [at, outcome] of outcomes.entries())
      if (outcome.features) this.#campaign.corpus.add(borrowed[at]!, outcome, false);
  }

  async differences(): Promise<Difference[]> {
    const { subject, results } = this.lane;
    await this.#campaign.conclude();
    const asserted = new Set(results.flatMap(({ input, isAsserted }) => (isAsserted ? [input] : [])));
    const causes = this.#campaign.causes.all;
    const again = await subject.compare(
      causes.map(({ input }) => input),
      Date.now() + 2000,
    );
    const shrunk = again.flatMap((compared, at) => {
      const { input, before } = causes[at]!;
      return this.#describe({ input, isAsserted: asserted.has(before.at(-1) ?? input), isRetired: false }, compared);
    });
    const recorded = results.flatMap((seed) => this.#describe(seed, seed.compared));
    return [
      ...shrunk,
      ...recorded.filter(
        ({ isAsserted, kind, signature }) =>
          isAsserted || kind === 'signature' || !shrunk.some((one) => one.signature === signature),
      ),
    ];
  }

  #describe({ input, isAsserted, isRetired }: Seed, compared: Compared): Difference | [] {
    const { subject } = this.lane;
    const { before, after, path } = compared;
    const found = subject.kindOf(input, compared);
    const kind = isRetired
      ? before.ending === 'returned' && (found || after.ending === 'missing') && 'signature'
      : found;
    if (!kind) return [];
    const signature = subject.outcomeOf(input, compared).failure?.signature ?? kind;
    const ingredients = this.#familiar.ingredients(input);
    const needs = [...ingredients].filter((item) => !/→end$|start→/.test(item));
    const realistic = this.#borrowed?.find(
      (one) => one.signature === signature && isSubset(needs, this.#familiar.ingredients(one.input)),
    )?.input;
    const surprise = this.#familiar.surprise(input) + this.#familiar.complexity(input) / 50;
    const isLoose = subject.domain?.fit(input) !== 'fits';
    return {
      shape: subject.shape,
      input,
      before,
      after,
      path,
      kind,
      signature,
      ingredients,
      surprise,
      isLoose,
      isAsserted,
      realistic,
    };
  }
}
