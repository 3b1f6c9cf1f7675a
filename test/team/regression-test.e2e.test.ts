import { expect, test } from 'vitest';
import { CART, CART_TESTS, cartRepo } from '../support/cart.ts';
import { attacking, runLoop, scripted } from '../support/loop.ts';

const FIXED = 'export const total = (prices) => prices.reduce((a, b) => a + Number(b), 0);\n';
const call = (prices: string, contains: string, category: string) => ({
  category,
  rule: 'stop',
  steps: [
    {
      run: `node -e 'import("./cart.js").then((m) => console.log(m.total(${prices})))'`,
      expect: { stdout: { contains } },
    },
  ],
});
const adding = (assertion: string) => ({
  'cart.test.js': `${CART_TESTS}test('texts', () => assert.equal(${assertion}));\n`,
});

test.each([
  [adding("total(['2', '3']), 5"), { status: 'verified', tests: [{ name: 'texts', file: 'cart.test.js' }] }],
  [
    adding('total([1]), 1'),
    { status: 'unverified', reason: expect.stringContaining('pass where the defect was found') },
  ],
  [
    {
      'cart.js': `${FIXED}export const extra = 1;\n`,
      'new.test.js': "import test from 'node:test';\nimport { extra } from './cart.js';\ntest('extra', () => extra);\n",
    },
    { status: 'unverified', reason: expect.stringContaining('do not get to run') },
  ],
  [{}, { status: 'none' }],
])("the repair's own test is run where the defect was found: %#", async (files, wanted) => {
  const repo = cartRepo({ 'cart.js': CART.right });
  const builder = scripted(
    (brief, fs, written) => {
      if (brief.role === 'build') return { summary: 'Nothing' };
      for (const [path, text] of Object.entries(written)) fs.writeFileSync(path, text);
      return { rootCause: 'Texts were joined', summary: 'Numbers are added' };
    },
    { 'cart.js': FIXED, ...files },
  );
  const attacker = attacking(call('[2, 3]', '5', 'smoke'), call('["2", "3"]', '5', 'edge-case'));
  const report = await runLoop(repo, { builder, attacker, 'stop-check': 'node --test cart.test.js' });
  expect(report, report.stderr).toMatchObject({ outcome: 'clean', exploits: ['EXP-001'] });
  expect(report.rounds[0].findings[0].repairs).toMatchObject([{ verified: true, regressionTest: wanted }]);
});
