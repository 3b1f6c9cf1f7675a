import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changedRepo, manifest, nodeTest, reviewCalls } from '../support/calls.ts';
import { scripted } from '../support/loop.ts';
import { scratchDir } from '../support/repo.ts';

const LAST = {
  old: "export const last = (words) => (words.at(-1) ?? '').toUpperCase();\n",
  crashing: 'export const last = (words) => words[words.length - 1].toUpperCase();\n',
  mended: "export const last = (words) => words[words.length - 1]?.toUpperCase() ?? '';\n",
};
const crashingRepo = () =>
  changedRepo(
    {
      'package.json': manifest({ exports: './index.js' }),
      'index.js': "export { last as lastWord } from './src/last.js';\n",
      'src/last.js': LAST.old,
      'a.test.js': nodeTest("import { last } from './src/last.js';", "assert.equal(last(['a', 'b']), 'B');"),
    },
    { 'src/last.js': LAST.crashing },
  );

test('a new crash is a defect through the public entry, and its record outlives a rename behind that', async () => {
  const repo = crashingRepo();
  const { verdict, told, findings, examined } = await reviewCalls(repo, '--record');
  expect(told).toEqual(['defect new-crash: lastWord([]) now crashes']);
  expect(verdict).toBe('fail');
  expect(findings[0]).toMatchObject({
    file: 'src/last.js',
    line: 1,
    origin: 'introduced',
    before: 'returns ""',
    exploit: 'EXP-001',
  });
  expect(findings[0].after).toMatch(/^throws TypeError: Cannot read/);
  expect(examined.calls.functions).toBe(1);
  expect(examined.calls.compared).toBeGreaterThan(100);

  repo.commit();
  expect((await repo.run('gate', '--base', 'HEAD')).exit).toBe(1);
  repo.write({
    'src/last.js': null,
    'src/end.js': LAST.mended,
    'index.js': "export { last as lastWord } from './src/end.js';\n",
  });
  expect((await repo.run('gate', '--base', 'HEAD')).exit).toBe(0);
});

test('a loop repairs a new crash, and keeps its record', async () => {
  const repo = crashingRepo();
  const builder = scripted((_, fs, code) => {
    fs.writeFileSync('src/last.js', code);
    return { rootCause: 'No last word', summary: 'Guarded', sweep: 'None' };
  }, LAST.mended);
  const smoke = { category: 'smoke', rule: 'stop', steps: [{ run: 'node --test a.test.js', expect: { exit: 0 } }] };
  const attacker = scripted((_, __, attack) => ({ attacks: [attack] }), smoke);
  const terms = [
    '--base',
    'main',
    '--stop',
    'It works',
    '--stop-check',
    'node --test a.test.js',
    '--rounds',
    '2',
    '--review-seconds',
    '60',
  ];
  const { json, stderr } = await repo.run(
    'loop',
    'Tidy up',
    ...terms,
    '--builder',
    builder,
    '--attacker',
    attacker,
    '--json',
  );
  expect(json, stderr).toMatchObject({ outcome: 'clean', exploits: ['EXP-001'] });
  expect(repo.read('src/last.js')).toBe(LAST.mended);
});

test('methods, promises, iterators, changed arguments and examples of the README are compared', async () => {
  const library = (edit = (text: string) => text) =>
    edit(`export class Cart {
  #prices = [];
  add(price) { this.#prices.push(price); return this; }
  total() { return this.#prices.filter((price) => price !== 0.5).reduce((sum, price) => sum + price, 0); }
}
export async function greet(name) { return name === '' ? 'Hello' : 'Hello ' + name; }
export function* upTo(limit) { for (let n = 0; n < limit && n < 1000; n++) yield n; }
export function sorted(numbers) { return [...numbers].sort((a, b) => a - b); }
export function initial(name) { return name.slice(0, 1); }
`);
  const calls = `assert.equal(new Cart().add(2).add(3).total(), 5);
    assert.equal(await greet('Ann'), 'Hello Ann');
    assert.deepEqual([...upTo(2)], [0, 1]);
    assert.deepEqual(sorted([1, 2]), [1, 2]);`;
  const repo = changedRepo(
    {
      'package.json': manifest({ main: 'lib.js' }),
      'README.md': "```js\ninitial('Ann'); // 'A'\n```\n",
      'lib.js': library(),
      'a.test.js': nodeTest("import { Cart, greet, upTo, sorted } from './lib.js';", calls),
    },
    {
      'lib.js': library((text) =>
        text
          .replace('price !== 0.5', 'price > 0')
          .replace("name === '' ? 'Hello' : ", '')
          .replace('n < 1000', 'n < 37')
          .replace('[...numbers].sort', 'numbers.sort')
          .replace('name.slice(0, 1)', 'name[0]'),
      ),
    },
  );
  const { verdict, told } = await reviewCalls(repo);
  expect(verdict).toBe('pass');
  for (const wanted of [
    /new Cart\(\).*add\(-1\).*total\(\) gives another result$/,
    /greet\(''\) gives another result$/,
    /upTo\(38\) gives another result$/,
    /sorted\(\[\d, -?\d\]\) treats its arguments differently$/,
    /initial\(''\) gives another result$/,
  ])
    expect(told).toContainEqual(expect.stringMatching(wanted));
  expect(told.every((line: string) => line.startsWith('question changed-behaviour'))).toBe(true);
});

test("what the change's tests ask for is a note, and a removed function or a new signature is one question", async () => {
  const tests = (more: string) =>
    nodeTest("import * as lib from './lib.js';", `assert.equal(lib.half(4), 2);\n${more}`);
  const repo = changedRepo(
    {
      'package.json': manifest({ main: 'lib.js' }),
      'lib.js':
        'export const half = (n) => n / 2;\nexport const pad = (text, width) => text.padEnd(width);\nexport const one = () => 1, two = () => 2;\n',
      'a.test.js': tests("assert.equal(lib.pad('a', 2), 'a ');\nassert.equal(lib.pad('b', 3), 'b  ');"),
    },
    {
      'lib.js': `export function half(n) {\n  if (n < 0) throw new RangeError('negative');\n  return n / 2;\n}
export const pad = ({ text, width }) => text.padEnd(width);\n`,
      'a.test.js': tests("assert.throws(() => lib.half(-8));\nassert.equal(lib.pad({ text: 'a', width: 2 }), 'a ');"),
    },
  );
  const { verdict, told } = await reviewCalls(repo);
  expect(told).toEqual([
    expect.stringMatching(/^note changed-behaviour: half\(-\d\) is now refused$/),
    'question changed-behaviour: 2 functions are no longer exported: one, two',
    "question changed-behaviour: pad('a', 2) can no longer be called this way",
  ]);
  expect(verdict).toBe('pass');
});

test('a crash in a new function is a question, a hang is a defect, and a function that only moved is neither', async () => {
  const moved = 'export function first(words) {\n  return words[0].trim();\n}\n';
  const tests = (from: string, more = '') =>
    nodeTest(
      `import * as lib from './lib.js';\nimport { first } from '${from}';`,
      `assert.equal(lib.digits(42), 2);\nassert.equal(first(['a ']), 'a');${more}`,
    );
  const digits = (test: string) =>
    `export function digits(n) {\n  let count = 0;\n  for (; ${test}; n = Math.floor(n / 10)) count++;\n  return count;\n}\n`;
  const repo = changedRepo(
    { 'package.json': manifest(), 'lib.js': digits('n > 0'), 'old.js': moved, 'a.test.js': tests('./old.js') },
    {
      'lib.js': `${digits('n !== 0')}export function longest(words) {\n  return words.reduce((a, b) => (b.length > a.length ? b : a));\n}\n`,
      'old.js': null,
      'new.js': moved,
      'a.test.js': tests('./new.js', "\nassert.equal(lib.longest(['a', 'bb']), 'bb');"),
    },
  );
  expect((await reviewCalls(repo)).told).toEqual([
    'defect new-crash: digits(-1) no longer returns',
    'question new-crash: longest([]) crashes',
  ]);
});

test('a rewrite raises nothing, though its functions read the clock, are random, count or write files', async () => {
  const outside = join(scratchDir(), 'outside.txt');
  const library = (join: string, mean: string, table: string) => `import { writeFileSync } from 'node:fs';
const label = (a, b) => ${join};
let next = 0;
export const stamp = (name) => label(name, Date.now());
export const toss = (name) => label(name, Math.random() < 0.5);
export const id = (name) => label(name, next++);
export function save(path, text) { try { writeFileSync(path, label(text, 1)); return true; } catch { return false; } }
export const mean = (numbers) => ${mean};
export function unit(name) { ${table} }
`;
  const calls = `lib.stamp('a'); lib.toss('a'); lib.id('a'); lib.save(${JSON.stringify(outside)}, 'a'); lib.save('inside.txt', 'a');
    assert.equal(lib.mean([0.5, 1.5]), 1); assert.equal(lib.unit('kb'), 1000);`;
  const repo = changedRepo(
    {
      'package.json': manifest(),
      'lib.js': library(
        "a + ':' + b",
        'numbers.reduce((sum, n) => sum + n, 0) / numbers.length',
        "switch (name) { case 'kb': return 1000; default: return 1; }",
      ),
      'a.test.js': nodeTest("import * as lib from './lib.js';", calls),
    },
    {
      'lib.js': library(
        '`${a}:${b}`',
        '(1 / numbers.length) * numbers.reduce((sum, n) => sum + n, 0)',
        'return { kb: 1000 }[name] ?? 1;',
      ),
    },
  );
  const { verdict, told, examined } = await reviewCalls(repo);
  expect([verdict, told]).toEqual(['pass', []]);
  expect(examined.calls.compared).toBeGreaterThan(1000);
  expect([existsSync(outside), repo.has('inside.txt')]).toEqual([false, false]);
});

test('with no sandbox, no call is made up', async () => {
  const repo = crashingRepo();
  const bin = scratchDir();
  writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  repo.env.PATH = `${bin}:${repo.env.PATH}`;
  const { json } = await repo.run('review', '--base', 'main', '--seconds', '2', '--json');
  expect(json.examined.calls.compared).toBe(0);
  expect(json.gaps).toContainEqual(expect.objectContaining({ attack: 'Compared calls', blocking: false }));
});
