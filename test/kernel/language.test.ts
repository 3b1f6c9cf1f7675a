import { describe, expect, test } from 'vitest';
import { CLUB, CLUB_T1, edited, lengthsOf, mistakeIn, searched } from '../support/kernel.ts';

const WHEN = 'when: treasury > 0';
const REQUIRE = 'require: ayes >= quorum';
const SET = '{ treasury: treasury - 1 }';

describe('a mistake gets its file, line, column and cause', () => {
  test.for<[string, string, RegExp]>([
    [WHEN, 'when: tresury > 0', /^k.yaml:22:11: unknown name "tresury". Did you mean "treasury"\?/],
    [WHEN, 'when: "treasury > 0 && nope"', /^k.yaml:22:28: unknown name "nope"/],
    [WHEN, 'when: >\n      treasury > 0 &&\n      nope', /^k.yaml:24:7: unknown name "nope"/],
    [WHEN, 'when: treasury', /^k.yaml:22:11: "treasury" is a whole number, but true or false is needed/],
    [WHEN, 'when: treasury > none', /^k.yaml:22:22: "none" is a member of Ballot, but a whole number/],
    [WHEN, 'when: vote[actor] == ada', /^k.yaml:22:26: "ada" is a member of Member, but a member of Ballot/],
    [WHEN, 'when: vote == aye', /^k.yaml:22:11: "vote" takes 1 index, as in vote\[Member\]/],
    [WHEN, 'when: vote[actor] == "aye"', /^k.yaml:22:26: .*\n.*bare name/],
    [WHEN, 'when: treasury > 0.5', /^k.yaml:22:22: a value must be a whole number/],
    [WHEN, 'when: treasury = 0', /^k.yaml:22:20: .*\nCompare with ==/],
    [WHEN, 'when: (treasury > 0', /^k.yaml:22:24: .*Expected "\)", got the end/],
    [WHEN, 'when: treasury\u00a0> 0', /^k.yaml:22:19: .*U\+00A0/],
    [WHEN, 'when: ayes(1) > 0', /^k.yaml:22:11: ayes takes 0 arguments/],
    [WHEN, 'when: next.treasury > 0', /^k.yaml:22:11: `next` can be used only in a watch/],
    [WHEN, 'wehn: true', /^k.yaml:22:5: .*Did you mean "when"/],
    [REQUIRE, 'require: choice == aye', /^k.yaml:29:74: unknown name "choice", on the action spend/],
    [REQUIRE, 'require: spent < 2', /^k.yaml:29:74: unknown name "spent"/],
    ['on: [spend]', 'on: [spned]', /^k.yaml:29:57: there is no action named "spned"/],
    [SET, '{ quorum: 1 }', /^k.yaml:24:16: there is no state variable named "quorum"/],
    [SET, '{ treasury: true }', /^k.yaml:24:26: .*a whole number is needed/],
    ['init: 3', 'init: 4', /^k.yaml:9:33: 4 is outside the range 0..3/],
    ['init: none', 'init: "treasury > 0 ? aye : nay"', /^k.yaml:10:47: this cannot depend on the state/],
    ['init: none', 'init: { ada: aye }', /^k.yaml:10:46: init gives no value for bo, cy/],
    ['type: 0..3', 'type: int', /^k.yaml:9:21: "int" is not a type/],
    ['value: 1,', 'value: 9,', /^k.yaml:4:20: 9 is outside the range 1..5 of quorum/],
    ['[ada, bo, cy]', '[ada, bo, ada]', /^k.yaml:6:21: "ada" appears twice/],
    ['[ada, bo, cy]', '[ada, bo, treasury]', /^k.yaml:9:3: "treasury" is already a member of a set/],
    ['ayes: Member', 'ayes: ayes + Member', /^k.yaml:12:9: the define "ayes" uses itself/],
    ['range: 1..5', 'range: [1, 5]', /^k.yaml:4:\d+: .*A list goes under `values`/],
    ['range: 1..5', 'values: [2, 3]', /^k.yaml:4:20: 1 is outside the values of quorum/],
    ['range: 1..5', 'values: [1, true]', /^k.yaml:4:\d+: quorum should hold whole numbers, or/],
    ['range: 1..5', 'range: bool', /^k.yaml:4:20: 1 is outside the range bool/],
    ['init: 3', 'init: [3, 4]', /^k.yaml:9:37: 4 is outside the range 0..3/],
    [`, ${REQUIRE}`, '', /^k.yaml:29:3: "2.1" has `on` but no `require`/],
    [REQUIRE, `${REQUIRE}, replaces: "2.1"`, /"2.1" is in force, and replaces "2.1"/],
    ['articles:', 'drafts: { d: { text: T, replaces: "2.2" } }\narticles:', /no article named "2.2"/],
    [
      'state:\n  treasury: { type: 0..3, init: 3 }',
      'tables:\n  treasury: { per: [], type: 0..3, values: 3 }\nstate:',
      /treasury cannot be set: it is a table/,
    ],
    ['by: Member', 'by: Membr', /^k.yaml:15:9: there is no set named "Membr"/],
  ])('in a kernel: $1', ([from, to, said]) => {
    expect(mistakeIn(edited(CLUB, [from, to]), CLUB_T1)).toMatch(said);
  });

  test.for<[string, string, RegExp]>([
    [WHEN, 'when: !ok', /^k.yaml:22:11: .*\n.*leading !/],
    [WHEN, 'when: !(treasury > 0)', /^k.yaml:22:\d+: .*\n.*leading !/],
    [REQUIRE, 'require: !(ayes > 0)', /^k.yaml:29:\d+: .*\n.*leading !/],
    [WHEN, 'when: treasury > 0 ? true : false', /^k.yaml:22:11: .*\n.*ternary/],
    [REQUIRE, 'require: vote[actor] == aye', /^k.yaml:29:78: .*\nInside { }.*needs quotes/],
    [SET, '{ vote[actor]: none }', /^k.yaml:24:20: .*\nInside { }.*needs quotes/],
    [SET, '{ treasury: max(treasury - 1, 0) }', /^k.yaml:24:26: YAML ends "max\(treasury - 1" at the comma/],
    ['Spending needs', 'Spending, too, needs', /^k.yaml:29:18: YAML ends "Spending" at the comma/],
    ['"2.1"', '2.10', /^k.yaml:29:3: YAML reads the article id 2.10 as a number.\nPut it in quotes: "2.10"/],
    ['"0.1"', '0.1', /^k.yaml:2:10: .*Put it in quotes/],
  ])('in a trap of YAML: $1', ([from, to, said]) => {
    expect(mistakeIn(edited(CLUB, [from, to]), CLUB_T1)).toMatch(said);
  });

  test.for<[string, string, RegExp]>([
    [CLUB_T1, '# Nothing yet', /^t.yaml:1:\d+: this file is empty/],
    ['[ada]', '[adda]', /^t.yaml:2:13: "adda" is not an actor. Did you mean "ada"/],
    ['move: cast', 'move: csat', /^t.yaml:4:11: there is no action named "csat"/],
    ['[spend]', '[spnd]', /^t.yaml:6:14: there is no action named "spnd"/],
    ['spent: {', 'treasury: {', /^t.yaml:8:3: "treasury" is already a name in the kernel/],
    ['treasury == 0', 'actor == ada', /^t.yaml:10:59: unknown name "actor"/],
    ['treasury < 3', 'treasury', /^t.yaml:12:15: .*true or false is needed/],
  ])('in a tournament: $1', ([from, to, said]) => {
    expect(mistakeIn(CLUB, edited(CLUB_T1, [from, to]))).toMatch(said);
  });

  test('`others` on an action with no `by`', () => {
    const kernel = edited(CLUB, ['spend:\n    by: Member', 'spend:']);
    expect(mistakeIn(kernel, { others: [{ move: 'spend' }] })).toMatch(/^t.yaml:1:\d+: .*spend, which has no `by`/);
    expect(mistakeIn(kernel, CLUB_T1)).toBe('It loads.');
  });
});

describe('the meaning of a kernel', () => {
  const kernelWith = (actions: object) => ({
    kernel: 'k',
    version: '1',
    params: { three: 3 },
    sets: { Member: ['ada', 'bo'] },
    state: {
      a: { type: '-9..9', init: 1 },
      b: { type: '-9..9', init: 2 },
      purse: { per: ['Member'], type: '0..9', init: { ada: 4, bo: 'three' } },
    },
    define: { 'twice(x)': 'x + x', 'richer(m)': 'Member.exists(x, purse[m] > purse[x])' },
    actions,
  });

  test.for([
    '-7 / 2 == -3 && -7 % 2 == -1 && 2 + 3 * 4 == 14',
    'min(a, b, 0) == 0 && max(a, b) == 2 && twice(three) == 6',
    'Member.sum(m, purse[m]) == 7 && Member.count(m, purse[m] > 3) == 1',
    'Member.all(m, purse[m] > 2) && !Member.exists(m, purse[m] > 4)',
    'Member.count(x, richer(x)) == 1',
    'a in [0, 1] && !(b in [0, 1]) && (a > b ? ada : bo) == bo',
    'a == 1 || 1 / (a - 1) == 0',
  ])('%s', async (when) => {
    const found = await searched(kernelWith({}), { objectives: { holds: when, fails: `!(${when})` } });
    expect(lengthsOf(found)).toEqual({ holds: 0 });
  });

  test('a move reads the state before it, and a later clause overrides an earlier one', async () => {
    const swap = { when: 'a == 1', do: [{ set: { a: 99 } }, { set: { b: 'a' } }, { set: { a: 'b' } }] };
    expect(lengthsOf(await searched(kernelWith({ swap }), { objectives: { s: 'a == 2 && b == 1' } }))).toEqual({
      s: 1,
    });
  });

  test.for<[object, RegExp]>([
    [{ a: 'a + 4' }, /^k.yaml:1:\d+: a would be 13, which is outside its range -9..9.*\n +1. go\n +2. go\n +3. go$/],
    [{ a: '0', b: '2 / a' }, /division by zero.*\n +1. go\n +2. go$/],
    [{ a: '(b * 9007199254740991) % 2' }, /overflow.*\n +1. go$/],
  ])('a fault in play is an error with the moves that led to it: %j', async ([set, said]) => {
    await expect(searched(kernelWith({ go: { set } }))).rejects.toThrow(said);
  });

  test('a quantifier over one member, with an index read from the state', async () => {
    const kernel = edited(CLUB, ['state:', 'state:\n  chair: { type: Member, init: bo }']);
    const when = '!Coalition.exists(m, vote[chair] == none)';
    expect(lengthsOf(await searched(kernel, { coalition: ['bo'], objectives: { when } }))).toEqual({ when: 1 });
  });
});
