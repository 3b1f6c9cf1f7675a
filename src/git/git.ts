import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { environment } from '../core/environment.ts';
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

/** A one-line answer, or `undefined` where git fails. */
export function gitLine(cwd: string, args: string[], options: GitOptions = {}): string | undefined {
  return tryGit(cwd, args, options)?.toString().replace(/\n$/, '');
}

/** The lines of an answer, or none where git fails. */
export function gitLines(cwd: string, args: string[], options: GitOptions = {}): string[] {
  return gitLine(cwd, args, options)?.split('\n').filter(Boolean) ?? [];
}

/** The entries of an answer made with `-z`, or none where git fails. */
export function gitEntries(cwd: string, args: string[], options: GitOptions = {}): string[] {
  return zeroSeparated(tryGit(cwd, args, options) ?? Buffer.alloc(0));
}

/** The entries of output made with `-z`. */
export function zeroSeparated(output: Buffer): string[] {
  return output.toString().split('\0').filter(Boolean);
}

/** The rows of `ls-tree -z`. `size` is there only with `-l`. */
export function treeRows(output: Buffer): { mode: string; type: string; id: string; size: number; path: string }[] {
  return zeroSeparated(output).map((line) => {
    const tab = line.indexOf('\t');
    const [mode = '', type = '', id = '', size] = line.slice(0, tab).split(/ +/);
    return { mode, type, id, size: Number(size), path: line.slice(tab + 1) };
  });
}

/** Whether an object holds what its name says. git serves an overwritten loose one without complaint. */
export function isObject(id: string, type: string, content: Uint8Array): boolean {
  const hash = createHash(id.length === 64 ? 'sha256' : 'sha1').update(`${type} ${content.length}\0`);
  return hash.update(content).digest('hex') === id;
}

export interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

/** Reads objects in one call to git, and checks each against its name. */
export function readObjects(cwd: string, names: string[]): GitObject[] {
  if (names.length === 0) return [];
  const output = git(cwd, ['cat-file', '--batch'], { stdin: `${names.join('\n')}\n` });
  let at = 0;
  return names.map(() => {
    const start = output.indexOf('\n', at) + 1;
    const [id = '', type = '', size] = output.toString('latin1', at, start - 1).split(' ');
    const content = output.subarray(start, start + Number(size));
    at = start + content.length + 1;
    if (isObject(id, type, content)) return { id, type, content };
    const message = `The git object ${id} is missing, or does not hold what its name says.`;
    throw new MachineError('corrupt-object', message, 'Run `git fsck`, or clone the repository again.');
  });
}

/** The commit that a revision names, if the repository has it. */
export function commitOf(cwd: string, revision: string): string | undefined {
  return gitLine(cwd, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`]);
}

/** The full name of the branch that HEAD is on, unless it is detached. */
export function currentBranch(cwd: string): string | undefined {
  return gitLine(cwd, ['symbolic-ref', '--quiet', 'HEAD']);
}

export function isShallow(cwd: string): boolean {
  return gitLine(cwd, ['rev-parse', '--is-shallow-repository']) === 'true';
}

/** A file that git tracks is not ignored, whatever the patterns say. */
export function isIgnored(cwd: string, path: string): boolean {
  return tryGit(cwd, ['check-ignore', '--', path]) !== undefined;
}

/** What git ignores in a working tree. A wholly ignored folder is one entry, which ends in a slash. */
export const LIST_IGNORED: string[] = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];

/** `origin`, else the first remote. */
export function mainRemote(cwd: string): string | undefined {
  const remotes = gitLines(cwd, ['remote']);
  return remotes.includes('origin') ? 'origin' : remotes[0];
}

/** The remote's default branch, else the local one. */
export function defaultBranch(cwd: string): string | undefined {
  return defaultAmong(cwd, mainRemote(cwd), true);
}

/** In a fork, the default branch of the remote `upstream`. */
export function upstreamBranch(cwd: string): string | undefined {
  return tryGit(cwd, ['config', 'remote.upstream.url']) && defaultAmong(cwd, 'upstream', false);
}

function defaultAmong(cwd: string, remote: string | undefined, orLocal: boolean): string | undefined {
  const configured = gitLine(cwd, ['config', 'init.defaultBranch']);
  const names = [...(configured ? [configured] : []), 'main', 'master', 'trunk'];
  const remoteRefs = remote ? ['HEAD', ...names].map((name) => `refs/remotes/${remote}/${name}`) : [];
  return [...remoteRefs, ...(orLocal ? names : []).map((name) => `refs/heads/${name}`)].find((ref) =>
    commitOf(cwd, ref),
  );
}

function spawnGit(
  cwd: string,
  args: string[],
  { stdin, env }: GitOptions,
): { status: number | null; stdout: Buffer; stderr: Buffer } {
  const inherited = Object.entries(environment()).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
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

/** Where git keeps one of its own files, in a worktree too. */
export function gitPath(root: string, name: string): string {
  return resolve(root, git(root, ['rev-parse', '--git-path', name]).toString().replace(/\n$/, ''));
}
