// Named pipes carry each command's output. Node's own "pipes" are sockets, on which `> /dev/stderr` fails.
import * as fs from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { environment } from '../core/environment.ts';
import { MachineError } from '../core/errors.ts';
import { removeTree } from '../core/files.ts';
import { runProcess } from './process.ts';
import { newScratch, scratchRoot } from './scratch.ts';

/** A folder of pipes named 0, 1, 2 and so on. Making them takes a process, so boxes that have ended pass theirs on. */
export interface PipeFolder {
  dir: string;
  size: number;
  cache: string;
}

const BATCH = 8;
const idle: PipeFolder[] = [];
let cleansUp = false;

export function takePipes(): PipeFolder {
  const at = idle.findIndex(({ dir, cache }) => cache === scratchRoot() && fs.existsSync(dir));
  return (at < 0 ? undefined : idle.splice(at, 1)[0]) ?? { dir: newScratch(), size: 0, cache: scratchRoot() };
}

/** Only once no process can hold one of them open. */
export function returnPipes(folder: PipeFolder): void {
  if (!cleansUp) process.once('exit', () => idle.forEach(({ dir }) => removeTree(dir)));
  cleansUp = true;
  idle.push(folder);
}

export async function ensurePipes(folder: PipeFolder, size: number): Promise<void> {
  while (folder.size < size) {
    const names = Array.from({ length: BATCH }, (_, index) => String(folder.size + index));
    const env = { PATH: `/usr/bin:/bin:${environment().PATH}` };
    const { exit, stderr } = await runProcess({ argv: ['mkfifo', ...names], cwd: folder.dir, env });
    if (exit !== 0)
      throw new MachineError('no-pipes', `Cannot make pipes in ${folder.dir}: ${stderr.toString().trim()}`);
    folder.size += BATCH;
  }
}

export interface Capture {
  /** All that has been written so far, up to the limit. */
  read(): Buffer;
  close(): void;
}

export function capture(folder: PipeFolder, index: number, limit: number, onFlood: () => void): Capture {
  // Opened for writing too, so that it never reads as ended between two writers.
  const fd = fs.openSync(join(folder.dir, String(index)), fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
  const chunks: Buffer[] = [];
  let room = limit;
  const take = (chunk: Buffer): void => {
    if (room < 0) return;
    chunks.push(chunk.subarray(0, room));
    room -= chunk.length;
    if (room < 0) onFlood();
  };
  const socket = new Socket({ fd, writable: false }).on('data', take).on('error', () => {});
  const waiting = (): Buffer | undefined => {
    const buffer = Buffer.allocUnsafe(2 ** 16);
    try {
      return buffer.subarray(0, fs.readSync(fd, buffer));
    } catch {
      return undefined;
    }
  };
  return {
    read() {
      for (let chunk; room >= 0 && !socket.destroyed && (chunk = waiting())?.length;) take(Buffer.from(chunk));
      return Buffer.concat(chunks);
    },
    close: () => void socket.destroy(),
  };
}
