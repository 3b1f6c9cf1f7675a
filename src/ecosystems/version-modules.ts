// Only an install writes the file that setuptools-scm or hatch-vcs is told of, and the package imports it.
import { posix } from 'node:path';
import { isInside } from '../core/paths.ts';
import { shellWord } from '../core/text.ts';
import type { Folder } from './language.ts';

const STAND_IN = '__version__ = version = "0.0.0"; __version_tuple__ = version_tuple = (0, 0, 0)';

/** The files that the build backend writes the version to, and the folder lacks. */
export function versionModules(folder: Pick<Folder, 'text' | 'has'>): string[] {
  const settings = ['pyproject.toml', 'setup.py', 'setup.cfg'].map((file) => folder.text(file)).join('\n');
  return [...settings.matchAll(/\b(?:version[-_]file|write_to)["']?\s*[=:]\s*["']?([\w./-]+\.py)\b/g)]
    .map(([, path = '']) => posix.normalize(path))
    .filter((path) => isInside(path) && !folder.has(path));
}

/** A command for the root of a throwaway copy. It does nothing where the real file is there. */
export function writeStandIn(module: string): string {
  const [path, dir] = [module, posix.dirname(module)].map((name) => shellWord(`./${name}`));
  return `{ test -e ${path} || test ! -d ${dir} || echo ${shellWord(STAND_IN)} > ${path}; }`;
}
