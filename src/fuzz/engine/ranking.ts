// Orders causes so that each is as unlike those before it as possible, and leaves out repeats.
import { complexity } from '../input/simpler.ts';
import { placeOf } from '../worker/signature.ts';
import { isSubset, type Cause } from './causes.ts';
import { isRepeat, isVariant, traitsOf, type Traits } from './kinship.ts';

/** Failures that need all that a reported one needs, and more, are seldom another bug. This many are given the doubt. */
const MAX_VARIANTS = 3;

interface Candidate extends Traits {
  cost: number;
  /** How far it is from the nearest that was ranked. */
  gap: number;
  /** Those ranked that it may be a variant of. */
  leaders: Candidate[];
  variants: number;
}

function distance<T>(one: Set<T>, other: Set<T>, weight: (item: T) => number): number {
  let [apart, total] = [0, 0];
  for (const item of new Set([...one, ...other])) {
    total += weight(item);
    if (!one.has(item) || !other.has(item)) apart += weight(item);
  }
  return total === 0 ? 0 : apart / total;
}

/** What few causes have says most about them. */
function rarity<T>(sets: Set<T>[]): (item: T) => number {
  const counts = new Map<T, number>();
  for (const set of sets) for (const item of set) counts.set(item, (counts.get(item) ?? 0) + 1);
  return (item) => Math.log((sets.length + 1) / (counts.get(item) ?? 1));
}

/** Offers each in turn. Only one that `isKept` stands for its repeats, so a failure that will not repeat hides no other. */
export async function rank(causes: Cause[], isKept: (cause: Cause) => Promise<boolean>): Promise<void> {
  let left = causes
    .map((cause): Candidate => ({
      ...traitsOf(cause),
      cost: complexity(cause.input),
      gap: 1.5,
      leaders: [],
      variants: 0,
    }))
    .toSorted((a, b) => a.cost - b.cost);
  const ofBranch = rarity(left.map(({ path }) => path));
  const ofIngredient = rarity(causes.map(({ ingredients }) => ingredients));
  const worth = ({ gap, cost }: Candidate): number => gap / Math.log(cost + 4);
  while (left.length > 0) {
    const best = left.reduce((most, entry) => (worth(entry) > worth(most) ? entry : most));
    left = left.filter((entry) => entry !== best);
    const stands = await isKept(best.cause);
    for (const leader of stands ? best.leaders : []) leader.variants++;
    const { failure, ingredients } = best.cause;
    left = left.filter((entry) => {
      if (stands && isRepeat(best, entry)) return false;
      const { cause, path } = entry;
      const isKin = cause.failure.signature === failure.signature;
      const isNeighbour = placeOf(cause.failure.signature) === placeOf(failure.signature);
      const extendsBest = isSubset(ingredients, cause.ingredients);
      if (stands && isVariant(best, entry)) entry.leaders.push(best);
      const apart = (distance(cause.ingredients, ingredients, ofIngredient) + distance(path, best.path, ofBranch)) / 2;
      entry.gap = Math.min(entry.gap, (extendsBest ? apart / 2 : apart) + (isKin ? 0 : isNeighbour ? 0.1 : 0.3));
      return entry.leaders.every(({ variants }) => variants < MAX_VARIANTS);
    });
  }
}
