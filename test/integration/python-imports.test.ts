// Where a real Python finds a project's modules.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { detectedConfig } from '../../src/ecosystems/detected-config.ts';
import { stage } from '../../src/workspace/stage/stage.ts';
import { MACHINES, prints, probe, replay, withPath } from '../support/probe.ts';
import { makeRepo, repoAt, scratchDir } from '../support/repo.ts';
import { open } from '../support/versions.ts';

const word = (text: string) => `word = "${text}"\n`;
const MANIFEST = { '.gitignore': '.venv\n', 'pyproject.toml': '[project]\nname = "calc"\n' };
const SRC = { ...MANIFEST, 'src/calc/__init__.py': word('copy') };
const FLAT = { ...MANIFEST, 'calc/__init__.py': word('copy') };
const RELEASE = { 'calc/__init__.py': word('release'), 'calc-1.dist-info/RECORD': 'calc/__init__.py,,\n' };
const finder = (dir: string) => ({ '__editable___calc_finder.py': `MAPPING = {'calc': '${dir}/src/calc'}` });
const env = { 'proofhouse.yaml': 'env: { PYTHONPATH: src }' };

function environmentAt(dir: string) {
  execFileSync('/usr/bin/python3', ['-m', 'venv', '--without-pip', dir]);
  const site = execFileSync(`${dir}/bin/python`, ['-c', 'import site; print(site.getsitepackages()[0])']);
  return repoAt(site.toString().trim(), {});
}

/** In what is installed, OTHER is another checkout and ROOT this one. */
function project(files: Record<string, string>, installed: Record<string, string>) {
  const [repo, other] = [makeRepo(files), makeRepo(SRC)];
  const site = environmentAt(repo.path('.venv'));
  for (const [path, text] of Object.entries(installed))
    site.write({ [path]: text.replace('OTHER', other.root).replace('ROOT', repo.root) });
  return repo;
}

/** A script in a folder of its own, as most probes have. */
const ask = (repo, module = 'calc', cd = '') =>
  probe(repo, {
    files: { 'ask.py': `import ${module}; print(${module}.word)` },
    steps: [prints(`here=$PWD; ${cd} python3 $here/.probe/ask.py`, 'copy')],
  });

test.each<[string, Record<string, string>, Record<string, string>, RegExp]>([
  ['a release', SRC, RELEASE, /site-packages\/calc/],
  ['a .pth to another checkout', SRC, { 'a.pth': 'OTHER/src' }, /a\.pth/],
  ['a .pth to a checkout that is gone', SRC, { '__editable__.calc-1.pth': '/gone/src' }, /\/gone\/src/],
  ['an editable finder for another checkout', SRC, finder('OTHER'), /finder/],
  ['an egg', SRC, { 'easy-install.pth': './calc-1.egg', 'calc-1.egg/calc/__init__.py': '' }, /calc-1\.egg/],
  ['a zipped egg', SRC, { 'easy-install.pth': './calc-1.egg', 'calc-1.egg': '' }, /calc-1\.egg/],
  ['a release of one file', { ...MANIFEST, 'src/calc.py': '' }, { 'calc.py': '' }, /site-packages\/calc.py/],
  ['a release of an unusual layout', { ...MANIFEST, 'code/py/calc/__init__.py': '' }, RELEASE, /PYTHONPATH: code\/py/],
  [
    'a release in a namespace',
    { ...MANIFEST, 'src/co/calc/__init__.py': '' },
    { 'co/calc/__init__.py': '' },
    /co\.calc/,
  ],
  ['a release that hides an editable install', SRC, { ...RELEASE, 'a.pth': 'ROOT/src' }, /site-packages\/calc/],
])('%s gives no verdict', async (_name, files, installed, cause) => {
  const { result, observed } = await ask(project(files, installed));
  expect([result, observed]).toEqual(['unavailable', expect.stringMatching(cause)]);
  expect(observed).toContain('.venv/bin/pip install -e .');
});

test.each<[string, Record<string, string>, Record<string, string>]>([
  ['an editable install', SRC, { 'a.pth': 'ROOT/src' }],
  ['a flat layout beside a release', FLAT, RELEASE],
  ['PYTHONPATH beside a release', { ...SRC, ...env }, RELEASE],
  ['PYTHONPATH beside another checkout', { ...SRC, ...env }, { 'a.pth': 'OTHER/src' }],
  ["pytest's own path", { ...SRC, 'pytest.ini': '[pytest]\npythonpath = src\n' }, RELEASE],
  [
    'a fixture with the name of a dependency',
    { ...SRC, 'tests/fixtures/dep/setup.py': 'name="dep"', 'tests/fixtures/dep/src/dep/__init__.py': '' },
    { 'a.pth': 'ROOT/src', 'dep/__init__.py': '' },
  ],
])('with %s, the copy is imported from any folder', async (_name, files, installed) => {
  expect(await ask(project(files, installed), 'calc', 'cd /tmp;')).toMatchObject({ result: 'held' });
});

test('a Python that ignores PYTHONPATH does not close a record with a release that came later', async () => {
  const repo = project({ ...MANIFEST, 'calc/__init__.py': word('wrong') }, { 'a.pth': 'ROOT' });
  const steps = [prints("python3 -I -c 'import calc; print(calc.word)'", 'release')];
  const recorded = await probe(repo, { rule: { id: 'word', text: 'It says release' }, steps }, '--record');
  expect(recorded).toMatchObject({ result: 'broke', exploit: 'EXP-001' });
  const site = environmentAt(repo.path('.venv'));
  site.write({ ...RELEASE, 'a.pth': null });
  repo.write({ 'notes.txt': 'unrelated' });
  expect(await replay(repo)).toMatchObject({ status: 'lapsed', observed: expect.stringContaining('No module named') });
  expect(site.read('calc/__init__.py')).toBe(word('release'));
});

test('with no mounts too', async () => {
  const results = [];
  for (const [files, installed] of [
    [FLAT, RELEASE],
    [SRC, { 'a.pth': 'OTHER/src' }],
  ])
    results.push((await ask(MACHINES.unconfined(project(files!, installed!)))).result);
  expect(results).toEqual(['held', 'unavailable']);
});

test("a release in the machine's Python gives no verdict, and the detected config mends that", async () => {
  const machine = scratchDir();
  environmentAt(machine).write({ ...RELEASE, 'calc/__init__.py': word('copy') });
  const repo = withPath(makeRepo(SRC), `${machine}/bin`);
  expect(await ask(repo)).toMatchObject({ result: 'unavailable', observed: expect.stringContaining(machine) });
  repo.write({ 'proofhouse.yaml': JSON.stringify({ env: detectedConfig(repo).env }) });
  // The release would pass on the empty tree too, and make this vacuous.
  expect(await ask(repo)).toMatchObject({ result: 'held' });
});

test('Python is asked only about what is suspect, and once for versions that are alike', async () => {
  const answers = async (installed) => {
    const repo = project({ ...SRC, ...env }, installed);
    const { project: workspace } = open(repo);
    const version = workspace.snapshot();
    const edited = workspace.derive(version, [
      ['notes.txt', { mode: '100644', blob: workspace.store.put(Buffer.from('a')) }],
    ]);
    for (const one of [version, edited]) expect((await stage(workspace, one)).kind).toBe('ready');
    return workspace.working.dependencies!.answers.size;
  };
  expect([await answers({ 'a.pth': 'ROOT/src', 'dep/__init__.py': '' }), await answers(RELEASE)]).toEqual([0, 1]);
});
