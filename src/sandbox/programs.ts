import { delimiter, isAbsolute, join } from 'node:path';
import { environment } from '../core/environment.ts';
import { statOf } from '../core/files.ts';

/** The absolute entries of PATH. A relative one would name other programs in every folder. */
export function searchPath(): string[] {
  const entries = (environment().PATH ?? '').split(delimiter).filter((entry) => isAbsolute(entry));
  return [...new Set(entries.map((entry) => join(entry, '.')))];
}

export function findProgram(name: string, dirs: string[] = searchPath()): string | undefined {
  return dirs.map((dir) => join(dir, name)).find(isProgram);
}

export function isProgram(path: string): boolean {
  const stat = statOf(path);
  return stat !== undefined && stat.isFile() && (stat.mode & 0o111) !== 0;
}
