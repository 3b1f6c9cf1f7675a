import { runInThisContext } from 'node:vm';
import { isAtom, type Group, type Input, type Value } from './value.ts';

const makers = new Map<string, () => unknown>();
const MAX_MAKERS = 5000;

function makeAtom(source: string): unknown {
  let make = makers.get(source);
  if (!make) {
    if (makers.size > MAX_MAKERS) makers.clear();
    make = runInThisContext(`() => (${source || 'undefined'})`) as () => unknown;
    makers.set(source, make);
  }
  return make();
}

/** The real arguments, equal to what `printInput` writes. It runs an atom's source, so it belongs in the sandbox. */
export function buildInput(input: Input): unknown[] {
  let shared: Map<string, unknown> | undefined;
  const build = (value: Value): unknown => {
    if (value === null || typeof value !== 'object') return value;
    return value.kind === 'atom' ? makeAtom(value.source) : buildGroup(value);
  };
  const buildGroup = ({ kind, items }: Group): unknown => {
    switch (kind) {
      case 'tuple':
      case 'array': {
        const array = items.map(build);
        // oxlint-disable-next-line typescript/no-array-delete -- the hole is the point
        for (const [index, item] of items.entries()) if (isAtom(item) && item.source === '') delete array[index];
        return array;
      }
      case 'frozenset':
      case 'set':
        return new Set(items.map(build));
      case 'map':
        return new Map(pairs(items));
      case 'object':
        return Object.fromEntries(pairs(items));
      case 'bare':
        return Object.setPrototypeOf(Object.fromEntries(pairs(items)), null);
      case 'shared': {
        const key = JSON.stringify(items);
        shared ??= new Map();
        if (!shared.has(key)) shared.set(key, build(items[0] ?? null));
        return shared.get(key);
      }
    }
  };
  const pairs = (items: Value[]): [unknown, unknown][] => {
    const built: [unknown, unknown][] = [];
    for (let at = 0; at < items.length; at += 2) built.push([build(items[at] ?? null), build(items[at + 1] ?? null)]);
    return built;
  };
  return input.map(build);
}
