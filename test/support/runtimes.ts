// The runtimes that `.ci/install` keeps beside the machine's own.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { CLI, start, type Repo } from './repo.ts';

export function runtimeBin(name: string) {
  if (name === `node${parseInt(process.versions.node)}`) return dirname(process.execPath);
  const bin = join(process.env.PROOFHOUSE_CI_RUNTIMES ?? join(homedir(), '.cache/proofhouse-ci-runtimes'), name, 'bin');
  if (!existsSync(bin)) throw new Error(`${name} is not installed. Run "source .ci/install".`);
  return bin;
}

/** The same repository, where that Node runs both proofhouse and the probes. */
export function onNode(repo: Repo, major: number): Repo {
  const bin = runtimeBin(`node${major}`);
  const env = { ...repo.env, PATH: `${bin}:${repo.env.PATH}` };
  return { ...repo, env, run: (...args) => start([join(bin, 'node'), CLI, ...args], repo.root, env).done };
}
