// Changes to the shape of an input: members, keys, options, nesting and types.
import { atom, fromNumber, HOLE, isGroup, isRecord, sizeOf, strideOf } from '../input/value.ts';
import type { Group, Slot, Value } from '../input/value.ts';
import { atomOf } from './atoms.ts';
import { ATOMS, KEYS } from './awkward.ts';
import { MAX_LENGTH } from './dictionary.ts';
import { freshNumber, freshSize } from './numbers.ts';
import type { Source } from './source.ts';
import { freshText, plainWord, token } from './text.ts';

const array = (...items: Value[]): Group => ({ kind: 'array', items });
const object = (...items: Value[]): Group => ({ kind: 'object', items });

function freshKey(source: Source): string {
  const { random, dictionary } = source;
  const choice = random.below(10);
  if (choice < 4) return plainWord(source);
  if (choice === 4) return random.pick(KEYS);
  if (choice === 5 && dictionary.names.length > 0) return random.pick(dictionary.names);
  const keys = choice < 8 ? (choice === 6 ? source.slots : source.donor()).filter((slot) => slot.isKey) : [];
  return keys.length > 0 ? (random.pick(keys).value as string) : freshText(source);
}

function freshAtom(source: Source): Value {
  const { random } = source;
  if (random.chance(0.85)) return atom(random.pick(ATOMS));
  const whole = Math.trunc(freshNumber(source)) || 0;
  return atom(random.chance(0.5) && Number.isFinite(whole) ? `${BigInt(whole)}n` : `new Date(${whole})`);
}

function wrap(value: Value, source: Source): Group {
  const choice = source.random.below(20);
  if (choice < 6) return array(value);
  if (choice < 9)
    return source.random.chance(0.5) ? array(value, plainValue(source)) : array(plainValue(source), value);
  if (choice < 17) return object(freshKey(source), value);
  if (choice === 17) return { kind: 'set', items: [value] };
  return { kind: 'map', items: choice === 18 ? [plainValue(source), value] : [value, plainValue(source)] };
}

function plainValue(source: Source): Value {
  return source.random.chance(0.6) ? plainWord(source) : source.random.between(0, 3);
}

const FRESH: [number, (source: Source) => Value][] = [
  [6, freshText],
  [2, plainValue],
  [4, (source) => fromNumber(freshNumber(source))],
  [2, ({ random }) => random.chance(0.5)],
  [2, () => null],
  [4, freshAtom],
  [3, ({ random }) => (random.chance(0.5) ? array() : object())],
  [0.5, ({ random }) => ({ kind: random.pick(['set', 'map', 'bare'] as const), items: [] })],
  [4, (source) => wrap(freshValue(source), source)],
  [3, (source) => source.random.pick(source.donor()).value],
  [2, (source) => source.random.pick(source.slots).value],
];

function freshValue(source: Source): Value {
  return source.random.weighted(FRESH)[1](source);
}

/** A value for an option or a field: one that the source pairs with its name, or else a likely one. */
export function settingFor(name: string, source: Source): Value {
  const { random, dictionary } = source;
  const types = dictionary.typesOf.get(name);
  const typed = types && random.chance(0.6) ? atomOf(random.pick(types), source) : undefined;
  if (typed) return typed;
  const known = dictionary.valuesOf.get(name);
  if (known && random.chance(0.7)) {
    const value = random.pick(known);
    if (typeof value === 'boolean') return random.chance(0.8) ? !value : value;
    if (random.chance(0.5)) return value;
    return typeof value === 'number' ? fromNumber(freshNumber(source)) : token(source);
  }
  const choice = random.below(10);
  if (choice < 6) return choice < 4;
  return choice === 6 ? random.between(0, 12) : choice === 7 ? token(source) : freshValue(source);
}

function withMember(group: Group, member: Value[], { random }: Source): Group {
  const { kind, items } = group;
  const existing = isRecord(group) ? items.findIndex((item, at) => at % 2 === 0 && item === member[0]) : -1;
  if (existing >= 0) return { kind, items: items.toSpliced(existing, 2, ...member) };
  const at = random.chance(0.5) ? items.length : random.below(items.length / member.length + 1) * member.length;
  return { kind, items: items.toSpliced(at, 0, ...member) };
}

function memberOf(group: Group, { random }: Source): Value[] {
  const stride = strideOf(group);
  const at = random.below(group.items.length / stride) * stride;
  return group.items.slice(at, at + stride);
}

function addFresh(group: Group, source: Source): Group {
  const value = freshValue(source);
  if (strideOf(group) === 1) return withMember(group, [value], source);
  return withMember(group, [isRecord(group) ? freshKey(source) : freshValue(source), value], source);
}

/** A sibling's twin fits the law's domain more often than anything fresh. */
function addTwin(group: Group, source: Source): Group {
  const member = memberOf(group, source);
  if (member.length === 0) return addFresh(group, source);
  const [first] = member;
  if (member.length === 2) {
    const near = typeof first === 'string' && source.random.chance(0.25);
    member[0] = near ? first + token(source) + source.random.pick(['', 'a', '0']) : freshKey(source);
  }
  return withMember(group, member, source);
}

function addBorrowed(group: Group, source: Source): Group {
  const others = source.donor().flatMap(({ value }) => (isGroup(value) && value.kind === group.kind ? [value] : []));
  const member = others.length > 0 ? memberOf(source.random.pick(others), source) : [];
  return member.length > 0 ? withMember(group, member, source) : addFresh(group, source);
}

/** Bugs between options show only when several are set at once. */
function mixOptions(group: Group, source: Source): Group {
  const { random } = source;
  if (!isRecord(group)) return addTwin(group, source);
  const items = group.items.map((item) => (typeof item === 'boolean' ? random.chance(0.6) : item));
  let mixed: Group = { kind: group.kind, items };
  for (let left = random.below(5); left > 0; left--) mixed = addBorrowed(mixed, source);
  return mixed;
}

export function addOption(group: Group, source: Source): Group {
  const { random, dictionary } = source;
  const names = dictionary.options.length > 0 && random.chance(0.75) ? dictionary.options : dictionary.names;
  if (!isRecord(group) || names.length === 0) return addTwin(group, source);
  const name = random.pick(names);
  return withMember(group, [name, settingFor(name, source)], source);
}

function remove(group: Group, { random }: Source): Group {
  const stride = strideOf(group);
  const at = random.below(group.items.length / stride) * stride;
  return { kind: group.kind, items: group.items.toSpliced(at, stride * (random.chance(0.8) ? 1 : random.few(8))) };
}

function move(group: Group, source: Source): Group {
  const stride = strideOf(group);
  const items = [...group.items];
  const member = items.splice(source.random.below(items.length / stride) * stride, stride);
  return member.length > 0 ? withMember({ kind: group.kind, items }, member, source) : group;
}

function grow(group: Group, source: Source): Group {
  const { random } = source;
  const stride = strideOf(group);
  const filler = memberOf(group, source).at(-1) ?? 1;
  const wanted = random.chance(0.5) ? random.between(3, 12) : freshSize(source);
  const size = Math.min(wanted, Math.floor(MAX_LENGTH / (4 + sizeOf([filler]))));
  const counting = random.chance(0.4);
  const items = group.items.slice(0, size * stride);
  for (let at = items.length / stride; at < size; at++) {
    const letters = at.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[Number(digit)]!);
    if (stride === 2) items.push(letters);
    items.push(counting && typeof filler === 'number' ? at : counting && typeof filler === 'string' ? letters : filler);
  }
  return { kind: group.kind, items };
}

function share(group: Group, source: Source): Group {
  const member = memberOf(group, source).at(-1) ?? null;
  const shared: Group = { kind: 'shared', items: [typeof member === 'object' && member ? member : freshValue(source)] };
  const twice = strideOf(group) === 2 ? ['a', shared, 'b', shared] : [shared, shared];
  return { kind: group.kind, items: [...group.items, ...twice] };
}

function convert({ kind, items }: Group, { random }: Source): Group {
  if (kind === 'object') return { kind: random.chance(0.5) ? 'bare' : 'map', items };
  if (kind !== 'array') return array(...items);
  return random.chance(0.5) ? { kind: 'set', items } : object(...items.flatMap((item, at) => [String(at), item]));
}

export const GROUP_CHANGES: [weight: number, name: string, change: (group: Group, source: Source) => Value][] = [
  [10, 'add fresh', addFresh],
  [10, 'add twin', addTwin],
  [10, 'add borrowed', addBorrowed],
  [14, 'add option', addOption],
  [8, 'mix options', mixOptions],
  [8, 'remove', remove],
  [2, 'empty', ({ kind }) => ({ kind, items: [] })],
  [3, 'move', move],
  [2, 'grow', grow],
  [
    1.5,
    'hole',
    (group, source) => (group.kind === 'array' ? withMember(group, [HOLE], source) : remove(group, source)),
  ],
  [1, 'share', share],
  [1.5, 'convert', convert],
  [2, 'unwrap', (group, source) => memberOf(group, source).at(-1) ?? null],
];

function nest(value: Value, source: Source): Value {
  const { kind, items } = source.random.chance(0.5) ? array() : object(plainWord(source));
  let nested = value;
  for (let depth = Math.min(freshSize(source), source.random.between(2, 110)); depth > 0; depth--) {
    nested = { kind, items: [...items, nested] };
  }
  return nested;
}

/** For a slot of any type but a key. */
export const VALUE_CHANGES: [weight: number, name: string, change: (slot: Slot, source: Source) => Value][] = [
  [12, 'fresh value', (_, source) => freshValue(source)],
  [5, 'wrap', ({ value }, source) => wrap(value, source)],
  [1, 'pair', ({ value }) => array(value, value)],
  [0.3, 'nest', ({ value }, source) => nest(value, source)],
  [1, 'as text', ({ value }) => (typeof value === 'object' ? 'null' : String(value))],
  [3, 'borrow', (_, source) => source.random.pick(source.donor()).value],
];
