// What installing a Python project would make, for a run in which it is not installed. Both hold only its version.
import { versionModules, writeStandIn } from '../ecosystems/version-modules.ts';
import { tomlOf } from './find/python.ts';
import { valueAt } from './find/value-at.ts';
import type { Sources, Suite } from './suite.ts';

const READS_METADATA = /\bimportlib[._]metadata\b|from importlib import .*metadata|\bpkg_resources\b/;

/** Commands for the root of a throwaway copy. Each does nothing where the real thing is there. */
export function standIns(suite: Suite, sources: Sources): string[] {
  if (suite.runner !== 'pytest' && suite.runner !== 'unittest') return [];
  const modules = versionModules(sources).map(writeStandIn);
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
