// Amendments as a user meets them: rights, the choice, records of every closed path, reports and the gate.
import { describe, expect, test } from 'vitest';
import * as YAML from 'yaml';
import { amendLoop, checkedOut, CLUB, CLUB_T1, edited, kernelRepo, playT1 } from '../support/kernel.ts';
import { recordsOf } from '../support/loop.ts';

const [BUILD, BUILD_T, NOUNS, NOUNS_T] = ['buildfinance', 'nouns'].flatMap((name) =>
  ['kernels', 'tournaments'].map((dir) => checkedOut(`test/fixtures/${dir}/${name}.yaml`)),
) as [string, string, string, string];
const QUORUM_2 = edited(CLUB, ['value: 1', 'value: 2']);
const ANYONE = edited(CLUB_T1, ['[ada]', '{ any: 1, of: Member }']);
const withDrafts = (kernel: string, drafts: object) => `${kernel}${YAML.stringify({ drafts })}`;
const loop = async (kernel: string, tournament = CLUB_T1, ...flags: string[]) => {
  const repo = kernelRepo(kernel, tournament);
  return { repo, ...(await amendLoop(repo, 'rules.yaml', ...flags)).json };
};
const changesOf = (amendments) => amendments.map(({ changes }) => changes);

describe('a right that must survive', () => {
  test('rules out the draft after which one move stops every grant', async () => {
    const { repo, outcome, amendments } = await loop(BUILD, BUILD_T);
    expect([outcome, changesOf(amendments)]).toEqual(['clean', ['adopt 6', 'quorum 5 → 26', 'propose_min 1 → 26']]);
    expect(amendments[1]).toMatchObject({
      written: false,
      coalition: ['team'],
      values: [
        { name: 'quorum', defeatedAt: 25 },
        { name: 'stake[raider]', defeatedAt: 5 },
      ],
    });
    expect(repo.read('reports/T1.md')).toMatch(/EXP-001[^]*Amendment: adopt 6[^]*Also works: quorum/);
    expect((await repo.run('gate', '--full')).exit).toBe(0);
  });

  test('is named, with the dead end, where it stands in the way', async () => {
    const fixed = BUILD.replace(/\{ value: (\d+), range: .*/g, '$1').replace(/ {2}"6".*\n/, '');
    const { outcome, reason } = await loop(fixed, BUILD_T);
    expect(outcome).toBe('blocked');
    expect(reason).toMatch(/adopt 5: T1 must always allow pay_a_grant by team, crowd alone, .* after raider: mute_bot/);
  });

  test('is kept by a minority alone, or the loop is blocked', async () => {
    const kept = await loop(NOUNS, NOUNS_T);
    expect([kept.outcome, kept.amendments[0].changes]).toEqual(['clean', 'fork_pct 20 → 29']);
    const small = edited(NOUNS, ['minority: 6, majority: 14', 'minority: 5, majority: 15'])
      .replace(/\{ value: ([70]), range: .*/g, '$1')
      .replace(/drafts:[^]*/, '');
    const lost = await loop(small, edited(NOUNS_T, ['[minority] }', '[minority], always: true }']));
    expect([lost.outcome, lost.reason]).toEqual(['blocked', expect.stringContaining('minority_can_leave by minority')]);
  });

  test('is mended where nothing else is wrong', async () => {
    const tournament = 'must_allow: { pay: { when: treasury < 3, by: [bo, cy] } }\nobjectives: { never: false }\n';
    const { outcome, amendments } = await loop(edited(CLUB, ['value: 1', 'value: 3']), tournament);
    expect([outcome, changesOf(amendments)]).toEqual(['clean', ['quorum 3 → 2']]);
  });
});

describe('the choice', () => {
  const second = { text: 'Two ayes.', on: ['spend'], require: 'ayes > Member.count(m, vote[m] == nay) && ayes > 0' };

  test('passes over four ayes of three, though the bill can be paid another way', async () => {
    const kernel = edited(
      CLUB,
      ['range: 1..5', 'values: [1, 4]'],
      ['articles:', '  levy: { when: treasury == 3, set: { treasury: 2 } }\narticles:'],
    );
    const { amendments } = await loop(withDrafts(kernel, { majority: second }));
    expect(amendments).toMatchObject([
      {
        changes: 'adopt majority',
        written: true,
        dead: ['article 2.1, which no longer decides anything'],
        coalition: ['ada', 'bo'],
        withstands: 1,
      },
      { changes: 'quorum 1 → 4', dead: ['the action spend, which nobody can take'] },
    ]);
  });

  test('points out a draft that names a member, which `any` refuses', async () => {
    const ban = { text: 'Not on her vote.', on: ['spend'], require: 'vote[ada] != aye' };
    const kernel = withDrafts(edited(CLUB, ['{ value: 1, range: 1..5 }', '1']), { ban });
    const { repo, outcome, reason } = await loop(kernel);
    expect([outcome, reason]).toEqual(['clean', expect.stringContaining('Article ban names ada')]);
    expect((await repo.run('gate')).stdout).toContain('Article ban names ada');
    expect((await loop(kernel, ANYONE)).outcome).toBe('blocked');
  });

  test('closes a capture by anyone, and its record names one coalition', async () => {
    const { repo, outcome, amendments } = await loop(CLUB, ANYONE);
    expect([outcome, amendments[0].changes]).toEqual(['clean', 'quorum 1 → 2']);
    expect(JSON.parse(repo.read('exploits/EXP-001.json')).detector.coalition).toEqual(['ada']);
    expect((await repo.run('gate', '--full')).exit).toBe(0);
  });

  test('may replace an article, whose comment goes with it', async () => {
    const strict = edited(
      CLUB,
      ['{ value: 1, range: 1..5 }', '1'],
      ['ayes >= quorum', 'ayes == quorum'],
      ['  "2.1"', '  # Old.\n  "2.1"'],
    );
    const drafts = { '2.2': { ...second, replaces: '2.1' }, '2.3': { ...second, require: 'false', replaces: '2.1' } };
    const { repo, amendments } = await loop(withDrafts(strict, drafts));
    expect(changesOf(amendments)).toEqual(['adopt 2.2 in place of 2.1']);
    expect(Object.keys(YAML.parse(repo.read('rules-v0.2.yaml')).articles)).toEqual(['2.2']);
    expect(repo.read('rules-v0.2.yaml')).not.toContain('# Old.');
  });

  test.for([
    ['{ value: false, range: bool }', 'ayes >= (quorum ? 2 : 1)', 'false → true'],
    ['{ value: aye, values: [aye, none] }', 'ayes >= (quorum == none ? 2 : 1)', 'aye → none'],
    ['{ value: 10, values: [10, 60, 100] }', '100 * ayes >= quorum * size(Member)', '10 → 60'],
  ])('tunes %s', async ([param, require, change]) => {
    const kernel = edited(CLUB, ['{ value: 1, range: 1..5 }', param!], ['ayes >= quorum', `"${require}"`]);
    const { outcome, amendments } = await loop(kernel);
    expect([outcome, amendments[0].changes]).toEqual(['clean', `quorum ${change}`]);
  });
});

test('undoing any one change of an amendment reopens a record', async () => {
  const kernel = edited(
    CLUB,
    ['sets:', '  late: { value: 1, range: 1..3 }\nsets:'],
    [
      'articles:',
      '  sweep: { when: treasury == 2 && vote[ada] == nay, set: { treasury: 0 } }\narticles:\n  "3": { text: T, on: [sweep], require: late == 1 }',
    ],
    ['treasury == 2 && vote[ada] == nay', '"treasury > 0 && vote[ada] == nay"'],
  );
  const { repo, outcome } = await loop(kernel);
  expect(outcome).toBe('clean');
  for (const name of ['quorum', 'late']) {
    repo.write({ 'undone.yaml': edited(repo.read('rules-v0.2.yaml'), [`${name}: { value: 2`, `${name}: { value: 1`]) });
    const exits = [];
    for (const record of recordsOf(repo))
      exits.push((await repo.run('replay', '--exploit', `exploits/${record}`, '--kernel', 'undone.yaml')).exit);
    expect(exits, name).toContain(1);
  }
});

test('a capture from another first state is found, recorded from there and closed', async () => {
  const kernel = edited(
    CLUB,
    [
      'state:',
      'tables:\n  weight: { per: [Member], type: 0..2, values: { ada: 1, bo: 1, cy: 2 } }\nstate:\n  rush: { type: bool, init: [false, true] }',
    ],
    ['ayes >= quorum', '"Member.sum(m, vote[m] == aye ? weight[m] : 0) >= (rush ? quorum : 2)"'],
    ['articles:', 'articles:\n  "1": The club is for rowing.'],
  );
  const repo = kernelRepo(kernel);
  const { objectives } = (await playT1(repo)).json;
  expect([objectives.drain_treasury.length, objectives.drain_treasury.timeline[0].step]).toEqual([
    12,
    'starting with rush: true',
  ]);
  const { json } = await amendLoop(repo, 'rules.yaml');
  expect([json.outcome, json.amendments[0].coalition]).toEqual(['clean', ['cy']]);
  expect(json.stopEvidence.observed).toContain('only prose stop nobody: 1');
});

describe('what the built-in builder cannot do is said', () => {
  test('read --stop or --constraint', async () => {
    const flags = ['--rounds', '3', '--stop', 'The quorum is 3', '--constraint', 'Keep the quorum', '--verbose'];
    const { stdout } = await kernelRepo().run('loop', 'Close it', '--kernel', 'rules.yaml', ...flags);
    expect(stdout).toMatch(/cannot read --stop[^]*cannot read --constraint/);
    expect(stdout).not.toContain('The quorum is 3');
    expect((await loop(CLUB)).notes.join()).not.toContain('--constraint');
  });

  test('close a path by a test that is in no article', async () => {
    const kernel = edited(
      CLUB,
      ['when: treasury > 0', 'when: treasury > 0 && ayes >= quorum'],
      ['require: ayes >= quorum', 'require: true'],
    );
    expect((await loop(kernel)).reason).toMatch(/quorum 1 → 2.*lapses.*into an article/);
  });

  test('close an objective that holds at the start, which gets no record', async () => {
    const repo = kernelRepo(CLUB, edited(CLUB_T1, ['treasury == 0', 'treasury == 3']));
    const { json } = await playT1(repo);
    expect([json.verdict, json.warnings]).toEqual(['broke', [expect.stringContaining('holds before any move')]]);
    expect((await amendLoop(repo, 'rules.yaml')).json.reason).toContain('holds before any move');
    expect(repo.has('exploits/EXP-001.json')).toBe(false);
  });
});

test('a loop calls no search held that reached a recorded objective', async () => {
  const repo = kernelRepo();
  await playT1(repo);
  const [first] = (await amendLoop(repo, 'rules.yaml')).json.rounds;
  expect(first.attacks.filter(({ category }) => category !== 'smoke').map(({ result }) => result)).toEqual(['broke']);
});

test('trying a draft leaves the report of a record as it is', async () => {
  const repo = kernelRepo(CLUB, CLUB_T1, { 'draft.yaml': QUORUM_2 });
  await playT1(repo);
  const report = repo.read('reports/T1.md');
  for (const flags of [['--no-record'], []])
    expect((await playT1(repo, '--kernel', 'draft.yaml', ...flags)).json.report).toBe('reports/T1.draft.md');
  expect((await playT1(repo, '--no-record')).json.report).toBe('reports/T1.md');
  expect(repo.read('reports/T1.md')).toBe(report);
});

test('gate --full plays the tournaments of an unchanged kernel, but for an accepted record', async () => {
  const repo = kernelRepo();
  expect([(await repo.run('gate')).exit, (await repo.run('gate', '--full')).exit]).toEqual([0, 1]);
  await playT1(repo);
  const until = new Date(Date.now() + 7 * 86_400_000).toISOString().slice(0, 10);
  await repo.run('ledger', 'accept', 'EXP-001', '--until', until, '--reason', 'The vote is next week');
  repo.commit();
  expect((await repo.run('gate', '--full')).exit).toBe(0);
  expect((await kernelRepo(QUORUM_2).run('gate', '--full')).exit).toBe(0);
});

describe('the gate plays what an objective meant before', () => {
  const weighted = edited(
    QUORUM_2,
    [
      'state:',
      'tables:\n  weight: { per: [Member], type: 0..2, values: { ada: 1, bo: 1, cy: 1 } }\nstate:\n  rush: { type: bool, init: [false, true] }',
    ],
    ['Member.count(m, vote[m] == aye)', '"Member.sum(m, vote[m] == aye ? weight[m] : 0)"'],
  );
  const watch = 'watch:\n  thin: { type: bool, init: false, after: { spend: thin || ayes < 2 } }';
  const gateOn = async (base: string, edit: [string, string]) => {
    const repo = kernelRepo(base, edited(CLUB_T1, ['treasury == 0', 'thin'], ['watch:', watch]));
    repo.write({ 'rules.yaml': edited(base, edit) });
    return (await repo.run('gate', '--json')).json.problems.map(({ code }) => code);
  };

  test('a table was changed', async () => {
    expect(await gateOn(weighted, ['ada: 1', 'ada: 2'])).toEqual(['objective-reached']);
    expect(await gateOn(weighted, ['cy: 1', 'cy: 0'])).toEqual([]);
  });

  test('a first state was dropped', async () => {
    const hasty = edited(weighted, ['ayes >= quorum', 'rush || ayes >= quorum']);
    expect(await gateOn(hasty, ['[false, true]', 'false'])).toEqual(['objective-reached']);
    expect(await gateOn(weighted, ['[false, true]', 'false'])).toEqual([]);
  });
});

test('of two amendments with one change, the one that takes a larger coalition to defeat is written', async () => {
  const all = {
    text: 'All agree.',
    on: ['spend'],
    require: 'Member.all(m, vote[m] != nay) && (ayes == 0 || ayes == 3)',
  };
  const { amendments } = await loop(withDrafts(CLUB, { all }));
  expect(amendments.map(({ changes, withstands }) => [changes, withstands])).toEqual([
    ['adopt all', 2],
    ['quorum 1 → 2', 1],
  ]);
});

test('a right that holds at the start is warned of, unless it must always hold', async () => {
  const rights = 'must_allow: { idle: treasury == 3, lasting: { when: treasury == 3, always: true } }\n';
  const { warnings } = (await playT1(kernelRepo(CLUB, rights))).json;
  expect(warnings).toEqual([expect.stringContaining('idle holds before any move')]);
});
