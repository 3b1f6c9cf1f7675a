// Node finds a package by fixed rules, so the disk tells where each of the project's own comes from.
import { readlinkSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import { isMap } from '../../../core/json.ts';
import { remember } from '../../../core/memo.ts';
import { isWithin } from '../../../core/paths.ts';
import { sandbox } from '../../../sandbox/sandbox.ts';
import { parentOf } from '../../versions/manifest.ts';
import { surveyWorkingTree } from '../dependencies.ts';
import type { Imports, Mounted } from './imports.ts';
import {
  entryFor,
  followed,
  LOCAL_RANGE,
  localSource,
  lstatOf,
  membersOf,
  packagesOf,
  type Package,
} from './node-packages.ts';

const RELINK = 'Install again in this very tree, so that node_modules links to its own packages by relative paths.';
const SOURCE = /(?<!\.d)\.[cm]?[jt]sx?$/;
/** These use a release on purpose, or show how a user would. */
const NOT_UNDER_TEST =
  /(^|\/)(\.[^/]+|(_*([\w-]+[-_])?fixtures?_*|examples?|samples?|demos?|docs?|website|bench(marks?)?|perf|templates?|playgrounds?|vendor|node_modules|scripts|tools)\/|[\w.-]*\.config\.\w+$)/;
const ALIAS_FILE = /(^|\/)(tsconfig[\w.-]*\.json|(vite|vitest|jest|babel|webpack)\.(config|workspace)[\w.-]*)$/;
/** Comments, types and strings are matched too, so that an import that only stands in one is passed over. */
const TOKENS =
  /\/\/.*|\/\*[^]*?\*\/|\b(?:import|export)\s+type\b[^'";]*['"].*|\b(?:from\s*|import\s*\(?\s*|require\s*\(\s*)(['"])([^'"\n]+)\1|(['"])(?:\\.|[^\\\n])*?\3|`(?:\\[^]|[^\\`])*`/g;

export function nodeImports(mounted: Mounted, about: 'suspects' | 'all'): Pick<Imports, 'found' | 'releases'> {
  const { workspace, manifest, copies } = mounted;
  const { root, store } = workspace;
  const folders = mounted.folders.filter(({ ecosystem }) => ecosystem === 'node');
  const imports: Pick<Imports, 'found' | 'releases'> = { found: [], releases: [] };
  if (folders.length === 0 && about === 'suspects') return imports;
  const packages = packagesOf(store, manifest);
  const members = membersOf(store, manifest, packages);
  const linked = members.flatMap((user) => [...user.ranges.keys()].map((name) => localSource(packages, user, name)));
  for (const own of packages) {
    const { name } = own.fields;
    if (typeof name !== 'string' || !/^(@[\w.~-]+\/)?\w[\w.~-]*$/.test(name)) continue;
    const isOurs = linked.includes(own) || (members.includes(own) && !isNamedAfterDependency(own));
    for (const folder of folders) {
      const [entry, file] = [join(folder.path, name), join(folder.from, name)];
      const stat = lstatOf(file);
      if (!stat) continue;
      // A folder that the version links to is mounted where it really is, and its links start from there.
      const at = manifest.has(folder.path)
        ? followed(root, [{ ...folder, path: folder.from }], file)
        : followed(root, folders, entry);
      const isRelease = at.includes('node_modules/');
      const leadsToUsersTree =
        stat.isSymbolicLink() && isAbsolute(readlinkSync(file)) && sandbox().name !== 'bubblewrap';
      if (copies.includes(at)) imports.found.push({ name, status: 'own', at: own.dir || '.' });
      else if (isRelease) {
        const importer = isOurs ? importerOf(mounted, packages, own, entry) : undefined;
        const fix = `${importer} imports it by name. Depend on it as "file:${own.dir || '.'}" or as a workspace and install again, or import it by a relative path.`;
        if (importer) imports.found.push({ name, status: 'foreign', at: `the release in ${entry}`, fix });
        else if (isOurs) imports.releases.push({ path: entry, from: file });
      } else if (isAbsolute(at) || leadsToUsersTree || !isInVersion(mounted, at)) {
        if (isOurs || `/${at}`.endsWith(`/${own.dir}`))
          imports.found.push({ name, status: 'foreign', at: isAbsolute(at) ? at : join(root, at), fix: RELINK });
      } else if (at === own.dir || isOurs) imports.found.push({ name, status: 'own', at: at || '.' });
    }
    const lacksIt = (user: Package): boolean => asksFor(user, own) && !entryFor(folders, user.dir, name);
    if (about === 'all' && isOurs && own.dir !== '' && !manifest.has('.pnp.cjs') && members.some(lacksIt))
      imports.found.push({ name, status: 'missing', fix: RELINK });
  }
  return imports;
}

/** As an application or an example often is. */
function isNamedAfterDependency({ fields: { name, version, dependencies, private: isPrivate } }: Package): boolean {
  return (isPrivate === true || version === undefined) && isMap(dependencies) && String(name) in dependencies;
}

/** A link may lead to what a build makes. It may not lead to another checkout inside this one, such as a worktree. */
function isInVersion({ workspace, manifest }: Mounted, at: string): boolean {
  if (manifest.has(posix.join(at, 'package.json'))) return true;
  for (let dir = at; dir !== ''; dir = parentOf(dir)) if (lstatOf(join(workspace.root, dir, '.git'))) return false;
  return true;
}

/** Whether a range means the package as the version has it. A workspace may also depend on an older release of another. */
function asksFor({ ranges }: Package, { fields }: Package): boolean {
  const range = ranges.get(String(fields.name));
  if (range === undefined || range.startsWith('npm:')) return false;
  const [, sign, wanted] = /^([\^~]?)(\d+\.\d+\.\d+\S*)$/.exec(range) ?? [];
  if (wanted === undefined) return /^\*?$/.test(range) || LOCAL_RANGE.test(range);
  const fixed = sign === '' ? /.*/ : sign === '~' ? /^\d+\.\d+/ : /^(0\.)*\d+/;
  return fixed.exec(wanted)?.[0] === fixed.exec(String(fields.version))?.[0];
}

/** A file of the version whose import of `own` by name would take this entry of a node_modules. */
function importerOf(mounted: Mounted, packages: Package[], own: Package, entry: string): string | undefined {
  const { workspace, manifest, folders } = mounted;
  const name = String(own.fields.name);
  const { specifiers } = surveyWorkingTree(workspace);
  const nearestFirst = packages.toSorted((a, b) => b.dir.length - a.dir.length);
  return [...manifest].find(([path, { blob }]) => {
    if (!SOURCE.test(path) || NOT_UNDER_TEST.test(path)) return false;
    const imported = remember(specifiers, blob.hash, () =>
      [...workspace.store.read(blob).toString().matchAll(TOKENS)].flatMap((match) => match[2] ?? []),
    );
    if (!imported.some((one) => isWithin(one, name)) || entryFor(folders, parentOf(path), name) !== entry) return false;
    const scope = nearestFirst.find(({ dir }) => dir === '' || isWithin(path, dir));
    // With `exports`, a package finds itself by its name.
    const isMeant = scope === own ? own.fields.exports === undefined : !scope?.ranges.has(name) || asksFor(scope, own);
    return isMeant && !isAliased(mounted, path, name, scope);
  })?.[0];
}

/** Whether the settings of a compiler or a test runner map the name to a path. */
function isAliased({ workspace, manifest }: Mounted, importer: string, name: string, scope?: Package): boolean {
  const texts = [...manifest]
    .filter(([path]) => ALIAS_FILE.test(path) && (parentOf(path) === '' || isWithin(importer, parentOf(path))))
    .filter(([path]) => !path.includes('tsconfig') || /\.[cm]?tsx?$/.test(importer))
    .map(([, { blob }]) => workspace.store.read(blob).toString());
  const key = new RegExp(`(find:\\W*${name}\\b|[\\s{,'"^]${name}\\$?['"]?\\s*:)`);
  return [...texts, JSON.stringify(scope?.fields.jest ?? {})].some((text) =>
    key.test(/\b(paths|alias|moduleNameMapper)\b[^]*/.exec(text)?.[0] ?? ''),
  );
}
