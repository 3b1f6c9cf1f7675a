import { isGroup } from '../input/value.ts';
import { NUMBERS, SIZES } from './awkward.ts';
import type { Source } from './source.ts';

/** Steps to the other side of a limit, or to where rounding carries. */
const NUDGES = [0, 0, 0, 1, -1, -1, 0.5, -0.5, -0.4, -0.05, -0.04, -0.005, -0.001, 0.001, -1e-9];

/** Without the noise of binary fractions, so that 1000 - 0.05 reads as 999.95. */
const tidy = (number: number): number => (Number.isInteger(number) ? number : Number(number.toPrecision(15)));

function harvested({ random, dictionary }: Source): number {
  return dictionary.numbers.length > 0 ? random.pick(dictionary.numbers) : random.pick(SIZES);
}

/** Another number of the same input, or the length of one of its parts. */
function related({ random, slots }: Source): number {
  const { value } = random.pick(slots);
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? value.length : isGroup(value) ? value.items.length : 0;
}

const FRESH: [number, (source: Source) => number][] = [
  [5, ({ random }) => random.between(-1, 12)],
  [2, ({ random }) => random.between(0, 130)],
  [3, ({ random }) => random.pick(NUMBERS)],
  [4, (source) => harvested(source) + source.random.pick(NUDGES)],
  [2, (source) => harvested(source) * source.random.pick([-1, 2, 10, 60, 1000, 1.5, 0.5, harvested(source)])],
  [1, (source) => harvested(source) ** source.random.between(1, 9) + source.random.pick(NUDGES)],
  [2, (source) => related(source) + source.random.between(-2, 2)],
  [2, ({ random }) => 10 ** random.between(-9, 24) * random.pick([1, 1, -1, 1.5, 0.9999, 0.999999, 0.9995])],
  [1, ({ random }) => 2 ** random.between(1, 64) + random.pick(NUDGES)],
  [2, ({ random }) => Math.floor(2 ** (random.fraction() * 54))],
  [2, ({ random }) => random.below(10 ** random.between(1, 7)) / 10 ** random.between(1, 4)],
  [1, ({ random }) => (random.fraction() - 0.3) * 10 ** random.between(-12, 25)],
];

const CHANGES: [number, (number: number, source: Source) => number][] = [
  [10, (_, source) => freshNumber(source)],
  [3, (number, { random }) => number + random.pick([1, -1, 1, -1, 2, -2, 10, -10])],
  [1, (number, { random }) => number + random.pick(NUDGES)],
  [1, (number) => -number],
  [1, (number, { random }) => number * random.pick([2, 10, 1000, 0.5, 0.1, 0.001])],
  [1, (number, source) => number + harvested(source) * source.random.pick([1, -1])],
  [1, (number, source) => number * harvested(source) + source.random.pick(NUDGES)],
  [1, (number, { random }) => Math.round(number * (0.5 + random.fraction()))],
  [1, (number, { random }) => number + random.pick([1, -1]) * 2 ** random.below(20)],
];

export function freshNumber(source: Source): number {
  return tidy(source.random.weighted(FRESH)[1](source));
}

export function changeNumber(number: number, source: Source): number {
  return tidy(source.random.weighted(CHANGES)[1](number, source));
}

/** A length at, or just beside, a limit. Long ones are slow to run, so they are drawn less often. */
export function freshSize({ random, dictionary }: Source): number {
  for (;;) {
    const sizes = dictionary.sizes.length > 0 && random.chance(0.5) ? dictionary.sizes : SIZES;
    const size = random.chance(0.25) ? Math.floor(2 ** (2 + random.fraction() * 10.1)) : random.pick(sizes);
    if (random.chance(100 / size)) return size + random.pick([0, 0, 1, 1, -1, 2, -2]);
  }
}
