// Which sandbox this machine has.
import { spawnSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { environment } from '../core/environment.ts';
import { readIfPresent } from '../core/files.ts';
import { findProgram, searchPath } from './programs.ts';

export type Sandbox =
  /** Without `overlays` (bubblewrap before 0.11, or an old kernel), each run gets a real copy. */
  | { name: 'bubblewrap'; program: string; version: string; overlays: boolean }
  /** macOS. `runtime` is the module of sandbox-runtime that writes profiles for `program`. */
  | { name: 'seatbelt'; program: string; runtime: string }
  | { name: 'unconfined'; reason: string; fix: string };

export const ISOLATION: string[] = ['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'];

const found = new Map<string | undefined, Sandbox>();

/** Found by really starting one, since an installed bubblewrap may still be blocked. */
export function sandbox(): Sandbox {
  const known = found.get(environment().PATH) ?? detect();
  found.set(environment().PATH, known);
  return known;
}

/** The first process of a box, from what bubblewrap wrote to its `--info-fd`. */
export function firstProcess(info: string): number | undefined {
  return Number(/"child-pid":\s*(\d+)/.exec(info)?.[1]) || undefined;
}

function detect(): Sandbox {
  if (process.platform === 'linux') return bubblewrap();
  if (process.platform === 'darwin') return seatbelt();
  return { name: 'unconfined', reason: `there is no sandbox for ${process.platform}`, fix: 'Use Linux or macOS.' };
}

function bubblewrap(): Sandbox {
  const program = findProgram('bwrap');
  if (!program) {
    const fix = 'Install bubblewrap, for example with `sudo apt-get install bubblewrap`.';
    return { name: 'unconfined', reason: 'bubblewrap is not installed', fix };
  }
  const ask = (args: string[]) => spawnSync(program, args, { encoding: 'utf8', env: {}, timeout: 20_000 });
  const start = (...mounts: string[]) =>
    ask([...ISOLATION, '--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev', ...mounts, '/bin/sh', '-c', ':']);
  const overlays = start('--overlay-src', '/etc', '--tmp-overlay', '/tmp').status === 0;
  const plain = overlays ? undefined : start();
  if (plain && plain.status !== 0) {
    const said = plain.error?.message ?? plain.stderr.trim().split('\n')[0];
    return { name: 'unconfined', reason: `bubblewrap does not start (${said})`, fix: namespaceFix(program) };
  }
  let version: string | undefined;
  return {
    name: 'bubblewrap',
    program,
    overlays,
    get version() {
      return (version ??= /[\d.]+/.exec(ask(['--version']).stdout)?.[0] ?? 'unknown');
    },
  };
}

function namespaceFix(program: string): string {
  if (readIfPresent('/proc/sys/kernel/apparmor_restrict_unprivileged_userns')?.toString().trim() !== '1') {
    return 'Allow user namespaces. In Docker, pass `--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined`.';
  }
  const profile = `abi <abi/4.0>, profile bwrap ${program} flags=(unconfined) { userns, }`;
  return [
    'AppArmor blocks user namespaces here. Allow them for bubblewrap alone:',
    `  echo '${profile}' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap`,
    'or, on a CI runner: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0',
  ].join('\n');
}

function seatbelt(): Sandbox {
  const name = '@anthropic-ai/sandbox-runtime';
  let runtime: string;
  try {
    runtime = createRequire(import.meta.url).resolve(`${name}/dist/sandbox/macos-sandbox-utils.js`);
  } catch {
    const fix = 'Install proofhouse again with its optional dependencies.';
    return { name: 'unconfined', reason: `${name} is not installed`, fix };
  }
  const program = findProgram('sandbox-exec', ['/usr/bin', ...searchPath()]) ?? '/usr/bin/sandbox-exec';
  const profile = '(version 1)(allow default)(deny network*)';
  const { status, error, stderr } = spawnSync(program, ['-p', profile, '/bin/sh', '-c', ':'], {
    encoding: 'utf8',
    env: {},
    timeout: 20_000,
  });
  if (status === 0) return { name: 'seatbelt', program, runtime };
  const reason = `macOS's sandbox does not start (${error?.message ?? stderr.trim().split('\n')[0]})`;
  return {
    name: 'unconfined',
    reason,
    fix: "It cannot start inside another, such as an agent's. Run proofhouse outside that.",
  };
}
