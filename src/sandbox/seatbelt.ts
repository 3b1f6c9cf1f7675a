// A box under macOS's sandbox. sandbox-runtime writes the profile, and a few rules of ours follow it, where they win.
import { spawnSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { parse } from 'shell-quote';
import { userHome } from '../core/environment.ts';
import { statOf } from '../core/files.ts';
import { home } from '../core/home.ts';
import type { Box } from './box.ts';
import { findProgram, searchPath } from './programs.ts';
import type { Sandbox } from './sandbox.ts';

type Runtime = typeof import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js');

/** Apple's `mktemp`, git and clang write here, whatever TMPDIR says. */
const TEMP_FOLDERS = ['/private/tmp', '/private/var/folders'];
const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/tty', '/dev/dtracehelper', '/dev/autofs_nowait'];

/** The command's prefix. `own` are the folders that the box may write, and `lent` those that it may also read. */
export async function seatbeltArgv(
  box: Box,
  { program, runtime }: Extract<Sandbox, { name: 'seatbelt' }>,
  { own, lent }: { own: string[]; lent: string[] },
): Promise<string[]> {
  const { wrapCommandWithSandboxMacOS } = (await import(pathToFileURL(runtime).href)) as Runtime;
  const guarded = [userHome(), box.root, ...Object.values(home())];
  const wrapped = wrapCommandWithSandboxMacOS({
    command: ':',
    binShell: '/bin/sh',
    needsNetworkRestriction: !box.network,
    allowLocalBinding: true,
    allowUnixSockets: own,
    readConfig: { denyOnly: guarded, allowWithinDeny: [...own, ...lent, ...box.readOnly, box.tools] },
    writeConfig: { allowOnly: [...own, ...TEMP_FOLDERS, ...DEVICES], denyWithinAllow: [] },
  });
  const words = parse(wrapped);
  const below = (paths: string[]): string =>
    paths.map((path) => `(subpath ${JSON.stringify(statOf(path) ? realpathSync(path) : path)})`).join(' ');
  const profile = [
    words[words.indexOf('-p') + 1] as string,
    // The project or proofhouse's home may lie in a temporary folder.
    `(deny file-write* ${below(guarded)})`,
    // The runtime keeps .git/config, .vscode and the like from being written. A throwaway copy needs no such care.
    `(allow file-write* file-write-create file-write-unlink ${below(own)})`,
    ...(box.network ? [] : listeningPorts().map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`)),
  ];
  return [program, '-p', profile.join('\n')];
}

/** A box shares the machine's loopback, and must not reach the user's own servers there. */
function listeningPorts(): string[] {
  const netstat = findProgram('netstat', [...searchPath(), '/usr/sbin']);
  const table = netstat ? spawnSync(netstat, ['-an', '-p', 'tcp'], { encoding: 'utf8', env: {} }).stdout : '';
  return [
    ...new Set([...table.matchAll(/^tcp\S*\s+\d+\s+\d+\s+\S*\.(\d+)\s+\S+\s+LISTEN/gm)].map(([, port = '']) => port)),
  ];
}
