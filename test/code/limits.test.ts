// What is too large, or has no end, is refused before it is read.
import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readUserFile, readUserStream } from '../../src/config/document.ts';
import { readIfPresent } from '../../src/core/files.ts';
import { prints, probe } from '../support/probe.ts';
import { CLI, makeRepo, start, type Repo } from '../support/repo.ts';
import { open } from '../support/versions.ts';

/** It takes no room on the disk. */
function sparse(repo: Repo, path: string, mib: number) {
  repo.write({ [path]: '' });
  truncateSync(repo.path(path), mib * 2 ** 20);
}

test('a 500 MiB untracked file is left out of a probe, and stops a record until it is ignored', async () => {
  const repo = makeRepo({ 'app.sh': 'echo wrong\n' });
  sparse(repo, 'dump.bin', 500);
  const told = expect.stringContaining('dump.bin');
  expect(await probe(repo, [prints('sh app.sh', 'wrong')])).toMatchObject({ result: 'held', stderr: told });
  const target = open(repo);
  await expect(target.pack(await target.snapshot())).rejects.toMatchObject({
    code: 'version-too-large',
    message: told,
  });
  repo.write({ '.gitignore': 'dump.bin\n' });
  expect(await probe(repo, [prints('sh app.sh', 'right')], '--record')).toMatchObject({ exploit: 'EXP-001' });
});

test('a tracked file that grew to 500 MiB is refused by name', async () => {
  const repo = makeRepo({ 'data.bin': 'small' });
  sparse(repo, 'data.bin', 500);
  const refusal = { code: 'too-large', message: expect.stringContaining('data.bin') };
  await expect(open(repo).snapshot()).rejects.toMatchObject(refusal);
});

test('a large change is only named in a diff, and is refused by its size however well it compresses', async () => {
  const repo = makeRepo();
  const target = open(repo);
  const before = await target.snapshot();
  repo.write({ 'large.txt': 'line\n'.repeat(4_400_000), 'small.txt': 'shown\n' });
  const after = await target.snapshot();
  expect((await target.diff(before, after)).text).toMatch(/Binary files .*large\.txt differ.*\+shown/s);
  await expect(target.pack(after)).rejects.toMatchObject({ code: 'version-too-large' });
});

test('a record of 65 MiB is a fault of the ledger', async () => {
  const repo = makeRepo();
  sparse(repo, 'exploits/EXP-001.json', 65);
  const { stdout, stderr } = await repo.run('replay', '--exploit', 'EXP-001');
  expect(stdout + stderr).toMatch(/EXP-001\.json.*limit of 64 MiB/);
});

test('a stream is read up to the limit and no further', async () => {
  let given = 0;
  async function* mebibytes(count: number) {
    for (given = 0; given < count; given++) yield Buffer.alloc(2 ** 20);
  }
  expect((await readUserStream(mebibytes(2), 'it')).length).toBe(2 * 2 ** 20);
  await expect(readUserStream(mebibytes(50), 'it')).rejects.toMatchObject({ code: 'too-large' });
  expect(given).toBe(2);
});

test('submit refuses a standard input with no end', async () => {
  const repo = makeRepo();
  const argv = ['sh', '-c', 'yes | "$@"', 'sh', process.execPath, CLI, 'submit', '-'];
  expect(await start(argv, repo.root, repo.env).done).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('limit of 2 MiB'),
  });
});

test.each([
  ['is 3 GiB', (repo: Repo) => sparse(repo, 'proofhouse.yaml', 3072), 'limit of 2 MiB'],
  ['is /dev/zero', (repo: Repo) => symlinkSync('/dev/zero', repo.path('proofhouse.yaml')), 'a pipe or a device'],
  ['is a pipe', (repo: Repo) => execFileSync('mkfifo', [repo.path('proofhouse.yaml')]), 'a pipe or a device'],
])('a config that %s is refused', async (_, make, said) => {
  const repo = makeRepo();
  make(repo);
  expect(await repo.run('ledger')).toMatchObject({ exit: 2, stderr: expect.stringContaining(said) });
});

test('a named pipe is read where something writes to it, and refused where nothing does', async () => {
  const repo = makeRepo();
  execFileSync('mkfifo', [repo.path('pipe')]);
  expect(() => readUserFile(repo.path('pipe'))).toThrow('nothing was written');
  const writer = start(['sh', '-c', '(printf a; sleep 0.1; printf b) > pipe'], repo.root, repo.env);
  expect(readUserFile(repo.path('pipe')).toString()).toBe('ab');
  await writer.done;
  expect(readIfPresent('/dev/null')).toHaveLength(0);
});
