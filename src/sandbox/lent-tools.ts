// What of the machine a sandbox must see so that the user's own programs run in it.
import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { environment, userHome } from '../core/environment.ts';
import { entriesOf, statOf } from '../core/files.ts';
import { isWithin } from '../core/paths.ts';
import { isProgram, searchPath } from './programs.ts';

export const SYSTEM_FOLDERS: string[] = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/nix/store', '/snap'];

/** A `bin` or `shims` folder beside one of these belongs to an installation, which its programs need whole. */
const INSTALLATION_MARKS = ['lib', 'libexec', 'versions', 'installs', 'tools', 'pkg'];

/** They say which toolchain a version manager picks, and hold no secret. */
const VARIABLES =
  /^((PYENV|RBENV|NODENV|GOENV)_(ROOT|VERSION)|RUSTUP_(HOME|TOOLCHAIN)|(CARGO|JAVA|VOLTA|COREPACK)_HOME|GO(ROOT|PATH|MODCACHE|CACHE)|(ASDF|MISE)_DATA_DIR|ASDF_DIR|CONDA_PREFIX)$/;

export interface LentTools {
  path: string[];
  /** Outside the system's folders. None holds the home folder or the project. */
  readOnly: string[];
  env: Record<string, string>;
}

/** Follows PATH, links and shims to the installations behind them. */
export function lentTools(root: string): LentTools {
  // An entry inside the project would let a change replace any program.
  const path = [...new Set([...searchPath(), dirname(process.execPath)])].filter(
    (dir) => statOf(dir)?.isDirectory() && !isWithin(fs.realpathSync(dir), root),
  );
  const linked = path
    .filter((dir) => !isSystem(dir) || dir.startsWith('/usr/local'))
    .flatMap((dir) => entriesOf(dir).flatMap((entry) => (entry.isSymbolicLink() ? [join(dir, entry.name)] : [])));
  const lent = [
    ...path.flatMap((dir) => [dir, fs.realpathSync(dir)]).flatMap((dir) => installationOf(dir, root)),
    ...[process.execPath, ...linked].flatMap((program) => behindProgram(program, root)),
    process.execPath,
    ...managerFolders(),
  ];
  const env = Object.entries(environment()).filter((entry): entry is [string, string] => VARIABLES.test(entry[0]));
  return { path, readOnly: outermost(lent.filter((dir) => mayLend(dir, root))), env: Object.fromEntries(env) };
}

/** The installations that a program's chain of links passes through. */
export function behindProgram(program: string, root: string): string[] {
  if (!isProgram(program)) return [];
  const lent: string[] = [];
  for (let file = program; ; file = resolve(fs.realpathSync(dirname(file)), fs.readlinkSync(file))) {
    const dir = dirname(file);
    const modules = /^.*?\/node_modules(?=\/)/.exec(file)?.[0];
    if (!isSystem(file) && !isWithin(file, root)) {
      lent.push(...(modules ? [modules] : basename(dir) === 'bin' ? installationOf(dir, root) : [file]));
      // A tool in a virtual environment of its own runs on that environment's interpreter.
      const isTool = !basename(file).startsWith('python') && statOf(join(dir, '../pyvenv.cfg'));
      if (isTool) lent.push(...behindProgram(join(dir, 'python'), root));
    }
    if (!fs.lstatSync(file).isSymbolicLink()) return lent.filter((path) => mayLend(path, root));
  }
}

function installationOf(dir: string, root: string): string[] {
  if (isSystem(dir)) return [];
  const prefix = dirname(dir);
  if (basename(dir) === '.bin') return [prefix];
  if (!/^(s?bin|shims|condabin)$/.test(basename(dir))) return [dir];
  // These also hold the user's data and tokens.
  if (!mayLend(prefix, root) || /^\.(local|cargo)$/.test(basename(prefix))) return [dir, join(prefix, 'lib')];
  return INSTALLATION_MARKS.some((mark) => statOf(join(prefix, mark))) ? [prefix] : [dir];
}

/** What shims read that neither PATH nor a link leads to. */
function managerFolders(): string[] {
  const { RUSTUP_HOME, COREPACK_HOME, GOROOT, JAVA_HOME } = environment();
  const inHome = ['.rustup', '.cache/node/corepack', '.tool-versions', '.python-version', '.config/mise/config.toml'];
  const named = [RUSTUP_HOME, COREPACK_HOME, GOROOT, JAVA_HOME].flatMap((dir) => (dir ? [resolve(dir)] : []));
  return [...named, ...inHome.map((path) => join(userHome(), path))];
}

export function mayLend(path: string, root: string): boolean {
  const holds = (other: string): boolean => isWithin(other, path);
  return !isSystem(path) && !holds(userHome()) && !holds(root) && !isWithin(path, root) && statOf(path) !== undefined;
}

function isSystem(path: string): boolean {
  return SYSTEM_FOLDERS.some((dir) => isWithin(path, dir));
}

/** Drops each path that another one holds. */
export function outermost(paths: string[]): string[] {
  const distinct = [...new Set(paths)];
  return distinct.filter((path) => !distinct.some((other) => other !== path && isWithin(path, other)));
}
