// An installer may copy one of the project's own packages into a dependency folder. Probes then import that copy, whatever the version holds.
import * as fs from 'node:fs';
import { basename, join, relative } from 'node:path';
import { listFiles, statOf } from '../../core/files.ts';
import { isWithin } from '../../core/paths.ts';
import { PYTHON_MANIFEST } from '../../ecosystems/python-modules.ts';
import { distributionsIn, filesOf, namesDeclaredIn, sitesIn } from '../../ecosystems/python-sites.ts';
import { parentOf, type Manifest } from '../versions/manifest.ts';
import type { Store } from '../versions/store.ts';
import type { Workspace } from '../workspace.ts';
import { entryFor, followed, localSource, onDisk, packagesOf } from './imports/node-packages.ts';
import type { Installed } from './installed.ts';
import type { Ecosystem } from './lockfiles.ts';

export interface Copy {
  ecosystem: Ecosystem;
  /** Root-relative: what the installer wrote. */
  paths: string[];
  /** Whether each of its files is the version's. */
  isCurrent: boolean;
}

export function copiesIn({ root, store }: Workspace, manifest: Manifest, folders: Installed[]): Copy[] {
  const of = (name: Ecosystem): Installed[] => folders.filter(({ ecosystem }) => ecosystem === name);
  return [
    ...(of('node').length > 0 ? nodeCopies(root, store, manifest, of('node')) : []),
    ...of('python').flatMap((venv) => pythonCopies(store, manifest, venv)),
  ];
}

/** The project that an environment is made for is left out: it would be installed again for every edit. */
function pythonCopies(store: Store, manifest: Manifest, venv: Installed): Copy[] {
  const declared = [...manifest]
    .filter(([path]) => PYTHON_MANIFEST.test(path) && parentOf(path) !== parentOf(venv.path))
    .flatMap(([path, { blob }]) =>
      namesDeclaredIn(store.read(blob).toString()).map((name) => ({ name, dir: parentOf(path) })),
    );
  return (declared.length > 0 ? sitesIn(venv.from) : []).flatMap(distributionsIn).flatMap((distribution): Copy[] => {
    const { name, site, url, isEditable } = distribution;
    const dir = declared.find((own) => own.name === name)?.dir;
    // A fixture may share its name with a package from an index.
    if (isEditable || url === undefined || dir === undefined) return [];
    const files = filesOf(distribution);
    const inside = [...manifest.keys()].filter((path) => dir === '' || isWithin(path, dir));
    const byName = new Map<string, string[]>();
    for (const path of inside) byName.set(basename(path), [...(byName.get(basename(path)) ?? []), path]);
    const sources = (file: string): string[] =>
      byName.get(basename(file))?.filter((path) => `/${path}`.endsWith(`/${file}`)) ?? [];
    if (!files.some((file) => sources(file).length > 0)) return [];
    const isCurrent = files.every(
      (file) =>
        sources(file).length > 0 && sources(file).every((path) => isSame(store, manifest, path, join(site, file))),
    );
    const tops = new Set(files.map((file) => join(venv.path, relative(venv.from, site), file.replace(/\/.*/, ''))));
    return [{ ecosystem: 'python', paths: [...tops], isCurrent }];
  });
}

function isSame(store: Store, manifest: Manifest, path: string, file: string): boolean {
  const entry = manifest.get(path);
  return entry !== undefined && statOf(file)?.isFile() === true && store.read(entry.blob).equals(fs.readFileSync(file));
}

function nodeCopies(root: string, store: Store, manifest: Manifest, folders: Installed[]): Copy[] {
  const packages = packagesOf(store, manifest);
  const found = new Map<string, Copy>();
  for (const user of packages) {
    for (const name of user.ranges.keys()) {
      const source = localSource(packages, user, name);
      const entry = source && entryFor(folders, user.dir, name);
      const path = entry && followed(root, folders, entry);
      const copy = path && onDisk(folders, path);
      if (!source || !path || !copy || found.has(path) || !statOf(copy)?.isDirectory()) continue;
      const isCurrent = listFiles(copy)
        .filter((file) => !file.startsWith('node_modules/'))
        .every((file) => isSame(store, manifest, join(source.dir, file), join(copy, file)));
      found.set(path, { ecosystem: 'node', paths: [path], isCurrent });
    }
  }
  return [...found.values()];
}
