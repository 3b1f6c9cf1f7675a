// What a suite finds on its user's machine, and would not find in a box.
import type { Config } from '../config/config.ts';
import { versionModules, writeStandIn } from '../ecosystems/version-modules.ts';
import { tomlOf } from './find/python.ts';
import { valueAt } from './find/value-at.ts';
import type { Sources, Suite } from './suite.ts';

const READS_METADATA = /\bimportlib[._]metadata\b|from importlib import .*metadata|\bpkg_resources\b/;

/** Commands for the root of a throwaway copy. A box sets NO_COLOR, which tests of coloured output do not expect. */
export function standIns(suite: Suite, sources: Sources, { env }: Pick<Config, 'env'>): string[] {
  return [...('NO_COLOR' in env ? [] : ['unset NO_COLOR']), ...asInstalled(suite, sources)];
}

/** What installing a Python project would make: its version, in a module and as metadata. Neither replaces the real thing. */
function asInstalled(suite: Suite, sources: Sources): string[] {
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
