// Where the cache keeps things, and how a command says that it is using one.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { systemCode } from '../../core/errors.ts';
import { home } from '../../core/home.ts';

export type Shelf = 'packs' | 'indexes' | 'versions' | 'notes' | 'trees' | 'builds' | 'dependencies' | 'pins' | 'sizes';

export function shelf(name: Shelf, entry = ''): string {
  return join(home().cache, 'code', name, entry);
}

const pinned = new Set<string>();

/** Keeps an entry, which need not exist yet, from being removed for room while this process lives. */
export function pin(path: string): void {
  if (pinned.has(path)) return;
  fs.mkdirSync(shelf('pins'), { recursive: true, mode: 0o700 });
  fs.appendFileSync(shelf('pins', String(process.pid)), `${path.split('/').slice(-2).join('/')}\n`);
  pinned.add(path);
}

/** Pins an entry and marks it as just used. Says whether it is there. */
export function touch(path: string): boolean {
  pin(path);
  try {
    fs.utimesSync(path, new Date(), new Date());
    return true;
  } catch (error) {
    if (systemCode(error) === 'ENOENT') return false;
    throw error;
  }
}

/** Whole or not at all, but with no wait for the disk: what a power cut damages fails its digest. */
export function writeCached(file: string, content: string | Uint8Array): void {
  const partial = `${file}.${process.pid}`;
  pin(file);
  pin(partial);
  fs.mkdirSync(join(file, '..'), { recursive: true, mode: 0o700 });
  fs.writeFileSync(partial, content);
  fs.renameSync(partial, file);
}
