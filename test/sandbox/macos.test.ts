// The real sandbox-runtime with the platform faked. A script stands in for sandbox-exec, so no profile is enforced.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeEntry } from '../../src/workspace/versions/write-tree.ts';
import { probeFile } from '../support/ledger.ts';
import { CLI, makeRepo, scratchDir, start } from '../support/repo.ts';

const AS_MAC = "data:text/javascript,Object.defineProperty(process, 'platform', { value: 'darwin' })";

function mac(files: Record<string, string>, first = '') {
  const repo = makeRepo(files);
  const [bin, kept] = [scratchDir(), scratchDir()];
  const script = (name: string, text: string) =>
    writeFileSync(join(bin, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  script('sandbox-exec', `${first}\nprintf %s "$2" > ${kept}/$$; shift 2; exec "$@"`);
  script(
    'netstat',
    "echo 'tcp4  0  0  127.0.0.1.5432  *.*  LISTEN'; echo 'tcp4  0  0  10.0.0.2.5000  10.0.0.9.443  ESTABLISHED'",
  );
  const env = { ...repo.env, PATH: `${bin}:${repo.env.PATH}` };
  return {
    repo,
    run: (...args: string[]) =>
      start([process.execPath, '--import', AS_MAC, CLI, ...args, '--json'], repo.root, env).done,
    profiles: () =>
      readdirSync(kept)
        .map((name) => readFileSync(join(kept, name), 'utf8'))
        .filter((text) => text.includes('deny default')),
  };
}

test('a probe has a short temporary folder for sockets, may write its whole copy, and reaches no server of the user', async () => {
  const { repo, run, profiles } = mac({ 'app.sh': 'echo "$TMPDIR"\n', '.vscode/settings.json': '{}' });
  const steps = [
    { run: 'test -d "$TMPDIR" && sh app.sh', expect: { stdout: { matches: '^/tmp/proofhouse-\\w{6}$' } } },
  ];
  const { json, stderr } = await run('probe', probeFile(repo, { steps }));
  expect(json, stderr).toMatchObject({ result: 'held', sandbox: 'seatbelt' });
  const profile = profiles()[0]!;
  expect(profile).toMatch(/allow network-bind \(local unix-socket \(subpath "\/tmp\/proofhouse-/);
  expect(profile).toContain('(subpath "/private/var/folders")');
  expect(profile).not.toContain('(allow network*)');
  // The last rule that matches decides.
  const [guard, own, ...ports] = profile.slice(profile.lastIndexOf('(deny file-write* (subpath')).split('\n');
  expect(guard).toContain(`(subpath "${repo.root}")`);
  expect(own).toMatch(/^\(allow file-write\* .*\/copy"\)/);
  expect(ports).toEqual(['(deny network-outbound (remote ip "localhost:5432"))']);
});

test('setup has the network and is confined all the same, and the built-in attacker works', async () => {
  const { run, profiles } = mac({
    'package.json': '{ "dependencies": { "x": "1" } }',
    'proofhouse.yaml':
      'setup: mkdir node_modules\nrules: { safe: { text: It never throws, law: laws.mjs#safe, examples: [[hello]] } }',
    'first.mjs': 'export const first = (text) => text[0].trim();\n',
    'laws.mjs':
      "import { first } from './first.mjs';\nexport function safe(text) { if (typeof text === 'string') first(text); }\n",
  });
  expect((await run('attack', '--tries', '500')).json.verdict).toBe('broke');
  expect(profiles().filter((profile) => profile.includes('(allow network*)'))).toHaveLength(1);
});

test('inside another sandbox, doctor says so and probes run unconfined', async () => {
  const { repo, run } = mac({ 'app.sh': 'echo hi\n' }, 'echo "sandbox_apply: Operation not permitted" >&2; exit 71');
  expect((await run('doctor')).json.checks).toContainEqual(
    expect.objectContaining({ name: 'sandbox', status: 'failed', detail: expect.stringContaining('sandbox_apply') }),
  );
  const { json } = await run('probe', probeFile(repo, { steps: [{ run: 'sh app.sh', expect: { stdout: 'hi\n' } }] }));
  expect(json).toMatchObject({ result: 'held', sandbox: 'unconfined' });
});

test('of two names that the disk takes for one, the later file stays, and no link is written through', () => {
  const dir = scratchDir();
  const write = (name: string, mode: '100644' | '120000', text: string) =>
    writeEntry(join(dir, name), { mode, blob: undefined! }, Buffer.from(text));
  write('other', '100644', 'kept');
  write('name', '120000', 'other');
  write('name', '100644', 'later');
  expect(['name', 'other'].map((name) => readFileSync(join(dir, name), 'utf8'))).toEqual(['later', 'kept']);
});
