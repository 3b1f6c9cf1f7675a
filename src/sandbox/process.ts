import { spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { MachineError, systemCode } from '../core/errors.ts';
import { onlyThese } from './descriptors.ts';

export interface Launch {
  argv: string[];
  cwd?: string;
  /** The whole environment: nothing is inherited. */
  env: NodeJS.ProcessEnv;
}

export interface Ending {
  /** `null` when a signal ended it. */
  exit: number | null;
  signal: NodeJS.Signals | null;
}

export interface Started {
  child: ChildProcess;
  /** Settles once the process has exited and its group has been killed. Rejects if it could not start. */
  ended: Promise<Ending>;
  /** Kills the whole process group. A child that left the group dies only with a sandbox's PID namespace. */
  kill: () => void;
}

/** How long to wait for output after the exit. Only a process that escaped the group keeps a pipe open longer. */
const DRAIN_MS = 1000;
const DEFAULT_MAX_OUTPUT = 64 * 2 ** 20;

/** Node fires a timer with any longer delay at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** Starts a process in a group of its own, which ends with it. */
export function startProcess({ argv, cwd, env }: Launch, stdio: StdioOptions = 'pipe'): Started {
  const [program = '', ...args] = argv;
  const child = spawn(program, args, { cwd, env, stdio: onlyThese(stdio), detached: true });
  let gone = false;
  const kill = (): void => {
    if (gone || child.pid === undefined) return;
    try {
      process.kill(-child.pid, 'SIGKILL');
    } catch (error) {
      if (systemCode(error) !== 'ESRCH' && systemCode(error) !== 'EPERM') throw error;
    }
  };
  // A program may exit without reading its input.
  child.stdin?.on('error', () => {});
  const ended = new Promise<Ending>((resolve, reject) => {
    let drain: NodeJS.Timeout | undefined;
    child.on('error', (error) => {
      reject(
        new MachineError(
          'cannot-start',
          `Cannot start ${program}: ${error.message}`,
          `Check that ${program} is installed and on PATH.`,
        ),
      );
    });
    child.on('exit', () => {
      kill();
      gone = true;
      // The immediate lets output that is already in the pipes be read, however late the timer fires.
      drain = setTimeout(() => setImmediate(() => child.stdio.forEach((stream) => stream?.destroy())), DRAIN_MS);
    });
    child.on('close', (exit, signal) => {
      clearTimeout(drain);
      resolve({ exit, signal });
    });
  });
  return { child, ended, kill };
}

export interface RunOptions extends Launch {
  stdin?: string | Uint8Array;
  timeoutMs?: number;
  /** Bytes on either stream, past which the process is killed. */
  maxOutput?: number;
  signal?: AbortSignal;
}

export interface Finished extends Ending {
  stdout: Buffer;
  stderr: Buffer;
  /** Why proofhouse ended it, if it did. */
  stopped?: 'timeout' | 'output';
}

/** Runs a process to its end. An abort kills it and rejects with the signal's reason. */
export async function runProcess(options: RunOptions): Promise<Finished> {
  options.signal?.throwIfAborted();
  const { child, ended, kill } = startProcess(options);
  let stopped: Finished['stopped'];
  const stop = (why: Finished['stopped']): void => {
    stopped ??= why;
    kill();
  };
  const [stdout = [], stderr = []] = [child.stdout, child.stderr].map((stream) => {
    const chunks: Buffer[] = [];
    let room = options.maxOutput ?? DEFAULT_MAX_OUTPUT;
    stream?.on('data', (chunk: Buffer) => {
      if (room > 0) chunks.push(chunk.subarray(0, room));
      room -= chunk.length;
      if (room < 0) stop('output');
    });
    return chunks;
  });
  const timer =
    options.timeoutMs === undefined
      ? undefined
      : setTimeout(stop, Math.min(options.timeoutMs, MAX_TIMER_MS), 'timeout');
  options.signal?.addEventListener('abort', kill);
  child.stdin?.end(options.stdin);
  try {
    const ending = await ended;
    options.signal?.throwIfAborted();
    return { ...ending, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr), stopped };
  } finally {
    clearTimeout(timer);
    options.signal?.removeEventListener('abort', kill);
  }
}

/** Also where the process is another user's. */
export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === 'EPERM';
  }
}
