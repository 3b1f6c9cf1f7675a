// Which of a project's files Python imports by name, and from which folders.
import { posix } from 'node:path';
import { foldersAbove, isWithin } from '../core/paths.ts';
import { isSample } from './language.ts';

export interface PythonModule {
  /** As it is imported, such as `calc` or `company.calc`. */
  name: string;
  /** Root-relative, like the rest: its folder or its one file. */
  path: string;
  /** What must be on Python's path. The root is `.`. */
  from: string;
  /** The folder of its manifest, where it has one. */
  project?: string;
}

export const PYTHON_MANIFEST: RegExp = /(^|\/)(pyproject\.toml|setup\.(py|cfg))$/;
const SOURCE_FOLDERS = ['src', 'lib', 'python'];
const NOT_IMPORTED = /^(setup|conftest|noxfile|tasks|manage|scripts|tools|test_.*|.*_test|__\w+__)$/;

export function pythonModules(paths: string[]): PythonModule[] {
  const kept = paths.filter((path) => /\.(py|toml|cfg)$/.test(path) && !isSample(path));
  const files = new Set(kept);
  const isPackage = (dir: string): boolean => files.has(`${dir}/__init__.py`);
  const projects = new Set(kept.filter((path) => PYTHON_MANIFEST.test(path)).map((path) => posix.dirname(path)));
  const found = new Map<string, PythonModule>();
  for (const file of kept.filter((path) => path.endsWith('.py'))) {
    const above = foldersAbove(file);
    const home = above.findLast((dir) => projects.has(dir)) ?? '.';
    const project = projects.has(home) ? home : undefined;
    const sources = SOURCE_FOLDERS.map((name) => posix.join(home, name));
    const from = sources.find((dir) => isWithin(file, dir) && !isPackage(dir)) ?? home;
    const below = (path: string): string => (from === '.' ? path : path.slice(from.length + 1));
    const path = above.find((dir) => (from === '.' || dir.startsWith(`${from}/`)) && isPackage(dir)) ?? file;
    const parts = below(path).replace(/\.py$/, '').split('/');
    // A loose file is a module only in a project's own source folder. Elsewhere it is as likely a script.
    if (path === file && (project === undefined || (from === home && parts.length > 1))) continue;
    if (parts.every((part) => /^[A-Za-z_]\w*$/.test(part)) && !NOT_IMPORTED.test(parts[0] ?? ''))
      found.set(path, { name: parts.join('.'), path, from, project });
  }
  return [...found.values()];
}

/** What makes Python import these files, and not a release of them that is installed. */
export function pythonEnv(paths: string[]): Record<string, string> | undefined {
  const folders = new Set(pythonModules(paths).map(({ from }) => from));
  return folders.size > 0 ? { PYTHONPATH: [...folders].toSorted().toReversed().join(':') } : undefined;
}
