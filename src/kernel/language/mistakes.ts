import { suggest } from '../../config/schema-errors.ts';
import { UsageError } from '../../core/errors.ts';
import { grouped } from '../../core/text.ts';

/** Each is far above any rule book that a person wrote, and low enough to load and compile in seconds. */
const LIMITS = {
  'entries in one map or list': 2048,
  'members in a set': 256,
  'members in all sets': 2048,
  'values in a range': 2 ** 31,
  'cells of state': 4096,
  'first states': 4096,
  'kinds of coalition': 1000,
  'possible moves': 20_000,
  'levels of nesting': 400,
  'operations, once every define is written out': 300_000,
  'operations, once every define, quantifier and move is written out': 2_000_000,
};

export function mistake(where: string, message: string, hint?: string): UsageError {
  return new UsageError('bad-kernel', `${where}: ${message}`, hint);
}

export function checkLimit(what: keyof typeof LIMITS, amount: number, where: string): void {
  if (amount <= LIMITS[what]) return;
  throw new UsageError(
    'too-large',
    `${where}: this is too large: it passes the limit of ${grouped(LIMITS[what])} ${what}.`,
    'Model fewer actors or smaller ranges.',
  );
}

export function lookUp<T>(known: ReadonlyMap<string, T>, what: string, name: string, where: string): T {
  const found = known.get(name);
  if (found === undefined) throw mistake(where, `there is no ${what} named "${name}".${suggest(name, known.keys())}`);
  return found;
}
