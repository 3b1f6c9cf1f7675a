// The ledger as a revision has it.
import { join } from 'node:path';
import { CONFIG_FILE, parseConfig } from '../config/config.ts';
import { UsageError } from '../core/errors.ts';
import { configIn } from '../git/base-policy.ts';
import type { Revision } from '../git/revision.ts';
import { eventSchema } from '../ledger/event.ts';
import { parseStored, type LedgerEntry } from '../ledger/folder.ts';
import { completeRecord, fingerprint } from '../ledger/record.ts';

/** By path inside the ledger's folder. */
export type LedgerFiles = Map<string, Buffer>;

const KEPT = { '': /^EXP-\d{3,}\.json$/, 'events/': /\.json$/, 'versions/': /^[0-9a-f]{16,64}\./ };

/** The records, events and packed versions of a revision, wherever its own config keeps them. */
export function ledgerAt(revision: Revision): LedgerFiles {
  const dir = ledgerDirAt(revision);
  return new Map(
    Object.entries(KEPT).flatMap(([below, name]) =>
      [...revision.readFolder(join(dir, below, '.'))]
        .filter(([file]) => name.test(file))
        .map(([file, content]) => [below + file, content] as const),
    ),
  );
}

function ledgerDirAt(revision: Revision): string {
  const usual = parseConfig(undefined).exploits;
  try {
    return configIn(revision)?.exploits ?? usual;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    // The rest of an old config need not load for its ledger to be found.
    return /^exploits: *["']?([^\s"']+)/m.exec(String(revision.read(CONFIG_FILE)))?.[1] ?? usual;
  }
}

/** The records that can be read, by id, with their events. */
export function entriesIn(files: LedgerFiles): Map<string, LedgerEntry> {
  const byFingerprint = new Map<string, LedgerEntry>();
  for (const [path, content] of files) {
    const parsed = path.includes('/') ? undefined : parseStored(content, completeRecord);
    if (parsed && 'value' in parsed) byFingerprint.set(fingerprint(parsed.value), { record: parsed.value, events: [] });
  }
  for (const [path, content] of files) {
    const parsed = path.startsWith('events/') ? parseStored(content, eventSchema) : undefined;
    if (parsed && 'value' in parsed) byFingerprint.get(parsed.value.record)?.events.push({ path, event: parsed.value });
  }
  return new Map([...byFingerprint.values()].map((entry) => [entry.record.id, entry]));
}
