import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { stepsTo } from '../core/paths.ts';

/** The first part of a root-relative path that is a link, through which a read or a write would leave the root. */
export function linkOnPath(root: string, path: string): string | undefined {
  for (const prefix of stepsTo(path)) {
    const stat = lstatSync(join(root, prefix), { throwIfNoEntry: false });
    if (stat?.isSymbolicLink()) return prefix;
    if (!stat?.isDirectory()) break;
  }
  return undefined;
}
