// One agent process from start to end: its sandbox, its logs and its time limits.
import { appendFileSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { environment } from '../core/environment.ts';
import { count, oneLine, shellWord } from '../core/text.ts';
import type { Turn } from '../core/turn.ts';
import { startAgent } from '../sandbox/agent-sandbox.ts';
import { MAX_TIMER_MS } from '../sandbox/process.ts';
import { ownFiles } from './own-files.ts';
import type { AgentSettings } from './settings.ts';

export interface Program {
  argv: string[];
  /** On top of the environment. `undefined` takes a variable out. */
  env: NodeJS.ProcessEnv;
}

export interface Exit {
  code: number | null;
  signal: string | null;
  /** Why proofhouse ended it, if it did. */
  stopped?: string;
  /** The end of what it wrote there. */
  stderr: string;
}

export interface Running {
  stdin: Writable;
  stdout: Readable;
  /** Settles when no process of the turn is left. Rejects if the turn was aborted. */
  exited: Promise<Exit>;
  /** Ends the process tree, at once or after a while. The first reason stands. */
  stop(why: string, afterMs?: number): void;
  /** Holds the idle limit off while proofhouse itself works for the agent. */
  during<T>(work: Promise<T>): Promise<T>;
}

const MAX_LOG_BYTES = 32 * 2 ** 20;
const STDERR_KEPT = 4000;
const SHELL = '/bin/sh';

/** A user's command line, with the config's arguments after it. */
export function shellArgv(command: string, { args }: AgentSettings): string[] {
  return [SHELL, '-c', [command, ...args.map(shellWord)].join(' ')];
}

export function supervise(turn: Turn, settings: AgentSettings, program: Program): Running {
  turn.signal.throwIfAborted();
  mkdirSync(turn.logs, { recursive: true });
  const [name = '', , script = ''] = program.argv;
  const own = ownFiles(name === SHELL ? script : basename(name), { ...environment(), ...settings.env });
  const view = { root: turn.root, copy: turn.copy, scratch: turn.scratch, own };
  // The role also tells proofhouse's own hook to stand down.
  const env = { ...settings.env, ...program.env, PROOFHOUSE_ROLE: turn.brief.role };
  const { child, ended, kill } = startAgent(program.argv, view, env);
  const [stdin, stdout, stderr] = child.stdio as unknown as [Writable, Readable, Readable];
  const timers: NodeJS.Timeout[] = [];
  let stopped: string | undefined;
  let waitingOnUs = 0;
  let lastWords = '';

  const later = (ms: number, action: () => void): NodeJS.Timeout => {
    const timer = setTimeout(action, Math.min(ms, MAX_TIMER_MS)).unref();
    timers.push(timer);
    return timer;
  };
  const stop = (why: string, afterMs?: number): void => {
    if (afterMs !== undefined) return void later(afterMs, () => stop(why));
    stopped ??= why;
    kill();
  };
  const { turnMinutes, idleMinutes } = settings;
  stop(`it ran past the turn's timeout of ${count(turnMinutes, 'minute')}`, turnMinutes * 60_000);
  const idle =
    idleMinutes === undefined
      ? undefined
      : later(idleMinutes * 60_000, () => {
          if (waitingOnUs === 0) stop(`it was idle for ${count(idleMinutes, 'minute')}`);
        });

  for (const [name, stream] of Object.entries({ stdout, stderr })) {
    const log = logTo(join(turn.logs, `${name}.log`));
    stream.on('data', (chunk: Buffer) => {
      idle?.refresh();
      log(chunk);
    });
  }
  stderr.on('data', (chunk: Buffer) => (lastWords = (lastWords + chunk.toString()).slice(-STDERR_KEPT)));
  turn.signal.addEventListener('abort', kill);

  const exited = ended
    .finally(() => {
      timers.forEach(clearTimeout);
      turn.signal.removeEventListener('abort', kill);
    })
    .then(({ exit, signal }): Exit => {
      turn.signal.throwIfAborted();
      return { code: exit, signal, stopped, stderr: lastWords };
    });
  const during = <T>(work: Promise<T>): Promise<T> => {
    waitingOnUs++;
    return work.finally(() => {
      waitingOnUs--;
      idle?.refresh();
    });
  };
  return { stdin, stdout, exited, stop, during };
}

/** A log is not worth the turn: a flood is cut off, and a full disk is reported by the journal's next write. */
function logTo(file: string): (chunk: Buffer) => void {
  let room = MAX_LOG_BYTES;
  return (chunk) => {
    if (room <= 0) return;
    try {
      appendFileSync(file, chunk);
      room -= chunk.length;
    } catch {
      room = 0;
    }
  };
}

/** How a process ended, for a turn that failed. */
export function describeExit({ code, signal, stopped, stderr }: Exit): string {
  if (stopped) return stopped;
  const how = code === null ? `it was ended by ${signal}` : `it exited ${code}`;
  const lines = stderr.split('\n').filter((line) => line.trim() !== '');
  const said = lines.findLast((line) => /^\w*error\b/i.test(line)) ?? lines.at(-1);
  return said === undefined ? how : `${how}: ${oneLine(said)}`;
}
