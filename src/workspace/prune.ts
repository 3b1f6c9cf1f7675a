// Removes what the cache no longer needs. Everything in it can be made again, but for the versions of a run that may resume.
import { lstatSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { environment } from '../core/environment.ts';
import { systemCode, UsageError } from '../core/errors.ts';
import { entriesOf, readIfPresent, removeTree } from '../core/files.ts';
import { versionsInRuns } from '../core/run-versions.ts';
import { oneLine } from '../core/text.ts';
import type { Version } from '../core/types.ts';
import { isRunning } from '../sandbox/process.ts';
import { newScratch, scratchRoot } from '../sandbox/scratch.ts';
import { shelf, writeCached } from './versions/shelves.ts';
import { packsOf } from './versions/store.ts';

const DAY_MS = 86_400_000;
/** Days since its last use. A pack also stays for as long as a version needs it. */
const KEPT_DAYS = { trees: 1, builds: 3, dependencies: 30, versions: 14, notes: 14, packs: 1 };
const DEFAULT_MIB = 5120;

type Kind = keyof typeof KEPT_DAYS;
const STAGES: Kind[] = ['trees', 'builds', 'dependencies'];

interface Entry {
  kind: Kind;
  name: string;
  used: number;
  bytes: number;
}

/** After a version was staged, so that its own tree, build and dependencies count as just used. */
export function pruneStages(): void {
  prune(STAGES, []);
}

/** After a version was stored. */
export function pruneCache(keep: Version[] = []): void {
  prune(['versions', 'notes', 'packs'], keep);
}

/** Removes the old entries of some kinds, and then those of any kind that were used longest ago, until the rest fit. */
function prune(byAge: Kind[], keep: Version[]): void {
  for (const { name } of entriesOf(scratchRoot())) {
    const path = join(scratchRoot(), name);
    if (Date.now() - lastUse(path) > DAY_MS / 24 && !isRunning(Number.parseInt(name))) discard(path);
  }
  const entries = (Object.keys(KEPT_DAYS) as Kind[]).flatMap(entriesOn).toSorted((a, b) => a.used - b.used);
  let excess = entries.reduce((sum, { bytes }) => sum + bytes, 0) - limitInBytes();
  const isOld = ({ kind, used }: Entry): boolean =>
    byAge.includes(kind) && Date.now() - used > KEPT_DAYS[kind] * DAY_MS;
  const pins = livePins();
  if (excess <= 0 && !entries.some(isOld)) return;

  const packs = new Map(entries.filter(({ kind }) => kind === 'packs').map((pack) => [pack.name, pack]));
  const needs = new Map(entriesOf(shelf('versions')).map(({ name }) => [name, packsOf(name)]));
  const users = new Map<string, number>();
  for (const pack of [...needs.values()].flat()) users.set(pack, (users.get(pack) ?? 0) + 1);
  let inRuns: Set<Version> | undefined;
  const isNeeded = ({ kind, name }: Entry): boolean => {
    if (kind === 'packs') return Boolean(users.get(name));
    // A note's name starts with its version.
    return !STAGES.includes(kind) && (inRuns ??= new Set([...keep, ...versionsInRuns()])).has(name.slice(0, 64));
  };

  const removed = new Set<Entry>();
  const consider = (entry: Entry | undefined, forRoom: boolean): void => {
    if (!entry || removed.has(entry)) return;
    const { kind, name } = entry;
    const mayGo = isOld(entry) || (forRoom && excess > 0 && !pins.has(`${kind}/${name}`));
    // Another command may have begun to use it since it was listed.
    if (!mayGo || isNeeded(entry) || lastUse(shelf(kind, name)) !== entry.used) return;
    discard(shelf(kind, name));
    rmSync(kind === 'packs' ? shelf('indexes', name) : sizeNote(kind, name), { force: true });
    removed.add(entry);
    excess -= entry.bytes;
    for (const pack of kind === 'versions' ? (needs.get(name) ?? []) : []) {
      users.set(pack, (users.get(pack) ?? 1) - 1);
      consider(packs.get(pack), forRoom);
    }
  };
  for (const entry of entries) consider(entry, false);
  for (const entry of entries) consider(entry, true);
}

function limitInBytes(): number {
  const given = environment().PROOFHOUSE_CACHE_MIB || String(DEFAULT_MIB);
  if (/^\d+$/.test(given)) return Number(given) * 2 ** 20;
  throw new UsageError('usage', `PROOFHOUSE_CACHE_MIB is "${oneLine(given)}".`, 'Give a whole number of MiB.');
}

const lastUse = (path: string): number => lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
const sizeNote = (kind: Kind, name: string): string => shelf('sizes', `${kind}-${name}`);

function entriesOn(kind: Kind): Entry[] {
  const dir = shelf(kind);
  return entriesOf(dir).flatMap(({ name }) => {
    const stat = lstatSync(join(dir, name), { throwIfNoEntry: false });
    return stat ? [{ kind, name, used: stat.mtimeMs, bytes: stat.isDirectory() ? sizeOf(kind, name) : stat.size }] : [];
  });
}

/** A cached folder never changes, so it is measured once. */
function sizeOf(kind: Kind, name: string): number {
  const noted = Number(readIfPresent(sizeNote(kind, name))?.toString());
  if (noted > 0) return noted;
  const bytes = measure(shelf(kind, name));
  writeCached(sizeNote(kind, name), String(bytes));
  return bytes;
}

function measure(dir: string): number {
  return entriesOf(dir).reduce((sum, entry) => {
    const path = `${dir}/${entry.name}`;
    return sum + (entry.isDirectory() ? measure(path) : (lstatSync(path, { throwIfNoEntry: false })?.size ?? 0));
  }, 0);
}

/** What running commands use, as `shelf/name`. The lists of those that have ended are removed. */
function livePins(): Set<string> {
  const lists = entriesOf(shelf('pins')).map(({ name }) => {
    if (isRunning(Number(name))) return readIfPresent(shelf('pins', name), Infinity)?.toString() ?? '';
    rmSync(shelf('pins', name), { force: true });
    return '';
  });
  return new Set(lists.join('\n').split('\n'));
}

/** Another command sees the entry whole or not at all. */
function discard(path: string): void {
  const bin = newScratch();
  try {
    renameSync(path, join(bin, 'entry'));
  } catch (error) {
    if (systemCode(error) !== 'ENOENT') throw error;
  }
  removeTree(bin);
}
