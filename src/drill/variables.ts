// A variable is one edit of the forgery, by JSON pointer.
import { suggest } from '../config/schema-errors.ts';
import type { Json } from '../core/digest.ts';

/** The new value at each pointer. */
export type Edit = Record<string, Json>;

type Container = Json[] | { [key: string]: Json | undefined };

interface Place {
  parent: Container;
  key: string;
}

/** Edits apply in order. A pointer that an earlier edit has cut off edits nothing. */
export function edited(document: Json, edits: Edit[]): Json {
  const copy = structuredClone(document);
  for (const [pointer, value] of edits.flatMap((edit) => Object.entries(edit))) {
    for (const { parent, key } of places(copy, keysOf(pointer))) {
      // Defined, not assigned, so that `__proto__` is a key like any other.
      const field = { value: structuredClone(value), enumerable: true, writable: true, configurable: true };
      Object.defineProperty(parent, key, field);
    }
  }
  return copy;
}

/** What a pointer does to a document. A new key that is nearly an old one is taken for a slip. */
export function reach(document: Json, pointer: string): 'replaces' | 'adds' | { fault: string } {
  const found = places(document, keysOf(pointer));
  const [first] = found;
  if (!first) return { fault: 'matches nothing in the forgery.' };
  if (found.some(({ parent, key }) => Object.hasOwn(parent, key))) return 'replaces';
  const near = Array.isArray(first.parent) ? '' : suggest(first.key, Object.keys(first.parent));
  return near ? { fault: `matches nothing in the forgery.${near}` } : 'adds';
}

/** Every subset, the smallest first, each in the order of `names`. */
export function combinations(names: string[]): string[][] {
  return names
    .reduce<string[][]>((sets, name) => [...sets, ...sets.map((set) => [...set, name])], [[]])
    .toSorted((a, b) => a.length - b.length);
}

/** The sets that contain no other. */
export function smallest(sets: string[][]): string[][] {
  const within = (inner: string[], outer: string[]): boolean =>
    inner.length < outer.length && inner.every((name) => outer.includes(name));
  return sets.filter((set) => !sets.some((other) => within(other, set)));
}

function keysOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function places(node: Json | undefined, [step = '', ...rest]: string[]): Place[] {
  if (node === null || typeof node !== 'object') return [];
  const own = Object.keys(node);
  const keys = step === '*' ? own : own.filter((key) => key === step);
  if (rest.length > 0) return keys.flatMap((key) => places((node as Record<string, Json>)[key], rest));
  if (keys.length > 0 || step === '*') return keys.map((key) => ({ parent: node, key }));
  if (!Array.isArray(node)) return [{ parent: node, key: step }];
  return step === '-' ? [{ parent: node, key: String(node.length) }] : [];
}
