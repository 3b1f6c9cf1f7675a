import { distance } from 'fastest-levenshtein';
import type * as z from 'zod';
import { UsageError } from '../core/errors.ts';

export type KeyPath = readonly PropertyKey[];

export interface SchemaFault {
  path: KeyPath;
  message: string;
  /** The fault lies in the last key of the path, not in its value. */
  atKey?: boolean;
}

/** ` Did you mean "x"?`, or nothing when no name is near. */
export function suggest(word: string, names: Iterable<string>): string {
  const near = [...names]
    .map((name) => ({ name, cost: distance(word.toLowerCase(), name.toLowerCase()) }))
    .filter(({ cost }) => cost <= Math.max(2, word.length / 3) && cost < word.length)
    .toSorted((a, b) => a.cost - b.cost)[0];
  return near ? ` Did you mean "${near.name}"?` : '';
}

/** `steps[0].expect`. */
export function showPath(path: KeyPath): string {
  // Quotes show a key that is empty, or that holds a line end or a space that cannot be seen.
  const shown = (key: string): string => (/^$|^ | $|[^\S ]/.test(key) ? JSON.stringify(key) : key);
  return path
    .map((key, at) => (typeof key === 'number' ? `[${key}]` : `${at ? '.' : ''}${shown(String(key).slice(0, 200))}`))
    .join('');
}

/** Checks a value against a schema, with faults worded for the person who wrote it. */
export function checkValue<T>(schema: z.ZodType<T>, value: unknown): { value: T } | { faults: SchemaFault[] } {
  try {
    const result = schema.safeParse(value, { error: wording });
    return result.success ? { value: result.data } : { faults: faultsOf(result.error.issues, []) };
  } catch (error) {
    // A value that came through no file has met no limit on nesting, and can use up the stack.
    if (error instanceof RangeError) return { faults: [{ path: [], message: 'is too large or nested too deeply.' }] };
    throw error;
  }
}

/** A value that came from no file, typed, or an error that names each fault by its path. */
export function checkData<T>(value: unknown, schema: z.ZodType<T>): T {
  const checked = checkValue(schema, value);
  if ('value' in checked) return checked.value;
  throw new UsageError(
    'bad-document',
    checked.faults.map(({ path, message }) => `${showPath(path) || 'It'} ${message}`).join('\n'),
  );
}

const KINDS: Record<string, string> = {
  object: 'a map',
  record: 'a map',
  array: 'a list',
  tuple: 'a list',
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
};

function kindOf(value: unknown): string {
  if (value === null) return 'nothing';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' ? 'text' : JSON.stringify(value);
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined && issue.code !== 'custom') return 'is missing.';
  switch (issue.code) {
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
      const help = (key: string): string => suggest(key, known) || ` The keys here are ${known.join(', ')}.`;
      return issue.keys.map((key) => `is not a known key.${help(key)}`).join('\n');
    }
    case 'invalid_type':
      return `should be ${KINDS[issue.expected] ?? issue.expected}, but is ${kindOf(issue.input)}.${retyping(issue.expected, issue.input)}`;
    case 'too_small':
      if (['string', 'array'].includes(issue.origin) && issue.minimum === 1) return 'should not be empty.';
      return `should ${bound(issue.origin, issue.inclusive === false ? 'above' : 'at least', issue.minimum)}.`;
    case 'too_big':
      return `should ${bound(issue.origin, issue.inclusive === false ? 'below' : 'at most', issue.maximum)}.`;
    case 'invalid_value': {
      const values = issue.values.map(String);
      const near = typeof issue.input === 'string' ? suggest(issue.input, values) : '';
      return `should be ${values.length > 1 ? 'one of ' : ''}${values.join(', ')}.${near}`;
    }
    default:
      return undefined;
  }
}

/** The usual slip behind a value of the wrong kind. */
function retyping(expected: string, input: unknown): string {
  if (expected === 'string') return typeof input === 'object' ? '' : ' Put it in quotes.';
  if (typeof input !== 'string') return '';
  if (expected === 'array') return ' Put it in [ ], or on a line that starts with "- ".';
  if (/^[\w-]+:\S/.test(input) && KINDS[expected] === 'a map') return ' Put a space after the colon.';
  return /^(true|false|-?[\d.]+)$/.test(input) && KINDS[expected] !== 'a map' ? ' Take the quotes off.' : '';
}

function bound(origin: string, relation: string, limit: number | bigint): string {
  const unit = { string: 'characters', array: 'entries' }[origin];
  return unit ? `have ${relation} ${limit} ${unit}` : `be ${relation} ${limit}`;
}

function faultsOf(issues: readonly z.core.$ZodIssue[], prefix: KeyPath): SchemaFault[] {
  const faults = issues.flatMap((issue): SchemaFault[] => {
    const path = [...prefix, ...issue.path];
    if (issue.code === 'unrecognized_keys') {
      const messages = issue.message.split('\n');
      return issue.keys.map((key, at) => ({
        path: [...path, key],
        message: messages[at] ?? issue.message,
        atKey: true,
      }));
    }
    if (issue.code === 'invalid_key') return faultsOf(issue.issues, path).map((fault) => ({ ...fault, atKey: true }));
    if (issue.code === 'invalid_union' && issue.errors.length > 0) return nearestBranch(issue.errors, path);
    return [{ path, message: issue.message }];
  });
  // A misspelled key usually causes the other faults, so it comes first.
  return faults.toSorted((a, b) => Number(b.atKey ?? false) - Number(a.atKey ?? false));
}

/** Of a union's branches, reports the one that the writer most likely meant. */
function nearestBranch(branches: z.core.$ZodIssue[][], path: KeyPath): SchemaFault[] {
  const wrongKind = (issues: z.core.$ZodIssue[]): boolean =>
    issues.some((issue) => issue.code === 'invalid_type' && issue.path.length === 0);
  const fitting = branches.filter((issues) => !wrongKind(issues));
  return (fitting.length > 0 ? fitting : branches)
    .map((issues) => faultsOf(issues, path))
    .reduce((best, faults) => (weightOf(faults) < weightOf(best) ? faults : best));
}

/** A branch that has a key much like the unknown one is likelier than one that has none. */
function weightOf(faults: SchemaFault[]): number {
  return faults.length - Number(faults.some(({ atKey, message }) => atKey && message.includes('Did you mean'))) / 2;
}
