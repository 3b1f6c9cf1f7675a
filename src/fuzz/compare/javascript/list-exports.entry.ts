// Loads modules in the sandbox and lists their functions. It calls none of them.
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';
import { EXPORTS_MARK, type Call, type Example, type Exports } from '../call.ts';
import { capture } from './capture.ts';
import { load } from './load.ts';
import { membersOf } from './members.ts';

const LOAD_MS = 20_000;

const { modules, examples } = JSON.parse(await text(process.stdin)) as { modules: string[]; examples: Example[] };
const exit = process.exit.bind(process);
process.exit = () => {
  throw new Error('It calls process.exit.');
};
process.on('uncaughtException', () => {}).on('unhandledRejection', () => {});

const numbers = new Map<object, number>();
const byName = new Map<string, { from: string; path: string[] }>();
const found: Exports = { modules: {}, required: {}, examples: [] };

for (const module of modules) {
  const loaded = await Promise.race([load(module).catch(() => undefined), sleep(LOAD_MS)]);
  if (!loaded) continue;
  const functions: Record<string, number> = (found.modules[module] = {});
  for (const [given, value] of membersOf(loaded)) {
    if (typeof value !== 'function') continue;
    const path = given.length > 0 ? given : ['default'];
    if (!numbers.has(value)) numbers.set(value, numbers.size);
    functions[JSON.stringify(path)] = numbers.get(value)!;
    // A wrapper that passes on whatever it gets has a length of 0 too.
    if (value.length > 0 || /^[^()]*\([^)]*=/.test(Function.prototype.toString.call(value)))
      found.required[numbers.get(value)!] = value.length;
    const name = path.at(-1) === 'default' ? 'default' : path.at(-1)!;
    if (path.length === 1 && !byName.has(name)) byName.set(name, { from: module, path });
  }
}

function callOf({ name, args, isNew }: Example): Call | [] {
  const callee = byName.get(name);
  if (!callee) return [];
  try {
    const input = Array.from(runInNewContext(`[${args}\n]`, {}, { timeout: 100 }) as unknown[], capture);
    if (input.length === 0 || !input.every((value) => value !== undefined)) return [];
    return { shape: [{ ...callee, args: input.map(() => ({})), ...(isNew && { isNew }) }], input };
  } catch {
    // It names a variable, or is a signature and no call.
    return [];
  }
}

found.examples = examples.flatMap(callOf);
process.stdout.write(`\n${EXPORTS_MARK}${JSON.stringify(found)}\n`, () => exit(0));
