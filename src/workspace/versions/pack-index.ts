// What each pack holds, so that content which is in the cache is not stored again.
import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { sha256 } from '../../core/digest.ts';
import { namesIn, readIfPresent } from '../../core/files.ts';
import type { Blob } from './manifest.ts';
import { shelf } from './shelves.ts';

/** A pack's name starts with its project's mark, so that a command reads no other project's indexes. */
const markOf = (root: string): string => sha256(root).slice(0, 4);

export const newPackName = (root: string): string => markOf(root) + randomBytes(6).toString('hex');

export function addToIndex(pack: string, blobs: Blob[]): void {
  mkdirSync(shelf('indexes'), { recursive: true, mode: 0o700 });
  appendFileSync(shelf('indexes', pack), blobs.map(({ hash, offset, size }) => `${hash} ${offset} ${size}\n`).join(''));
}

/** By hash. A line that was cut short is passed over, and a pack that is listed may be gone. */
export function readIndexes(root: string): Map<string, Blob> {
  const blobs = new Map<string, Blob>();
  const [mark, packs] = [markOf(root), namesIn(shelf('packs'))];
  for (const pack of packs.filter((name) => name.startsWith(mark))) {
    const text = readIfPresent(shelf('indexes', pack), Infinity)?.toString('latin1') ?? '';
    for (const [, hash = '', offset, size] of text.matchAll(/^(\w{64}) (\d+) (\d+)\n/gm))
      blobs.set(hash, { hash, pack, offset: Number(offset), size: Number(size) });
  }
  return blobs;
}
