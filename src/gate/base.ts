// The revision that a change is judged against.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../config/project.ts';
import { environment } from '../core/environment.ts';
import { explain, MachineError } from '../core/errors.ts';
import { forkPoint, openBase } from '../git/base-policy.ts';
import {
  commitOf,
  defaultBranch,
  git,
  gitLine,
  gitLines,
  isShallow,
  mainRemote,
  tryGit,
  upstreamBranch,
} from '../git/git.ts';
import { openRevision, type Revision } from '../git/revision.ts';

export interface Base {
  ref: string;
  files: Revision;
  /** Where HEAD left the base. A shallow clone may be deepened to find it, so ask only where the trees differ. */
  fork(): Revision | undefined;
  /** Whether a commit is in the base's history. `undefined` where a shallow clone cannot tell. */
  has(commit: string): boolean | undefined;
  /** Whether it is there or in a default branch's, and so stays in the repository however this branch is merged. */
  keeps(commit: string): boolean | undefined;
}

/** `undefined` where there is no history at all. Then every record is new, and every event is a change. */
export function findBase(project: Project, given: string | undefined): Base | undefined {
  const { root } = project;
  const env = environment();
  const requested = env.GITHUB_BASE_REF || env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  if (requested || existsSync(join(root, '.git'))) requireReadable(root);
  const ref = given ?? defaultBase(root, requested);
  if (ref === undefined) return undefined;
  const files = openBase(root, ref);
  let fork: { files?: Revision } | undefined;
  const findFork = (): Revision | undefined => {
    const commit = inHistory(project, files.commit, () => forkPoint(root, files.commit));
    return commit === files.commit ? files : commit === undefined ? undefined : openRevision(root, commit);
  };
  const found = new Map<string, boolean | undefined>();
  const isIn = (tip: string, commit: string): boolean | undefined => {
    const key = `${commit} ${tip}`;
    return (found.has(key) ? found : found.set(key, isAncestor(project, commit, tip))).get(key);
  };
  return {
    ref: ref.replace(/^refs\/(heads|remotes)\//, ''),
    files,
    fork: () => (fork ??= { files: findFork() }).files,
    has: (commit) => isIn(files.commit, commit),
    keeps(commit) {
      const inBase = isIn(files.commit, commit);
      return inBase || lastingTips(root, ref).some((tip) => isIn(tip, commit)) || inBase;
    },
  };
}

/** A backport's record is built on the default branch, which lasts too. So does an upstream's, but not its fork's. */
function lastingTips(root: string, base: string): string[] {
  const remote = gitLines(root, ['remote']).find((name) => base.replace(/^refs\/remotes\//, '').startsWith(`${name}/`));
  const branch = defaultBranch(root);
  const trunk = !remote || branch?.startsWith(`refs/remotes/${remote}/`) ? branch : undefined;
  return [trunk, upstreamBranch(root)].flatMap((ref) => (ref && commitOf(root, ref)) || []);
}

function isAncestor(project: Project, commit: string, tip: string): boolean | undefined {
  const ask = () => tryGit(project.root, ['merge-base', '--is-ancestor', '--end-of-options', commit, tip]);
  if (inHistory(project, tip, ask)) return true;
  return isShallow(project.root) ? undefined : false;
}

/** Where git refuses a repository it finds no commit in it, which would pass for having no history. */
function requireReadable(root: string): void {
  try {
    git(root, ['rev-parse', '--git-dir']);
  } catch (error) {
    if (!(error instanceof MachineError)) throw error;
    throw new MachineError('unreadable-repository', `No base can be read. ${explain(error)}`);
  }
}

/** The default branch by its own name, where the remote's `HEAD` stands for it. */
export function namedDefaultBranch(root: string): string | undefined {
  const ref = defaultBranch(root);
  return (ref?.endsWith('/HEAD') && gitLine(root, ['symbolic-ref', '--quiet', ref])) || ref;
}

function defaultBase(root: string, requested: string | undefined): string | undefined {
  const remote = mainRemote(root);
  if (requested && remote) return `refs/remotes/${remote}/${requested}`;
  const branch = namedDefaultBranch(root);
  if (branch || !commitOf(root, 'HEAD')) return branch;
  // In a clone of one branch, HEAD is the change itself: as its own base it could delete any record.
  if (!remote) return 'HEAD';
  throw new MachineError(
    'missing-base',
    `This clone does not have the default branch of ${remote}, so there is no base to compare with.`,
    `Fetch it, as with "git fetch ${remote} main:refs/remotes/${remote}/main", or name a base with --base.`,
  );
}

const DEPTHS = ['--deepen=64', '--deepen=2048', '--unshallow'];

/** Fetches more of a commit's history until `find` has an answer, and moves no ref. */
function inHistory<T>({ root, progress }: Project, tip: string, find: () => T | undefined): T | undefined {
  let found = find();
  for (const depth of DEPTHS) {
    const remote = found === undefined && isShallow(root) && mainRemote(root);
    if (!remote) break;
    progress.status('Fetching history, to compare this branch with the base');
    const flags = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--refmap=', depth];
    if (!tryGit(root, ['fetch', ...flags, '--', remote, tip])) break;
    found = find();
  }
  return found;
}
