// Runs the recorded calls on both versions, then shares the time among those that meet the change.
import { remember } from '../../core/memo.ts';
import { Budget } from '../engine/budget.ts';
import { Campaign } from '../engine/campaign.ts';
import type { Input } from '../input/value.ts';
import { calleeOf, type Shape } from './call.ts';
import type { Kind } from './difference.ts';
import { Domain } from './domain.ts';
import { Familiar } from './familiar.ts';
import type { Compared, Pair } from './pair.ts';
import { Subject, type Tally } from './subject.ts';

/** The calls of one shape, whose arguments have the same types. */
export interface Seeds {
  shape: Shape;
  calls: Seed[];
  /** It goes to a module that the package does not name as an entry. */
  isDeep: boolean;
}

export interface Seed {
  input: Input;
  /** The change's tests were written or rewritten to make it, so they vouch for what it does now. */
  isAsserted: boolean;
  /** Only the base's tests make it, and the change's tests call the function in another way, or not at all. */
  isRetired: boolean;
}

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
  isAsserted: boolean;
}

export interface Searched {
  differences: Difference[];
  tally: Tally;
  /** The shapes whose calls were compared and meet the change. */
  shapes: Shape[];
  /** For each function, the types of error that its recorded calls end in. Such an error is the function's way to refuse. */
  refusals: Map<string, Set<string>>;
}

interface Lane {
  subject: Subject;
  seeds: Seeds;
  results: (Seed & { compared: Compared })[];
  sites: Set<number>;
}

/** Shapes that are searched. The recorded calls of the others are only compared. */
const MAX_SEARCHED = 24;
/** A search ends once this many tries, and as many more for each input that it keeps, have shown nothing new. */
const PATIENCE = { tries: 3000, each: 400 };
const MAX_EFFECTS = 20;
const REVIEW = { see: (): void => {}, reachesTarget: true, misfit: [] };

export interface SearchOptions {
  /** The time, since the epoch, at which varying stops. Shrinking goes on a little. */
  deadline: number;
  hasOneNumberType: boolean;
  /** The change is also to files that no sensor sees, such as data. */
  hasUnseenChanges: boolean;
  signal: AbortSignal;
}

export async function searchPair(pair: Pair, all: Seeds[], options: SearchOptions): Promise<Searched> {
  const { deadline, hasOneNumberType, signal } = options;
  const tally: Tally = new Map();
  const lanes: Lane[] = [];
  for (const [index, seeds] of all.entries()) {
    const lane = await runRecorded(new Subject(pair, tally, seeds.shape, index), seeds, deadline);
    if (lane) lanes.push(lane);
    if (Date.now() > deadline) break;
    signal.throwIfAborted();
  }
  const kept = meetingTheChange(lanes, pair, options.hasUnseenChanges);
  const ended = kept.flatMap(({ results }) => results.filter(({ compared }) => compared.after.ending !== 'hung'));
  pair.limit(ended.reduce((most, { compared }) => Math.max(most, compared.outcome.steps), 0));
  const budget = new Budget({ seconds: Math.max(0.2, (deadline - Date.now()) / 1000) });
  const searches = kept.map((lane, at) => {
    const { subject, results } = lane;
    const current = results.filter(({ isRetired }) => !isRetired);
    const returned = current.filter(
      ({ compared: { before, after } }) => after.ending === 'returned' || before.ending === 'returned',
    );
    subject.domain = new Domain(
      returned.map(({ input }) => input),
      pair.dictionary,
      hasOneNumberType,
    );
    const familiar = new Familiar(
      returned.flatMap(({ input, compared }) => (subject.kindOf(input, compared) ? [] : [input])),
    );
    const campaign = new Campaign(subject, pair.dictionary, budget, REVIEW, at + 1, familiar);
    for (const { input, compared } of returned) {
      const outcome = subject.outcomeOf(input, compared);
      campaign.addExample(input, outcome);
      if (outcome.failure) campaign.causes.offer({ input, failure: outcome.failure });
    }
    const canVary = at < MAX_SEARCHED && returned.some(({ input }) => input.length > 0);
    return { ...lane, familiar, campaign, canVary, spent: 0 };
  });

  const isOpen = ({ campaign, subject, canVary }: (typeof searches)[number]): boolean =>
    canVary && subject.effects < MAX_EFFECTS && campaign.stale < PATIENCE.tries + PATIENCE.each * campaign.corpus.size;
  while (!budget.isSpent) {
    const [next] = searches.filter(isOpen).toSorted((a, b) => a.spent - b.spent);
    if (!next) break;
    const began = Date.now();
    await next.campaign.explore([], 4);
    next.spent += (Date.now() - began + 1) / Math.sqrt(1 + 8 * Math.min(4, next.sites.size));
    signal.throwIfAborted();
  }

  const differences: Difference[] = [];
  for (const { subject, results, familiar, campaign } of searches) {
    const add = (input: Input, compared: Compared, seed?: Seed): void => {
      const hasGone = seed?.isRetired && compared.before.ending === 'returned' && compared.after.ending === 'missing';
      const kind = hasGone ? 'signature' : subject.kindOf(input, compared);
      if (!kind || (seed?.isRetired && compared.before.ending !== 'returned')) return;
      const { before, after, path } = compared;
      differences.push({
        ...{ shape: subject.shape, input, before, after, path },
        kind: seed?.isRetired ? 'signature' : kind,
        signature: subject.outcomeOf(input, compared).failure?.signature ?? kind,
        ingredients: familiar.ingredients(input),
        surprise: familiar.surprise(input) + familiar.complexity(input) / 50,
        isLoose: subject.domain?.fit(input) !== 'fits',
        isAsserted: seed?.isAsserted ?? false,
      });
    };
    for (const seed of results)
      if (seed.isAsserted || seed.isRetired || campaign.causes.all.length === 0) add(seed.input, seed.compared, seed);
    await campaign.conclude();
    const inputs = campaign.causes.all.map(({ input }) => input);
    for (const [at, compared] of (await subject.compare(inputs, Date.now() + 1000)).entries())
      add(inputs[at]!, compared);
  }
  const refusals = new Map<string, Set<string>>();
  for (const { subject, results } of lanes) {
    const types = remember(refusals, calleeOf(subject.shape), () => new Set());
    for (const {
      isAsserted,
      isRetired,
      compared: { before, after },
    } of results)
      if (!isRetired && after.facts[0]?.[0] === 'throws' && (isAsserted || before.ending === after.ending))
        types.add(after.facts[0][1]);
  }
  return { differences, tally, shapes: kept.map(({ subject }) => subject.shape), refusals };
}

/** Runs each call twice. `undefined` where the shape has effects, or depends on the calls before it. */
async function runRecorded(subject: Subject, seeds: Seeds, deadline: number): Promise<Lane | undefined> {
  const inputs = seeds.calls.map(({ input }) => input);
  // However late it is, one pass is made.
  const first = await subject.compare(inputs, Math.max(deadline, Date.now() + 500));
  const second = await subject.compare(inputs.slice(0, first.length), Math.max(deadline, Date.now() + 500));
  const told = ({ before, after }: Compared): string =>
    JSON.stringify([before, after].map(({ facts, isUnsteady }) => isUnsteady ?? facts));
  const results = second.flatMap((compared, at) => {
    const outcome = first[at]!.outcome;
    const isLeftOut =
      [compared.before, compared.after].some(({ ending }) => ending === 'effects') ||
      told(compared) !== told(first[at]!);
    return isLeftOut ? [] : { ...seeds.calls[at]!, compared: { ...compared, outcome } };
  });
  if (results.length === 0 || results.length * 2 < second.length) return undefined;
  return { subject, seeds, results, sites: new Set(results.flatMap(({ compared }) => compared.path)) };
}

/** The most useful first. A call that runs no changed site is kept only while some change has been run by none. */
function meetingTheChange(lanes: Lane[], pair: Pair, hasUnseenChanges: boolean): Lane[] {
  const differs = ({ subject, results }: Lane): boolean =>
    results.some(
      ({ input, compared }) => subject.kindOf(input, compared) !== undefined || compared.after.ending === 'missing',
    );
  const reached = new Set(lanes.flatMap(({ seeds, sites }) => (seeds.isDeep ? [] : [...sites])));
  const isElusive = hasUnseenChanges || [...pair.changed.keys()].some((site) => !reached.has(site));
  const hasEntries = lanes.some(({ seeds }) => !seeds.isDeep);
  let left = lanes.filter((lane) =>
    lane.seeds.isDeep && hasEntries
      ? [...lane.sites].some((site) => !reached.has(site))
      : lane.sites.size > 0 || isElusive || differs(lane),
  );
  const [ordered, covered, called] = [[] as Lane[], new Set<number>(), new Set<string>()];
  const nameOf = ({ subject }: Lane): string => String(subject.shape.at(-1)?.path);
  const worth = (lane: Lane): number =>
    100 * [...lane.sites].filter((site) => !covered.has(site)).length +
    (called.has(nameOf(lane)) ? 0 : 20) +
    (differs(lane) ? 15 : 0) +
    30 * Math.min(1, lane.sites.size) +
    Math.log2(lane.results.length) +
    (lane.results[0]?.input.length ?? 0) -
    3 * lane.subject.shape.length;
  while (left.length > 0 && ordered.length < MAX_SEARCHED) {
    const best = left.reduce((most, lane) => (worth(lane) > worth(most) ? lane : most));
    ordered.push(best);
    for (const site of best.sites) covered.add(site);
    called.add(nameOf(best));
    left = left.filter((lane) => lane !== best);
  }
  return [...ordered, ...left];
}
