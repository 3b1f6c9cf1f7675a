// Starts a worker. It is a process and not a thread: one allocation too large for V8 aborts every thread of its process,
// and would take the search with it.
//
// A worker of any language takes its setup as one argument of JSON. It reads batches from descriptor 3 and writes
// messages to descriptor 4, one line of JSON each, so that the target is free to use the standard streams.
import { spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { linesOf } from '../../core/lines.ts';
import { parseJson } from '../../core/json.ts';
import { HANG, type Batch, type WorkerMessage, type WorkerSetup } from '../worker/protocol.ts';
import { isPython } from './language.ts';

const HEAP_MEGABYTES = 512;
/** With the flag, every Node leaves TypeScript to our compiler, which gives it sensors. */
export const NODE: string[] = [
  process.execPath,
  ...(process.allowedNodeEnvironmentFlags.has('--experimental-strip-types') ? ['--no-experimental-strip-types'] : []),
];

export type Answer = WorkerMessage | { kind: 'died'; signature: string };

export interface Channel {
  send(batch: Batch): void;
  kill(): void;
}

/** `hear` is never called before this has returned. */
export type Launch = (hear: (answer: Answer) => void) => Channel;

/** `tools` is the folder of proofhouse's own programs. */
export function workerArgv(setup: WorkerSetup, tools: string): string[] {
  if (isPython(setup.file)) {
    // A fixed seed gives each set the same order in every process.
    const python = ['env', 'PYTHONHASHSEED=0', 'python3', '-B'];
    return [...python, `${tools}/python/proofhouse_worker.py`, JSON.stringify(setup)];
  }
  const flags = [`--max-old-space-size=${HEAP_MEGABYTES}`, '--min-semi-space-size=16'];
  return [...NODE, ...flags, `${tools}/law-worker.js`, JSON.stringify(setup)];
}

export function hearLines(messages: Readable, hear: (answer: Answer) => void): void {
  linesOf(messages.on('error', () => {})).on('data', (line: string) => {
    const message = parseJson(line) as WorkerMessage | null | undefined;
    if (message?.kind) hear(message);
  });
}

/** For a search that runs in the sandbox itself. */
export function childLaunch([program = '', ...args]: string[]): Launch {
  return (hear) => {
    const child = spawn(program, args, { stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'] });
    const [batches, messages] = child.stdio.slice(3) as [Writable, Readable];
    batches.on('error', () => {});
    hearLines(messages, hear);
    child.on('error', () => {});
    child.on('close', (code, signal) => hear({ kind: 'died', signature: signal ? HANG : `exit ${code}` }));
    return { send: (batch) => batches.write(`${JSON.stringify(batch)}\n`), kill: () => child.kill('SIGKILL') };
  };
}
