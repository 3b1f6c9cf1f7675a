import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cloneOf, CONFIG, failsWith, findAndFix, gate, PASS, sharedLedger } from '../support/ledger.ts';
import { makeRepo, type Repo } from '../support/repo.ts';

const project = sharedLedger();

/** Leaves `main` with a record of part b, and `feature`, checked out, with one of part c under the same id. */
async function collide(repo: Repo) {
  repo.git('branch', 'feature');
  const id = await findAndFix(repo, 'b');
  repo.commit('Fix b');
  repo.git('switch', '-q', 'feature');
  expect(await findAndFix(repo, 'c')).toBe(id);
  repo.commit('Fix c');
  return id;
}

test('two branches that both added EXP-007 merge cleanly after renumber, events included', async () => {
  const repo = await project();
  const first = JSON.parse(repo.read('exploits/EXP-001.json'));
  for (const number of [2, 3, 4, 5, 6]) {
    const id = `EXP-00${number}`;
    repo.write({ [`exploits/${id}.json`]: JSON.stringify({ ...first, id, title: `Variant ${number}` }) });
  }
  await repo.run('generate-tests');
  repo.commit();
  expect(await collide(repo)).toBe('EXP-007');
  repo.write({ 'CHANGELOG.md': repo.read('CHANGELOG.md').replace(/- EXP-007 .*\n/, '$&  A note on c.\n') });
  await findAndFix(repo, 'd');
  await repo.run('ledger', 'supersede', 'EXP-008', '--reason', 'Part d is going away');
  expect(await gate(repo, '--shard', '9/9')).toMatchObject(failsWith('id-collision'));

  const renumber = async () => (await repo.run('ledger', 'renumber', '--base', 'main', '--json')).json.moved;
  expect(await renumber()).toEqual([
    { from: 'EXP-007', to: 'EXP-008' },
    { from: 'EXP-008', to: 'EXP-009' },
  ]);
  repo.commit('Renumber');
  expect(await renumber()).toEqual([]);
  expect(repo.git('status', '--porcelain')).toBe('');
  expect((await repo.run('ledger', 'verify', '--strict')).exit).toBe(0);

  repo.git('switch', '-q', 'main');
  repo.git('merge', '-q', '--no-edit', 'feature');
  const result = await gate(cloneOf(repo));
  expect(result).toMatchObject(PASS);
  expect(result.exploits.slice(6)).toMatchObject([
    { id: 'EXP-007', title: expect.stringContaining('Part b'), current: 'closed' },
    { id: 'EXP-008', title: expect.stringContaining('Part c'), current: 'closed' },
    { id: 'EXP-009', title: expect.stringContaining('Part d'), current: 'superseded' },
  ]);
  expect(repo.read('CHANGELOG.md')).toMatch(/- EXP-008 .*Part c.*\n  A note on c.\n/);
  expect(readdirSync(repo.path('tests/regression'))).toHaveLength(9);
});

test('two branches that each began the section merge cleanly, and the next write joins the two', async () => {
  const changelog = '# Changelog\n\n## 1.0\n\n- First.\n';
  const repo = makeRepo({ 'proofhouse.yaml': CONFIG, 'CHANGELOG.md': changelog });
  await collide(repo);
  await repo.run('ledger', 'renumber');
  repo.commit();
  repo.git('merge', '-q', '--no-edit', 'main');
  expect(await gate(repo, '--full')).toMatchObject(PASS);
  await repo.run('generate-tests');
  expect(repo.read('CHANGELOG.md').startsWith(changelog)).toBe(true);
  expect(repo.read('CHANGELOG.md').match(/## Exploits|EXP-\d+ closed/g)).toHaveLength(3);
});

test('where both branches created the changelog, the conflict is foretold and generate-tests settles it', async () => {
  const repo = makeRepo({ 'proofhouse.yaml': CONFIG });
  await collide(repo);
  expect(() => repo.git('merge', 'main')).toThrow();
  expect(await repo.run('ledger', 'renumber')).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('merge --abort'),
  });
  repo.git('merge', '--abort');
  expect(() => repo.git('rebase', 'main')).toThrow();
  expect((await repo.run('ledger', 'renumber')).stderr).toContain('rebase --abort');
  repo.git('rebase', '--abort');
  expect((await repo.run('ledger', 'renumber')).stderr).toContain('conflict in CHANGELOG.md');
  repo.commit();
  expect(() => repo.git('merge', 'main')).toThrow();
  expect(repo.git('diff', '--name-only', '--diff-filter=U')).toBe('CHANGELOG.md');
  await repo.run('generate-tests');
  expect(repo.read('CHANGELOG.md')).not.toMatch(/^[<=>]{7}/m);
  repo.commit('Merge');
  expect(await gate(repo)).toMatchObject(PASS);
});

test('renumber does not launder an edited record', async () => {
  const repo = await project();
  repo.write({ 'exploits/EXP-001.json': repo.read('exploits/EXP-001.json').replace('parts/a.sh', 'parts/z.sh') });
  expect((await repo.run('ledger', 'renumber', '--json')).json.error.code).toBe('record-edited');
  expect(repo.has('exploits/EXP-002.json')).toBe(false);
});
