import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLUB, CLUB_T1, edited, kernelRepo, playT1 } from '../support/kernel.ts';
import { attacking, recordsOf, replying, scripted } from '../support/loop.ts';

const QUORUM_2 = edited(CLUB, ['value: 1', 'value: 2']);
const cast = (actor: string, choice: string) => ({ action: 'cast', actor, args: { choice } });
const PAYMENT = [cast('ada', 'aye'), cast('bo', 'nay'), cast('cy', 'nay'), { action: 'spend', actor: 'ada' }];
const DRAIN = [...PAYMENT, ...PAYMENT, ...PAYMENT];

describe('tournament', () => {
  test('records a capture once, with its test, its changelog line and a report of each move', async () => {
    const repo = kernelRepo();
    const { exit, json } = await playT1(repo);
    expect([exit, json.complete]).toEqual([1, true]);
    expect(json.objectives.drain_treasury).toMatchObject({ reached: true, length: 12, exploit: 'EXP-001' });
    expect(repo.read('reports/T1.md')).toMatch(/EXP-001[^]*\| 12 \| ada: spend \| treasury: 1 → 0/);
    expect(repo.read('CHANGELOG.md')).toContain('EXP-001 open');
    expect(repo.has('tests/regression/exp-001.test.mjs')).toBe(true);
    expect(JSON.parse(readFileSync(json.receipt, 'utf8')).dsseEnvelope.signatures).toHaveLength(1);

    const again = await repo.run('run', '--config', 'T1.yaml', '--no-symmetry', '--json');
    expect([again.json.objectives.drain_treasury.exploit, recordsOf(repo)]).toEqual(['EXP-001', ['EXP-001.json']]);
  });

  test('--no-record writes only the report, and never over a file of the user', async () => {
    const repo = kernelRepo();
    expect((await playT1(repo, '--no-record')).json.objectives.drain_treasury.exploit).toBeUndefined();
    expect(repo.git('status', '--porcelain', '-uall')).toBe('?? reports/T1.md');
    repo.write({ 'reports/T1.md': 'My notes\n' });
    expect((await playT1(repo, '--no-record')).stderr).toContain('left alone');
    expect(repo.read('reports/T1.md')).toBe('My notes\n');
  });

  test('"none found" says what it assumed, and which actions never fired', async () => {
    const repo = kernelRepo(CLUB, CLUB_T1, { 'next.yaml': QUORUM_2 });
    const { exit, stdout } = await repo.run('tournament', '--config', 'T1.yaml', '--kernel', 'next.yaml');
    expect(exit).toBe(0);
    expect(stdout).toMatch(/none found[^]*The others \(bo, cy\) only cast when choice == nay[^]*never fired: spend/);
  });

  test('a quorum that nobody can meet breaks must_allow', async () => {
    const { exit, json } = await playT1(kernelRepo(edited(CLUB, ['value: 1', 'value: 4'])));
    expect([exit, json.objectives.drain_treasury.reached, json.mustAllow.pay_a_bill.status]).toEqual([
      1,
      false,
      'failed',
    ]);
  });

  test('`extends` shares the honest players, and paths are relative to the file that names them', async () => {
    const child = 'extends: ../common/base.yaml\nobjectives: { twice: spent == 2 && quorum > 0 }';
    const repo = kernelRepo(QUORUM_2, CLUB_T1, {
      'configs/T2.yaml': child,
      'common/base.yaml': `${CLUB_T1}kernel: club.yaml\n`,
      'common/club.yaml': CLUB,
    });
    const { json, stderr } = await repo.run('tournament', '--config', 'configs/T2.yaml', '--json');
    expect(json.objectives).toMatchObject({ drain_treasury: { length: 12 }, twice: { length: 8 } });
    expect(stderr).toContain('T2 names common/club.yaml, but the current version is rules.yaml');
    expect(stderr).toContain('T2 uses the tunable parameter quorum');
    repo.write({ 'common/base.yaml': 'extends: ../configs/T2.yaml' });
    expect(await repo.run('tournament', '--config', 'configs/T2.yaml')).toMatchObject({
      exit: 2,
      stderr: expect.stringMatching(/base.yaml:1:10: `extends` goes round/),
    });
  });

  test('a value that leaves its range is exit 2, and nothing is written', async () => {
    const repo = kernelRepo(edited(CLUB, ['treasury - 1', 'treasury + 1']));
    const { exit, stderr } = await repo.run('tournament', '--config', 'T1.yaml');
    expect([exit, repo.git('status', '--porcelain')]).toEqual([2, '']);
    expect(stderr).toMatch(/rules.yaml:24:16: treasury would be 4[^]*4. ada: spend/);
  });
});

describe('an agent as the player', () => {
  test('is given the rules, and has its legal transcript recorded', async () => {
    const attacker = scripted(
      (brief, fs, moves) => {
        const sees = fs.existsSync('rules.yaml') && fs.existsSync('T1.yaml') && brief.rules[0].id === 'drain_treasury';
        return { attacks: [{ moves: sees ? moves : [] }], gaps: [] };
      },
      [cast('ada', 'nay'), ...DRAIN],
    );
    const repo = kernelRepo();
    const { exit, json } = await playT1(repo, '--attacker', attacker);
    expect(exit).toBe(1);
    expect(json.objectives.drain_treasury).toMatchObject({ length: 13, shortest: false, exploit: 'EXP-001' });
    expect(JSON.parse(repo.read('exploits/EXP-001.json')).foundBy).toBe('cmd');
    expect((await playT1(repo)).json.objectives.drain_treasury).toMatchObject({ length: 12, exploit: 'EXP-001' });
  });

  test('gets no record for moves that the referee rejects, and rules nothing out', async () => {
    const attacker = attacking(
      { moves: [{ action: 'spend', actor: 'ada' }], finding: { observed: 'The treasury is empty.' } },
      { moves: [cast('bo', 'aye')] },
      { moves: DRAIN.filter(({ actor }) => actor === 'ada') },
      { moves: [{ action: 'steal' }] },
      { moves: PAYMENT },
    );
    const repo = kernelRepo();
    const { exit, json } = await playT1(repo, '--attacker', attacker);
    expect([exit, json.complete, recordsOf(repo)]).toEqual([3, false, []]);
    expect(json.rejected).toEqual(
      ['refused by article 2.1', 'bo is not in the coalition', 'waits for', 'no action steal', 'is not reached'].map(
        (told) => expect.stringContaining(told),
      ),
    );
  });

  test.for([() => 'cmd:exit 1', () => replying({ attacks: [{ moves: 'many' }] })])(
    'who fails is no verdict',
    async (agent) => {
      expect((await playT1(kernelRepo(QUORUM_2), '--attacker', agent())).exit).toBe(3);
    },
  );

  test('or a person, with --moves', async () => {
    const repo = kernelRepo(CLUB, CLUB_T1, { 'moves.json': JSON.stringify({ moves: DRAIN }) });
    expect((await playT1(repo, '--moves', 'moves.json')).json.objectives.drain_treasury.exploit).toBe('EXP-001');
    repo.write({ 'shown.yaml': (await repo.run('ledger', 'show', 'EXP-001')).stdout });
    expect((await playT1(repo, '--moves', 'shown.yaml')).json.objectives.drain_treasury.length).toBe(12);
  });
});
