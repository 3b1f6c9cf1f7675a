// Commands run one after another in one box. A plain `sh` inside takes them from a socket that no command can open,
// so what a command's exit code and output were is known only outside the box.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { MachineError } from '../core/errors.ts';
import { removeTree } from '../core/files.ts';
import { shellWord } from '../core/text.ts';
import { movedPaths, writeFiles, type Box, type Built } from './box.ts';
import { bubblewrapBox } from './bubblewrap.ts';
import { deadline, lookEvery, usageIn } from './deadline.ts';
import { capture, ensurePipes, returnPipes, takePipes, type Capture, type PipeFolder } from './pipes.ts';
import { endStrays, plainBox } from './plain-box.ts';
import { startProcess } from './process.ts';
import { firstProcess, sandbox } from './sandbox.ts';
import { newScratch } from './scratch.ts';

export const MAX_OUTPUT = 8 * 2 ** 20;
const START_MS = 60_000;

export interface Command {
  /** For `sh -c`. */
  command: string;
  /** Relative to the root. */
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string | Uint8Array;
  maxOutput?: number;
  /** In the box's second version, with that one's variables. */
  isOnBase?: boolean;
}

export interface Output {
  /** `null` while it runs, and when proofhouse ended it. */
  exit: number | null;
  stdout: string;
  stderr: string;
  /** Either one ends the whole box. */
  stopped?: 'timeout' | 'output';
}

export interface BoxSession {
  /** Where the project's root is, seen from inside. */
  root: string;
  /** Time that the box spends waiting for a CPU does not count. A machine that gives it next to none is a MachineError. */
  run(command: Command, timeoutMs: number): Promise<Output>;
  /** Starts a command that runs beside later ones. The result tells what it has done so far. */
  start(command: Command): Promise<() => Output>;
  /** Starts a time limit that counts as that of `run` does. The result says whether it has passed. */
  deadline(limitMs: number): () => boolean;
}

export type Files = Record<string, string | Uint8Array>;

/** Builds a box with `files` laid over its tree. When this settles, nothing of the box is left. */
export async function withBox<T>(
  box: Box,
  files: Files,
  use: (built: Built, pipes: PipeFolder) => Promise<T>,
): Promise<T> {
  const found = sandbox();
  const pipes = takePipes();
  let made: string | undefined;
  const scratch = (): string => (made ??= newScratch());
  let built: Built | undefined;
  try {
    if ('layers' in box.tree && Object.keys(files).length > 0) {
      writeFiles(join(scratch(), 'files'), files);
      const withFiles = (layers: string[]): string[] => [...layers, join(scratch(), 'files')];
      const base = box.base && { ...box.base, layers: withFiles(box.base.layers) };
      box = { ...box, tree: { layers: withFiles(box.tree.layers) }, base };
    }
    built =
      found.name === 'bubblewrap'
        ? await bubblewrapBox(box, found, { scratch, pipes: pipes.dir })
        : await plainBox(box, found, scratch(), pipes.dir);
    return await use(built, pipes);
  } finally {
    if (built?.tmp) endStrays(built.tmp);
    if (built?.tmp) removeTree(built.tmp);
    if (built?.namespace) returnPipes(pipes);
    else removeTree(pipes.dir);
    if (made) removeTree(made);
  }
}

/** The shell text that takes a box's absent paths out of it. */
export function prelude({ absent }: Pick<Box, 'absent'>): string {
  return absent.length > 0 ? `command -p rm -rf -- ${absent.map(shellWord).join(' ')} || exit\n` : '';
}

/** A sandbox that fails is a MachineError. An abort ends the box and rejects with the signal's reason. */
export function withSession<T>(
  box: Box,
  files: Files,
  signal: AbortSignal,
  use: (session: BoxSession) => Promise<T>,
): Promise<T> {
  return withBox(box, files, async (built, pipes) => {
    signal.throwIfAborted();
    const shell = startShell(built, signal);
    const captures: Capture[] = [];
    const inputs: string[] = [];
    const inside = (name: string | number): string => shellWord(`${built.pipes}/${name}`);

    const send = async (command: Command, background: boolean) => {
      const id = captures.length;
      await ensurePipes(pipes, id + 2);
      let stopped: Output['stopped'];
      const stop = (why: Output['stopped']): void => {
        stopped ??= why;
        shell.kill();
      };
      // A service may log without end. Only the start of that is kept.
      const onFlood = (): void => (background ? undefined : stop('output'));
      const streams = [id, id + 1].map((index) => capture(pipes, index, command.maxOutput ?? MAX_OUTPUT, onFlood));
      captures.push(...streams);
      if (command.stdin !== undefined) {
        inputs.push(join(pipes.dir, `input-${id}`));
        fs.writeFileSync(join(pipes.dir, `input-${id}`), command.stdin);
      }
      const feed = command.stdin === undefined ? '' : `command -p cat ${inside(`input-${id}`)} | `;
      const env = { ...(command.isOnBase && baseVariables(box, built)), ...command.env };
      const setUp = Object.entries(env).map(([name, value]) => `export ${name}=${shellWord(value)} && `);
      if (command.isOnBase) setUp.push(`cd ${shellWord(built.base ?? '')} && `);
      if (command.cwd) setUp.push(`cd ${shellWord(`./${command.cwd}`)} && `);
      const body = `(${setUp.join('')}exec /bin/sh -c ${shellWord(command.command)}) >${inside(id)} 2>${inside(id + 1)}`;
      const line = `${feed}${body}${feed ? '' : ' </dev/null'}; echo ${id} $?`;
      shell.send(background ? `{ ${line}; } &\n` : `${line}\n`);
      const output = (): Output => {
        const [stdout = '', stderr = ''] = streams.map((stream) => stream.read().toString());
        return { exit: stopped ? null : (shell.exits.get(id) ?? null), stdout, stderr, ...(stopped && { stopped }) };
      };
      return { id, stop, output };
    };

    try {
      const onBase = box.base ? `(cd ${shellWord(built.base ?? '')} || exit\n${prelude(box.base)}) || exit\n` : '';
      shell.send(`${prelude(box)}${onBase}echo -1 0\n`);
      await Promise.all([shell.wait(-1, START_MS, shell.kill), ensurePipes(pipes, 2)]);
      if (!shell.exits.has(-1)) throw shell.failure('did not start');
      return await use({
        root: built.root,
        deadline: shell.deadline,
        async run(command, timeoutMs) {
          const { id, stop, output } = await send(command, false);
          await shell.wait(id, timeoutMs, () => stop('timeout'));
          const result = output();
          if (result.exit === null && !result.stopped) throw shell.failure('ended early');
          return result;
        },
        async start(command) {
          const { output } = await send(command, true);
          return () => {
            signal.throwIfAborted();
            return output();
          };
        },
      });
    } finally {
      await shell.end();
      for (const stream of captures) stream.close();
      for (const input of inputs) fs.rmSync(input, { force: true });
    }
  });
}

/** Those that differ from the box's own. */
function baseVariables({ base, env, root }: Box, built: Built): Record<string, string> {
  const own = Object.entries(base?.env ?? {}).filter(([name, value]) => env[name] !== value);
  return { ...Object.fromEntries(own), ...movedPaths(base?.env ?? {}, root, built.base ?? root) };
}

function startShell({ launch, namespace }: Built, signal: AbortSignal) {
  // As the namespace's first process, the shell cannot be signalled from inside, and takes every other one with it.
  const first = namespace ? ['--new-session', '--as-pid-1', '--info-fd', '3'] : [];
  const stdio = Array.from({ length: namespace ? 4 : 3 }, () => 'pipe' as const);
  const started = startProcess({ ...launch, argv: [...launch.argv, ...first, '/bin/sh'] }, stdio);
  const exits = new Map<number, number>();
  const heard = { lines: '', errors: '', info: '' };
  let wake = (): void => {};
  let over = false;
  let busy = false;
  started.child.stdout?.on('data', (chunk: Buffer) => {
    const lines = (heard.lines + chunk.toString()).split('\n');
    heard.lines = lines.pop() ?? '';
    for (const [id, exit] of lines.map((line) => line.split(' '))) exits.set(Number(id), Number(exit));
    wake();
  });
  started.child.stderr?.on('data', (chunk: Buffer) => (heard.errors = (heard.errors + chunk.toString()).slice(-2000)));
  started.child.stdio[3]?.on('data', (chunk: Buffer) => (heard.info += chunk.toString()));
  const ended = started.ended
    .catch((error: unknown) => (heard.errors = String(error)))
    .then(() => {
      over = true;
      wake();
    });

  const kill = (): void => {
    const pid = firstProcess(heard.info);
    if (!pid || started.child.exitCode !== null || started.child.signalCode !== null) return started.kill();
    try {
      // bubblewrap then exits by itself, and only once the namespace is empty.
      process.kill(pid, 'SIGKILL');
    } catch {
      started.kill();
    }
  };
  signal.addEventListener('abort', kill);

  const limit = (limitMs: number): (() => boolean) =>
    deadline(limitMs, () =>
      namespace ? usageIn(`/proc/${firstProcess(heard.info)}/root/proc`) : usageIn('/proc', started.child.pid),
    );

  return {
    exits,
    deadline: limit,
    kill,
    send: (text: string): void => void started.child.stdin?.write(text),
    failure: (what: string) => new MachineError('sandbox-failed', `The sandbox ${what}. ${heard.errors}`.trim()),
    /** Until the command with this id has ended, or the box has. */
    async wait(id: number, timeoutMs: number, onTimeout: () => void): Promise<void> {
      // The immediate lets an exit that is already in the socket be read, however late the timer fires.
      const timer = setInterval(() => setImmediate(() => wake()), lookEvery(timeoutMs));
      const isLate = limit(timeoutMs);
      let late = false;
      busy = true;
      try {
        while (!over && !exits.has(id)) {
          if (!late && (late = isLate())) onTimeout();
          await new Promise<void>((resolve) => (wake = resolve));
        }
      } finally {
        clearInterval(timer);
      }
      busy = false;
      signal.throwIfAborted();
    },
    async end(): Promise<void> {
      if (busy || !namespace) kill();
      started.child.stdin?.end();
      await ended;
      signal.removeEventListener('abort', kill);
    },
  };
}
