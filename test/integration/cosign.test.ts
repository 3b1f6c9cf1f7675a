import { expect, test } from 'vitest';
import { gaugedRepo, withStatement } from '../support/evidence.ts';
import { start } from '../support/repo.ts';

test('cosign verifies a measurement with no network, and refuses a tampered one', async () => {
  const repo = gaugedRepo();
  const { version, gauges } = (await repo.run('measure', '--json')).json;
  const receipt = gauges[0].evidence;
  repo.write({
    'root.json': '{"mediaType":"application/vnd.dev.sigstore.trustedroot+json;version=0.1"}',
    'tampered.json': withStatement(repo.read(receipt), ({ predicate }) => predicate.probes.pop()),
  });
  const cosign = (bundle: string, digest: string) => {
    const offline = 'bwrap --dev-bind / / --unshare-net cosign verify-blob-attestation --insecure-ignore-tlog';
    const flags = '--trusted-root root.json --type urn:proofhouse:measurement:v1 --digestAlg sha256';
    const rest = ['--key', `${repo.home}/keys/ed25519.pub`, '--bundle', bundle, '--digest', digest];
    return start([...`${offline} ${flags}`.split(' '), ...rest], repo.root, repo.env).done;
  };

  const genuine = await cosign(receipt, version);
  expect(genuine.stdout + genuine.stderr).toContain('Verified OK');
  expect(genuine.exit).toBe(0);
  expect(await cosign('tampered.json', version)).toMatchObject({ exit: 1, stderr: expect.stringMatching(/signature/) });
  expect(await cosign(receipt, '0'.repeat(64))).toMatchObject({ exit: 1, stderr: expect.stringMatching(/digest/) });
});
