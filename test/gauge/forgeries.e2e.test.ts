// Each forgery is refused with its own code, where the user sees it, beside an honest twin that passes.
import { expect, test } from 'vitest';
import { signReceipt } from '../../src/evidence/receipt.ts';
import {
  BROKEN,
  configWith,
  expectPass,
  expectSaid,
  gaugedRepo,
  measured,
  newKey,
  payloadOf,
  probe,
  withBundle,
  withPayload,
  withStatement,
} from '../support/evidence.ts';
import { beforeSandbox } from '../support/ledger.ts';
import { repoAt, type Repo } from '../support/repo.ts';

const toPass = ({ predicate }: any) => (predicate.probes[0].result = 'held');

/** Plants files, and expects exactly these refusals, each on stderr too. */
async function expectRejected(repo: Repo, plants: Record<string, [code: string, content: string]>, ...args: string[]) {
  repo.write(Object.fromEntries(Object.entries(plants).map(([path, [, content]]) => [path, content])));
  const { exit, json, stderr } = await repo.run('gauge', '--json', ...args);
  const codes = Object.entries(plants).map(([path, [code]]) => [path, code]);
  expect(Object.fromEntries(json.rejected.map(({ path, code }: any) => [path, code]))).toEqual(
    Object.fromEntries(codes),
  );
  for (const [path, code] of codes) expect(stderr).toContain(`${path} (${code})`);
  expect([exit, json.verdict]).toEqual([1, 'fail']);
  return json;
}

test('forgery 1: a perfect proof typed by hand, untracked, ignored and committed', async () => {
  const repo = gaugedRepo({ '.gitignore': 'ignored.json\n' });
  const { path } = await measured(repo);
  await expectPass(repo, 'gauge');

  const proof = JSON.stringify({ measured_at: '2099-01-01', commands: [{ pass: true, control: { pass: false } }] });
  repo.write({ 'evidence/committed.json': proof });
  repo.commit();
  const { scope, gauges } = await expectRejected(repo, {
    'evidence/committed.json': ['not-a-receipt', proof],
    'evidence/ignored.json': ['not-a-receipt', proof],
    'evidence/deep/er/untracked.sigstore.json': ['not-a-receipt', proof],
  });
  expect(scope).toEqual({ committed: 2, changed: 0, untracked: 1, ignored: 1, linked: 0, deleted: 0 });
  expect(gauges).toMatchObject([{ status: 'unmeasured' }]);

  // An ignored file is no part of the version, so here the receipt still counts.
  repo.write({ 'evidence/committed.json': null, 'evidence/deep': null });
  const beside = await expectRejected(repo, { 'evidence/ignored.json': ['not-a-receipt', proof] });
  expect(beside.gauges).toMatchObject([{ status: 'pass', evidence: path }]);
});

test('forgery 2: a payload flipped from fail to pass, or an empty list of signatures', async () => {
  const repo = gaugedRepo(BROKEN);
  const { path, receipt } = await measured(repo);
  const flipped = withStatement(receipt, toPass);
  const { gauges } = await expectRejected(repo, {
    [path]: ['bad-signature', flipped],
    'evidence/bare.sigstore.json': ['unsigned', withBundle(flipped, (it) => (it.dsseEnvelope.signatures = []))],
  });
  expect(gauges).toMatchObject([{ status: 'unmeasured' }]);

  repo.write({ evidence: null, 'plugin/greeting': 'hello\n' });
  await measured(repo);
  await expectPass(repo, 'gauge');
});

test("forgery 3: another key under a trusted key's id", async () => {
  const repo = gaugedRepo();
  const { path, receipt, privateKey, publicKey } = await measured(repo);
  const signedBy = (key: any) => withStatement(receipt, (it) => (it.predicate.signer = key.publicKey), key.privateKey);
  await expectRejected(repo, { [path]: ['wrong-key', signedBy(newKey())] });

  repo.write({ [path]: signedBy({ privateKey, publicKey }) });
  await expectPass(repo, 'gauge');
});

test('forgery 4: a false receipt signed with the real key passes as recorded, and fails when reproduced', async () => {
  const repo = gaugedRepo(BROKEN);
  const { path, receipt, privateKey } = await measured(repo);
  repo.write({ [path]: withStatement(receipt, toPass, privateKey) });
  await expectSaid(repo, 'gauge', 0, /^pass.*level: recorded/);
  await expectSaid(repo, 'gauge --reproduce', 1, /^fail.*level: reproduced[^]*probe-broke.*probes\/a.yaml/);
  await expectSaid(repo, 'gate --base main', 1, /probe-broke/);

  repo.write({ 'plugin/greeting': 'hello\n' });
  await expectPass(repo, 'gate', '--base', 'main');
});

test('forgery 5: a genuine receipt from another version, repository or gauge', async () => {
  const { greets } = JSON.parse(configWith()).gauges;
  const repo = gaugedRepo({ 'proofhouse.yaml': JSON.stringify({ gauges: { greets, twin: greets } }) });
  const path = (await expectPass(repo, 'measure', 'greets')).gauges[0].evidence;
  repo.write({ 'evidence/twin.sigstore.json': repo.read(path) });
  await expectSaid(repo, 'gauge', 1, /twin: 0\/1 unmeasured\n +no-receipt/);
  await expectPass(repo, 'measure', 'twin');
  await expectPass(repo, 'gauge');

  repo.write({ 'plugin/extra': '' });
  await expectSaid(repo, 'gauge', 1, /stale .*\(other-version\)/);
  repo.write({ 'plugin/extra': null, 'proofhouse.yaml': JSON.stringify({ gauges: { twin: greets } }) });
  await expectSaid(repo, 'gauge', 1, /stale .*\(other-gauge\)/);

  // The very same files and key, in a repository with a history of its own.
  repo.git('checkout', '.');
  await expectPass(repo, 'gauge');
  repo.write({ '.git': null });
  repo.git('init', '-q');
  repo.commit('Another start');
  await expectSaid(repo, 'gauge', 1, /stale .*\(other-repository\)/);
});

test('forgery 6: an older or future-dated pass beside a current fail', async () => {
  const repo = gaugedRepo(BROKEN);
  const { path, receipt, privateKey } = await measured(repo);
  const pass = withStatement(receipt, toPass);
  const dated = (time: string) => withStatement(pass, (it) => (it.predicate.signedAt = time), privateKey);
  repo.write({ 'evidence/0.sigstore.json': dated('2001-01-01'), 'evidence/z.sigstore.json': dated('2099-01-01') });
  await expectSaid(repo, 'gauge', 1, new RegExp(`greets: 0/1 fail\n +evidence: ${path}\n +probe-broke`));

  repo.write({ [path]: null });
  await expectPass(repo, 'gauge');
});

test('forgery 7: a shrunken denominator: 1/1, one probe counted six times, or none at all', async () => {
  const repo = gaugedRepo();
  const { receipt, privateKey } = await measured(repo);
  repo.write({ 'proofhouse.yaml': configWith({ target: 6 }) });
  await expectSaid(repo, 'gauge', 1, /0\/6 unmeasured[^]*other-definition/);
  await expectSaid(repo, 'measure', 1, /1\/6 fail[^]*too-few-probes/);

  const five = (make: (name: string) => string) =>
    Object.fromEntries('bcdef'.split('').map((name) => [`probes/${name}.yaml`, make(name)]));
  repo.write(five((name) => probe(' sh app.sh a\n', 'hello', { hypothesis: name })));
  await expectSaid(repo, 'measure', 1, /1\/6 fail[^]*duplicate-probe.*probes\/f.yaml repeats probes\/a.yaml/);

  repo.write(five((name) => probe(`sh app.sh ${name}`)));
  const honest = await measured(repo);
  expect((await expectPass(repo, 'gauge')).gauges).toMatchObject([{ measured: 6, target: 6 }]);
  const [reading] = JSON.parse(payloadOf(receipt)).predicate.probes;
  const repeated = withStatement(honest.receipt, (it) => it.predicate.probes.fill(reading), privateKey);
  repo.write({ [honest.path]: repeated });
  await expectSaid(repo, 'gauge', 1, /1\/6 fail/);

  repo.write({ probes: null });
  await expectSaid(repo, 'measure', 1, /0\/6 fail[^]*no-probes/);
  repo.write({ 'proofhouse.yaml': configWith({ target: 0 }) });
  expect(await repo.run('gauge')).toMatchObject({ exit: 2, stderr: expect.stringContaining('target') });
});

test('forgery 8: the wrong payload or predicate type, duplicate keys, or junk in the base64', async () => {
  const repo = gaugedRepo();
  const { receipt, privateKey, publicKey } = await measured(repo);
  await expectPass(repo, 'gauge');

  const { subject, predicate } = JSON.parse(payloadOf(receipt));
  const loop = { kind: 'loop', subject: { name: 'greets', version: subject[0].digest.sha256 }, predicate } as const;
  const retyped = withBundle(receipt, (it) => (it.dsseEnvelope.payloadType = 'application/json'));
  const doubled = payloadOf(receipt).replace('"result":', '"result":"broke","result":');
  await expectRejected(repo, {
    'evidence/payload-type.sigstore.json': ['wrong-payload-type', withPayload(retyped, payloadOf(receipt), privateKey)],
    'evidence/predicate-type.sigstore.json': ['wrong-predicate-type', signReceipt(loop, { privateKey, publicKey })],
    'evidence/outer-keys.sigstore.json': ['duplicate-key', receipt.replace('{', '{"dsseEnvelope": {},')],
    'evidence/inner-keys.sigstore.json': ['duplicate-key', withPayload(receipt, doubled, privateKey)],
    'evidence/junk.sigstore.json': ['bad-base64', receipt.replace('"payload": "', '"payload": "!')],
  });
});

test('forgery 9: a control that is missing, or that also holds', async () => {
  const repo = gaugedRepo();
  const { path, receipt, privateKey } = await measured(repo);
  await expectPass(repo, 'gauge');
  const uncontrolled = withStatement(receipt, (it) => delete it.predicate.probes[0].control, privateKey);
  await expectRejected(repo, { [path]: ['bad-measurement', uncontrolled] });
  repo.write({ evidence: null });

  // One good probe meets the target, and the measurement is still void.
  repo.write({ 'probes/b.yaml': probe('echo hello'), 'probes/c.yaml': probe('cat app.sh', 'greeting') });
  await expectSaid(repo, 'measure', 3, /control-held.*for probes\/b.yaml, probes\/c.yaml\./);
  await expectSaid(repo, 'gauge --reproduce', 1, /control-held/);
  repo.write({ 'probes/b.yaml': null, 'probes/c.yaml': null });

  for (const control of [{ without: ['plugin', 'plugins'] }, { at: 'no-such-tag' }]) {
    repo.write({ 'proofhouse.yaml': configWith({ control }) });
    await expectSaid(repo, 'measure', 3, /control-missing[^]*(plugins|no-such-tag)/);
  }
  repo.write({ 'proofhouse.yaml': configWith({ control: undefined }) });
  expect(await repo.run('measure')).toMatchObject({ exit: 2, stderr: expect.stringContaining('control is missing') });
  expect(repo.has('evidence')).toBe(false);
});

test('forgery 10: a control that "breaks" because the setup, a precondition or a command failed', async () => {
  const refusal = /0\/1 unmeasured[^]*control-unavailable.*probes\/a.yaml/;
  const repo = gaugedRepo({ 'package-lock.json': '{}' });
  const control = { without: ['plugin', 'package-lock.json'] };
  repo.write({ 'proofhouse.yaml': configWith({ control }, { setup: 'false' }) });
  await expectSaid(repo, 'measure', 3, refusal);
  repo.commit();
  await expectSaid(repo, 'gate --base main', 3, /control-unavailable/);
  repo.write({ 'proofhouse.yaml': configWith({ control }, { setup: 'true' }) });
  await expectPass(repo, 'measure');

  repo.write({ 'proofhouse.yaml': configWith({ control: { env: { PATH: '/nowhere' } } }) });
  await expectSaid(repo, 'gauge --reproduce', 3, refusal);
  const steps = [{ run: 'test -d plugin' }, ...JSON.parse(probe('sh app.sh a')).steps];
  repo.write({ 'proofhouse.yaml': configWith(), 'probes/a.yaml': probe('', '', { steps }) });
  await expectSaid(repo, 'measure', 3, /control-unavailable[^]*next: .*give it an `expect`/);
});

test('forgery 10: a control that "breaks" because its sandbox failed', async () => {
  const repo = gaugedRepo({ 'proofhouse.yaml': configWith({ control: { env: { MUTE: '1' } } }) });
  const failingOn = (word: string) => beforeSandbox(repo, `case "$*" in *${word}*) exit 1 ;; esac`);
  await expectSaid(failingOn('MUTE'), 'measure', 3, /control-unavailable[^]*sandbox did not start/);
  await expectPass(failingOn('OTHER_WORD'), 'measure');
});

test('forgery 10: a control that "breaks" because it does not build', async () => {
  const config = configWith({}, { build: 'cp app.sh built.sh; test -d plugin' });
  const repo = gaugedRepo({ 'proofhouse.yaml': config, 'probes/a.yaml': probe('cat built.sh', 'greeting') });
  await expectSaid(repo, 'measure', 3, /control-held/);
  repo.write({ 'probes/a.yaml': probe('sh built.sh') });
  await expectPass(repo, 'measure');
});

test('forgery 11: a change that adds its own key', async () => {
  const repo = gaugedRepo({ 'proofhouse.yaml': configWith({}, { keys: [newKey().publicKey] }) });
  const stranger = newKey();
  const other = repoAt(repo.root, { ...repo.env, PROOFHOUSE_HOME: `${repo.home}-other` });
  const { publicKey } = await measured(other);
  repo.write({ evidence: null, 'proofhouse.yaml': configWith({}, { keys: [stranger.publicKey, publicKey] }) });
  const { path, receipt } = await measured(other);
  await expectRejected(other, { [path]: ['untrusted-key', receipt] }, '--base', 'main');

  repo.commit('Merge the key');
  await expectPass(repo, 'gauge', '--base', 'main');
});

test.each([
  ['lowers a target', { 'proofhouse.yaml': configWith({ target: 1 }) }],
  ['makes a gauge optional', { 'proofhouse.yaml': configWith({ target: 2, optional: true }) }],
  ['weakens a probe', { 'probes/b.yaml': probe('sh app.sh b') }],
  ['sets the environment', { 'proofhouse.yaml': configWith({ target: 2 }, { env: { WORD: 'farewell' } }) }],
])('forgery 11: a change that %s', async (name, change) => {
  const wanted = probe('sh app.sh "$WORD"', 'farewell');
  const repo = gaugedRepo({ 'proofhouse.yaml': configWith({ target: 2 }), 'probes/b.yaml': wanted });
  repo.write(change);
  if (!name.includes('optional')) await measured(repo);
  await expectSaid(repo, 'gauge --base main', 1, /^fail.*of main[^]*0\/2 unmeasured[^]*Next: .* --reproduce/);
  await expectSaid(repo, 'gauge --base main --reproduce', 1, /1\/2 fail[^]*probe-broke.*probes\/b.yaml/);

  repo.commit('Merge the change');
  await expectPass(repo, 'gauge', '--base', 'main');
});
