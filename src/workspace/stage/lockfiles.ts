// What a version says about its dependencies.
import { basename } from 'node:path';
import { digestOf } from '../../core/digest.ts';
import { jsonObject } from '../../core/json.ts';
import { LANGUAGES } from '../../ecosystems/ecosystems.ts';
import type { Manifest } from '../versions/manifest.ts';
import type { Store } from '../versions/store.ts';

export const ECOSYSTEMS = ['node', 'python', 'other'] as const;
export type Ecosystem = (typeof ECOSYSTEMS)[number];

const OTHER_FILES = /(^|\/)(go\.(mod|sum)|pom\.xml|[^/]+[.-]lock(\.json|file)?)$/;
const ANY_FILE = /(lock[bfile]*|\.json|\.ya?ml|\.txt|\.toml|setup\.py|pom\.xml|go\.mod|go\.sum)$/;

const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies', 'overrides', 'resolutions'];
const PYTHON_DEPENDENCIES =
  /\b(dependencies|install_requires)\s*=\s*\[("[^"]*"|'[^']*'|[^\]"'])+\]|^\[[\w.-]*dependenc[\w.-]*\]\n(^(?!\[).*\n?)*/gm;

/** For each ecosystem, its files that name dependencies, each with a digest of what it says about them. */
export type Lockfiles = Record<Ecosystem, Record<string, string>>;

export function lockfilesOf(store: Store, manifest: Manifest): Lockfiles {
  const found: Lockfiles = { node: {}, python: {}, other: {} };
  for (const [path, { blob }] of manifest) {
    if (!ANY_FILE.test(path) || /(^|\/)(node_modules|\.?venv)\//.test(path)) continue;
    const ecosystem = ECOSYSTEMS.find((name) => (LANGUAGES[name]?.lockfiles ?? OTHER_FILES).test(path));
    if (!ecosystem || blob.size === 0) continue;
    const said = dependencyPart(basename(path), () => store.read(blob)) ?? [blob.hash];
    if (said.length > 0) found[ecosystem][path] = digestOf(said);
  }
  return found;
}

/** A manifest also holds scripts and settings, and a change to those installs nothing. */
function dependencyPart(name: string, read: () => Buffer): unknown[] | undefined {
  if (name === 'pyproject.toml' || name === 'setup.py') return read().toString().match(PYTHON_DEPENDENCIES) ?? [];
  if (name !== 'package.json') return undefined;
  const fields = Object.entries(jsonObject(read())).filter(([field]) => DEPENDENCY_FIELDS.includes(field));
  return fields.filter(([, value]) => Object.keys(value ?? {}).length > 0).toSorted(([a], [b]) => (a < b ? -1 : 1));
}
