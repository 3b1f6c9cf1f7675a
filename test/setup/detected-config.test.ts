import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { detectedConfig } from '../../src/ecosystems/detected-config.ts';
import { detectEcosystems } from '../../src/ecosystems/ecosystems.ts';
import { pythonEnv } from '../../src/ecosystems/python-modules.ts';
import { starterConfig } from '../../src/ecosystems/starter-config.ts';
import { makeRepo } from '../support/repo.ts';

const manifest = (fields = {}) => ({
  'package.json': JSON.stringify({ name: 'calc', scripts: { test: 'node --test', build: 'tsc' }, ...fields }),
});
const tools = manifest({ devDependencies: { mocha: '1' } });
const built = manifest({ main: 'dist/index.js' });
const imports = (what: string) => ({ 'test/a.js': `const calc = require('${what}');` });
const build = 'npm run build';
const scm = '[tool.setuptools_scm]\nwrite_to = "calc/_version.py"';

test.each<[string, object, object]>([
  ['nothing', {}, {}],
  ['tools with no lockfile', tools, { setup: '(npm install --ignore-scripts --no-audit --no-fund)' }],
  ['tools that are installed', { ...tools, 'node_modules/mocha/a': '' }, {}],
  ['a lockfile, which staging reads', { ...tools, 'package-lock.json': '{}' }, {}],
  ["another language's formatter", { 'package.json': '{"devDependencies": {"a": "1"}}', 'go.mod': '' }, {}],
  ['a broken manifest', { 'package.json': '{' }, {}],
  ['tests of the source', { ...built, ...imports('../src/index.ts') }, {}],
  ['tests of the output', { ...built, ...imports('../dist/index.js') }, { build }],
  ['tests of the built entry', { ...built, ...imports('..') }, { build }],
  ['tests that import it by name', { ...built, ...imports('calc') }, { build }],
  ['an entry that git has', { ...manifest({ main: 'lib/index' }), 'lib/index.js': '', ...imports('..') }, {}],
  ['tests that are compiled', manifest({ scripts: { test: 'mocha dist/test', build: 'tsc' } }), { build }],
  ['tests that build', manifest({ scripts: { test: 'npm run build && mocha dist/test', build: 'tsc' } }), {}],
  [
    'built workspaces',
    { ...manifest({ workspaces: ['a'] }), 'a/package.json': '{"main": "dist/a.js"}', 'package-lock.json': '{}' },
    { build },
  ],
  ['Go and Rust', { 'go.mod': '', 'go.sum': '', 'Cargo.toml': '' }, {}],
  [
    'Python with generated files',
    { 'pyproject.toml': scm, 'calc/__init__.py': '', 'calc/_version.py': '', 'calc/a_pb2.py': '' },
    { env: { PYTHONPATH: '.' }, share: ['calc/_version.py'] },
  ],
  [
    'Python that was never installed',
    { 'pyproject.toml': scm },
    { build: expect.stringContaining('calc/_version.py') },
  ],
])('%s', (_name, files, expected) => {
  const repo = makeRepo({ '.gitignore': 'node_modules\ndist\n_version.py\n*_pb2.py\n', ...files });
  const { setup, build: command, env, share, checks } = detectedConfig(repo);
  expect({ setup, build: command, env, share, checks }).toEqual({ env: {}, share: [], checks: [], ...expected });
  expect(repo.git('status', '--short')).toBe('');
});

test.each([
  ['pyproject.toml src/calc/__init__.py tests/__init__.py noxfile.py', 'src'],
  ['setup.py calc/__init__.py', '.'],
  ['setup.py six.py', '.'],
  ['setup.cfg lib/company/calc/__init__.py', 'lib'],
  ['setup.py src/__init__.py src/types.py', '.'],
  ['a/pyproject.toml a/src/a.py b/setup.py b/b/__init__.py', 'b:a/src'],
  ['tests/fixtures/a/setup.py tests/fixtures/a/a/__init__.py', undefined],
  ['package.json lib/generate.py', undefined],
])('the PYTHONPATH of %s', (paths, expected) => {
  expect(pythonEnv(paths.split(' '))?.PYTHONPATH).toBe(expected);
});

test('the first config has it', () => {
  const { root } = makeRepo({ 'pyproject.toml': '', 'src/calc/__init__.py': '' });
  expect(parse(starterConfig(detectEcosystems(root), {})).env).toEqual({ PYTHONPATH: 'src' });
});
