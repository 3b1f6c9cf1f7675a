// What "simpler" means, and the candidates that shrinking tries.
//
// Simpler is a lower `complexity`: fewer members and characters, then more ordinary ones. Shrinking moves toward
// 'a' and 1, not toward '', [] and 0: those are edge cases with bugs of their own, and a failure would drift to them.
import {
  bigintAtom,
  bigintOf,
  bytesAtom,
  bytesOf,
  decimalAtom,
  decimalOf,
  floatAtom,
  floatOf,
  momentAtom,
  momentOf,
} from './atoms.ts';
import { familyOf } from './ingredients.ts';
import { atom, isAtom, isGroup, replaceAt, slotsOf, strideOf } from './value.ts';
import type { Atom, Group, Input, Slot, Value } from './value.ts';

/** Tried in place of any other character, in this order. */
const PLAIN_CHARS = ['a', 'b', '1', '0', '2', 'A', '-', ' ', 'é', '中', '😀'];
const PLAIN_ATOMS = [
  'undefined',
  '1n',
  'new Date(1000)',
  '/a/',
  'new Uint8Array([1])',
  'Buffer.from([97])',
  "new Error('a')",
];
/** How many places of a long text or list each size of cut is tried at. */
const MAX_PLACES = 40;

function charCost(char: string): number {
  const plain = PLAIN_CHARS.indexOf(char);
  return 2 + (plain >= 0 ? plain / 16 : 0.75 + Math.log2(2 + (char.codePointAt(0) ?? 0)) / 100);
}

function numberCost(number: number): number {
  const magnitude = number === 0 ? 1.5 : Math.abs(Math.log2(Math.abs(number))) + 1;
  const decimals = Number.isInteger(number) ? 0 : String(Math.abs(number)).length;
  // These are written with an exponent, and a rounder one is hardly smaller.
  const digits = Math.abs(number) >= 1e21 ? String(number).length / 1000 : 0;
  return 3 + (1 - 1 / magnitude) / 2 + decimals / 4 + digits + (number < 0 ? 0.5 : 0);
}

export function complexity(items: Value[]): number {
  let total = 0;
  for (const value of items) {
    if (typeof value === 'string') {
      total += value === '' ? 3.4 : 1;
      for (const char of value) total += charCost(char);
    } else if (typeof value === 'number') total += 0.01 + numberCost(value);
    else if (isAtom(value)) total += PLAIN_ATOMS.includes(value.source) ? 5 : 6 + value.source.length / 100;
    else if (isGroup(value))
      total += (value.kind === 'array' || value.kind === 'object' ? 5 : 6) + complexity(value.items);
    else total += value === null ? 4 : 3.5;
  }
  return total;
}

/** Ranges to cut from a sequence, longest first. None covers all of it. */
export function* cuts(length: number): Generator<[start: number, end: number]> {
  for (let size = length >> 1; size >= 1; size = size <= 4 ? size - 1 : size >> 1) {
    const step = Math.max(size > 4 ? size : 1, Math.floor(length / MAX_PLACES));
    for (let end = length; end >= size; end -= step) yield [end - size, end];
    if ((length - size) % step !== 0) yield [0, size];
  }
}

function* simplerTexts(text: string): Generator<string> {
  const chars = Array.from(text);
  yield 'a';
  if (chars.length <= 1) yield 'b';
  else yield 'a'.repeat(text.length);
  for (const [start, end] of cuts(chars.length)) yield chars.toSpliced(start, end - start).join('');
  if (chars.length > 8) {
    for (const [start, end] of cuts(chars.length)) yield [...chars].fill('a', start, end).join('');
  }
  for (const { 0: word, index } of [...text.matchAll(/[a-z]{2,}|\d{2,}/gi)].slice(0, MAX_PLACES)) {
    for (const plain of /\d/.test(word) ? '12' : 'a')
      yield text.slice(0, index) + plain + text.slice(index + word.length);
  }
  // Quotes and brackets go only in pairs.
  if (chars.length <= 16) {
    for (let first = 0; first < chars.length; first++) {
      if (!`"'([{<`.includes(chars[first]!)) continue;
      for (let last = first + 2; last < chars.length; last++) {
        if (`"')]}>`.includes(chars[last]!)) yield chars.toSpliced(last, 1).toSpliced(first, 1).join('');
      }
    }
  }
  for (const char of [...new Set(chars)].slice(0, MAX_PLACES)) {
    for (const plain of plainerChars(char)) yield text.replaceAll(char, plain);
  }
  if (chars.length > MAX_PLACES) return;
  for (const [at, char] of chars.entries()) {
    for (const plain of plainerChars(char)) yield chars.with(at, plain).join('');
  }
}

/** A sign or a space stands in only for its like, for it has a meaning of its own to most code. */
function plainerChars(char: string): string[] {
  if (/\d/.test(char)) return ['a', '1', '0', '2'];
  if (/[A-Z]/.test(char)) return ['a', 'A'];
  if (/[a-z]/.test(char)) return ['a', 'b'];
  return ['a', /\s/.test(char) ? ' ' : '-', ...(char > '\x7f' ? ['é', '中', '😀'] : [])];
}

function* simplerNumbers(number: number): Generator<number> {
  yield* [1, 2, Math.abs(number), Math.trunc(number) || 1, Math.sign(number) / 2];
  for (let digits = 1; digits < 16; digits += digits < 4 ? 1 : 4) yield Number(number.toPrecision(digits));
  if (Math.abs(number) < 1) yield Number((number * 10).toPrecision(15));
  if (Math.abs(number) > 1e6) yield Math.sign(number) * 10 ** Math.floor(Math.log10(Math.abs(number)) * 0.75);
  if (Math.abs(number) > 1e22) return;
  for (let step = Math.trunc(number / 2); step !== 0; step = Math.trunc(step / 2)) {
    yield Number.isInteger(number) ? number - step : Number((number - step).toPrecision(15));
  }
}

function* simplerGroups(group: Group, isArgument: boolean): Generator<Value> {
  const { kind, items } = group;
  const stride = strideOf(group);
  if (isArgument && kind === 'object') yield { kind, items: [] };
  if (items.length <= MAX_PLACES) yield* items.filter((_, at) => at % stride === stride - 1);
  for (const [start, end] of cuts(items.length / stride)) {
    yield { kind, items: items.toSpliced(start * stride, (end - start) * stride) };
  }
  if (kind === 'set' || kind === 'tuple' || kind === 'frozenset') yield { kind: 'array', items };
  if (kind === 'bare') yield { kind: 'object', items };
  if (stride === 1 && items.length > 3) for (const plain of ['a', 1]) yield { kind, items: items.map(() => plain) };
}

function* simplerAtoms(value: Atom): Generator<Atom> {
  const [big, binary] = [bigintOf(value), bytesOf(value)];
  if (big !== undefined) yield* [-big, 2n ** 53n + 1n, big / 10n ** 10n, big / 10n].map(bigintAtom);
  const [float, decimal, moment] = [floatOf(value), Number(decimalOf(value)), momentOf(value)];
  if (float !== undefined) yield* [...simplerNumbers(float)].map(floatAtom);
  if (Number.isFinite(decimal)) yield* [...simplerNumbers(decimal)].map((number) => decimalAtom(String(number)));
  for (const [at, number] of moment?.numbers.entries() ?? []) {
    for (const simpler of [0, ...simplerNumbers(number)].filter(Number.isSafeInteger)) {
      yield momentAtom({ type: moment!.type, numbers: moment!.numbers.with(at, simpler) });
    }
  }
  if (!binary) return;
  const { kind, bytes } = binary;
  for (const [start, end] of cuts(bytes.length)) yield bytesAtom(kind, bytes.toSpliced(start, end - start));
  if (bytes.length <= MAX_PLACES) for (const at of bytes.keys()) yield bytesAtom(kind, bytes.with(at, 1));
}

function* simplerValues({ value, isKey, parent, path }: Slot): Generator<Value> {
  // After the first argument a flag is likely an option, which reads better as `true` than as 1.
  if (typeof value === 'boolean' && path[0] !== 0) return;
  if (typeof value === 'string') {
    yield* simplerTexts(value);
    if (!isKey) yield 1;
    return;
  }
  yield* ['a', 1];
  if (typeof value === 'number') yield* [...simplerNumbers(value)].filter((number) => !Object.is(number, -0));
  else if (isGroup(value)) yield* simplerGroups(value, parent === undefined);
  else if (isAtom(value)) {
    yield* PLAIN_ATOMS.filter((plain) => value.source === '' || familyOf(plain) === familyOf(value.source)).map(atom);
    yield* simplerAtoms(value);
  }
}

/** Changes in several places at once, for failures that need two values to stay equal. */
function* jointCandidates(input: Input, slots: Slot[]): Generator<Input> {
  const places = new Map<string, Slot[]>();
  for (const slot of slots) {
    const key = JSON.stringify(slot.value);
    places.set(key, [...(places.get(key) ?? []), slot]);
  }
  for (const equals of places.values()) {
    const [first] = equals;
    if (!first || equals.length < 2) continue;
    const isShared = isGroup(first.value) && first.value.kind === 'shared';
    const values = isShared
      ? [...candidatesFor((first.value as Group).items)].map((items): Value => ({ kind: 'shared', items }))
      : simplerValues({ ...first, isKey: equals.some((slot) => slot.isKey) });
    for (const value of values) yield equals.reduce((changed, { path }) => replaceAt(changed, path, value), input);
  }
}

/** Inputs that may be simpler, the boldest changes first. */
export function* candidatesFor(input: Input): Generator<Input> {
  const slots = slotsOf(input);
  for (const slot of slots) {
    for (const value of simplerValues(slot)) yield replaceAt(input, slot.path, value);
  }
  if (slots.length <= MAX_PLACES) yield* jointCandidates(input, slots);
}
