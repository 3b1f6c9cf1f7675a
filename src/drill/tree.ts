// The user's tree as a drill sees it: what is copied, what is lent, and a digest of both.
import { createHash } from 'node:crypto';
import { createReadStream, lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { listFiles, readIfPresent } from '../core/files.ts';
import { home } from '../core/home.ts';
import { git, tryGit, zeroSeparated } from '../exec/git.ts';

export interface Tree {
  /** Files, links and folders, each folder before what it holds. */
  copied: string[];
  /** Ignored folders, which may be large: dependencies and build output. */
  lent: string[];
}

/** Ignored files are in it too, since any gate may read them. No folder on the way to, or in, a `written` path is lent. */
export function listTree(root: string, written: string[]): Tree {
  const flags = ['-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const ignored = zeroSeparated(git(root, ['ls-files', ...flags])).filter((path) => path.endsWith('/'));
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

/** Covers every copied byte, the index and the refs. Files in lent folders count by size and time of last change. */
export async function treeDigest(root: string, { copied, lent }: Tree): Promise<string> {
  const hash = createHash('sha256');
  for (const path of copied.toSorted()) {
    const file = join(root, path);
    const stat = lstatSync(file);
    hash.update(`${path}\0${stat.mode}\0${stat.isFile() ? stat.size : ''}\0`);
    if (stat.isSymbolicLink()) hash.update(`${readlinkSync(file)}\0`);
    else if (stat.isFile()) for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  }
  for (const path of lent
    .toSorted()
    .flatMap((folder) => listFiles(join(root, folder)).map((name) => join(folder, name)))) {
    const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
    hash.update(`${path}\0${stat?.size}\0${stat?.ctimeMs}\0`);
  }
  for (const name of ['index', 'HEAD']) hash.update(readIfPresent(gitPath(root, name)) ?? '');
  return hash.update(tryGit(root, ['show-ref', '--head']) ?? '').digest('hex');
}

/** Where git keeps one of its own files, in a worktree too. */
export function gitPath(root: string, name: string): string {
  return resolve(root, git(root, ['rev-parse', '--git-path', name]).toString().replace(/\n$/, ''));
}
