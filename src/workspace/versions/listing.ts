// Which paths of a working tree belong to a version. git is asked for names only, never for content.
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { environment, userHome } from '../../core/environment.ts';
import { UsageError } from '../../core/errors.ts';
import { encodeNames, namesFrom } from '../../core/file-names.ts';
import { git, tryGit } from '../../git/git.ts';
import { remember } from '../../core/memo.ts';
import { hasSecretName } from './secrets.ts';

export const DEPENDENCY_FOLDERS: string[] = ['node_modules', '.venv', 'venv'];
const IN_DEPENDENCY_FOLDER = /^((?:[^/]+\/)*?(?:node_modules|\.?venv))\//;

export interface Listing {
  /** Each path with its mode in the index, or '' where it is untracked. A path may be missing from the disk. */
  paths: Map<string, string>;
  /** Submodules that are not checked out. */
  missing: string[];
  /** The settings that say what a checkout does to files. */
  autocrlf: boolean;
  fileMode: boolean;
}

export function requireRepository(root: string): void {
  if (existsSync(join(root, '.git'))) return;
  throw new UsageError(
    'no-repository',
    `${root} is not in a git repository.`,
    'Run `git init` there. No commit is needed.',
  );
}

/** Submodules and nested repositories are listed as plain folders. `share` names more dependency folders. */
export function listWorkingTree(root: string, share: string[]): Listing {
  const settings = readSettings(root);
  const paths = new Map<string, string>();
  const untracked: string[] = [];
  const nested: string[] = [];
  // .git/info/exclude and a repository's core.excludesFile are not read: no review sees them, so they could hide an edit.
  const ignores = ['--exclude-per-directory=.gitignore'];
  if (existsSync(settings.ignoreFile)) ignores.push(`--exclude-from=${settings.ignoreFile}`);
  const listed = git(root, [`--work-tree=${root}`, 'ls-files', '-z', '-t', '--stage', '--others', ...ignores]);
  for (const line of namesFrom(listed)) {
    const isTracked = !line.startsWith('? ');
    const path = line.slice(isTracked ? line.indexOf('\t') + 1 : 2);
    const mode = isTracked ? line.slice(2, 8) : '';
    if (mode === '160000' || path.endsWith('/')) nested.push(path.replace(/\/$/, ''));
    else paths.set(path, mode);
    if (!isTracked) untracked.push(path);
  }
  // They are obeyed for what no version should hold: secrets, dependencies and other checkouts.
  const folders = [...DEPENDENCY_FOLDERS, ...share].map((name) => `/${name}/`);
  const unwanted = (path: string): boolean =>
    path.endsWith('/') || hasSecretName(path) || folders.some((name) => `/${path}/`.includes(name));
  const ignored = ignoredAmong(root, untracked.filter(unwanted));
  for (const path of [...ignored, ...installedAmong(root, paths)]) paths.delete(path);
  const missing: string[] = [];
  for (const dir of nested) {
    if (!lstatSync(encodeNames(join(root, dir)), { throwIfNoEntry: false })?.isDirectory() || ignored.has(`${dir}/`))
      continue;
    if (!dir.isWellFormed()) refuseRepositoryName(dir);
    if (!existsSync(join(root, dir, '.git'))) {
      missing.push(dir);
      continue;
    }
    const inner = listWorkingTree(join(root, dir), share);
    for (const [path, mode] of inner.paths) paths.set(`${dir}/${path}`, mode);
    missing.push(...inner.missing.map((path) => `${dir}/${path}`));
  }
  return { paths, missing, autocrlf: settings.autocrlf, fileMode: settings.fileMode };
}

/** The files of dependency folders that git neither tracks nor ignores. Python before 3.13 leaves every `.venv` so. */
function installedAmong(root: string, paths: Listing['paths']): string[] {
  const folders = new Map<string, string[]>();
  for (const path of paths.keys()) {
    const folder = IN_DEPENDENCY_FOLDER.exec(path)?.[1];
    if (folder) remember(folders, folder, () => []).push(path);
  }
  const isInstalled = (folder: string): boolean =>
    folder.endsWith('node_modules') || existsSync(join(root, folder, 'pyvenv.cfg'));
  return [...folders].flatMap(([folder, files]) =>
    isInstalled(folder) && files.every((path) => paths.get(path) === '') ? files : [],
  );
}

/** Those of the paths that git's ignore rules match, tracked or not. */
export function ignoredAmong(root: string, paths: string[], env?: Record<string, string>): Set<string> {
  if (paths.length === 0) return new Set();
  // The prefix keeps a name that starts with a colon from being read as a pathspec's magic.
  const stdin = encodeNames(paths.map((path) => `./${path}`).join('\0'));
  const found = tryGit(root, ['check-ignore', '--no-index', '--stdin', '-z'], { stdin, env });
  return new Set(found ? namesFrom(found).map((path) => path.slice(2)) : []);
}

function readSettings(root: string): { autocrlf: boolean; fileMode: boolean; ignoreFile: string } {
  const found = tryGit(root, [
    'config',
    '-z',
    '--show-scope',
    '--get-regexp',
    '^core\\.(autocrlf|filemode|excludesfile)$',
  ]);
  const values = new Map<string, string>();
  for (const [, scope, key = '', value = 'true'] of found?.toString().matchAll(/(\w+)\0([^\n\0]+)(?:\n([^\0]*))?\0/g) ??
    []) {
    if (key !== 'core.excludesfile' || scope === 'global' || scope === 'system') values.set(key, value);
  }
  const isOff = (value: string): boolean => /^(false|no|off|0|)$/i.test(value);
  const usual = join(environment().XDG_CONFIG_HOME || join(userHome(), '.config'), 'git/ignore');
  return {
    autocrlf: !isOff(values.get('core.autocrlf') ?? 'false'),
    fileMode: !isOff(values.get('core.filemode') ?? 'true'),
    ignoreFile: values.get('core.excludesfile')?.replace(/^~(?=\/)/, userHome()) ?? usual,
  };
}

/** git cannot be started in a folder whose name is not UTF-8. */
function refuseRepositoryName(dir: string): never {
  throw new UsageError(
    'bad-file-name',
    `The repository ${dir.toWellFormed()}, inside this one, has a name that is not UTF-8.`,
    'Rename its folder, with `git mv` if it is a submodule.',
  );
}
