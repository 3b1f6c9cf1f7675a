import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createAtomic, PARTIAL_SUFFIX, readIfPresent } from '../core/files.ts';
import { systemCode } from '../core/errors.ts';

/** A holder only writes a few small files, so a lock this old was left by a kill. */
const STALE_MS = 30_000;
const POLL_MS = 15;

/** Runs `write` while no other process writes to the ledger in `dir`, so that no changelog line is lost. */
export function whileLocked<T>(dir: string, write: () => T): T {
  const lock = join(dir, `.lock${PARTIAL_SUFFIX}`);
  while (!createAtomic(lock, String(process.pid))) {
    if (isStale(lock)) rmSync(lock, { force: true });
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, POLL_MS);
  }
  try {
    return write();
  } finally {
    rmSync(lock, { force: true });
  }
}

function isStale(lock: string): boolean {
  const holder = readIfPresent(lock)?.toString();
  const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  if (holder === undefined || since === undefined) return false;
  if (Math.abs(Date.now() - since) > STALE_MS) return true;
  try {
    process.kill(Number(holder), 0);
    return false;
  } catch (error) {
    // The holder may have ended in good order, and the lock may be another's by now.
    return systemCode(error) !== 'EPERM' && readIfPresent(lock)?.toString() === holder;
  }
}
