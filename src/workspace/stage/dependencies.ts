// Which dependency folders a version is lent: the working tree's where they are that version's, or else its own.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { digestOf } from '../../core/digest.ts';
import { statOf } from '../../core/files.ts';
import { remember } from '../../core/memo.ts';
import { shellWord } from '../../core/text.ts';
import type { Version } from '../../core/types.ts';
import { nodeInstall } from '../../ecosystems/javascript.ts';
import type { Folder } from '../../ecosystems/language.ts';
import { pythonInstall } from '../../ecosystems/python.ts';
import type { Layered } from '../../sandbox/box.ts';
import { foldersOf, parentOf, type Manifest } from '../versions/manifest.ts';
import type { Workspace } from '../workspace.ts';
import { copiesIn, type Copy } from './copies.ts';
import { fetchesFor } from './fetching.ts';
import type { Site } from './imports/python-suspects.ts';
import type { PythonAnswer } from './imports/python.ts';
import { installedIn, nodeModulesAreStale, packageCaches, type Installed } from './installed.ts';
import { ECOSYSTEMS, lockfilesOf, type Ecosystem, type Lockfiles } from './lockfiles.ts';
import { runSetup, type SetUp } from './setup.ts';
import { hasRoomFor } from './shared-files.ts';

export interface Dependencies {
  /** With the shared files. */
  folders: Installed[];
  /** Root-relative: where those hold copies of the project's own packages. */
  copies: string[];
  /** Package caches outside the project. */
  caches: Layered[];
  /** Changes when what is lent does, for the cache of builds. */
  key: string;
}

export interface WorkingDependencies {
  lockfiles: Lockfiles;
  installed: Installed[];
  nodeIsStale: boolean;
  caches: string[];
  /** By lockfiles: what fills the package caches. */
  fetches: Map<string, Promise<string[]>>;
  /** What was read and asked to learn where imports lead, so that versions that are alike cost nothing more. */
  sites: Map<string, Site[]>;
  answers: Map<string, Promise<PythonAnswer | undefined>>;
  specifiers: Map<string, string[]>;
}

export function surveyWorkingTree(workspace: Workspace): WorkingDependencies {
  const { store, root, working } = workspace;
  const { manifest, version } = working;
  const read = (path: string): Buffer | undefined => workspace.file(version, path);
  return (working.dependencies ??= {
    lockfiles: lockfilesOf(store, manifest),
    installed: installedIn(workspace, root, manifest),
    nodeIsStale: !foldersOf(manifest.keys()).has('node_modules') && nodeModulesAreStale(root, read),
    caches: packageCaches(manifest),
    fetches: new Map(),
    sites: new Map(),
    answers: new Map(),
    specifiers: new Map(),
  });
}

/** A `setup` that fails is a MachineError. */
export async function dependenciesOf(workspace: Workspace, version: Version): Promise<Dependencies> {
  const manifest = workspace.store.load(version);
  const working = surveyWorkingTree(workspace);
  const lockfiles = version === workspace.working.version ? working.lockfiles : lockfilesOf(workspace.store, manifest);
  const unfit = ECOSYSTEMS.filter(
    (name) => digestOf(lockfiles[name]) !== digestOf(working.lockfiles[name]) || isMissing(workspace, working, name),
  );
  const asked = digestOf([lockfiles.other, manifest.get('Cargo.toml')?.blob.hash ?? null]);
  const fetches = workspace.config.setup
    ? []
    : await remember(working.fetches, asked, () => fetchesFor(workspace, version));
  const usual = lend(
    workspace,
    manifest,
    unfit,
    unfit.length + fetches.length > 0 ? await setUp(workspace, version, lockfiles, unfit, fetches) : undefined,
  );
  const outdated = usual.copies.filter(({ isCurrent }) => !isCurrent).map(({ ecosystem }) => ecosystem);
  let lent = usual;
  if (outdated.length > 0) {
    // Only an install from this very version holds its code.
    const renewed = [...new Set([...unfit, ...outdated])];
    const command = workspace.config.setup ?? inferSetup(workspace, version, lockfiles, renewed, fetches);
    const own = command === undefined ? undefined : await runSetup(workspace, version, command, lockfiles, 'alone');
    lent = lend(workspace, manifest, renewed, own);
  }
  const { folders, caches } = lent;
  const key = digestOf([
    lockfiles,
    folders.map(({ from, ecosystem }) => [from, statOf(from)?.[ecosystem === 'file' ? 'ctimeMs' : 'mtimeMs']]),
  ]);
  return { folders, copies: lent.copies.flatMap(({ paths }) => paths), caches, key };
}

function lend(
  workspace: Workspace,
  manifest: Manifest,
  unfit: Ecosystem[],
  own: SetUp | undefined,
): Pick<Dependencies, 'folders' | 'caches'> & { copies: Copy[] } {
  const working = surveyWorkingTree(workspace);
  const present = foldersOf(manifest.keys());
  const borrowed = working.installed.filter(({ path, ecosystem }) => {
    const fits = ecosystem === 'other' ? !(workspace.config.setup && own) : !unfit.some((name) => name === ecosystem);
    return fits && !own?.folders.some((folder) => folder.path === path);
  });
  const folders = [...(own?.folders ?? []), ...borrowed].filter(({ path, ecosystem }) =>
    ecosystem === 'file' ? hasRoomFor(manifest, path) : ecosystem === 'other' || present.has(parentOf(path)),
  );
  const caches = working.caches.flatMap((at) => {
    const from = own?.caches.get(at) ?? at;
    return existsSync(from) ? [{ at, layers: [from] }] : [];
  });
  return { folders, caches, copies: copiesIn(workspace, manifest, folders) };
}

async function setUp(
  workspace: Workspace,
  version: Version,
  lockfiles: Lockfiles,
  unfit: Ecosystem[],
  fetches: string[],
): Promise<SetUp | undefined> {
  const working = surveyWorkingTree(workspace);
  // Versions with the same lockfiles share one install, so no other version's scripts may make the working tree's.
  const isShared = digestOf(lockfiles) === digestOf(working.lockfiles);
  const source = isShared ? workspace.working.version : version;
  const command = workspace.config.setup ?? inferSetup(workspace, source, lockfiles, unfit, fetches);
  return command === undefined ? undefined : runSetup(workspace, source, command, lockfiles);
}

/** Whether the working tree itself lacks what its lockfiles name, as a fresh clone does. */
function isMissing({ config, root }: Workspace, working: WorkingDependencies, ecosystem: Ecosystem): boolean {
  if (ecosystem === 'node' && working.nodeIsStale) return true;
  if (working.installed.some((folder) => folder.ecosystem === ecosystem)) return false;
  // Tools alone, with no lockfile or in a subfolder, are installed only where the config asks for it.
  if (ecosystem === 'node') {
    const declares = Object.keys(working.lockfiles.node).some((path) => path.endsWith('package.json'));
    return declares && /\b(p?npm|yarn|bun)\b/.test(config.setup ?? '') && !existsSync(join(root, '.pnp.cjs'));
  }
  if (ecosystem === 'python') return /venv|\b(uv|poetry|pdm|pipenv)\b/.test(config.setup ?? '');
  const files = working.installed.filter((one) => one.ecosystem === 'file');
  const lacksShared = config.share.some((name) => !files.some(({ path }) => `/${path}`.endsWith(`/${name}`)));
  const hasNothing = lacksShared || (working.installed.length === files.length && !working.caches.some(existsSync));
  return config.setup !== undefined && hasNothing && Object.keys(working.lockfiles.other).length > 0;
}

function inferSetup(
  workspace: Workspace,
  version: Version,
  lockfiles: Lockfiles,
  unfit: Ecosystem[],
  fetches: string[],
): string | undefined {
  const working = surveyWorkingTree(workspace);
  const manifest = workspace.store.load(version);
  const installed = (ecosystem: Ecosystem): Installed[] =>
    working.installed.filter((folder) => folder.ecosystem === ecosystem);
  const commands = [...fetches];
  const add = (dir: string, install: (folder: Folder) => string): void => {
    const has = (name: string): boolean => manifest.has(join(dir, name));
    const text = (name: string): string => workspace.file(version, join(dir, name))?.toString() ?? '';
    const command = install({ root: dir, has, keeps: has, text, paths: () => [...manifest.keys()] });
    commands.push(dir ? `(cd ${shellWord(`./${dir}`)} && { ${command}; })` : `(${command})`);
  };
  if (unfit.includes('node') && !foldersOf(manifest.keys()).has('node_modules')) {
    // A folder with no lockfile of its own is a workspace, which the root's install fills.
    const named = Object.keys(lockfiles.node);
    const hasLock = (dir: string): boolean =>
      named.some((path) => parentOf(path) === dir && !path.endsWith('package.json'));
    const isWorkspace =
      workspace.file(version, 'package.json')?.includes('"workspaces"') || manifest.has('pnpm-workspace.yaml');
    const nested = installed('node')
      .map(({ path }) => parentOf(path))
      .filter((dir) => dir && (hasLock(dir) || !isWorkspace));
    const declares = (dir: string): boolean =>
      named.includes(join(dir, 'package.json')) || (dir === '' && !!isWorkspace);
    for (const dir of ['', ...nested].filter(declares)) add(dir, nodeInstall);
  }
  // A project with no virtual environment runs on the machine's packages, whatever its files say.
  for (const { path, from } of unfit.includes('python') ? installed('python') : []) {
    add(parentOf(path), (folder) => pythonInstall(folder, basename(path), from));
  }
  return commands.join(' && ') || undefined;
}
