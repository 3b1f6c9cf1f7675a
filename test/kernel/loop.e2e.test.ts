import { describe, expect, test } from 'vitest';
import {
  amendLoop,
  CLUB,
  CLUB_T1,
  edited,
  exampleFiles,
  exampleInputs,
  kernelRepo,
  playT1,
} from '../support/kernel.ts';
import { attacking, recordsOf, scripted } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';

const QUORUM_2 = edited(CLUB, ['value: 1', 'value: 2']);

describe.for([
  ['commons', 'drain_treasury quorum_timing entrench_power suppress_faction perpetual_emergency block_exit'],
  ['token-governor', 'buy_the_treasury'],
  ['payments', 'self_approval switch_account split_invoice'],
] as const)('the example %s', ([example, objectives]) => {
  const shipped = exampleFiles(example);

  test('is what one loop writes from v0.1 and an empty ledger', async () => {
    const repo = makeRepo(exampleInputs(example));
    const { exit, json } = await amendLoop(repo, 'kernel/kernel-v0.1.yaml');
    expect([exit, json.outcome, json.kernel]).toEqual([0, 'clean', 'kernel/kernel-v0.2.yaml']);
    expect(json.stopEvidence.observed).toMatch(/^T1: No objective is reached in all [\d,]+ states/);
    const records = json.exploits.map((id: string) => JSON.parse(repo.read(`exploits/${id}.json`)));
    expect([...new Set(records.map(({ rule }: any) => rule.id))].join(' ')).toBe(objectives);
    expect(repo.read('CHANGELOG.md').match(/EXP-\d+ closed by version 0.2, article \d/g)).toHaveLength(records.length);

    const undated = (text: string) => text.replace(/"foundAt": ".*"/, '');
    const paths = repo.git('ls-files', '--cached', '--others').split('\n');
    expect(paths.toSorted()).toEqual(Object.keys(shipped).toSorted());
    for (const path of paths) expect(undated(shipped[path]!), path).toBe(undated(repo.read(path)));
  });

  test('passes the gate as it is shipped, in a fresh repository', async () => {
    const repo = makeRepo();
    repo.write(shipped);
    const { json } = await repo.run('gate', '--full', '--json');
    expect([json.verdict, json.problems]).toEqual(['pass', []]);
    expect(json.exploits.map(({ discovery, current }: any) => [discovery, current])).toEqual(
      Object.keys(shipped).flatMap((path) => (/EXP-\d+.json/.test(path) ? [['open', 'closed']] : [])),
    );
  });
});

describe('a loop on a kernel', () => {
  test('writes one new file, moves the pointer, and leaves the old version as it is', async () => {
    const repo = kernelRepo(CLUB, CLUB_T1, { 'rules-v0.2.yaml': 'My own notes\n' });
    const { json } = await amendLoop(repo, 'rules.yaml');
    expect([json.outcome, json.kernel]).toEqual(['clean', 'rules-v0.3.yaml']);
    expect(repo.read('rules-v0.3.yaml')).toBe(edited(QUORUM_2, ['"0.1"', '"0.3"']));
    expect(repo.read('proofhouse.yaml')).toContain('kernel: rules-v0.3.yaml # in force');
    expect(repo.git('diff', '--name-only')).toBe('proofhouse.yaml');
  });

  test('needs no config', async () => {
    const repo = makeRepo({ 'club.yaml': CLUB, 'T1.yaml': CLUB_T1 });
    expect((await amendLoop(repo, 'club.yaml', '--config', 'T1.yaml')).json.kernel).toBe('club-v0.2.yaml');
    expect((await repo.run('replay', '--exploit', 'EXP-001', '--json')).json.status).toBe('closed');
    expect((await repo.run('gate')).exit).toBe(0);
  });

  test('changes nothing where nothing is found', async () => {
    const repo = kernelRepo(QUORUM_2);
    expect((await amendLoop(repo, 'rules.yaml')).json).toMatchObject({ outcome: 'clean', kernel: 'rules.yaml' });
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  test('adds no second record for an objective that has an open one', async () => {
    const repo = kernelRepo();
    const { moves } = (await playT1(repo, '--no-record')).json.objectives.drain_treasury;
    const detour = { action: 'cast', actor: 'ada', args: { choice: 'nay' } };
    const bare = JSON.stringify({ moves: [detour, ...moves] });
    await playT1(repo, '--attacker', `cmd:echo '${bare}' > "$PROOFHOUSE_REPLY"`);
    expect((await playT1(repo)).json.objectives.drain_treasury).toMatchObject({ exploit: 'EXP-001', otherPath: true });
    expect((await amendLoop(repo, 'rules.yaml')).json.outcome).toBe('clean');
    expect(recordsOf(repo)).toEqual(['EXP-001.json']);
  });

  test("does not report a changed objective under the old one's record", async () => {
    const repo = kernelRepo();
    await playT1(repo);
    repo.write({ 'T1.yaml': edited(CLUB_T1, ['treasury == 0', 'treasury == 1']) });
    expect((await playT1(repo)).json.objectives.drain_treasury.exploit).toBe('EXP-002');
  });

  test('is blocked, with what it tried and no new version, where no amendment works', async () => {
    const repo = kernelRepo(edited(CLUB, ['ayes >= quorum', 'ayes >= 3 * quorum - 2']));
    const { exit, json, stdout } = await amendLoop(repo, 'rules.yaml');
    expect([exit, json.outcome, repo.has('rules-v0.2.yaml'), repo.git('diff')]).toEqual([3, 'blocked', false, '']);
    expect(stdout).toContain('It tried quorum');
    expect(stdout).not.toContain('--constraint');
  });

  test('is not clean on a search that ran out of budget', async () => {
    const repo = kernelRepo(QUORUM_2, `${CLUB_T1}budget: { states: 2, seconds: 1 }\n`);
    expect((await amendLoop(repo, 'rules.yaml', '--rounds', '1')).json.outcome).toMatch(/blocked|limit-reached/);
  });

  test('records what the search finds where an agent finds nothing', async () => {
    const repo = kernelRepo();
    const { json } = await amendLoop(
      repo,
      'rules.yaml',
      '--builder',
      'cmd:true',
      '--attacker',
      attacking({ moves: [] }),
    );
    expect([json.outcome, json.exploits]).toEqual(['blocked', ['EXP-001']]);
    expect(repo.read('exploits/EXP-001.json')).toContain('"foundBy": "builtin"');
  });

  test('records a variant that the search finds after a repair, before it is repaired too', async () => {
    const narrow = edited(CLUB, [
      'require: ayes >= quorum',
      'require: "ayes >= 2 || (vote[ada] == aye && vote[bo] == nay && vote[cy] == nay && treasury < 3) || vote[ada] == nay"',
    ]);
    const repo = kernelRepo(CLUB, CLUB_T1, { 'first.yaml': narrow, 'second.yaml': QUORUM_2 });
    const next = 'cmp -s first.yaml rules-v0.2.yaml && n=second || n=first';
    const builder = `cmd:[ $PROOFHOUSE_ROLE = build ] || { ${next}; cp $n.yaml rules-v0.2.yaml; }`;
    const { json } = await amendLoop(repo, 'rules.yaml', '--builder', builder);
    expect([json.outcome, json.exploits]).toEqual(['clean', ['EXP-001', 'EXP-002']]);
  });

  test('tells a builder which file to edit, and says so where it edits another', async () => {
    const builder = `cmd:grep -q '"edit": *"rules-v0.2.yaml"' "$PROOFHOUSE_BRIEF" && echo '# More' >> rules.yaml`;
    const { stdout } = await amendLoop(kernelRepo(), 'rules.yaml', '--builder', builder);
    expect(stdout).toContain('It did not change rules-v0.2.yaml, the only file');
  });

  test('is suggested where the config has a kernel and no rule for code', async () => {
    const { stderr } = await kernelRepo().run('loop', 'Close it', '--rounds', '1', '--stop', 'Closed');
    expect(stderr).toContain('--kernel rules.yaml');
  });

  test('changes nothing under read-only', async () => {
    const repo = kernelRepo();
    const { json } = await amendLoop(repo, 'rules.yaml', '--authority', 'read-only');
    expect([json.outcome, repo.git('status', '--porcelain')]).toEqual(['blocked', '']);
  });

  test.for([
    ['an article', 'rules-v0.2.yaml', 'value: 1', 'value: 2', 'clean'],
    ['a `when`', 'rules-v0.2.yaml', 'treasury > 0', 'treasury > 1', 'blocked'],
    ['a quorum that forbids everything', 'rules-v0.2.yaml', 'value: 1', 'value: 4', 'blocked'],
    ['the old version', 'rules.yaml', 'value: 1', 'value: 2', 'blocked'],
    ['the objective', 'T1.yaml', 'treasury == 0', 'false', 'blocked'],
  ])('judges an agent who repairs by editing %s', async ([, file, from, to, outcome]) => {
    const builder = scripted(
      ({ role }, fs, edit) => {
        if (role === 'repair')
          fs.writeFileSync(edit.file, fs.readFileSync(edit.file, 'utf8').replace(edit.from, edit.to));
      },
      { file: file!, from: from!, to: to! },
    );
    const repo = kernelRepo();
    expect((await amendLoop(repo, 'rules.yaml', '--builder', builder)).json.outcome).toBe(outcome);
    expect([repo.read('rules.yaml'), repo.read('T1.yaml')]).toEqual([CLUB, CLUB_T1]);
    expect(repo.has('rules-v0.2.yaml')).toBe(outcome === 'clean');
  });
});
