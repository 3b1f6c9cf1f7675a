// Picks the differences to report: the least expected first, and each as unlike those before it as possible. Pure.
import { isSubset } from '../engine/causes.ts';
import { calleeOf } from './call.ts';
import { differingFacts } from './difference.ts';
import type { Difference } from './variation.ts';
import type { Tally } from './subject.ts';

export interface Ranked extends Difference {
  /** The site of the change's own code that is most to blame, where one ran. */
  site: number | undefined;
}

interface Candidate {
  difference: Ranked;
  /** The changed branch, the `throw`, or the function that causes it. */
  cause: string;
  /** What its input needs, in full and by kinds of character alone. */
  needs: Set<string>;
  core: Set<string>;
  path: Set<number>;
  effect: Set<string>;
  /** The change's own tests ask for a difference of this cause. */
  isExpected: boolean;
}

/** What makes a difference less worth reading. One unusual pair of characters in its input costs 3 to 6. */
const COST = {
  kind: {
    crash: -1000,
    hang: -900,
    lost: 0,
    result: 2,
    refusal: 2,
    argument: 4,
    signature: 6,
    error: 16,
    accepted: 20,
  },
  expected: 40,
  asserted: 2000,
  loose: 5,
  realistic: -6,
  /** For each that was picked of its cause. */
  again: 5,
  /** For being just like one that was picked. */
  likeness: 16,
};
/** Of one cause. A second guards against two bugs behind one branch. */
const MAX_KIN = 2;
const MAX_RANKED = 16;

/** The site whose calls differ most often. Among equals the rarest, which is the innermost. */
function blame(path: number[], tally: Tally): number | undefined {
  const suspicion = (site: number): number => {
    const { differed = 0, agreed = 0 } = tally.get(site) ?? {};
    return differed / (differed + agreed + 3);
  };
  return path.toSorted((a, b) => suspicion(b) - suspicion(a))[0];
}

/** The words and signs of the outcome that one side has more of. */
function effectOf({ before, after }: Difference): Set<string> {
  const differing = before.ending === after.ending ? differingFacts(before, after) : [];
  const counts = new Map<string, number>();
  for (const [sign, { facts }] of [
    [-1, before],
    [1, after],
  ] as const) {
    const text = facts.flatMap(([what, value]) => (differing.includes(what) ? value.slice(0, 500) : [])).join(' ');
    for (const [token] of text.matchAll(/[a-z]+|\d+|./gi)) counts.set(token, (counts.get(token) ?? 0) + sign);
  }
  return new Set([...counts].flatMap(([token, count]) => (count === 0 ? [] : `${Math.sign(count)} ${token}`)));
}

function candidateOf(difference: Difference, tally: Tally): Candidate {
  const { kind, signature, shape, before, path, ingredients } = difference;
  const site = blame(
    path.filter((id) => id > 0),
    tally,
  );
  const isOfFunction = kind === 'signature' || before.ending === 'missing';
  const isPlaced = kind === 'crash' || kind === 'refusal' || kind === 'hang';
  // Without the argument's number, so that two functions over one helper are seen to need the same.
  const needs = [...ingredients].map((item) => item.replace(/^\d+/, '').replace(/['`]/g, '"').replace(/\bA\b/g, 'a'));
  return {
    difference: { ...difference, site },
    cause: isOfFunction
      ? `${kind} ${calleeOf(shape)}`
      : isPlaced
        ? signature.split('\n')[0]!
        : `${kind === 'accepted'} ${site}`,
    needs: new Set(needs.filter((item) => !item.endsWith(' capital'))),
    core: new Set(needs.filter((item) => !item.includes('→'))),
    path: new Set(path),
    effect: effectOf(difference),
    isExpected: false,
  };
}

function likeness<T>(one: Set<T>, other: Set<T>): number {
  const shared = [...one].filter((item) => other.has(item)).length;
  return one.size + other.size === 0 ? 1 : shared / (one.size + other.size - shared);
}

/** Whether `next` would only say again what was picked. */
function repeats(next: Candidate, picked: Candidate[]): boolean {
  const { kind, signature, isAsserted } = next.difference;
  const ofCause = picked.filter(({ cause }) => cause === next.cause);
  const isOnce = kind === 'crash' || kind === 'hang' || kind === 'signature' || isAsserted;
  if (isOnce) return ofCause.length > 0;
  if (ofCause.some(({ needs, difference }) => difference.kind === kind && likeness(needs, next.needs) === 1))
    return true;
  // Calls that run different changes have different causes, however alike they look.
  const sharesCode = ({ path }: Candidate): boolean =>
    path.size === 0 || next.path.size === 0 || likeness(path, next.path) > 0;
  const alike = picked.filter((one) => one.difference.signature === signature && sharesCode(one));
  if (alike.some(({ needs, cause }) => (needs.size > 0 || cause === next.cause) && isSubset(needs, next.needs)))
    return true;
  // One branch that does the same to two results is one bug. Yes for no is all that any bug does to a predicate.
  const isTelling = [...next.effect].some((token) => !/ (true|false)$/i.test(token));
  if (isTelling && alike.some(({ cause, effect }) => cause === next.cause && likeness(effect, next.effect) === 1))
    return true;
  const meets = ({ core }: Candidate): boolean =>
    core.size === 0 || next.core.size === 0 || likeness(core, next.core) > 0;
  const isKin = (one: Candidate): boolean =>
    one.cause === next.cause || (one.effect.size > 0 && isSubset(one.effect, next.effect))
      ? meets(one)
      : one.core.size > 0 && likeness(one.core, next.core) === 1;
  const kin = alike.filter((one) => isKin(one) || (kind === 'refusal' && one.cause === next.cause));
  return kin.length >= MAX_KIN || (next.isExpected && ofCause.length >= MAX_KIN);
}

function costOf(next: Candidate, picked: Candidate[]): number {
  const { kind, surprise, isLoose, isAsserted, shape, before, realistic } = next.difference;
  const nearest = picked.map(({ needs, path, effect, cause }) => {
    const ofInput = likeness(needs, next.needs);
    // Two refusals by one check always have the same path and effect.
    const overall =
      kind === 'refusal' ? ofInput : (ofInput + likeness(path, next.path) + likeness(effect, next.effect)) / 3;
    return cause === next.cause ? overall : Math.max(ofInput, overall / 2);
  });
  return (
    COST.kind[kind] +
    (before.ending === 'returned' ? 0 : 10) +
    surprise +
    shape.length +
    (realistic ? COST.realistic : 0) +
    COST.again * picked.filter(({ cause }) => cause === next.cause).length ** 2 +
    (isLoose ? COST.loose : 0) +
    (isAsserted ? COST.asserted : next.isExpected ? COST.expected : 0) +
    COST.likeness * Math.max(0, ...nearest)
  );
}

export function rankDifferences(all: Difference[], tally: Tally): Ranked[] {
  const candidates = all.map((difference) => candidateOf(difference, tally));
  const asserted = candidates.filter(({ difference }) => difference.isAsserted);
  let left = candidates.flatMap((candidate): Candidate[] => {
    const kin = asserted.filter(
      ({ cause, difference }) => cause === candidate.cause && difference.kind === candidate.difference.kind,
    );
    // It needs nothing that a call of the tests lacks, or it has all that such a call was shrunk to.
    const isAskedFor =
      !candidate.difference.isAsserted &&
      kin.some(
        ({ needs, core }) =>
          isSubset(candidate.needs, needs) || (core.size > 0 ? isSubset(core, candidate.core) : needs.size === 0),
      );
    return isAskedFor ? [] : [{ ...candidate, isExpected: kin.length > 0 }];
  });
  const picked: Candidate[] = [];
  while (left.length > 0 && picked.length < MAX_RANKED) {
    const costs = left.map((candidate) => costOf(candidate, picked));
    const best = left[costs.indexOf(costs.reduce((least, cost) => Math.min(least, cost)))]!;
    picked.push(best);
    left = left.filter((candidate) => candidate !== best && !repeats(candidate, picked));
  }
  return picked.map(({ difference }) => difference);
}
