// Runs probes through the command line, on machines with and without a sandbox.
import { randomInt } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '../../src/sandbox/programs.ts';
import { probeFile } from './ledger.ts';
import { repoAt, scratchDir, type Repo } from './repo.ts';

const RULE = { id: 'works', text: 'It works' };

/** A step that expects this text in its output. */
export const prints = (run: string, text: string, more: object = {}) => ({
  run,
  expect: { stdout: { contains: text } },
  ...more,
});

/** `given` is a probe, or only its steps. */
export async function probe(repo: Repo, given: object, ...flags: string[]) {
  const file = probeFile(repo, { rule: RULE, ...(Array.isArray(given) ? { steps: given } : given) });
  const { json, exit, stderr } = await repo.run('probe', file, '--json', ...flags);
  return { ...json, exit, stderr };
}

export async function replay(repo: Repo, ...flags: string[]) {
  const { json, exit, stderr } = await repo.run('replay', '--exploit', 'EXP-001', '--json', ...flags);
  return { ...json, exit, stderr };
}

/** What a script prints in the probes' sandbox. */
export async function inside(repo: Repo, script: string, ...flags: string[]) {
  const { observed, stderr } = await probe(repo, [{ run: `(${script}) 2>&1; echo`, expect: {} }], ...flags);
  const [, printed] = /^ *stdout:\s(.*)/ms.exec(observed) ?? [];
  if (printed === undefined) throw new Error(`The script did not run: ${observed}${stderr}`);
  return printed.replace(/^ +/gm, '').trim();
}

export function writeProgram(file: string, script: string) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, `#!/bin/sh\n${script}\n`);
  chmodSync(file, 0o755);
}

/** The same repository, on a machine whose PATH starts with this folder. */
export const withPath = (repo: Repo, dir: string) =>
  repoAt(repo.root, { ...repo.env, PATH: `${dir}:${repo.env.PATH}` });

function withBubblewrap(repo: Repo, script: string) {
  const bin = scratchDir();
  writeProgram(join(bin, 'bwrap'), script);
  return withPath(repo, bin);
}

export const MACHINES = {
  bubblewrap: (repo: Repo) => repo,
  'bubblewrap without overlays': (repo: Repo) =>
    withBubblewrap(repo, `case "$*" in *--overlay-src*) exit 1;; esac; exec ${findProgram('bwrap')} "$@"`),
  unconfined: (repo: Repo) => withBubblewrap(repo, 'echo "bwrap: no permission for a new namespace" >&2; exit 1'),
};

export function withoutBubblewrap(repo: Repo) {
  const bin = scratchDir();
  for (const name of ['git', 'sh', 'cat']) symlinkSync(findProgram(name)!, join(bin, name));
  return repoAt(repo.root, { ...repo.env, PATH: bin });
}

/** A command that sleeps for a minute, and that no other process on the machine runs. */
export function sleeper() {
  const seconds = `60.${randomInt(1e9, 1e10)}`;
  const runs = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  return { command: `sleep ${seconds}`, running: () => readdirSync('/proc').filter(runs).length };
}

/** With the variables that say how this machine reaches the npm registry. */
export function withRegistry(repo: Repo) {
  const routes = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|npm_config_registry|(https?|no)_proxy)$/i;
  const entries = Object.entries(process.env).filter(([name]) => routes.test(name)) as [string, string][];
  return repoAt(repo.root, { ...repo.env, ...Object.fromEntries(entries) });
}
