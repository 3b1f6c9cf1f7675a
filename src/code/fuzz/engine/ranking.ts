// Orders causes so that each is as unlike those before it as possible, and leaves out repeats.
import { complexity } from '../input/simpler.ts';
import { isSubset, type Cause } from './causes.ts';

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

export function rank(causes: Cause[]): Cause[] {
  let left = causes
    .map((cause) => ({ cause, path: new Set(cause.failure.path), cost: complexity(cause.input), gap: 1.5 }))
    .toSorted((a, b) => a.cost - b.cost);
  const ofBranch = rarity(left.map(({ path }) => path));
  const ofIngredient = rarity(causes.map(({ ingredients }) => ingredients));
  const ranked: Cause[] = [];
  while (left.length > 0) {
    const worth = ({ gap, cost }: (typeof left)[number]): number => gap / Math.log(cost + 4);
    const best = left.reduce((most, entry) => (worth(entry) > worth(most) ? entry : most));
    ranked.push(best.cause);
    left = left.filter((entry) => {
      if (entry === best) return false;
      const { cause, path } = entry;
      const isKin = cause.failure.signature === best.cause.failure.signature;
      const extends_ = isSubset(best.cause.ingredients, cause.ingredients);
      if (isKin && extends_ && isSubset(path, best.path)) return false;
      const apart =
        (distance(cause.ingredients, best.cause.ingredients, ofIngredient) + distance(path, best.path, ofBranch)) / 2;
      entry.gap = Math.min(entry.gap, (extends_ ? apart / 2 : apart) + (isKin ? 0 : 0.3));
      return true;
    });
  }
  return ranked;
}
