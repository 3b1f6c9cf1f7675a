// The folders of runs, outside the repository.
import { randomBytes } from 'node:crypto';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { namesIn, readIfPresent } from '../core/files.ts';
import { home } from '../core/home.ts';
import { RUN_KEPT_MS } from '../core/run-versions.ts';
import { journalFile, readJournal, replayJournal } from './journal.ts';
import type { Position } from './machine.ts';
import { withheldFile } from './withheld.ts';

const KEPT_RUNS_PER_PROJECT = 20;

/** Sorts by the time it was made. */
export function newRunId(now: Date): string {
  const stamp = now
    .toISOString()
    .replace(/[-:.Z]/g, '')
    .replace('T', '-');
  return `${stamp}-${randomBytes(2).toString('hex')}`;
}

export const runDir = (run: string): string => join(home().runs, run);

const allRuns = (): string[] => namesIn(home().runs);

type Kind = 'loop' | 'review';

/** The runs that were started in this tree, oldest first. A review is in no loop's way. */
export function runsOf(root: string, kinds: Kind[] = ['loop']): string[] {
  return allRuns().filter((run) => {
    const journal = readIfPresent(journalFile(runDir(run)), Infinity);
    const firstLine = journal?.subarray(0, journal.indexOf('\n') + 1);
    const kind = /"purpose":"(\w+)"/.exec(firstLine?.toString() ?? '')?.[1] ?? 'loop';
    return kinds.includes(kind as Kind) && firstLine?.includes(`"root":${JSON.stringify(root)},`);
  });
}

/** Where the named run, or else the latest one in this tree, stands. */
export function findRun(root: string, run?: string, kinds?: Kind[]): Position {
  const runs = runsOf(root, kinds);
  const found = run === undefined ? runs.at(-1) : runs.find((id) => id === run);
  const position = found === undefined ? undefined : replayJournal(readJournal(runDir(found)));
  if (position) return position;
  const hint =
    runs.length > 0 ? `The latest runs here: ${runs.slice(-5).join(', ')}.` : 'Start one with `proofhouse loop`.';
  throw new UsageError('no-run', `There is no run${run === undefined ? '' : ` named ${run}`} for ${root}.`, hint);
}

/** Removes this tree's oldest runs, and any run that nothing has touched for a month. */
export function pruneRuns(root: string, now: Date): void {
  const touched = (run: string): number => {
    const stat = [journalFile(runDir(run)), runDir(run)]
      .map((path) => statSync(path, { throwIfNoEntry: false }))
      .find(Boolean);
    return stat?.mtimeMs ?? now.getTime();
  };
  const oldest = (kind: Kind): string[] => runsOf(root, [kind]).slice(0, -KEPT_RUNS_PER_PROJECT);
  const stale = allRuns().filter((run) => now.getTime() - touched(run) > RUN_KEPT_MS);
  for (const run of [...stale, ...oldest('loop'), ...oldest('review')]) {
    rmSync(runDir(run), { recursive: true, force: true });
    rmSync(withheldFile(runDir(run)), { force: true });
  }
}
