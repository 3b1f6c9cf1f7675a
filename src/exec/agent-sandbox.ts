// The sandbox of an agent's turn. It is looser than a probe's: the machine can be read and the network is open.
import { accessSync, constants, lstatSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MachineError } from '../core/errors.ts';
import { oneLine } from '../core/text.ts';
import { lendByCopy } from './agent-sandbox-copy.ts';
import { mountArguments, type AgentView } from './agent-sandbox-mounts.ts';
import { startProcess, type Started } from './process.ts';

type Confinement = { bwrap: string; overlays: boolean } | { missing: string };

const ISOLATION = ['--die-with-parent', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'];
const MACHINE = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];

/** These would point an agent's git at the user's repository, or hand it what proofhouse keeps for itself. */
const WITHHELD = /^(PROOFHOUSE_.*|OLDPWD|GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX))$/;

let found: Confinement | undefined;

function confinement(): Confinement {
  if (found) return found;
  const bwrap = process.platform === 'linux' ? findProgram('bwrap', process.env.PATH) : undefined;
  if (bwrap === undefined) return (found = { missing: 'bubblewrap is not installed' });
  const attempt = (...mounts: string[]): { status: number | null; stderr: string | null } =>
    spawnSync(bwrap, [...ISOLATION, ...MACHINE, ...mounts, '/bin/sh', '-c', ':'], { encoding: 'utf8' });
  const folder = turnsFolder();
  if (attempt('--overlay-src', folder, '--tmp-overlay', folder).status === 0)
    return (found = { bwrap, overlays: true });
  const { status, stderr } = attempt();
  found =
    status === 0 ? { bwrap, overlays: false } : { missing: `bubblewrap does not start (${oneLine(stderr ?? '')})` };
  return found;
}

/** Why agents run unconfined on this machine, if they do. */
export function whyUnconfined(): string | undefined {
  const sandbox = confinement();
  return 'missing' in sandbox ? sandbox.missing : undefined;
}

/** The full path of a program on a `PATH`. It starts nothing. */
export function findProgram(name: string, path = ''): string | undefined {
  const folders = path.split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return !lstatSync(file).isDirectory();
  } catch {
    return false;
  }
}

/** Every turn's folder has this one parent, so that the sandbox can hide the others and no more of the temp folder. */
function turnsFolder(): string {
  const user = process.getuid?.();
  const folder = join(realpathSync(tmpdir()), `proofhouse-turns-${user ?? 'user'}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stat = lstatSync(folder);
  if (stat.isDirectory() && (user === undefined || stat.uid === user)) return folder;
  throw new MachineError('foreign-folder', `${folder} is not yours.`, 'Remove it, or set TMPDIR to another folder.');
}

/** A new empty folder that no agent sees, but for the parts that a turn is given. The caller removes it. */
export function makeTurnFolder(): string {
  return mkdtempSync(join(turnsFolder(), 'turn-'));
}

/** Where the agent will find its folder. */
export function workdirOf({ root, copy }: Pick<AgentView, 'root' | 'copy'>): string {
  return copy && whyUnconfined() !== undefined ? copy.dir : root;
}

/** Starts a program in the role's folder, with the user's environment plus `env`. `ended` outlasts all it started. */
export function startAgent(argv: string[], view: AgentView, extra: NodeJS.ProcessEnv): Started {
  const workdir = workdirOf(view);
  const temp = join(view.scratch, 'tmp');
  rmSync(temp, { recursive: true, force: true });
  mkdirSync(temp);
  const inherited = Object.entries(process.env).filter(([name]) => !WITHHELD.test(name));
  const env = { ...Object.fromEntries(inherited), PWD: workdir, TMPDIR: temp, ...extra };
  const sandbox = confinement();
  if ('missing' in sandbox) {
    if (view.copy) lendByCopy(view.root, view.copy);
    return startProcess({ argv, cwd: workdir, env });
  }
  const spare = makeTurnFolder();
  const removeSpare = (): void => rmSync(spare, { recursive: true, force: true });
  try {
    const mounts = mountArguments(view, { overlays: sandbox.overlays, turns: turnsFolder(), spare });
    const flags = [...ISOLATION, ...MACHINE, ...mounts, '--chdir', workdir, '--info-fd', '3'];
    const started = startProcess(
      { argv: [sandbox.bwrap, ...flags, '--', ...argv], cwd: '/', env },
      Array(4).fill('pipe'),
    );
    let info = '';
    started.child.stdio[3]?.on('data', (chunk: Buffer) => (info += chunk.toString()));
    return { ...started, ended: started.ended.finally(() => namespaceEmptied(info).then(removeSpare)) };
  } catch (error) {
    removeSpare();
    throw error;
  }
}

/** The kernel lets a namespace's first process finish only after all the others. */
async function namespaceEmptied(info: string): Promise<void> {
  const pid = /"child-pid":\s*(\d+)/.exec(info)?.[1];
  for (let tries = 0; pid !== undefined && tries < 1000 && isRunning(pid); tries++) await sleep(5);
}

function isRunning(pid: string): boolean {
  try {
    return /\(bwrap\) [^ZX]/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
