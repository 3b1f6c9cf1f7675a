// A version as a list of files.
import picomatch from 'picomatch';
import { sha256 } from '../../core/digest.ts';
import { encodeNames } from '../../core/file-names.ts';
import { isWithin } from '../../core/paths.ts';
import type { Version } from '../../core/types.ts';

/** git's modes: a file, a program, a symbolic link. */
export type Mode = '100644' | '100755' | '120000';

/** Where some content lies in the cache: `size` bytes at `offset` of a pack. */
export interface Blob {
  hash: string;
  pack: string;
  offset: number;
  size: number;
}

export interface FileEntry {
  mode: Mode;
  blob: Blob;
}

/** By root-relative path. */
export type Manifest = ReadonlyMap<string, FileEntry>;

export function digestOfManifest(manifest: Manifest): Version {
  let text = '';
  for (const path of [...manifest.keys()].toSorted()) {
    const { mode, blob } = manifest.get(path) as FileEntry;
    text += `${mode} ${blob.hash} ${path}\0`;
  }
  return sha256(encodeNames(text));
}

function sameEntry(a: FileEntry | undefined, b: FileEntry | undefined): boolean {
  return a?.mode === b?.mode && a?.blob.hash === b?.blob.hash;
}

export function changedPaths(from: Manifest, to: Manifest): string[] {
  const paths: string[] = [];
  for (const [path, entry] of to) if (!sameEntry(from.get(path), entry)) paths.push(path);
  for (const path of from.keys()) if (!to.has(path)) paths.push(path);
  return paths.toSorted();
}

export function only(manifest: Manifest, paths: Iterable<string>): Manifest {
  const kept = new Map<string, FileEntry>();
  for (const path of paths) {
    const entry = manifest.get(path);
    if (entry) kept.set(path, entry);
  }
  return kept;
}

/** The folder of a root-relative path. The root itself is ''. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** Every folder that holds one of the paths, each after its parent. The root is first. */
export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set(['']);
  const add = (dir: string): void => {
    if (folders.has(dir)) return;
    add(parentOf(dir));
    folders.add(dir);
  };
  for (const path of paths) add(parentOf(path));
  return folders;
}

/** Whether a path stays inside a copy, and out of its repository. */
export function isSafePath(path: string): boolean {
  return !/(^|\/)(\.{0,2}|\.git)(\/|$)|\0/i.test(path);
}

/** The paths that any of these files, folders or globs name. */
export function matching(manifest: Manifest, patterns: string[]): string[] {
  const plain = patterns.map((pattern) => pattern.replace(/^\.\/|\/$/g, '')).filter(Boolean);
  const isMatch = picomatch([...plain, ...plain.map((pattern) => `${pattern}/**`)], { dot: true });
  return [...manifest.keys()].filter((path) => plain.some((dir) => isWithin(path, dir)) || isMatch(path));
}
