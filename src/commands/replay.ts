import { existsSync } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import type { Context } from '../core/context.ts';
import { UsageError } from '../core/errors.ts';
import type { Rule } from '../core/types.ts';
import { commitOf } from '../git/git.ts';
import { openRevision } from '../git/revision.ts';
import {
  currentReproduction,
  entryOf,
  readFolder,
  standingNow,
  type LedgerEntry,
  type Folder,
} from '../ledger/folder.ts';
import { readLedger } from '../ledger/ledger.ts';
import { requireCheckedOut } from '../ledger/placement.ts';
import { typedId } from '../ledger/record.ts';
import { discoveryVersion, replayer, type ReplayOutcome } from '../ledger/replay.ts';
import { schemaFaults } from '../ledger/verify.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { targetsOf } from './targets.ts';

export interface ReplayOptions {
  /** A record's id, or the path of its file. */
  exploit: string;
  /** A git revision, or `discovery`. Default: the working tree. */
  at?: string;
  /** Stands in for the current file of the record's kernel. */
  kernel?: string;
}

export type ReplayResult = { id: string; title: string; rule: Rule } & ReplayOutcome;

export async function replay(options: ReplayOptions & Context): Promise<ReplayResult> {
  const project = openWorkspace(options);
  const { folder, entry } = findRecord(project, options);
  const { record } = entry;
  const standing = standingNow(entry);
  const run = replayer(folder, targetsOf(project, options.kernel), project.signal);
  const atDiscovery = options.at === 'discovery';
  const outcome = await (atDiscovery ? run.atDiscovery(record, standing) : run.current(record, standing, options.at));
  const { rule } = atDiscovery ? record : currentReproduction(entry);
  return { id: record.id, ...outcome, title: record.title, rule };
}

/** Opens a shell where the record's probe would run, and gives its exit code. */
export async function replayShell(options: ReplayOptions & Context): Promise<number> {
  const project = openWorkspace(options);
  const { folder, entry } = findRecord(project, options);
  const { record } = entry;
  const target = targetsOf(project).of(record.target);
  if (!target.code)
    throw new UsageError(
      'usage',
      `${record.id} is not a probe, so it has no sandbox to open a shell in.`,
      'Leave out --shell.',
    );
  const { at } = options;
  if (at === 'discovery') return target.code.shell(record.transcript, await discoveryVersion(folder, target, record));
  const version = await (at === undefined ? target.snapshot() : target.at(at));
  return target.code.shell(currentReproduction(entry).transcript, version);
}

/** The record that the options name. At a revision it has only the events that the revision has. */
function findRecord(
  project: Workspace,
  { exploit, at, kernel }: ReplayOptions,
): { folder: Folder; entry: LedgerEntry } {
  if (at !== undefined && kernel !== undefined)
    throw new UsageError('usage', '--at and --kernel each name a version.', 'Give one of them.');
  if (kernel !== undefined && !existsSync(resolve(project.cwd, kernel)))
    throw new UsageError('unreadable-file', `Cannot read ${kernel}: there is no such file.`, 'Check the path.');
  const typed = typedId(exploit);
  const file = resolve(project.cwd, exploit);
  if (!typed && !existsSync(file))
    throw new UsageError(
      'unknown-exploit',
      `${exploit} is neither an id nor a file.`,
      'Give an id such as EXP-001, or the path of a record.',
    );
  const id = typed ?? basename(file, '.json');
  const folder = typed
    ? readLedger(project, id)
    : readFolder(dirname(file), relative(project.root, dirname(file)) || '.', id);
  if (folder.ids.length === 0) requireCheckedOut(project);
  const entry = entryOf(folder, id);
  const [fault] = schemaFaults(folder, targetsOf(project).formats);
  if (fault) throw new UsageError(fault.code, fault.message);
  for (const { message } of folder.faults) project.progress.warn(message);
  if (at === undefined || at === 'discovery') return { folder, entry };
  const commit = commitOf(project.root, at);
  if (!commit)
    throw new UsageError(
      'unknown-revision',
      `This clone has no revision ${at}.`,
      'Fetch it, or give another, or "discovery".',
    );
  const revision = entry.events.length > 0 ? openRevision(project.root, commit) : undefined;
  const events = entry.events.filter(({ path }) => revision?.read(`${folder.name}/${path}`));
  return { folder, entry: { ...entry, events } };
}
