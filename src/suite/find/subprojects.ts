// The projects inside a repository, such as a back end beside a front end, whose tests its own command may not run.
import { posix } from 'node:path';
import { foldersAbove } from '../../core/paths.ts';
import { isSample } from '../../ecosystems/language.ts';
import type { Sources, Suite } from '../suite.ts';
import { findSuites } from './find-suites.ts';

const MANIFESTS = [
  'package.json',
  'pyproject.toml',
  'setup.py',
  'requirements.txt',
  'pytest.ini',
  'go.mod',
  'Cargo.toml',
];
const OWN_PYTHON = 'PATH="$PWD/.venv/bin:$PWD/venv/bin:$PATH"';

/** The folder of the nearest project around each of these files, unless that is the root's. */
export function subprojectsOf(paths: string[], sources: Sources): string[] {
  // Cargo's workspace decides for all that is below it.
  const manifests = MANIFESTS.filter((name) => name !== 'Cargo.toml' || !sources.has(name));
  const isProject = (dir: string): boolean =>
    !isSample(`${dir}/`) && manifests.some((name) => sources.has(`${dir}/${name}`));
  return [...new Set(paths.flatMap((path) => foldersAbove(path).findLast(isProject) ?? []))];
}

export function suitesBelow(dir: string, sources: Sources): Suite[] {
  const within: Sources = {
    paths: sources.paths.flatMap((path) => (path.startsWith(`${dir}/`) ? path.slice(dir.length + 1) : [])),
    has: (path) => sources.has(posix.join(dir, path)),
    text: (path) => sources.text(posix.join(dir, path)),
  };
  return findSuites(within).map((suite) => ({
    ...suite,
    cwd: posix.join(dir, suite.cwd),
    source: suite.source && posix.join(dir, suite.source),
    env: suite.program[0] === 'python3' ? [OWN_PYTHON, ...suite.env] : suite.env,
  }));
}
