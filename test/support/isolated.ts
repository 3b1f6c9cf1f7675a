// Runs the CLI where the only agent program is the test's own, and the only host is the scripted model.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { shellWord } from '../../src/core/text.ts';
import { findProgram } from '../../src/sandbox/programs.ts';
import { CHECKOUT, CLI, start, type Repo } from './repo.ts';

export const MODEL_URL = 'http://127.0.0.1:8411';
const TOOLS = 'bash bwrap cat cp env git grep ln ls mkdir rm sed sh sleep touch uname'.split(' ');

/** `programs` are put on an otherwise bare `PATH`. The environment holds nothing of this machine's. */
export function isolate(repo: Repo, programs: Record<string, string>, env: Record<string, string> = {}) {
  const bin = join(repo.root, '../bin');
  const socket = join(repo.root, '../model.sock');
  mkdirSync(bin);
  const tools = Object.fromEntries(TOOLS.map((name) => [name, findProgram(name, ['/usr/bin', '/bin'])!]));
  for (const [name, file] of Object.entries({ ...tools, node: process.execPath, ...programs }))
    symlinkSync(file, join(bin, name));
  const loopbackOnly = [tools.bwrap!, '--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'];
  const carry = [process.execPath, join(CHECKOUT, 'test/support/isolated.mjs'), new URL(MODEL_URL).port, socket];
  const begin = (args: string[], wrap = (command: string[]) => command) => {
    const argv = [...loopbackOnly, ...carry, ...wrap([process.execPath, CLI, ...args])];
    const started = start(argv, repo.root, { ...repo.env, ...env, PATH: bin });
    onTestFinished(() => void started.child.kill('SIGKILL'));
    return started;
  };
  const run = (...args: string[]) => begin(args).done;
  /** One of `programs`, in place of the CLI. */
  run.program = (...argv: string[]) => begin([], () => argv).done;
  /** Both streams go to a terminal, whose output is `stdout`. */
  run.onTerminal = (...args: string[]) =>
    begin(args, (command) => ['/usr/bin/script', '-qec', command.map(shellWord).join(' '), '/dev/null']).done;
  /** Presses Ctrl-C once the run has got somewhere. */
  run.until = async (there: () => boolean, ...args: string[]) => {
    const { done } = begin(args);
    await vi.waitUntil(there, { timeout: 120_000 });
    process.kill(Number(readFileSync(`${socket}.pid`, 'utf8')), 'SIGINT');
    return done;
  };
  return { socket, run };
}
