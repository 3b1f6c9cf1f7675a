// Sorts differences by the changed branch that causes them, the least expected first. Pure.
import { isSubset } from '../engine/causes.ts';
import { calleeOf } from './call.ts';
import { KINDS } from './difference.ts';
import type { Difference } from './search.ts';
import type { Tally } from './subject.ts';

export interface Group {
  /** The changed site that is most to blame, where one ran. */
  site: number | undefined;
  /** The change's own tests ask for a difference of this kind, at this place. */
  isExpected: boolean;
  /** Unlike each other, the most ordinary first. One that the tests ask for is there only if nothing else is. */
  differences: Difference[];
}

const ORDER = [...KINDS, 'signature'];
const MAX_VARIANTS = 8;

/** The site whose calls differ most often. Among equals the rarest, which is the innermost. */
function blame({ path }: Difference, tally: Tally): number | undefined {
  const suspicion = (site: number): number => {
    const { differed = 0, agreed = 0 } = tally.get(site) ?? {};
    return differed / (differed + agreed + 3) + (site > 0 ? 0.02 : 0);
  };
  return path.toSorted((a, b) => suspicion(b) - suspicion(a))[0];
}

/** Without the argument's number, so that two functions over one helper can be seen to need the same. */
const needsOf = ({ ingredients }: Difference): Set<string> =>
  new Set([...ingredients].map((item) => item.replace(/^\d+/, '')));

export function groupsOf(all: Difference[], tally: Tally): Group[] {
  const groups = new Map<string, { site: number | undefined; members: Difference[] }>();
  for (const difference of all) {
    const { kind, signature, shape, before } = difference;
    const site = blame(difference, tally);
    const isPlaced = kind === 'crash' || kind === 'refusal';
    const key =
      kind === 'signature' || before.ending === 'missing'
        ? `${kind} ${calleeOf(shape)}`
        : isPlaced
          ? signature.split('\n')[0]!
          : `${site} ${kind === 'hang'}`;
    const group = groups.get(key) ?? { site, members: [] };
    groups.set(key, group);
    group.members.push(difference);
  }
  const ranked = [...groups.values()].map(({ site, members }): Group => {
    const asserted = members.filter(({ isAsserted }) => isAsserted);
    const isAskedFor = (one: Difference): boolean =>
      asserted.some((known) => known.kind === one.kind && isSubset(needsOf(one), needsOf(known)));
    const others = members.filter((one) => !isAskedFor(one));
    return {
      site,
      isExpected: asserted.length > 0,
      differences: others.length > 0 ? unlike(others) : asserted.toSorted(byExpectation).slice(0, 1),
    };
  });
  return ranked.toSorted(
    (a, b) => Number(a.isExpected) - Number(b.isExpected) || byExpectation(a.differences[0]!, b.differences[0]!),
  );
}

function byExpectation(one: Difference, other: Difference): number {
  const cost = ({ kind, surprise, isLoose, before, shape }: Difference): number =>
    (kind === 'crash' || kind === 'hang' ? (before.ending === 'returned' ? -2000 : -1000) : 2 * ORDER.indexOf(kind)) +
    (kind === 'accepted' || kind === 'error' ? 10 : 0) +
    surprise +
    (isLoose ? 6 : 0) +
    shape.length;
  return cost(one) - cost(other);
}

/** A difference that needs all that a more ordinary one needs is taken to be the same. */
function unlike(differences: Difference[]): Difference[] {
  const kept: Difference[] = [];
  const isPlaced = ({ kind }: Difference): boolean => kind === 'crash' || kind === 'hang' || kind === 'signature';
  for (const difference of differences.toSorted(byExpectation)) {
    const needs = needsOf(difference);
    if (kept.length >= MAX_VARIANTS || kept.some((known) => isPlaced(known) || isSubset(needsOf(known), needs)))
      continue;
    kept.push(difference);
  }
  return kept;
}
