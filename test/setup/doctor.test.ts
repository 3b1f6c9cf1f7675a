import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/sandbox/programs.ts';
import { doctor } from '../support/doctor.ts';
import { makeRepo, repoAt, scratchDir } from '../support/repo.ts';

const TOOLS = ['git', 'bwrap', 'sh', 'mkfifo', 'cat', 'env'];

/** A machine whose PATH holds these tools and these scripts, and so no real agent. */
function machine(repo, scripts: Record<string, string> = {}, tools = TOOLS) {
  const bin = scratchDir();
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const name of tools.filter((tool) => !(tool in scripts))) symlinkSync(findProgram(name)!, join(bin, name));
  for (const [name, body] of Object.entries(scripts))
    writeFileSync(join(bin, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return repoAt(repo.root, { ...repo.env, PATH: bin });
}

const like = (pattern) => expect.stringMatching(pattern);

test('a sound project is ready, and is left as it was', async () => {
  const repo = makeRepo({ 'proofhouse.yaml': 'build: echo built > out\nchecks: [test -f out]\n' });
  const found = await doctor(machine(repo), '--checks');
  expect(found).toMatchObject({ sandbox: like('bubblewrap'), key: like('ed25519:'), check: 'test -f out' });
  expect([found.failed, repo.git('status', '--short')]).toEqual([{}, '']);
});

test.each([
  ['a misspelled key', { 'proofhouse.yaml': 'check: []' }, { config: like('Did you mean "checks"') }],
  ['a misnamed config', { 'proofhouse.yml': '' }, { config: like('Move it to') }],
  ['a missing kernel', { 'proofhouse.yaml': 'kernel: k.yaml' }, { config: like('k.yaml') }],
  ['a failing build', { 'proofhouse.yaml': 'build: echo no >&2; exit 1' }, { copy: like(/stderr: no.*`build`/s) }],
  ['a failing check', { 'proofhouse.yaml': 'checks: [test -f out]' }, { check: like('test -f out') }],
  ['a missing toolchain', { 'Cargo.toml': '' }, { cargo: like('Install cargo') }],
])('%s fails with its fix', async (_name, files, failed) => {
  expect((await doctor(machine(makeRepo(files)), '--checks')).failed).toEqual(failed);
});

test('each fault of the machine has its fix, and hides no other', async () => {
  const repo = makeRepo();
  repoAt(repo.home, {}).write({ 'keys/ed25519.key': 'damaged' });
  expect((await doctor(machine(repo, {}, ['sh']))).failed).toEqual({
    git: like('Install git'),
    sandbox: like('apt-get install bubblewrap'),
    key: like('move it away'),
  });
  const blocked = { bwrap: 'echo "setting up uid map: Permission denied" >&2; exit 1', git: 'echo git version 2.9.5' };
  expect((await doctor(machine(makeRepo(), blocked))).failed).toEqual({
    git: like('2.9.5 is too old'),
    sandbox: like(/Permission denied.*apparmor/s),
  });
  const outside = repoAt(scratchDir(), makeRepo().env);
  expect((await doctor(machine(outside))).failed).toEqual({ git: like('git init') });
});

test('only an agent that the user named is started, and a command is never run', async () => {
  const marks = scratchDir();
  const fake = (name) => `echo "$@" > ${marks}/${name}; echo 1.2.3`;
  const repo = makeRepo({ 'proofhouse.yaml': 'checks: [test -d .]\nagents:\n  mine: { use: "cmd:own-agent --go" }\n' });
  const here = machine(repo, {
    claude: fake('claude'),
    codex: fake('codex'),
    'own-agent': fake('own'),
    gemini: 'exit 1',
  });
  const started = () => ['claude', 'codex', 'own'].filter((name) => existsSync(join(marks, name)));
  expect([(await doctor(here)).failed, started()]).toEqual([{}, []]);

  const named = ['codex', 'gemini', 'opencode', 'cladue', 'cmd:./gone'].flatMap((name) => ['--agent', name]);
  const found = await doctor(here, ...named);
  expect([found['agent codex'], started()]).toEqual([like('1.2.3'), ['codex']]);
  expect(found.failed).toEqual({
    'agent gemini': like('--version failed'),
    'agent opencode': like('npm install --global opencode-ai'),
    'agent cladue': like('Did you mean "claude"'),
    'agent cmd:./gone': like('finds no program ./gone'),
  });
});

test('a workspace must be imported from the copy, not from another checkout', async () => {
  const library = { 'lib/package.json': '{"name": "lib", "version": "1.0.0"}' };
  const repo = makeRepo({
    '.gitignore': 'node_modules\n',
    'package.json': '{"workspaces": ["lib"], "dependencies": {"lib": "*"}}',
    ...library,
  });
  const link = (target) => {
    rmSync(repo.path('node_modules'), { recursive: true, force: true });
    mkdirSync(repo.path('node_modules'));
    symlinkSync(target, repo.path('node_modules/lib'));
  };
  link('../lib');
  expect(await doctor(repo)).toMatchObject({ imports: like('into the copy: lib from lib'), node: like('sandbox too') });
  const other = makeRepo(library);
  link(other.path('lib'));
  expect((await doctor(repo)).failed).toEqual({ imports: like(`lib comes from ${other.root}/lib, not from the copy`) });
});
