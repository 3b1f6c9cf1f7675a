// One loop at a time in a tree. The lock is a listening socket, so it ends with its process, however that dies.
import { rmSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { sha256 } from '../core/digest.ts';
import { tempDir } from '../core/environment.ts';
import { systemCode, UsageError } from '../core/errors.ts';

/** Linux has sockets with no file. Elsewhere a kill leaves a file behind, on which nothing answers. */
const FILELESS = process.platform === 'linux';

function addressOf(root: string): string {
  const name = `proofhouse-${sha256(root).slice(0, 24)}`;
  return FILELESS ? `\0${name}` : join(tempDir(), name);
}

export async function withTreeLock<T>(root: string, job: () => Promise<T>): Promise<T> {
  if (!FILELESS && !(await loopIsRunning(root))) rmSync(addressOf(root), { force: true });
  const server = await listen(addressOf(root)).catch((error: unknown) => {
    if (systemCode(error) !== 'EADDRINUSE') throw error;
    throw new UsageError(
      'loop-running',
      `Another loop is running in ${root}.`,
      'Wait for it or stop it, or use a second git worktree.',
    );
  });
  try {
    return await job();
  } finally {
    await new Promise((resolve) => server.close(resolve));
  }
}

function listen(address: string): Promise<Server> {
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy());
    server.on('error', reject).listen(address, () => resolve(server));
  });
}

export function loopIsRunning(root: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(addressOf(root), () => {
      socket.destroy();
      resolve(true);
    });
    socket.on('error', () => resolve(false));
  });
}
