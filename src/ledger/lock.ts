import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PARTIAL_SUFFIX, readIfPresent } from '../core/files.ts';
import { systemCode } from '../core/errors.ts';
import { isRunning } from '../sandbox/process.ts';

/** A holder only writes a few small files, so a lock this old was left by a kill. */
const STALE_MS = 30_000;
const POLL_MS = 15;

/** Runs `write` while no other process writes to the ledger in `dir`, so that no changelog line is lost. */
export function whileLocked<T>(dir: string, write: () => T): T {
  const lock = join(dir, `.lock${PARTIAL_SUFFIX}`);
  mkdirSync(dir, { recursive: true });
  while (!take(lock)) {
    if (isStale(lock)) rmSync(lock, { force: true });
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
  }
  try {
    return write();
  } finally {
    rmSync(lock, { force: true });
  }
}

function take(lock: string): boolean {
  try {
    writeFileSync(lock, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if (systemCode(error) === 'EEXIST') return false;
    // A full disk may have left it empty.
    rmSync(lock, { force: true });
    throw error;
  }
}

function isStale(lock: string): boolean {
  const holder = readIfPresent(lock)?.toString();
  const since = lstatSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  if (since !== undefined && Math.abs(Date.now() - since) > STALE_MS) return true;
  // The holder may have ended in good order, and the lock may be another's by now.
  return Boolean(holder) && !isRunning(Number(holder)) && readIfPresent(lock)?.toString() === holder;
}
