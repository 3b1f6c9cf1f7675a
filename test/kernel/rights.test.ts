import { beforeEach, describe, expect, test, vi } from 'vitest';
import { castsOf, membersOf } from '../../src/kernel/coalitions.ts';
import { editionOf } from '../../src/kernel/files.ts';
import { actorsOf } from '../../src/kernel/language/game.ts';
import { lengthOf } from '../../src/kernel/language/model.ts';
import { mustAllow } from '../../src/kernel/must-allow.ts';
import { goalsReached } from '../../src/kernel/referee/rulings.ts';
import { searchCasts } from '../../src/kernel/tournaments.ts';
import { tryAttack } from '../../src/kernel/trials.ts';
import { cases } from '../support/cases.ts';
import { CLUB, edited, gameFrom, mistakeIn, tournamentOf, watcher } from '../support/kernel.ts';
import { dice, randomKernel } from '../support/random-kernel.ts';
import { explored, keyOf } from '../support/referee.ts';
import { scratchDir } from '../support/repo.ts';

beforeEach(() => void vi.stubEnv('PROOFHOUSE_HOME', scratchDir()));

const SEEDS = Array.from({ length: Number(process.env.KERNEL_SEEDS ?? cases(240)) }, (_, seed) => seed);
const load = (kernel) => editionOf(typeof kernel === 'string' ? kernel : JSON.stringify(kernel), 'k.yaml').load();
const allowed = (kernel, tournament, more = {}) =>
  mustAllow(load(kernel), tournamentOf(tournament), { ...watcher, ...more });
const subsets = (all: string[], size: number): string[][] =>
  size === 0 ? [[]] : all.flatMap((one, at) => subsets(all.slice(at + 1), size - 1).map((rest) => [one, ...rest]));

/** A random kernel that may have a table and several first states, and whose moves cannot all be undone. */
function drawn(seed: number) {
  const { kernel, tournament }: any = structuredClone(randomKernel(2_000_000 + seed));
  const { chance, pick } = dice(seed);
  const actions: any[] = Object.values(kernel.actions);
  if (chance(70)) {
    kernel.state.spent = { type: 'bool', init: chance(15) ? [false, true] : false };
    const [spender, victim] = [pick(actions), pick(actions)];
    spender.do.push({ set: { spent: true } });
    victim.when = `!spent && ${victim.when}`;
  }
  if (kernel.state.mark && chance(25)) kernel.state.mark.init = { ada: false, bo: [false, true], cy: false };
  const gated = actions.find(({ by }) => by === 'Member');
  if (gated && chance(30)) {
    kernel.tables = { rank: { per: ['Member'], type: '0..1', values: { ada: 1, bo: pick([0, 1]), cy: 0 } } };
    gated.when = `rank[actor] > 0 && ${gated.when}`;
  }
  return { kernel, tournament: { ...tournament, budget: { states: 50_000 } }, actors: actorsOf(load(kernel)) };
}

test('on random kernels, `by` and `always` agree with the referee', async () => {
  const seen = { passed: 0, unreachable: 0, deadEnd: 0, alwaysPassed: 0, needsHelp: 0 };
  for (const seed of SEEDS) {
    const { kernel, tournament, actors } = drawn(seed);
    const { chance } = dice(seed + 1);
    const some = actors.filter(() => chance(50));
    const by = some.length > 0 && chance(75) ? some.slice(0, 1 + (seed % 2)) : undefined;
    const roaming = gameFrom(kernel, tournament);
    const everyone = explored({ ...roaming, others: [], honest: new Set() });
    if (!everyone) continue;
    const ofPlay = explored(roaming);
    if (!ofPlay) continue;
    const seeking = { ...roaming, others: [], honest: new Set(actors.filter((one) => by && !by.includes(one))) };
    const alone = explored(
      seeking,
      [...ofPlay.values()].map(({ state }) => state),
    )!;
    for (const goal of roaming.goals.slice(0, 5)) {
      const holds = ({ state }) => goalsReached({ ...roaming, goals: [goal] }, state).length > 0;
      let good: Set<string>;
      try {
        seen.needsHelp += Number([...everyone.values()].some(holds) && ![...explored(seeking)!.values()].some(holds));
        good = new Set([...alone].filter(([, node]) => holds(node)).map(([key]) => key));
        [...everyone.values()].forEach(holds);
      } catch {
        continue;
      }
      for (let size = -1; size < good.size;) {
        size = good.size;
        for (const [key, { next }] of alone) if (next.some((one) => good.has(one))) good.add(key);
      }
      for (const always of [false, true]) {
        const sources = [...ofPlay.values()].filter(({ depth }) => always || depth === 0);
        const lost = sources.find(({ state }) => !good.has(keyOf(state)));
        const must_allow = { right: { when: tournament.objectives[goal.name], by, always } };
        const [ours] = await allowed(kernel, { ...tournament, must_allow }, { symmetry: seed % 4 > 0 });
        expect(ours!.status, `seed ${seed}, ${goal.name}, always ${always}`).toBe(lost ? 'failed' : 'passed');
        if (ours!.deadEnd) expect(lengthOf(ours!.deadEnd), `seed ${seed}`).toBe(lost!.depth);
        seen[lost ? (ours!.deadEnd ? 'deadEnd' : 'unreachable') : always ? 'alwaysPassed' : 'passed']++;
      }
    }
  }
  // The generator must keep reaching the cases that matter.
  for (const [kind, times] of Object.entries(seen)) expect(times, kind).toBeGreaterThan(SEEDS.length / 50);
});

test('on random kernels, `any` agrees with the referee playing every coalition', async () => {
  const seen = { compared: 0, fewer: 0, onlySome: 0 };
  for (const seed of SEEDS) {
    const { kernel, tournament, actors } = drawn(seed);
    const size = 1 + (seed % 2);
    if (actors.length <= size) continue;
    const lengths: Record<string, number[]> = {};
    const groups = subsets(actors, size);
    try {
      for (const coalition of groups) {
        const game = gameFrom(kernel, { ...tournament, coalition });
        const nodes = [...explored(game)!.values()];
        for (const { name } of game.goals) {
          const first = nodes.find(({ state }) => goalsReached(game, state).includes(name));
          if (first) (lengths[name] ??= []).push(first.depth);
        }
      }
    } catch {
      // It meets a fault, or is too large for the referee.
      continue;
    }
    const rules = tournamentOf({ ...tournament, coalition: { any: size } });
    const { paths } = await searchCasts(load(kernel), rules, watcher);
    expect(Object.fromEntries([...paths].map(([name, { moves }]) => [name, lengthOf(moves)])), `seed ${seed}`).toEqual(
      Object.fromEntries(Object.entries(lengths).map(([name, all]) => [name, Math.min(...all)])),
    );
    for (const [objective, { moves }] of paths)
      expect(tryAttack(load(kernel), [rules], { objective, moves })[0]!.result, `seed ${seed}`).toBe('broke');
    seen.compared++;
    seen.fewer += Number(castsOf(load(kernel), rules).length < groups.length);
    seen.onlySome += Number(Object.values(lengths).some((all) => all.length < groups.length));
  }
  for (const [kind, times] of Object.entries(seen)) expect(times, kind).toBeGreaterThan(SEEDS.length / 20);
});

describe('a right', () => {
  const QUORUM_2 = edited(CLUB, ['value: 1', 'value: 2']);
  const right = (more: object) => ({ coalition: ['ada'], must_allow: { pay: { when: 'treasury < 3', ...more } } });

  test('that needs somebody else fails', async () => {
    expect((await allowed(QUORUM_2, right({ by: ['bo', 'cy'] })))[0]!.status).toBe('passed');
    expect((await allowed(QUORUM_2, right({ by: ['bo'] })))[0]!.observed).toMatch(/^pay cannot be reached by bo alone/);
  });

  test('that the coalition can end shows the way there, for whichever coalition can', async () => {
    const kernel = edited(QUORUM_2, ['require: ayes >= quorum', 'require: "ayes >= quorum && vote[cy] != nay"']);
    const lasting = right({ by: ['ada', 'bo'], always: true });
    expect((await allowed(kernel, lasting))[0]!.status).toBe('passed');
    expect((await allowed(kernel, { ...lasting, coalition: { any: 1, of: 'Member' } }))[0]!.observed).toBe(
      'pay can no longer be reached by ada, bo alone after:\n  1. cy: cast(choice: nay)\nThe coalition is cy.',
    );
  });

  test.for([
    [{ always: 'yes' }, /must_allow.pay.always should be true or false/],
    [{ by: { any: 2 } }, /must_allow.pay.by should be a list/],
  ] as const)('is refused with %j', ([more, said]) => {
    expect(mistakeIn(CLUB, right(more))).toMatch(said);
  });

  test('is not shown where the states of play pass the budget', async () => {
    const tournament = { must_allow: { vote: { when: 'ayes > 0', always: true } }, budget: { states: 10 } };
    expect((await allowed(CLUB, tournament))[0]).toMatchObject({ status: 'unavailable' });
  });
});

describe('a coalition of anyone', () => {
  const kinds = (kernel, tournament = {}) =>
    castsOf(load(kernel), tournamentOf({ coalition: { any: 2, of: 'Member' }, ...tournament })).map(membersOf);

  test('has one kind until a name, a first value or a right tells members apart', () => {
    const two = [
      ['ada', 'bo'],
      ['ada', 'cy'],
    ];
    expect(kinds(CLUB)).toEqual([['ada', 'bo']]);
    expect(kinds(edited(CLUB, ['init: none', 'init: { ada: none, bo: none, cy: nay }']))).toEqual(two);
    expect(kinds(CLUB, { must_allow: { pay: { when: 'treasury < 3', by: ['cy'] } } })).toEqual(two);
    expect(kinds(CLUB, { objectives: { cy: 'vote[cy] == aye' } }).map((one) => one!.toSorted())).toEqual(
      two.toReversed(),
    );
  });

  test.for([
    [{ any: 4, of: 'Member' }, /^t.yaml:1:\d+: there is no coalition of 4: Member has 3 actors/],
    [{ any: 1, of: 'Membr' }, /no set named "Membr". Did you mean "Member"/],
    [{ any: 0 }, /coalition.any should be one whole number, from 1/],
  ] as const)('is refused as %j', ([coalition, said]) => {
    expect(mistakeIn(CLUB, { coalition })).toMatch(said);
  });
});
