import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findAndFix, gate, PASS, RIGHT, sharedLedger, WRONG } from '../support/ledger.ts';

const project = sharedLedger();
const TEST = 'tests/regression/exp-001.test.mjs';
const LINE = /- EXP-001 .*\n/;
const copies = (stderr: string) =>
  [...stderr.matchAll(/is kept at (.*)/g)].map(([, file]) => readFileSync(file!, 'utf8'));

test('notes and a credit in the changelog outlive every write, and a credit that became untrue is kept in a copy', async () => {
  const repo = await project();
  const mine = 'Found by fuzzing.\n\n- EXP-001 closed by #123 — Our words\n  Thanks, all.\n\n  Upgrade.\n';
  repo.write({ 'CHANGELOG.md': repo.read('CHANGELOG.md').replace(LINE, `${mine}\nThat is all.\n`) });
  await findAndFix(repo, 'b');
  expect(copies((await repo.run('generate-tests')).stderr)).toEqual([]);
  const before = repo.read('CHANGELOG.md');
  expect(before).toContain(
    `${mine}- EXP-002 closed by a repair to rule \`right\` — Part b prints the wrong word\n\nThat is all.\n`,
  );

  repo.write({ 'parts/a.sh': WRONG });
  expect(copies((await repo.run('generate-tests')).stderr)).toEqual([before]);
  expect(repo.read('CHANGELOG.md')).toBe(before.replace('closed by #123', 'open'));
  repo.write({ 'parts/a.sh': RIGHT });
  expect(copies((await repo.run('generate-tests')).stderr)).toEqual([]);
  expect(repo.read('CHANGELOG.md')).toContain('`right` — Our words\n  Thanks, all.');
});

test('an edited test is copied before it is replaced or removed, and an untouched one is not', async () => {
  const repo = await project();
  const text = repo.read(TEST);
  for (const [edit, runner] of [
    ['test("mine", () => {});\n', 'node'],
    ['// Mine.\n', 'pytest'],
  ] as const) {
    repo.write({ [TEST]: text + edit });
    expect(copies((await repo.run('generate-tests', '--runner', runner)).stderr)).toEqual([text + edit]);
  }
  expect(copies((await repo.run('generate-tests', '--runner', 'node')).stderr)).toEqual([]);
});

test('a conflict is settled whole or left whole', async () => {
  const repo = await project();
  const clean = repo.read('CHANGELOG.md');
  const [line] = LINE.exec(clean)!;
  const close = '\n<!-- /proofhouse:exploits -->\n';
  const beyond = clean.replace(
    line + close,
    `<<<<<<< HEAD\n${line}${close}Ours\n=======\n${line}${close}Theirs\n>>>>>>> main\n`,
  );
  repo.write({ 'CHANGELOG.md': beyond });
  expect(await repo.run('generate-tests')).toMatchObject({
    exit: 1,
    stdout: expect.stringContaining('merge conflict'),
  });
  expect(repo.read('CHANGELOG.md')).toBe(beyond);

  const within = `<<<<<<< HEAD\n${line}  Ours.\n||||||| base\n${line}  Old.\n=======\n${line}  Theirs.\n>>>>>>> main\n`;
  repo.write({ 'CHANGELOG.md': clean.replace(line, within) });
  expect((await gate(repo)).codes).toEqual(['changelog-conflict']);
  expect((await repo.run('generate-tests')).exit).toBe(0);
  expect(repo.read('CHANGELOG.md')).toBe(clean.replace(line, `${line}  Ours.\n  Theirs.\n`));
  expect(await gate(repo)).toMatchObject(PASS);
});
