// Files that hold both code and a part of the tests: a runner's settings in a package's manifest, or Rust's inline tests.
import { posix } from 'node:path';
import { stringify } from 'smol-toml';
import { canonicalJson } from '../../core/digest.ts';
import { jsonObject } from '../../core/json.ts';
import { PYTEST_SECTION, tomlOf } from '../../suite/find/python.ts';
import { valueAt } from '../../suite/find/value-at.ts';

const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap'];
const RUST_TESTS = /^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*mod \w+ \{\n[^]*?^\}\n?/m;

/** The text of `code` with the tests' part of `tests`. `undefined` where that is what it has, or the file has no such part. */
export function sharedText(path: string, code: string, tests: string): string | undefined {
  if (code === '' || tests === '') return undefined;
  const name = posix.basename(path);
  if (name === 'package.json') {
    const own = jsonObject(Buffer.from(code));
    const other = jsonObject(Buffer.from(tests));
    const merged = { ...own, ...Object.fromEntries(RUNNER_KEYS.map((key) => [key, other[key]])) };
    return canonicalJson(merged) === canonicalJson(own) ? undefined : `${JSON.stringify(merged, null, 2)}\n`;
  }
  if (name === 'pyproject.toml') {
    const own = tomlOf(code);
    const pytest = valueAt(tomlOf(tests), 'tool', 'pytest');
    if (canonicalJson(pytest) === canonicalJson(valueAt(own, 'tool', 'pytest'))) return undefined;
    return stringify({ ...own, tool: { ...(own.tool as object), pytest } });
  }
  const part = name === 'setup.cfg' ? PYTEST_SECTION : name.endsWith('.rs') ? RUST_TESTS : undefined;
  const [own = '', other = ''] = [code, tests].map((text) => part?.exec(text)?.[0]);
  if (own === other) return undefined;
  return own === '' ? `${code}\n${other}\n` : code.replace(own, () => other);
}
