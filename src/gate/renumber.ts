// Moves a branch's own records out of the way of the base's, so that the two merge cleanly.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../config/project.ts';
import { UsageError } from '../core/errors.ts';
import { storedJson, writeAtomic } from '../core/files.ts';
import { commitOf, tryGit } from '../git/git.ts';
import type { LedgerEntry, Folder } from '../ledger/folder.ts';
import { readLedger } from '../ledger/ledger.ts';
import { whileLocked } from '../ledger/lock.ts';
import { requireCheckedOut } from '../ledger/placement.ts';
import { fingerprint, idOf, numberOf } from '../ledger/record.ts';
import { readTests, removeTest, runnerOf, testObstacle, writeTests } from '../ledger/tests.ts';
import { entriesIn, ledgerAt } from './base-ledger.ts';
import type { Base } from './base.ts';
import { moveChangelogLines } from './renumber-changelog.ts';

export interface Move {
  from: string;
  to: string;
}

/** What may have stopped on a conflict, by the ref that it leaves, and how to get past it. */
const UNDER_WAY = {
  MERGE_HEAD: ['merge', 'Run "git merge --abort", renumber, commit, and merge again.'],
  CHERRY_PICK_HEAD: [
    'cherry-pick',
    'Run "git cherry-pick --abort", renumber on the other branch, and pick its squashed work.',
  ],
  REBASE_HEAD: [
    'rebase',
    'Run "git rebase --abort", renumber, and commit. Then merge, or squash the branch and rebase again.',
  ],
};

/** The ledger, for a command that rewrites the branch's own records and so has to know them all. */
export function soundLedger(project: Project): Folder {
  requireCheckedOut(project);
  const { root } = project;
  const folder = readLedger(project);
  const [fault] = folder.faults;
  if (!fault) return folder;
  if (!tryGit(root, ['--literal-pathspecs', 'ls-files', '--unmerged', '--', folder.name])?.length)
    throw new UsageError(fault.code, fault.message);
  const [what, hint] = Object.entries(UNDER_WAY).find(([ref]) => commitOf(root, ref))?.[1] ?? [
    'merge',
    'Undo it with "git reset --merge", renumber on the branch that is being merged, and try again.',
  ];
  throw new UsageError(fault.code, `${fault.file} cannot be read in the middle of this ${what}.`, hint);
}

export function renumber(project: Project, base: Base): Move[] {
  const folder = soundLedger(project);
  const { moves, added } = plan(folder, base);
  const renamed = moves.map(({ entry, to }) => ({ from: entry.record.id, to }));
  const tests = readTests(project, folder);
  const runner = tests && runnerOf(tests);
  const obstacle = tests && runner && moves.map(({ to }) => testObstacle(tests, to, runner)).find(Boolean);
  if (obstacle) throw new UsageError('test-name-taken', obstacle);
  if (added.length === 0 && moves.length === 0) return [];

  whileLocked(folder.dir, () => {
    // Highest first, and old files last: a kill can leave a record twice, but never loses one.
    for (const { entry, to } of moves.toSorted((a, b) => numberOf(b.to) - numberOf(a.to))) {
      writeAtomic(join(folder.dir, `${to}.json`), storedJson({ ...entry.record, id: to }));
      for (const { path, event } of entry.events)
        writeAtomic(join(folder.dir, path), storedJson({ ...event, exploit: to }));
    }
    const vacated = renamed.map(({ from }) => from).filter((id) => !moves.some(({ to }) => to === id));
    for (const id of vacated) rmSync(join(folder.dir, `${id}.json`));
    if (tests && runner) {
      writeTests(
        tests,
        moves.map(({ entry, to }) => ({ ...entry.record, id: to })),
        runner,
      );
      for (const file of tests.files) if (file.generated && vacated.includes(file.id)) removeTest(tests, file);
    }
    moveChangelogLines(
      project,
      base,
      new Map([...added.map((id) => [id, id] as const), ...renamed.map(({ from, to }) => [from, to] as const)]),
    );
  });
  return renamed;
}

/** `added` is the ids, before any move, of the records that the base does not have. */
function plan(folder: Folder, base: Base): { moves: { entry: LedgerEntry; to: string }[]; added: string[] } {
  const baseFiles = ledgerAt(base.files);
  const baseIds = new Set([...baseFiles.keys()].flatMap((path) => /^EXP-\d+/.exec(path) ?? []));
  const idInBase = new Map([...entriesIn(baseFiles)].map(([id, { record }]) => [fingerprint(record), id]));
  const added = folder.entries.filter(({ record }) => !idInBase.has(fingerprint(record)));
  const colliding = added.filter(({ record }) => baseIds.has(record.id));
  const fork = colliding.length > 0 && base.fork();
  const forkFiles = fork ? ledgerAt(fork) : undefined;
  const edited = colliding.find(({ record }) => forkFiles?.has(`${record.id}.json`));
  if (edited) {
    const message = `${edited.record.id} is the base's own record, and was edited here.`;
    throw new UsageError('record-edited', message, `Restore it from ${base.ref}: a record is never edited.`);
  }
  // A branch that was stacked on another may hold a record that has since been merged under a new id.
  const merged = folder.entries.flatMap((entry) => {
    const to = idInBase.get(fingerprint(entry.record));
    return to === undefined ? [] : [{ entry, to }];
  });
  const kept = folder.entries.filter((entry) => !added.includes(entry)).map(({ record }) => record.id);
  const last = Math.max(0, ...[...baseIds, ...kept].map(numberOf));
  const pushed = colliding.length > 0 ? added.map((entry, at) => ({ entry, to: idOf(last + 1 + at) })) : [];
  return {
    moves: [...merged, ...pushed].filter(({ entry, to }) => entry.record.id !== to),
    added: added.map(({ record }) => record.id),
  };
}
