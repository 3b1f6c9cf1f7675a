import { expect, test } from 'vitest';
import { detectRunner, whyNotCollected } from '../../src/ledger/runner.ts';
import { testName } from '../../src/ledger/test-text.ts';
import { repoAt, scratchDir } from '../support/repo.ts';

const script = (test: string, more = {}) => ({ 'package.json': JSON.stringify({ scripts: { test }, ...more }) });

test.each<[string, Record<string, string>, boolean]>([
  ['node', {}, true],
  ['node', { 'Cargo.toml': '' }, false],
  ['node', script('node --test', { devDependencies: { jest: '29' } }), true],
  ['node', script('node --test --test-reporter spec tests/'), true],
  ['node', script('node --test "test/*.test.js"'), false],
  ['node', script('mocha'), false],
  ['vitest', script('vitest run'), true],
  ['vitest', { 'vitest.config.ts': "{ test: { coverage: { include: ['src/**'] } } }" }, true],
  ['vitest', { 'vitest.config.ts': "{ test: { include: ['src/**/*.test.ts'] } }" }, false],
  ['vitest', { 'vitest.config.ts': "{ test: { include: ['**/*.test.?(m)[jt]s'] } }" }, true],
  ['jest', script('run-s check', { devDependencies: { jest: '29' } }), true],
  ['jest', script('jest', { jest: { roots: ['<rootDir>/src'] } }), false],
  ['jest', { 'jest.config.js': "{ testMatch: ['<rootDir>/tests/**/*.js'] }" }, true],
  ['jest', { 'jest.config.js': "{ testRegex: '\\\\.spec\\\\.ts$' }" }, false],
  ['pytest', { 'pyproject.toml': '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n' }, true],
  ['pytest', { 'pytest.ini': '[pytest]\ntestpaths =\n  src\n  spec\n' }, false],
  ['pytest', { 'setup.cfg': '[tool:pytest]\npython_files = check_*.py\n' }, false],
  ['go', { 'go.mod': 'module example.com/m\n' }, true],
])('%s in %j: collected is %s', (runner, files, collected) => {
  const repo = repoAt(scratchDir(), {});
  repo.write(files);
  const detected = detectRunner(repo.root);
  expect(detected).toBe(runner);
  const why = whyNotCollected(repo.root, detected, `tests/regression/${testName('EXP-001', detected)}`);
  expect(why).toEqual(collected ? undefined : expect.any(String));
});
