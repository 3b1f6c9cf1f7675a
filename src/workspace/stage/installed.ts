// The dependency folders that a tree has on disk, and whether they are what its lockfiles ask for.
import * as fs from 'node:fs';
import { basename, join } from 'node:path';
import type { Project } from '../../config/project.ts';
import { environment } from '../../core/environment.ts';
import { readIfPresent, statOf } from '../../core/files.ts';
import { jsonObject } from '../../core/json.ts';
import { stepsTo } from '../../core/paths.ts';
import { LANGUAGES } from '../../ecosystems/ecosystems.ts';
import { DEPENDENCY_FOLDERS, ignoredAmong } from '../versions/listing.ts';
import { foldersOf, type Manifest } from '../versions/manifest.ts';
import type { Ecosystem } from './lockfiles.ts';
import { hasRoomFor, staysInProject } from './shared-files.ts';

/** What Yarn's Plug'n'Play has in place of node_modules. */
const PLUG_N_PLAY = [
  '.pnp.cjs',
  '.pnp.loader.mjs',
  '.pnp.data.json',
  '.yarn/install-state.gz',
  '.yarn/cache',
  '.yarn/unplugged',
];

export interface Installed {
  /** Root-relative. */
  path: string;
  from: string;
  /** `file` is a single file under `share`. */
  ecosystem: Ecosystem | 'file';
}

/** Dependency folders and shared files in `dir`, which holds the manifest's files. One that is part of the version needs no lending. */
export function installedIn(project: Project, dir: string, manifest: Manifest): Installed[] {
  const folders = foldersOf(manifest.keys());
  const usual = [...folders]
    .filter((folder) => !DEPENDENCY_FOLDERS.some((name) => `/${folder}/`.includes(`/${name}/`)))
    .flatMap((folder) => DEPENDENCY_FOLDERS.map((name) => (folder ? `${folder}/${name}` : name)));
  // A bare name under `share` counts at any depth, as in .gitignore.
  const shared = [
    ...project.config.share.flatMap((path) =>
      path.includes('/') ? [path] : [...folders].map((folder) => join(folder, path)),
    ),
    ...(statOf(join(dir, '.pnp.cjs')) ? PLUG_N_PLAY : []),
  ];
  const isEnvironment = (path: string): boolean => statOf(join(dir, path, 'pyvenv.cfg')) !== undefined;
  const found = [...new Set([...usual, ...shared])].filter(
    (path) => statOf(`${dir}/${path}`)?.isDirectory() && (basename(path) !== 'venv' || isEnvironment(path)),
  );
  // A folder that git ignores may still hold a few files that were added by force.
  const ignored = ignoredAmong(
    project.root,
    found.filter((path) => folders.has(path)).map((path) => `${path}/`),
  );
  const files = [...new Set(shared)]
    .filter((path) => statOf(join(dir, path))?.isFile() && hasRoomFor(manifest, path))
    .map((path): Installed => ({ path, from: fs.realpathSync(join(dir, path)), ecosystem: 'file' }))
    .filter(({ from }) => staysInProject(dir, from));
  return (
    found
      .filter((path) => !folders.has(path) || ignored.has(`${path}/`))
      .map((path): Installed => {
        const isPython = basename(path) === '.venv' || isEnvironment(path);
        const ecosystem = basename(path) === 'node_modules' ? 'node' : isPython ? 'python' : 'other';
        return { path, from: fs.realpathSync(join(dir, path)), ecosystem };
      })
      // A link that a change plants must not open any folder of the machine to its probes.
      .filter(({ path, from }) => {
        if (from === join(dir, path) || basename(from) === 'node_modules' || isEnvironment(path)) return true;
        return shared.includes(path) && !stepsTo(path).some((step) => manifest.has(step));
      })
      .concat(files)
  );
}

export function packageCaches(
  manifest: Manifest,
  variables: Record<string, string | undefined> = environment(),
): string[] {
  const names = new Set([...manifest.keys()].map((path) => path.slice(path.lastIndexOf('/') + 1)));
  return Object.values(LANGUAGES).flatMap(({ caches }) =>
    caches && names.has(caches.manifest) ? caches.folders(variables) : [],
  );
}

type Packages = Record<
  string,
  { version?: string; optional?: boolean; dev?: boolean; peer?: boolean; devOptional?: boolean } | undefined
>;

/**
 * Whether the root's node_modules is not what the tree's own files ask for: after a fresh clone, a checkout of another
 * branch, or a repair that installed something and was put back.
 */
export function nodeModulesAreStale(root: string, read: (path: string) => Buffer | undefined): boolean {
  const { dependencies = {}, devDependencies = {} } = jsonObject(read('package.json')) as Record<
    string,
    Record<string, string> | undefined
  >;
  const locked = jsonObject(read('package-lock.json') ?? read('npm-shrinkwrap.json')).packages as Packages | undefined;
  const declared = Object.entries({ ...devDependencies, ...dependencies });
  const below = (packages: Packages): string[] =>
    Object.keys(packages).filter((path) => path.includes('node_modules/'));
  if (!statOf(join(root, 'node_modules'))) {
    if (read('.pnp.cjs') || statOf(join(root, '.pnp.cjs'))) return false;
    const hasOtherLock = declared.length > 0 && ['yarn.lock', 'pnpm-lock.yaml', 'bun.lock', 'bun.lockb'].some(read);
    return Object.keys(dependencies ?? {}).length > 0 || below(locked ?? {}).length > 0 || hasOtherLock;
  }
  const noted = jsonObject(readIfPresent(join(root, 'node_modules/.package-lock.json'))).packages as
    | Packages
    | undefined;
  if (locked && noted) {
    const differs = (path: string): boolean => noted[path]?.version !== locked[path]?.version || !locked[path];
    const mayLack = (path: string): boolean =>
      (['optional', 'dev', 'devOptional', 'peer'] as const).some((flag) => locked[path]?.[flag]);
    if (below(noted).some(differs) || below(locked).some((path) => !noted[path] && !mayLack(path))) return true;
  }
  return declared.some(([name, range]) => {
    const { version } = jsonObject(readIfPresent(join(root, 'node_modules', name, 'package.json')));
    if (version === undefined)
      return noted !== undefined && !noted[`node_modules/${name}`] && name in (dependencies ?? {});
    const wanted = /^\d+\.\d+\.\d+\S*$/.test(range) ? range : locked?.[`node_modules/${name}`]?.version;
    return wanted !== undefined && version !== wanted;
  });
}
