import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CONFIG, failsWith, findAndFix, gate, PASS, RIGHT, sharedRepo, WRONG } from '../support/ledger.ts';
import { judging, scripted } from '../support/loop.ts';
import type { Repo } from '../support/repo.ts';

const project = sharedRepo(async (repo) => {
  repo.write({ 'proofhouse.yaml': CONFIG });
  repo.commit();
  for (const part of ['a', 'b']) await findAndFix(repo, part);
  await repo.run('generate-tests');
  repo.commit();
  repo.git('switch', '-qc', 'work');
});

async function moved() {
  const repo = await project();
  repo.git('mv', 'parts', 'lib');
  return repo;
}

const replacing = (...pairs: [string, string][]) =>
  scripted(
    (brief, _fs, given) => ({
      attacks: brief.lapsed.map(({ probe }: any) =>
        JSON.parse(given.reduce((text, [from, to]) => text.replace(from, to), JSON.stringify(probe))),
      ),
    }),
    pairs,
  );

async function mend(repo: Repo, ...flags: string[]) {
  const { json, exit } = await repo.run('ledger', 'mend', '--json', ...flags);
  return { ...json, exit, ids: json.mended?.map(({ id }: any) => id) };
}

test('an agent mends every probe, one digest passes the gate, and the bug is still noticed', async () => {
  const repo = await moved();
  expect(await gate(repo)).toMatchObject(failsWith('exploit-lapsed'));
  const { exit, mended, digest } = await mend(
    repo,
    '--agent',
    replacing(['parts/', 'lib/']),
    '--judge',
    judging('accept'),
  );
  expect([exit, mended.length]).toEqual([0, 2]);
  expect(mended[0]).toEqual({ id: 'EXP-001', changes: ['- run: sh parts/a.sh', '+ run: sh lib/a.sh'] });
  expect((await gate(repo)).verdict).toBe('fail');
  expect(await gate(repo, '--trust-changes', digest)).toMatchObject(PASS);
  repo.write({ 'lib/b.sh': WRONG });
  expect(await gate(repo, '--trust-changes', digest)).toMatchObject(failsWith('exploit-open'));
});

test('with no agent the user edits drafts, which a second run does not overwrite', async () => {
  const repo = await moved();
  const { exit, left } = await mend(repo);
  expect([exit, left.length]).toEqual([1, 2]);
  const [first, second] = left.map(({ file }: any) => repo.path(file));
  writeFileSync(first, readFileSync(first, 'utf8').replace('parts/', 'lib/'));
  writeFileSync(second, 'steps: [');
  expect(await mend(repo)).toMatchObject({
    ids: ['EXP-001'],
    left: [{ reason: expect.stringContaining('EXP-002.yaml') }],
  });
  expect(readFileSync(second, 'utf8')).toBe('steps: [');
});

test.each([
  [
    'expects less',
    [
      ['"stdout":{"contains":"right"}', '"exit":0'],
      ['parts/', 'lib/'],
    ],
    /no longer expects/,
  ],
  ['runs nothing', [['sh parts/a.sh', 'echo right']], /vacuous/],
  [
    'cites another rule',
    [
      ['parts/', 'lib/'],
      ['"id":"right"', '"id":"other"'],
    ],
    /cites the rule other/,
  ],
] as [string, [string, string][], RegExp][])('a probe that %s takes no place', async (_, pairs, why) => {
  const repo = await moved();
  const result = await mend(repo, '1', '--agent', replacing(...pairs), '--judge', 'builtin');
  expect(result).toMatchObject({ exit: 1, ids: [], digest: null, left: [{ reason: expect.stringMatching(why) }] });
});

test('a reworded message is mended, unless the probe would pass the bug too, or the judge refuses it', async () => {
  const repo = await project();
  repo.write({ 'parts/a.sh': RIGHT.replace('right', 'correct'), 'parts/b.sh': WRONG });
  expect((await mend(repo)).left[0].reason).toMatch(/fails as it first did/);
  const expecting = (word: string, ruling: string) =>
    mend(
      repo,
      '1',
      '2',
      '--agent',
      replacing(['"contains":"right"', `"contains":"${word}"`]),
      '--judge',
      judging(ruling),
    );
  const reasons = async (word: string, ruling: string) =>
    (await expecting(word, ruling)).left.map(({ reason }: any) => reason).join();
  expect(await reasons('r', 'accept')).toMatch(/holds where the bug was found/);
  expect(await reasons('correct', 'refuse')).toMatch(/judge refused/);
  expect(await expecting('correct', 'accept')).toMatchObject({ ids: ['EXP-001'], left: [{ id: 'EXP-002' }] });
});
