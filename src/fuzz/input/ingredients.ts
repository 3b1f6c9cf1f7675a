// What is unusual about an input. Once it is shrunk, that is what its failure needs, and so a name for the cause.
import { isAtom, isGroup, isRecord, type Input, type Value } from './value.ts';

const LONG_TEXT = 9;
const LONG_LIST = 4;
const DEEP = 4;

const CLASSES: [RegExp, string][] = [
  [/[\u0085\u2028\u2029]/, 'line break'],
  [/\s/, 'space'],
  [/\p{Cc}/u, 'control'],
  [/\p{Cs}/u, 'surrogate'],
  [/\p{M}/u, 'mark'],
  [/\p{Cf}/u, 'format'],
  [/[\u{10000}-\u{10ffff}]/u, 'astral'],
  [/\p{L}/u, 'letter'],
];

/** Characters that code tends to treat alike share a class. Each ASCII sign is a class of its own. */
function classOf(char: string): string {
  if (/[0-9]/.test(char)) return 'digit';
  if (/[A-Z]/.test(char)) return 'capital';
  if (/[ -~\0\t\n\r]/.test(char)) return char;
  return CLASSES.find(([pattern]) => pattern.test(char))?.[1] ?? 'symbol';
}
const ASCII_CLASSES = Array.from({ length: 128 }, (_, code) => classOf(String.fromCharCode(code)));

function addText(text: string, place: string, found: Set<string>): void {
  if (text === '') found.add(`${place} empty`);
  if (text.length >= LONG_TEXT) found.add(`${place} long`);
  const sample = text.length > 400 ? text.slice(0, 200) + text.slice(-200) : text;
  for (const [piece] of sample.matchAll(/[a-z]+|./gsu)) {
    if (piece[0]! < 'a' || piece[0]! > 'z')
      found.add(`${place} ${ASCII_CLASSES[piece.charCodeAt(0)] ?? classOf(piece)}`);
    // Shrinking turns letters that do not matter into a and b.
    else if (/[c-z]/.test(piece)) found.add(`${place} word ${piece}`);
  }
}

function addNumber(number: number, place: string, found: Set<string>): void {
  if (number === 0) found.add(`${place} zero`);
  if (number < 0) found.add(`${place} negative`);
  if (!Number.isInteger(number)) found.add(`${place} fraction`);
  if (number !== 0 && Math.abs(number) < 1e-6) found.add(`${place} tiny`);
  if (Math.abs(number) >= 2 ** 31) found.add(`${place} large`);
  if (Math.abs(number) >= 2 ** 53) found.add(`${place} unsafe`);
}

/** `Date` for `new Date(5)`, `n` for `5n`. */
export function familyOf(source: string): string {
  if (/^-?\d+n$/.test(source)) return 'n';
  return source.startsWith('/') ? 'RegExp' : (/^(?:new )?(\w+)[.(]/.exec(source)?.[1] ?? source);
}

/** Whether an ingredient is only the type of a value or of its container. */
export function isAboutShape(ingredient: string): boolean {
  return /^\d+ (\S* value|null|boolean|(empty )?(array|set|object|bare|map|shared|tuple|frozenset))$/.test(ingredient);
}

export function ingredientsOf(input: Input): Set<string> {
  const found = new Set<string>();
  const visit = (value: Value, place: string, depth: number): void => {
    if (typeof value === 'string') addText(value, place, found);
    else if (typeof value === 'number') addNumber(value, place, found);
    else if (isAtom(value)) found.add(`${place} ${familyOf(value.source)} value`);
    else if (!isGroup(value)) found.add(`${place} ${value === null ? 'null' : 'boolean'}`);
    else {
      if (depth > 0 || value.kind !== 'object') found.add(`${place} ${value.kind}`);
      if (value.items.length === 0 && (depth > 0 || value.kind !== 'object')) found.add(`${place} empty ${value.kind}`);
      if (value.items.length >= LONG_LIST * (isRecord(value) ? 2 : 1)) found.add(`${place} many`);
      if (depth >= DEEP) found.add(`${place} deep`);
      for (const [index, item] of value.items.entries()) {
        visit(item, isRecord(value) && index % 2 === 0 ? `${place} key` : place, depth + 1);
      }
    }
  };
  for (const [index, value] of input.entries()) visit(value, String(index), 0);
  return found;
}
