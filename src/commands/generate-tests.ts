import { existsSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Runner } from '../config/sections/ledger.ts';
import type { Context } from '../core/context.ts';
import { UsageError } from '../core/errors.ts';
import { readIfPresent } from '../core/files.ts';
import type { ReplayNote } from '../ledger/changelog-line.ts';
import { changelogObstacle, changelogOf, updateChangelog } from '../ledger/changelog.ts';
import { readFolder, standingNow, type Fault, type Folder } from '../ledger/folder.ts';
import { readLedger, writeFolderFiles } from '../ledger/ledger.ts';
import { whileLocked } from '../ledger/lock.ts';
import { requireCheckedOut } from '../ledger/placement.ts';
import { inParallel, replayer, type Status } from '../ledger/replay.ts';
import { readTests, runnerOf, testObstacle, writeTests } from '../ledger/tests.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { targetsOf } from './targets.ts';

export interface GenerateTestsOptions {
  /** Folders in place of the config's. */
  exploits?: string;
  out?: string;
  runner?: Runner;
}

export interface GenerateTestsResult {
  /** `null` where tests are turned off. */
  runner: Runner | null;
  /** Root-relative. */
  tests: string[];
  /** What each changelog line was mapped to. Empty where there is no changelog to keep. */
  exploits: { id: string; status: Status }[];
  /** Records that could not be read, and a changelog that could not be written. */
  problems: Fault[];
}

export async function generateTests(options: GenerateTestsOptions & Context): Promise<GenerateTestsResult> {
  const project = openWorkspace(options);
  const dir = options.exploits === undefined ? undefined : resolve(project.cwd, options.exploits);
  const out = options.out === undefined ? undefined : resolve(project.cwd, options.out);
  if (dir !== undefined && !statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError('no-folder', `--exploits ${options.exploits} is not a folder.`, 'Check the path.');
  if (out !== undefined && existsSync(out) && !statSync(out).isDirectory())
    throw new UsageError('no-folder', `--out ${options.out} is a file.`, 'Name a folder.');
  requireCheckedOut(project);
  const folder = dir === undefined ? readLedger(project) : readFolder(dir, relative(project.root, dir) || '.');
  const records = folder.entries.map(({ record }) => record);

  const tests = readTests(project, folder, out);
  const runner = tests && (options.runner ?? runnerOf(tests));
  const obstacle = tests && runner && records.map(({ id }) => testObstacle(tests, id, runner)).find(Boolean);
  if (obstacle) throw new UsageError('test-name-taken', obstacle);
  const written = tests && runner ? writeTests(tests, records, runner) : [];
  const isNew = (path: string): boolean =>
    tests?.files.find((one) => one.path === path)?.generated?.text !==
    readIfPresent(resolve(project.root, path))?.toString();
  await targetsOf(project).format(written.filter(isNew));
  // The changelog tells of the project's own ledger, and of no other folder.
  const isOwn = folder.name === project.config.exploits;
  const file = project.config.changelog;
  const kept = isOwn && changelogOf(project) !== undefined;
  const message = kept && folder.ids.length > 0 && changelogObstacle(project.root, file);
  if (isOwn && folder.ids.length > 0) writeFolderFiles(folder.dir, targetsOf(project));
  const exploits = kept && !message ? await mapChangelog(project, folder) : [];
  const problems: Fault[] = [
    ...folder.faults,
    ...(message ? [{ code: 'changelog-unusable' as const, file, message }] : []),
  ];
  return { runner: runner ?? null, tests: written, exploits, problems };
}

async function mapChangelog(project: Workspace, folder: Folder): Promise<GenerateTestsResult['exploits']> {
  const targets = targetsOf(project);
  const run = replayer(folder, targets, project.signal);
  const outcomes = await inParallel(project, targets, folder.entries, async (entry) => ({
    id: entry.record.id,
    outcome: await run.current(entry.record, standingNow(entry)),
  }));
  const notes = outcomes.flatMap(({ id, outcome }): ReplayNote[] => {
    if (outcome.status === 'error') project.progress.warn(`${id} could not be replayed: ${outcome.message}`);
    return outcome.status === 'accepted' || outcome.status === 'superseded' ? [] : [{ id, replay: outcome }];
  });
  const update = (): void => {
    const now = readLedger(project);
    updateChangelog(project, now.entries, notes, (id) => now.ids.includes(id));
  };
  if (existsSync(folder.dir)) whileLocked(folder.dir, update);
  else update();
  return outcomes.map(({ id, outcome }) => ({ id, status: outcome.status }));
}
