// What a Python project's manifests say that it and its tests need.
import { parse, TomlError } from 'smol-toml';
import { isMap } from '../core/json.ts';
import type { Folder } from './language.ts';

export interface Needs {
  hasDependencies: boolean;
  /** The extra that brings the tests' packages, if there is one. */
  extras: string[];
  /** The same as a dependency group. */
  group?: { name: string; packages: string[] };
}

const FOR_TESTS = ['test', 'tests', 'testing', 'dev'];

function tableAt(text: string, ...path: string[]): Record<string, unknown> {
  try {
    const found = path.reduce((at: unknown, key) => (isMap(at) ? at[key] : undefined), parse(text));
    return isMap(found) ? found : {};
  } catch (error) {
    if (error instanceof TomlError) return {};
    throw error;
  }
}

export function needsOf({ text }: Folder): Needs {
  const [toml, script] = [text('pyproject.toml'), `${text('setup.py')}\n${text('setup.cfg')}`];
  const { dependencies = [], dynamic = [] } = tableAt(toml, 'project') as {
    dependencies?: unknown[];
    dynamic?: unknown[];
  };
  const [optional, groups] = [tableAt(toml, 'project', 'optional-dependencies'), tableAt(toml, 'dependency-groups')];
  const legacy = /extras_require[^]*/.exec(script)?.[0] ?? '';
  const listed = (name: string): string | undefined =>
    JSON.stringify(groups[name] ?? optional[name]) ??
    new RegExp(`(?:["']${name}["']\\s*:|^\\s*${name}\\s*=)([^\\]]*)`, 'm').exec(legacy)?.[1];
  // `dev` is often only linters and tools for releases.
  const best = FOR_TESTS.find((name) => (name === 'dev' ? listed(name)?.includes('pytest') : listed(name)));
  const packages = best === undefined ? undefined : groups[best];
  return {
    hasDependencies:
      dependencies.length > 0 ||
      String(dynamic).includes('dependencies') ||
      Object.keys(tableAt(toml, 'tool', 'poetry', 'dependencies')).some((name) => name !== 'python') ||
      /install_requires\s*=(?!\s*\[\s*\])/.test(script),
    extras: best === undefined || packages ? [] : [best],
    ...(best &&
      Array.isArray(packages) && {
        group: { name: best, packages: packages.filter((one) => typeof one === 'string') },
      }),
  };
}
