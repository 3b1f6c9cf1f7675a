// The sandbox of an agent's turn. It is looser than a probe's: the machine can be read and the network is open.
import { lstatSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { environment, tempDir } from '../core/environment.ts';
import { MachineError } from '../core/errors.ts';
import { keepLoginsInStep, type Login } from './agent-logins.ts';
import { lendByCopy } from './agent-sandbox-copy.ts';
import { mountArguments, type AgentView } from './agent-sandbox-mounts.ts';
import { startProcess, type Started } from './process.ts';
import { firstProcess, sandbox } from './sandbox.ts';

const ISOLATION = ['--die-with-parent', '--unshare-pid', '--unshare-ipc', '--cap-drop', 'ALL'];
const MACHINE = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];

/** These would point an agent's git at the user's repository, or hand it what proofhouse keeps for itself. */
const WITHHELD = /^(PROOFHOUSE_.*KEY.*|OLDPWD|GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX))$/;

/** Why agents run unconfined on this machine, if they do. */
export function whyUnconfined(): string | undefined {
  const found = sandbox();
  if (found.name === 'bubblewrap') return undefined;
  return found.name === 'unconfined' ? found.reason : 'their sandbox needs Linux';
}

/** The folders that an overlay has been seen to work on, each after the bubblewrap that made it. */
const overlaid = new Set<string>();

/** An overlay would not show what is mounted below its folder, and some file systems take none. */
function canOverlay(bwrap: string, folder: string): boolean {
  const points = readFileSync('/proc/self/mountinfo', 'utf8')
    .split('\n')
    .map((line) => (line.split(' ')[4] ?? '').replaceAll('\\040', ' '));
  if (points.some((point) => point.startsWith(`${folder}/`))) return false;
  const key = `${bwrap}\0${folder}`;
  if (overlaid.has(key)) return true;
  const overlay = ['--overlay-src', folder, '--tmp-overlay', '/tmp'];
  const { status } = spawnSync(bwrap, [...ISOLATION, ...MACHINE, ...overlay, '/bin/sh', '-c', ':'], { env: {} });
  if (status === 0) overlaid.add(key);
  return status === 0;
}

/** Every turn's folder has this one parent, so that the sandbox can hide the others and no more of the temp folder. */
function turnsFolder(): string {
  const user = process.getuid?.();
  const folder = join(realpathSync(tempDir()), `proofhouse-turns-${user ?? 'user'}`);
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
  const inherited = Object.entries(environment()).filter(([name]) => !WITHHELD.test(name));
  const env = { ...Object.fromEntries(inherited), PWD: workdir, TMPDIR: temp, ...extra };
  const found = sandbox();
  if (found.name !== 'bubblewrap') {
    if (view.copy) lendByCopy(view.root, view.copy);
    return startProcess({ argv, cwd: workdir, env });
  }
  const spare = makeTurnFolder();
  const removeSpare = (): void => rmSync(spare, { recursive: true, force: true });
  try {
    const takesOverlay = (folder: string): boolean => found.overlays && canOverlay(found.program, folder);
    const logins: Login[] = [];
    const mounts = mountArguments(view, { takesOverlay, turns: turnsFolder(), spare, logins });
    const flags = [...ISOLATION, ...MACHINE, ...mounts, '--chdir', workdir, '--info-fd', '3'];
    const started = startProcess(
      { argv: [found.program, ...flags, '--', ...argv], cwd: '/', env },
      Array(4).fill('pipe'),
    );
    const endLogins = keepLoginsInStep(logins);
    let info = '';
    started.child.stdio[3]?.on('data', (chunk: Buffer) => (info += chunk.toString()));
    return { ...started, ended: started.ended.finally(() => namespaceEmptied(info).then(endLogins).then(removeSpare)) };
  } catch (error) {
    removeSpare();
    throw error;
  }
}

/** The kernel lets a namespace's first process finish only after all the others. */
async function namespaceEmptied(info: string): Promise<void> {
  const pid = firstProcess(info);
  for (let tries = 0; pid !== undefined && tries < 1000 && isRunning(pid); tries++) await sleep(5);
}

function isRunning(pid: number): boolean {
  try {
    return /\(bwrap\) [^ZX]/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
