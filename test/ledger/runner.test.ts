import { expect, test } from 'vitest';
import { detectRunner, whyNotCollected } from '../../src/ledger/runner.ts';
import { testName } from '../../src/ledger/test-text.ts';
import { repoAt, scratchDir } from '../support/repo.ts';

const COLLECTED = 'it is collected';
const script = (test: string, more = {}) => ({ 'package.json': JSON.stringify({ scripts: { test }, ...more }) });

test.each<[string, Record<string, string>, string]>([
  ['node', {}, COLLECTED],
  ['node', { 'Cargo.toml': '' }, 'it is a Node test, and this project is built from Cargo.toml'],
  ['node', script('node --test', { devDependencies: { jest: '29' } }), COLLECTED],
  ['node', script('node --test --test-reporter spec tests/'), COLLECTED],
  ['node', script('node --test "test/*.test.js"'), 'the "test" script of package.json runs only test/*.test.js'],
  ['node', script('mocha'), 'the "test" script of package.json does not run "node --test"'],
  ['vitest', script('vitest run'), COLLECTED],
  ['vitest', { 'vitest.config.ts': "{ test: { coverage: { include: ['src/**'] } } }" }, COLLECTED],
  [
    'vitest',
    { 'vitest.config.ts': "{ test: { include: ['src/**/*.test.ts'] } }" },
    'include in vitest.config.ts lists only src/**/*.test.ts',
  ],
  ['vitest', { 'vitest.config.ts': "{ test: { include: ['**/*.test.?(m)[jt]s'] } }" }, COLLECTED],
  ['jest', script('run-s check', { devDependencies: { jest: '29' } }), COLLECTED],
  ['jest', script('jest', { jest: { roots: ['<rootDir>/src'] } }), 'roots in package.json lists only <rootDir>/src'],
  ['jest', { 'jest.config.js': "{ testMatch: ['<rootDir>/tests/**/*.js'] }" }, COLLECTED],
  [
    'jest',
    { 'jest.config.js': "{ testRegex: '\\\\.spec\\\\.ts$' }" },
    'testRegex in jest.config.js lists only \\\\.spec\\\\.ts$',
  ],
  ['pytest', { 'pyproject.toml': '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n' }, COLLECTED],
  [
    'pytest',
    { 'pytest.ini': '[pytest]\ntestpaths =\n  src\n  spec\n' },
    'testpaths in pytest.ini lists only src, spec',
  ],
  [
    'pytest',
    { 'setup.cfg': '[tool:pytest]\npython_files = check_*.py\n' },
    'python_files in setup.cfg lists only check_*.py',
  ],
  ['go', { 'go.mod': 'module example.com/m\n' }, COLLECTED],
])('%s in %j: %s', (runner, files, expected) => {
  const repo = repoAt(scratchDir(), {});
  repo.write(files);
  const detected = detectRunner(repo.root);
  expect(detected).toBe(runner);
  const why = whyNotCollected(repo.root, detected, `tests/regression/${testName('EXP-001', detected)}`);
  expect(why ?? COLLECTED).toBe(expected);
});
