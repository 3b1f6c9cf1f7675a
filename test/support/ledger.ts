// A small project whose parts each print "wrong" until they are repaired, and real clones of it.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { repoAt, scratchDir, testEnv, type Repo } from './repo.ts';

export const WRONG = 'echo wrong\n';
export const RIGHT = 'echo right\n';
export const CONFIG = 'rules:\n  right: Every part prints right\n';

export const probeOf = (part: string, more: object = {}) => ({
  hypothesis: `Part ${part} prints the wrong word`,
  category: 'edge-case',
  rule: 'right',
  steps: [{ run: `sh parts/${part}.sh`, expect: { stdout: { contains: 'right' } } }],
  ...more,
});

/** Outside the repository, so that it is no part of any version. */
export function probeFile(repo: Repo, probe: object) {
  const file = join(mkdtempSync(join(repo.env.HOME!, 'probe-')), 'probe.json');
  writeFileSync(file, JSON.stringify(probe));
  return file;
}

export async function record(repo: Repo, probe: object) {
  const run = await repo.run('probe', probeFile(repo, probe), '--record', '--json');
  expect(run.json, run.stderr).toMatchObject({ result: 'broke', exploit: expect.stringMatching(/^EXP-/) });
  return run.json.exploit as string;
}

/** Breaks a part without committing, records that, and repairs it. */
export async function findAndFix(repo: Repo, part: string) {
  repo.write({ [`parts/${part}.sh`]: WRONG });
  const id = await record(repo, probeOf(part));
  repo.write({ [`parts/${part}.sh`]: RIGHT });
  return id;
}

/** Builds a repository once for a test file, and gives each test a copy with a home of its own. */
export function sharedRepo(build: (repo: Repo) => Promise<void>) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'proofhouse-test-')));
  afterAll(() => rmSync(base, { recursive: true, force: true }));
  let built: Promise<void> | undefined;
  return async () => {
    await (built ??= (async () => {
      mkdirSync(join(base, 'project'));
      const repo = repoAt(join(base, 'project'), testEnv(base));
      repo.git('init', '-q', '-b', 'main');
      await build(repo);
    })());
    const dir = scratchDir();
    cpSync(join(base, 'project'), join(dir, 'project'), { recursive: true });
    return repoAt(join(dir, 'project'), testEnv(dir));
  };
}

/** `main` holds EXP-001, about part a, closed. */
export const sharedLedger = () =>
  sharedRepo(async (repo) => {
    repo.write({ 'proofhouse.yaml': CONFIG, 'CHANGELOG.md': '# Changelog\n\n## 1.0\n\n- First.\n' });
    repo.commit('Start');
    await findAndFix(repo, 'a');
    await repo.run('generate-tests');
    repo.commit('Fix a');
  });

/** A second machine: another path and another home. Only what the refs reach is copied. */
export function cloneOf(origin: Repo, ...flags: string[]) {
  const dir = scratchDir();
  const env = testEnv(dir);
  execFileSync('git', ['clone', '-q', ...flags, `file://${origin.root}`, 'elsewhere'], { cwd: dir, env });
  return repoAt(join(dir, 'elsewhere'), env);
}

/** Puts a script in front of the real bubblewrap, which runs only where the script does not exit. */
export function beforeSandbox(repo: Repo, script: string) {
  const dir = scratchDir();
  const real = execFileSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).trim();
  writeFileSync(join(dir, 'bwrap'), `#!/bin/sh\n${script}\nexec ${real} "$@"\n`, { mode: 0o755 });
  return repoAt(repo.root, { ...repo.env, PATH: `${dir}:${repo.env.PATH}` });
}

export async function gate(repo: Repo, ...flags: string[]) {
  const run = await repo.run('gate', '--json', ...flags);
  const codes = (run.json.problems ?? []).map((problem: any) => problem.code) as string[];
  return { ...run.json, exit: run.exit, codes, stderr: run.stderr };
}

export const PASS = { verdict: 'pass', exit: 0, problems: [] };
export const failsWith = (...codes: string[]) => ({ verdict: 'fail', exit: 1, codes: expect.arrayContaining(codes) });
