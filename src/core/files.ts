import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { systemCode } from './errors.ts';

/** Marks a half-written file that a kill left behind. Such files belong to no version. */
export const PARTIAL_SUFFIX = '.proofhouse-partial';

/** For opening a file that anyone may have planted: it follows no link, and waits on no pipe. */
export const READ_PLAIN: number = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

/** The file's bytes, or `undefined` where there is no file. */
export function readIfPresent(file: string): Buffer | undefined {
  try {
    return fs.readFileSync(file);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EISDIR'].includes(systemCode(error) ?? '')) return undefined;
    throw error;
  }
}

/** Replaces a file whole or not at all, keeping its mode unless one is given. */
export function writeAtomic(file: string, content: string | Uint8Array, mode?: number): void {
  const existing = fs.lstatSync(file, { throwIfNoEntry: false });
  const kept = mode ?? (existing?.isFile() ? existing.mode & 0o777 : undefined);
  viaPartial(file, content, kept, (partial) => fs.renameSync(partial, file));
}

/** Creates a file whole, unless it exists. Of several processes that race, exactly one gets `true`. */
export function createAtomic(file: string, content: string | Uint8Array, mode?: number): boolean {
  try {
    viaPartial(file, content, mode, (partial) => fs.linkSync(partial, file));
    return true;
  } catch (error) {
    if (systemCode(error) === 'EEXIST' && fs.lstatSync(file, { throwIfNoEntry: false })) return false;
    throw error;
  }
}

function viaPartial(
  file: string,
  content: string | Uint8Array,
  mode: number | undefined,
  publish: (partial: string) => void,
): void {
  fs.mkdirSync(dirname(file), { recursive: true });
  const name = `.${basename(file).slice(0, 40)}.${randomBytes(4).toString('hex')}${PARTIAL_SUFFIX}`;
  const partial = join(dirname(file), name);
  try {
    fs.writeFileSync(partial, content, { mode, flush: true });
    if (mode !== undefined) fs.chmodSync(partial, mode);
    publish(partial);
  } finally {
    fs.rmSync(partial, { force: true });
  }
}

/** The names in a folder, sorted. A missing folder has none. */
export function namesIn(dir: string): string[] {
  return fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(dir).toSorted() : [];
}

/** Files and links below a folder, relative to it, sorted. Links are not followed; a missing folder is empty. */
export function listFiles(dir: string): string[] {
  if (!fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return [];
  return fs
    .readdirSync(dir, { withFileTypes: true })
    .flatMap((entry) =>
      entry.isDirectory() ? listFiles(join(dir, entry.name)).map((path) => `${entry.name}/${path}`) : [entry.name],
    )
    .toSorted();
}

/** The text of every stored JSON file. */
export function storedJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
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

/** Also removes folders that a program made read-only, as Go does. */
export function removeTree(path: string): void {
  try {
    fs.rmSync(path, { recursive: true, force: true });
  } catch {
    unlock(path);
    fs.rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

function unlock(dir: string): void {
  if (!fs.lstatSync(dir, { throwIfNoEntry: false })?.isDirectory()) return;
  fs.chmodSync(dir, 0o700);
  for (const name of fs.readdirSync(dir)) unlock(join(dir, name));
}
