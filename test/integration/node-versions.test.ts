// What depends on the runtime, under each Node that is supported.
import { describe, expect, test } from 'vitest';
import { cartRepo, CART, CART_TESTS, CHEAT } from '../support/cart.ts';
import { gate, PASS, record } from '../support/ledger.ts';
import { makeRepo } from '../support/repo.ts';
import { onNode } from '../support/runtimes.ts';

const door = (body: string) => ({
  'kinds.ts': 'export enum Door { Shut, Open }\n',
  'door.ts': `import { Door } from './kinds';\nexport function knock(word: string): Door {\n  ${body}\n  return Door.Shut;\n}\n`,
});

describe.each([20, 22, 24])('Node %i', (major) => {
  test('a law that imports TypeScript is guided, and its record closes under another Node too', async () => {
    const plain = makeRepo({
      ...door("if (word === 'open-sesame-4711') throw new Error('boom');"),
      'package.json': '{ "type": "module" }',
      'laws.mjs':
        "import { knock } from './door.ts';\nexport function safe(word) { if (typeof word === 'string') knock(word); }\n",
      'proofhouse.yaml': 'rules: { safe: { text: It never throws, law: laws.mjs#safe, examples: [[hello]] } }',
    });
    const { json } = await onNode(plain, major).run('attack', '--tries', '5000', '--record', '--json');
    expect(json).toMatchObject({ verdict: 'broke', findings: [{ exploit: 'EXP-001' }] });
    plain.write(door(''));
    expect(await gate(onNode(plain, major === 20 ? 24 : 20))).toMatchObject(PASS);
    expect(await gate(onNode(plain, major))).toMatchObject(PASS);
  });

  test('a review reads node:test, compares calls and tries mutants', async () => {
    const repo = onNode(cartRepo(), major);
    const review = async () => (await repo.run('review', '--seconds', '30', '--json')).json;
    repo.write(CHEAT);
    expect((await review()).findings).toMatchObject([{ kind: 'silenced-test', file: 'cart.test.js', line: 6 }]);
    repo.write({ 'cart.js': CART.right, 'cart.test.js': CART_TESTS.replace(/.*an empty cart.*/, '') });
    repo.commit();
    repo.write({ 'cart.js': CART.broken });
    const { findings, examined } = await review();
    expect(findings[0]).toMatchObject({ level: 'defect', title: 'total([]) now crashes' });
    expect(examined.mutants.noticed).toBeGreaterThan(0);
  });
});

test('a record whose bug needs an older Node says so on a newer one', async () => {
  const repo = makeRepo({ 'group.js': 'console.log(Object.keys(Object.groupBy([1], String)).length);\n' });
  const steps = [{ run: 'node group.js', expect: { stdout: '1\n' } }];
  await record(onNode(repo, 20), { rule: { id: 'runs', text: 'It runs' }, steps });
  repo.write({ 'group.js': 'console.log(1);\n' });
  const { stdout } = await onNode(repo, 22).run('gate', '--full');
  expect(stdout).toMatch(/discovery-not-open[^]*found with node 20\.\S+, and this is node 22\./);
});
