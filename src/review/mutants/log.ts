// What the runtime of the mutants notes during a run. The project's code can write here too, so nothing is taken on trust.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

const MAX_BYTES = 32 * 2 ** 20;

export interface Log {
  /** By mutant: the tests, files or folders in which it was reached. */
  hits: Map<number, Set<string>>;
  /** By mutant: how its replays ended. */
  replays: Map<number, Set<string>>;
  /** The replays that have not ended, each with the line on which it began. */
  open: { id: number; at: number }[];
  /** A log that is too long to read says nothing of what was not reached. */
  isWhole: boolean;
}

export function readLog(path: string): Log {
  const file = openSync(path, 'r');
  try {
    const { size } = fstatSync(file);
    const bytes = Buffer.alloc(Math.min(size, MAX_BYTES));
    return { ...parse(bytes.toString('utf8', 0, readSync(file, bytes))), isWhole: size <= MAX_BYTES };
  } finally {
    closeSync(file);
  }
}

function parse(text: string): Omit<Log, 'isWhole'> {
  const log: Omit<Log, 'isWhole'> = { hits: new Map(), replays: new Map(), open: [] };
  const add = (map: Log['hits'], id: number, word: string): void =>
    void map.set(id, (map.get(id) ?? new Set<string>()).add(word));
  for (const { 1: kind, 2: number, 3: rest = '', index } of text.matchAll(/^(hit|try|end) (\d+) ?(.*)$/gm)) {
    const id = Number(number);
    if (kind === 'hit') add(log.hits, id, rest);
    if (kind === 'try') log.open.push({ id, at: index });
    if (kind !== 'end') continue;
    add(log.replays, id, rest.split(' ')[0] ?? '');
    const begun = log.open.findIndex((one) => one.id === id);
    if (begun >= 0) log.open.splice(begun, 1);
  }
  return log;
}
