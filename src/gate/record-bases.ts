// A discovery version is a patch on a commit. One that the base's history lacks is lost to a squash or a rebase.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../config/project.ts';
import { MachineError, unlessMistaken } from '../core/errors.ts';
import { namesIn, storedJson, writeAtomic } from '../core/files.ts';
import type { Targets } from '../core/target.ts';
import { shellWord } from '../core/text.ts';
import { gitLine } from '../git/git.ts';
import { eventPath } from '../ledger/event.ts';
import { readVersionFile, standingNow, type LedgerEntry, type Folder } from '../ledger/folder.ts';
import { whileLocked } from '../ledger/lock.ts';
import { fingerprint, type ExploitRecord } from '../ledger/record.ts';
import { entriesIn, ledgerAt } from './base-ledger.ts';
import type { Base } from './base.ts';
import type { GateProblem } from './verdict.ts';

/** The commit that a record is built on, unless it is superseded and so is never rebuilt. */
function anchorOf(targets: Targets, entry: LedgerEntry): string | undefined {
  if (standingNow(entry).kind === 'superseded') return undefined;
  // Its replay reports a target that does not load.
  return unlessMistaken(() => targets.of(entry.record.target).code?.baseOf(entry.record.version));
}

/** `added` is records that the base lacks. Once one is merged, nothing can be done about it. */
export function baseFindings(
  base: Base,
  folder: Folder,
  added: LedgerEntry[],
  targets: Targets,
): { problems: GateProblem[]; notes: string[] } {
  const problems: GateProblem[] = [];
  const notes: string[] = [];
  for (const entry of added) {
    const { id } = entry.record;
    const commit = anchorOf(targets, entry);
    const lasts = commit === undefined || base.keeps(commit);
    const built = `${id} is built on commit ${commit?.slice(0, 12)}`;
    if (lasts === undefined) notes.push(`${built}. This clone is too shallow to tell whether ${base.ref} has that.`);
    if (lasts !== false) continue;
    const message = `${built}, which is not in the history of ${base.ref}, as when it was recorded in a fork. After a squash or a rebase, no clone could rebuild its discovery version. Where it was recorded, fetch the branch that this merges into and run "proofhouse ledger repack --base ${shellWord(base.ref)}", with that clone's name for the branch.`;
    problems.push({ code: 'base-not-merged', id, file: `${folder.name}/${id}.json`, message });
  }
  return { problems, notes };
}

interface Repacked extends LedgerEntry {
  old: ExploitRecord;
  files: Record<string, Uint8Array>;
}

/** Builds the branch's own records on the commit where it left the base, if theirs would not last. Gives their ids. */
export async function repack(project: Project, folder: Folder, base: Base, targets: Targets): Promise<string[]> {
  const baseFiles = ledgerAt(base.files);
  const merged = new Set([...entriesIn(baseFiles).values()].map(({ record }) => fingerprint(record)));
  const repacked: Repacked[] = [];
  for (const entry of folder.entries.filter(({ record }) => !merged.has(fingerprint(record)))) {
    const { record, events } = entry;
    const commit = anchorOf(targets, entry);
    const lasts = commit === undefined || base.has(commit);
    if (lasts === undefined)
      throw new MachineError('missing-base', 'This clone is too shallow to repack in.', 'Run "git fetch --unshallow".');
    if (lasts) continue;
    const onto = gitLine(project.root, ['merge-base', base.files.commit, 'HEAD']);
    const read = (name: string): Uint8Array | undefined => readVersionFile(folder, name);
    const made = await targets.of(record.target).code?.repack(record.version, read, onto);
    if (made) repacked.push({ old: record, record: { ...record, version: made.packed }, events, files: made.files });
  }
  if (repacked.length === 0) return [];

  const write = ({ record, events, files }: Repacked): void => {
    // New files first and old ones last, so that a kill loses nothing.
    for (const [name, bytes] of Object.entries(files)) writeAtomic(join(folder.dir, 'versions', name), bytes);
    for (const { event } of events) {
      const moved = { ...event, record: fingerprint(record) };
      writeAtomic(join(folder.dir, eventPath(moved)), storedJson(moved));
    }
    writeAtomic(join(folder.dir, `${record.id}.json`), storedJson(record));
    for (const { path } of events) rmSync(join(folder.dir, path));
  };
  const replaced = new Map(repacked.map(({ old, record }) => [old, record]));
  const before = JSON.stringify([...replaced.keys()].map(({ version }) => version));
  const after = JSON.stringify(folder.entries.map(({ record }) => (replaced.get(record) ?? record).version));
  whileLocked(folder.dir, () => {
    for (const one of repacked) write(one);
    for (const name of namesIn(join(folder.dir, 'versions'))) {
      const unused = before.includes(`"${name}"`) && !after.includes(`"${name}"`) && !baseFiles.has(`versions/${name}`);
      if (unused) rmSync(join(folder.dir, 'versions', name));
    }
  });
  return repacked.map(({ record }) => record.id);
}
