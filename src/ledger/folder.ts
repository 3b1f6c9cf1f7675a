// Reads a ledger's folder. A file that cannot be read is a fault beside the others, never in place of them.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { ZodType } from 'zod';
import { decodeText } from '../config/decode.ts';
import { checkValue, showPath } from '../config/schema-errors.ts';
import { canonicalJson } from '../core/digest.ts';
import type { ErrorCode } from '../core/error-codes.ts';
import { explain, UsageError } from '../core/errors.ts';
import { namesIn, readIfPresent } from '../core/files.ts';
import { parseJson } from '../core/json.ts';
import { oneLine } from '../core/text.ts';
import type { Problem, Reproduction } from '../core/types.ts';
import { comparable } from '../git/base-policy.ts';
import { eventSchema, standingOf, today, type LedgerEvent, type RecordStanding } from './event.ts';
import { completeRecord, fingerprint, ID, idOf, numberOf, type ExploitRecord } from './record.ts';

export interface Fault extends Problem {
  code: ErrorCode;
  /** Root-relative. */
  file: string;
  /** The record that it is about. */
  id?: string;
}

export interface StoredEvent {
  /** Relative to the ledger's folder. */
  path: string;
  event: LedgerEvent;
}

export interface LedgerEntry {
  record: ExploitRecord;
  events: StoredEvent[];
}

export interface Folder {
  /** Absolute. */
  dir: string;
  /** Relative to the root, as messages show it. */
  name: string;
  /** The id of every record file, sound or not, in order. */
  ids: string[];
  entries: LedgerEntry[];
  faults: Fault[];
}

type Parsed<T> = { value: T } | { fault: string };

const RESTORE = 'Restore it from git: a record or an event is never edited.';

/** Why a value does not fit a schema, in one line. */
export function misfit(schema: ZodType, value: unknown): string | undefined {
  const checked = checkValue(schema, value);
  if ('value' in checked) return undefined;
  const faults = checked.faults.slice(0, 3).map(({ path, message }) => `${showPath(path) || 'the file'} ${message}`);
  return oneLine(faults.join(' '), 400);
}

/** The value is given as it was stored, not as the schema rebuilds it, so that its digest never changes. */
export function parseStored<T>(bytes: Uint8Array, schema: ZodType<T>): Parsed<T> {
  try {
    const value: unknown = JSON.parse(decodeText(bytes, 'line'));
    const fault = misfit(schema, value);
    return fault === undefined ? { value: value as T } : { fault };
  } catch (error) {
    return { fault: `it is not JSON (${oneLine(explain(error))}).` };
  }
}

/** What a stored file says, however it is laid out. A formatter's work is no edit. */
export function storedData(bytes: Buffer | undefined): string | undefined {
  const value = bytes && parseJson(bytes.toString());
  return value === undefined ? comparable(bytes) : canonicalJson(value);
}

function readStored<T>(file: string, schema: ZodType<T>): Parsed<T> {
  return lstatSync(file).isFile()
    ? parseStored(readIfPresent(file) ?? Buffer.alloc(0), schema)
    : { fault: 'it is a link or a folder, not a file.' };
}

/** Whatever a reader could take for a record, such as `EXP-7.json`, is looked at. */
const LOOKS_LIKE_RECORD = /^exp[-_]?\d+.*\.json$/i;

/** With `only`, reads that one record and its events. */
export function readFolder(dir: string, name: string, only?: string): Folder {
  const folder: Folder = { dir, name, ids: [], entries: [], faults: [] };
  const files = namesIn(dir).filter((file) => (only ? file === `${only}.json` : LOOKS_LIKE_RECORD.test(file)));
  for (const file of files.toSorted((a, b) => a.length - b.length)) readRecord(folder, file);
  const eventFiles = namesIn(join(dir, 'events')).filter((file) => file.endsWith('.json'));
  const byFingerprint = new Map(
    eventFiles.length ? folder.entries.map((entry) => [fingerprint(entry.record), entry]) : [],
  );
  for (const path of eventFiles.map((file) => `events/${file}`)) {
    const file = `${name}/${path}`;
    const read = readStored(join(dir, path), eventSchema);
    if ('fault' in read) {
      folder.faults.push({ code: 'corrupt-event', file, message: `${file} is corrupt: ${read.fault} ${RESTORE}` });
      continue;
    }
    const entry = byFingerprint.get(read.value.record);
    if (entry) entry.events.push({ path, event: read.value });
    else if (!only) {
      const message = `${file} is about a record, once ${read.value.exploit}, that is gone or was edited. Restore the record from git.`;
      folder.faults.push({ code: 'orphan-event', file, message });
    }
  }
  return folder;
}

function readRecord(folder: Folder, fileName: string): void {
  const id = fileName.slice(0, -'.json'.length);
  const file = `${folder.name}/${fileName}`;
  if (!ID.test(id) || idOf(numberOf(id)) !== id) {
    const message = `${file} is not named like EXP-001.json, so it would never be replayed. Give it its name back, or remove it.`;
    folder.faults.push({ code: 'misnamed-record', file, message });
    return;
  }
  folder.ids.push(id);
  const read = readStored(join(folder.dir, fileName), completeRecord);
  if ('fault' in read) {
    folder.faults.push({ code: 'corrupt-record', id, file, message: `${file} is corrupt: ${read.fault} ${RESTORE}` });
  } else if (read.value.id === id) {
    folder.entries.push({ record: read.value, events: [] });
  } else {
    const message = `${file} holds the id ${read.value.id}. Give the file its name back; only "proofhouse ledger renumber" moves a record.`;
    folder.faults.push({ code: 'id-mismatch', id, file, message });
  }
}

/** The record with this id, or an error that says why there is none. */
export function entryOf(folder: Folder, id: string): LedgerEntry {
  const entry = folder.entries.find(({ record }) => record.id === id);
  if (entry) return entry;
  const fault = folder.faults.find((candidate) => candidate.id === id);
  if (fault) throw new UsageError(fault.code, fault.message);
  throw new UsageError(
    'unknown-exploit',
    `There is no record ${oneLine(id)} in ${folder.name}/.`,
    'Run "proofhouse ledger" to list the records.',
  );
}

/** The bytes of a file that a packed version names. */
export function readVersionFile(folder: Folder, name: string): Uint8Array | undefined {
  const file = join(folder.dir, 'versions', name);
  return /^\w[\w.-]*$/.test(name) && lstatSync(file, { throwIfNoEntry: false })?.isFile()
    ? readIfPresent(file)
    : undefined;
}

export function standingNow({ record, events }: LedgerEntry): RecordStanding {
  return standingOf(
    record,
    events.map(({ event }) => event),
    today(),
  );
}

/** The replacement probe where there is one, else the record's own. */
export function currentReproduction(entry: LedgerEntry): Reproduction {
  const standing = standingNow(entry);
  return standing.kind === 'live' ? standing.reproduction : entry.record;
}
