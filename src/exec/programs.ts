import * as fs from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** Whether `path` is `dir` or lies below it. Both are normalised, and both absolute or both relative. */
export function isWithin(path: string, dir: string): boolean {
  return path === dir || path.startsWith(dir.endsWith('/') ? dir : `${dir}/`);
}

/** The absolute entries of PATH. A relative one would name other programs in every folder. */
export function searchPath(): string[] {
  const entries = (process.env.PATH ?? '').split(delimiter).filter((entry) => isAbsolute(entry));
  return [...new Set(entries.map((entry) => join(entry, '.')))];
}

export function findProgram(name: string, dirs: string[] = searchPath()): string | undefined {
  return dirs.map((dir) => join(dir, name)).find(isProgram);
}

export function isProgram(path: string): boolean {
  const stat = statOf(path);
  return stat !== undefined && stat.isFile() && (stat.mode & 0o111) !== 0;
}

/** Follows links. A path that is missing, loops or may not be read has no stat. */
export function statOf(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The entries of a folder, or none where it cannot be listed. */
export function entriesOf(dir: string): fs.Dirent[] {
  try {
    return fs.readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}
