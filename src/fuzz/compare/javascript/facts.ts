// What a caller can see of a value, as text that is the same for equal values.
import { createHash } from 'node:crypto';
import { types } from 'node:util';
import type { Observation } from '../call.ts';

type Facts = Observation['facts'];

const MAX_FACTS = 200;
const MAX_INLINE = 200;
const MAX_TEXT = 2000;
const MAX_DEPTH = 12;

function textOf(text: string): string {
  const cut = text.length > MAX_TEXT ? ` and more, ${createHash('md5').update(text).digest('hex')}` : '';
  return JSON.stringify(text.slice(0, MAX_TEXT).replaceAll(root, '/project')) + cut;
}

const root = process.cwd();

/** `undefined` for a value that has parts. */
function scalarOf(value: unknown): string | undefined {
  if (typeof value === 'string') return textOf(value);
  // Sums in another order round differently, and nobody looks at the sign of zero.
  if (typeof value === 'number') return String(Number.isSafeInteger(value) ? value : Number(value.toPrecision(11)));
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (types.isDate(value)) return `Date(${value.toJSON()})`;
  if (types.isRegExp(value)) return String(value);
  if (types.isNativeError(value)) return `${value.name}(…)`;
  return types.isUint8Array(value) ? `bytes(${textOf(Buffer.from(value).toString('hex'))})` : undefined;
}

function isPlain(value: object): boolean {
  return [null, Object.prototype].includes(Object.getPrototypeOf(value) as object | null);
}

/** The members of plain data, by their labels. The order of an object's keys is left out. */
function partsOf(value: object): { open: string; close: string; parts: [string, unknown][] } | undefined {
  const numbered = (items: unknown[]): [string, unknown][] => Array.from(items, (item, at) => [`[${at}]`, item]);
  if (Array.isArray(value)) return { open: '[', close: ']', parts: numbered(value) };
  if (types.isSet(value)) return { open: 'Set [', close: ']', parts: numbered([...value]) };
  if (types.isMap(value)) return { open: 'Map [', close: ']', parts: numbered([...value]) };
  if (!isPlain(value)) return undefined;
  const keys = Object.keys(value).sort();
  return { open: '{ ', close: ' }', parts: keys.map((key) => [labelOf(key), Reflect.get(value, key)]) };
}

const labelOf = (key: string): string => `.${/^[\w$]+$/.test(key) ? key : textOf(key)}`;

function inline(value: unknown, depth: number): string | undefined {
  const scalar = scalarOf(value);
  const group = scalar === undefined && depth < 4 ? partsOf(value as object) : undefined;
  if (!group) return scalar;
  let text = '';
  for (const [label, part] of group.parts) {
    const shown = inline(part, depth + 1);
    if (shown === undefined || text.length + shown.length > MAX_INLINE) return undefined;
    text += `${text && ', '}${label[0] === '.' ? `${label.slice(1)}: ` : ''}${shown}`;
  }
  return text === '' ? group.open.trim() + group.close.trim() : group.open + text + group.close;
}

/** An instance shows its public values and its text. How it holds the rest is its own affair. */
function instanceParts(value: object): [string, unknown][] {
  const isSimple = (part: unknown): boolean => scalarOf(part) !== undefined && typeof part !== 'function';
  const fields = Object.entries(value).filter(([key, part]) => !key.startsWith('_') && isSimple(part));
  const told = ['toString', 'toJSON'].flatMap((name): [string, unknown][] => {
    const method: unknown = Reflect.get(value, name);
    if (typeof method !== 'function' || method === Reflect.get(Object.prototype, name)) return [];
    try {
      return [[`.${name}()`, method.call(value)]];
    } catch {
      return [];
    }
  });
  return [...fields.map(([key, part]): [string, unknown] => [labelOf(key), part]), ...told];
}

export function factsOf(what: string, value: unknown, facts: Facts = [], above: unknown[] = []): Facts {
  if (facts.length >= MAX_FACTS) return facts;
  const shown = above.includes(value) || above.length > MAX_DEPTH ? '…' : inline(value, 0);
  if (shown !== undefined) {
    facts.push([what, shown]);
    return facts;
  }
  const group = partsOf(value as object);
  const labels = group?.parts.map(([label]) => label.slice(1)).join(', ');
  const outline =
    group?.open === '{ ' ? `an object with ${textOf(labels ?? '')}` : `${group?.open}${group?.parts.length} items]`;
  facts.push([what, group ? outline : 'an instance']);
  for (const [label, part] of group?.parts ?? instanceParts(value as object))
    factsOf(what + label, part, facts, [...above, value]);
  return facts;
}
