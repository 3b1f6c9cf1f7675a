import * as fs from 'node:fs';
import { systemCode } from '../../core/errors.ts';
import { encodeNames } from '../../core/file-names.ts';
import { foldersOf, type FileEntry, type Manifest } from './manifest.ts';
import type { Store } from './store.ts';

/** Writes files into a folder that has none of them. Folders come first, so that no link is ever written through. */
export function writeTree(store: Store, manifest: Manifest, dir: string): void {
  makeFolders(manifest, dir);
  for (const [path, entry] of manifest) writeEntry(`${dir}/${path}`, entry, store.read(entry.blob));
}

export function makeFolders(manifest: Manifest, dir: string): void {
  for (const folder of foldersOf(manifest.keys())) fs.mkdirSync(encodeNames(`${dir}/${folder}`), { recursive: true });
}

/** Where a disk takes two names that differ only in case for one, the later file stays, as in a checkout by git. */
export function writeEntry(file: string, entry: FileEntry, content: Buffer): void {
  try {
    createEntry(file, entry, content);
  } catch (error) {
    if (systemCode(error) !== 'EEXIST') throw error;
    fs.unlinkSync(encodeNames(file));
    createEntry(file, entry, content);
  }
}

function createEntry(file: string, { mode }: FileEntry, content: Buffer): void {
  if (mode === '120000') return fs.symlinkSync(content, encodeNames(file));
  const fd = fs.openSync(encodeNames(file), 'wx', mode === '100755' ? 0o755 : 0o644);
  try {
    for (let done = 0; done < content.length;) done += fs.writeSync(fd, content, done);
  } finally {
    fs.closeSync(fd);
  }
}
