// How many clean runs close a record, given how often it broke. Pure.
import type { Rate } from '../core/types.ts';

/** The most often that a bug which is still there may pass by luck. */
const LUCK = 0.01;
/** How often the lower bound of a mixed rate may lie above the true one. */
const DOUBT = 0.05;

/** A record with no rate was never measured, and is replayed once. */
export function cleanRunsNeeded(rate: Rate | undefined): number {
  if (!rate) return 1;
  if (rate.broke < rate.runs) return Math.ceil(Math.log(LUCK) / Math.log(1 - lowerBound(rate)));
  // A bug of rate p breaks k times and then holds n times with chance p^k (1-p)^n, which peaks at p = k / (k + n).
  const k = rate.broke;
  let n = 1;
  while ((k / (k + n)) ** k * (n / (k + n)) ** n >= LUCK) n++;
  return n;
}

/** Clopper and Pearson's bound: the rate at which this many breaks or more have the chance `DOUBT`. */
function lowerBound({ broke, runs }: Rate): number {
  const chanceOfFewer = (p: number): number => {
    let logTerm = runs * Math.log(1 - p);
    let sum = 0;
    for (let k = 0; k < broke; k++) {
      sum += Math.exp(logTerm);
      logTerm += Math.log(((runs - k) / (k + 1)) * (p / (1 - p)));
    }
    return sum;
  };
  let [low, high] = [0, broke / runs];
  for (let halving = 0; halving < 40; halving++) {
    const middle = (low + high) / 2;
    if (1 - chanceOfFewer(middle) < DOUBT) low = middle;
    else high = middle;
  }
  return low;
}
