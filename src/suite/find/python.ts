// How a Python project's tests are run, from its files alone.
import { posix } from 'node:path';
import { parse } from 'smol-toml';
import { shellWord } from '../../core/text.ts';
import type { Sources } from '../suite.ts';
import { commandsOf } from './shell.ts';
import { valueAt } from './value-at.ts';

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/;
const SETTINGS = ['pytest.ini', '.pytest.ini', 'pyproject.toml', 'tox.ini', 'setup.cfg'];

/** A file that is not TOML says nothing. */
export function tomlOf(text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch {
    return {};
  }
}

/** pytest's part of an INI file, with its heading. */
export const PYTEST_SECTION = /^\[(?:tool:)?pytest\].*(?:\n(?!\[).*)*/m;

/** The `addopts` of the file that pytest takes its settings from. */
export function pytestOptions(sources: Sources, cwd: string): string[] {
  for (const name of SETTINGS) {
    const text = sources.text(posix.join(cwd, name));
    const table = name.endsWith('.toml') ? valueAt(tomlOf(text), 'tool', 'pytest') : undefined;
    const section = PYTEST_SECTION.exec(text)?.[0];
    if (!table && !section) continue;
    const given = table
      ? (valueAt(table, 'ini_options', 'addopts') ?? valueAt(table, 'addopts'))
      : /^addopts\s*[=:](.*(?:\n(?:[ \t#;].*)?$)*)/m.exec(section ?? '')?.[1];
    if (Array.isArray(given)) return given.map((word) => shellWord(String(word)));
    const line = typeof given === 'string' ? given.replace(/^\s*[#;].*/gm, '').replace(/\\?\n/g, ' ') : '';
    return commandsOf(line)?.[0]?.words ?? [];
  }
  return [];
}

/** The markers that tox's usual environment leaves out, as of tests that need a database. */
function leftOutByTox(sources: Sources): string[] {
  const section = /^\[testenv\].*(?:\n(?!\[).*)*/m.exec(sources.text('tox.ini'))?.[0] ?? '';
  const marked = [...section.matchAll(/\bpytest\b.* -m +(?:"(.*?)"|'(.*?)'|(\S+))/g)].map((match) =>
    match.slice(1).join(''),
  );
  return marked.length === 1 && marked[0]!.startsWith('not ') ? ['-m', shellWord(marked[0]!)] : [];
}

/** `undefined` where the project has no Python tests. */
export function pythonCommand(sources: Sources): string | undefined {
  const tests = sources.paths.filter((path) => TEST_FILE.test(path));
  const isSetUp = [...SETTINGS, 'setup.py', 'requirements.txt', 'requirements-dev.txt'].some((file) =>
    sources.text(file).includes('pytest'),
  );
  const hasFolder = sources.paths.some((path) => /^(tests?|testing)\/.*\.py$/.test(path));
  if (tests.length === 0 && !(isSetUp && hasFolder)) return undefined;
  const needsPytest = tests.some((file) =>
    /^(import pytest|from pytest|(async )?def test|class Test\w*(\(object\))?:)/m.test(sources.text(file)),
  );
  if (isSetUp || needsPytest || sources.paths.some((path) => posix.basename(path) === 'conftest.py')) {
    // pytest does not look into a file called tests.py unless it is named.
    const isUnseen = tests.length > 0 && tests.every((file) => /(^|\/)tests?\.py$/.test(file));
    return ['python3 -m pytest', ...leftOutByTox(sources), ...(isUnseen ? tests.map(shellWord) : [])].join(' ');
  }
  if (sources.has('manage.py')) return 'python3 manage.py test';
  const dir = ['tests', 'test'].find((name) => tests.some((file) => file.startsWith(`${name}/`)));
  const start = dir ? ` -s ${dir}${sources.has(`${dir}/__init__.py`) ? ' -t .' : ''}` : '';
  const pattern = tests.every((file) => file.endsWith('_test.py')) ? " -p '*_test.py'" : '';
  return `python3 -m unittest discover${start}${pattern}`;
}

/** Puts a src layout's own code ahead of any copy that the machine has installed. */
export function pythonPath(sources: Sources, cwd: string): string[] {
  const holdsCode = (dir: string): boolean =>
    !sources.has(posix.join(cwd, dir, '__init__.py')) &&
    sources.paths.some((path) => path.startsWith(`${posix.join(cwd, dir)}/`) && path.endsWith('.py'));
  const dir = ['src', 'lib'].find(holdsCode);
  return dir ? [`PYTHONPATH="$PWD/${dir}\${PYTHONPATH:+:$PYTHONPATH}"`] : [];
}
