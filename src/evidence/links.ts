import { lstatSync } from 'node:fs';
import { join } from 'node:path';

/** The first part of a root-relative path that is a link, through which a read or a write would leave the root. */
export function linkOnPath(root: string, path: string): string | undefined {
  const parts = path.split('/');
  for (let depth = 1; depth <= parts.length; depth += 1) {
    const prefix = parts.slice(0, depth).join('/');
    const stat = lstatSync(join(root, prefix), { throwIfNoEntry: false });
    if (stat?.isSymbolicLink()) return prefix;
    if (!stat?.isDirectory()) break;
  }
  return undefined;
}
