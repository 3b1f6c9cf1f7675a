import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, renameSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { probeSchema } from '../../src/probe/schema.ts';
import { behaviourDigest } from '../../src/gauge/behaviour.ts';
import {
  codesOf,
  configWith,
  expectPass,
  expectSaid,
  gaugedRepo,
  measured,
  newKey,
  payloadOf,
  probe,
} from '../support/evidence.ts';
import { makeRepo, repoAt, scratchDir } from '../support/repo.ts';

const refusals = (list: { path: string; code: string }[]) => list.map(({ path, code }) => `${path} ${code}`);

test('a gauge is unmeasured, then passes on a receipt that binds what was run', async () => {
  const repo = gaugedRepo();
  const before = await repo.run('gauge', '--json');
  expect(before.exit).toBe(1);
  expect(before.json).toMatchObject({ verdict: 'fail', gauges: [{ status: 'unmeasured', evidence: null }] });

  const { path, receipt } = await measured(repo);
  const { exit, json } = await repo.run('gauge', '--json');
  expect(exit).toBe(0);
  expect(json).toMatchObject({
    verdict: 'pass',
    level: 'recorded',
    gauges: [{ name: 'greets', status: 'pass', measured: 1, target: 1, evidence: path }],
    rejected: [],
    scope: { untracked: 1 },
  });
  const digest = expect.stringMatching(/^[0-9a-f]{64}$/);
  expect(JSON.parse(payloadOf(receipt))).toMatchObject({
    _type: 'https://in-toto.io/Statement/v1',
    subject: [{ digest: { sha256: json.version } }],
    predicate: {
      format: 1,
      run: expect.any(String),
      sandbox: 'bubblewrap',
      policy: digest,
      control: { version: digest },
      probes: [{ path: 'probes/a.yaml', digest, result: 'held', control: 'broke' }],
    },
  });
});

test('--reproduce reads no receipt, signs nothing and makes no key', async () => {
  const repo = gaugedRepo({ 'evidence/typed.json': '{}' });
  const { exit, json } = await repo.run('gauge', '--reproduce', '--json');
  expect({ exit, ...json }).toMatchObject({ exit: 0, verdict: 'pass', level: 'reproduced', rejected: [], scope: null });
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(existsSync(join(repo.home, 'keys'))).toBe(false);
});

test('an optional gauge may be unmeasured, and is shown as excluded, but may not fail', async () => {
  const repo = gaugedRepo({ 'proofhouse.yaml': configWith({ optional: true }) });
  expect(await repo.run('gauge')).toMatchObject({
    exit: 0,
    stdout: expect.stringMatching(/^pass: 0 of 1.*1 excluded/),
  });
  // This takes away the control too, which must not turn the failure into an exclusion.
  repo.write({ plugin: null });
  expect((await repo.run('gauge', '--reproduce', '--json')).json).toMatchObject({ verdict: 'fail' });
});

test('no gauge is no pass, and a mistyped name is an error', async () => {
  const bare = makeRepo();
  expect(await bare.run('gauge')).toMatchObject({ exit: 3, stdout: expect.stringMatching(/^vacuous: 0 of 0/) });
  expect(await bare.run('measure')).toMatchObject({ exit: 2, stderr: expect.stringContaining('defines no gauge') });
  expect(await gaugedRepo().run('measure', 'greet')).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('Did you mean "greets"?'),
  });
});

test('links, pipes, huge files and odd names are each named, and none hangs it', async () => {
  const repo = gaugedRepo({ '.gitignore': 'evidence\n' });
  const { path } = await measured(repo);
  symlinkSync(repo.path(path), repo.path('evidence/link.sigstore.json'));
  symlinkSync('..', repo.path('evidence/loop'));
  symlinkSync('nowhere', repo.path('evidence/dangling'));
  execFileSync('mkfifo', [repo.path('evidence/pipe.sigstore.json')]);
  repo.write({ 'evidence/huge.sigstore.json': '', 'evidence/a/.git/b': '', 'evidence/\u001b[2J\npass': '' });
  truncateSync(repo.path('evidence/huge.sigstore.json'), 2 ** 33);

  const { exit, json, stderr } = await repo.run('gauge', '--json');
  expect(refusals(json.rejected)).toEqual([
    'evidence/\u001b[2J\npass not-a-receipt',
    'evidence/a/.git/b not-a-receipt',
    'evidence/dangling linked',
    'evidence/huge.sigstore.json too-large',
    'evidence/link.sigstore.json linked',
    'evidence/loop linked',
    'evidence/pipe.sigstore.json not-a-file',
  ]);
  expect({ exit, ...json }).toMatchObject({ exit: 1, gauges: [{ status: 'pass' }], scope: { linked: 3 } });
  expect(stderr).not.toContain('\u001b');
});

test('a name that is not UTF-8 is not passed over', async () => {
  const repo = gaugedRepo({ '.gitignore': 'evidence\n' });
  await measured(repo);
  writeFileSync(Buffer.concat([Buffer.from(repo.path('evidence/')), Buffer.of(0xff)]), '{}');
  expect(codesOf((await repo.run('gauge', '--json')).json.rejected)).toEqual(['unreadable']);
});

test('an evidence folder that is a link is neither read nor written', async () => {
  const repo = gaugedRepo();
  await measured(repo);
  const elsewhere = join(scratchDir(), 'evidence');
  renameSync(repo.path('evidence'), elsewhere);
  symlinkSync(elsewhere, repo.path('evidence'));
  expect(refusals((await repo.run('gauge', '--json')).json.rejected)).toEqual(['evidence linked']);
  expect((await repo.run('measure')).exit).toBe(2);
  expect(readdirSync(elsewhere)).toHaveLength(1);
});

test('the key is never made inside the repository', async () => {
  const repo = gaugedRepo();
  const inside = repoAt(repo.root, { ...repo.env, PROOFHOUSE_HOME: repo.path('.home') });
  expect((await inside.run('measure', '--json')).json.error.code).toBe('key-in-repository');
  expect(repo.has('.home/keys')).toBe(false);
});

test('a committed receipt may not change, even into a genuine one and hidden from git; a stale one may go', async () => {
  const repo = gaugedRepo();
  const first = await measured(repo);
  repo.commit();
  repo.write({ [first.path]: first.receipt.replaceAll('\n', '\r\n') });
  expect((await repo.run('gauge')).exit).toBe(0);

  repo.write({ 'plugin/new': '' });
  const second = await measured(repo);
  expect((await repo.run('gauge', '--json')).json).toMatchObject({ verdict: 'pass', stale: [{ path: first.path }] });
  repo.git('update-index', '--assume-unchanged', first.path);
  repo.write({ [first.path]: second.receipt });
  expect(refusals((await repo.run('gauge', '--json')).json.rejected)).toEqual([`${first.path} changed`]);
  repo.write({ [first.path]: null });
  expect((await repo.run('gauge', '--json')).json).toMatchObject({ verdict: 'pass', scope: { deleted: 1 } });
});

test('a listed key counts in clones on other machines, shallow ones too, until it is retired', async () => {
  const repo = gaugedRepo();
  const { publicKey } = await measured(repo);
  repo.write({ evidence: null, 'proofhouse.yaml': configWith({}, { keys: [publicKey] }) });
  await measured(repo);
  for (const message of ['One', 'Two', 'Three']) repo.commit(message);
  for (const flags of [[], ['--depth=1']]) {
    const dir = scratchDir();
    repo.git('clone', '-q', ...flags, `file://${repo.root}`, join(dir, 'clone'));
    const clone = repoAt(join(dir, 'clone'), { ...repo.env, PROOFHOUSE_HOME: join(dir, 'home') });
    expect((await clone.run('gauge', '--json')).json).toMatchObject({ verdict: 'pass', scope: { committed: 1 } });
  }

  const keys = [{ key: publicKey, retired: true }, newKey().publicKey];
  repo.write({ 'proofhouse.yaml': configWith({}, { keys }) });
  expect((await repo.run('measure')).stderr).toContain('retired');
  const { json } = await repo.run('gauge', '--json');
  expect(json).toMatchObject({ verdict: 'fail', gauges: [{ status: 'unmeasured' }], rejected: [] });
  expect(codesOf(json.stale)).toEqual(['retired-key', 'retired-key']);
});

test('a control at a revision is bound to its commit, and is given the test files that it lacks', async () => {
  const repo = gaugedRepo({ 'proofhouse.yaml': configWith({ control: { at: 'before' } }), 'plugin/greeting': 'hm\n' });
  repo.git('tag', 'before');
  repo.write({ 'plugin/greeting': 'hello\n', 'tests/new.sh': 'sh app.sh', 'probes/a.yaml': probe('sh tests/new.sh') });
  expect((await repo.run('measure')).exit).toBe(0);
  repo.git('add', 'plugin');
  repo.git('commit', '-qm', 'Greet');
  repo.git('tag', '-f', 'before');
  expect(codesOf((await repo.run('gauge', '--json')).json.stale)).toEqual(['other-control']);
  expect(await repo.run('measure')).toMatchObject({ exit: 3, stdout: expect.stringContaining('control-held') });
});

test('a receipt for six probes in a repository of 5,000 files is under 20 kB', async () => {
  const files = Array.from({ length: 5000 }, (_, at) => [`src/${at % 50}/file-${at}.txt`, '']);
  const probes = Array.from({ length: 6 }, (_, at) => [`probes/${at}.yaml`, probe(`sh app.sh ${at}`)]);
  const repo = gaugedRepo({
    ...Object.fromEntries([...files, ...probes]),
    'proofhouse.yaml': configWith({ target: 6 }),
  });
  repo.write({ 'probes/a.yaml': null });
  const { receipt } = await measured(repo);
  expect(JSON.parse(payloadOf(receipt)).predicate.probes).toHaveLength(6);
  expect(Buffer.byteLength(receipt)).toBeLessThan(20_000);
});

test.each(['hook.sh', 'hook.sigstore.json'])(
  'evidence/%s is no receipt, so it is part of the version',
  async (name) => {
    const repo = gaugedRepo({
      'app.sh': 'cat plugin/greeting || exit; . evidence/hook.*\n',
      [`evidence/${name}`]: 'true',
    });
    await expectPass(repo, 'gate', '--base', 'main');
    repo.write({ 'app.sh': 'cat plugin/greeting || exit; for f in evidence/*; do [ ! -f $f ] || . $f; done\n' });
    repo.write({ [`evidence/${name}`]: 'exit 7' });
    await expectSaid(repo, 'gate --base main', 1, /probe-broke/);
  },
);

test('a command or a server that the control took away is a control that broke', async () => {
  const served = [
    { serve: 'sh plugin/server.sh', output: 'up' },
    { run: 'cat plugin/greeting', expect: { stdout: 'hello\n' } },
  ];
  const repo = gaugedRepo({
    'proofhouse.yaml': configWith({ target: 2 }),
    'plugin/tool': '#!/bin/sh\necho hello\n',
    'plugin/server.sh': 'echo up; sleep 60',
    'probes/a.yaml': probe('./plugin/tool'),
    'probes/b.yaml': probe('', '', { steps: served }),
  });
  chmodSync(repo.path('plugin/tool'), 0o755);
  await expectPass(repo, 'measure');
  repo.write({ 'probes/b.yaml': probe('if test -d plugin; then echo hello; else ./other/tool; fi') });
  await expectSaid(repo, 'measure', 3, /1\/2 unmeasured[^]*control-unavailable.*b.yaml[^]*next: .*Narrow/);
});

test('a gate that passes names what did not count', async () => {
  const { greets } = JSON.parse(configWith({ probes: ['probes/*.yaml', 'typo.yaml'] })).gauges;
  const idle = { probes: ['probes/a.yaml'], target: 1, control: { env: { OTHER: '1' } }, optional: true };
  const repo = gaugedRepo({
    'proofhouse.yaml': JSON.stringify({ gauges: { greets, idle } }),
    'probes/b.yaml': probe('sh app.sh b', 'absent'),
  });
  await expectSaid(repo, 'gate', 0, /probe-broke.*b.yaml[^]*probe-missing.*typo.yaml[^]*idle, control-held.*a.yaml/);
});

test('the gate names a forged file in the evidence folder, and no honest receipt', async () => {
  const repo = gaugedRepo();
  await measured(repo);
  repo.commit();
  const elsewhere = repoAt(repo.root, { ...repo.env, PROOFHOUSE_HOME: scratchDir() });
  for (const where of [repo, elsewhere]) expect((await where.run('gate')).stdout).not.toContain('Rejected');
  repo.write({ 'evidence/proof.json': '{"status":"PASS"}' });
  await expectSaid(repo, 'gate', 0, /Rejected evidence\/proof.json \(not-a-receipt\)/);
});

test('a file in the place of the evidence folder, and an own key that is not listed, are named as such', async () => {
  const repo = gaugedRepo({ evidence: '', 'proofhouse.yaml': configWith({}, { keys: [newKey().publicKey] }) });
  expect(await repo.run('measure')).toMatchObject({ exit: 2, stderr: expect.stringContaining('evidence is a file') });
  repo.write({ evidence: null });
  await measured(repo);
  await expectSaid(repo, 'gauge', 1, /untrusted-key.*your own/);
});

const stepDigest = (step: object) =>
  behaviourDigest(probeSchema.parse({ steps: [step, { run: 'last', expect: { exit: 1 } }] }));

test.each([
  [{ run: 'a' }, { run: 'a', cwd: '.', env: {}, stdin: '', expect: { exit: 0 } }, { run: 'a', expect: { exit: 1 } }],
  ...[
    [{ stdout: '1' }, { stdout: { equals: 1 } }, { stderr: '1' }],
    [{ stdout: { not: 'x' } }, { stdout: { not: { contains: ['x', 'x'] } } }, { stdout: { contains: 'x' } }],
    [{ file: { f: { exists: true } } }, { file: [{ path: './f', exists: true }] }, { file: { f: { exists: false } } }],
  ].map((row) => row.map((tests) => ({ run: 'a', expect: tests }))),
  [
    { serve: 'a', port: 1 },
    { serve: 'a', ready: { port: 1 } },
    { serve: 'a', port: 2 },
  ],
  [{ http: '/a' }, { http: { method: 'get', path: '/a', headers: {} } }, { http: 'POST /a' }],
])('%j and %j are one probe, and %j is another', (one, same, other) => {
  expect(stepDigest(same)).toBe(stepDigest(one));
  expect(stepDigest(other)).not.toBe(stepDigest(one));
});
