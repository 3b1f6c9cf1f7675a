// An input as Python that a person can read and paste. It equals what python/proofhouse_values.py builds.
import { bigintOf, bytesOf, decimalOf, floatOf, momentOf, timeOf, type Moment } from './atoms.ts';
import { joinRuns, MIN_REPEATS } from './print.ts';
import { atom, isAtom, isGroup, type Atom, type Group, type Input, type Value } from './value.ts';

/** The lines that the expressions may need before them. */
export const PYTHON_IMPORTS = ['import datetime', 'from decimal import Decimal'];

const DAY = 86_400;
/** Seconds since the epoch of the years 1 and 9999, and the longest timedelta. */
const [FIRST, LAST, LONGEST] = [-62_135_596_800, 253_402_300_799, 999_999_999 * DAY];
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\', "'": "\\'" };
const FLOATS = new Map([
  ['NaN', "float('nan')"],
  ['Infinity', "float('inf')"],
  ['-Infinity', "float('-inf')"],
  ['-0', '-0.0'],
]);
/** The mutators also make values that only JavaScript has. Each stands for one that only Python has. */
const STAND_INS = new Map([
  ['new Float64Array([NaN, -0])', "Decimal('NaN')"],
  ['new ArrayBuffer(2)', 'date(18292)'],
  ['new DataView(new ArrayBuffer(2))', 'timedelta(90, 0)'],
  ['new Uint8Array([1, 2, 3, 4]).subarray(1, 3)', 'time(45000, 0)'],
  ["new URL('https://a.example/')", 'datetime(1580428800, 0, 19800)'],
  ["Symbol('a')", "Decimal('1.5')"],
]);

const clamp = (number: number, low: number, high: number): number => Math.max(low, Math.min(high, number));
const modulo = (number: number, by: number): number => ((number % by) + by) % by;

/** ASCII only, so that no character hides or is changed by an editor. */
function quote(text: string): string {
  const escaped = text.replace(/[^ -~]|['\\]/gu, (char) => {
    const hex = (char.codePointAt(0) ?? 0).toString(16);
    const [letter, width] = hex.length > 4 ? ['U', 8] : hex.length > 2 ? ['u', 4] : ['x', 2];
    return SHORT_ESCAPES[char] ?? `\\${letter}${hex.padStart(width, '0')}`;
  });
  return `'${escaped}'`;
}

function printText(text: string, prefix = ''): string {
  return joinRuns(
    text,
    (piece) => prefix + quote(piece),
    (quoted, times) => `${quoted} * ${times}`,
  );
}

function printMoment({ type, numbers: [first = 0, fraction = 0, offset] }: Moment): string {
  const microseconds = modulo(fraction, 1e6);
  if (type === 'timedelta') {
    const total = clamp(first, -LONGEST, LONGEST);
    const parts = Object.entries({ days: Math.floor(total / DAY), seconds: modulo(total, DAY), microseconds });
    return `datetime.timedelta(${parts.flatMap(([unit, size]) => (size ? [`${unit}=${size}`] : [])).join(', ')})`;
  }
  const seconds = type === 'time' ? modulo(first, DAY) : clamp(type === 'date' ? first * DAY : first, FIRST, LAST);
  const fields = new Date(seconds * 1000).toISOString().split(/\D/, 6).map(Number);
  if (type === 'date') return `datetime.date(${fields.slice(0, 3).join(', ')})`;
  const parts: (number | string)[] = [...fields.slice(type === 'time' ? 3 : 0), microseconds];
  while (parts.at(-1) === 0) parts.pop();
  if (offset !== undefined) {
    parts.push(`tzinfo=datetime.timezone(datetime.timedelta(seconds=${clamp(offset, 1 - DAY, DAY - 1)}))`);
  }
  return `datetime.${type}(${parts.join(', ')})`;
}

function printAtom(given: Atom, hashable: boolean): string {
  const value = atom(STAND_INS.get(given.source) ?? given.source);
  const [binary, float, time, moment] = [bytesOf(value), floatOf(value), timeOf(value), momentOf(value)];
  if (binary) {
    const literal = printText(Buffer.from(binary.bytes).toString('latin1'), 'b');
    return hashable || binary.kind === 'Buffer.from' ? literal : `bytearray(${literal})`;
  }
  if (float !== undefined) return String(float).replace(/^-?\d+$/, '$&.0');
  if (time !== undefined) {
    const milliseconds = Number.isFinite(time) ? Math.trunc(time) : FIRST * 1000;
    const numbers = [Math.floor(milliseconds / 1000), modulo(milliseconds, 1000) * 1000];
    return printMoment({ type: 'datetime', numbers });
  }
  if (moment) return printMoment(moment);
  if (decimalOf(value) !== undefined) return value.source;
  return FLOATS.get(value.source) ?? bigintOf(value)?.toString() ?? 'None';
}

const tuple = (members: string[]): string => `(${members.join(', ')}${members.length === 1 ? ',' : ''})`;

/** `names` has the shared values that are already written. What is `hashable` stands in a set or a key. */
function print(value: Value, names: Map<string, string>, hashable: boolean): string {
  if (typeof value === 'string') return printText(value);
  if (typeof value === 'number') {
    // JSON writes larger numbers with an exponent, and Python reads those as floats.
    return Number.isInteger(value) && Math.abs(value) < 1e21 ? BigInt(value).toString() : String(value);
  }
  if (value === null || typeof value === 'boolean') return value === null ? 'None' : value ? 'True' : 'False';
  return isAtom(value) ? printAtom(value, hashable) : printGroup(value, names, hashable);
}

function printGroup({ kind, items }: Group, names: Map<string, string>, hashable: boolean): string {
  switch (kind) {
    case 'shared': {
      const [key, item = null] = [JSON.stringify(items), items[0]];
      if (hashable) return print(item, names, true);
      const known = names.get(key);
      if (known) return known;
      const name = `shared${names.size + 1}`;
      names.set(key, name);
      return `(${name} := ${print(item, names, false)})`;
    }
    case 'set':
    case 'frozenset': {
      const members = items.length > 0 ? `{${items.map((item) => print(item, names, true)).join(', ')}}` : '';
      return hashable || kind === 'frozenset' ? `frozenset(${members})` : members || 'set()';
    }
    case 'array':
    case 'tuple': {
      const present = items.filter((item) => !isAtom(item) || item.source !== '');
      const members = present.map((item) => print(item, names, hashable));
      const isTuple = hashable || kind === 'tuple' || present.length < items.length;
      const write = (some: string[]): string => (isTuple ? tuple(some) : `[${some.join(', ')}]`);
      const isRun = members.length >= MIN_REPEATS && new Set(members).size === 1;
      const isPlain = !present.some((item) => isGroup(item) || isAtom(item));
      return isRun && isPlain ? `${write(members.slice(0, 1))} * ${members.length}` : write(members);
    }
    case 'object':
    case 'bare':
    case 'map': {
      const pairs = items.flatMap((key, at) =>
        at % 2 === 0 ? [[print(key, names, true), print(items[at + 1] ?? null, names, hashable)]] : [],
      );
      return hashable ? tuple(pairs.map(tuple)) : `{${pairs.map((pair) => pair.join(': ')).join(', ')}}`;
    }
  }
}

export function printPython(value: Value): string {
  return print(value, new Map(), false);
}

function printArguments(input: Input): string {
  const names = new Map<string, string>();
  return input.map((value) => print(value, names, false)).join(', ');
}

/** One line, such as `round_trip({'tags': []})`. */
export function printPythonCall(name: string, input: Input): string {
  return `${name}(${printArguments(input)})`;
}

/** The `input.py` of a probe. */
export function printPythonModule(name: string, calls: Input[]): string {
  const lines = calls.map((input) => `    [${printArguments(input)}],`);
  const imports = PYTHON_IMPORTS.filter((line) => lines.some((call) => call.includes(line.split(' ').at(-1)!)));
  return [`# The arguments of each call of ${name}.`, ...imports, 'CALLS = [', ...lines, ']', ''].join('\n');
}
