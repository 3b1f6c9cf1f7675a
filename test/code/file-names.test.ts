// A file whose name is not UTF-8 is a file like any other.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { decodeNames, encodeNames } from '../../src/core/file-names.ts';
import { cloneOf } from '../support/ledger.ts';
import { prints, probe, replay } from '../support/probe.ts';
import { makeRepo, type Repo } from '../support/repo.ts';
import { open } from '../support/versions.ts';

const latin1 = (repo: Repo, name: string) => Buffer.concat([Buffer.from(`${repo.root}/`), Buffer.from(name, 'latin1')]);
/** macOS refuses such names. */
const onLinux = test.runIf(process.platform === 'linux');

test.each(['636166e9', 'c3a92fe92f61', 'f09f9280ff', 'f09f92802fff', 'edb280'])(
  'the name %s keeps its bytes',
  (hex) => {
    expect(Buffer.from(encodeNames(decodeNames(Buffer.from(hex, 'hex')))).toString('hex')).toBe(hex);
  },
);

onLinux('committed and untracked ones are in the copy, and travel with a record', async () => {
  const repo = makeRepo({ 'app.sh': `cat "$(printf 'caf\\351')" "$(printf 'caf\\350')" "$(printf '\\351t/a')"` });
  writeFileSync(latin1(repo, 'café'), 'one ');
  repo.commit();
  expect(await open(repo).snapshot()).toBe(await open(repo).at('HEAD'));
  writeFileSync(latin1(repo, 'cafè'), 'two ');
  mkdirSync(latin1(repo, 'ét'));
  writeFileSync(latin1(repo, 'ét/a'), 'three');
  const observed = expect.stringContaining('one two three');
  expect(await probe(repo, [prints('sh app.sh', 'four')], '--record')).toMatchObject({ exploit: 'EXP-001', observed });
  writeFileSync(latin1(repo, 'cafè'), 'four ');
  repo.commit();
  const clone = cloneOf(repo);
  expect(await replay(clone)).toMatchObject({ status: 'closed' });
  expect(await replay(clone, '--at', 'discovery')).toMatchObject({ status: 'open', observed });
});

onLinux('one that was removed is gone from a copy of a large tree', async () => {
  const repo = makeRepo(Object.fromEntries([...Array(200).keys()].map((at) => [`files/${at}`, ''])));
  writeFileSync(latin1(repo, 'café'), '');
  const target = open(repo);
  const attack = { hypothesis: 'h', rule: { id: 'a', text: 'A' }, steps: [prints('ls', 'caf')] };
  const result = async () =>
    (await target.trial([attack], await target.snapshot(), { rules: [] } as never))[0]!.observed;
  expect(await result()).toMatch(/^ *(stdout: )?caf/m);
  rmSync(latin1(repo, 'café'));
  expect(await result()).not.toMatch(/^ *(stdout: )?caf/m);
});

onLinux('a try that changed, removed and added them is put back', async () => {
  const repo = makeRepo();
  for (const name of ['é', 'è']) writeFileSync(latin1(repo, name), name);
  const target = open(repo);
  const before = await target.snapshot();
  writeFileSync(latin1(repo, 'é'), 'tried');
  rmSync(latin1(repo, 'è'));
  mkdirSync(latin1(repo, 'à'));
  writeFileSync(latin1(repo, 'à/ù'), 'tried');
  await target.putBack(before, await target.snapshot());
  expect(['é', 'è'].map((name) => readFileSync(latin1(repo, name), 'utf8'))).toEqual(['é', 'è']);
  expect(existsSync(latin1(repo, 'à'))).toBe(false);
  expect(target.warnings).toHaveLength(2);
});
