import { expect, test } from 'vitest';
import { CONFIG, failsWith, gate, PASS, probeFile, probeOf, RIGHT, sharedLedger, WRONG } from '../support/ledger.ts';

const project = sharedLedger();

test('a supersede counts only once trusted or merged, and a later event voids the trust', async () => {
  const repo = await project();
  repo.git('switch', '-qc', 'feature');
  repo.write({ 'parts/a.sh': WRONG });
  await repo.run('ledger', 'supersede', 'EXP-001', '--reason', 'The rule changed');
  const untrusted = await gate(repo);
  expect(untrusted).toMatchObject({
    ...failsWith('exploit-open', 'untrusted-changes'),
    changes: { files: [expect.stringMatching(/^exploits\/events\/supersede-/)], trusted: false },
  });
  expect(untrusted.changes.events).toMatchObject([{ id: 'EXP-001', kind: 'supersede', reason: 'The rule changed' }]);
  const { digest } = untrusted.changes;
  expect(await gate(repo, '--trust-changes', digest)).toMatchObject({ ...PASS, exploits: [{ current: 'superseded' }] });
  expect(await gate(repo, '--trust-changes', digest.slice(0, 40))).toMatchObject(PASS);
  expect(await gate(repo, '--trust-changes', digest.slice(0, 4))).toMatchObject(failsWith('exploit-open'));

  await repo.run('ledger', 'supersede', 'EXP-001', '--reason', 'Another reason');
  expect(await gate(repo, '--trust-changes', digest)).toMatchObject(failsWith('exploit-open'));
  repo.git('branch', '-f', 'main', repo.commit());
  expect(await gate(repo)).toMatchObject({ ...PASS, changes: { digest: null, files: [] } });
});

test('an accepted record is printed on every run, and fails once the date has passed unless it was repaired', async () => {
  const repo = await project();
  repo.write({ 'parts/a.sh': WRONG });
  await repo.run('ledger', 'accept', 'EXP-001', '--reason', 'Waits for upstream', '--until', '2999-01-01');
  expect(await gate(repo)).toMatchObject(failsWith('exploit-open'));
  repo.commit();
  expect(await repo.run('gate')).toMatchObject({
    exit: 0,
    stdout: expect.stringMatching(/EXP-001.*2999-01-01: Waits for upstream/),
  });
  expect((await gate(repo, '--shard', '2/2')).notes).toContain(
    'EXP-001 is accepted until 2999-01-01: Waits for upstream',
  );
  repo.write({ 'parts/a.sh': RIGHT });
  expect((await gate(repo)).notes[0]).toContain('EXP-001 is closed now');
  repo.write({ 'parts/a.sh': WRONG });

  await repo.run('ledger', 'accept', 'EXP-001', '--reason', 'No longer', '--until', '2020-01-01');
  repo.commit();
  expect(await gate(repo)).toMatchObject(failsWith('accept-expired'));
  repo.write({ 'parts/a.sh': RIGHT });
  expect(await gate(repo)).toMatchObject(PASS);
});

test('an accept that was merged later counts for a branch that is behind', async () => {
  const repo = await project();
  repo.git('branch', 'old');
  await repo.run('ledger', 'accept', '1', '--reason', 'Known', '--until', '2999-01-01');
  repo.commit();
  repo.git('switch', '-q', 'old');
  expect(await gate(repo)).toMatchObject({ ...PASS, exploits: [{ current: 'accepted' }] });
});

test('after a refactor a replacement probe takes over, and the old one still proves the discovery', async () => {
  const repo = await project();
  repo.write({ 'parts/a.sh': null, 'parts/moved.sh': RIGHT });
  const supersede = (probe: object) =>
    repo.run('ledger', 'supersede', 'EXP-001', '--reason', 'Moved', '--probe', probeFile(repo, probe), '--json');
  const vacuous = probeOf('moved', { steps: [{ run: 'echo right', expect: { stdout: { contains: 'right' } } }] });
  expect((await supersede(vacuous)).json.error.code).toBe('bad-replacement');
  for (const rule of ['unknown', { id: 'other', text: 'Another rule' }])
    expect((await supersede(probeOf('moved', { rule }))).json.error.code).toBe('bad-replacement');
  expect(repo.has('exploits/events')).toBe(false);

  expect((await supersede(probeOf('moved'))).json).toEqual({ superseded: ['EXP-001'], probe: 'held' });
  const waiting = await repo.run('gate');
  expect(waiting.exit).toBe(1);
  expect(waiting.stdout).toMatch(
    /untrusted-changes[^]*exploit-lapsed.*waits for trust[^]*supersede EXP-001 by a probe of rule right. Reason: Moved/,
  );
  expect(waiting.stdout).not.toContain('ledger supersede');
  repo.commit();
  expect(await gate(repo, '--full')).toMatchObject({ ...PASS, exploits: [{ discovery: 'open', current: 'closed' }] });
  expect((await repo.run('replay', '--exploit', 'EXP-001', '--at', 'HEAD~', '--json')).json.status).toBe('closed');
  repo.write({ 'parts/moved.sh': WRONG });
  expect(await gate(repo)).toMatchObject(failsWith('exploit-open'));
});

test('a replacement that closes a record which is still open says so', async () => {
  const repo = await project();
  repo.write({ 'parts/a.sh': WRONG, 'parts/b.sh': RIGHT });
  const run = await repo.run('ledger', 'supersede', '1', '--reason', 'x', '--probe', probeFile(repo, probeOf('b')));
  expect(run.stderr).toContain('closes it with no repair');
});

test('a report that cannot be written is bad usage', async () => {
  const run = await (await project()).run('gate', '--junit', 'parts/a.sh/gate.xml');
  expect(run).toMatchObject({ exit: 2, stderr: expect.stringContaining('parts/a.sh is not a folder') });
});

test('moving the ledger, or turning tests off, is a change of policy', async () => {
  const repo = await project();
  repo.write({ 'proofhouse.yaml': `${CONFIG}tests: none\n`, tests: null });
  const off = await gate(repo);
  expect(off).toMatchObject({ ...failsWith('missing-test'), changes: { files: ['proofhouse.yaml'] } });
  expect(off.problems[1].message).toBe(
    'EXP-001 has no test in tests/regression/. The change of "tests" to none waits for trust.',
  );

  repo.git('mv', 'exploits', 'records');
  repo.write({ 'proofhouse.yaml': `${CONFIG}tests: none\nexploits: records\n` });
  const untrusted = await gate(repo);
  expect(untrusted).toMatchObject(failsWith('record-deleted'));
  expect(await gate(repo, '--full', '--trust-changes', untrusted.changes.digest)).toMatchObject({
    ...PASS,
    exploits: [{ id: 'EXP-001' }],
  });
  repo.write({ 'records/EXP-001.json': null });
  expect(await gate(repo, '--trust-changes', untrusted.changes.digest)).toMatchObject(failsWith('record-deleted'));
});

test('a first config cannot lead the gate away from the records that are there', async () => {
  const repo = await project();
  repo.write({ 'proofhouse.yaml': null });
  repo.commit();
  repo.write({ 'proofhouse.yaml': 'exploits: elsewhere\ntests: none\nchangelog: none\n', 'parts/a.sh': WRONG });
  expect(await gate(repo)).toMatchObject(failsWith('exploit-open'));
});

test('a comment in the config is no change, and a new rule is listed but fails nothing', async () => {
  const repo = await project();
  repo.write({ 'proofhouse.yaml': `# Ours.\n${CONFIG}` });
  expect(await gate(repo)).toMatchObject({ ...PASS, changes: { files: [] } });
  repo.write({ 'proofhouse.yaml': `${CONFIG}  more: Another rule\n` });
  expect(await gate(repo)).toMatchObject({ ...PASS, changes: { files: ['proofhouse.yaml'] } });
});

test('a base whose config does not load can be mended by a trusted change', async () => {
  const repo = await project();
  repo.write({ 'proofhouse.yaml': `${CONFIG}rulez: {}\n` });
  repo.commit();
  repo.write({ 'proofhouse.yaml': CONFIG });
  const untrusted = await gate(repo);
  expect(untrusted).toMatchObject({ verdict: 'error', exit: 3, codes: ['base-policy-unusable'] });
  expect(await gate(repo, '--trust-changes', untrusted.changes.digest)).toMatchObject(PASS);
});
