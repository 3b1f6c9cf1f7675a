// Loads a package in the sandbox and tries its exports on ordinary values. Its arguments are the specifiers to try.
import { writeFileSync, writeSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { runInNewContext } from 'node:vm';
import type { Json } from '../../core/digest.ts';
import { explain } from '../../core/errors.ts';
import { importModule } from '../worker/load-law.ts';
import {
  capital,
  INVERSES,
  SAMPLES,
  SURVEY_MARK,
  type Callable,
  type Kind,
  type RoundTrip,
  type Survey,
} from './survey.ts';

type Exported = (...args: unknown[]) => unknown;

const CALL_MS = 1000;
const MAX_FUNCTIONS = 60;
const KIND_BY_NAME: [RegExp, Kind][] = [
  [/^(opts?|options?|config|settings)$/i, 'options'],
  [/^(n|i|ms|num\w*|count|size|width|index|limit|max\w*|min\w*|bytes|columns|\w*seconds|\w*length)$/i, 'number'],
  [/^(args|argv|words|lines|names|keys|strings)$/i, 'texts'],
  [/^(arr\w*|list|items|values|xs|numbers)$/i, 'list'],
  [/^(o|obj\w*|target|record|data|value|val)$/i, 'record'],
];
const KINDS: Kind[] = ['text', 'record', 'list', 'texts', 'number'];

const exit = process.exit.bind(process);
process.exit = () => {
  throw new Error('It calls process.exit.');
};
process.on('uncaughtException', () => {});

/** `undefined` where the call throws, hangs, or gives nothing. */
async function attempt(call: Exported, args: unknown[]): Promise<{ value: unknown; isAsync: boolean } | undefined> {
  try {
    const result: unknown = runInNewContext('call()', { call: () => call(...args) }, { timeout: CALL_MS });
    const isAsync = result instanceof Promise;
    const value = isAsync ? await Promise.race([result, new Promise((late) => setTimeout(late, CALL_MS))]) : result;
    return value === undefined || Number.isNaN(value) ? undefined : { value, isAsync };
  } catch {
    return undefined;
  }
}

/** The kinds that the parameters' names suggest, for those that have no default. */
function hintsOf(call: Exported): (Kind | undefined)[] {
  const source = String(call);
  const names = (/^(?:async )?(\w+) *=>/.exec(source) ?? /\(([^)]*)/.exec(source))?.[1]?.split(',') ?? [];
  return Array.from({ length: Math.min(3, Math.max(1, call.length)) }, (_, at) => {
    return KIND_BY_NAME.find(([pattern]) => pattern.test(names[at]?.split('=')[0]?.trim() ?? ''))?.[1];
  });
}

/** `known` is a first argument that a round trip has shown to fit. */
async function examine(name: string, call: Exported, known?: [Kind, Json]): Promise<Callable | undefined> {
  const hints = hintsOf(call);
  const firsts = known ? [known[0]] : hints[0] ? [hints[0], ...KINDS] : KINDS;
  const unhinted = hints.findIndex((hint, at) => at > 0 && !hint);
  for (const first of firsts) {
    // A parameter that the function works without is left out, since nothing says what it may be.
    for (let length = unhinted < 0 ? hints.length : unhinted; length <= hints.length; length++) {
      const kinds = hints.slice(0, length).map((hint, at) => (at === 0 ? first : (hint ?? first)));
      const example = kinds.map((kind, at): Json => (at === 0 && known ? known[1] : SAMPLES[kind]));
      const args = example.map((value) => structuredClone(value));
      const result = await attempt(call, args);
      if (result)
        return { name, kinds, example, keepsArguments: isDeepStrictEqual(args, example), isAsync: result.isAsync };
    }
  }
  return undefined;
}

function inversesOf(name: string): string[] {
  return INVERSES.flatMap(([write, read]) => {
    if (name.startsWith(write)) return [read + name.slice(write.length)];
    return name.endsWith(capital(write)) ? [name.slice(0, -write.length) + capital(read)] : [];
  });
}

/** A pair is drafted only where an example comes back equal. `written` is then an example for the reader. */
async function findRoundTrip(write: string, functions: Map<string, Exported>): Promise<[RoundTrip, Json] | undefined> {
  const samples: [Kind, Json][] = [
    ['record', SAMPLES.record],
    ['record', { name: 'box' }],
  ];
  samples.push(...KINDS.map((kind): [Kind, Json] => [kind, SAMPLES[kind]]));
  for (const read of inversesOf(write).filter((name) => functions.has(name))) {
    for (const [kind, example] of samples) {
      const there = await attempt(functions.get(write)!, [structuredClone(example)]);
      const back = there && (await attempt(functions.get(read)!, [there.value]));
      // What passes any other value through untouched is about text.
      if (!back || (kind !== 'text' && isDeepStrictEqual(there.value, example))) continue;
      const copy = await attempt(structuredClone as Exported, [back.value]);
      if (!isDeepStrictEqual(copy?.value, example)) continue;
      const trip = { write, read, kind, example, isAsync: there.isAsync || back.isAsync };
      return [trip, typeof there.value === 'string' ? there.value : null];
    }
  }
  return undefined;
}

function functionsOf(holder: unknown): Map<string, Exported> {
  const isPlain = (value: unknown): value is Exported => typeof value === 'function' && !/^class\b/.test(String(value));
  const members = Object.entries(Object(holder)).filter(([name]) => /^[a-z][\w$]*$/.test(name) && name !== 'default');
  const functions = [['default', holder], ...members].flatMap(([name, value]) =>
    isPlain(value) ? [[name as string, value] as const] : [],
  );
  const withThis = (call: Exported): Exported =>
    Object.defineProperty(call.bind(holder), 'toString', { value: () => String(call) });
  // One function under two names gets one set of laws.
  const bound = new Map(functions.map(([, call]) => [call, withThis(call)]));
  return new Map(functions.slice(0, MAX_FUNCTIONS).map(([name, call]) => [name, bound.get(call)!]));
}

async function survey(specifier: string, at: number): Promise<Survey> {
  const file = resolve(`.proofhouse-survey-${at}.mjs`);
  writeFileSync(file, `import * as all from ${JSON.stringify(specifier)};\nexport { all };\n`);
  const all = (await importModule(file)).all as { default?: unknown };
  const [named, ofDefault] = [functionsOf(all), functionsOf(all.default)];
  const onDefault = ofDefault.size > named.size;
  const functions = onDefault ? ofDefault : named;
  const roundTrips: RoundTrip[] = [];
  const known = new Map<Exported, { name: string; first: [Kind, Json] }>();
  for (const [name, call] of functions) {
    const found = known.has(call) ? undefined : await findRoundTrip(name, functions);
    if (!found) continue;
    const [trip, written] = found;
    roundTrips.push(trip);
    known.set(call, { name, first: [trip.kind, trip.example] });
    known.set(functions.get(trip.read)!, { name: trip.read, first: ['text', written] });
  }
  // Only so many laws are written, and the two halves of a round trip are likely what the package is for.
  const ordered = new Map<Exported, { name: string; first?: [Kind, Json] }>(known);
  for (const [name, call] of functions) if (!ordered.has(call)) ordered.set(call, { name });
  const callables: Callable[] = [];
  for (const [call, { name, first }] of ordered) {
    // A reader of bytes, or of another value that the config cannot hold, is tried through its round trip alone.
    const callable = first?.[1] === null ? undefined : await examine(name, call, first);
    if (callable) callables.push(callable);
  }
  return { specifier, onDefault, callables, roundTrips };
}

let outcome: Survey | { error: string } | undefined;
for (const [at, specifier] of process.argv.splice(2).entries()) {
  try {
    const found = await survey(specifier, at);
    // A CommonJS file that threw once looks empty when it is imported again under another name.
    if (!outcome || found.callables.length + found.roundTrips.length > 0) outcome = found;
    break;
  } catch (error) {
    outcome ??= { error: explain(error) };
  }
}
writeSync(1, `\n${SURVEY_MARK}${JSON.stringify(outcome)}\n`);
exit();
