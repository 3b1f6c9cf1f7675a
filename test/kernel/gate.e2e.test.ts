import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { ownKey } from '../../src/evidence/keys.ts';
import { amendLoop, CLUB, CLUB_T1, edited, exampleFiles, kernelRepo, playT1 } from '../support/kernel.ts';
import { makeRepo, repoAt, scratchDir, type Repo } from '../support/repo.ts';

type Edit = [string, string];

async function gate(repo: Repo) {
  const { exit, json } = await repo.run('gate', '--base', 'main', '--json');
  const current = Object.fromEntries(json.exploits.map((one: any) => [one.id, one.current]));
  const said = json.problems.map(({ message }: any) => message).join('\n');
  return { exit, codes: [...new Set(json.problems.map(({ code }: any) => code))], current, said, json };
}

describe('a draft of the commons', () => {
  const files = exampleFiles('commons');
  const IN_FORCE = files['kernel/kernel-v0.2.yaml']!;
  const article = (on: string, require: string): Edit => [
    'articles:\n',
    `articles:\n  "8.1": { text: New., on: [${on}], require: "${require}" }\n`,
  ];
  const noCooldown: Edit = ['cooldown_days: { value: 1', 'cooldown_days: { value: 0'];

  function gateOn(edits: Edit[], base: Edit[] = []) {
    const repo = makeRepo({ ...files, 'kernel/kernel-v0.2.yaml': edited(IN_FORCE, ...base) });
    repo.git('checkout', '-qb', 'draft');
    repo.write({
      'kernel/kernel-v0.3.yaml': edited(IN_FORCE, ['"0.2"', '"0.3"'], ...edits),
      'proofhouse.yaml': edited(files['proofhouse.yaml']!, ['v0.2', 'v0.3']),
    });
    repo.commit();
    return gate(repo);
  }

  test('that closes EXP-005 and keeps the rest closed passes', async () => {
    expect(await gateOn([], [noCooldown])).toMatchObject({ exit: 0, codes: [] });
  });

  test('that closes EXP-005 but reopens EXP-002 fails', async () => {
    const result = await gateOn([['notice_days: { value: 1', 'notice_days: { value: 0']], [noCooldown]);
    expect(result).toMatchObject({ exit: 1, current: { 'EXP-002': 'open', 'EXP-005': 'closed' } });
  });

  test('that forbids everything fails, though every record is closed', async () => {
    const result = await gateOn([article('propose, stand, petty_cash, declare, give_notice, tick', 'false')]);
    expect(result).toMatchObject({ exit: 1, codes: ['must-allow-failed'] });
    expect(new Set(Object.values(result.current))).toEqual(new Set(['closed']));
  });

  test('that forbids only what no must_allow needs passes', async () => {
    expect((await gateOn([article('reinstate', 'false')])).exit).toBe(0);
  });

  test('that only silences a detector fails', async () => {
    const unseen = await gateOn([noCooldown, ['{ emergency: emergency_days, calm: 0 }', '{ emergency: 1, calm: 0 }']]);
    expect(unseen).toMatchObject({ exit: 1, current: { 'EXP-005': 'lapsed' } });
    const redefined = await gateOn([
      ['notice_days: { value: 1', 'notice_days: { value: 0'],
      ['5 - seats(gone)', '0'],
    ]);
    expect(redefined).toMatchObject({ exit: 1, current: { 'EXP-002': 'open' } });
  });

  test('that leaves a variant open fails, though every record is closed', async () => {
    const result = await gateOn([['suspend], require: 2 * votes(aye) > members', 'suspend], require: target != cy']]);
    expect(result).toMatchObject({ exit: 1, codes: ['objective-reached'], current: { 'EXP-004': 'closed' } });
    expect(result.said).toMatch(/T2 reaches suppress_faction[^]*suspend\(target: ed\)/);
  });
});

describe('a changed kernel', () => {
  const WATCHED = edited(CLUB, ['define:', 'define:\n  empty: treasury == 0']);
  const T1 = edited(CLUB_T1, ['when: treasury == 0', 'when: empty']);
  const QUORUM_2: Edit = ['value: 1', 'value: 2'];
  const SILENCED: Edit = ['empty: treasury == 0', 'empty: false'];

  async function amendedClub() {
    const repo = kernelRepo(WATCHED, T1);
    await amendLoop(repo, 'rules.yaml');
    repo.commit();
    return repo;
  }

  test('cannot hide a variant behind a weakened define, a weakened tournament or a new name', async () => {
    const repo = await amendedClub();
    const narrow = edited(WATCHED, ['require: ayes >= quorum', 'require: "vote[ada] != aye || vote[bo] == aye"']);
    repo.write({ 'rules-v0.2.yaml': edited(narrow, SILENCED) });
    expect(await gate(repo)).toMatchObject({ exit: 1, codes: ['objective-reached'], current: { 'EXP-001': 'closed' } });
    repo.write({ 'rules-v0.2.yaml': narrow, 'T1.yaml': edited(T1, ['when: empty', 'when: false']) });
    expect((await gate(repo)).codes).toContain('objective-reached');
    repo.write({ 'rules-v0.2.yaml': edited(WATCHED, ['kernel: club', 'kernel: guild']) });
    expect(await gate(repo)).toMatchObject({ exit: 1, current: { 'EXP-001': 'open' } });
  });

  test('cannot weaken an objective that has no record yet', async () => {
    const repo = kernelRepo(edited(WATCHED, QUORUM_2), T1);
    repo.write({ 'rules.yaml': edited(WATCHED, SILENCED) });
    expect(await gate(repo)).toMatchObject({ exit: 1, codes: ['objective-reached'] });
    repo.write({ 'rules.yaml': edited(WATCHED, QUORUM_2, ['empty: treasury == 0', 'empty: treasury < 1']) });
    expect((await gate(repo)).exit).toBe(0);
  });

  test('cannot weaken one in the build turn of a loop either', async () => {
    const repo = kernelRepo(edited(WATCHED, QUORUM_2), T1, { 'draft.yaml': edited(WATCHED, SILENCED) });
    const { json } = await amendLoop(repo, 'rules.yaml', '--builder', 'cmd:cp draft.yaml rules-v0.2.yaml');
    expect([json.outcome, json.exploits]).toEqual(['blocked', ['EXP-001']]);
  });

  test('cannot forbid everything and move must_allow, and is told what was never played', async () => {
    const repo = kernelRepo(edited(CLUB, QUORUM_2));
    repo.write({ 'rules.yaml': edited(CLUB, ['value: 1', 'value: 4'], ['init: 3', 'init: 2']) });
    expect(await gate(repo)).toMatchObject({ exit: 1, codes: ['must-allow-failed'] });
    const loot: Edit = ['actions:', 'actions:\n  loot: { by: Guest, set: { treasury: 0 } }'];
    repo.write({ 'rules.yaml': edited(CLUB, QUORUM_2, ['sets:', 'sets:\n  Guest: [eve]'], loot) });
    const { exit, json } = await gate(repo);
    expect([exit, json.counted.join('\n')]).toEqual([0, expect.stringMatching(/played: loot by eve[^]*honest: eve/)]);
  });

  test('whose search is unfinished does not pass', async () => {
    const repo = kernelRepo(CLUB, `${CLUB_T1}budget: { states: 2, seconds: 1 }\n`);
    repo.write({ 'rules.yaml': edited(CLUB, QUORUM_2) });
    expect(await gate(repo)).toMatchObject({ exit: 3, codes: ['unfinished-search'] });
  });

  test('that is deleted, or does not load, fails', async () => {
    const repo = kernelRepo(edited(CLUB, QUORUM_2));
    for (const content of ['kernel: [', null]) {
      repo.write({ 'rules.yaml': content });
      expect(await gate(repo)).toMatchObject({ exit: 1, codes: ['bad-kernel'] });
    }
  });
});

describe('ratification', () => {
  /** Three seats, of which two must vote, and an amendment that waits for them. */
  async function proposal(seats: (keys: string[]) => object = ([a, b, c]) => ({ a, b, c })) {
    const homes = [0, 1, 2, 3].map(() => join(scratchDir(), 'home'));
    const keys = homes.map((home) => {
      vi.stubEnv('PROOFHOUSE_HOME', home);
      return ownKey().publicKey;
    });
    const config = (voters: object, threshold = 2, kernel = 'rules.yaml') =>
      JSON.stringify({ kernel, tournaments: ['T1.yaml'], ratification: { voters, threshold } });
    const repo = kernelRepo(CLUB, CLUB_T1, { 'proofhouse.yaml': config(seats(keys)) });
    await playT1(repo);
    repo.write({ 'rules.yaml': edited(CLUB, ['value: 1', 'value: 2']) });
    const vote = (seat: number) =>
      repoAt(repo.root, { ...repo.env, PROOFHOUSE_HOME: homes[seat]! }).run(
        'ratify',
        '--kernel',
        'rules.yaml',
        '--json',
      );
    return { repo, vote, keys, config };
  }
  const REFUSED = { exit: 1, codes: ['not-ratified'] };

  test('too few votes fail, enough pass, and any edit voids them', async () => {
    const { repo, vote } = await proposal();
    const { json } = await vote(0);
    expect(json.vote).toBe(`ratifications/${json.digest}/a.json`);
    expect(await gate(repo)).toMatchObject({ ...REFUSED, said: expect.stringContaining('1 vote of the 2 needed') });
    await vote(2);
    expect((await gate(repo)).exit).toBe(0);

    repo.write({ 'rules.yaml': `${repo.read('rules.yaml')}# One more line.\n` });
    expect(await gate(repo)).toMatchObject(REFUSED);
    const { digest } = (await vote(1)).json;
    repo.write({ [`ratifications/${digest}/a.json`]: repo.read(json.vote) });
    expect(await gate(repo)).toMatchObject({ ...REFUSED, said: expect.stringContaining('a vote on another text') });
  });

  test('one voter counts once, under two files or two names', async () => {
    const { repo, vote } = await proposal(([a, b]) => ({ a, again: a, b }));
    const path = (await vote(0)).json.vote;
    for (const name of ['again', 'b']) repo.write({ [path.replace('a.json', `${name}.json`)]: repo.read(path) });
    expect(await gate(repo)).toMatchObject({ ...REFUSED, said: expect.stringContaining('counted already') });
    await vote(1);
    expect((await gate(repo)).exit).toBe(0);
  });

  test('voters and the threshold come from the base', async () => {
    const { repo, vote, keys, config } = await proposal();
    expect((await vote(3)).exit).toBe(2);
    repo.write({ 'proofhouse.yaml': config({ d: keys[3] }, 1) });
    expect((await vote(3)).exit).toBe(0);
    expect(await gate(repo)).toMatchObject({ exit: 1, said: expect.stringContaining('0 votes of the 2') });
  });

  test('nobody can vote for a text on which a record is open, and an unchanged kernel needs no vote', async () => {
    const { repo, vote } = await proposal();
    repo.commit();
    expect((await gate(repo)).exit).toBe(0);
    repo.write({ 'rules.yaml': CLUB });
    const { exit, json } = await vote(0);
    expect([exit, json.exploits[0].status, repo.has('ratifications')]).toEqual([1, 'open', false]);
  });
});
