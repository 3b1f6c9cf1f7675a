// The test checks in this process, on a scratch repository whose working tree holds a change.
import { silent } from '../../src/core/context.ts';
import { withEnvironment } from '../../src/core/environment.ts';
import { parseProbe, runTrial } from '../../src/probe/trial.ts';
import { checkTests } from '../../src/review/tests/check-tests.ts';
import { findSuites } from '../../src/suite/find/find-suites.ts';
import { runSuite } from '../../src/suite/run-suite.ts';
import { sourcesOf } from '../../src/suite/sources.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { makeRepo, type Repo } from './repo.ts';

export type Files = Record<string, string | null>;

export function sourcesFrom(files: Record<string, string>) {
  return { paths: Object.keys(files), has: (path: string) => path in files, text: (path: string) => files[path] ?? '' };
}

export const packageJson = (test: string, more = {}) => JSON.stringify({ scripts: { test }, ...more }, null, 2);

/** Reviews the working tree against `HEAD`. `runs` names each run of a suite. */
export function checkRepo(repo: Repo, work?: string) {
  return withEnvironment(repo.env, async () => {
    const runs: string[] = [];
    const status = (text?: string) => {
      if (text?.startsWith('Running')) runs.push(text);
    };
    const workspace = openWorkspace({ cwd: repo.root, progress: { ...silent, status } });
    const versions = { base: await workspace.at('HEAD'), version: workspace.snapshot() };
    const checks = await checkTests(workspace, { ...versions, work });
    const probe = (value: unknown, side: keyof typeof versions) =>
      withEnvironment(repo.env, async () => (await runTrial(workspace, parseProbe(value), versions[side], {})).result);
    return { ...checks, kinds: checks.findings.map(({ level, kind }) => `${level} ${kind}`), runs, probe, repo };
  });
}

export function checkChange(base: Record<string, string>, change: Files, prepare = (_repo: Repo) => {}) {
  const repo = makeRepo(base);
  prepare(repo);
  repo.write(change);
  return checkRepo(repo);
}

/** Finds the working tree's one suite, and runs it: whole, and then only the failures. */
export function runOwnSuite(repo: Repo) {
  return withEnvironment(repo.env, async () => {
    const workspace = openWorkspace({ cwd: repo.root });
    const version = workspace.snapshot();
    const [suite] = findSuites(sourcesOf(workspace.store, workspace.store.load(version)));
    const all = await runSuite(workspace, version, suite!, { timeoutMs: 200_000 });
    if (all.kind !== 'ran') throw new Error(all.observed);
    const tests = all.tests.filter((test) => test.status === 'failed' && test.titles.length > 0);
    const again = await runSuite(workspace, version, all.suite, {
      timeoutMs: 200_000,
      selection: { tests, by: 'name' },
    });
    if (again.kind !== 'ran') throw new Error(again.observed);
    return { runner: suite!.runner, tests: all.tests, again: again.tests };
  });
}
