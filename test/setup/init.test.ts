import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseConfig } from '../../src/config/config.ts';
import { detectEcosystems } from '../../src/ecosystems/ecosystems.ts';
import { configJsonSchema, starterConfig } from '../../src/ecosystems/starter-config.ts';
import { withEnvironment } from '../../src/core/environment.ts';
import { findProgram } from '../../src/sandbox/programs.ts';
import { bytesOf } from '../support/loop.ts';
import { makeRepo, repoAt, scratchDir } from '../support/repo.ts';

const manifest = (fields = {}) => JSON.stringify({ scripts: { test: 'node --test', build: 'tsc' }, ...fields });
const fitsSchema = new Ajv({ strict: false, validateFormats: false }).compile(configJsonSchema());

const PIP = 'python3 -m venv --system-site-packages .venv && .venv/bin/pip install';

/** On a machine that has git and these programs. */
function detectedWith(programs: string[], root: string) {
  const bin = scratchDir();
  for (const name of programs) writeFileSync(join(bin, name), '', { mode: 0o755 });
  symlinkSync(findProgram('git')!, join(bin, 'git'));
  return withEnvironment({ PATH: bin }, () => detectEcosystems(root));
}

test('a package manager or a test runner that the machine lacks is fetched, and npm runs the scripts', () => {
  const { root } = makeRepo({
    'package.json': manifest(),
    'pnpm-lock.yaml': "lockfileVersion: '6.0'",
    'setup.py': '',
    'pytest.ini': '',
  });
  expect(detectedWith([], root)).toMatchObject([
    { setup: 'npx --yes --package pnpm@8 pnpm install --frozen-lockfile', build: 'npm run build', check: 'npm test' },
    { setup: `${PIP} pytest` },
  ]);
});

test.each([
  [{}, {}],
  [
    { 'package.json': manifest(), 'package-lock.json': '{}' },
    { setup: 'npm ci', build: 'npm run build', checks: ['npm test'] },
  ],
  [{ 'package.json': `\ufeff${manifest({ scripts: { test: 'echo "Error: no test specified" && exit 1' } })}` }, {}],
  [{ 'package.json': manifest({ scripts: {} }), 'pnpm-lock.yaml': '' }, { setup: 'pnpm install --frozen-lockfile' }],
  [{ 'package.json': manifest({ scripts: {} }), 'yarn.lock': '' }, { setup: 'yarn install --frozen-lockfile' }],
  [
    { 'package.json': manifest({ packageManager: 'yarn@4.1.0' }), 'yarn.lock': '', 'pnpm-lock.yaml': '' },
    { setup: 'yarn install --immutable', build: 'yarn run build', checks: ['yarn test'] },
  ],
  [{ 'pyproject.toml': '[project]\n[tool.pytest.ini_options]\n' }, { checks: ['python3 -m pytest'] }],
  [
    { 'pyproject.toml': '[project]\n[project.optional-dependencies]\ndocs = ["a"]\ntests = ["pytest", "freezegun"]\n' },
    { setup: `${PIP} -e '.[tests]' pytest`, checks: ['python3 -m pytest'] },
  ],
  [
    { 'pyproject.toml': '[project]\ndependencies = ["idna"]\n[dependency-groups]\ntest = ["pytest>=8"]\n' },
    { setup: `${PIP} -e . 'pytest>=8' pytest`, checks: ['python3 -m pytest'] },
  ],
  [
    { 'package.json': manifest(), 'bun.lock': '' },
    { setup: 'bun install --frozen-lockfile', build: 'bun run build', checks: ['bun run test'] },
  ],
  [
    { 'pyproject.toml': '[project]\n[dependency-groups]\ndev = ["twine"]\n', 'pytest.ini': '' },
    { checks: ['python3 -m pytest'] },
  ],
  [{ Makefile: 'all check: app\n\t./app\n' }, { checks: ['make check'] }],
  [{ Makefile: 'test := 1\n' }, {}],
  [{ Makefile: 'test:\n', 'package.json': manifest({ scripts: { test: 'jest' } }) }, { checks: ['npm test'] }],
  [{ 'pom.xml': '' }, { setup: expect.stringMatching(/^mvn /), checks: ['mvn -B -q -o test'] }],
  [
    { 'pyproject.toml': '', 'uv.lock': '', 'tests/test_a.py': '' },
    { setup: 'uv sync --frozen', checks: ['python3 -m unittest discover -s tests'] },
  ],
  [
    { 'go.mod': '', 'go.sum': '', 'Cargo.toml': '', 'Cargo.lock': '' },
    {
      setup: 'go mod download && cargo fetch --locked',
      build: 'go build ./... && (go test -exec=true ./... || true) && cargo build --offline',
      checks: ['go test ./...', 'cargo test --offline'],
    },
  ],
])('the first config of %j', (files, commands) => {
  const root = scratchDir();
  repoAt(root, {}).write(files);
  const text = starterConfig(detectedWith(['pnpm', 'yarn', 'pytest'], root), {});
  expect(parse(text)).toEqual({ format: 1, ...commands });
  expect(fitsSchema(parse(text))).toBe(true);
});

test('the examples in its comments are sound once their # is taken off, and the schema catches a typo', () => {
  const text = starterConfig([], {}).replace(/^# (?=\w+:| )/gm, '');
  expect(Object.keys(parseConfig(Buffer.from(text)).rules)).toEqual(['loud-errors', 'round-trip']);
  expect(fitsSchema(parse(text))).toBe(true);
  expect(fitsSchema({ check: [] })).toBe(false);
});

test('rules that share an example do not depend on each other', () => {
  const rule = { text: 'It holds', law: 'laws.mjs#a', examples: [['x', { size: 1 }]] };
  const text = starterConfig([], { first: rule, second: rule });
  const withoutFirst = text.replace(/ {2}first:\n( {4}.*\n)+/, '');
  expect(parseConfig(Buffer.from(withoutFirst)).rules).toEqual({ second: rule });
});

test('init writes at the top of the project, and a second run changes nothing', async () => {
  const repo = makeRepo({ 'package.json': manifest(), '.claude/skills/attack-loop/SKILL.md': 'mine' });
  mkdirSync(repo.path('deep'));
  const first = (await repoAt(repo.path('deep'), repo.env).run('init', '--skill', '--ci', '--schema', '--json')).json;
  expect(first).toMatchObject({
    detected: ['npm'],
    written: [
      'proofhouse.yaml',
      'proofhouse.schema.json',
      'exploits/SCHEMA.json',
      '.github/workflows/proofhouse.yml',
      '.agents/skills/attack-loop/SKILL.md',
    ],
    kept: ['.claude/skills/attack-loop/SKILL.md'],
  });
  expect(repo.read('.claude/skills/attack-loop/SKILL.md')).toBe('mine');

  // The advice is the very text to add.
  const trust = first.key.advice.slice(first.key.advice.indexOf('keys:'));
  repo.write({ 'proofhouse.yaml': repo.read('proofhouse.yaml') + trust, 'proofhouse.schema.json': '{}' });
  const before = bytesOf(repo.root);
  const second = (await repo.run('init', '--skill', '--ci', '--json')).json;
  expect(second).toMatchObject({ written: [], key: { publicKey: first.key.publicKey, trust: 'listed' } });
  expect(second.next.join()).toContain('proofhouse.schema.json differs');
  expect(bytesOf(repo.root)).toEqual(before);
});

test.each([{ 'proofhouse.yaml': 'check: []' }, { 'proofhouse.yml': '' }, { 'package.json': '{"a": ' }])(
  'beside %j it refuses, and writes nothing',
  async (files) => {
    const repo = makeRepo(files);
    const { exit, stderr } = await repo.run('init', '--ci');
    expect([exit, repo.git('status', '--short')]).toEqual([2, '']);
    expect(stderr).toContain(Object.keys(files)[0]);
  },
);

test('init drafts laws from the exports of a package, and the attacker finds the bug that breaks one', async () => {
  const files = {
    'package.json': JSON.stringify({ type: 'module', main: 'index.js' }),
    'index.js': `export const encode = (text) => text.replaceAll(' ', '+');
      export const decode = (text) => text.replaceAll('+', ' ');`,
  };
  const repo = makeRepo(files);
  expect((await repo.run('init', '--json')).json.written).toContain('laws.mjs');
  const attacked = await repo.run('attack', '--tries', '2000');
  expect([attacked.exit, attacked.stdout]).toEqual([1, expect.stringContaining('encode-then-decode')]);

  const declined = makeRepo(files);
  await declined.run('init', '--no-laws');
  expect([declined.has('proofhouse.yaml'), declined.has('laws.mjs')]).toEqual([true, false]);

  const taken = makeRepo({ ...files, 'laws.mjs': 'mine' });
  expect((await taken.run('init', '--json')).json.next).toContain('No laws were drafted. laws.mjs is there already.');
  expect([taken.read('laws.mjs'), parse(taken.read('proofhouse.yaml')).rules]).toEqual(['mine', undefined]);
});

test('a lockfile that no clone will have is not installed from', async () => {
  const setupOf = async (...added: string[]) => {
    const repo = makeRepo({ '.gitignore': 'package-lock.json', 'package.json': '{"dependencies": {"a": "1"}}' });
    repo.write({ 'package-lock.json': '{}' });
    repo.git('add', '-f', '.gitignore', ...added);
    await repo.run('init', '--no-laws');
    return parse(repo.read('proofhouse.yaml')).setup;
  };
  expect([await setupOf(), await setupOf('package-lock.json')]).toEqual(['npm install', 'npm ci']);
});

test('in a subfolder that holds the project, init says why it found none', async () => {
  const repo = makeRepo({ 'web/package.json': manifest() });
  expect((await repoAt(repo.path('web'), repo.env).run('init')).stdout).toMatch(
    /only at its top.*cd '?web'? && npm test/,
  );
});
