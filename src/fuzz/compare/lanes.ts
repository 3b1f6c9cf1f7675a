// The recorded calls as they are, which show what shapes of call are worth varying.
import type { Input } from '../input/value.ts';
import type { Shape } from './call.ts';
import type { Compared, Pair } from './pair.ts';
import type { Subject } from './subject.ts';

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

/** One shape, and what its recorded calls did. */
export interface Lane {
  subject: Subject;
  seeds: Seeds;
  results: (Seed & { compared: Compared })[];
  /** The changed sites that they ran. */
  sites: Set<number>;
}

/** Shapes that are searched. The recorded calls of the others are only compared. */
export const MAX_SEARCHED = 24;

/** Runs each call twice. `undefined` where the shape has effects, or depends on the calls before it. */
export async function runRecorded(subject: Subject, seeds: Seeds, deadline: number): Promise<Lane | undefined> {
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
export function meetingTheChange(lanes: Lane[], pair: Pair, hasUnseenChanges: boolean): Lane[] {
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
