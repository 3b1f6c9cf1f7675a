import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { removeTree } from '../core/files.ts';
import { home } from '../core/home.ts';

/** In the cache, which no sandbox sees, and on its file system, so that a finished folder can be renamed into place. */
export function scratchRoot(): string {
  return join(home().cache, 'scratch');
}

/** A new empty folder. Its name starts with this process's id, so that pruning can tell what a kill left behind. */
export function newScratch(): string {
  mkdirSync(scratchRoot(), { recursive: true, mode: 0o700 });
  return realpathSync.native(mkdtempSync(join(scratchRoot(), `${process.pid}-`)));
}

export async function withScratch<T>(use: (dir: string) => T | Promise<T>): Promise<T> {
  const dir = newScratch();
  try {
    return await use(dir);
  } finally {
    removeTree(dir);
  }
}
