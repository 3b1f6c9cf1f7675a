// Ways to make the gate compare with the wrong base, or with none.
import { expect, test } from 'vitest';
import { cloneOf, CONFIG, failsWith, findAndFix, gate, PASS, sharedLedger, WRONG } from '../support/ledger.ts';

const project = sharedLedger();
const NO_LEDGER = { exploits: null, tests: null, 'CHANGELOG.md': null };

test('a tag or a branch cannot stand in for the base whose name it takes', async () => {
  const repo = await project();
  repo.git('switch', '-qc', 'change');
  repo.write(NO_LEDGER);
  repo.commit();
  repo.git('tag', 'origin/main');
  const clone = cloneOf(repo);
  clone.env.GITHUB_BASE_REF = 'main';
  expect(await gate(clone)).toMatchObject(failsWith('record-deleted'));
  clone.git('branch', 'origin/main');
  expect(await gate(clone, '--base', 'origin/main')).toMatchObject(failsWith('record-deleted'));
  expect(await gate(clone, '--base', 'refs/tags/origin/main')).toMatchObject(PASS);
  for (const name of ['main', 'refs/remotes/main']) repo.git('tag', name);
  expect(await gate(repo, '--base', 'main')).toMatchObject(failsWith('record-deleted'));
});

test('a repository that git cannot open is an error, and never an empty ledger', async () => {
  const repo = await project();
  repo.write(NO_LEDGER);
  // What git does in a container that runs as another user than the checkout's.
  repo.env.GIT_TEST_ASSUME_DIFFERENT_OWNER = '1';
  const refused = await gate(repo);
  expect(refused).toMatchObject({ verdict: 'error', exit: 3, codes: ['unreadable-repository'] });
  expect(refused.problems[0].message).toContain('safe.directory');

  repo.write({ '.git': null });
  expect(await gate(repo)).toMatchObject({ ...PASS, base: null });
  repo.env.GITHUB_BASE_REF = 'main';
  expect(await gate(repo)).toMatchObject({ verdict: 'error', codes: ['unreadable-repository'] });
});

test('a deletion behind two merge bases is not taken for being behind', async () => {
  const repo = await project();
  repo.git('branch', 'side');
  await findAndFix(repo, 'b');
  const recorded = repo.commit();
  repo.git('switch', '-q', 'side');
  // git names only the newest of several merge bases, and this one lacks EXP-002.
  repo.env.GIT_COMMITTER_DATE = '2090-01-01T00:00:00Z';
  repo.commit('Later');
  repo.git('switch', '-q', 'main');
  repo.git('merge', '-q', '--no-edit', 'side');
  repo.git('switch', '-q', 'side');
  repo.git('merge', '-q', '--no-edit', recorded);
  expect(await gate(repo)).toMatchObject(PASS);
  repo.git('restore', '--source', 'HEAD^', '.');
  repo.commit();
  expect(await gate(repo)).toMatchObject(failsWith('record-deleted'));
});

test('a first config cannot close the records that are there by how it builds them', async () => {
  const repo = await project();
  repo.write({ 'proofhouse.yaml': null });
  repo.commit();
  repo.write({ 'proofhouse.yaml': `${CONFIG}build: echo 'echo right' > parts/a.sh\n`, 'parts/a.sh': WRONG });
  const untrusted = await gate(repo);
  expect(untrusted).toMatchObject({ ...failsWith('exploit-open'), changes: { files: ['proofhouse.yaml'] } });
  expect(await gate(repo, '--trust-changes', untrusted.changes.digest)).toMatchObject(PASS);
});
