// What no version holds of the user's checkout, and a turn may still disturb: its HEAD and its ignored files.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent, writeAtomic } from '../core/files.ts';
import { commitOf, currentBranch, LIST_IGNORED, tryGit, zeroSeparated } from '../git/git.ts';
import type { Session } from './session.ts';

const ignoredList = (runDir: string): string => join(runDir, 'ignored');

/** The branch and its commit. */
export function headOf(root: string): string {
  return `${currentBranch(root) ?? ''} ${commitOf(root, 'HEAD') ?? ''}`;
}

export function listIgnored({ project: { root }, runDir }: Session): void {
  writeAtomic(ignoredList(runDir), tryGit(root, LIST_IGNORED) ?? '');
}

/** The ignored files and folders that were there at `listIgnored`, and are not now. */
export function vanishedIgnored({ project: { root }, runDir }: Session): string[] {
  const exists = (path: string): boolean => {
    try {
      return Boolean(lstatSync(join(root, path)));
    } catch {
      return false;
    }
  };
  return zeroSeparated(readIfPresent(ignoredList(runDir)) ?? Buffer.alloc(0)).filter((path) => !exists(path));
}
