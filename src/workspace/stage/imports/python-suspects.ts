// What on disk could stand in for one of a version's Python modules. Only an interpreter can say whether it does.
import { basename, dirname, isAbsolute, join, posix, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { entriesOf, readIfPresent, statOf } from '../../../core/files.ts';
import { remember } from '../../../core/memo.ts';
import { isWithin } from '../../../core/paths.ts';
import { isSample } from '../../../ecosystems/language.ts';
import { PYTHON_MANIFEST, type PythonModule } from '../../../ecosystems/python-modules.ts';
import {
  canonical,
  distributionsIn,
  filesOf,
  namesDeclaredIn,
  seesMachine,
  sitesIn,
  type Distribution,
} from '../../../ecosystems/python-sites.ts';
import { sandbox } from '../../../sandbox/sandbox.ts';
import { parentOf } from '../../versions/manifest.ts';
import { surveyWorkingTree } from '../dependencies.ts';
import type { Installed } from '../installed.ts';
import type { Mounted } from './imports.ts';

export interface Site {
  dir: string;
  /** Its entries, each less its extension. */
  names: Set<string>;
  /** The folders that its .pth files, egg links and editable finders lead to. */
  links: { file: string; to: string }[];
  distributions: Distribution[];
}

export interface Suspect {
  /** As a person would look for it. */
  at: string;
  /** The site that must be on Python's path for it to count. None in a virtual environment, whose site always is. */
  site?: string;
  /** It is a release in the project's own virtual environment, and `at` is root-relative, less any `.py`. */
  isLentRelease?: boolean;
}

function readSite(dir: string): Site {
  const entries = entriesOf(dir).map(({ name }) => name);
  const links = entries
    .filter((file) => /\.(pth|egg-link)$|^_+editable.*\.py$/.test(file))
    .flatMap((file) => {
      const text = readIfPresent(join(dir, file))?.toString() ?? '';
      const places = file.endsWith('.py') ? /(?<=['"])\/[^'"\n]+(?=['"])/g : /^(?!#|import\s)[^\r\n]+/gm;
      return (text.match(places) ?? []).map((to) => ({ file, to: resolve(dir, to) }));
    });
  const names = entries.filter((name) => /^\w+(\.pyc?|\..*so)?$/.test(name)).map((name) => name.replace(/\..*/, ''));
  return { dir, names: new Set(names), links, distributions: distributionsIn(dir) };
}

/** The sites that a probe's Python may see: the environment's, or any of the machine's that it is lent. */
export function sitesOf({ workspace, box }: Mounted, venv: Installed | undefined): Site[] {
  const { sites } = surveyWorkingTree(workspace);
  const managed = (prefix: string): string[] =>
    ['versions', 'installs/python'].flatMap((dir) =>
      entriesOf(join(prefix, dir)).map(({ name }) => join(prefix, dir, name)),
    );
  const machine = (): string[] => ['/usr', '/usr/local', ...box.readOnly].flatMap((one) => [one, ...managed(one)]);
  const given = (box.env.PYTHONPATH ?? '').split(':').filter((dir) => isAbsolute(dir) && !isWithin(dir, box.root));
  return remember(sites, `${venv?.from}:${given.join()}`, () => {
    const prefixes = [...(venv ? [venv.from] : []), ...(!venv || seesMachine(venv.from) ? machine() : [])];
    return [...new Set([...given, ...prefixes.flatMap(sitesIn)])].map(readSite);
  });
}

/** The modules of a project with an unusual layout, which only the list of an installed release's files shows. */
export function modulesOfReleases({ workspace, manifest }: Mounted, sites: Site[]): PythonModule[] {
  const declared = [...manifest]
    .filter(([path]) => PYTHON_MANIFEST.test(path) && !isSample(path))
    .flatMap(([, { blob }]) => namesDeclaredIn(workspace.store.read(blob).toString()));
  return sites
    .flatMap(({ distributions }) => distributions)
    .filter(({ name, url }) => declared.includes(name) || url === pathToFileURL(workspace.root).href)
    .flatMap(filesOf)
    .filter((file) => /^\w+(\/__init__)?\.py$/.test(file))
    .flatMap((file) => {
      const source = [...manifest.keys()].find((path) => path.endsWith(`/${file}`) && !isSample(path));
      const from = source?.slice(0, -file.length - 1);
      if (from === undefined || manifest.has(`${from}/__init__.py`)) return [];
      return [
        { name: file.replace(/[./].*/, ''), path: posix.join(from, file.replace(/\/.*/, '')), from, project: '.' },
      ];
    });
}

export function suspectsFor(mounted: Mounted, module: PythonModule, sites: Site[], venv?: Installed): Suspect[] {
  const { root } = mounted.workspace;
  const parts = module.name.split('.');
  const holdsIt = (dir: string): boolean => ['', '.py'].some((end) => statOf(join(dir, ...parts) + end));
  return sites.flatMap(({ dir, names, links }): Suspect[] => {
    const isLent = venv !== undefined && isWithin(dir, venv.from);
    const shown = (path: string): string =>
      venv && isWithin(path, venv.from) ? join(venv.path, relative(venv.from, path)) : path;
    // With no mounts, only a virtual environment is moved to the copy.
    const isCopy = (to: string): boolean =>
      (isLent || sandbox().name === 'bubblewrap') &&
      [module.from, module.path, module.path.replace(/\.py$/, '')].some((path) => resolve(root, path) === to);
    const leadsToIt = ({ file, to }: Site['links'][number]): boolean =>
      holdsIt(to) ||
      (parts.at(-1) === basename(to).replace(/\.py$/, '') && file.endsWith('.py') && holdsIt(dirname(to))) ||
      (!statOf(to) &&
        canonical(file).replace(/^(_|editable)+|(_\d.*|_finder_py|_pth|_egg_link)$/g, '') === canonical(module.name)) ||
      (to.endsWith('.egg') && canonical(basename(to).replace(/-.*/, '')) === canonical(module.name));
    // With no manifest, the project has no release, and a package of the same name is someone else's.
    const isInstalled =
      module.project !== undefined && names.has(parts[0] ?? '') && (parts.length === 1 || holdsIt(dir));
    const installed = isInstalled ? [shown(join(dir, ...parts))] : [];
    return [
      ...installed.filter((at) => !mounted.copies.some((copy) => isWithin(at, copy.replace(/\.py$/, '')))),
      ...links
        .filter((link) => !isCopy(link.to) && leadsToIt(link))
        .map(({ file, to }) => `${to} (by ${shown(join(dir, file))})`),
    ].map((at) => ({ at, site: isLent ? undefined : dir, isLentRelease: isLent && installed.includes(at) }));
  });
}

/** The virtual environment that a file is run in: the nearest above it. */
export function venvFor({ folders }: Mounted, path: string): Installed | undefined {
  return folders
    .filter((one) => one.ecosystem === 'python' && (parentOf(one.path) === '' || isWithin(path, parentOf(one.path))))
    .toSorted((a, b) => parentOf(b.path).length - parentOf(a.path).length)[0];
}
