import { expect, test } from 'vitest';
import {
  beforeSandbox,
  cloneOf,
  CONFIG,
  failsWith,
  findAndFix,
  gate,
  PASS,
  probeOf,
  record,
  RIGHT,
  sharedLedger,
  WRONG,
} from '../support/ledger.ts';
import { makeRepo, repoAt, scratchDir, testEnv } from '../support/repo.ts';

const project = sharedLedger();
const proven = (...ids: string[]) => ids.map((id) => ({ id, discovery: 'open', current: 'closed' }));

async function withFeature() {
  const repo = await project();
  repo.git('switch', '-qc', 'feature');
  repo.write({ 'notes.txt': 'a commit that will vanish\n' });
  repo.commit('Work');
  await findAndFix(repo, 'b');
  repo.commit('Fix b');
  return repo;
}

test('a new record is replayed where it was found, and a merged one only with --full', async () => {
  const repo = await withFeature();
  const exploits = [{ id: 'EXP-001', discovery: null, current: 'closed' }, ...proven('EXP-002')];
  expect(await gate(repo)).toMatchObject({ ...PASS, exploits, base: { ref: 'main' } });
});

test('passes after a squash, in a shallow clone on a second machine that converts line ends', async () => {
  const repo = await withFeature();
  repo.git('switch', '-q', 'main');
  repo.git('merge', '-q', '--squash', 'feature');
  repo.write({ '.gitattributes': '*.sh eol=lf\n' });
  repo.commit('Squashed');
  repo.git('branch', '-qD', 'feature');
  const clone = cloneOf(repo, '--depth', '1', '-c', 'core.autocrlf=true');
  expect(clone.read('exploits/EXP-001.json')).toContain('\r\n');
  expect(await gate(clone, '--full')).toMatchObject({ ...PASS, exploits: proven('EXP-001', 'EXP-002') });
  expect(clone.git('status', '--porcelain')).toBe('');
});

test('passes after a rebase', async () => {
  const repo = await withFeature();
  repo.git('switch', '-q', 'main');
  repo.write({ 'other.txt': 'moved on\n' });
  repo.commit();
  repo.git('rebase', '-q', 'main', 'feature');
  repo.git('switch', '-q', 'main');
  const clone = cloneOf(repo, '-b', 'feature');
  expect(await gate(clone, '--full')).toMatchObject({ ...PASS, exploits: proven('EXP-001', 'EXP-002') });
});

test('a record built on a fork’s commit fails while it is new, and outlives a squash once repacked', async () => {
  const upstream = await project();
  const fork = cloneOf(upstream);
  fork.write({ 'notes.txt': 'only in the fork\n' });
  fork.commit();
  const clone = cloneOf(fork);
  await findAndFix(clone, 'b');
  await clone.run('ledger', 'accept', '2', '--reason', 'Ended', '--until', '2020-01-01');
  clone.commit();
  const pull = () => {
    upstream.git('fetch', '-q', clone.root, '+main:pr');
    return cloneOf(upstream, '-b', 'pr', '--depth', '1', '--no-single-branch');
  };
  expect(await gate(pull())).toMatchObject(failsWith('base-not-merged'));

  clone.git('remote', 'add', '-f', 'upstream', upstream.root);
  expect((await clone.run('ledger', 'repack', '--json')).json).toEqual({ repacked: ['EXP-002'] });
  clone.commit();
  expect(clone.git('ls-files', 'exploits/versions').split('\n')).toHaveLength(2);
  expect(await gate(pull())).toMatchObject({ ...PASS, changes: { events: [{ id: 'EXP-002' }] } });
  upstream.git('merge', '-q', '--squash', 'pr');
  upstream.commit();
  upstream.git('branch', '-qD', 'pr');
  upstream.git('reflog', 'expire', '--expire=now', '--all');
  upstream.git('gc', '-q', '--prune=now');
  expect(await gate(cloneOf(upstream), '--full')).toMatchObject({ ...PASS, exploits: proven('EXP-001', 'EXP-002') });
});

test('a new record’s commit is found deep in a shallow clone, and on the default branch for a backport', async () => {
  const repo = await withFeature();
  repo.git('switch', '-q', 'main');
  repo.git('branch', 'release', 'main~');
  repo.commit('Moved on');
  repo.git('merge', '-q', '--no-edit', 'feature');
  repo.git('branch', 'pr');
  repo.git('reset', '-q', '--hard', 'HEAD~');
  for (const base of ['origin/main', 'origin/release']) {
    const result = await gate(cloneOf(repo, '-b', 'pr', '--depth', '1', '--no-single-branch'), '--base', base);
    expect([result.problems, result.notes.join()]).toEqual([[], expect.not.stringContaining('shallow')]);
  }
});

test('a branch that is only behind has deleted nothing and changed no policy, in a shallow clone too', async () => {
  const repo = await project();
  repo.git('switch', '-qc', 'old');
  repo.write({ 'notes.txt': 'slow work\n' });
  repo.commit();
  repo.git('switch', '-q', 'main');
  await findAndFix(repo, 'b');
  repo.write({ 'proofhouse.yaml': `${CONFIG}  more: Another rule\n` });
  repo.commit();
  for (const flags of [[], ['--depth', '1', '--no-single-branch']]) {
    const result = await gate(cloneOf(repo, '-b', 'old', ...flags));
    expect(result).toMatchObject({ ...PASS, exploits: [{ id: 'EXP-001' }], changes: { files: [] } });
    expect(result.notes.join()).toContain('behind the base by 1 record');
  }
});

test('a missing base is an error that says how to fetch it, and that command works', async () => {
  const repo = await withFeature();
  repo.git('switch', '-q', 'main');
  const clone = cloneOf(repo, '--depth', '1', '-b', 'feature');
  for (const flags of [[], ['--base', 'origin/main']])
    expect(await gate(clone, ...flags)).toMatchObject({ verdict: 'error', exit: 3, codes: ['missing-base'] });
  const [, command] = /"git (fetch [^"]+)"/.exec((await gate(clone, '--base', 'origin/main')).problems[0].message)!;
  clone.git(...command!.split(' '));
  expect(await gate(clone)).toMatchObject({ ...PASS, base: { ref: 'origin/main' } });
});

test('a discovery version whose commit cannot be fetched is an error that says how, and no pass', async () => {
  const clone = cloneOf(await project(), '--depth', '1');
  clone.git('remote', 'set-url', 'origin', scratchDir());
  const result = await gate(clone, '--full');
  expect(result).toMatchObject({ verdict: 'error', exit: 3, codes: ['base-missing'] });
  expect(result.problems[0].message).toContain('git fetch');
  expect(result.counted[0]).toBe('1 record: 1 closed');
});

test('with no sandbox, records are replayed one at a time, and the verdict says that they were unconfined', async () => {
  const repo = beforeSandbox(
    makeRepo({ 'proofhouse.yaml': CONFIG, 'parts/a.sh': WRONG, 'parts/b.sh': WRONG }),
    'exit 1',
  );
  const port = `${scratchDir()}/port`;
  for (const part of ['a', 'b']) {
    const run = `mkdir ${port} && sleep 0.2 && rmdir ${port} && sh parts/${part}.sh`;
    await record(repo, probeOf(part, { steps: [{ run, expect: { stdout: { contains: 'right' } } }] }));
  }
  repo.write({ 'parts/a.sh': RIGHT, 'parts/b.sh': RIGHT });
  const result = await gate(repo);
  expect(result).toMatchObject({ ...PASS, level: 'reproduced', exploits: proven('EXP-001', 'EXP-002') });
  expect(result.notes.join()).toContain('unconfined');
});

test('the branch that CI names is the default base', async () => {
  const repo = await withFeature();
  repo.git('switch', '-q', 'main');
  const clone = cloneOf(repo);
  clone.env.GITHUB_BASE_REF = 'feature';
  expect((await gate(clone)).base.ref).toBe('origin/feature');
});

test('with no commits every record is new, and an empty ledger says so', async () => {
  const dir = scratchDir();
  const repo = repoAt(scratchDir(), testEnv(dir));
  repo.git('init', '-q');
  expect((await repo.run('gate')).stdout).toMatch(/^pass: 0 records\n/);
  repo.write({ 'proofhouse.yaml': CONFIG });
  await findAndFix(repo, 'a');
  expect(await gate(repo)).toMatchObject({ ...PASS, base: null, exploits: proven('EXP-001') });
});

test('fails when a fix for one exploit reopens another, and shows how to see it', async () => {
  const repo = await withFeature();
  repo.write({ 'parts/a.sh': WRONG });
  const exploits = [{ current: 'open' }, { current: 'closed' }];
  expect(await gate(repo)).toMatchObject({ ...failsWith('exploit-open', 'changelog-untrue'), exploits });
  const { stdout } = await repo.run('gate');
  expect(stdout).toMatch(/rule: +right: Every part prints right\n +expected: [^]*right[^]*observed: [^]*wrong/);
  const command = /reproduce: +proofhouse (.*)/.exec(stdout)![1]!;
  expect(await repo.run(...command.split(' '))).toMatchObject({
    exit: 1,
    stdout: expect.stringMatching(/^EXP-001 open/),
  });
});

test('fails when the program is deleted', async () => {
  const repo = await project();
  repo.write({ parts: null });
  expect(await gate(repo)).toMatchObject({ ...failsWith('exploit-lapsed'), exploits: [{ current: 'lapsed' }] });
});

test('shards share out every record, and each has its own verdict', async () => {
  const repo = await withFeature();
  repo.write({ 'parts/b.sh': WRONG });
  const shards = await Promise.all([1, 2, 3].map((shard) => gate(repo, '--shard', `${shard}/3`)));
  expect(shards.map(({ exploits }) => exploits.map(({ id }: any) => id))).toEqual([['EXP-001'], ['EXP-002'], []]);
  expect(shards.map(({ verdict }) => verdict)).toEqual(['pass', 'fail', 'pass']);
  expect(shards[2].counted[0]).toBe('0 records of 2 (shard 3/3)');
  for (const shard of ['0/2', '3/2', '1']) expect((await repo.run('gate', '--shard', shard)).exit).toBe(2);
});

test('a corrupt record is named, fails the gate, and hides no other', async () => {
  const repo = await withFeature();
  repo.write({ 'exploits/EXP-002.json': '{"format": 1, "id": "EXP-0', 'parts/a.sh': WRONG });
  const result = await gate(repo);
  expect(result).toMatchObject({
    ...failsWith('corrupt-record', 'exploit-open'),
    exploits: [{ current: 'open' }, { id: 'EXP-002', current: 'error' }],
  });
  expect(result.problems.find(({ code }: any) => code === 'corrupt-record').message).toContain('exploits/EXP-002.json');
});

test('a base with no config takes the working tree’s, and says so', async () => {
  const repo = makeRepo({ 'parts/a.sh': RIGHT });
  repo.write({ 'proofhouse.yaml': `${CONFIG}exploits: records\ntests: none\nchangelog: none\n` });
  await findAndFix(repo, 'a');
  expect(repo.has('tests') || repo.has('CHANGELOG.md')).toBe(false);
  const result = await gate(repo);
  expect(result).toMatchObject({ ...PASS, exploits: proven('EXP-001') });
  expect(result.notes.join()).toContain('The base has no config');
});
