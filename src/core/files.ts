import { randomBytes } from 'node:crypto';
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { systemCode, UsageError } from './errors.ts';
import { decodeNames, encodeNames } from './file-names.ts';

/** Marks a half-written file that a kill left behind. Such files belong to no version. */
export const PARTIAL_SUFFIX = '.proofhouse-partial';

/** For opening a file that anyone may have planted: it follows no link, and waits on no pipe. */
export const READ_PLAIN: number = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

/** Far above any honest record, lockfile or changelog. */
export const MAX_READ_BYTES: number = 64 * 2 ** 20;

/** The file's bytes, or `undefined` where there is no file. One past the limit, or with no end, is refused. */
export function readIfPresent(file: string, limit: number = MAX_READ_BYTES): Buffer | undefined {
  let fd: number | undefined;
  try {
    fd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const stat = fs.fstatSync(fd);
    if (stat.isDirectory()) return undefined;
    if (stat.size > limit) {
      const message = `${file} is larger than the limit of ${limit / 2 ** 20} MiB.`;
      throw new UsageError('too-large', message, 'Check that it is the right file, or make it smaller.');
    }
    // A link to /dev/null is a usual way to empty a file.
    if (stat.isFile() || (stat.isCharacterDevice() && stat.rdev === fs.statSync('/dev/null').rdev))
      return fs.readFileSync(fd);
    throw new UsageError('not-a-file', `${file} is a pipe or a device.`, 'Put a plain file there.');
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(systemCode(error) ?? '')) return undefined;
    throw error;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

/** Replaces a file whole or not at all, keeping its mode unless one is given. */
export function writeAtomic(file: string, content: string | Uint8Array, mode?: number): void {
  const existing = fs.lstatSync(encodeNames(file), { throwIfNoEntry: false });
  const kept = mode ?? (existing?.isFile() ? existing.mode & 0o777 : undefined);
  viaPartial(file, content, kept, (partial) => fs.renameSync(partial, encodeNames(file)));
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
  publish: (partial: fs.PathLike) => void,
): void {
  fs.mkdirSync(encodeNames(dirname(file)), { recursive: true });
  const name = `.${basename(file).slice(0, 40)}.${randomBytes(4).toString('hex')}${PARTIAL_SUFFIX}`;
  const partial = encodeNames(join(dirname(file), name.toWellFormed()));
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
  if (!fs.statSync(encodeNames(dir), { throwIfNoEntry: false })?.isDirectory()) return [];
  return fs
    .readdirSync(encodeNames(dir), { withFileTypes: true, encoding: 'buffer' })
    .flatMap((entry) => {
      const name = decodeNames(entry.name);
      return entry.isDirectory() ? listFiles(join(dir, name)).map((path) => `${name}/${path}`) : [name];
    })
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
