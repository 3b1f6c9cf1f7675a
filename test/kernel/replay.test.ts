import { describe, expect, test } from 'vitest';
import { editionOf } from '../../src/kernel/files.ts';
import { replayRecord } from '../../src/kernel/target.ts';
import { tryAttack } from '../../src/kernel/trials.ts';
import { CLUB, CLUB_T1, edited, exampleFiles, kernelRepo, playT1, searched, tournamentOf } from '../support/kernel.ts';
import { CLI, start } from '../support/repo.ts';

const article = (on: string, require: string): [string, string] => [
  'articles:\n',
  `articles:\n  "9": { text: New., on: [${on}], require: "${require}" }\n`,
];

async function replayed(kernel: string, tournament: string, ...edits: [string, string][]) {
  const [{ moves }] = (await searched(kernel, tournament)).paths.values() as any;
  const [trial] = tryAttack(editionOf(kernel, 'k.yaml').load(), [tournamentOf(tournament)], { moves });
  return replayRecord(trial as any, editionOf(edited(kernel, ...edits), 'k.yaml'));
}

describe('the status of a record', () => {
  test.for<[string, [string, string][], object]>([
    ['nothing changed', [], { status: 'open' }],
    ["an article stops an attacker's move", [['value: 1', 'value: 2']], { status: 'closed', cites: '2.1', move: 4 }],
    ['an article stops the last move', [article('spend', 'treasury > 1')], { status: 'closed', cites: '9', move: 12 }],
    ['a `when` fails', [['treasury > 0', 'treasury > 1']], { status: 'lapsed' }],
    ['an article stops an honest move', [article('cast', 'actor == ada')], { status: 'lapsed' }],
    ['the moves run out', [['treasury - 1', 'treasury']], { status: 'lapsed' }],
    ['a new argument has no default', [['Ballot }', 'Ballot, note: bool }']], { status: 'lapsed' }],
    [
      'a new argument has a default',
      [['Ballot }', 'Ballot, note: { type: bool, default: true } }']],
      { status: 'open' },
    ],
    ['the kernel does not load', [['ayes >=', 'eyes >=']], { status: 'error' }],
  ])('where %s', async ([, edits, expected]) => {
    expect(await replayed(CLUB, CLUB_T1, ...edits)).toMatchObject(expected);
  });

  test('is error where its objective no longer loads', async () => {
    expect(await replayed(CLUB, CLUB_T1, [CLUB, CLUB.replaceAll('treasury', 'funds')])).toMatchObject({
      status: 'error',
    });
  });

  test('stays open when a define or a parameter of its detector is weakened', async () => {
    const kernel = edited(CLUB, ['define:', 'define:\n  low: treasury <= floor'], ['params:', 'params:\n  floor: 0']);
    const tournament = edited(CLUB_T1, ['treasury == 0', 'low']);
    for (const edit of [
      ['treasury <= floor', 'false'],
      ['floor: 0', 'floor: -1'],
    ] as [string, string][])
      expect((await replayed(kernel, tournament, edit)).status).toBe('open');
  });

  test('is closed by the article that now grants an honest player a right, and lapsed by a changed `when`', async () => {
    const files = exampleFiles('token-governor');
    const [kernel, tournament] = [files['kernel/kernel-v0.1.yaml']!, files['configs/tournaments/T1.yaml']!];
    const granted = await replayed(kernel, tournament, ['veto_days: { value: 0', 'veto_days: { value: 1']);
    expect(granted).toMatchObject({ status: 'closed', cites: '2.2', move: 13 });
    const impossible = edited(
      kernel,
      ['Guardian\n    when: phase == queued', 'Guardian\n    when: false'],
      ['age < veto_days', 'true'],
    );
    expect((await replayed(impossible, tournament, ['when: false', 'when: phase == queued'])).status).toBe('lapsed');
  });
});

test('replay, the generated test and the changelog follow a repair by hand', async () => {
  const fixed = edited(CLUB, ['value: 1', 'value: 2'], ['"0.1"', '"0.2"']);
  const repo = kernelRepo(CLUB, CLUB_T1, { 'draft.yaml': fixed });
  await playT1(repo);
  repo.commit();
  const replay = async (...flags: string[]) => {
    const { exit, json } = await repo.run('replay', '--exploit', 'EXP-001', '--json', ...flags);
    return [exit, json.status, json.cites];
  };
  const generated = async () =>
    (
      await start([process.execPath, '--test', 'tests/regression/exp-001.test.mjs'], repo.root, {
        ...repo.env,
        PROOFHOUSE_BIN: CLI,
      }).done
    ).exit;

  expect(await replay()).toEqual([1, 'open', undefined]);
  expect(await replay('--kernel', 'draft.yaml')).toEqual([0, 'closed', '2.1']);
  expect(await generated()).toBe(1);

  repo.write({ 'proofhouse.yaml': 'kernel: draft.yaml\n', 'rules.yaml': null });
  expect(await replay('--at', 'HEAD')).toEqual([1, 'open', undefined]);
  expect(await generated()).toBe(0);
  await repo.run('generate-tests');
  expect(repo.read('CHANGELOG.md')).toContain('EXP-001 closed by version 0.2, article 2.1');
  expect((await repo.run('ledger', 'verify', '--strict')).exit).toBe(0);
});
