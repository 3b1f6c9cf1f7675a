import { expect, test } from 'vitest';
import { isGone, isWanting } from '../../src/review/tests/causes.ts';
import { sharedText } from '../../src/review/tests/shared-files.ts';
import { differsInLogic, isLoosened } from '../../src/review/tests/test-text.ts';
import { sourcesFrom } from '../support/both-sides.ts';

const failing = (message: string): any => ({ titles: ['a'], failure: { message } });

test.each([
  ['{"a": 1, "b": 2}', '{"a": 1}', true],
  ['expect(f()).toEqual({ a: 1 })', 'expect(f()).toMatchObject({ a: 1 })', true],
  ['assert f() == 3', 'assert f() >= 3', true],
  ['{"a": 1, "b": 2}', '{"a": 1, "b": 3}', false],
  ['assert f() == 3', 'assert f() == 3  # why', false],
])('%s to %s is loosened: %s', (before, after, is) => {
  expect(isLoosened(before, after)).toBe(is);
});

test.each([
  ['if (a < 1) return b;', 'if (a <= 1) return b;', true],
  ['if (a < 1) return b;', '// Small.\nif (size < 1)\n  return other;', false],
])('%j and %j differ in logic: %s', (before, after, does) => {
  expect(differsInLogic(before, after)).toBe(does);
});

test.each([
  ["ModuleNotFoundError: No module named 'yaml'", true],
  ["Error: Cannot find module 'left-pad'", true],
  ['Error: getaddrinfo EAI_AGAIN example.com', true],
  ["fixture 'mocker' not found", true],
  ["ModuleNotFoundError: No module named 'own'", false],
  ["ModuleNotFoundError: No module named 'yaml.typo'", false],
  ["Error: Cannot find module './typo.js'", false],
  ["AssertionError: assert 'not found' == 'ok'", false],
])('%s is for want of something in the sandbox: %s', (message, is) => {
  expect(isWanting(failing(message), sourcesFrom({ 'packages/a/own/__init__.py': '' }))).toBe(is);
});

test.each([
  ["ImportError: cannot import name 'old' from 'a'", true],
  ["ModuleNotFoundError: No module named 'b'", true],
  ["AttributeError: 'NoneType' object has no attribute 'kept'", false],
  ['assert 1 == 2', false],
])('%s says that what was tested is gone: %s', (message, is) => {
  const base = sourcesFrom({ 'a.py': 'def old(): x.kept', 'b.py': '' });
  expect(isGone(failing(message), ['a.py', 'b.py'], base, sourcesFrom({ 'a.py': 'def new(): x.kept' }))).toBe(is);
});

test("a manifest keeps the code's dependencies and takes the tests' settings", () => {
  const json = sharedText('package.json', '{"dependencies":{"a":"2"},"jest":{"b":1}}', '{"dependencies":{"a":"1"}}');
  expect(JSON.parse(json!)).toEqual({ dependencies: { a: '2' } });
  const toml = sharedText('pyproject.toml', 'v = 2\n[tool.pytest.ini_options]\naddopts = "-k a"', 'v = 1');
  expect(toml).toContain('v = 2');
  expect(toml).not.toContain('addopts');
  expect(sharedText('pyproject.toml', 'v = 2', 'v = 1')).toBeUndefined();
});
