// A run's events, one JSON object a line. Each is on disk before it is acted on.
import * as fs from 'node:fs';
import { MachineError } from '../core/errors.ts';
import { readIfPresent } from '../core/files.ts';
import { journalFile } from '../core/run-versions.ts';
import type { JournalEntry } from './events.ts';
import { advance, begin, type Position } from './machine.ts';
import { lineWriter, withSecrets } from './withheld.ts';

export { journalFile };

/** A last line with no end was cut short by a kill or a full disk: it was never acted on, and is left out. */
function wholeLines(runDir: string): Buffer {
  const bytes = readIfPresent(journalFile(runDir), Infinity) ?? Buffer.alloc(0);
  return bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
}

export function readJournal(runDir: string): JournalEntry[] {
  const lines = wholeLines(runDir).toString().split('\n').slice(0, -1);
  const entries = lines.map((line, at) => {
    const where = `${journalFile(runDir)}:${at + 1}`;
    let entry: Partial<JournalEntry> | null;
    try {
      entry = JSON.parse(line) as Partial<JournalEntry> | null;
    } catch {
      throw new MachineError(
        'bad-journal',
        `${where}: this line is damaged.`,
        'Start a new run. Your files are as they were.',
      );
    }
    if (entry?.format !== 1)
      throw new MachineError(
        'bad-journal',
        `${where}: this is not format 1.`,
        'Use the proofhouse that started the run.',
      );
    return entry as JournalEntry;
  });
  return withSecrets(runDir, entries);
}

/** Where a run stands, or `undefined` if it was killed before its first event. */
export function replayJournal(entries: JournalEntry[]): Position | undefined {
  const [first, ...rest] = entries;
  if (first?.type !== 'started') return undefined;
  return rest.reduce(({ state }, entry) => advance(state, entry), begin(first.start));
}

/** Gives the function that appends to a journal. Only the holder of the tree's lock may call this. */
export function journalWriter(runDir: string): (entry: JournalEntry) => void {
  fs.mkdirSync(runDir, { recursive: true, mode: 0o700 });
  const file = journalFile(runDir);
  let length = wholeLines(runDir).length;
  const lineOf = lineWriter(runDir);
  return (entry) => {
    const line = `${lineOf(entry)}\n`;
    if (fs.existsSync(file)) fs.truncateSync(file, length);
    fs.appendFileSync(file, line, { mode: 0o600, flush: true });
    length += Buffer.byteLength(line);
  };
}
