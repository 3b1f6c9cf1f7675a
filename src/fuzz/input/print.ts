// An input as JavaScript that a person can read and paste.
import { isAtom, type Group, type Input, type Value } from './value.ts';

const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\', "'": "\\'" };
/** A run of one short piece is written with `repeat` from this many copies on. */
export const MIN_REPEATS = 16;
const RUN = new RegExp(`(.{1,8}?)\\1{${MIN_REPEATS - 1},}`, 'gsu');

/** ASCII only, so that no character hides or is changed by an editor. */
function quote(text: string): string {
  const escaped = text.replace(/[^ -~]|['\\]/gu, (char) => {
    const hex = (char.codePointAt(0) ?? 0).toString(16);
    return SHORT_ESCAPES[char] ?? (hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, '0')}`);
  });
  return `'${escaped}'`;
}

/** A text as a sum of literals, in which each long run is a repeat. */
export function joinRuns(
  text: string,
  literal: (piece: string) => string,
  repeat: (literal: string, times: number) => string,
): string {
  const parts: string[] = [];
  let done = 0;
  for (const { 0: run, 1: piece = '', index } of text.matchAll(RUN)) {
    if (index > done) parts.push(literal(text.slice(done, index)));
    parts.push(repeat(literal(piece), run.length / piece.length));
    done = index + run.length;
  }
  if (done < text.length || parts.length === 0) parts.push(literal(text.slice(done)));
  return parts.join(' + ');
}

export function printText(text: string): string {
  return joinRuns(text, quote, (quoted, times) => `${quoted}.repeat(${times})`);
}

function printKey(key: string): string {
  // Written plainly, `__proto__` would set the prototype.
  if (key !== '__proto__' && /^[a-z_$][\w$]{0,30}$/i.test(key)) return key;
  return key === '__proto__' || printText(key) !== quote(key) ? `[${printText(key)}]` : quote(key);
}

/** `args` is the argument list without brackets; `constants` are the statements that it needs before it. */
function printInput(input: Input): { constants: string[]; args: string } {
  const names = new Map<string, string>();
  const print = (value: Value): string => {
    if (typeof value === 'string') return printText(value);
    if (value === null || typeof value !== 'object') return String(value);
    return value.kind === 'atom' ? value.source || 'undefined' : printGroup(value);
  };
  const printGroup = ({ kind, items }: Group): string => {
    const pairs = (join: (key: Value, value: string) => string): string[] =>
      items.flatMap((key, at) => (at % 2 === 0 ? [join(key, print(items[at + 1] ?? null))] : []));
    switch (kind) {
      case 'tuple':
      case 'array':
        return printArray(items.map((item) => (isAtom(item) ? item.source : print(item))));
      case 'frozenset':
      case 'set':
        return `new Set([${items.map(print).join(', ')}])`;
      case 'map':
        return `new Map([${pairs((key, value) => `[${print(key)}, ${value}]`).join(', ')}])`;
      case 'object':
      case 'bare': {
        const members = pairs((key, value) => `${printKey(key as string)}: ${value}`);
        if (kind === 'bare') members.unshift('__proto__: null');
        return members.length === 0 ? '{}' : `{ ${members.join(', ')} }`;
      }
      case 'shared': {
        const source = print(items[0] ?? null);
        const name = names.get(source) ?? `shared${names.size + 1}`;
        names.set(source, name);
        return name;
      }
    }
  };
  const args = input.map(print).join(', ');
  return { constants: [...names].map(([source, name]) => `const ${name} = ${source};`), args };
}

function printArray(items: string[]): string {
  const [first] = items;
  if (first && items.length >= MIN_REPEATS && items.every((item) => item === first)) {
    return `Array.from({ length: ${items.length} }, () => ${first.startsWith('{') ? `(${first})` : first})`;
  }
  return `[${items.join(', ')}${items.at(-1) === '' ? ',' : ''}]`;
}

/** One line, such as `roundTrip({ tags: [] })`. */
export function printCall(name: string, input: Input): string {
  const { constants, args } = printInput(input);
  return [...constants, `${name}(${args})`].join(' ');
}

/** The `input.mjs` of a probe. */
export function printModule(name: string, calls: Input[]): string {
  const lines = calls.map((input) => {
    const { constants, args } = printInput(input);
    return constants.length > 0 ? `  (() => { ${constants.join(' ')} return [${args}]; })(),` : `  [${args}],`;
  });
  return [`// The arguments of each call of ${name}.`, 'export default [', ...lines, '];', ''].join('\n');
}
