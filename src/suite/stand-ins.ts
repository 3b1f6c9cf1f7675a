// What installing a Python project would make, for a run in which it is not installed. Both hold only its version.
import { posix } from 'node:path';
import { shellWord } from '../core/text.ts';
import { tomlOf } from './find/python.ts';
import { valueAt } from './find/value-at.ts';
import type { Sources, Suite } from './suite.ts';

const VERSION_MODULE = '__version__ = version = "0.0.0"\n__version_tuple__ = version_tuple = (0, 0, 0)\n';
const READS_METADATA = /\bimportlib[._]metadata\b|from importlib import .*metadata|\bpkg_resources\b/;

/** The files that the build backend writes the version to, and the version lacks. */
export function versionModules(sources: Sources): string[] {
  const settings = ['pyproject.toml', 'setup.py', 'setup.cfg'].map((file) => sources.text(file)).join('\n');
  return [...settings.matchAll(/\b(?:version[-_]file|write_to)["']?\s*[=:]\s*["']?([\w./-]+\.py)\b/g)]
    .map(([, path = '']) => posix.normalize(path))
    .filter((path) => !sources.has(path));
}

/** Commands for the root of a throwaway copy. Each does nothing where the real thing is there. */
export function standIns(suite: Suite, sources: Sources): string[] {
  if (suite.runner !== 'pytest' && suite.runner !== 'unittest') return [];
  const modules = versionModules(sources)
    .map(shellWord)
    .map((path) => `[ -e ${path} ] || printf %s ${shellWord(VERSION_MODULE)} >${path}`);
  const project = tomlOf(sources.text('pyproject.toml'));
  const field = (key: string): string | undefined =>
    [
      valueAt(project, 'project', key),
      valueAt(project, 'tool', 'poetry', key),
      new RegExp(`^\\s*${key}\\s*=\\s*["']?([\\w.-]+)["',]*$`, 'm').exec(
        `${sources.text('setup.cfg')}\n${sources.text('setup.py')}`,
      )?.[1],
    ].find((value): value is string => typeof value === 'string' && /^[\w.-]+$/.test(value));
  const name = field('name');
  if (!name || !sources.paths.some((path) => path.endsWith('.py') && READS_METADATA.test(sources.text(path))))
    return modules;
  const version = field('version')?.match(/^\d.*/)?.[0] ?? '0.0.0';
  // `python -m` puts the current folder on the path, and distributions are looked for there too.
  const dir = `${name.replace(/[-.]/g, '_')}-${version}.dist-info`;
  const isInstalled = `${suite.program[0]} -c 'import importlib.metadata as m; m.version("${name}")' 2>/dev/null`;
  const write = `mkdir -p ./${dir} && printf 'Metadata-Version: 2.1\\nName: ${name}\\nVersion: ${version}\\n' >./${dir}/METADATA`;
  return [...modules, `${isInstalled} || { ${write}; }`];
}
