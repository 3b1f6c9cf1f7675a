// What an agent sees of the machine, as bubblewrap's arguments.
import * as fs from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { environment, tempDir, userHome } from '../core/environment.ts';
import { home } from '../core/home.ts';
import { isWithin } from '../core/paths.ts';
import type { LentFolder } from '../core/target.ts';
import type { Login } from './agent-logins.ts';
import { lendByCopy } from './agent-sandbox-copy.ts';
import { gitLine } from '../git/git.ts';

/** An agent program's own files, as absolute paths. Those that do not exist are passed over. */
export interface OwnFiles {
  /** It may write here, but nothing lasts past the turn: no note, hook or memory reaches a later role. */
  settings: string[];
  /** Files whose changes do last, since a refreshed login that is thrown away logs the user out. */
  logins: string[];
  /** Folders of earlier conversations, which it finds empty. */
  history: string[];
}

export interface AgentView {
  root: string;
  copy?: { dir: string; lent: LentFolder[] };
  scratch: string;
  own?: OwnFiles;
}

interface Machine {
  /** Whether a folder can be put under a throwaway overlay. */
  takesOverlay(folder: string): boolean;
  /** The parent of every turn's folder. */
  turns: string;
  /** An empty folder for copies that stand in for overlays. */
  spare: string;
  /** Filled with the copies of the login files. */
  logins: Login[];
}

interface Mount {
  at: string;
  flags: string[];
  /** Made read-only once everything below it is mounted. */
  sealed?: boolean;
}

const readOnly = (at: string): Mount => ({ at, flags: ['--ro-bind-try', at, at] });
const writable = (at: string, from = at): Mount => ({ at, flags: ['--bind', from, at] });
const empty = (at: string): Mount => ({ at, flags: ['--tmpfs', at] });
const hidden = (at: string): Mount => ({ ...empty(at), sealed: true });
const overlay = (at: string, from = at): Mount => ({ at, flags: ['--overlay-src', from, '--tmp-overlay', at] });

/** Where package managers write, in the home folder. */
const CACHES = ['.cache', '.npm'];
/** Variables that move those elsewhere. */
const MOVES_CACHE = /^(npm_config_cache|XDG_CACHE_HOME|YARN_CACHE_FOLDER|(PIP|UV)_CACHE_DIR|GO(MOD)?CACHE)$/i;

export function mountArguments(view: AgentView, machine: Machine): string[] {
  const { root, copy, scratch } = view;
  const secrets = Object.values(home()).map((folder: string) => {
    // One that appeared during the turn would not be hidden.
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    return fs.realpathSync(folder);
  });
  const history = gitFolders(root);
  const around = [
    ...tempFolder(root, machine),
    ...homeFolder(machine),
    ...movedCaches([root, ...history, ...secrets, machine.turns], machine),
    ...ownFiles(view.own, machine),
    ...history.map(copy ? hidden : readOnly),
    ...[...secrets, machine.turns].map(hidden),
  ];
  const mounts = [
    // A mount inside the project would show the real tree through its copy.
    ...around.filter(({ at }) => !copy || !isWithin(at, root)),
    ...(copy ? disposableCopy(root, copy, machine) : [writable(root), readOnly(join(root, '.git'))]),
    writable(scratch),
  ].toSorted((a, b) => a.at.split('/').length - b.at.split('/').length);
  return [
    ...mounts.flatMap(({ flags }) => flags),
    ...mounts.flatMap(({ at, sealed }) => (sealed ? ['--remount-ro', at] : [])),
  ];
}

/** Programs write to `/tmp` whatever `TMPDIR` says. The project's neighbours there stay read-only. */
function tempFolder(root: string, machine: Machine): Mount[] {
  const [temp] = existing(['/tmp']);
  if (temp === undefined || !machine.takesOverlay(temp)) return [];
  const [first = ''] = relative(temp, root).split('/');
  return [overlay(temp), ...(isWithin(root, temp) && first ? [readOnly(join(temp, first))] : [])];
}

/** Tools keep caches and state in the home folder's dot folders, so those take writes and forget them. */
function homeFolder(machine: Machine): Mount[] {
  const [user] = existing([userHome()]);
  if (user === undefined || ['/', '/tmp', tempDir()].includes(user)) return [];
  const entries = fs.readdirSync(user, { withFileTypes: true });
  if (machine.takesOverlay(user)) {
    const work = entries.filter((entry) => !entry.isSymbolicLink() && !/^(\.|go$)/.test(entry.name));
    return [overlay(user), ...work.map(({ name }) => readOnly(join(user, name)))];
  }
  const shown = entries.map((entry): Mount => {
    const at = join(user, entry.name);
    return entry.isSymbolicLink() ? { at, flags: ['--symlink', fs.readlinkSync(at), at] } : readOnly(at);
  });
  const caches = existing(CACHES.map((name) => join(user, name)));
  return [empty(user), ...shown, ...caches.map((at) => (machine.takesOverlay(at) ? overlay(at) : empty(at)))];
}

/** A cache inside a `guarded` folder keeps that folder's rule. */
function movedCaches(guarded: string[], machine: Machine): Mount[] {
  const named = Object.entries(environment()).flatMap(([name, at = '']) =>
    MOVES_CACHE.test(name) && isAbsolute(at) ? [at] : [],
  );
  return [...new Set(existing(named))]
    .filter((at) => !guarded.some((folder) => isWithin(at, folder)) && machine.takesOverlay(at))
    .map((at) => overlay(at));
}

function ownFiles(own: OwnFiles | undefined, machine: Machine): Mount[] {
  if (!own) return [];
  const history = existing(own.history);
  const settings = existing(own.settings).flatMap((at, index) => {
    const isFolder = fs.statSync(at).isDirectory();
    const logins = own.logins.filter((path) => fs.existsSync(path) && fs.realpathSync(dirname(path)) === at);
    if (isFolder && logins.length === 0 && machine.takesOverlay(at)) return [overlay(at)];
    // What is written to an overlay cannot be seen from outside, so a folder with a login is a real copy.
    const overlaid = (isFolder ? fs.readdirSync(at, { withFileTypes: true }) : [])
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(at, name))
      .filter((path) => !history.includes(path) && machine.takesOverlay(path));
    const stand = join(machine.spare, String(index));
    const wanted = (path: string): boolean => {
      const stat = fs.lstatSync(path);
      return (
        ![...history, ...overlaid].includes(path) && (stat.isFile() || stat.isDirectory() || stat.isSymbolicLink())
      );
    };
    fs.cpSync(at, stand, { recursive: true, verbatimSymlinks: true, filter: wanted });
    for (const path of logins) {
      const login = { real: fs.realpathSync(path), copy: join(stand, basename(path)) };
      fs.rmSync(login.copy);
      fs.copyFileSync(login.real, login.copy);
      machine.logins.push(login);
    }
    return [writable(at, stand), ...overlaid.map((path) => overlay(path))];
  });
  return [...settings, ...history.map(empty)];
}

function disposableCopy(root: string, copy: NonNullable<AgentView['copy']>, machine: Machine): Mount[] {
  const overlaid = copy.lent.filter(({ from }) => machine.takesOverlay(from));
  // The copy stands at the project's own path, so the paths inside its dependencies are right as they are.
  lendByCopy(copy.dir, { dir: copy.dir, lent: copy.lent.filter((folder) => !overlaid.includes(folder)) });
  return [writable(root, copy.dir), ...overlaid.map(({ from, path }) => overlay(join(root, path), from))];
}

/** The repository's history, which a linked worktree keeps outside the project. */
function gitFolders(root: string): string[] {
  const folder = gitLine(root, ['rev-parse', '--git-common-dir']);
  return existing(folder ? [resolve(root, folder)] : []);
}

function existing(paths: string[]): string[] {
  return paths.filter((path) => fs.existsSync(path)).map((path) => fs.realpathSync(path));
}
