// What a version holds, and how it travels with a record.
import { chmodSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/core/digest.ts';
import { cloneOf } from '../support/ledger.ts';
import { prints, probe, replay } from '../support/probe.ts';
import { makeRepo, type Repo } from '../support/repo.ts';
import { onDisk, open } from '../support/versions.ts';

async function packed(repo: Repo) {
  const target = open(repo);
  const result = await target.pack(await target.snapshot());
  const patch = Buffer.concat(Object.values(result.files)).toString();
  const restoreIn = async (other: Repo) => {
    const there = open(other);
    return there.filesOf(await there.restore(result.packed, (name) => result.files[name]));
  };
  return { ...result.packed, patch, restoreIn, warnings: target.warnings };
}

test("recording and replaying leave the user's files, index, stash and HEAD as they were", async () => {
  const repo = makeRepo({ 'app.sh': 'echo first\n', 'notes.txt': 'first\n', gone: '' });
  repo.write({ 'notes.txt': 'stashed\n' });
  repo.git('stash');
  repo.write({ 'app.sh': 'echo staged\n' });
  repo.git('add', 'app.sh');
  repo.write({ 'app.sh': 'echo unstaged\n', untracked: 'new\n', gone: null });
  const theirs = () => onDisk(repo.root, (path) => !/^(exploits|tests|CHANGELOG|\.gitattributes)/.test(path));
  const before = theirs();
  const step = prints('sh app.sh; git add -A; git commit -qm Probe; git stash clear; rm -f notes.txt', 'right');
  expect(await probe(repo, [step], '--record')).toMatchObject({
    exploit: 'EXP-001',
    observed: expect.stringContaining('unstaged'),
  });
  expect(await replay(repo, '--at', 'discovery')).toMatchObject({ status: 'open' });
  await repo.run('gate');
  expect(theirs()).toEqual(before);
});

test('a version is every tracked or unignored file as it is on disk, with its mode', async () => {
  const repo = makeRepo({ '.gitignore': '*.log\n', 'a.sh': 'a', gone: '', 'forced.log': 'forced' });
  repo.git('add', '-f', 'forced.log');
  repo.commit();
  const target = open(repo);
  expect(await target.snapshot()).toBe(await target.at('HEAD'));
  repo.write({ 'a.sh': 'edited', gone: null, 'new\n"é"': 'new', 'debug.log': 'ignored' });
  symlinkSync('../elsewhere', repo.path('link'));
  const version = await target.snapshot();
  expect(target.filesOf(version)).toEqual({
    '.gitignore': '*.log\n',
    'a.sh': 'edited',
    'forced.log': 'forced',
    link: '../elsewhere',
    'new\n"é"': 'new',
  });
  chmodSync(repo.path('a.sh'), 0o755);
  expect(await target.snapshot()).not.toBe(version);
  repo.git('config', 'core.fileMode', 'false');
  expect(await target.snapshot()).toBe(version);
});

test('a dependency folder is no part of a version unless git tracks some of it', async () => {
  const repo = makeRepo({ 'web/node_modules/tracked': '' });
  const own = { 'web/node_modules/new': '', 'src/venv/__init__.py': '' };
  repo.write({ ...own, 'node_modules/a/index.js': '', 'api/.venv/pyvenv.cfg': '', 'api/.venv/lib/b.py': '' });
  const target = open(repo);
  expect(target.filesOf(await target.snapshot())).toEqual({ ...own, 'web/node_modules/tracked': '' });
});

test('a file that a run set aside is no part of a version, unless git tracks it', async () => {
  const repo = makeRepo({ tracked: '' });
  repo.write({ 'reply.json': '', other: '' });
  const target = open(repo);
  target.project.runFiles = new Set(['reply.json', 'tracked']);
  expect(target.filesOf(await target.snapshot())).toEqual({ tracked: '', other: '' });
});

test('autocrlf changes no digest', async () => {
  const origin = makeRepo({
    '.gitattributes': '*.bat text eol=crlf\n*.raw -text\n',
    'a.txt': 'one\ntwo\n',
    'run.bat': 'one\r\n',
    'keep.raw': 'one\r\n',
    'committed-so.txt': 'one\r\n',
    'mixed.txt': 'one\r\ntwo\n',
  });
  const version = await open(origin).at('HEAD');
  expect(await open(origin).snapshot()).toBe(version);
  const windows = cloneOf(origin, '-c', 'core.autocrlf=true');
  expect(windows.read('a.txt')).toBe('one\r\ntwo\r\n');
  expect(await open(windows).snapshot()).toBe(version);
  origin.write({ 'a.txt': 'one\r\ntwo\r\n' });
  expect(await open(origin).snapshot()).not.toBe(version);
});

test('forgery 16: a new file hidden by info/exclude or core.excludesFile, or an edit by skip-worktree', async () => {
  const repo = makeRepo({ 'a.sh': 'first', '.gitattributes': '* export-ignore\n' });
  repo.write({ '.git/info/exclude': 'one\n', '.git/more': 'two\n' });
  repo.git('config', 'core.excludesFile', '.git/more');
  repo.git('update-index', '--skip-worktree', 'a.sh');
  const target = open(repo);
  expect(await target.snapshot()).toBe(await target.at('HEAD'));
  repo.write({ 'a.sh': 'edited', one: '1', two: '2' });
  expect(repo.git('status', '--short')).toBe('');
  expect(target.filesOf(await target.snapshot())).toMatchObject({ 'a.sh': 'edited', one: '1', two: '2' });
});

test('a packed version survives a squash, and lists its untracked files', async () => {
  const origin = makeRepo({ 'a.txt': 'first', '.gitignore': '.env\n' });
  const repo = cloneOf(origin);
  repo.write({ 'unpushed.txt': 'unpushed' });
  repo.commit();
  repo.write({ 'a.txt': 'edited', 'new.txt': 'new', '.env': 'TOKEN=canary' });
  const version = await packed(repo);
  expect(version).toMatchObject({ base: origin.git('rev-parse', 'HEAD'), untracked: ['new.txt'] });
  origin.write({ 'a.txt': 'squashed' });
  origin.commit();
  const files = { '.gitignore': '.env\n', 'a.txt': 'edited', 'new.txt': 'new', 'unpushed.txt': 'unpushed' };
  expect(await version.restoreIn(cloneOf(origin, '--depth', '1'))).toEqual(files);

  const cutOff = cloneOf(origin, '--depth', '1');
  cutOff.git('remote', 'remove', 'origin');
  await expect(version.restoreIn(cutOff)).rejects.toMatchObject({ code: 'base-missing' });
});

test('a repository with no commit packs on the empty tree', async () => {
  const repo = makeRepo({ 'a.txt': 'first' });
  repo.git('update-ref', '-d', 'refs/heads/main');
  const version = await packed(repo);
  expect(version).toMatchObject({ base: null });
  expect(await version.restoreIn(makeRepo())).toEqual({ 'a.txt': 'first' });
});

test.each([
  ['an untracked private key', { 'notes.txt': `-----BEGIN OPENSSH ${'PRIVATE'} KEY-----` }],
  ['a token in a tracked file', { 'a.txt': `ghp_${'x'.repeat(36)}` }],
  ['an edit of a tracked file with the name of a secret', { '.env': 'PASSWORD=mine' }],
])('%s is refused by name, until it is on the default branch', async (_, files) => {
  const repo = makeRepo({ 'a.txt': 'first', '.env': 'PASSWORD=' });
  repo.write({ ...files, '.env.example': 'A=' });
  await expect(packed(repo)).rejects.toMatchObject({
    code: 'secret-in-version',
    message: expect.stringContaining(Object.keys(files)[0]!),
  });
  repo.git('add', ...Object.keys(files));
  repo.git('commit', '-qm', 'It is no secret');
  expect(await packed(repo)).toMatchObject({ untracked: ['.env.example'] });
});

test('a secret that only a branch has committed is refused, unless an attribute clears it', async () => {
  const repo = makeRepo({ 'a.txt': 'first' });
  repo.git('checkout', '-qb', 'work');
  repo.write({ 'my keys/.env': 'PASSWORD=canary' });
  repo.commit();
  const refusal = await packed(repo).catch((error) => error);
  expect(refusal).toMatchObject({ code: 'secret-in-version', message: expect.stringContaining('my keys/.env') });
  repo.write({ '.gitattributes': refusal.hint.split('.gitattributes: ')[1] });
  expect((await packed(repo)).patch).toContain('canary');
});

test("a fork's record is based on a commit that upstream has, or can be moved to one", async () => {
  const upstream = makeRepo({ 'a.txt': 'first' });
  const shared = upstream.git('rev-parse', 'HEAD');
  const fork = cloneOf(upstream);
  fork.write({ 'a.txt': 'forked' });
  const forked = fork.commit();
  const repo = cloneOf(fork);
  const target = open(repo);
  const before = await target.pack(await target.snapshot());
  expect(target.code!.baseOf(before.packed)).toBe(forked);
  const moved = await target.code!.repack(before.packed, (name) => before.files[name], shared);
  expect(moved.packed).toMatchObject({ base: shared, digest: before.packed.digest });
  repo.git('remote', 'add', '-f', 'upstream', upstream.root);
  const version = await packed(repo);
  expect(version).toMatchObject({ base: shared });
  expect(await version.restoreIn(cloneOf(upstream))).toEqual({ 'a.txt': 'forked' });
});

test('an old version runs with the build, env and services of its day', async () => {
  const config = (name: string) =>
    JSON.stringify({
      build: `cp ${name}.txt built`,
      env: { MODE: name, [name]: 'set' },
      services: { api: { serve: `sh ${name}.sh`, output: 'up' } },
    });
  const day = (name: string) => ({
    'proofhouse.yaml': config(name),
    [`${name}.txt`]: name,
    [`${name}.sh`]: 'echo up; sleep 60',
  });
  const repo = makeRepo(day('old'));
  const old = repo.git('rev-parse', '--short=12', 'HEAD');
  repo.write({ ...day('new'), 'old.txt': null, 'old.sh': null });
  repo.commit();
  const given = { needs: ['api'], steps: [prints('cat built; echo " $MODE $new."', 'new new set.')] };
  expect(await probe(repo, given, '--broken-at', 'HEAD~1')).toMatchObject({ exploit: 'EXP-001' });
  expect(repo.read('CHANGELOG.md')).toContain(`a change after ${old}`);
  expect(await replay(repo, '--at', 'discovery')).toMatchObject({
    status: 'open',
    observed: expect.stringContaining('old old .'),
  });
});

test('a version that had no config keeps its empty env', async () => {
  const repo = makeRepo({ 'app.sh': 'echo "mode $MODE"' });
  await probe(repo, [prints('sh app.sh', 'mode new')], '--record');
  repo.write({ 'proofhouse.yaml': 'env: { MODE: new }' });
  expect(await replay(repo, '--at', 'discovery')).toMatchObject({ status: 'open' });
  expect(await replay(repo)).toMatchObject({ status: 'closed' });
});

test('a file that a filter encrypts travels only as it was committed', async () => {
  const repo = makeRepo({ '.gitattributes': 'vault/* filter=crypt\n' });
  repo.git('config', 'filter.crypt.clean', 'tr a-z n-za-m');
  repo.write({ 'vault/old': 'canary' });
  repo.commit();
  repo.write({ 'vault/new': 'canary', 'a.txt': 'plain' });
  const version = await packed(repo);
  expect(version.patch).not.toContain('canary');
  expect(version.warnings).toEqual([expect.stringContaining('vault/new, vault/old')]);
  expect(await version.restoreIn(cloneOf(repo))).toMatchObject({ 'vault/old': 'pnanel', 'a.txt': 'plain' });
});

test("a submodule's files are the version's, and a clone without them is told so", async () => {
  const repo = makeRepo({ 'a.txt': 'first' });
  const local = ['-c', 'protocol.file.allow=always', 'submodule'];
  repo.git(...local, 'add', makeRepo({ 'lib.sh': 'library', 'other.sh': 'other' }).root, 'lib');
  repo.commit();
  expect(await open(repo).snapshot()).toBe(await open(repo).at('HEAD'));
  repo.write({ 'lib/lib.sh': 'edited' });
  const version = await packed(repo);
  expect(version.patch).not.toContain('other');
  const clone = cloneOf(repo);
  await expect(version.restoreIn(clone)).rejects.toThrow('lacks the submodule or LFS content of lib');
  const record = {
    rule: { id: 'works', text: 'It works' },
    transcript: { steps: [prints('cat lib/lib.sh', 'right')] },
    detector: { step: 1, expectation: 'stdout contains "right"', exit: 0, error: '' },
    toolchain: {},
  };
  const there = open(clone);
  expect(await there.replay(record, await there.snapshot())).toMatchObject({
    status: 'error',
    message: expect.stringContaining('content of lib'),
  });
  clone.git(...local, 'update', '--init');
  expect(await there.replay(record, await there.snapshot())).toMatchObject({ status: 'open' });
  expect(await version.restoreIn(clone)).toMatchObject({ 'lib/lib.sh': 'edited', 'lib/other.sh': 'other' });
});

test("an LFS file's content is the version's, and a clone without it is told so", async () => {
  const [content, id] = ['large content', sha256('large content')];
  const object = `.git/lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`;
  const repo = makeRepo({
    '.gitattributes': '*.bin filter=lfs -text\n',
    'data.bin': `version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize 13\n`,
  });
  repo.write({ [object]: content, 'data.bin': content, 'new.bin': 'new' });
  const version = await packed(repo);
  expect(version.patch).not.toContain(content);
  const clone = cloneOf(repo);
  clone.write({ [object]: 'other content' });
  await expect(version.restoreIn(clone)).rejects.toThrow('lacks the submodule or LFS content of data.bin');
  clone.write({ [object]: content });
  expect(await version.restoreIn(clone)).toMatchObject({ 'data.bin': content, 'new.bin': 'new' });
});
