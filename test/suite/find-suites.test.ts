import { expect, test } from 'vitest';
import { plainCommand } from '../../src/suite/command-line.ts';
import { findSuites } from '../../src/suite/find/find-suites.ts';
import { packageJson, sourcesFrom } from '../support/both-sides.ts';

const found = (files: Record<string, string>, checks?: string[]) =>
  findSuites(sourcesFrom(files), checks).map(
    (suite) => `${suite.isCheck ? 'check' : suite.runner}: ${plainCommand(suite)}`,
  );
const scripts = (all: Record<string, string>) => ({ 'package.json': JSON.stringify({ scripts: all }) });

test.each<[Record<string, string>, string[]]>([
  [{ test: 'pnpm lint && vitest run --typecheck --coverage', lint: 'eslint .' }, ['vitest: vitest run --typecheck']],
  [{ test: 'jest && node scripts/smoke.js && node scripts/badge.js' }, ['jest: jest', 'check: node scripts/smoke.js']],
  [{ test: 'xo && c8 --check-coverage --lines 100 ava && tsd' }, ['tap: ava --tap']],
  [{ test: 'tsc --noEmit && cross-env A="b c" jest --watch' }, ["jest: A='b c' jest"]],
  [
    { test: 'node --experimental-vm-modules node_modules/jest/bin/jest.js' },
    ['jest: node --experimental-vm-modules node_modules/jest/bin/jest.js'],
  ],
  [
    { test: 'nyc -r lcov mocha -r ts-node/register "test/**/*.ts" -R spec' },
    ["mocha: mocha -r ts-node/register 'test/**/*.ts'"],
  ],
  [
    { pretest: 'tsc', test: 'node --test dist/*.test.js', posttest: 'npm audit' },
    ['node: tsc; node --test dist/*.test.js'],
  ],
  [
    { pretest: 'npm run lint', lint: 'node check.js', test: 'npm run only -- test/*.js | faucet', only: 'tape' },
    ['tap: tape test/*.js'],
  ],
  [{ test: 'run-s test:*', 'test:lint': 'standard', 'test:unit': 'mocha', 'test:types': 'tsc' }, ['mocha: mocha']],
  [{ test: 'yarn jest > log.txt 2>&1' }, ['jest: jest']],
  [{ test: 'nyc --require @babel/register mocha' }, ["mocha: NODE_OPTIONS='-r @babel/register' mocha"]],
  [{ test: 'uvu -r tsm test' }, ['command: uvu -r tsm test']],
  [{ test: 'node test/a.js && mocha' }, ['command: node test/a.js', 'mocha: mocha']],
  [{ test: 'for f in t/*; do node $f; done' }, ["command: sh -c 'for f in t/*; do node $f; done'"]],
  [{ test: 'eslint .', 'test:unit': 'jest' }, ['jest: jest']],
  [{ test: 'eslint . && echo done' }, []],
  [{ test: 'echo "Error: no test specified" && exit 1' }, []],
])('the tests of %j', (all, suites) => {
  expect(found(scripts(all))).toEqual(suites);
});

test.each([
  ['node --test || true', true],
  ['node --test || echo failed', true],
  ['node --test; exit 0', true],
  ['node --test | cat', true],
  ['node --test && echo done || true', true],
  ['node --test || exit 1', false],
  ['node --test && echo done', false],
  ['eslint . || true; node --test', false],
  ['node --test | tap-spec', false],
  ['node --test; code=$?; exit $code', false],
])('`%s` ignores a failure: %s', (script, isIgnored) => {
  const suite = findSuites(sourcesFrom(scripts({ test: script }))).find(({ runner }) => runner === 'node');
  expect(Boolean(suite!.isIgnored)).toBe(isIgnored);
});

test('each package of a workspace has its own suite, and examples have none', () => {
  const files = {
    'package.json': packageJson('pnpm -r test'),
    'packages/a/package.json': packageJson('vitest'),
    'packages/b/package.json': packageJson('jest'),
    'examples/c/package.json': packageJson('jest'),
  };
  expect(findSuites(sourcesFrom(files)).map(({ cwd, runner }) => [cwd, runner])).toEqual([
    ['packages/a', 'vitest'],
    ['packages/b', 'jest'],
  ]);
});

const UNITTEST = 'import unittest\nclass A(unittest.TestCase): pass\n';

test.each<[Record<string, string>, string[]]>([
  [{ 'tests/test_a.py': 'def test_a(): pass' }, ['pytest: python3 -m pytest']],
  [{ 'tests/test_a.py': UNITTEST }, ['unittest: python3 -m unittest discover -s tests']],
  [{ 'tests/test_a.py': UNITTEST, 'tests/__init__.py': '' }, ['unittest: python3 -m unittest discover -s tests -t .']],
  [
    { 'test_a.py': '', 'setup.cfg': '[tool:pytest]\naddopts =\n  --cov=a\n  --doctest-modules\nother = 1\n' },
    ['pytest: python3 -m pytest --doctest-modules -o addopts='],
  ],
  [
    { 'test_a.py': '', Makefile: 'PY = uv run python\ntest: lint\n\t@$(PY) -m pytest -x unit\nlint:\n\truff check\n' },
    ['pytest: python3 -m pytest unit'],
  ],
  [{ 'go.mod': '', 'tools/test_a.py': '', Makefile: 'test:\n\tgo test -v -cover ./...\n' }, ['go: go test ./...']],
  [{ 'Cargo.toml': '' }, ['cargo: cargo test --offline']],
  [{ Makefile: 'test: app\n\t./run-tests\n' }, ['command: make test']],
  [{ 'README.md': '' }, []],
])('the tests of %j', (files, suites) => {
  expect(found(files)).toEqual(suites);
});

test("the config's checks are all run, and stand for the tests where they run some", () => {
  const files = scripts({ test: 'eslint . && jest', other: 'mocha' });
  expect(found(files, ['npm test'])).toEqual(['jest: jest', 'check: eslint .']);
  expect(found(files, ['npm run other'])).toEqual(['mocha: mocha']);
  expect(found(files, ['mypy .'])).toEqual(['check: mypy .', 'jest: jest']);
});

test.each<[Record<string, string>, string[]]>([
  [{ Makefile: 'test:\n\tgo test -timeout 9s ./...\n' }, ['go: go test ./...']],
  [{ Makefile: 'test:\n\tgo test -race -cover ./...\n' }, ['go: go test -race ./...']],
  [{ Makefile: 'test:\n\tgo test -short ./...\n' }, ['go: go test -short ./...']],
  [{ Makefile: 'export A := b\nexport PATH := $(PWD):$(PATH)\ntest:\n\tgo test ./...\n' }, ['go: A=b go test ./...']],
  [
    { Makefile: 'test:\n\tgo test ./...\n\t./smoke\n\tgo tool cover -func c\n' },
    ['go: go test ./...', 'check: ./smoke'],
  ],
  [{ Makefile: 'test:\n\tgo test -tags slow ./...\n' }, ['go: go test -tags slow ./...']],
  [{ Makefile: 'test:\n\tgo test -tags slow ./db\n' }, ['go: go test ./...', 'go: go test -tags slow ./db']],
  [
    { Makefile: 'test:\n\tcd sub && go test ./...\n' },
    ['go: go test ./...', expect.stringMatching(/^go: cd sub .*go test/)],
  ],
  [
    { 'go.work': 'go 1.21\nuse (\n\t.\n\t./sub\n)\n' },
    ['go: go test ./...', expect.stringMatching(/^go: cd sub .*go test/)],
  ],
  [
    { 'Cargo.toml': '', Makefile: 'test:\n\tcargo test --all-features\n' },
    ['go: go test ./...', 'cargo: cargo test --offline --all-features'],
  ],
])('beside a Go module, the tests of %j', (files, suites) => {
  expect(found({ 'go.mod': 'module a', 'sub/go.mod': 'module a/sub', ...files })).toEqual(suites);
});

test.each([
  ['pytest -m "not db" {posargs}', "pytest: python3 -m pytest -m 'not db'"],
  ['python -m pytest', 'pytest: python3 -m pytest'],
  ['pytest -m "not db"\n  pytest -m db', 'pytest: python3 -m pytest'],
])('where tox runs %j, the tests are %s', (command, suite) => {
  expect(found({ 'test_a.py': 'def test_a(): pass', 'tox.ini': `[testenv]\ncommands =\n  ${command}\n` })).toEqual([
    suite,
  ]);
});
