import { resolve } from 'node:path';
import * as z from 'zod';
import { readDocument } from '../config/document.ts';
import type { Context } from '../core/context.ts';
import type { Json } from '../core/digest.ts';
import { UsageError } from '../core/errors.ts';
import type { Rule } from '../core/types.ts';
import { upstreamBranch } from '../git/git.ts';
import { repack } from '../gate/record-bases.ts';
import { findBase } from '../gate/base.ts';
import { renumber, soundLedger, type Move } from '../gate/renumber.ts';
import { statusByEvent, today, type LedgerEvent } from '../ledger/event.ts';
import { entryOf, standingNow, type LedgerEntry, type Fault } from '../ledger/folder.ts';
import { openLedger, readLedger } from '../ledger/ledger.ts';
import { requireCheckedOut } from '../ledger/placement.ts';
import { typedId, type ExploitRecord } from '../ledger/record.ts';
import { changelogLines, verifyLedger } from '../ledger/verify.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { probeOf, tryReplacement } from './replacement.ts';
import { targetsOf } from './targets.ts';

export interface ListResult {
  /** `status` is what the events and the changelog say. Only a replay shows that it is so. */
  exploits: { id: string; status: string; title: string; rule: Rule; foundBy: string; foundAt: string }[];
  problems: Fault[];
}

export function listRecords(context: Context): ListResult {
  const project = openWorkspace(context);
  requireCheckedOut(project);
  const { entries, faults } = readLedger(project);
  const said = new Map(changelogLines(project)?.map(({ id, says }) => [id, says]));
  const exploits = entries.map((entry) => {
    const { id, title, rule, foundBy, foundAt } = entry.record;
    const status = statusByEvent(standingNow(entry)) ?? said.get(id) ?? 'unknown';
    return { id, status, title, rule, foundBy, foundAt };
  });
  return { exploits, problems: faults };
}

export type ShowResult = ExploitRecord & {
  events: LedgerEvent[];
  /** What runs on current versions, in the form that the target takes from a file. */
  probe: Json;
};

export function showRecord(options: { id: string } & Context): ShowResult {
  const entry = findEntry(openWorkspace(options), options.id);
  const { record, events } = entry;
  return { ...record, events: events.map(({ event }) => event), probe: probeOf(entry) };
}

export interface VerifyResult {
  verdict: 'pass' | 'fail';
  records: number;
  problems: Fault[];
}

export function verifyRecords(options: { strict?: boolean } & Context): VerifyResult {
  const project = openWorkspace(options);
  requireCheckedOut(project);
  const folder = readLedger(project);
  const problems = verifyLedger(project, folder, options.strict ? targetsOf(project).formats : undefined);
  return { verdict: problems.length > 0 ? 'fail' : 'pass', records: folder.ids.length, problems };
}

export interface SupersedeOptions {
  ids: string[];
  reason: string;
  /** A probe file that takes over on current versions. */
  probe?: string;
}

export interface SupersedeResult {
  superseded: string[];
  /** What the replacement probe gave on the working tree. */
  probe?: 'held' | 'broke';
}

export async function supersede(options: SupersedeOptions & Context): Promise<SupersedeResult> {
  const project = openWorkspace(options);
  const reason = reasonOf(options);
  const entries = options.ids.map((id) => findEntry(project, id));
  const targets = targetsOf(project);
  const ledger = openLedger(project, targets);
  const superseded = [...new Set(entries.map(({ record }) => record.id))];
  if (options.probe === undefined) {
    await ledger.supersede(superseded, reason);
    return { superseded };
  }
  const replacements = [];
  for (const entry of entries) {
    const { record } = entry;
    const schema = targets.of(record.target).briefing().attack;
    const attack = readDocument(resolve(project.cwd, options.probe), schema, options.probe) as Json;
    replacements.push({ record, ...(await tryReplacement(project, targets, entry, attack, options.probe)) });
  }
  for (const { record, reproduction } of replacements) await ledger.supersede([record.id], reason, reproduction);
  return { superseded, probe: replacements[0]?.result };
}

export interface AcceptOptions {
  id: string;
  reason: string;
  /** `YYYY-MM-DD`: the last day on which it holds, in UTC. */
  until: string;
}

export async function accept(options: AcceptOptions & Context): Promise<{ accepted: string; until: string }> {
  const project = openWorkspace(options);
  const { until } = options;
  const reason = reasonOf(options);
  if (!z.iso.date().safeParse(until).success)
    throw new UsageError('usage', `--until ${until} is not a date.`, `Write it like ${today()}.`);
  const entry = findEntry(project, options.id);
  const { id } = entry.record;
  if (standingNow(entry).kind === 'superseded')
    throw new UsageError('superseded', `${id} is superseded, so there is nothing to accept.`);
  if (until < today()) project.progress.warn(`${until} has passed, so this ends any acceptance of ${id}.`);
  await openLedger(project, targetsOf(project)).accept(id, { reason, until });
  return { accepted: id, until };
}

export function renumberRecords(options: { base?: string } & Context): { moved: Move[] } {
  const project = openWorkspace(options);
  const base = findBase(project, options.base);
  return { moved: base ? renumber(project, base) : [] };
}

export async function repackRecords(options: { base?: string } & Context): Promise<{ repacked: string[] }> {
  const project = openWorkspace(options);
  const base = findBase(project, options.base ?? upstreamBranch(project.root));
  return { repacked: base ? await repack(project, soundLedger(project), base, targetsOf(project)) : [] };
}

export function findEntry(project: Workspace, typed: string): LedgerEntry {
  requireCheckedOut(project);
  const id = typedId(typed) ?? typed;
  return entryOf(readLedger(project, id), id);
}

function reasonOf({ reason }: { reason: string }): string {
  if (reason.trim() === '')
    throw new UsageError('usage', '--reason is empty.', 'Say why, for whoever reads the ledger later.');
  return reason.trim();
}
