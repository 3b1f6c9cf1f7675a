import { expect, test } from 'vitest';
import type { Game } from '../../src/kernel/language/model.ts';
import { Fault } from '../../src/kernel/referee/evaluate.ts';
import { changes, everyMove, goalsReached, rule } from '../../src/kernel/referee/rulings.ts';
import { initialState } from '../../src/kernel/referee/starts.ts';
import { cases } from '../support/cases.ts';
import { gameFrom, lengthsOf, searched } from '../support/kernel.ts';
import { randomKernel } from '../support/random-kernel.ts';

const SEEDS = Array.from({ length: Number(process.env.KERNEL_SEEDS ?? cases(160)) }, (_, seed) => seed);

/** Breadth-first search by the referee alone. */
function refereeSearch(game: Game) {
  const moves = everyMove(game);
  const queue = [{ state: initialState(game), depth: 0 }];
  const seen = new Set([[...queue[0]!.state.values()].join()]);
  const found = { transitions: 0, lengths: {} as Record<string, number>, stalls: false };
  const fired = new Set<string>();
  for (const { state, depth } of queue) {
    for (const goal of goalsReached(
      { ...game, goals: game.goals.filter(({ name }) => !(name in found.lengths)) },
      state,
    ))
      found.lengths[goal] = depth;
    let [moved, waited] = [false, false];
    for (const move of moves) {
      const ruling = rule(game, state, move);
      waited ||= ruling.kind === 'waits';
      if (ruling.kind !== 'legal') continue;
      found.transitions++;
      fired.add(move.action);
      moved ||= changes(state, ruling.next).length > 0;
      const key = [...ruling.next.values()].join();
      if (!seen.has(key)) queue.push({ state: ruling.next, depth: depth + 1 });
      seen.add(key);
    }
    found.stalls ||= waited && !moved;
  }
  return {
    ...found,
    states: seen.size,
    neverFired: [...game.kernel.actions.keys()].filter((name) => !fired.has(name)),
  };
}

const searchOf = ({ kernel, tournament }: ReturnType<typeof randomKernel>, symmetry: boolean, states: number) =>
  searched(kernel, { ...tournament, budget: { states } }, { symmetry, random: false }).catch((error) => {
    if (error.code === 'kernel-fault') return 'fault' as const;
    throw error;
  });

test('on random kernels, the compiled search agrees with the referee', async () => {
  const seen = { compared: 0, faults: 0, stalls: 0, deep: 0 };
  for (const seed of SEEDS) {
    const drawn = randomKernel(seed);
    const [ours, game] = [await searchOf(drawn, false, 300), gameFrom(drawn.kernel, drawn.tournament)];
    if (ours === 'fault') {
      expect(() => refereeSearch(game), `seed ${seed}`).toThrow(Fault);
      seen.faults++;
    } else if (ours.states <= 300) {
      const { states, transitions, neverFired, exhausted } = ours;
      const lengths = lengthsOf(ours);
      expect({ states, transitions, neverFired, lengths, stalls: !exhausted }, `seed ${seed}`).toEqual(
        refereeSearch(game),
      );
      seen.compared++;
      seen.stalls += Number(!exhausted);
      seen.deep += Number(Object.values(lengths).some((length) => length > 2));
    }
  }
  // The generator must keep reaching the cases that matter.
  expect(seen.compared).toBeGreaterThan(SEEDS.length / 2);
  expect(seen.deep).toBeGreaterThan(SEEDS.length / 10);
  expect(Math.min(seen.faults, seen.stalls)).toBeGreaterThan(0);
});

test('on random kernels, symmetry changes no shortest length and no verdict', async () => {
  let reduced = 0;
  for (const seed of SEEDS) {
    const drawn = randomKernel(1_000_000 + seed);
    const [plain, sorted] = [await searchOf(drawn, false, 5000), await searchOf(drawn, true, 5000)];
    if (plain === 'fault' || sorted === 'fault') expect(sorted, `seed ${seed}`).toBe(plain);
    else if (plain.states <= 5000) {
      const [expected, actual] = [plain, sorted].map((one) => [lengthsOf(one), one.exhausted, one.neverFired]);
      expect(actual, `seed ${seed}`).toEqual(expected);
      expect(sorted.states).toBeLessThanOrEqual(plain.states);
      reduced += Number(sorted.states < plain.states);
    }
  }
  expect(reduced).toBeGreaterThan(SEEDS.length / 8);
});
