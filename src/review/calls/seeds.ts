// Sorts calls into the shapes that are searched. Pure.
import { calleeOf, type Call } from '../../fuzz/compare/call.ts';
import { typeOf } from '../../fuzz/compare/domain.ts';
import type { Seed, Seeds } from '../../fuzz/compare/lanes.ts';
import type { Routed } from './entries.ts';

export interface Recorded {
  change: Routed[];
  /** `undefined` where the change touches no test, so that both sides' tests make the same calls. */
  base: Routed[] | undefined;
  examples: Routed[];
  /** Whether the change rewrote a test that now fails, so that an old call may have a new expectation. */
  hasNewExpectations: boolean;
}

const MAX_SHAPES = 300;
const MAX_CALLS = 400;

const keyOf = ({ shape, input }: Call): string => JSON.stringify([shape, input]);
/** Arguments are varied within their types, and never mixed across the ways to call a function. */
const typesOf = ({ input }: Call): string[] => input.map((value) => typeOf(value).replace('fraction', 'integer'));
const signatureOf = (call: Call): string => JSON.stringify([call.shape, typesOf(call)]);

export function seedsOf({ change, base, examples, hasNewExpectations }: Recorded): Seeds[] {
  const old = new Set(base?.map(keyOf));
  const signatures = new Set(change.map(signatureOf));
  const namesOf = ({ shape }: Call): string => JSON.stringify(shape.map(({ path }) => path));
  const [names, callees] = [new Set(change.map(namesOf)), new Set(change.map(({ shape }) => calleeOf(shape)))];
  const hasMoved = (call: Routed): boolean =>
    !call.isEntry && names.has(namesOf(call)) && !callees.has(calleeOf(call.shape));
  const flagged = (calls: Routed[], flags: (call: Routed) => Omit<Seed, 'input'>): [Routed, Omit<Seed, 'input'>][] =>
    calls.map((call) => [call, flags(call)]);
  const calls = [
    ...flagged(change, (call) => ({
      isAsserted: base !== undefined && (hasNewExpectations || !old.has(keyOf(call))),
      isRetired: false,
    })),
    ...flagged(examples, () => ({ isAsserted: false, isRetired: false })),
    // What is behind the entries may be called in a new way without anybody having to know.
    ...flagged(
      (base ?? []).filter((call) => signatures.has(signatureOf(call)) || !(call.isDeep || hasMoved(call))),
      (call) => ({ isAsserted: false, isRetired: !signatures.has(signatureOf(call)) }),
    ),
  ];
  const [all, seen] = [new Map<string, Seeds>(), new Set<string>()];
  for (const [call, flags] of calls) {
    if (seen.has(keyOf(call))) continue;
    seen.add(keyOf(call));
    const seeds = all.get(signatureOf(call)) ?? { shape: call.shape, calls: [], isDeep: call.isDeep };
    all.set(signatureOf(call), seeds);
    if (seeds.calls.length < MAX_CALLS || flags.isAsserted) seeds.calls.push({ input: call.input, ...flags });
  }
  // Each function gets its simplest shape in before any gets a second.
  const turns = new Map<string, number>();
  const ranked = [...all.values()]
    .toSorted((a, b) => a.shape.length - b.shape.length || b.calls.length - a.calls.length)
    .map((seeds) => {
      const callee = calleeOf(seeds.shape);
      turns.set(callee, (turns.get(callee) ?? 0) + 1);
      return { seeds, turn: seeds.calls.some(({ isAsserted }) => isAsserted) ? 0 : turns.get(callee)! };
    });
  return ranked
    .toSorted((a, b) => a.turn - b.turn)
    .slice(0, MAX_SHAPES)
    .map(({ seeds }) => seeds);
}
