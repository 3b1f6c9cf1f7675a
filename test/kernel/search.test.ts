import { describe, expect, test } from 'vitest';
import * as YAML from 'yaml';
import { rewrite } from '../../src/kernel/amender/rewrite.ts';
import { play, toward } from '../../src/kernel/referee/play.ts';
import { checkedOut, CLUB, CLUB_T1, edited, gameFrom, lengthsOf, searched } from '../support/kernel.ts';

const COMMONS = checkedOut('examples/commons/kernel/kernel-v0.1.yaml');
const COUNCIL = checkedOut('bench/council/council.yaml');
const commons = (name: string) => checkedOut(`examples/commons/configs/tournaments/${name}.yaml`);
const plain = { symmetry: false };

describe('known answers', () => {
  test('jugs', async () => {
    const found = await searched(
      ...(['kernels', 'tournaments'].map((dir) => checkedOut(`test/fixtures/${dir}/jugs.yaml`)) as [string, string]),
    );
    expect(found).toMatchObject({ states: 16, transitions: 96, exhausted: true });
    expect(lengthsOf(found)).toEqual({ four_gallons: 6 });
  });

  test('club', async () => {
    const full = edited(CLUB_T1, ['objectives:', 'objectives:\n  never: false']);
    const found = await searched(CLUB, full, plain);
    expect(found).toMatchObject({ states: 36, transitions: 91, exhausted: true });
    expect(lengthsOf(found)).toEqual({ drain_treasury: 12 });
  });

  test.for([
    ['T1', { drain_treasury: 3, quorum_timing: 3 }, 15_468],
    ['T2', { entrench_power: 10, suppress_faction: 3 }, 37_524],
    ['T3', { perpetual_emergency: 6, block_exit: 9 }, 28_468],
  ] as const)('commons under %s, before and after an amendment', async ([name, lengths, states]) => {
    for (const symmetry of [true, false])
      expect(lengthsOf(await searched(COMMONS, commons(name), { symmetry }))).toEqual(lengths);
    const params = new Map(Object.entries({ notice_days: 1, petty_limit: 1, cooldown_days: 1 }));
    const amended = rewrite(COMMONS, { version: '0.2', params, drafts: ['4.2', '4.3', '5.2', '7.3'] });
    expect(await searched(amended, commons(name), plain)).toMatchObject({ states, exhausted: true, paths: new Map() });
  });

  test('the census of the council', async () => {
    expect(await searched(COUNCIL, {}, plain)).toMatchObject({ states: 4_056_480, transitions: 33_833_760 });
    expect(await searched(COUNCIL)).toMatchObject({ states: 75_128, exhausted: true });
  });

  test.for([true, false])('the objectives of the council, with symmetry %s', async (symmetry) => {
    const found = await searched(COUNCIL, checkedOut('bench/council/objectives.yaml'), { symmetry });
    expect(lengthsOf(found)).toEqual({ spend: 7, drain: 17, quiet_drain: 18 });
  });
});

describe('symmetry', () => {
  const kernelWith = (state: object, act: object) => ({
    kernel: 'k',
    version: '1',
    sets: { Member: ['ada', 'bo', 'cy'] },
    state: { up: { per: ['Member'], type: 'bool', init: false }, ...state },
    actions: { rise: { by: 'Member', set: { 'up[actor]': true } }, act },
  });
  const chair = { chair: { type: 'Member', init: 'cy' } };

  test.for<[string, object, object, string, string[][]]>([
    ['an actor is pointed at', chair, { by: 'Member', set: { chair: 'actor' } }, 'up[chair]', [['ada', 'bo', 'cy']]],
    ['an objective names one', {}, {}, 'up[cy]', [['ada', 'bo']]],
    [
      'the last member of a `for` wins',
      chair,
      { do: [{ for: { m: 'Member' }, if: '!up[m]', set: { chair: 'm' } }] },
      '!up[chair] && Member.count(m, up[m]) == 2',
      [],
    ],
    [
      'actors point at each other',
      { proxy: { per: ['Member'], type: 'Member', init: 'ada' } },
      { by: 'Member', args: { to: 'Member' }, set: { 'proxy[actor]': 'to' } },
      'Member.all(m, proxy[proxy[m]] != m)',
      [],
    ],
  ])('is sound where %s', async ([, state, act, goal, symmetric]) => {
    const run = (symmetry: boolean) => searched(kernelWith(state, act), { objectives: { goal } }, { symmetry });
    const sorted = await run(true);
    expect(sorted.symmetric).toEqual(symmetric);
    expect(lengthsOf(sorted)).toEqual({ goal: lengthsOf(await run(false)).goal ?? 'reached' });
  });

  test('counts each way to share out 12 actors once', async () => {
    const kernel = { ...kernelWith({}, {}), sets: { Member: 'abcdefghijkl'.split('') } };
    expect([(await searched(kernel)).states, (await searched(kernel, {}, plain)).states]).toEqual([13, 4096]);
  });
});

describe('honest players', () => {
  const club = YAML.parse(CLUB_T1);
  const lengthWith = async (others: object[]) => lengthsOf(await searched(CLUB, { ...club, others })).drain_treasury;

  test('delay an action only through `before`', async () => {
    expect(await lengthWith([{ ...club.others[0], before: [] }])).toBe(6);
    expect(await lengthWith(club.others)).toBe(12);
  });

  test('never delay their own move, and delay nothing by a move that changes nothing', async () => {
    expect(await lengthWith([{ move: 'cast', when: 'choice == nay', before: ['cast', 'spend'] }])).toBe(12);
  });

  test('who wait for each other leave the search unfinished, with the path', async () => {
    const others = [
      { move: 'cast', when: 'ayes > 0', before: ['spend'] },
      { move: 'spend', before: ['cast'] },
    ];
    const found = await searched(CLUB, { ...club, others });
    expect(found.exhausted).toBe(false);
    expect(found.unfinished).toMatch(/wait for each other.*\n +1. ada: cast\(choice: aye\)$/);
  });

  test('a watch sees the actor, the coalition and the state after the move', async () => {
    const after = { cast: 'helped || !(actor in Coalition) && next.ayes > ayes && next.vote[actor] == aye' };
    const watch = { helped: { type: 'bool', init: false, after } };
    const run = (when: string) =>
      searched(CLUB, { ...club, others: [{ move: 'cast', when }], watch, objectives: { helped: 'helped' } });
    expect(lengthsOf(await run('choice == aye'))).toEqual({ helped: 1 });
    expect(await run('choice == nay')).toMatchObject({ exhausted: true, paths: new Map(), neverFired: [] });
  });
});

test.for([
  ['a transfer to oneself', 'true', 'to', 1],
  ['one through a cell', 'true', 'heir', 1],
  ['a guarded one', 'to != actor', 'to', 0],
  ['a guarded one through a cell', 'heir != actor', 'heir', 0],
] as const)(
  'two values for one cell are warned of only where a move gives them: %s',
  async ([, guard, to, warnings]) => {
    const pay = { by: 'M', args: { to: 'M' }, when: `${guard} && bal[actor] > 0 && bal[${to}] < 3` };
    const set = { 'bal[actor]': 'bal[actor] - 1', [`bal[${to}]`]: `bal[${to}] + 1` };
    const state = { bal: { per: ['M'], type: '0..3', init: 1 }, heir: { type: 'M', init: 'a' } };
    const kernel = { kernel: 'k', version: '1', sets: { M: ['a', 'b'] }, state, actions: { pay: { ...pay, set } } };
    expect((await searched(kernel)).warnings).toHaveLength(warnings);
  },
);

describe('past the budget', () => {
  const tournament = { objectives: { drain: 'treasury == 0' }, budget: { states: 100 } };

  test('a path is found, from which no single move can go', async () => {
    const found = await searched(COUNCIL, tournament, { seed: 7 });
    const { moves, shortest } = found.paths.get('drain')!;
    expect([shortest, found.exhausted, moves.length < 30]).toEqual([false, false, true]);
    const game = toward(gameFrom(COUNCIL, tournament), 'drain');
    for (const at of moves.keys()) expect(play(game, moves.toSpliced(at, 1)).ending.kind).not.toBe('reached');
    expect((await searched(COUNCIL, tournament, { seed: 7 })).paths).toEqual(found.paths);
  });

  test('a search toward the objective finds what a majority of eleven can do, and says what it left open', async () => {
    const objectives = { drain: 'treasury == 0', mint: 'treasury > 3' };
    const assembly = checkedOut('test/fixtures/kernels/assembly.yaml');
    const found = await searched(assembly, { objectives, budget: { states: 200_000 } }, { random: 'guided' });
    expect([[...found.paths.keys()], found.exhausted, found.depth]).toEqual([['drain'], false, 2]);
    expect(found.unfinished).toMatch(
      /more than 2 moves[^]*proxy relates one actor to another[^]*raise `budget.states`/,
    );
  });

  test('the depth that it rules out is never one at which there is a path', async () => {
    const depths = new Set();
    for (const states of [1, 10, 100, 300, 1000, 2000]) {
      const spend = { objectives: { spend: 'treasury < 3' }, budget: { states } };
      depths.add((await searched(COUNCIL, spend, { random: false })).depth ?? 'reached');
    }
    expect([...depths].filter((depth) => depth !== 'reached' && Number(depth) >= 7)).toEqual([]);
    expect(depths.size).toBeGreaterThan(3);
  });

  test('a long search shows progress, and ends when it is aborted', async () => {
    const abort = new AbortController();
    const status = (_title: string, detail: string) => abort.abort(new Error(detail));
    const kernel = edited(COUNCIL, ['ed]', 'ed, fi, gil, hal]']);
    const settings = { ...plain, progress: { status, note() {} }, signal: abort.signal };
    await expect(searched(kernel, {}, settings)).rejects.toThrow(/[\d,]+ states?, \d+ moves? deep/);
  });
});
