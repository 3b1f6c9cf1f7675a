// Chooses how one place of an input is changed.
import { fromNumber, isAtom, isGroup, isRecord, strideOf, type Slot, type Value } from '../input/value.ts';
import { changeAtom } from './atoms.ts';
import { MAX_LENGTH } from './dictionary.ts';
import { changeNumber } from './numbers.ts';
import type { Source } from './source.ts';
import { addOption, GROUP_CHANGES, settingFor, VALUE_CHANGES } from './structure.ts';
import { TEXT_CHANGES, token } from './text.ts';

type Change = [name: string, make: () => Value | undefined];

export function optionChange({ value }: Slot, source: Source): Change {
  return [
    'option',
    () => (isGroup(value) && isRecord(value) ? addOption(value, source) : { kind: 'object', items: [] }),
  ];
}

export function anyChange(slot: Slot, source: Source): Change {
  const { random } = source;
  const { value, parent, path, isKey } = slot;
  if (source.trace.pairs.length > 0 && random.chance(0.12)) return ['compared', () => asCompared(value, source)];
  if (source.dictionary.positions.length > 0 && random.chance(0.06))
    return ['position', () => atPosition(value, source)];
  if (!isKey) {
    const name = parent && isRecord(parent) ? (parent.items[path.at(-1)! - 1] as string) : undefined;
    if (name && (source.dictionary.valuesOf.has(name) || source.dictionary.typesOf.has(name)) && random.chance(0.2)) {
      return ['setting', () => settingFor(name, source)];
    }
    if (typeof value === 'boolean' && random.chance(0.7)) return ['flip', () => !value];
    if (typeof value === 'number' && random.chance(0.7)) {
      return ['number', () => fromNumber(changeNumber(value, source))];
    }
    if (isAtom(value) && random.chance(0.6)) return ['inside', () => changeAtom(value, source)];
    if (isGroup(value) && value.kind !== 'shared' && random.chance(0.85)) {
      const [, change, make] = random.weighted(GROUP_CHANGES);
      return [`${value.kind} ${change}`, () => make(value, source)];
    }
    if (typeof value !== 'string' || random.chance(0.2)) {
      const [, change, make] = random.weighted(VALUE_CHANGES);
      return [change, () => make(slot, source)];
    }
  }
  const [, change, make] = random.weighted(TEXT_CHANGES);
  return [change, () => make(value as string, source)];
}

/** Where the target compared a part of this value with something else, puts that in its place. */
function asCompared(value: Value, { random, trace }: Source): Value | undefined {
  for (let tries = 0; tries < 8; tries++) {
    const pair = random.pick(trace.pairs);
    const [seen, wanted] = random.chance(0.7) ? pair : [pair[1], pair[0]];
    const beside = typeof wanted === 'number' ? wanted + random.pick([0, 0, 1, -1]) : 0;
    const isSize = typeof wanted === 'number' && Number.isInteger(beside) && beside >= 0 && beside < MAX_LENGTH;
    if (typeof value === 'number' && typeof seen === 'number' && typeof wanted === 'number') {
      // The code may have added to the value, or scaled it, before it compared.
      if (value === seen || random.chance(0.2)) return fromNumber(value + beside - seen);
      if (random.chance(0.1)) return fromNumber(Math.round((value * beside) / seen));
    } else if (isGroup(value) && strideOf(value) === 1 && value.kind !== 'shared') {
      const { kind, items } = value;
      if (items.length !== seen || !isSize || !random.chance(200 / beside)) continue;
      return { kind, items: Array.from({ length: beside }, (_, at) => items[at % items.length] ?? 1) };
    } else if (typeof value === 'string') {
      if (value.length === seen && isSize && random.chance(200 / beside)) {
        return value.padEnd(beside, value.at(-1) ?? 'a').slice(0, beside);
      }
      const asChars = typeof seen === 'number' && random.chance(0.7);
      const [from, to] = asChars ? [String.fromCharCode(seen), String.fromCharCode(beside)] : [`${seen}`, `${wanted}`];
      const later = value.indexOf(from, random.below(value.length));
      const at = later >= 0 ? later : value.indexOf(from);
      if (at >= 0) return value.slice(0, at) + to + value.slice(at + from.length);
    }
  }
  return undefined;
}

/** Makes a text or a list long enough to have something of its own at an index that the change names. */
function atPosition(value: Value, source: Source): Value | undefined {
  const { random, dictionary } = source;
  const at = random.pick(dictionary.positions) - random.below(2);
  if (typeof value === 'string')
    return (
      value.padEnd(at, value.at(-1) ?? 'a').slice(0, at) +
      token(source) +
      (value.slice(at + 1) || random.pick(['', 'a']))
    );
  if (!isGroup(value) || value.kind !== 'array' || value.items.length === 0) return undefined;
  const filler = random.pick(value.items);
  const items = Array.from(
    { length: Math.max(at + 1, value.items.length) },
    (_, index) => value.items[index] ?? filler,
  );
  return {
    kind: 'array',
    items: items.with(at, anyChange({ path: [0, at], value: filler, isKey: false }, source)[1]() ?? filler),
  };
}
