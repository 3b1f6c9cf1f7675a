import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scripted } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';
import { configOf, planted, titlesFound } from './project.ts';

const MAGIC = "if (text === 'open sesame') throw new Error('magic');";

test.each([
  {
    kind: 'a CommonJS law and an ignored CommonJS dependency',
    law: 'laws.cjs',
    files: {
      '.gitignore': 'node_modules\n',
      'laws.cjs': "const dep = require('dep');\nmodule.exports = { law: (text) => dep(text) };",
      'node_modules/dep/index.js': `module.exports = (text) => { ${MAGIC} };`,
    },
  },
  {
    kind: 'a TypeScript law, its TypeScript import, and an ES dependency',
    law: 'laws.ts',
    files: {
      '.gitignore': 'node_modules\n',
      'laws.ts': "import { check } from './src/check';\nexport const law = (text: string): void => check(text);",
      'src/check.ts': "import dep from 'dep';\nenum Mode { On }\nexport const check = (t: string) => dep(t, Mode.On);",
      'node_modules/dep/package.json': '{ "type": "module", "exports": "./index.js" }',
      'node_modules/dep/index.js': `export default (text) => { ${MAGIC} };`,
    },
  },
])('the search sees into $kind', async ({ law, files }) => {
  const repo = makeRepo({
    ...(files as object),
    'proofhouse.yaml': configOf({ law: `${law}#law`, examples: [['a']] }),
  });
  expect(await titlesFound(repo, 600)).toEqual(["law('open sesame') throws"]);
});

test('a recorded finding is open, closes with the repair, and does not close when the law is gutted', async () => {
  const repo = planted({ body: "if (a.includes('\\0')) throw new Error('nul');" });
  await titlesFound(repo, 1000, '--record');
  const status = async () => (await repo.run('replay', '--exploit', 'EXP-001', '--json')).json.status;
  repo.write({ 'laws.mjs': 'export function law() {}' });
  expect(await status()).toBe('open');
  repo.write({ 'target.mjs': 'export function target() {}' });
  expect(await status()).toBe('closed');
});

test('the same seed and tries give the same result, whatever ran before', async () => {
  // The number cannot be shrunk, so the finding shows the path that the search took.
  const repo = planted({
    body: "if (a > 1e6 && (a * 7919) % 101 === 5) throw new Error('rare');",
    domain: 'Number.isSafeInteger(a)',
    example: [4],
  });
  const first = await titlesFound(repo, 3000, '--seed', '7');
  const other = await titlesFound(repo, 3000, '--seed', '8');
  expect(await titlesFound(repo, 3000, '--seed', '7')).toEqual(first);
  expect(other).not.toEqual(first);
});

test('a timed search starts from the corpus of the last, and ignores a damaged one', async () => {
  const repo = planted({ body: "if (a === 'open sesame') return 1;" });
  expect(await titlesFound(repo, 600)).toEqual([]);
  // Nothing in this version leads to the text.
  const digest = "process.getBuiltinModule('crypto').hash('md5', a)";
  const secret = process.getBuiltinModule('crypto').hash('md5', 'open sesame');
  repo.write({ 'target.mjs': `export function target(a) { if (${digest} === '${secret}') throw new Error('x'); }` });
  const timed = async () => (await repo.run('attack', '--seconds', '1', '--json')).json;
  expect((await timed()).findings).toMatchObject([{ title: "law('open sesame') throws" }]);
  const stored = readdirSync(repo.home, { recursive: true, encoding: 'utf8' }).filter((path) => /corpus\/./.test(path));
  writeFileSync(join(repo.home, stored[0]!), '{"format":1,"inputs":[[{"kind":"object","items":[1]}]]}');
  expect((await timed()).verdict).toBe('held');
});

test('with no rule to attack, it says how to add one and exits 3', async () => {
  const { exit, stdout } = await makeRepo({ 'proofhouse.yaml': 'rules: { prose: It is nice }' }).run('attack');
  expect(exit).toBe(3);
  expect(stdout).toContain('law: laws.mjs#roundTrip');
});

test.each([
  ['is missing', null, 'does not exist'],
  ['does not parse', 'export function law( {', 'does not load'],
  ['is not exported', "export * from './target.mjs';", 'exports no function named law'],
  ['exits while it loads', 'process.exit(0);', 'exited while loading'],
])('a law that %s gives no verdict', async (_, source, reason) => {
  const repo = planted({ body: '' });
  repo.write({ 'laws.mjs': source });
  const { exit, stdout } = await repo.run('attack', '--tries', '100');
  expect([exit, stdout]).toEqual([3, expect.stringContaining(reason)]);
});

test('a law that turns away every input, its example too, gives no verdict', async () => {
  const { exit, stdout } = await planted({ body: '', domain: 'false' }).run('attack', '--tries', '300');
  expect([exit, stdout]).toEqual([3, expect.stringContaining('never called')]);
});

test('an example that breaks its law is the finding', async () => {
  const { exit, json } = await planted({ body: "throw new Error('always');" }).run('attack', '--tries', '9', '--json');
  expect([exit, json.findings]).toMatchObject([1, [{ category: 'smoke', title: 'law fails on its own examples' }]]);
});

test("an agent's misfit reply is sent back, and its record names no part of its command line", async () => {
  const attacker = scripted((brief) => ({
    attacks: brief.replyError
      ? [{ rule: 'greets', steps: [{ run: 'cat greeting', expect: { stdout: { contains: 'hello' } } }] }]
      : 'none',
  }));
  const repo = makeRepo({ greeting: 'go away', 'proofhouse.yaml': 'rules: { greets: It says hello }' });
  const { json } = await repo.run('attack', '--attacker', attacker, '--record', '--json');
  expect(json.exploits).toEqual(['EXP-001']);
  expect(JSON.parse(repo.read('exploits/EXP-001.json')).foundBy).toBe('cmd');
});
