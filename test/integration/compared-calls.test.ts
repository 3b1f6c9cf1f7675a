// Calls are recorded under each real runner, and compared in each language.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { changedRepo, manifest, nodeTest, reviewCalls } from '../support/calls.ts';
import { npmEnv } from '../support/npm.ts';
import { CHECKOUT, scratchDir, type Repo } from '../support/repo.ts';

const packages = realpathSync(mkdtempSync(join(tmpdir(), 'proofhouse-calls-')));
beforeAll(() => {
  const wanted = ['jest@29', 'mocha@10', 'tape@5'];
  execFileSync('npm', ['install', '--prefix', packages, '--ignore-scripts', ...wanted], { env: npmEnv(packages) });
});
afterAll(() => rmSync(packages, { recursive: true, force: true }));

const lend = (from: string) => (repo: Repo) => symlinkSync(join(from, 'node_modules'), repo.path('node_modules'));
const BODIES = ["(words[0] ?? '').trim()", 'words[0].trim()'];
const commonJs = BODIES.map((body) => `exports.first = (words) => ${body};\n`);
const check = "require('node:assert').equal(first(['a ']), 'a')";

test.each([
  {
    script: 'vitest',
    from: CHECKOUT,
    source: 'src/index.ts',
    versions: BODIES.map(
      (body) =>
        `export type Words = string[];\n\nexport function first(words: Words): string {\n  return ${body};\n}\n`,
    ),
    line: 4,
    file: 'a.test.ts',
    text: `import { expect, it, vi } from 'vitest';\nimport { first, Words } from './src';\nvi.mock('node:os', () => ({ EOL: String(1) }));
      it.each([[['a '] as Words]])('trims', (words) => expect(first(words)?.toString()).toBe('a'));`,
  },
  {
    script: 'jest',
    file: 'a.test.js',
    text: `/** @jest-environment node */\n'use strict'\nconst { first } = require('./index');\ntest('trims', () => ${check});`,
  },
  { script: 'mocha', file: 'test/a.js', text: `const first = require('..').first;\nit('trims', () => ${check});` },
  {
    script: 'mocha --exit',
    file: 'test/a.js',
    text: "const lib = require('..');\nit('trims', () => require('node:assert').equal((lib.default ?? lib.first)(['a ']), 'a'));",
  },
  {
    script: 'tape test/*.js',
    file: 'test/a.js',
    text: "require('tape')('trims', (t) => { t.equal(require('../').first.apply(null, [['a ']]), 'a'); t.end(); });",
  },
])('$script', async ({ script, from = packages, source = 'index.js', versions = commonJs, line = 1, file, text }) => {
  const base = {
    'package.json': manifest({ type: undefined, scripts: { test: script } }),
    [source]: versions[0]!,
    [file]: text,
  };
  const { told, findings } = await reviewCalls(changedRepo(base, { [source]: versions[1]! }, lend(from)));
  expect(told).toEqual(['defect new-crash: first([]) now crashes']);
  expect(findings[0]).toMatchObject({ file: source, line });
});

const PYPROJECT = '[project]\nname = "shop"\nversion = "1.0"\n';

test('pytest: crashes, methods, keywords, coroutines and generators, with a record that the gate replays', async () => {
  const old = `def first(words, *, upper):
    word = words[0] if words else ""
    return word.upper() if upper else word

class Cart:
    def __init__(self):
        self._prices = []
    def add(self, price):
        self._prices.append(price)
    def total(self):
        return sum(self._prices)

async def greet(name):
    return "Hello " + name if name else "Hello"

def up_to(limit):
    yield from range(min(limit, 90))
`;
  const changed = old
    .replace(' if words else ""', '')
    .replace('sum(self._prices)', 'sum(price for price in self._prices if price > 0)')
    .replace(' if name else "Hello"', '')
    .replace('90', '37');
  const tests = `import asyncio
from shop._core import Cart, first, greet, up_to

class TestShop:
    def test_all(self):
        assert first(["a"], upper=True) == "A"
        cart = Cart()
        cart.add(2)
        assert cart.total() == 2
        assert asyncio.run(greet("Ann")) == f"Hello {str('Ann')}"
        assert [*up_to(2)] == list(up_to(2)) == [0, 1]
`;
  const base = {
    'pyproject.toml': PYPROJECT,
    'src/shop/__init__.py': 'from ._core import *\n',
    'src/shop/_core.py': old,
    'tests/test_shop.py': tests,
  };
  const repo = changedRepo(base, { 'src/shop/_core.py': changed });
  const { told, findings } = await reviewCalls(repo, '--record');
  expect(told).toEqual([
    'defect new-crash: first([], upper=True) now crashes',
    expect.stringMatching(/^question changed-behaviour: .*Cart\(\).*add\(-1\).*total\(\) gives another result$/),
    "question changed-behaviour: greet('') gives another result",
    'question changed-behaviour: up_to(38) gives another result',
  ]);
  expect(findings[0]).toMatchObject({ file: 'src/shop/_core.py', line: 2, exploit: 'EXP-001' });
  repo.commit();
  expect((await repo.run('gate', '--base', 'HEAD')).exit).toBe(1);
  repo.write({ 'src/shop/_core.py': old });
  expect((await repo.run('gate', '--base', 'HEAD')).exit).toBe(0);
});

test('unittest: a raise is a refusal, and clocks, chance and files raise nothing', async () => {
  const outside = join(scratchDir(), 'outside.txt');
  const library = (label: string, guard: string) => `import datetime, random

def label(a, b):
    return ${label}

def stamp(name):
    return label(name, datetime.datetime.now())

def toss(name):
    return label(name, random.choice("ab"))

def save(path):
    try:
        with open(path, "w") as file:
            return file.write(label("a", 1))
    except OSError:
        return 0

def half(n):
${guard}    return n // 2
`;
  const tests = `import unittest, shop
class Shop(unittest.TestCase):
    def test_all(self):
        shop.stamp("a"), shop.toss("a"), shop.save(${JSON.stringify(outside)})
        self.assertEqual(shop.half(4), 2)
`;
  const base = { 'shop.py': library('a + ":" + str(b)', ''), 'test_shop.py': tests };
  const repo = changedRepo(base, {
    'shop.py': library('f"{a}:{b}"', '    if n < 0:\n        raise ValueError("negative")\n'),
  });
  expect((await reviewCalls(repo)).told).toEqual(['question changed-behaviour: half(-1) is now refused']);
  expect(existsSync(outside)).toBe(false);
});

const DEFAULTS = {
  javascript: (width: number, more = '') => ({
    'package.json': manifest({ exports: './index.js' }),
    'index.js': `export const pad = (text, width = ${width}) => text.padEnd(width, '.')${more};\n`,
    'a.test.js': nodeTest("import { pad } from './index.js';", "assert.equal(pad('a', 2), 'a.');"),
  }),
  python: (width: number, more = '') => ({
    'pyproject.toml': PYPROJECT,
    'shop/__init__.py': `def pad(text, *, width=${width}):\n    return text.ljust(width, ".")${more}\n`,
    'test_shop.py': `import unittest, shop\nclass T(unittest.TestCase):\n    def test_pad(self):\n        self.assertEqual(shop.pad("a", width=2), "a.")\n`,
  }),
};

test.each(Object.entries(DEFAULTS))('in %s, a default that changed is seen though no test uses it', async (_, at) => {
  const { told } = await reviewCalls(changedRepo(at(4), at(3)));
  expect(told).toEqual([expect.stringMatching(/^question changed-behaviour: .*pad\('\w*'\) gives another result/)]);
  expect((await reviewCalls(changedRepo(at(4), at(4, " + ''")))).told).toEqual([]);
});

test('a sign is tried as it is escaped, and a crash is told in the words of the code itself', async () => {
  const at = (body: string) => ({
    'package.json': manifest({ exports: './index.js' }),
    'index.js': `export const fields = (text) => ${body};\n`,
    'a.test.js': nodeTest("import { fields } from './index.js';", "assert.equal(fields('a|b').length, 2);"),
  });
  const base = at("text.split('|').map(unescape)");
  const { told } = await reviewCalls(changedRepo(base, at("unescape(text).split('|')")));
  expect(told.filter((line: string) => /fields\('%7c'\) gives another result/i.test(line))).toHaveLength(1);
  const { findings } = await reviewCalls(changedRepo(base, at("(text || 0).split('|').map(unescape)")));
  expect(findings).toMatchObject([{ after: 'throws TypeError: (text || 0).split is not a function' }]);
});
