// A version's own packages, and where Node finds a package in a box.
import * as fs from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { parseDocument } from 'yaml';
import { isMap, jsonObject } from '../../../core/json.ts';
import { isWithin } from '../../../core/paths.ts';
import { foldersOf, parentOf, type Manifest } from '../../versions/manifest.ts';
import type { Store } from '../../versions/store.ts';
import type { Installed } from '../installed.ts';

export const LOCAL_RANGE: RegExp = /^(file:|workspace:|link:|portal:|\.\.?\/)/;
const MAX_LINKS = 8;

export interface Package {
  dir: string;
  fields: Record<string, unknown>;
  /** The range of each dependency, of any kind. */
  ranges: Map<string, string>;
}

export function packagesOf(store: Store, manifest: Manifest): Package[] {
  return [...manifest]
    .filter(([path]) => /(^|\/)package\.json$/.test(path) && !path.includes('node_modules/'))
    .map(([path, { blob }]) => {
      const fields = jsonObject(store.read(blob));
      const declared = ['dependencies', 'devDependencies', 'optionalDependencies'].flatMap((field) =>
        Object.entries(fields[field] ?? {}),
      );
      return { dir: parentOf(path), fields, ranges: new Map(declared.map(([name, range]) => [name, String(range)])) };
    });
}

/** The package of the version that a dependency names by its place. */
export function localSource(packages: Package[], { dir, ranges }: Package, name: string): Package | undefined {
  const range = ranges.get(name) ?? '';
  if (!LOCAL_RANGE.test(range)) return undefined;
  const named = join(dir, range.replace(/^\w+:/, '')).replace(/^\.\/?$|\/$/, '');
  return packages.find((own) => (range.startsWith('workspace:') ? own.fields.name === name : own.dir === named));
}

/** The root's package and its workspaces. Any other may be a fixture that only shares a dependency's name. */
export function membersOf(store: Store, manifest: Manifest, packages: Package[]): Package[] {
  const pnpm = manifest.get('pnpm-workspace.yaml');
  const listed: unknown = pnpm
    ? parseDocument(store.read(pnpm.blob).toString()).toJS({ maxAliasCount: -1 })
    : packages.find(({ dir }) => dir === '')?.fields.workspaces;
  const patterns = [isMap(listed) ? listed.packages : listed].flat().filter((one) => typeof one === 'string');
  const globs = (isNegated: boolean): string[] =>
    patterns
      .filter((one) => one.startsWith('!') === isNegated)
      .map((one) => one.replace(/^!?(\.\/)?|\/$/g, ''))
      .filter(Boolean);
  const isListed = picomatch(globs(false), { ignore: globs(true) });
  return packages.filter(({ dir }) => dir === '' || isListed(dir));
}

export function onDisk(folders: Installed[], path: string): string | undefined {
  const folder = folders.find((lent) => isWithin(path, lent.path));
  return folder && folder.from + path.slice(folder.path.length);
}

/** The entry of a node_modules that Node takes for a name, from `dir`. */
export function entryFor(folders: Installed[], dir: string, name: string): string | undefined {
  return [...foldersOf([join(dir, 'package.json')])]
    .toReversed()
    .map((above) => join(above, 'node_modules', name))
    .find((path) => {
      const file = onDisk(folders, path);
      return file !== undefined && lstatOf(file) !== undefined;
    });
}

/**
 * Where an entry leads in a box: root-relative, or else absolute. A link is followed by its text, since lent folders
 * lie apart on disk.
 */
export function followed(root: string, folders: Installed[], path: string, depth = 0): string {
  const file = onDisk(folders, path);
  if (!file || depth > MAX_LINKS || !lstatOf(file)?.isSymbolicLink()) return path;
  const target = resolve(root, dirname(path), fs.readlinkSync(file));
  const real = !isWithin(target, root) && fs.existsSync(target) ? fs.realpathSync(target) : target;
  return isWithin(real, root) ? followed(root, folders, relative(root, real), depth + 1) : real;
}

/** A name in a manifest may be one that no file can have. */
export function lstatOf(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
