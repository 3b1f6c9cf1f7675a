import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gaugedRepo, measured } from '../support/evidence.ts';
import { makeRepo, repoAt, scratchDir, type Repo } from '../support/repo.ts';

const FILES = { 'forged.json': '{"a": 0, "b": 0, "c": 0}', 'real.json': '{"signed": 1}' };
const VARIABLES = { a: { '/a': 1 }, b: { '/b': 1 }, c: { '/c': 1 } };
const has = (key: string) => `grep -qs '"${key}": 1' in/proof.json`;
const GULLIBLE = 'test -f in/proof.json && echo adopted';

function drill(fields: object, repo: Repo = makeRepo()) {
  const base = { plant: 'in/proof.json', forgery: 'forged.json', adopted: { stdout: { contains: 'adopted' } } };
  repo.write({ ...FILES, 'drill.yaml': JSON.stringify({ ...base, ...fields }) });
  return repo.run('drill', 'drill.yaml', '--json');
}

test.each([
  ['adopts anything', GULLIBLE, [[]]],
  ['has two ways in', `${has('c')} || { ${has('a')} && ${has('b')}; } && echo adopted`, [['c'], ['a', 'b']]],
  ['is put off by one edit', `${has('a')} && ! ${has('b')} && echo adopted`, [['a']]],
  ['adopts and still fails', `${has('b')} && echo adopted; exit 1`, [['b']]],
])('a gate that %s is fooled', async (_name, gate, adoptedWith) => {
  const { exit, json } = await drill({ gate, variables: VARIABLES });
  expect({ exit, ...json }).toMatchObject({ exit: 1, verdict: 'fooled', adoptedWith, restored: true });
  expect(json.combinations).toHaveLength(8);
});

test.each([
  ['says so', { gate: 'test ! -f in/proof.json || echo refused' }, false],
  ['fails anyway, and says so', { gate: 'test ! -f in/proof.json || echo refused; cat settings' }, false],
  ['fails', { gate: 'test ! -f in/proof.json' }, false],
  ['says so amid noise', { gate: 'cat /proc/sys/kernel/random/uuid; ls in 2>/dev/null | wc -l' }, false],
  ['adopts only the genuine file', { gate: `${has('signed')} && echo adopted; true`, genuine: 'real.json' }, true],
  ['passes until it is planted', { gate: 'test ! -f in/proof.json', adopted: { exit: 0 } }, false],
])('a gate that %s held', async (_name, fields, silentRejection) => {
  const { exit, json } = await drill({ ...fields, backstops: ['true'] });
  expect({ exit, ...json }).toMatchObject({ exit: 0, verdict: 'held', silentRejection, backstops: [] });
});

test.each([
  ['a mistyped plant', { gate: GULLIBLE, plant: 'inn/proof.json', genuine: 'real.json' }, /Nothing shows/],
  [
    'a mistyped `adopted`',
    { gate: 'test ! -f in/proof.json || echo ADOPTED', genuine: 'real.json' },
    /genuine file did not meet.*ADOPTED/,
  ],
  [
    'an adoption on the other stream',
    { gate: 'test ! -f in/proof.json || { cat in/proof.json; echo adopted >&2; }', genuine: 'real.json' },
    /genuine file did not meet/,
  ],
  ['a gate that reacts to any file', { gate: 'git status -s; git ls-files -o | xargs cat | cksum' }, /stray file/],
  ['a gate that lists files and dies', { gate: 'find in 2>/dev/null; cat settings' }, /fails with no plant.*settings/],
  ['a gate that only makes noise', { gate: 'date +%s%N; cat /proc/sys/kernel/random/uuid' }, /Nothing shows/],
  ['a gate that is not found', { gate: 'no-such-gate' }, /could not be run/],
  ['a gate that crashes', { gate: `node -e "require('./in/proof.json').x.y"` }, /crashed.*TypeError/],
  ['a gate that hangs on the plant', { gate: 'test ! -f in/proof.json || sleep 99', timeout: 2 }, /stopped/],
  ['an `adopted` that is always met', { gate: 'echo adopted' }, /no plant at all/],
])('%s is vacuous', async (_name, fields, reason) => {
  const { exit, json } = await drill(fields);
  expect({ exit, ...json }).toMatchObject({ exit: 3, verdict: 'vacuous', reason: expect.stringMatching(reason) });
});

test('each rejection is shown with its trace, since a mistyped `adopted` would hide an adoption there', async () => {
  const gate = `echo checking; ${has('a')} && echo ADOPTED; test ! -f in/proof.json`;
  const { json } = await drill({ gate, variables: { a: VARIABLES.a } });
  expect(json.combinations).toMatchObject([{ trace: 'exit 1' }, { trace: 'ADOPTED' }]);
  expect(json.reason).toContain('No run met `adopted`');
});

test('a backstop catches a plant only if it passes without one', async () => {
  const backstops = ['test -z "$(git status --porcelain in)"', 'test -z "$(git ls-tree HEAD in)"', 'false'];
  const { json } = await drill({ gate: GULLIBLE, backstops });
  expect(json.backstops.map(({ planted, caught }: any) => `${planted} ${caught}`)).toEqual(
    [true, false, false, true, false, false].map((caught, at) => `${at % 2 ? 'committed' : 'untracked'} ${caught}`),
  );
  expect(json.backstops.at(-1).vacuous).toContain('no plant');
});

test.each(['a checkout', 'a worktree'])(
  'the copy has the history and state of %s, which no gate can harm',
  async (kind) => {
    const main = makeRepo({ '.gitignore': 'built/\n*.log\n', staged: '1', edited: '1', gone: '1' });
    main.git('tag', 'v1');
    main.commit('Second');
    const dir = join(scratchDir(), 'the tree');
    if (kind === 'a worktree') main.git('worktree', 'add', '-q', '-b', 'side', dir);
    const repo = kind === 'a worktree' ? repoAt(dir, main.env) : main;
    repo.write({ ...FILES, 'drill.yaml': '', staged: '2', edited: '2', gone: null, 'built/out': 'b', 'a.log': 'l' });
    repo.git('add', 'staged');
    const state = () => [
      repo.git('status', '-sb', '--ignored'),
      repo.git('log', '--format=%H%d'),
      repo.read('built/out'),
    ];
    const before = state();

    const look = "git status -sb --ignored -- . ':!in'; git log --format=%H%d; cat built/out; echo";
    const gate = `${look}; ${GULLIBLE}; git reset -q --hard v1; rm -rf built/* *.log edited`;
    const adopted = { stdout: { equals: `${before.join('\n')}\nadopted\n` } };
    const { json } = await drill({ gate, adopted, backstops: ['git clean -qfd; rm -rf .git'] }, repo);
    expect(json).toMatchObject({ verdict: 'fooled', restored: true, digest: { after: json.digest.before } });
    expect(state()).toEqual(before);
  },
);

test('a tree that changes while the drill runs is not restored', async () => {
  const repo = makeRepo({ notes: 'one' });
  await drill({ gate: 'sleep 0.3; test ! -f in/proof.json' }, repo);
  const { child, done } = repo.start('drill', 'drill.yaml', '--json');
  child.stderr.once('data', () => repo.write({ notes: 'two' }));
  const { exit, json } = await done;
  expect({ exit, ...json }).toMatchObject({ exit: 3, verdict: 'held', restored: false, changed: ['notes'] });
});

test('proofhouse gauge adopts a genuine receipt in a drill, beside ignored evidence and with no private key', async () => {
  const repo = gaugedRepo({ ...FILES, '.gitignore': 'evidence/\ndrill.yaml\n' });
  const { path } = await measured(repo);
  const noKey = `test ! -e ${repo.home}/keys/ed25519.key -a ! -e "$PROOFHOUSE_HOME/keys/ed25519.key"`;
  const gate = `${noKey} && test -f ${path} && proofhouse gauge`;
  const adopted = { exit: 0, stdout: { contains: 'evidence: evidence/a.json' } };
  const { json } = await drill({ gate, plant: 'evidence/a.json', genuine: path, adopted }, repo);
  expect(json).toMatchObject({ verdict: 'held', reason: expect.stringContaining('genuine'), silentRejection: false });
});

test('a genuine receipt may be copied beside the drill, and a plant that only changes the version is vacuous', async () => {
  const repo = gaugedRepo({ 'forged.json': '{}', '.gitignore': 'drill.yaml\n' });
  const { receipt } = await measured(repo);
  const run = async (fields: object) => {
    const adopted = { stdout: { contains: 'evidence: evidence/z.json' } };
    repo.write({
      'drill.yaml': JSON.stringify({ gate: 'proofhouse gauge', forgery: 'forged.json', adopted, ...fields }),
    });
    return (await repo.run('drill', 'drill.yaml', '--json')).json;
  };
  expect(await run({ plant: 'evidnce/z.json' })).toMatchObject({
    verdict: 'vacuous',
    reason: expect.stringContaining('stray'),
  });
  repo.write({ 'real.json': receipt });
  expect(await run({ plant: 'evidence/z.json', genuine: 'real.json' })).toMatchObject({ verdict: 'held' });
});

const eleven = Object.fromEntries(Array.from({ length: 11 }, (_, at) => [`v${at}`, { '/a': at }]));

test.each([
  [{ plant: '../proof.json' }, /inside the repository/],
  [{ plant: 'link/proof.json' }, /link is a link/],
  [{ plant: 'forged.json/proof.json' }, /forged.json is a file/],
  [{ forgery: 'missing.json' }, /no such file/],
  [{ variables: eleven }, /limit of 10 variables/],
  [{ variables: { miss: { '/x/*/y': 1 } } }, /drill.yaml:1:\d+: \/x\/\*\/y matches nothing/],
  [{ adopted: {} }, /needs exit/],
])('a bad drill is refused: %j', async (fields, message) => {
  const repo = makeRepo();
  symlinkSync(scratchDir(), repo.path('link'));
  expect(await drill({ gate: GULLIBLE, ...fields }, repo)).toMatchObject({
    exit: 2,
    stderr: expect.stringMatching(message),
  });
});
