// Which repository a receipt belongs to, in terms that its clones share.
import * as z from 'zod';
import { sha256 } from '../core/digest.ts';
import { gitLines, isShallow } from '../git/git.ts';

export const repositorySchema = z.strictObject({
  /** The first commit of HEAD's history. Unknown in a shallow clone, and before the first commit. */
  root: z.string().optional(),
  /** HEAD and its nearest ancestors. */
  commits: z.array(z.string()),
  /** Digests of the folder and of the remotes' addresses. */
  addresses: z.array(z.string()),
});

export type Repository = z.output<typeof repositorySchema>;

const NEAREST_COMMITS = 8;

export function repositoryOf(root: string): Repository {
  const lines = (...args: string[]): string[] => gitLines(root, args);
  const nearest = lines('rev-list', `--max-count=${NEAREST_COMMITS}`, 'HEAD', '--');
  // A shallow clone hides HEAD's parents from rev-list, but the commit itself still names them.
  const parents = lines('cat-file', 'commit', 'HEAD').flatMap((line) => /^parent ([0-9a-f]+)$/.exec(line)?.[1] ?? []);
  const remotes = lines('config', '--get-regexp', '^remote\\..*\\.url$').map((line) => line.replace(/^\S+ /, ''));
  return {
    root: isShallow(root) ? undefined : lines('rev-list', '--first-parent', '--max-parents=0', 'HEAD', '--')[0],
    commits: [...new Set([...nearest, ...parents])],
    addresses: [...new Set([root, ...remotes].map((address) => sha256(plainAddress(address))))],
  };
}

/** The first commit decides. Only where one side cannot know it does a shared commit or address stand in. */
export function sameRepository(a: Repository, b: Repository): boolean {
  if (a.root !== undefined && b.root !== undefined) return a.root === b.root;
  return a.commits.some((id) => b.commits.includes(id)) || a.addresses.some((id) => b.addresses.includes(id));
}

/** `git@host:a/b.git` and `https://token@host/a/b` are both `host/a/b`. */
function plainAddress(address: string): string {
  return address
    .replace(/^[a-z+]+:\/\//, '')
    .replace(/^[^/]*@/, '')
    .replace(/^([^/:]+):(\d+\/)?/, '$1/')
    .replace(/\/?(\.git)?\/?$/, '');
}
