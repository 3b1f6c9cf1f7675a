import { spawnSync } from 'node:child_process';
import { MachineError } from '../core/errors.ts';

export interface GitOptions {
  stdin?: string | Uint8Array;
  env?: Record<string, string>;
}

/** A repository's own settings may not run code or swap content, and nothing may refresh the user's index. */
const FLAGS = [
  '--no-replace-objects',
  '--no-optional-locks',
  '-c',
  'core.hooksPath=/dev/null',
  '-c',
  'core.fsmonitor=false',
  '-c',
  'core.quotePath=false',
];

/** Set when proofhouse runs from a hook, where they would point every command at the user's index. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|NAMESPACE|GRAFT_FILE)$/;

/** Runs git and gives its stdout, or `undefined` where it fails. For questions whose answer may be no. */
export function tryGit(cwd: string, args: string[], options: GitOptions = {}): Buffer | undefined {
  const { status, stdout } = spawnGit(cwd, args, options);
  return status === 0 ? stdout : undefined;
}

export function git(cwd: string, args: string[], options: GitOptions = {}): Buffer {
  const { status, stdout, stderr } = spawnGit(cwd, args, options);
  if (status !== 0)
    throw new MachineError('git-failed', `git ${args.join(' ')} failed in ${cwd}: ${stderr.toString().trim()}`);
  return stdout;
}

/** The entries of output made with `-z`. */
export function zeroSeparated(output: Buffer): string[] {
  return output.toString().split('\0').filter(Boolean);
}

/** The commit that a revision names, if the repository has it. */
export function commitOf(cwd: string, revision: string): string | undefined {
  return tryGit(cwd, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`])
    ?.toString()
    .trim();
}

/** The remote's default branch, else the local one. */
export function defaultBranch(cwd: string): string | undefined {
  const remotes = tryGit(cwd, ['remote'])?.toString().split('\n').filter(Boolean) ?? [];
  const remote = remotes.includes('origin') ? 'origin' : remotes[0];
  const configured = tryGit(cwd, ['config', 'init.defaultBranch'])?.toString().trim();
  const names = [...(configured ? [configured] : []), 'main', 'master', 'trunk'];
  const remoteRefs = remote ? ['HEAD', ...names].map((name) => `refs/remotes/${remote}/${name}`) : [];
  return [...remoteRefs, ...names.map((name) => `refs/heads/${name}`)].find((ref) => commitOf(cwd, ref));
}

function spawnGit(
  cwd: string,
  args: string[],
  { stdin, env }: GitOptions,
): { status: number | null; stdout: Buffer; stderr: Buffer } {
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const result = spawnSync('git', [...FLAGS, ...args], {
    cwd,
    input: stdin,
    maxBuffer: Infinity,
    env: { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C', ...env },
  });
  if (result.error && result.status === null) {
    throw new MachineError(
      'no-git',
      `Cannot run git in ${cwd}: ${result.error.message}`,
      'Install git and put it on PATH.',
    );
  }
  return result;
}
