// An installer may copy one of the project's own packages into a dependency folder. Probes then import that copy, whatever the version holds.
import * as fs from 'node:fs';
import { basename, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MachineError } from '../../core/errors.ts';
import { entriesOf, listFiles, readIfPresent, statOf } from '../../core/files.ts';
import { jsonObject } from '../../core/json.ts';
import { isWithin } from '../../core/paths.ts';
import { foldersOf, parentOf, type Manifest } from '../versions/manifest.ts';
import type { Store } from '../versions/store.ts';
import type { Workspace } from '../workspace.ts';
import { bareBox } from './bare-box.ts';
import type { Installed } from './installed.ts';
import type { Ecosystem } from './lockfiles.ts';

export interface Copy {
  ecosystem: Ecosystem;
  /** Root-relative: what the installer wrote. */
  paths: string[];
  /** Whether each of its files is the version's. */
  isCurrent: boolean;
}

const PYTHON_MANIFEST = /(^|\/)(pyproject\.toml|setup\.(py|cfg))$/;
const PYTHON_NAME = /\bname\s*=\s*["']?([\w.-]+)/g;
const LOCAL_RANGE = /^(file:|workspace:|link:|\.\.?\/)/;

/** A Python project that its own environment holds a copy of is a MachineError: it would be installed again for every edit. */
export function copiesIn(store: Store, manifest: Manifest, folders: Installed[]): Copy[] {
  const of = (name: Ecosystem): Installed[] => folders.filter(({ ecosystem }) => ecosystem === name);
  return [
    ...(of('node').length > 0 ? nodeCopies(store, manifest, of('node')) : []),
    ...of('python').flatMap((venv) => pythonCopies(store, manifest, venv)),
  ];
}

/** For a project with no virtual environment, whose probes see the machine's installations. */
export function refuseMachineCopy(workspace: Workspace): void {
  const copy = ['/usr/local', ...bareBox(workspace).readOnly]
    .flatMap(distributionsIn)
    .find(({ url, isEditable }) => url === pathToFileURL(workspace.root).href && !isEditable);
  if (copy) throw notEditable(copy.name, copy.site, 'python3 -m pip install -e .');
}

function notEditable(name: string, where: string, command: string): MachineError {
  return new MachineError(
    'not-editable',
    `${where} holds an installed copy of ${name}, which probes would import in place of the version's own code.`,
    `Install the project as editable: \`${command}\`. A \`setup\` in proofhouse.yaml needs the -e too.`,
  );
}

interface Distribution {
  name: string;
  site: string;
  info: string;
  /** The folder that it was installed from, if it was. */
  url?: string;
  isEditable: boolean;
}

const canonical = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '_');

function distributionsIn(prefix: string): Distribution[] {
  const sites = entriesOf(join(prefix, 'lib'))
    .filter(({ name }) => /^(python|pypy)/.test(name))
    .flatMap(({ name }) => ['site-packages', 'dist-packages'].map((site) => join(prefix, 'lib', name, site)));
  return sites.flatMap((site) =>
    entriesOf(site)
      .filter(({ name }) => name.endsWith('.dist-info'))
      .map(({ name }) => {
        const info = join(site, name);
        const note = join(info, 'direct_url.json');
        const origin = (statOf(note) ? jsonObject(readIfPresent(note)) : {}) as {
          url?: string;
          dir_info?: { editable?: boolean };
        };
        const [url, isEditable] = [origin.dir_info && origin.url, origin.dir_info?.editable === true];
        return { name: canonical(name.slice(0, name.indexOf('-'))), site, info, url, isEditable };
      }),
  );
}

function pythonCopies(store: Store, manifest: Manifest, venv: Installed): Copy[] {
  // A manifest also names authors and indexes. A name counts only once the distribution's modules are found beside it.
  const declared = [...manifest]
    .filter(([path]) => PYTHON_MANIFEST.test(path))
    .flatMap(([path, { blob }]) =>
      [...store.read(blob).toString().matchAll(PYTHON_NAME)].map(([, name = '']) => ({
        name: canonical(name),
        dir: parentOf(path),
      })),
    );
  const home = parentOf(venv.path);
  return distributionsIn(venv.from).flatMap(({ name, site, info, url, isEditable }): Copy[] => {
    // A fixture may share its name with a package from an index.
    const named = declared.find((own) => own.name === name && (own.dir === home || url !== undefined));
    const dir = named?.dir ?? (url === pathToFileURL(join(venv.from, '..')).href ? home : undefined);
    if (isEditable || dir === undefined) return [];
    const files = (readIfPresent(join(info, 'RECORD'))?.toString().split('\n') ?? [])
      .map((line) => line.slice(0, line.indexOf(',')))
      .filter((file) => file !== '' && !/^\.\.\/|\.dist-info\/|\.pyc$/.test(file));
    const inside = [...manifest.keys()].filter((path) => dir === '' || isWithin(path, dir));
    const byName = new Map<string, string[]>();
    for (const path of inside) byName.set(basename(path), [...(byName.get(basename(path)) ?? []), path]);
    const sources = (file: string): string[] =>
      byName.get(basename(file))?.filter((path) => `/${path}`.endsWith(`/${file}`)) ?? [];
    if (!files.some((file) => sources(file).length > 0)) return [];
    if (dir === home) throw notEditable(name, venv.path, `${venv.path}/bin/pip install -e ${dir ? `./${dir}` : '.'}`);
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

function nodeCopies(store: Store, manifest: Manifest, folders: Installed[]): Copy[] {
  const packages = [...manifest]
    .filter(([path]) => /(^|\/)package\.json$/.test(path) && !path.includes('node_modules/'))
    .map(([path, { blob }]) => ({ dir: parentOf(path), fields: jsonObject(store.read(blob)) }));
  const onDisk = (path: string): string | undefined => {
    const folder = folders.find((lent) => isWithin(path, lent.path));
    return folder && folder.from + path.slice(folder.path.length);
  };
  const found = new Map<string, Copy>();
  for (const { dir, fields } of packages) {
    const declared = ['dependencies', 'devDependencies', 'optionalDependencies'].flatMap((field) =>
      Object.entries(fields[field] ?? {}),
    );
    for (const [name, range] of declared) {
      if (typeof range !== 'string' || !LOCAL_RANGE.test(range)) continue;
      const named = join(dir, range.replace(/^\w+:/, '')).replace(/^\.\/?$|\/$/, '');
      const source = packages.find((own) =>
        range.startsWith('workspace:') ? own.fields.name === name : own.dir === named,
      );
      const path = source && installedAt(dir, name, onDisk);
      const copy = path && onDisk(path);
      if (!copy || found.has(path) || !statOf(copy)?.isDirectory()) continue;
      const isCurrent = listFiles(copy)
        .filter((file) => !file.startsWith('node_modules/'))
        .every((file) => isSame(store, manifest, join(source.dir, file), join(copy, file)));
      found.set(path, { ecosystem: 'node', paths: [path], isCurrent });
    }
  }
  return [...found.values()];
}

/** Where Node finds a package from `dir`, in a box. A link is followed by its text, since lent folders lie apart on disk. */
function installedAt(dir: string, name: string, onDisk: (path: string) => string | undefined): string | undefined {
  for (const above of [...foldersOf([join(dir, 'package.json')])].toSorted((a, b) => b.length - a.length)) {
    const path = join(above, 'node_modules', name);
    const file = onDisk(path);
    const stat = file && fs.lstatSync(file, { throwIfNoEntry: false });
    if (!stat) continue;
    return stat.isSymbolicLink() ? join(parentOf(path), fs.readlinkSync(file)) : path;
  }
  return undefined;
}
