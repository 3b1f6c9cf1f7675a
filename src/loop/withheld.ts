// A journal holds no secret. Each is replaced by a mark, and its value is kept beside the signing key, so that a run resumes exactly.
import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseConfig } from '../config/config.ts';
import { secretsOf } from '../config/secrets.ts';
import { MachineError, unlessMistaken } from '../core/errors.ts';
import { readIfPresent, storedJson, writeAtomic } from '../core/files.ts';
import { home } from '../core/home.ts';
import { maskSecrets } from '../core/secrets.ts';
import type { JournalEntry } from './events.ts';

const MARK = /\[secret [0-9a-f]{16}\]/g;

interface Withheld {
  format: 1;
  /** The config's secrets, which are masked wherever they turn up. */
  known: string[];
  /** By mark. */
  values: Record<string, string>;
}

export const withheldFile = (runDir: string): string => join(home().keys, 'runs', `${basename(runDir)}.json`);

function readWithheld(runDir: string): Withheld | undefined {
  try {
    return JSON.parse(String(readIfPresent(withheldFile(runDir)))) as Withheld;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Gives the function that makes a journal's line of an entry. A value is on disk before a line that refers to it. */
export function lineWriter(runDir: string): (entry: JournalEntry) => string {
  const kept = readWithheld(runDir) ?? { format: 1, known: [], values: {} };
  const marks = new Map(Object.entries(kept.values).map(([mark, value]) => [value, mark]));
  return (entry) => {
    const config = configIn(entry);
    const parsed = config === undefined ? undefined : unlessMistaken(() => parseConfig(Buffer.from(config)));
    if (parsed && entry.type === 'started') kept.known = secretsOf({ root: entry.start.root, config: parsed });
    // An agent's variables are the user's real ones, whatever they are called.
    const isPrivate =
      parsed && (kept.known.length > 0 || Object.values(parsed.agents).some(({ env }) => Object.keys(env).length > 0));
    let withheld = false;
    const markOf = (value: string): string => {
      const mark = marks.get(value) ?? `[secret ${randomBytes(8).toString('hex')}]`;
      marks.set(value, mark);
      kept.values[mark] = value;
      withheld = true;
      return mark;
    };
    const line = JSON.stringify(entry, (key, value: unknown) => {
      if (typeof value !== 'string' || LOOKED_UP.has(key)) return value;
      return isPrivate && value === config ? markOf(value) : maskSecrets(value, kept.known, markOf);
    });
    if (!withheld) return line;
    mkdirSync(dirname(withheldFile(runDir)), { recursive: true, mode: 0o700 });
    writeAtomic(withheldFile(runDir), storedJson(kept), 0o600);
    return `${line.slice(0, -1)},"withheld":true}`;
  };
}

/** Runs and their versions are found by these fields, in the journal's text. */
const LOOKED_UP = new Set(['root', 'version']);

function configIn(entry: JournalEntry): string | undefined {
  const cast = entry.type === 'started' ? entry.start : entry.type === 'resumed' ? entry.cast : undefined;
  return (cast?.setting as { config?: string } | undefined)?.config;
}

/** The entries as they were before they were written. */
export function withSecrets(runDir: string, entries: (JournalEntry & { withheld?: boolean })[]): JournalEntry[] {
  if (!entries.some(({ withheld }) => withheld)) return entries;
  const values = readWithheld(runDir)?.values;
  if (!values)
    throw new MachineError(
      'bad-journal',
      `This run's secrets were kept in ${withheldFile(runDir)}, which is missing or damaged.`,
      'Start a new run. Your files are as they were.',
    );
  const restore = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replace(MARK, (mark) => values[mark] ?? mark) : value;
  return entries.map(
    ({ withheld, ...entry }) => (withheld ? JSON.parse(JSON.stringify(entry), restore) : entry) as JournalEntry,
  );
}
