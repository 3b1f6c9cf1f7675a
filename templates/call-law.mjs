// Calls a law on each argument list in input.mjs: node call-law.mjs FILE#EXPORT SECONDS
// The law runs in a child process, so that an exit, a crash or a hang cannot pass for a return.
import { fork } from 'node:child_process';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const [law, seconds, role] = process.argv.splice(2);
const file = resolve(law.slice(0, law.lastIndexOf('#')));
const name = law.slice(law.lastIndexOf('#') + 1);

async function load() {
  if (!/\.[cm]?tsx?$/.test(file)) {
    try {
      return await import(pathToFileURL(file));
    } catch (error) {
      if (error?.code !== 'ERR_UNKNOWN_FILE_EXTENSION') throw error;
    }
  }
  const { importTypeScript } = await import(pathToFileURL(`${process.env.PROOFHOUSE_TOOLS}/typescript-loader.js`));
  return importTypeScript(file);
}

if (role === 'child') {
  const send = process.send.bind(process);
  const fail = (error) => {
    const frames = String(error?.stack).match(/^ +at (?!.*(node:|call-law\.mjs|typescript-loader)).*$/gm) ?? [];
    send({ threw: [String(error).slice(0, 2000).trimEnd(), ...frames.slice(0, 4)].join('\n') });
  };
  process.on('uncaughtException', fail).on('unhandledRejection', fail).on('disconnect', () => process.exit());
  try {
    const { default: calls } = await import('./input.mjs');
    const exports = await load();
    const call = exports[name] ?? exports.default?.[name];
    if (typeof call !== 'function') throw new Error(`It exports no function named ${name}.`);
    await new Promise((sent) => send({ loaded: true }, sent));
    let result;
    for (const args of calls) result = await call(...args);
    send({ returned: true, isFalse: result === false });
    // An assertion that the law did not await may still fail, until Node has nothing left to do.
    process.channel.unref();
    process.once('beforeExit', () => {
      process.channel.ref();
      send({ settled: true });
    });
  } catch (error) {
    fail(error);
  }
} else {
  const options = { execArgv: ['--max-old-space-size=512'], stdio: ['ignore', 'ignore', 'ignore', 'ipc'] };
  const child = fork(fileURLToPath(import.meta.url), [law, seconds, 'child'], options);
  const endless = `The law ran out of time (${seconds} s) or memory.`;
  let loaded = false;
  let timer;
  let verdict = [0, 'The law returned.'];
  const end = (exit, text) => {
    child.kill('SIGKILL');
    console[exit ? 'error' : 'log'](loaded ? text : `The law did not load. ${text}`);
    process.exit(loaded ? exit : 2);
  };
  child.on('message', (message) => {
    if (message?.loaded) {
      loaded = true;
      timer = setTimeout(end, seconds * 1000, 1, endless);
    } else if (message?.returned) {
      if (message.isFalse) verdict = [2, 'The law gave false, which is no verdict. It must throw, or return nothing.'];
      clearTimeout(timer);
      // A timer or a server that the target leaves behind is no hang.
      setTimeout(end, 2000, ...verdict);
    } else if (message?.settled) end(...verdict);
    else if (message?.threw !== undefined) end(1, message.threw);
  });
  child.on('close', (code, signal) => end(1, signal ? endless : `The process exited with ${code} before the law returned.`));
}
