// The cache stays small, and nothing in it is trusted.
import { lutimesSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pruneCache } from '../../src/workspace/prune.ts';
import { prints, probe, replay } from '../support/probe.ts';
import { makeRepo, type Repo } from '../support/repo.ts';
import { open } from '../support/versions.ts';

function shelf(repo: Repo, name: string) {
  const dir = join(repo.home, 'cache/code', name);
  return readdirSync(dir).map((entry) => join(dir, entry));
}

function age(paths: string[]) {
  for (const path of paths) lutimesSync(path, 0, 0);
}

test('forgery 18: a tree or a pack in the cache that was edited after it was hashed', async () => {
  const repo = makeRepo({ 'app.sh': 'echo wrong\n' });
  await probe(repo, [prints('sh app.sh', 'right')], '--record');
  for (const tree of shelf(repo, 'trees')) writeFileSync(join(tree, 'app.sh'), 'echo right\n');
  expect(await replay(repo)).toMatchObject({ status: 'open' });

  for (const tree of shelf(repo, 'trees')) writeFileSync(join(tree, 'app.sh'), 'echo right\n');
  for (const pack of shelf(repo, 'packs')) writeFileSync(pack, 'echo right\n');
  expect(await replay(repo)).toMatchObject({ status: 'error', message: expect.stringContaining('was damaged') });
  expect(await replay(repo)).toMatchObject({ status: 'open' });

  repo.write({ 'app.sh': 'echo right\n' });
  expect(await replay(repo)).toMatchObject({ status: 'closed' });
});

test('an unchanged file is stored once, and trees that are no longer used go', async () => {
  const repo = makeRepo({ 'app.sh': 'echo hello\n', large: 'x'.repeat(100_000) });
  for (const edit of ['a', 'b', 'c']) {
    repo.write({ edit });
    expect(await probe(repo, [prints('sh app.sh', 'hello')])).toMatchObject({ result: 'held' });
    // This version's, and the control's.
    expect(shelf(repo, 'trees')).toHaveLength(2);
    age(shelf(repo, 'trees'));
  }
  expect(shelf(repo, 'packs').reduce((sum, pack) => sum + statSync(pack).size, 0)).toBeLessThan(101_000);
});

test('pruning keeps the versions of a run that may resume, with their content', async () => {
  const repo = makeRepo({ file: 'dropped' });
  const dropped = await open(repo).snapshot();
  repo.write({ file: 'kept' });
  const kept = await open(repo).snapshot();
  age([...shelf(repo, 'versions'), ...shelf(repo, 'packs')]);
  pruneCache([kept]);
  expect(open(repo).filesOf(kept)).toEqual({ file: 'kept' });
  expect(() => open(repo).filesOf(dropped)).toThrow('no longer holds');
  expect(shelf(repo, 'packs')).toHaveLength(1);
});
