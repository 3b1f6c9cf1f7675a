// Runs the recorded calls on both versions, then shares the time among those that meet the change.
import { remember } from '../../core/memo.ts';
import { Budget } from '../engine/budget.ts';
import { calleeOf, type Shape } from './call.ts';
import { MAX_SEARCHED, meetingTheChange, runRecorded, type Lane, type Seeds } from './lanes.ts';
import { commonTexts } from './neighbours.ts';
import type { Pair } from './pair.ts';
import { Subject, type Tally } from './subject.ts';
import { Variation, type Difference } from './variation.ts';

export interface Searched {
  differences: Difference[];
  tally: Tally;
  /** The shapes whose calls were compared and meet the change. */
  shapes: Shape[];
  /** For each function, the types of error that its recorded calls end in. Such an error is its way to refuse. */
  refusals: Map<string, Set<string>>;
}

export interface SearchOptions {
  /** The time, since the epoch, at which varying stops. Shrinking goes on a little. */
  deadline: number;
  hasOneNumberType: boolean;
  /** The change is also to files that no sensor sees, such as data. */
  hasUnseenChanges: boolean;
  signal: AbortSignal;
}

/** However long loading took, the recorded calls get this long, and varying them as long again. */
const MIN_MS = 700;

export async function searchPair(pair: Pair, all: Seeds[], options: SearchOptions): Promise<Searched> {
  const { hasOneNumberType, signal } = options;
  await pair.start();
  const deadline = Math.max(options.deadline, Date.now() + 2 * MIN_MS);
  const halfway = (Date.now() + deadline) / 2;
  const tally: Tally = new Map();
  const lanes: Lane[] = [];
  for (const [index, seeds] of all.entries()) {
    const lane = await runRecorded(new Subject(pair, tally, seeds.shape, index), seeds, halfway);
    if (lane) lanes.push(lane);
    signal.throwIfAborted();
    if (Date.now() > halfway) break;
  }
  const kept = meetingTheChange(lanes, pair, options.hasUnseenChanges);
  const ended = kept.flatMap(({ results }) => results.filter(({ compared }) => compared.after.ending !== 'hung'));
  pair.limit(ended.reduce((most, { compared }) => Math.max(most, compared.outcome.steps), 0));
  const budget = new Budget({ seconds: Math.max(MIN_MS, deadline - Date.now()) / 1000 });
  const texts = commonTexts(all.flatMap(({ calls }) => calls.map(({ input }) => input)));
  const variations = kept.map(
    (lane) => new Variation(lane, { dictionary: pair.dictionary, budget, hasOneNumberType, texts }),
  );

  // The shapes that have not met the change yet count, all together, as one that has.
  const searched = variations.slice(0, MAX_SEARCHED);
  const distant = searched.filter(({ lane }) => lane.sites.size === 0).length;
  const turns = searched.map((variation, at) => {
    const { size } = variation.lane.sites;
    return {
      variation,
      weight: (size === 0 ? 1 / distant : Math.sqrt(Math.min(4, size))) / Math.sqrt(1 + at),
      spent: at,
    };
  });
  while (!budget.isSpent) {
    const [next] = turns
      .filter(({ variation }) => variation.isOpen)
      .toSorted((a, b) => (a.spent + 50) / a.weight - (b.spent + 50) / b.weight);
    if (!next) break;
    const began = Date.now();
    await next.variation.takeTurn();
    next.spent += Date.now() - began + 1;
    signal.throwIfAborted();
  }

  const differences: Difference[] = [];
  for (const variation of variations) differences.push(...(await variation.differences()));
  return { differences, tally, shapes: kept.map(({ subject }) => subject.shape), refusals: refusalsIn(lanes) };
}

function refusalsIn(lanes: Lane[]): Searched['refusals'] {
  const refusals: Searched['refusals'] = new Map();
  for (const { subject, results } of lanes) {
    const types = remember(refusals, calleeOf(subject.shape), () => new Set());
    for (const { isAsserted, isRetired, compared } of results) {
      const [what, type = ''] = compared.after.facts[0] ?? [];
      if (!isRetired && what === 'throws' && (isAsserted || compared.before.ending === compared.after.ending))
        types.add(type);
    }
  }
  return refusals;
}
