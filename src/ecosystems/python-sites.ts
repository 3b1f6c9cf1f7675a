// What a Python installation or a virtual environment holds, read from the disk.
import { basename, dirname, join } from 'node:path';
import { entriesOf, readIfPresent, statOf } from '../core/files.ts';
import { jsonObject } from '../core/json.ts';

export interface Distribution {
  name: string;
  site: string;
  info: string;
  /** The folder that it was installed from, if it was. */
  url?: string;
  isEditable: boolean;
}

export const canonical = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '_');

/** The names in a manifest. It also names authors and indexes, so one counts only once its modules are found. */
export function namesDeclaredIn(manifest: string): string[] {
  return [...manifest.matchAll(/\bname\s*=\s*["']?([\w.-]+)/g)].map(([, name = '']) => canonical(name));
}

/** The folders of packages below an installation, or below its `lib`. */
export function sitesIn(prefix: string): string[] {
  const lib = join(basename(prefix) === 'lib' ? dirname(prefix) : prefix, 'lib');
  return entriesOf(lib)
    .filter(({ name }) => /^(python|pypy)/.test(name))
    .flatMap(({ name }) => ['site-packages', 'dist-packages'].map((site) => join(lib, name, site)))
    .filter((site) => statOf(site));
}

export function distributionsIn(site: string): Distribution[] {
  return entriesOf(site)
    .filter(({ name }) => /\.(dist|egg)-info$/.test(name))
    .map(({ name }) => {
      const info = join(site, name);
      const note = join(info, 'direct_url.json');
      const origin = (statOf(note) ? jsonObject(readIfPresent(note)) : {}) as {
        url?: string;
        dir_info?: { editable?: boolean };
      };
      const [url, isEditable] = [origin.dir_info && origin.url, origin.dir_info?.editable === true];
      return { name: canonical(name.replace(/-.*|\.\w+-info$/, '')), site, info, url, isEditable };
    });
}

/** Relative to its site. */
export function filesOf({ info }: Distribution): string[] {
  return (readIfPresent(join(info, 'RECORD'))?.toString().split('\n') ?? [])
    .map((line) => line.slice(0, line.indexOf(',')))
    .filter((file) => file !== '' && !/^\.\.\/|\.dist-info\/|\.pyc$/.test(file));
}

export function seesMachine(venv: string): boolean {
  return /^include-system-site-packages\s*=\s*true/m.test(readIfPresent(join(venv, 'pyvenv.cfg'))?.toString() ?? '');
}

/** What was installed by name from an index, such as a test runner. */
export function requestedIn(venv: string): string[] {
  return sitesIn(venv)
    .flatMap(distributionsIn)
    .filter(({ info }) => statOf(join(info, 'REQUESTED')) && !statOf(join(info, 'direct_url.json')))
    .map(({ name }) => name)
    .filter((name) => /^\w+$/.test(name) && name !== 'pip' && name !== 'setuptools');
}
