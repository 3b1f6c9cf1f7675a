// A kernel is data, however it is written.
import { describe, expect, test } from 'vitest';
import * as YAML from 'yaml';
import {
  checkedOut,
  CLUB,
  CLUB_T1,
  edited,
  kernelRepo,
  lengthsOf,
  mistakeIn,
  playT1,
  searched,
} from '../support/kernel.ts';

const PAYLOADS = [
  'process.exit(9)',
  '");process.exit(9);("',
  "');process.exit(9);('",
  '${process.exit(9)}',
  '*/process.exit(9)/*',
  'x\nprocess.exit(9)',
  'x\u2028process.exit(9)',
  'constructor.constructor("process.exit(9)")()',
  'treasury.constructor',
  '__proto__',
];

/** Every copy of a document in which one key or one value is replaced. */
function* variants(value: any, text: string): Generator {
  if (typeof value !== 'object') return yield text;
  for (const key of Object.keys(value)) {
    const entries = Object.entries(value);
    const rebuilt = (entry: unknown[]) => {
      const all = entries.map((old) => (old[0] === key ? entry : old));
      return Array.isArray(value) ? all.map(([, item]) => item) : Object.fromEntries(all);
    };
    if (!Array.isArray(value)) yield rebuilt([text, value[key]]);
    for (const inner of variants(value[key], text)) yield rebuilt([key, inner]);
  }
}

describe('no code runs', () => {
  test.for(PAYLOADS)('with %j in any place, a kernel is refused or plays as before', async (payload) => {
    const [kernel, tournament] = [YAML.parse(CLUB), YAML.parse(CLUB_T1)];
    const pairs = [
      ...[...variants(kernel, payload)].map((changed) => [changed, tournament]),
      ...[...variants(tournament, payload)].map((changed) => [kernel, changed]),
    ] as [object, object][];
    const outcomes = new Set();
    for (const pair of pairs) {
      const played = searched(...pair).then((found) => Object.values(lengthsOf(found)).join());
      outcomes.add(await played.catch((error) => (/^[kt]\.yaml:\d+:\d+: /.test(error.message) ? 'refused' : error)));
    }
    expect(outcomes).toEqual(new Set(['refused', '12']));
  });

  test.for(['constructor', 'toString', 'hasOwnProperty', 'process', 'eval', 'this', 'undefined', 'fault', 'out', 'w0'])(
    'a name that JavaScript or the generated code uses is a name like any other: %s',
    async (name) => {
      for (const word of [
        'treasury',
        'quorum',
        'ayes',
        'Member',
        'nay',
        'choice',
        'spend',
        'spent',
        'drain_treasury',
      ]) {
        const [kernel, tournament] = [CLUB, CLUB_T1].map((text) =>
          text.replace(new RegExp(`\\b${word}\\b`, 'g'), name),
        );
        expect(Object.values(lengthsOf(await searched(kernel!, tournament))), word).toEqual([12]);
      }
    },
  );

  test('a tournament cannot name its report into another folder', () => {
    expect(mistakeIn(CLUB, edited(CLUB_T1, ['T1', '../README']))).toMatch(/^t.yaml:1:13: tournament should be made of/);
  });

  test('text stays text on the terminal and in the report', async () => {
    const text = JSON.stringify('<img src=x onerror=alert(1)> | \u001b[2J\n# Heading');
    const repo = kernelRepo(CLUB, edited(CLUB_T1, ['The treasury is emptied.', text]));
    const { exit, stdout } = await repo.run('tournament', '--config', 'T1.yaml');
    expect([exit, stdout.includes('\u001b')]).toEqual([1, false]);
    expect(repo.read('reports/T1.md')).not.toMatch(/(?<!\\)<img|^# Heading/m);
  });
});

describe('a kernel that is too large is refused, with the limit', () => {
  const names = (size: number) => Array.from({ length: size }, (_, at) => `m${at}`);
  const kernelWith = (parts: object) => ({ kernel: 'k', version: '1', sets: { S: names(200) }, actions: {}, ...parts });
  const doubling = Object.fromEntries(
    names(60).map((name, at) => [name.replace('m', 'd'), at ? `d${at - 1} + d${at - 1}` : '1']),
  );

  test.for<[string, object]>([
    ['2,048 entries in one map', { define: Object.fromEntries(names(20_000).map((name) => [name, 1])) }],
    ['2,048 members in all sets', { sets: Object.fromEntries(names(9).map((name) => [`S${name}`, names(256)])) }],
    ['256 members in a set', { sets: { S: names(257) } }],
    ['2,147,483,648 values in a range', { state: { x: { type: '0..99999999999', init: 0 } } }],
    ['4,096 cells of state', { state: { x: { per: ['S', 'S', 'S', 'S', 'S'], type: 'bool', init: false } } }],
    ['20,000 possible moves', { actions: { go: { args: { a: '0..1000000000' } } } }],
    ['300,000 operations', { define: doubling }],
    ['2,000,000 operations', { define: { d: 'S.all(a, S.all(b, S.all(c, S.all(e, true))))' } }],
    ['2,000,000 operations', { actions: { go: { do: [{ for: { i: '0..1000000000' }, set: {} }] } } }],
    ['400 levels of nesting', { define: { d: Array(1000).fill('1').join(' + ') } }],
    ['', { define: { d: `${'('.repeat(50_000)}1${')'.repeat(50_000)}` } }],
    ['2 MiB', { define: { d: `1${' '.repeat(3_000_000)}` } }],
  ])('%s', ([limit, parts]) => {
    expect(mistakeIn(kernelWith(parts))).toMatch(new RegExp(`limit (of )?${limit}`));
  });

  test('one at the limits is searched', async () => {
    const state = { x: { per: ['S', '1..16'], type: 'bool', init: false } };
    const actions = { go: { by: 'S', set: { 'x[actor][16]': true } } };
    const objectives = { two: 'S.count(m, x[m][16]) == 2' };
    const found = await searched(kernelWith({ sets: { S: names(256) }, state, actions }), { objectives });
    expect(lengthsOf(found)).toEqual({ two: 2 });
  });
});

describe('a search that is cut short is unfinished, never safe', () => {
  const council = checkedOut('bench/council/council.yaml');
  const play = (budget: object, goals: object = { objectives: { never: 'members == 0' } }) =>
    playT1(kernelRepo(council, JSON.stringify({ ...goals, budget: { seconds: 8, ...budget } })), '--no-symmetry');

  test.for<[object, string]>([
    [{ states: 1000 }, 'passed its budget of 1,000 states'],
    [{ seconds: 0.05 }, 'passed its budget of 0.05 seconds'],
    [{ megabytes: 1 }, 'ran out of memory'],
  ])('%j', async ([budget, cause]) => {
    const { exit, json } = await play(budget);
    expect([exit, json.verdict, json.complete]).toEqual([3, 'unfinished', false]);
    expect(json.objectives.never).toMatchObject({ reached: false, status: 'unfinished' });
    expect(json.unfinished).toContain(cause);
  });

  test('with room to end, it is safe', async () => {
    const { exit, json } = await playT1(kernelRepo(council, 'objectives: { never: members == 0 }'));
    expect([exit, json.complete, json.objectives.never.status]).toEqual([0, true, 'unreachable']);
  });

  test('a must_allow that was not shown is no pass', async () => {
    const { exit, json } = await play({ states: 1000 }, { coalition: [], must_allow: { empty: 'members == 0' } });
    expect([exit, json.exhausted, json.mustAllow.empty.status]).toEqual([3, true, 'unavailable']);
  });
});
