// Lists everything under the evidence folder from the disk, where git's own lists would leave things out.
import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { systemCode } from '../core/errors.ts';
import { linkOnPath } from '../evidence/links.ts';
import { MAX_RECEIPT_BYTES } from '../evidence/format.ts';
import { readReceiptFile, type FileRefusal } from '../evidence/receipt-file.ts';
import { comparable } from '../git/base-policy.ts';
import { git, isObject, treeRows, zeroSeparated } from '../git/git.ts';

export const ENTRY_SETS = ['committed', 'changed', 'untracked', 'ignored', 'linked', 'deleted'] as const;
export type EntrySet = (typeof ENTRY_SETS)[number];

export interface EvidenceFile {
  path: string;
  set: EntrySet;
  /** For a deleted entry, what was committed. */
  content: Buffer | FileRefusal;
}

interface Blob {
  id: string;
  size: number;
}

/** An entry is committed if any of `commits` has it, and changed if it differs from any. One is in memory at a time. */
export function* evidenceEntries(root: string, folder: string, commits: string[]): Generator<EvidenceFile> {
  const link = linkOnPath(root, folder);
  const present = link === undefined ? walk(root, folder) : [link];
  const committed = committedBlobs(root, folder, commits);
  const unignored = ['--literal-pathspecs', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const visible = new Set(zeroSeparated(git(root, [...unignored, '--', link ?? folder])));
  const read = ({ id, size }: Blob): Buffer =>
    size > MAX_RECEIPT_BYTES ? Buffer.alloc(0) : git(root, ['cat-file', 'blob', id]);

  for (const path of present) {
    const content = readReceiptFile(join(root, path));
    const blobs = committed.get(path);
    committed.delete(path);
    if ('code' in content && content.code === 'linked') yield { path, set: 'linked', content };
    else if (!blobs) yield { path, set: 'code' in content || visible.has(path) ? 'untracked' : 'ignored', content };
    else {
      const same =
        !('code' in content) &&
        blobs.every((blob) => isObject(blob.id, 'blob', content) || comparable(read(blob)) === comparable(content));
      yield { path, set: same ? 'committed' : 'changed', content };
    }
  }
  for (const [path, blobs] of committed) {
    for (const blob of blobs) yield { path, set: 'deleted', content: read(blob) };
  }
}

/** Without following links. What is not a folder that can be listed is an entry. */
function walk(root: string, path: string): string[] {
  try {
    if (!lstatSync(join(root, path)).isDirectory()) return [path];
    return readdirSync(join(root, path))
      .toSorted()
      .flatMap((name) => walk(root, `${path}/${name}`));
  } catch (error) {
    if (systemCode(error) === undefined) throw error;
    // A name that is not UTF-8 is listed, and then not found under the name that Node gives it.
    return systemCode(error) === 'ENOENT' && !path.includes('\ufffd') ? [] : [path];
  }
}

function committedBlobs(root: string, folder: string, commits: string[]): Map<string, Blob[]> {
  const blobs = new Map<string, Blob[]>();
  for (const commit of commits) {
    const listing = git(root, ['--literal-pathspecs', 'ls-tree', '-r', '-l', '-z', commit, '--', folder]);
    for (const { type, id, size, path } of treeRows(listing)) {
      if (type !== 'blob') continue;
      const others = blobs.get(path)?.filter((blob) => blob.id !== id) ?? [];
      blobs.set(path, [...others, { id, size }]);
    }
  }
  return blobs;
}
