// Undoing a try, and properties of any two trees.
import { chmodSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runCommand } from '../../src/workspace/command.ts';
import { cases } from '../support/cases.ts';
import { makeRepo, type Repo } from '../support/repo.ts';
import { onDisk, open } from '../support/versions.ts';

// Few names, so that one is often a file in one tree, and a folder or a link in the other.
const path = fc.array(fc.constantFrom('a', '-b c', 'é"\\\n'), { minLength: 1, maxLength: 3 });
const entry = fc.record({
  path: path.map((parts) => `t/${parts.join('/')}`),
  kind: fc.constantFrom('file', 'program', 'link'),
  content: fc.constantFrom('', 'x', 'x\n', 'x\r\ny\r\n', 'x\r\ny\n', '\0\u00ff', '--- a\n+++ b\n'),
});
const tree = fc.array(entry, { maxLength: 6 });
type Tree = typeof tree extends fc.Arbitrary<infer T> ? T : never;

function lay(repo: Repo, entries: Tree) {
  rmSync(repo.path('t'), { recursive: true, force: true });
  const laid: string[] = [];
  for (const { path: at, kind, content } of entries) {
    if (laid.some((other) => `${at}/`.startsWith(`${other}/`) || other.startsWith(`${at}/`))) continue;
    laid.push(at);
    mkdirSync(dirname(repo.path(at)), { recursive: true });
    if (kind === 'link') symlinkSync(content ? 'a' : '..', repo.path(at));
    else repo.write({ [at]: content });
    if (kind === 'program') chmodSync(repo.path(at), 0o755);
  }
}

test('any tree is packed on any other, and put back from it', async () => {
  const repo = makeRepo();
  const property = fc.asyncProperty(tree, tree, async (first, second) => {
    const target = open(repo);
    lay(repo, first);
    repo.commit();
    const [before, files] = [await target.snapshot(), onDisk(repo.root)];
    lay(repo, second);
    const after = await target.snapshot();
    const { packed, files: patches } = await target.pack(after);
    expect(await open(repo).restore(packed, (name) => patches[name])).toBe(after);
    await target.putBack(before, after);
    await target.putBack(before, after);
    expect(onDisk(repo.root)).toEqual(files);
    expect(target.warnings).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: cases(30), endOnFailure: true });
});

test('a version that is a layer on another looks the same as one written whole', async () => {
  const repo = makeRepo(Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`many/${at}`, `${at}`])));
  const command =
    "find . -name .git -prune -o -printf '%y %m %l %p\\n' | sort; git status -s; git rev-parse HEAD; git fsck --no-dangling";
  const look = (target: ReturnType<typeof open>, version: string) =>
    runCommand(target.project, version, { command, timeoutMs: 60_000 });
  const property = fc.asyncProperty(tree, tree, async (first, second) => {
    const target = open(repo);
    lay(repo, first);
    await look(target, await target.snapshot());
    lay(repo, second);
    const version = await target.snapshot();
    const layered = await look(target, version);
    expect(layered).toMatchObject({ exit: 0 });
    expect(layered).toEqual(await look(open(repo), version));
  });
  await fc.assert(property, { seed: 1, numRuns: cases(8), endOnFailure: true });
});

async function tried(repo: Repo, change: Parameters<Repo['write']>[0], meanwhile = {}) {
  const target = open(repo);
  const before = await target.snapshot();
  repo.write(change);
  const after = await target.snapshot();
  repo.write(meanwhile);
  await target.putBack(before, after);
  return target.warnings;
}

test('what the user edits meanwhile is kept', async () => {
  const repo = makeRepo({ touched: 'first', other: 'first' });
  const warnings = await tried(repo, { touched: 'try' }, { touched: 'mine', other: 'mine' });
  expect([repo.read('touched'), repo.read('other')]).toEqual(['first', 'mine']);
  const rescued = join(repo.home, 'rescued', readdirSync(join(repo.home, 'rescued'))[0]!);
  expect(onDisk(rescued)).toEqual({ touched: '0 mine' });
  expect(warnings).toEqual([expect.stringContaining(rescued)]);
});

test("a try that empties .gitignore does not take the user's ignored files with it", async () => {
  const repo = makeRepo({ '.gitignore': 'data/\n' });
  repo.write({ 'data/precious': 'mine' });
  const files = onDisk(repo.root);
  await tried(repo, { '.gitignore': '', 'added/file': 'try' });
  expect(onDisk(repo.root)).toEqual(files);
  expect(repo.has('added')).toBe(false);
});

test('a private file stays private, whether the try removed it or opened it to others', async () => {
  const repo = makeRepo({ removed: 'a', opened: 'b', plain: 'c' });
  const modes = () => ['removed', 'opened', 'plain'].map((name) => statSync(repo.path(name)).mode & 0o777);
  for (const name of ['removed', 'opened']) chmodSync(repo.path(name), 0o600);
  const target = open(repo);
  const [before, wanted] = [await target.snapshot(), modes()];
  repo.write({ removed: null, plain: null });
  chmodSync(repo.path('opened'), 0o644);
  await target.putBack(before, await target.snapshot());
  expect(modes()).toEqual(wanted);
});

test('a file comes back with the line ends that it had on disk', async () => {
  const repo = makeRepo({ 'a.txt': 'one\n', 'b.txt': 'one\n' });
  repo.git('config', 'core.autocrlf', 'true');
  repo.write({ 'a.txt': 'one\r\n' });
  expect(await tried(repo, { 'a.txt': 'two\r\n', 'b.txt': 'two\r\n' })).toEqual([]);
  expect([repo.read('a.txt'), repo.read('b.txt')]).toEqual(['one\r\n', 'one\n']);
});
