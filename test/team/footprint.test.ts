import { expect, test } from 'vitest';
import { CONFIG, failsWith, findAndFix, gate, cloneOf, PASS, sharedLedger } from '../support/ledger.ts';
import { makeRepo } from '../support/repo.ts';

const project = sharedLedger();

test.each(['CHANGES.rst', 'docs/changelog.md', 'NEWS'])(
  'beside %s, init and a record add few lines',
  async (changelog) => {
    const repo = makeRepo({ [changelog]: 'Changes\n', '.gitignore': '*.patch\n' });
    repo.git('switch', '-qc', 'work');
    await repo.run('init', '--ci');
    repo.write({ 'proofhouse.yaml': repo.read('proofhouse.yaml') + CONFIG });
    await findAndFix(repo, 'a');
    await repo.run('generate-tests');
    repo.commit();
    const added = Number(/(\d+) insertions/.exec(repo.git('diff', '--shortstat', 'main'))?.[1]);
    expect(added).toBeLessThan(400);
    expect([repo.has('CHANGELOG.md'), repo.read(changelog)]).toEqual([false, 'Changes\n']);
    expect(await gate(cloneOf(repo), '--base', 'origin/main')).toMatchObject(PASS);
  },
);

test('a folder of code named like a changelog is none', async () => {
  const repo = makeRepo({ 'proofhouse.yaml': CONFIG, 'news/feed.js': '', 'history.js': '' });
  await findAndFix(repo, 'a');
  expect(repo.read('CHANGELOG.md')).toContain('EXP-001 open');
});

test('another layout of a record or an event is no edit, and another value is', async () => {
  const repo = await project();
  await repo.run('ledger', 'accept', '1', '--reason', 'Later', '--until', '2001-01-01');
  repo.commit();
  repo.git('switch', '-qc', 'work');
  const rewrite = (edit: (value: any) => object) => {
    for (const path of repo.git('ls-files', 'exploits/*.json').split('\n'))
      repo.write({ [path]: JSON.stringify(edit(JSON.parse(repo.read(path))), null, '\t') });
  };
  rewrite((value) => Object.fromEntries(Object.entries(value).toReversed()));
  expect(await gate(repo)).toMatchObject({ ...PASS, changes: { digest: null } });
  rewrite((value) => (value.title ? { ...value, title: `${value.title} ` } : value));
  expect(await gate(repo)).toMatchObject(failsWith('record-edited'));
});
