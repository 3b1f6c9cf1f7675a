// What the cache must know about runs, which are written far above it.
import { join } from 'node:path';
import { namesIn, readIfPresent, statOf } from './files.ts';
import { home } from './home.ts';
import type { Version } from './types.ts';

/** A run that nothing has touched for this long is removed. */
export const RUN_KEPT_MS: number = 30 * 86_400_000;

export const journalFile = (runDir: string): string => join(runDir, 'journal.jsonl');

/** Every digest that a kept run names. It may need those that are versions when it is resumed. */
export function versionsInRuns(): Version[] {
  return namesIn(home().runs)
    .map((run) => journalFile(join(home().runs, run)))
    .filter((file) => Date.now() - (statOf(file)?.mtimeMs ?? 0) <= RUN_KEPT_MS)
    .flatMap(
      (file) =>
        readIfPresent(file, Infinity)
          ?.toString('latin1')
          .match(/(?<=")[0-9a-f]{64}(?=")/g) ?? [],
    );
}
