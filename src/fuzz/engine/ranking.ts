// Orders causes so that each is as unlike those before it as possible, and leaves out repeats.
import { ingredientsOf, isAboutShape } from '../input/ingredients.ts';
import { complexity } from '../input/simpler.ts';
import { slotsOf } from '../input/value.ts';
import { placeOf } from '../worker/signature.ts';
import { isSubset, type Cause } from './causes.ts';

/** Failures that need all that a reported one needs, and more, are seldom another bug. This many are given the doubt. */
const MAX_VARIANTS = 3;

interface Candidate {
  cause: Cause;
  path: Set<number>;
  needs: ReturnType<typeof needsOf>[];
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

/** What one argument of a cause needs: its ingredients, and the texts that shrinking could not make plain. */
function needsOf({ input, failure }: Cause, at: number): { ingredients: string[]; texts: string[] } {
  const argument = input.slice(at, at + 1);
  const texts = slotsOf(argument).flatMap(({ value, isKey }) =>
    typeof value === 'string' && !/^[ab]+$/.test(value) ? [`0 ${isKey ? 'key ' : ''}${value}`] : [],
  );
  // One line of the target that rejects a text does so whether it was a key or a value. A law's line says less.
  const placed = (item: string): string => (failure.byTarget ? item.replace(/^0 key /, '0 ') : item);
  return { ingredients: [...ingredientsOf(argument)].map(placed), texts: texts.map(placed) };
}

/** A key such as `__proto__` fails differently for each type of value under it, and is one bug all the same. */
function hasSameOddText(first: Candidate, second: Candidate): boolean {
  return (
    first.needs.some(({ texts }) => texts.length > 0) &&
    first.needs.every(({ ingredients, texts }, at) => {
      const needed = ingredients.filter((ingredient) => texts.length === 0 || !isAboutShape(ingredient));
      const other = second.needs[at];
      return isSubset(texts, new Set(other?.texts)) && isSubset(needed, new Set(other?.ingredients));
    })
  );
}

export function rank(causes: Cause[]): Cause[] {
  let left = causes
    .map((cause): Candidate => {
      const path = new Set(cause.failure.path);
      const needs = cause.input.map((_, at) => needsOf(cause, at));
      return { cause, path, needs, cost: complexity(cause.input), gap: 1.5, leaders: [], variants: 0 };
    })
    .toSorted((a, b) => a.cost - b.cost);
  const ofBranch = rarity(left.map(({ path }) => path));
  const ofIngredient = rarity(causes.map(({ ingredients }) => ingredients));
  const worth = ({ gap, cost }: Candidate): number => gap / Math.log(cost + 4);
  const ranked: Cause[] = [];
  while (left.length > 0) {
    const best = left.reduce((most, entry) => (worth(entry) > worth(most) ? entry : most));
    ranked.push(best.cause);
    for (const leader of best.leaders) leader.variants++;
    const { failure, ingredients } = best.cause;
    left = left.filter((entry) => {
      if (entry === best) return false;
      const { cause, path } = entry;
      const isKin = cause.failure.signature === failure.signature;
      const isNeighbour = placeOf(cause.failure.signature) === placeOf(failure.signature);
      const extendsBest = isSubset(ingredients, cause.ingredients);
      const isSameThrow = failure.byTarget && path.size === best.path.size;
      if (isKin && (extendsBest || isSameThrow) && isSubset(path, best.path)) return false;
      if (isNeighbour && hasSameOddText(best, entry)) return false;
      if (isNeighbour && extendsBest && (ingredients.size > 0 || cause.ingredients.size === 0))
        entry.leaders.push(best);
      const apart = (distance(cause.ingredients, ingredients, ofIngredient) + distance(path, best.path, ofBranch)) / 2;
      entry.gap = Math.min(entry.gap, (extendsBest ? apart / 2 : apart) + (isKin ? 0 : isNeighbour ? 0.1 : 0.3));
      return entry.leaders.every(({ variants }) => variants < MAX_VARIANTS);
    });
  }
  return ranked;
}
