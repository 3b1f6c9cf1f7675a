// Names a failure by its kind and its place, leaving out whatever depends on the input.
import { isDeepStrictEqual, types } from 'node:util';

const MAX_DEPTH = 200;

function typeOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** How the two sides of a failed assertion first differ. One assertion catches many bugs, and this tells them apart. */
function difference(actual: unknown, expected: unknown, depth = 0): string {
  if (typeOf(actual) !== typeOf(expected)) return `${typeOf(actual)} for ${typeOf(expected)}`;
  if (typeof actual !== 'object' || !actual || typeof expected !== 'object' || !expected) return typeOf(actual);
  const keys = Object.keys(expected);
  const missing = keys.some((key) => !Object.hasOwn(actual, key));
  const extra = Object.keys(actual).some((key) => !Object.hasOwn(expected, key));
  if (missing || extra) return missing && extra ? 'renamed member' : missing ? 'missing member' : 'extra member';
  const sides = (key: string): [unknown, unknown] => [Reflect.get(actual, key), Reflect.get(expected, key)];
  const key = keys.find((name) => !isDeepStrictEqual(...sides(name)));
  return key === undefined || depth > MAX_DEPTH ? typeOf(actual) : difference(...sides(key), depth + 1);
}

/** The part of a signature that says what was thrown and where, without how the values differed. */
export function placeOf(signature: string): string {
  return signature.split('\n', 1)[0]!;
}

/** Of an error from the law's file: its words, if it is a slip in writing the law, which no target can cause. */
export function mistakeOf(error: unknown): string | undefined {
  const { name, message, stack = '' } = error as Error;
  // The law may evaluate text that the target wrote.
  if (/^ +at .*eval at /m.test(stack)) return undefined;
  const isSlip = name === 'ReferenceError' || (name === 'TypeError' && /^assert\.\w+ is not a function/.test(message));
  return isSlip ? `${name}: ${message}` : undefined;
}

/** `inLaw` says that the law's own code threw, or a built-in that it called. */
export function signatureOf(error: unknown, lawFile: string, ownFile: string): { signature: string; inLaw: boolean } {
  // Older libraries derive their errors from `Error.prototype` by hand.
  if (!types.isNativeError(error) && !(error instanceof Error)) {
    return { signature: `threw ${typeOf(error)}`, inLaw: false };
  }
  const message = String(error.message);
  // Where the stack runs out is chance.
  if (message.startsWith('Maximum call stack')) return { signature: 'stack overflow', inLaw: false };
  const stack = String(error.stack);
  const frames =
    stack
      .slice(stack.includes(message) ? stack.indexOf(message) + message.length : 0)
      .match(/^ +at .*:\d+:\d+\)?$/gm) ?? [];
  const frame = frames.find((line) => !/[( ]node:/.test(line) && !line.includes(ownFile)) ?? '';
  const inLaw = frame.includes(lawFile) || frame.includes(encodeURI(lawFile));
  const place = frame.slice(frame.lastIndexOf('/') + 1);
  const compared = 'actual' in error && 'expected' in error;
  const opening = inLaw ? '' : (/^[a-z]+(?: [a-z]+(?= ))?/i.exec(message)?.[0] ?? '');
  return {
    signature: `${error.name} ${place}\n${compared ? difference(error.actual, error.expected) : opening}`,
    inLaw,
  };
}
