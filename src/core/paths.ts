// Paths as text. Nothing here looks at the disk.
import { isAbsolute } from 'node:path';

/** The folders that hold a root-relative path, outermost first. The root is not among them. */
export function foldersAbove(path: string): string[] {
  return stepsTo(path).slice(0, -1);
}

/** `a`, `a/b` and `a/b/c`, for `a/b/c`. */
export function stepsTo(path: string): string[] {
  return path.split('/').map((_, depth, parts) => parts.slice(0, depth + 1).join('/'));
}

/** Whether `path` is `dir` or lies below it. Both are normalised, and both absolute or both relative. */
export function isWithin(path: string, dir: string): boolean {
  return path === dir || path.startsWith(dir.endsWith('/') ? dir : `${dir}/`);
}

/** Whether a root-relative path stays in the project. */
export function isInside(path: string): boolean {
  return !path.startsWith('../') && !isAbsolute(path);
}
