// What a version leaves out of how its files were on disk. Putting a try back restores that too.
import { sha256 } from '../../core/digest.ts';
import { readIfPresent } from '../../core/files.ts';
import type { Version } from '../../core/types.ts';
import { shelf, writeCached } from './shelves.ts';

export interface DiskNote {
  /** The files that had CRLF on disk, and have LF in the version. */
  crlf: string[];
  /** The files whose permissions were not the usual ones for their mode. */
  permissions: [path: string, bits: number][];
  /** The untracked files that were there, and that the version does not hold. */
  leftOut?: string[];
}

export const USUAL_PERMISSIONS = { '100644': 0o644, '100755': 0o755 } as const;

const fileOf = (root: string, version: Version): string => shelf('notes', `${version}-${sha256(root)}`);

export function writeDiskNote(root: string, version: Version, note: DiskNote): void {
  writeCached(fileOf(root, version), JSON.stringify(note));
}

export function readDiskNote(root: string, version: Version): DiskNote {
  try {
    return JSON.parse(String(readIfPresent(fileOf(root, version)))) as DiskNote;
  } catch {
    // The version came from a commit, or a power cut emptied the note.
    return { crlf: [], permissions: [] };
  }
}
