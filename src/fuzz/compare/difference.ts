// Whether two outcomes of one call differ in a way that a caller would mind. Pure.
import type { Observation } from './call.ts';

/** `lost` is a result that became null or empty, and `accepted` the reverse of that or of a refusal. */
export type Kind = 'crash' | 'hang' | 'lost' | 'result' | 'argument' | 'refusal' | 'error' | 'accepted';

/** What one version did. `hung` also stands for a process that ran out of memory, or exited. */
export type Seen =
  | Observation
  | { ending: 'hung'; facts: []; message?: undefined; place?: undefined; isUnsteady?: undefined };

const NOTHING = /^(null|undefined|None|NaN|nan|""|''|\[\]|\{\})$/;
/** What JavaScript makes of a value that is missing, or of the wrong type. */
const GARBAGE = /\bNaN\b|undefined.*"|\[object \w+\]/;

/** Facts that only one side has are left out. They belong to an instance, or lie below a fact that differs. */
export function differingFacts(before: Seen, after: Seen): string[] {
  const now = new Map<string, string>(after.facts);
  return before.facts.flatMap(([what, value]) => (now.has(what) && now.get(what) !== value ? what : []));
}

export function differenceOf(before: Seen, after: Seen): Kind | undefined {
  // Where the base itself fails, the call is none that anybody makes.
  if (before.ending !== 'returned' && before.ending !== 'refused') return undefined;
  if (before.facts.some(([, value]) => GARBAGE.test(value) && value !== 'NaN')) return undefined;
  if (after.ending === 'hung') return 'hang';
  if (after.ending === 'crashed')
    return differingFacts(before, after).length > 0 || before.ending === 'returned' ? 'crash' : undefined;
  if (after.ending !== 'returned' && after.ending !== 'refused') return undefined;
  if (before.isUnsteady || after.isUnsteady) return undefined;
  if (before.ending !== after.ending) return after.ending === 'refused' ? 'refusal' : 'accepted';
  const [first] = differingFacts(before, after);
  if (first === undefined) return undefined;
  if (first === 'throws' || first === 'arguments') return first === 'throws' ? 'error' : 'argument';
  const [was, is] = [before, after].map(({ facts }) => NOTHING.test(facts[0]?.[1] ?? ''));
  return was === is ? 'result' : is ? 'lost' : 'accepted';
}

/** Whether the change gives more or less than the base. One bug seldom does both. */
export function directionOf(before: Seen, after: Seen): number {
  if (before.ending !== 'returned' || after.ending !== 'returned') return 0;
  const numbers = Number(after.facts[0]?.[1]) - Number(before.facts[0]?.[1]);
  const [was = 0, is = 0] = [before, after].map(({ facts }) => facts.reduce((sum, [, value]) => sum + value.length, 0));
  return Math.sign(numbers || is - was);
}
