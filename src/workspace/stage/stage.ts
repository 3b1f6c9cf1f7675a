// Makes a version ready to run: its tree, its dependencies and its build. All of it is done once, however many runs follow.
import { realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { digestOf } from '../../core/digest.ts';
import { explain, MachineError, systemCode } from '../../core/errors.ts';
import { entriesOf, removeTree, statOf } from '../../core/files.ts';
import { isWithin } from '../../core/paths.ts';
import type { Version } from '../../core/types.ts';
import { flatten, type Box, type Layered } from '../../sandbox/box.ts';
import { behindProgram, mayLend } from '../../sandbox/lent-tools.ts';
import { sandbox } from '../../sandbox/sandbox.ts';
import { withSession, type Files, type Output } from '../../sandbox/session.ts';
import { remember } from '../../core/memo.ts';
import { describeOutput, missingCommand } from '../../sandbox/describe-output.ts';
import { pruneStages } from '../prune.ts';
import { foldersOf, type Manifest } from '../versions/manifest.ts';
import { settingsOf, type Settings } from '../versions/settings.ts';
import { shelf } from '../versions/store.ts';
import type { Workspace } from '../workspace.ts';
import { bareBox, withPythonPath } from './bare-box.ts';
import { cachedFolder } from './cached-folder.ts';
import { dependenciesOf } from './dependencies.ts';
import { keepingGoCache, withGoCache } from './go-cache.ts';
import { importFault, importsOf, type Imports, type Mounted, type OwnImport } from './imports/imports.ts';
import type { Installed } from './installed.ts';
import { PREPARE_MS } from './setup.ts';
import { withFiles } from './shared-files.ts';
import { shimsIn } from './shims.ts';
import { toolchainOf } from './toolchain.ts';
import { leaving, treeOf } from './tree.ts';

export interface Ready {
  kind: 'ready';
  box: Box;
  /** The files below `box.absent`. */
  removed: string[];
  folders: Installed[];
  /** Where those hold copies of the project's own packages. */
  copies: string[];
  imports: Imports;
  services: Settings['services'];
}

/** A failed build is the target's failure. Anything else that keeps a version from running is the machine's. */
export type NotReady = { kind: 'build-failed'; observed: string } | { kind: 'unavailable'; observed: string };

const STUBS = '.absent-modules';

class BuildFailed extends Error {}

export function stage(workspace: Workspace, version: Version): Promise<Ready | NotReady> {
  return remember(workspace.working.stages, version, () =>
    prepare(workspace, version)
      .finally(() => workspace.once('prune', pruneStages))
      .catch((error: unknown) =>
        error instanceof BuildFailed ? { kind: 'build-failed', observed: error.message } : unavailable(error),
      ),
  );
}

/** The machine's failure as a result. Any other error goes on up. */
export function unavailable(error: unknown): NotReady {
  // A full disk is no gap in coverage to be noted and passed over: the command stops, and can be resumed.
  if (error instanceof MachineError || ![undefined, 'ENOSPC'].includes(systemCode(error)))
    return { kind: 'unavailable', observed: explain(error) };
  throw error;
}

/** A control's tree, which is neither set up nor built. It has only those of a version's folders that `keep` picks. */
export async function stageControl(
  workspace: Workspace,
  beside: Ready,
  files: Manifest,
  keep: (folder: Installed) => boolean,
): Promise<Ready> {
  // A probe of the project must fail here, though Python has a release of it too.
  const { shadowed, hidden, releases } = beside.imports;
  const stubs = shadowed.map((name) => {
    const blob = workspace.store.put(Buffer.from(`raise ModuleNotFoundError("No module named '${name}'")\n`));
    return [`${STUBS}/${name.replaceAll('.', '/')}.py`, { mode: '100644', blob }] as const;
  });
  const box = withPythonPath(beside.box, stubs.length > 0 ? [STUBS] : []);
  const { layers, absent: gone } = await treeOf(workspace, workspace.store.save(new Map([...files, ...stubs])));
  const folders = beside.folders.filter(keep);
  // A tool that finds a manifest looks for the packages that it names.
  const caches = files.size > 0 ? beside.box.lent.filter(({ at }) => !isWithin(at, workspace.root)) : [];
  // A probe that imports only a release from node_modules must do the same here, and so be found vacuous.
  const mounted = [
    ...folders,
    ...releases.filter(({ path, from }) => !isBelow(folders, path) && statOf(from)?.isDirectory()),
  ];
  const lent = [...mounted.map(({ path, from }) => ({ at: join(workspace.root, path), layers: [from] })), ...caches];
  const absent = [...gone, ...shimsIn(workspace.store, files, folders), ...beside.copies, ...hidden];
  return { ...beside, box: { ...box, tree: { layers }, lent, absent }, removed: absent, folders };
}

/** The box for a run that lays these files over the tree. */
export function boxFor({ box, removed }: Ready, files: Files): Box {
  return { ...box, absent: leaving(Object.keys(files), { absent: box.absent, removed }) };
}

/** Where each import of the project's own code leads in a version, whether or not that lets it run. */
export async function ownImports(workspace: Workspace, version: Version): Promise<OwnImport[]> {
  return (await importsOf(await mount(workspace, version), 'all')).found;
}

/** `key` changes when what is lent does. */
async function mount(
  workspace: Workspace,
  version: Version,
): Promise<Mounted & { layers: string[]; removed: string[]; key: string }> {
  const { root } = workspace;
  const manifest = workspace.store.load(version);
  const bare = bareBox(workspace, settingsOf(workspace, version).env);
  const [bareTree, { folders: all, copies, caches, key }] = await Promise.all([
    treeOf(workspace, version),
    dependenciesOf(workspace, version),
  ]);
  const folders = all.filter(({ ecosystem }) => ecosystem !== 'file');
  const files = all.filter(({ ecosystem }) => ecosystem === 'file');
  const tree = await withFiles(bareTree, files);
  const shims = shimsIn(workspace.store, manifest, folders);
  for (const shim of shims) {
    const warning = `${shim} would stand in for a program of the machine, so probes run without it.`;
    workspace.once(warning, () => workspace.progress.warn(warning));
  }
  // Files that were added by force below a lent folder are the version's: it has its own, and not the working tree's.
  const strays =
    folders.length > 0
      ? [...workspace.working.manifest.keys()].filter((path) => isBelow(folders, path) && !manifest.has(path))
      : [];
  const versionFolders = foldersOf(folders.length > 0 ? manifest.keys() : []);
  const lent = folders.map(({ path, from }): Layered => {
    // A link of the version would be followed on the machine, outside the box.
    const own = !versionFolders.has(path)
      ? []
      : tree.layers.map((layer) => join(layer, path)).filter((dir) => statOf(dir)?.isDirectory());
    return { at: manifest.has(path) ? from : join(root, path), layers: [from, ...own] };
  });
  const box: Box = {
    ...bare,
    tree: { layers: tree.layers },
    lent: [...lent, ...caches],
    readOnly: [...bare.readOnly, ...folders.flatMap((folder) => linkedFrom(folder, root, workspace.working.manifest))],
    absent: [...tree.absent, ...shims, ...strays],
  };
  const removed = [...tree.removed, ...shims, ...strays];
  return { workspace, manifest, box, folders, copies, layers: tree.layers, removed, key };
}

async function prepare(workspace: Workspace, version: Version): Promise<Ready> {
  const { root } = workspace;
  const { build: command, services } = settingsOf(workspace, version);
  const mounted = await mount(workspace, version);
  const { manifest, folders, copies, layers, removed, key } = mounted;
  const imports = await importsOf(mounted, 'suspects');
  const fault = importFault(imports.found, ['foreign']);
  if (fault) throw fault;
  const box = withPythonPath(
    { ...mounted.box, absent: [...mounted.box.absent, ...imports.hidden] },
    imports.pythonPath,
  );
  const ready: Ready = { kind: 'ready', box, removed, folders, copies, imports, services };
  if (command === undefined) return ready;

  const dir = shelf('builds', digestOf([version, root, command, box.env, key, await toolchainOf(workspace)]));
  await cachedFolder(dir, async (keep) => {
    workspace.progress.status(`Building version ${version.slice(0, 12)}`, command);
    await flatten(layers, keep);
    const isGo = sandbox().name === 'bubblewrap' && [...manifest.keys()].some((path) => /(^|\/)go\.mod$/.test(path));
    const output = await withSession({ ...box, tree: { keep } }, {}, workspace.signal, (session) => {
      const build = (): Promise<Output> => session.run({ command }, PREPARE_MS);
      return isGo ? keepingGoCache(box, session, build) : build();
    });
    checkBuild(command, output);
    // With no mounts, what was lent has been copied into the build, and every run would copy it twice.
    if (sandbox().name !== 'bubblewrap')
      for (const { path } of folders.filter((folder) => !manifest.has(folder.path))) removeTree(join(keep, path));
  });
  const absent = box.absent.filter((path) => isBelow(folders, path));
  const built = { ...box, tree: { layers: [dir] }, lent: withGoCache(box, dir), absent };
  return { ...ready, box: built, removed: absent };
}

const isBelow = (folders: Installed[], path: string): boolean =>
  folders.some((folder) => path.startsWith(`${folder.path}/`));

function checkBuild(command: string, output: Output): void {
  if (output.exit === 0) return;
  const observed = `The build failed: ${command}\n${describeOutput(output)}`;
  if (missingCommand(command, output)?.cause === 'no-command') throw new MachineError('no-command', observed);
  throw new BuildFailed(observed);
}

/** What a dependency folder links to outside the project: an interpreter, or a package from `npm link`. */
function linkedFrom({ from, ecosystem }: Installed, root: string, working: Manifest): string[] {
  if (ecosystem === 'python')
    return behindProgram(join(from, 'bin/python'), root).filter(
      (path) => !isWithin(path, from) && !isWithin(from, path),
    );
  const links = (dir: string): string[] =>
    entriesOf(dir).flatMap((entry) => {
      const path = join(dir, entry.name);
      if (entry.name.startsWith('@') && entry.isDirectory()) return links(path);
      // A link that a change carries opens nothing.
      const isUsers = entry.isSymbolicLink() && !working.has(relative(root, path));
      return isUsers && statOf(join(path, 'package.json')) ? [realpathSync(path)] : [];
    });
  return links(from).filter((path) => relative(from, path).startsWith('..') && mayLend(path, root));
}
