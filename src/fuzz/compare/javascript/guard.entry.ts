// What the search calls. It keeps a call with made-up arguments from having effects, and notes one that cannot repeat.
import childProcess from 'node:child_process';
import crypto from 'node:crypto';
import dgram from 'node:dgram';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import type { Observation } from '../call.ts';
import { observe, watchConstructor, type Shaped } from './observe.entry.ts';

export { load } from './load.ts';

/** A listing counts too, since the two versions have other files. */
const FILE_EFFECTS =
  /^(writeFile|appendFile|mkdir|mkdtemp|rm|rmdir|unlink|rename|copyFile|cp|symlink|link|chmod|chown|truncate|utimes|createWriteStream|readdir|opendir|glob|watch)(Sync)?$/;

const seen = { isArmed: false, effects: false, isUnsteady: false };

function intercept(holder: object, names: RegExp, before: (args: unknown[]) => void): void {
  for (const name of Object.getOwnPropertyNames(holder).filter((key) => names.test(key))) {
    const original: unknown = Reflect.get(holder, name);
    if (typeof original !== 'function') continue;
    const apply = (target: Function, self: unknown, args: unknown[]): unknown => (
      before(args),
      Reflect.apply(target, self, args)
    );
    Reflect.set(holder, name, new Proxy(original, { apply }));
  }
}

/** Modules may do as they like while they load. */
function refuse(): void {
  if (!seen.isArmed) return;
  seen.effects = true;
  throw new Error('A compared call may have no effects.');
}

const unsteady = (): void => void (seen.isUnsteady = true);

for (const files of [fs, fs.promises]) {
  intercept(files, FILE_EFFECTS, refuse);
  intercept(files, /^open(Sync)?$/, ([, flags]) => (typeof flags === 'string' && flags !== 'r' ? refuse() : undefined));
}
intercept(childProcess, /^(spawn|exec|fork)/, refuse);
intercept(net.Socket.prototype, /^connect$/, refuse);
intercept(net.Server.prototype, /^listen$/, refuse);
intercept(dgram, /^createSocket$/, refuse);
intercept(process, /^(kill|chdir|abort)$/, refuse);
intercept(globalThis, /^fetch$/, refuse);

intercept(Math, /^random$/, unsteady);
intercept(Date, /^now$/, unsteady);
intercept(process.hrtime, /^bigint$/, unsteady);
intercept(process, /^(hrtime|uptime|memoryUsage)$/, unsteady);
intercept(Object.getPrototypeOf(performance) as object, /^now$/, unsteady);
for (const random of [crypto, Object.getPrototypeOf(crypto.webcrypto) as object])
  intercept(random, /^(random|getRandomValues$|generate)/, unsteady);
watchConstructor(Date, (_, args) => (args.length === 0 ? unsteady() : undefined));
syncBuiltinESMExports();

const { stringify } = JSON;

function written(observation: Observation): string {
  return stringify(
    seen.effects
      ? { ending: 'effects', facts: [] }
      : seen.isUnsteady
        ? { ...observation, isUnsteady: true }
        : observation,
  );
}

export function guarded(call: Shaped, values: unknown[]): string | Promise<string> {
  seen.isArmed = true;
  seen.effects = seen.isUnsteady = false;
  const observation = observe(call, values);
  return observation instanceof Promise ? observation.then(written) : written(observation);
}
