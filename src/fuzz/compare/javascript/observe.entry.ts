// Makes one call and tells what a caller sees of it. The search uses this, and each of its probes carries a copy.
import { writeSync } from 'node:fs';
import { relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ENDED, factLine, type Observation } from '../call.ts';
import { factsOf } from './facts.ts';

export { load } from './load.ts';

export type Shaped = (...values: unknown[]) => unknown;

const MAX_ITEMS = 100;
/** The engine throws these by itself. One that code constructs is thrown on purpose. */
const ENGINE_ERRORS = [TypeError, RangeError, ReferenceError, SyntaxError, URIError];
const meant = new WeakSet<object>();
const isObject = (value: unknown): value is Record<PropertyKey, unknown> => Object(value) === value;

/** Has `see` told of each object that code makes with a global constructor. */
export function watchConstructor(Original: Function, see: (made: object, args: unknown[]) => void): void {
  const told = (made: object, args: unknown[]): object => (see(made, args), made);
  const watched = new Proxy(Original, {
    construct: (target, args, derived) => told(Reflect.construct(target, args, derived) as object, args),
    apply: (target, self, args) => told(Reflect.apply(target, self, args) as object, args),
  });
  Object.defineProperty(Original.prototype, 'constructor', { value: watched });
  Object.defineProperty(globalThis, Original.name, { value: watched });
}

for (const Kind of ENGINE_ERRORS) watchConstructor(Kind, (error) => meant.add(error));

function thrown(error: unknown): Observation {
  if (!(error instanceof Error)) return { ending: 'refused', facts: [['throws', typeof error]] };
  const frames = [...String(error.stack).matchAll(/^ +at (?:.*? \()?((?:file:\/\/)?\/.*):(\d+):\d+\)?$/gm)];
  const places = frames.map(
    ([, file = '', line]) => `${relative('.', file.startsWith('/') ? file : fileURLToPath(file))}:${line}`,
  );
  const own = places.filter((place) => !/^\.\.|observe\.mjs:/.test(place));
  const isMeant = meant.has(error) || !ENGINE_ERRORS.some((Kind) => error instanceof Kind);
  return {
    // The call itself fails where it finds no function.
    ending: isMeant ? 'refused' : own[0]?.startsWith('.probe/') ? 'missing' : 'crashed',
    facts: [['throws', String(error.name)]],
    message: String(error.message).slice(0, 300),
    place: own[0],
  };
}

/** An iterator's first items, as a list. */
function drained(result: unknown): unknown {
  if (!isObject(result) || typeof result.next !== 'function' || !(Symbol.iterator in result)) return result;
  const items: unknown[] = [];
  for (const item of result as unknown as Iterable<unknown>) if (items.push(item) >= MAX_ITEMS) break;
  return items;
}

async function settled(pending: unknown): Promise<unknown> {
  const result = await pending;
  if (!isObject(result) || !(Symbol.asyncIterator in result)) return drained(result);
  const items: unknown[] = [];
  for await (const item of result as unknown as AsyncIterable<unknown>) if (items.push(item) >= MAX_ITEMS) break;
  return items;
}

/** A promise only where the call gives one. */
export function observe(call: Shaped, values: unknown[]): Observation | Promise<Observation> {
  const stateOf = (value: unknown): string =>
    isObject(value)
      ? factsOf('', value)
          .map(([what, seen]) => `${what} ${seen}`)
          .join(';')
          .trim()
      : '';
  const before = values.map(stateOf);
  const returned = (result: unknown): Observation => {
    const changed = values.map(stateOf).filter((state, at) => state !== before[at]);
    const facts = factsOf('result', result);
    if (before.some(Boolean))
      facts.push(['arguments', changed.length > 0 ? `changed to ${changed.join(', ').slice(0, 2000)}` : 'unchanged']);
    return { ending: 'returned', facts };
  };
  try {
    const result = call(...values);
    const isLater = isObject(result) && (typeof result.then === 'function' || Symbol.asyncIterator in result);
    return isLater ? settled(result).then(returned).catch(thrown) : returned(drained(result));
  } catch (error) {
    return thrown(error);
  }
}

/** The end of a probe. It exits 1 on a crash, and 2 where the function is missing. */
export async function report(call: Shaped, values: unknown[]): Promise<never> {
  const exit = process.exit.bind(process);
  const { ending, facts, message } = await observe(call, values);
  if (ending === 'crashed' || ending === 'missing') {
    writeSync(2, `${facts[0]?.[1]}: ${message}\n`);
    return exit(ending === 'crashed' ? 1 : 2);
  }
  await new Promise((written) => process.stdout.write(`${facts.map(factLine).join('')}${ENDED}\n`, written));
  return exit(0);
}
