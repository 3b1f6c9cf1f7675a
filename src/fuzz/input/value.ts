// A searched input is plain JSON, so that it can cross a pipe, be stored, and be built afresh for each call.

/** A value that JSON cannot hold, as the JavaScript that makes it. The empty source is a hole in an array. */
export type Atom = { kind: 'atom'; source: string };

/**
 * `object`, `bare` (an object with no prototype) and `map` list each key before its value.
 * `shared` has one item, which is built once however often it appears in an input.
 * Only Python tells a `tuple` from an `array`, and a `frozenset` from a `set`.
 */
export type Group = {
  kind: 'array' | 'set' | 'object' | 'bare' | 'map' | 'shared' | 'tuple' | 'frozenset';
  items: Value[];
};

export type Value = string | number | boolean | null | Atom | Group;

/** The arguments of one call. */
export type Input = Value[];

/** One place in an input. The first index of its path is the argument. */
export interface Slot {
  path: number[];
  value: Value;
  parent?: Group;
  /** A property name, which must stay a string. */
  isKey: boolean;
}

export const atom = (source: string): Atom => ({ kind: 'atom', source });
export const HOLE = atom('');

export const isAtom = (value: Value): value is Atom => typeof value === 'object' && value?.kind === 'atom';
export const isGroup = (value: Value): value is Group =>
  typeof value === 'object' && value !== null && value.kind !== 'atom';
export const isRecord = (group: Group): boolean => group.kind === 'object' || group.kind === 'bare';

/** How many items make one member. */
export const strideOf = (group: Group): number => (isRecord(group) || group.kind === 'map' ? 2 : 1);

export function fromNumber(number: number): Value {
  if (Object.is(number, -0)) return atom('-0');
  return Number.isFinite(number) ? number : atom(String(number));
}

/** Parents come before their items. The inside of a shared value is left out, since its copies must stay equal. */
export function slotsOf(input: Input): Slot[] {
  const slots: Slot[] = [];
  const visit = (items: Value[], above: number[], parent?: Group): void => {
    for (const [index, value] of items.entries()) {
      const path = [...above, index];
      slots.push({ path, value, parent, isKey: parent !== undefined && isRecord(parent) && index % 2 === 0 });
      if (isGroup(value) && value.kind !== 'shared') visit(value.items, path, value);
    }
  };
  visit(input, []);
  return slots;
}

export function replaceAt(items: Value[], path: number[], value: Value, depth = 0): Value[] {
  const index = path[depth] ?? 0;
  if (depth === path.length - 1) return items.with(index, value);
  const group = items[index] as Group;
  return items.with(index, { kind: group.kind, items: replaceAt(group.items, path, value, depth + 1) });
}

/** Characters and members, roughly. */
export function sizeOf(items: Value[]): number {
  let size = 0;
  for (const item of items)
    size += 1 + (typeof item === 'string' ? item.length : isGroup(item) ? sizeOf(item.items) : 0);
  return size;
}

export function depthOf(items: Value[]): number {
  let depth = 0;
  for (const item of items) if (isGroup(item)) depth = Math.max(depth, 1 + depthOf(item.items));
  return depth;
}
