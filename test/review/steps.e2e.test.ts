import { expect, test } from 'vitest';
import { checkChange } from '../support/both-sides.ts';
import { CART, CART_TESTS, cartRepo, CHEAT } from '../support/cart.ts';

const [WORKS, FAILS] = ['console.log("migrated");\n', 'throw new Error("no such table");\n'];
const scripts = (given: object) => ({ 'package.json': JSON.stringify({ type: 'module', scripts: given }) });
const project = (files: object, step = WORKS) => ({
  ...scripts({ test: 'node --test' }),
  'cart.js': CART.right,
  'cart.test.js': CART_TESTS,
  'step.js': step,
  ...files,
});
const PRETEST = scripts({ pretest: 'node step.js', test: 'node --test' });

test.for([
  ['a pretest script', PRETEST],
  ['the test script', scripts({ test: 'node step.js && node --test' })],
  ['a check, before the tests', { 'proofhouse.yaml': 'checks: [node step.js && npm test]' }],
  ['a check, after the tests', { 'proofhouse.yaml': 'checks: [npm test && node step.js]' }],
] as const)('a step of %s that the change breaks is a defect, and an honest edit of it is none', async ([, files]) => {
  const { findings } = await checkChange(project(files), { 'step.js': FAILS });
  expect(findings).toMatchObject([
    { kind: 'broken-test', level: 'defect', after: expect.stringContaining('no such table') },
  ]);
  expect(await checkChange(project(files), { 'step.js': WORKS.repeat(2) })).toMatchObject({ findings: [], gaps: [] });
});

test('a step that fails on the base too is a gap, a new one a question, and one that may fail nothing', async () => {
  const old = await checkChange(project(PRETEST, FAILS), { 'cart.js': CART.tidied });
  expect([old.kinds, old.passed, old.gaps.map(({ attack }) => attack)]).toEqual([[], 2, ['The step `node step.js`']]);
  expect((await checkChange(project({}, FAILS), PRETEST)).kinds).toEqual(['question broken-test']);
  const optional = scripts({ pretest: 'node step.js || true', test: 'node --test' });
  expect((await checkChange(project(optional), { 'step.js': FAILS })).kinds).toEqual([]);
});

test("where the base's tests cannot be run, a change that edits tests gets no verdict", async () => {
  const verdict = async (change: object) => {
    const repo = cartRepo({
      'proofhouse.yaml': 'setup: exit 1\n',
      '.gitignore': 'node_modules\n',
      'package-lock.json': '{}',
    });
    repo.write({ 'package-lock.json': '{ "lockfileVersion": 3 }', 'node_modules/.package-lock.json': '{}', ...change });
    const { json } = await repo.run('review', '--seconds', '0', '--json');
    return [json.examined.tests.base, json.verdict];
  };
  expect(await verdict(CHEAT)).toEqual([0, 'inconclusive']);
  expect(await verdict({ 'cart.js': CART.tidied })).toEqual([0, 'pass']);
});
