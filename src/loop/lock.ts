// One loop at a time in a tree. The lock is a listening socket, so it ends with its process, however that dies.
import { rmSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sha256 } from '../core/digest.ts';
import { systemCode, UsageError } from '../core/errors.ts';

export async function withTreeLock<T>(root: string, job: () => Promise<T>): Promise<T> {
  const name = `proofhouse-${sha256(root).slice(0, 24)}`;
  // Linux has sockets with no file. Elsewhere a kill leaves a file behind, on which nothing answers.
  const file = process.platform === 'linux' ? undefined : join(tmpdir(), name);
  if (file !== undefined && !(await answers(file))) rmSync(file, { force: true });
  const server = await listen(file ?? `\0${name}`).catch((error: unknown) => {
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

function answers(address: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(address, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on('error', () => resolve(false));
  });
}
