import { lstatSync, readdirSync, symlinkSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { CONFIG, findAndFix, probeFile, probeOf, record, RIGHT, sharedLedger, WRONG } from '../support/ledger.ts';
import { CLI, inProcesses, makeRepo, start, type Repo } from '../support/repo.ts';

const project = sharedLedger();
const verify = async (repo: Repo, ...flags: string[]) =>
  (await repo.run('ledger', 'verify', '--json', ...flags)).json.problems.map(({ code }: any) => code);

test('a record fits SCHEMA.json, comes with a test and an open line, and is kept once', async () => {
  const repo = makeRepo({ 'proofhouse.yaml': CONFIG, 'parts/a.sh': WRONG, 'parts/b.sh': WRONG });
  await repo.run('init', '--schema');
  expect(await record(repo, probeOf('a'))).toBe('EXP-001');
  expect(await record(repo, probeOf('a', { hypothesis: 'In other words' }))).toBe('EXP-001');
  expect(await record(repo, probeOf('b'))).toBe('EXP-002');
  const [first, second] = ['001', '002'].map((id) => JSON.parse(repo.read(`exploits/EXP-${id}.json`)));
  expect(second.version.digest, 'recording changes no digest').toBe(first.version.digest);
  const fits = new Ajv2020({ strict: false, validateFormats: false }).compile(
    JSON.parse(repo.read('exploits/SCHEMA.json')),
  );
  expect([fits(first), fits({ ...first, transcript: { steps: 1 } })]).toEqual([true, false]);
  expect(repo.read('CHANGELOG.md')).toContain('- EXP-001 open — Part a prints the wrong word\n');
  expect(await verify(repo, '--strict')).toEqual([]);

  repo.write({ 'parts/a.sh': RIGHT });
  await repo.run('generate-tests');
  expect(repo.read('CHANGELOG.md')).toMatch(/- EXP-001 closed by .*`right`.*\n- EXP-002 open/);
  expect((await repo.run('ledger', '--json')).json.exploits).toMatchObject([{ status: 'closed' }, { status: 'open' }]);

  await repo.run('ledger', 'supersede', 'EXP-002', '--reason', 'Wrong probe');
  await repo.run('ledger', 'supersede', 'EXP-002', '--reason', 'Wrong probe');
  expect(readdirSync(repo.path('exploits/events'))).toHaveLength(1);
  expect(await record(repo, probeOf('b')), 'a superseded record guards nothing').toBe('EXP-003');
});

test('processes that record at once get an id each, and lose no changelog line', async () => {
  const parts = ['a', 'b', 'c', 'd'];
  const repo = makeRepo({
    'proofhouse.yaml': CONFIG,
    ...Object.fromEntries(parts.map((part) => [`parts/${part}.sh`, WRONG])),
  });
  const ids = await Promise.all([...parts, 'a'].map((part) => record(inProcesses(repo), probeOf(part))));
  expect([...new Set(ids)].toSorted()).toEqual(['EXP-001', 'EXP-002', 'EXP-003', 'EXP-004']);
  expect(await verify(repo, '--strict')).toEqual([]);
});

test('a recording that a kill cut short is completed by repeating it', async () => {
  const repo = makeRepo({ 'proofhouse.yaml': CONFIG, 'parts/a.sh': WRONG });
  await record(repo, probeOf('a'));
  const ended = start(['true'], repo.root, repo.env);
  await ended.done;
  repo.write({ tests: null, 'CHANGELOG.md': null, 'exploits/.lock.proofhouse-partial': String(ended.child.pid) });
  expect(await record(repo, probeOf('a'))).toBe('EXP-001');
  expect(await verify(repo)).toEqual([]);
  expect(repo.has('exploits/.lock.proofhouse-partial')).toBe(false);
});

test('a user’s own test and linked changelog are left alone, with a warning', async () => {
  const own = { 'tests/regression/exp-001.test.mjs': '// mine\n', 'docs/news.md': 'News\n' };
  const repo = makeRepo({ 'proofhouse.yaml': CONFIG, 'parts/a.sh': WRONG, ...own });
  symlinkSync('docs/news.md', repo.path('CHANGELOG.md'));
  const { stderr } = await repo.run('probe', probeFile(repo, probeOf('a')), '--record');
  expect(stderr).toMatch(/exp-001.test.mjs was not written by proofhouse[^]*CHANGELOG.md is a link/);
  expect((await repo.run('generate-tests')).exit).toBe(2);
  for (const [path, content] of Object.entries(own)) expect(repo.read(path)).toBe(content);
  expect(lstatSync(repo.path('CHANGELOG.md')).isSymbolicLink()).toBe(true);
  expect(await verify(repo)).toEqual(['altered-test', 'changelog-unusable']);
});

const RECORD = 'exploits/EXP-001.json';
const TEST = 'tests/regression/exp-001.test.mjs';
const edit = (path: string, from: string | RegExp, to: string) => (repo: Repo) =>
  repo.write({ [path]: repo.read(path).replace(from, to) });

test.each<[string, (repo: Repo) => void, string[]]>([
  ['an id that is not the file’s name', edit(RECORD, '"EXP-001"', '"EXP-009"'), ['id-mismatch']],
  ['a record with no detector', edit(RECORD, '"detector"', '"other"'), ['corrupt-record']],
  [
    'a record under a near name',
    (repo) => repo.write({ 'exploits/EXP-2.json': repo.read(RECORD) }),
    ['misnamed-record'],
  ],
  ['an event that is not JSON', (repo) => repo.write({ 'exploits/events/x.json': '{' }), ['corrupt-event']],
  ['a record with no test', (repo) => repo.write({ [TEST]: null }), ['missing-test']],
  ['a test with no record', (repo) => repo.write({ [RECORD]: null }), ['orphan-test', 'changelog-orphan']],
  ['a test that a formatter has been over', edit(TEST, /"(\w+)",/g, "'$1',\n   "), []],
  ['a record with no line', edit('CHANGELOG.md', /- EXP-001.*/, ''), ['changelog-missing']],
  ['a line closed by nothing', edit('CHANGELOG.md', /closed by .* —/, 'closed by —'), ['changelog-missing']],
  ['a line superseded by no event', edit('CHANGELOG.md', /closed by .* —/, 'superseded —'), ['changelog-untrue']],
])('verify, on %s', async (_name, change, codes) => {
  const repo = await project();
  change(repo);
  expect(await verify(repo)).toEqual(codes);
});

test.each([
  ['supersede', []],
  ['accept', ['--until', '2999-01-01']],
])('after %s nothing replays a record, so the changelog may not call it closed', async (event, flags) => {
  const repo = await project();
  const closed = repo.read('CHANGELOG.md');
  await repo.run('ledger', event, 'EXP-001', '--reason', 'Known', ...flags);
  expect(await verify(repo)).toEqual([]);
  repo.write({ 'CHANGELOG.md': closed });
  expect(await verify(repo)).toEqual(['changelog-untrue']);
});

test('only --strict checks the full schema', async () => {
  const repo = await project();
  edit(RECORD, '"steps"', '"stepz"')(repo);
  expect([await verify(repo), await verify(repo, '--strict')]).toEqual([[], ['invalid-record']]);
});

test('show prints a probe that runs, whatever its text, even once its rule has left the config', async () => {
  const repo = makeRepo({ 'proofhouse.yaml': CONFIG, 'parts/a.sh': WRONG });
  const files = { odd: ' \u001b[2J\u202e\u2028\u0085\r\n"#: \\\n\n', end: 'kept\n\n', log: '::a\n::b ##[c]\n' };
  const { steps, ...rest } = probeOf('a');
  await record(repo, { ...rest, steps, files });
  repo.write({ 'proofhouse.yaml': null });
  repo.write({ '../shown.yaml': (await repo.run('ledger', 'show', 'exp-1')).stdout });
  expect((await repo.run('probe', '../shown.yaml', '--record', '--json')).json).toMatchObject({
    result: 'broke',
    exploit: 'EXP-001',
  });
});

test('replay takes an id or a file, from any folder, at the working tree, a revision or discovery', async () => {
  const repo = await project();
  await findAndFix(repo, 'b');
  const replay = async (...args: string[]) => {
    const { exit, json } = await start(
      [process.execPath, CLI, 'replay', '--json', '--exploit', ...args],
      repo.path('parts'),
      repo.env,
    ).done;
    return [json.status ?? json.error.code, exit, json.cites];
  };
  expect(await replay('../exploits/EXP-002.json')).toEqual(['closed', 0, 'right']);
  expect(await replay('EXP-002', '--at', 'discovery')).toEqual(['open', 1, undefined]);
  expect(await replay('EXP-002', '--at', 'HEAD')).toEqual(['lapsed', 1, undefined]);
  expect(await replay('EXP-002', '--at', 'nowhere')).toEqual(['unknown-revision', 2, undefined]);
  expect(await replay('EXP-009')).toEqual(['unknown-exploit', 2, undefined]);
  expect([(await repo.run('replay', 'EXP-002')).exit, (await repo.run('replay')).exit]).toEqual([0, 2]);
  repo.write({ 'exploits/versions': null });
  expect(await replay('EXP-002', '--at', 'discovery')).toEqual(['error', 3, undefined]);
});

test('replay --shell opens a shell on the version that was asked for', async () => {
  const repo = await project();
  const argv = [process.execPath, CLI, 'replay', '--exploit', 'EXP-001', '--at', 'discovery', '--shell'];
  const shell = await start(argv, repo.root, repo.env, 'sh parts/a.sh; echo changed > parts/a.sh\n').done;
  expect(shell.stdout).toContain('wrong');
  expect(repo.read('parts/a.sh')).toBe(RIGHT);
});

test('bad input to an event changes nothing', async () => {
  const repo = await project();
  for (const args of [
    ['supersede', 'EXP-001', 'EXP-404', '--reason', 'One id is unknown'],
    ['supersede', 'EXP-001', '--reason', ' '],
    ['accept', 'EXP-001', '--reason', 'No such day', '--until', '2999-02-30'],
    ['verfy'],
  ])
    expect((await repo.run('ledger', ...args)).exit).toBe(2);
  expect(repo.git('status', '--porcelain')).toBe('');
});
