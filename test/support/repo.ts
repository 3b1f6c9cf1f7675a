// A scratch git repository with a proofhouse home of its own, and the built CLI to run in it.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(CHECKOUT, 'dist/proofhouse.js');

/** A folder that is removed when the test ends. */
export function scratchDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'proofhouse-test-')));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }));
  return dir;
}

/** Nothing of this machine's environment but its PATH. */
export function testEnv(base: string) {
  mkdirSync(join(base, 'user'), { recursive: true });
  const who = { GIT_AUTHOR_NAME: 'Test', GIT_AUTHOR_EMAIL: 'test@example.com' };
  return {
    PATH: process.env.PATH,
    HOME: join(base, 'user'),
    PROOFHOUSE_HOME: join(base, 'home'),
    // Measuring each new record takes dozens of runs. The tests of measuring turn it on.
    PROOFHOUSE_MEASURE_SECONDS: '0',
    // Compared calls and mutants use the time that they are given. Their own tests pass --seconds.
    PROOFHOUSE_REVIEW_SECONDS: '0',
    GIT_CONFIG_NOSYSTEM: '1',
    ...who,
    GIT_COMMITTER_NAME: who.GIT_AUTHOR_NAME,
    GIT_COMMITTER_EMAIL: who.GIT_AUTHOR_EMAIL,
  } as Record<string, string>;
}

type Ended = { exit: number | null; stdout: string; stderr: string; readonly json: any };

const ended = (exit: number | null, seen: { stdout: string; stderr: string }) =>
  Object.defineProperty({ exit, ...seen }, 'json', { get: () => JSON.parse(seen.stdout) }) as Ended;

export function start(argv: string[], cwd: string, env: Record<string, string>, stdin = '') {
  const child = spawn(argv[0]!, argv.slice(1), { cwd, env });
  const seen = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (seen.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (seen.stderr += text));
  child.stdin.on('error', () => {}).end(stdin);
  const done = new Promise<Ended>((resolve, reject) => {
    child.on('error', reject);
    child.on('close', (exit) => resolve(ended(exit, seen)));
  });
  return { child, seen, done };
}

/** Runs the built CLI in this process, which saves starting Node and loading the code for each command. */
async function call(argv: string[], cwd: string, env: Record<string, string>) {
  const { runCli }: typeof import('../../src/cli/run.ts') = await import(join(CHECKOUT, 'dist/cli.js'));
  const seen = { stdout: '', stderr: '' };
  const into = (name: keyof typeof seen) => ({ write: (text: string) => Boolean((seen[name] += text)) });
  const streams = { stdout: into('stdout'), stderr: into('stderr') };
  return ended(await runCli({ argv, cwd, env, ...streams, signal: new AbortController().signal }), seen);
}

/** Standard input belongs to the process, so a command that reads it gets a process of its own. */
const readsInput = (args: string[]) => args[0] === 'mcp' || args.includes('-') || args.includes('--shell');

/** Works on a repository that exists already, such as a clone. */
export function repoAt(root: string, env: Record<string, string>) {
  const repo = {
    root,
    env,
    home: env.PROOFHOUSE_HOME!,
    path: (path: string) => join(root, path),
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    has: (path: string) => existsSync(join(root, path)),
    /** `null` removes a file. */
    write(files: Record<string, string | Uint8Array | null>) {
      for (const [path, content] of Object.entries(files)) {
        mkdirSync(dirname(join(root, path)), { recursive: true });
        if (content === null) rmSync(join(root, path), { recursive: true });
        else writeFileSync(join(root, path), content);
      }
    },
    git: (...args: string[]) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }).trim(),
    commit(message = 'Change') {
      repo.git('add', '-A');
      repo.git('-c', 'maintenance.auto=false', 'commit', '-q', '--allow-empty', '-m', message);
      return repo.git('rev-parse', 'HEAD');
    },
    /** Starts the CLI as a process, for tests of signals, kills, descriptors, start-up and several writers at once. */
    start: (...args: string[]) => start([process.execPath, CLI, ...args], root, env),
    /** Runs the CLI. `.json` parses its stdout. */
    run: (...args: string[]) =>
      readsInput(args) && !args.includes('--help') ? repo.start(...args).done : call(args, root, env),
  };
  return repo;
}

export type Repo = ReturnType<typeof repoAt>;

/** The same repository, where each command is a process of its own. */
export const inProcesses = (repo: Repo): Repo => ({ ...repo, run: (...args) => repo.start(...args).done });

/** A new repository on `main`, with these files committed. */
export function makeRepo(files: Record<string, string | Uint8Array> = {}, name = 'project') {
  const base = scratchDir();
  mkdirSync(join(base, name));
  const repo = repoAt(join(base, name), testEnv(base));
  repo.git('init', '-q', '-b', 'main');
  repo.write(files);
  repo.commit('Start');
  return repo;
}
