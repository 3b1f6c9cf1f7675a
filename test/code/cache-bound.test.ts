// The cache stores content once and keeps to its size, whichever command writes to it.
import { randomBytes } from 'node:crypto';
import { lstatSync, lutimesSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listFiles, namesIn } from '../../src/core/files.ts';
import { prints, probe, replay } from '../support/probe.ts';
import { inProcesses, makeRepo, repoAt, type Repo } from '../support/repo.ts';
import { open } from '../support/versions.ts';

const shelf = (repo: Repo, name = '') => join(repo.home, 'cache/code', name);
const bytesIn = (dir: string) => listFiles(dir).reduce((sum, path) => sum + lstatSync(join(dir, path)).size, 0);
const withNoRoom = (repo: Repo) => inProcesses(repoAt(repo.root, { ...repo.env, PROOFHOUSE_CACHE_MIB: '0' }));
/** As when the commands that ran in this process have ended. */
const endCommands = (repo: Repo) => rmSync(shelf(repo, 'pins'), { recursive: true });
const HELLO = [prints('sh app.sh', 'hello')];

test('replaying a discovery version again stores nothing', async () => {
  const repo = makeRepo({ 'app.sh': 'echo wrong\n', data: randomBytes(50_000) });
  await probe(repo, HELLO, '--record');
  repo.write({ 'app.sh': 'echo hello\n', data: randomBytes(50_000) });
  repo.commit();
  for (const _ of [1, 2]) expect(await replay(repo, '--at', 'discovery')).toMatchObject({ status: 'open' });
  expect(bytesIn(shelf(repo, 'packs'))).toBeLessThan(101_000);
});

test('a probe makes room, but not at the cost of a command that is running', async () => {
  const repo = makeRepo({ 'app.sh': 'echo hello\n', data: randomBytes(200_000) });
  const running = open(repo);
  const version = await running.snapshot();
  await running.trial([{ hypothesis: 'h', rule: { id: 'a', text: 'A' }, steps: HELLO }], version, {
    rules: [],
  } as never);
  const trees = namesIn(shelf(repo, 'trees'));
  repo.write({ data: null });
  expect(await probe(withNoRoom(repo), HELLO)).toMatchObject({ result: 'held' });
  expect(namesIn(shelf(repo, 'trees'))).toEqual(expect.arrayContaining([version, ...trees]));
  expect(open(repo).filesOf(version)).toHaveProperty('data');

  endCommands(repo);
  expect(await probe(withNoRoom(repo), HELLO)).toMatchObject({ result: 'held' });
  expect(bytesIn(shelf(repo))).toBeLessThan(100_000);
});

test('a probe removes old versions, but for those of a run that may resume', async () => {
  const repo = makeRepo({ 'app.sh': 'echo hello\n', file: 'dropped' });
  const dropped = await open(repo).snapshot();
  repo.write({ file: 'kept' });
  const kept = await open(repo).snapshot();
  await repo.run('loop', 'work', '--rounds', '1', '--stop', 'done', '--stop-check', 'false', '--agent', 'handoff');
  repo.write({ file: 'latest' });
  await open(repo).snapshot();
  for (const name of ['versions', 'packs', 'notes'])
    for (const entry of namesIn(shelf(repo, name))) lutimesSync(join(shelf(repo, name), entry), 0, 0);
  await probe(repo, HELLO);
  expect(() => open(repo).filesOf(dropped)).toThrow('no longer holds');
  endCommands(repo);
  await probe(withNoRoom(repo), HELLO);
  expect(open(repo).filesOf(kept)).toMatchObject({ file: 'kept' });
});
