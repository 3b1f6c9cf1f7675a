// What a version says about its dependencies.
import { basename } from 'node:path';
import { digestOf } from '../../core/digest.ts';
import { jsonObject } from '../../core/json.ts';
import { shellWord } from '../../core/text.ts';
import type { Manifest } from '../versions/manifest.ts';
import type { Store } from '../versions/store.ts';

export const ECOSYSTEMS = ['node', 'python', 'other'] as const;
export type Ecosystem = (typeof ECOSYSTEMS)[number];

const FILES: Record<Ecosystem, RegExp> = {
  node: /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?)$/,
  python:
    /(^|\/)((uv|poetry|pdm|Pipfile)\.lock|[\w.-]*requirements[\w.-]*(\/[\w.-]+)?\.txt|pyproject\.toml|setup\.py)$/,
  other: /(^|\/)(go\.(mod|sum)|[^/]+[.-]lock(\.json|file)?)$/,
};
const ANY_FILE = /(lock[bfile]*|\.json|\.ya?ml|\.txt|\.toml|setup\.py|go\.mod|go\.sum)$/;

const DEPENDENCY_FIELDS = ['dependencies', 'devDependencies', 'optionalDependencies', 'overrides', 'resolutions'];
const PYTHON_DEPENDENCIES =
  /\b(dependencies|install_requires)\s*=\s*\[("[^"]*"|'[^']*'|[^\]"'])+\]|^\[[\w.-]*dependenc[\w.-]*\]\n(^(?!\[).*\n?)*/gm;

/** For each ecosystem, its files that name dependencies, each with a digest of what it says about them. */
export type Lockfiles = Record<Ecosystem, Record<string, string>>;

export function lockfilesOf(store: Store, manifest: Manifest): Lockfiles {
  const found: Lockfiles = { node: {}, python: {}, other: {} };
  for (const [path, { blob }] of manifest) {
    if (!ANY_FILE.test(path) || /(^|\/)(node_modules|\.?venv)\//.test(path)) continue;
    const ecosystem = ECOSYSTEMS.find((name) => FILES[name].test(path));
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

/** Install scripts are left out: nobody asked for this command, and it has the network. */
export function inferNodeSetup(manifest: Manifest, dir: string): string {
  const has = (name: string): boolean => manifest.has(dir ? `${dir}/${name}` : name);
  const npm = (verb: string): string => `npm ${verb} --ignore-scripts --no-audit --no-fund`;
  let command = npm('install');
  if (has('package-lock.json') || has('npm-shrinkwrap.json')) command = `${npm('ci')} || ${npm('install')}`;
  else if (has('pnpm-lock.yaml')) command = 'pnpm install --frozen-lockfile --ignore-scripts';
  else if (has('yarn.lock'))
    command = has('.yarnrc.yml') ? 'yarn install --mode=skip-build' : 'yarn install --frozen-lockfile --ignore-scripts';
  else if (has('bun.lock') || has('bun.lockb')) command = 'bun install --frozen-lockfile --ignore-scripts';
  return dir ? `(cd ${shellWord(dir)} && { ${command}; })` : `(${command})`;
}

export function inferPythonSetup(manifest: Manifest, venv: string, python: string): string {
  const dir = venv.slice(0, venv.length - basename(venv).length);
  const has = (name: string): boolean => manifest.has(dir + name);
  const name = basename(venv);
  const wanted = [
    ...['requirements.txt', 'requirements-dev.txt'].filter(has).map((file) => `-r ${file}`),
    ...(has('pyproject.toml') || has('setup.py') ? ['-e .'] : []),
  ];
  let command = `${shellWord(python)} -m venv ${name}${wanted.length > 0 ? ` && ${name}/bin/pip install ${wanted.join(' ')}` : ''}`;
  if (has('uv.lock')) command = `UV_PROJECT_ENVIRONMENT=${name} uv sync --frozen --python ${shellWord(python)}`;
  else if (has('poetry.lock')) command = 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install';
  return `(cd ${shellWord(`./${dir}`)} && ${command})`;
}
