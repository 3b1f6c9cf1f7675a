// Removes what the cache no longer needs. Everything in it can be made again, but for the versions of a run that may resume.
import { lstatSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { systemCode } from '../core/errors.ts';
import { entriesOf, removeTree } from '../core/files.ts';
import type { Version } from '../core/types.ts';
import { isRunning } from '../sandbox/process.ts';
import { newScratch, scratchRoot } from '../sandbox/scratch.ts';
import { packsOf, shelf, type Shelf } from './versions/store.ts';

const DAY_MS = 86_400_000;
/** Days since its last use. No entry goes within a day, so that a command that is running keeps what it has. */
const KEPT_DAYS = { trees: 1, builds: 3, versions: 14, notes: 14, dependencies: 30, packs: 1 } satisfies Record<
  Shelf,
  number
>;

/** The large things, which no run needs in order to resume. Any command that stages a version may remove them. */
export function pruneStages(): void {
  for (const name of ['trees', 'builds', 'dependencies'] as const) sweep(shelf(name), KEPT_DAYS[name], () => false);
  sweep(scratchRoot(), 1 / 24, (name) => isRunning(Number.parseInt(name)));
}

export function pruneCache(keep: Version[]): void {
  pruneStages();
  const isKept = (name: string): boolean => keep.some((version) => name.startsWith(version));
  for (const name of ['versions', 'notes'] as const) sweep(shelf(name), KEPT_DAYS[name], isKept);
  let needed: Set<string> | undefined;
  const inUse = (): Set<string> =>
    (needed ??= new Set(entriesOf(shelf('versions')).flatMap(({ name }) => packsOf(name))));
  sweep(shelf('packs'), KEPT_DAYS.packs, (name) => inUse().has(name));
}

function sweep(dir: string, days: number, isNeeded: (name: string) => boolean): void {
  for (const { name } of entriesOf(dir)) {
    const used = lstatSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - used <= days * DAY_MS || isNeeded(name)) continue;
    // Another command sees the entry whole or not at all.
    const bin = newScratch();
    try {
      renameSync(join(dir, name), join(bin, name));
    } catch (error) {
      if (systemCode(error) !== 'ENOENT') throw error;
    }
    removeTree(bin);
  }
}
