// Runs inside a project's tests, under any runner, and writes down each call that they make into the project.
// The test files call `own` on what they import from the project, and `watch` on whatever they are about to call.
import type { Value } from '../../input/value.ts';
import type { Call, Step } from '../call.ts';
import { capture } from './capture.ts';
import { membersOf } from './members.ts';

/** One call that was made. */
interface Made {
  order: number;
  callee: Export | { receiver: Instance; path: string[] };
  args: ({ value: Value } | Instance)[];
  isNew: boolean;
  isAwaited: boolean;
}

/** An object that a call returned, and the calls that brought it to its present state. */
interface Instance {
  origin: Made;
  history: Made[];
}

interface Export {
  from: string;
  path: string[];
}

const MAX_STEPS = 10;
const MAX_LINE = 20_000;
/** For each function, in each process. */
const MAX_CALLS = 400;

const { appendFileSync } = process.getBuiltinModule('fs');
const file = process.env.PROOFHOUSE_CALLS ?? '';
const { stringify } = JSON;
const exported = new WeakMap<object, Export>();
const instances = new WeakMap<object, Instance>();
const written = new Map<string, Set<string>>();
let order = 0;

const isObject = (value: unknown): value is object => Object(value) === value;

function own<T>(root: T, from: string, above: string[]): T {
  for (const [path, value] of membersOf(root))
    if (typeof value === 'function' && !exported.has(value)) exported.set(value, { from, path: [...above, ...path] });
  return root;
}

function write(steps: Made[]): void {
  const input: Value[] = [];
  const shape = steps.map(({ callee, args, isNew, isAwaited }): Step => ({
    from: 'from' in callee ? callee.from : steps.indexOf(callee.receiver.origin),
    path: callee.path,
    args: args.map((arg) => ('value' in arg ? (input.push(arg.value), {}) : { step: steps.indexOf(arg.origin) })),
    ...(isNew && { isNew }),
    ...(isAwaited && { isAwaited }),
  }));
  const line = stringify({ shape, input } satisfies Call);
  const key = stringify(shape.at(-1));
  const lines = written.get(key) ?? new Set();
  if (line.length > MAX_LINE || lines.size >= MAX_CALLS || lines.has(line)) return;
  written.set(key, lines.add(line));
  appendFileSync(file, `${line}\n`);
}

/** A call with an argument that cannot be written down, such as a callback, is made and forgotten. */
function record(callee: Made['callee'], given: unknown[], isNew: boolean, call: () => unknown): unknown {
  const args = given.map((arg) => {
    const value = capture(arg);
    return value === undefined ? instances.get(arg as object) : { value };
  });
  if (!args.every((arg) => arg !== undefined)) return call();
  const used = [...('receiver' in callee ? [callee.receiver] : []), ...args.filter((arg) => 'origin' in arg)];
  const made: Made = { order: order++, callee, args, isNew, isAwaited: false };
  const steps = [...new Set(used.flatMap(({ history }) => history)), made].sort((a, b) => a.order - b.order);
  if (steps.length > MAX_STEPS) return call();
  write(steps);
  const result = call();
  const track = (value: unknown): void => {
    if (isObject(value) && !instances.has(value)) instances.set(value, { origin: made, history: steps });
  };
  if ('receiver' in callee && steps.length < MAX_STEPS) callee.receiver.history = steps;
  made.isAwaited = Object.prototype.toString.call(result) === '[object Promise]';
  if (made.isAwaited) (result as Promise<unknown>).then(track, () => {});
  else track(result);
  return result;
}

function invoke(
  self: unknown,
  key: PropertyKey | undefined,
  target: Function,
  args: unknown[],
  isNew: boolean,
): unknown {
  if (typeof self === 'function' && (key === 'call' || key === 'apply') && exported.has(self))
    return invoke(
      args[0],
      undefined,
      self,
      key === 'call' ? args.slice(1) : Array.from((args[1] ?? []) as unknown[]),
      false,
    );
  const call = (): unknown => (isNew ? Reflect.construct(target, args) : Reflect.apply(target, self, args));
  const receiver = instances.get(key === undefined ? target : (self as object));
  const isOwnMethod =
    receiver && typeof key !== 'symbol' && !Function.prototype.toString.call(target).includes('[native code]');
  const callee = isOwnMethod ? { receiver, path: key === undefined ? [] : [String(key)] } : exported.get(target);
  return callee ? record(callee, args, isNew, call) : call();
}

function callable(self: unknown, key: PropertyKey | undefined, target: unknown): unknown {
  if (typeof target !== 'function') return target;
  return function (...args: unknown[]) {
    return invoke(self, key, target, args, new.target !== undefined);
  };
}

const recorder = {
  own,
  later: (module: Promise<unknown>, from: string): Promise<unknown> => module.then((loaded) => own(loaded, from, [])),
  /** For `callee(…)`. */
  watch: (callee: unknown): unknown => callable(undefined, undefined, callee),
  /** For `receiver.method(…)`. */
  watchOn: (receiver: unknown): unknown =>
    isObject(receiver)
      ? new Proxy({}, { get: (_, key) => callable(receiver, key, Reflect.get(receiver, key)) })
      : receiver,
};

Reflect.set(globalThis, '__proofhouseRecorder', recorder);
