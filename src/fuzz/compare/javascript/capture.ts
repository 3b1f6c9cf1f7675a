// A live value as one that the search can vary. It may come from another realm, as under Jest, so no `instanceof` is used.
import { bigintAtom, bytesAtom, dateAtom } from '../../input/atoms.ts';
import { atom, fromNumber, type Value } from '../../input/value.ts';

const MAX_PARTS = 2000;
const MAX_DEPTH = 20;

/** `undefined` for a function, an instance, a cycle, or a value that is too large to be worth varying. */
export function capture(given: unknown): Value | undefined {
  let room = MAX_PARTS;
  const visit = (value: unknown, depth: number): Value => {
    if (room-- < 0 || depth > MAX_DEPTH) throw new RangeError('too large');
    if (value === undefined) return atom('undefined');
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'number') return fromNumber(value);
    if (typeof value === 'bigint') return bigintAtom(value);
    const all = (items: Iterable<unknown>): Value[] => Array.from(items, (item) => visit(item, depth + 1));
    const prototype = Object.getPrototypeOf(value) as object | null;
    switch (prototype?.constructor.name ?? 'bare') {
      case 'Array':
        return { kind: 'array', items: all(value as unknown[]) };
      case 'Set':
        return { kind: 'set', items: all(value as Set<unknown>) };
      case 'Map':
        return { kind: 'map', items: [...(value as Map<unknown, unknown>)].flatMap(all) };
      case 'Date':
        return dateAtom((value as Date).getTime());
      case 'RegExp':
        return atom((value as RegExp).toString());
      case 'Buffer':
        return bytesAtom('Buffer.from', value as Uint8Array);
      case 'Uint8Array':
        return bytesAtom('new Uint8Array', value as Uint8Array);
      case 'Object':
      case 'bare':
        if (prototype && Object.getPrototypeOf(prototype)) break;
        return { kind: prototype ? 'object' : 'bare', items: Object.entries(value).flatMap(all) };
      default:
    }
    throw new TypeError('no plain data');
  };
  try {
    return visit(given, 0);
  } catch {
    return undefined;
  }
}
