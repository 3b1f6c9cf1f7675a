// The user's tree as a drill sees it: what is copied, what is lent, and a digest of both.
import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../core/digest.ts';
import { listFiles, readIfPresent } from '../core/files.ts';
import { home } from '../core/home.ts';
import { git, gitPath, LIST_IGNORED, tryGit, zeroSeparated } from '../git/git.ts';

export interface Tree {
  /** Files, links and folders, each folder before what it holds. */
  copied: string[];
  /** Ignored folders, which may be large: dependencies and build output. */
  lent: string[];
}

/** Ignored files are in it too, since any gate may read them. No folder on the way to, or in, a `written` path is lent. */
export function listTree(root: string, written: string[]): Tree {
  const ignored = zeroSeparated(git(root, LIST_IGNORED)).filter((path) => path.endsWith('/'));
  const isWritten = (folder: string): boolean =>
    written.some((path) => `${path}/`.startsWith(folder) || folder.startsWith(`${path}/`));
  const lendable = new Set(ignored.filter((folder) => !isWritten(folder)));
  // The key stays out of the copy even where somebody keeps it in the repository.
  const own = Object.values(home());
  const tree: Tree = { copied: [], lent: [] };
  const visit = (folder: string): void => {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const path = folder + entry.name;
      if (entry.name === '.git' || own.includes(join(root, path))) continue;
      if (lendable.has(`${path}/`)) tree.lent.push(path);
      else if (entry.isFile() || entry.isSymbolicLink() || entry.isDirectory()) {
        tree.copied.push(path);
        if (entry.isDirectory()) visit(`${path}/`);
      }
    }
  };
  visit('');
  return tree;
}

/** A digest for each path, and for git's own state. */
export type TreeState = Map<string, string>;

/** Covers every copied byte, the index and the refs. Files in lent folders count by size and time of last change. */
export async function treeState(root: string, { copied, lent }: Tree): Promise<TreeState> {
  const state: TreeState = new Map();
  for (const path of copied) {
    const file = join(root, path);
    const stat = lstatSync(file);
    const hash = createHash('sha256').update(`${stat.mode}\0`);
    if (stat.isSymbolicLink()) hash.update(readlinkSync(file));
    else if (stat.isFile()) for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
    state.set(path, hash.digest('hex'));
  }
  for (const path of lent.flatMap((folder) => listFiles(join(root, folder)).map((name) => join(folder, name)))) {
    const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
    state.set(path, `${stat?.size} ${stat?.ctimeMs}`);
  }
  for (const name of ['index', 'HEAD']) state.set(`.git/${name}`, sha256(readIfPresent(gitPath(root, name)) ?? ''));
  return state.set('.git/refs', sha256(tryGit(root, ['show-ref', '--head']) ?? ''));
}

export function treeDigest(state: TreeState): string {
  return sha256(
    [...state]
      .map((entry) => entry.join('\0'))
      .toSorted()
      .join('\0'),
  );
}

/** What was added, removed or changed. */
export function changedPaths(before: TreeState, after: TreeState): string[] {
  const paths = new Set([...before.keys(), ...after.keys()]);
  return [...paths].filter((path) => before.get(path) !== after.get(path)).toSorted();
}
