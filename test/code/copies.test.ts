// What installers and compilers keep outside the version's files.
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inside, prints, probe, replay, withPath, writeProgram } from '../support/probe.ts';
import { makeRepo, repoAt, scratchDir } from '../support/repo.ts';

const config = (value: object) => ({
  'proofhouse.yaml': JSON.stringify(value),
  '.gitignore': 'node_modules\n.venv\nvendor\n',
});
const SITE = '.venv/lib/python3/site-packages';

test('a Python project that is installed as a copy gives no verdict, and one that is editable does', async () => {
  const repo = makeRepo({
    ...config({}),
    'pyproject.toml': '[project]\nname = "My-Calc"\n',
    'src/calc/__init__.py': 'wrong',
  });
  const info = `${SITE}/my_calc-1.0.dist-info`;
  repo.write({
    [`${info}/direct_url.json`]: '{"dir_info": {"editable": true}}',
    [`${SITE}/calc.pth`]: repo.path('src'),
  });
  expect(await probe(repo, [prints('cat src/calc/*.py', 'right')], '--record')).toMatchObject({ exploit: 'EXP-001' });
  repo.write({ [`${info}/direct_url.json`]: null, [`${SITE}/calc.pth`]: null });
  repo.write({ [`${info}/RECORD`]: 'calc/__init__.py,,\n', [`${SITE}/calc/__init__.py`]: 'right' });
  expect(await replay(repo)).toMatchObject({
    status: 'error',
    message: expect.stringContaining('.venv/bin/pip install -e .'),
  });
});

test("a package that was copied into node_modules is installed again when it is not the version's", async () => {
  const repo = makeRepo({
    ...config({ setup: 'mkdir node_modules && cp -R lib node_modules' }),
    'package.json': '{"dependencies": {"lib": "file:./lib"}}',
    'lib/package.json': '{}',
    'lib/word': 'right',
  });
  // As pnpm lays it out.
  const copy = 'node_modules/.store/lib';
  repo.write({ [`${copy}/package.json`]: '{}', [`${copy}/word`]: 'right' });
  symlinkSync('.store/lib', repo.path('node_modules/lib'));
  const run = () => probe(repo, [prints('cat node_modules/lib/word', 'right')]);
  expect(await run()).toMatchObject({ result: 'held', stderr: '' });
  repo.write({ 'lib/word': 'wrong' });
  expect(await run()).toMatchObject({ result: 'broke' });
  repo.write({ 'lib/word': 'right again' });
  expect(await run()).toMatchObject({ result: 'held' });
});

test('a fresh clone with only devDependencies and no lockfile is set up', async () => {
  const bin = scratchDir();
  writeProgram(`${bin}/yarn`, 'mkdir node_modules && echo installed > node_modules/tool');
  const repo = makeRepo({ ...config({ setup: 'yarn' }), 'package.json': '{"devDependencies": {"tool": "1"}}' });
  expect(await inside(withPath(repo, bin), 'cat node_modules/tool')).toBe('installed');
});

test("setup is lent the folders that pip's settings name, and probes are not", async () => {
  const disk = repoAt(scratchDir(), {});
  disk.write({ 'index/a': 'a', 'more/b': 'b', 'wheels/c': 'c', 'other/d': 'd', 'files/e': 'e' });
  disk.write({ 'index/e/index.html': '<a href="../../files/e">e</a>' });
  const setup = `mkdir vendor && cat ${disk.root}/*/[a-e] 2>&- > vendor/seen; true`;
  const repo = makeRepo({ ...config({ setup, share: ['vendor'] }), 'deps.lock': 'one' });
  repoAt(repo.env.HOME!, {}).write({
    '.config/pip/pip.conf': `[global]\nextra-index-url = file://${disk.root}/index\n  file://${disk.root}/more/\n`,
  });
  const here = repoAt(repo.root, { ...repo.env, PIP_FIND_LINKS: disk.path('wheels') });
  expect(await inside(here, `cat vendor/seen; test ! -e ${disk.root}/index && echo .`)).toBe('eabc.');
});

test("what a build adds to Go's cache reaches that version's probes, on top of the user's cache", async () => {
  const build = 'mkdir -p ~/.cache/go-build/00 && cp -n word ~/.cache/go-build/00/made';
  const repo = makeRepo({ ...config({ build: `sleep 0.05; ${build}` }), 'go.mod': '', word: 'one' });
  expect(await inside(repo, 'cat ~/.cache/go-build/*/*')).toBe('one');
  const home = repoAt(repo.env.HOME!, {});
  home.write({ '.cache/go-build/01/users': '+' });
  repo.write({ word: 'two' });
  expect(await inside(repo, 'cat ~/.cache/go-build/*/*')).toBe('two+');
  expect(home.has('.cache/go-build/00')).toBe(false);
});

test("a copy in the machine's Python counts only if it holds a module of the project", async () => {
  const prefix = repoAt(scratchDir(), {});
  writeProgram(prefix.path('bin/python3'), '');
  const repo = withPath(makeRepo({ 'pyproject.toml': 'calc', 'src/calc/__init__.py': '' }), prefix.path('bin'));
  const beside = async (module: string) => {
    prefix.write({ [`lib/python3/site-packages/${module}/__init__.py`]: '' });
    return (await probe(repo, [prints('cat pyproject.toml', 'calc')])).result;
  };
  expect([await beside('other'), await beside('calc')]).toEqual(['held', 'unavailable']);
});
