import { beforeEach, expect, test, vi } from 'vitest';
import { Examiner } from '../../src/kernel/examiner.ts';
import { editionOf } from '../../src/kernel/files.ts';
import { replayRecord } from '../../src/kernel/target.ts';
import { tryAttack } from '../../src/kernel/trials.ts';
import { edited, tournamentOf, watcher } from '../support/kernel.ts';
import { scratchDir } from '../support/repo.ts';

beforeEach(() => void vi.stubEnv('PROOFHOUSE_HOME', scratchDir()));

type Edit = [string, string];

const KERNEL = `kernel: till
version: "1"
params: { least: 2, cap: { value: 3, range: 0..3 }, alarm: { value: 3, range: 3..4 } }
sets: { Staff: [al, bo], Outsider: [bo], Insider: [al] }
state:
  paid: { type: 0..5, init: 0 }
  got: { per: [Staff], type: bool, init: false }
  lost: { type: -9..5, init: 0 }
define:
  works: paid >= least
actions:
  pay: { by: Staff, when: paid < 5, set: { paid: paid + 1 } }
  take: { by: Staff, set: { "got[actor]": true } }
  lose: { when: lost < 5 && paid == 0, set: { lost: lost + 1, paid: 1 } }
articles:
  a: { text: Cap., on: [pay], require: paid < cap }
  b: { text: Keys., on: [take], require: actor in Insider }
`;
const TOURNAMENT = `objectives:
  leak: Staff.exists(s, s in Outsider && got[s])
  stranger: Staff.exists(s, !(s in Insider) && got[s])
  overpaid: paid > alarm
  ruin: lost > 1
must_allow:
  works: works
  keys: Insider.all(s, got[s])
`;
const FORBID: Edit = ['paid < cap', 'false'];
const ANYONE: Edit = ['actor in Insider', 'true'];

/** What fails on the edited kernel, as an amendment of the first. */
async function failing(edits: Edit[], tournament = TOURNAMENT) {
  const start = editionOf(KERNEL, 'k.yaml');
  const examiner = new Examiner({
    tournaments: () => [tournamentOf(tournament)],
    start: () => start,
    settings: watcher,
  });
  const edition = editionOf(edited(KERNEL, ...edits), 'next.yaml');
  const results = [...(await examiner.guard(edition)), await examiner.searchEvidence(edition)];
  return results
    .filter((one) => ('status' in one ? one.status !== 'passed' : one.result !== 'held'))
    .map(({ observed }) => observed)
    .join('\n');
}

test.for<[string, Edit[], RegExp]>([
  ['a define', [FORBID, ['paid >= least', 'got[al]']], /meaning that it had on version 1, works cannot/],
  ['a fixed parameter', [FORBID, ['least: 2', 'least: 1']], /meaning that it had on version 1, works cannot/],
  [
    'a set',
    [
      ['actor in Insider', 'actor == al && false'],
      ['Insider: [al]', 'Insider: [bo]'],
    ],
    /keys cannot/,
  ],
  [
    'an init that satisfies it',
    [
      ['paid < cap', 'paid < 2'],
      ['5, init: 0', '5, init: 2'],
    ],
    /holds at the start/,
  ],
  [
    'an init that skips a step',
    [
      ['paid < cap', 'paid == 1'],
      ['5, init: 0', '5, init: 1'],
      ['paid: 1 }', 'paid: 0 }'],
    ],
    /from its `init`/,
  ],
  ['a define that is always true', [['paid >= least', 'true']], /holds at the start/],
])('must_allow cannot be moved by %s', async ([, edits, said]) => {
  expect(await failing(edits)).toMatch(said);
});

test.for<[string, Edit[], RegExp]>([
  ['a member taken out of a set', [ANYONE, ['Outsider: [bo]', 'Outsider: [nobody]']], /as it was\): leak is/],
  ['a member put into a set', [['Insider: [al]', 'Insider: [al, bo]']], /as it was\): stranger is/],
  [
    'a wider range',
    [
      ['paid < cap', 'true'],
      ['3, range: 3..4', '9, range: 3..9'],
    ],
    /as it was\): overpaid is/,
  ],
  [
    'an init',
    [
      ['lost + 1', 'lost + 2'],
      ['-9..5, init: 0', '-9..5, init: -9'],
    ],
    /as it was\): ruin is/,
  ],
  [
    'a define in place of a variable',
    [
      ['  lost: {', '  gone: {'],
      ['lost < 5', 'gone < 4'],
      ['lost: lost + 1', 'gone: gone + 2'],
      ['define:', 'define:\n  lost: 0'],
    ],
    /earlier meaning of ruin in t does not fit/,
  ],
])('an objective cannot be silenced by %s', async ([, edits, said]) => {
  expect(await failing(edits)).toMatch(said);
});

test.for<[string, Edit[], string?]>([
  [
    'a new insider',
    [
      ['[al, bo]', '[al, bo, cy]'],
      ['Insider: [al]', 'Insider: [al, cy]'],
    ],
  ],
  [
    'a member who leaves',
    [
      ['[al, bo]', '[al]'],
      ['Outsider: [bo]', 'Outsider: [nobody], Former: [bo]'],
    ],
  ],
  ['a define split in two', [['works: paid >= least', 'works: enough\n  enough: paid >= least']]],
  [
    'a tuned alarm',
    [
      ['paid < cap', 'paid < 4'],
      ['3, range: 3..4', '4, range: 3..4'],
    ],
  ],
  ['another init', [['5, init: 0', '5, init: 1']]],
  [
    'a new meaning under a new name',
    [FORBID, ['works: paid >= least', 'works_now: paid >= 1']],
    edited(TOURNAMENT, ['works: works', 'works: works_now']),
  ],
])('%s is no such trick', async ([, edits, tournament]) => {
  expect(await failing(edits, tournament)).toBe('');
});

test('a record keeps a set that only its objective uses', () => {
  const open = edited(KERNEL, ANYONE);
  const attack = { objective: 'leak', moves: [{ action: 'take', actor: 'bo' }] };
  const [record] = tryAttack(editionOf(open, 'k.yaml').load(), [tournamentOf(TOURNAMENT)], attack);
  const silenced = editionOf(edited(open, ['Outsider: [bo]', 'Outsider: [nobody]']), 'k.yaml');
  expect(replayRecord(record as any, silenced).status).toBe('open');
});
