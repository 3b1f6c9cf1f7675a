// Source that a build or an installer wrote into the project, that git ignores, and that the project cannot run without.
import { lstatSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Project } from '../config/project.ts';
import { readIfPresent } from '../core/files.ts';
import { gitEntries, LIST_IGNORED } from '../git/git.ts';
import { parentOf } from '../workspace/versions/manifest.ts';

const SOURCE = /\.(py|[cm]?[jt]sx?)$/;
const SCRIPT_ENDING = /\.[cm]?[jt]sx?$/;
/** A copy of a build's output would be tested in place of the version's code, and a local setting may be a secret. */
const NEVER = /(^|\/)(node_modules|dist|build|out|\.[^/]+)\/|secret|credential|(^|[/._-])(local|env)[._-]/i;

/** The ignored files on disk that tracked source imports, root-relative. */
export function generatedSource({ root }: Pick<Project, 'root'>): string[] {
  const tracked = gitEntries(root, ['ls-files', '-z']).filter((path) => SOURCE.test(path));
  const stems = new Set(tracked.map((path) => path.replace(SOURCE, '')));
  const ignored = gitEntries(root, LIST_IGNORED).filter(
    (path) =>
      SOURCE.test(path) &&
      !NEVER.test(path) &&
      // What a compiler wrote beside its source.
      !stems.has(path.replace(/\.d\.ts$/, '.ts').replace(SOURCE, '')) &&
      lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile(),
  );
  if (ignored.length === 0) return [];
  const texts = tracked.map((path) => [path, readIfPresent(join(root, path))?.toString() ?? ''] as const);
  return ignored.filter((file) => texts.some(([path, text]) => imports(path, text, file))).toSorted();
}

function imports(path: string, text: string, file: string): boolean {
  if (file.endsWith('.py')) {
    const statements = path.endsWith('.py')
      ? (text.match(/^[ \t]*(?:from +[\w.]+ +)?import +(?:\([^)]*|.*)/gm) ?? [])
      : [];
    const isNear = (statement: string): boolean =>
      parentOf(file) === parentOf(path) ||
      /from +\.\./.test(statement) ||
      statement.includes(posix.basename(parentOf(file)));
    return statements.some(
      (statement) => statement.split(/\W+/).includes(posix.basename(file, '.py')) && isNear(statement),
    );
  }
  return [...text.matchAll(/\b(?:from|import|require)[\s(]*["'](\.[^"']*)["']/g)].some(([, name = '']) =>
    [name.replace(SCRIPT_ENDING, ''), `${name}/index`].some(
      (stem) => posix.join(parentOf(path), stem) === file.replace(SCRIPT_ENDING, ''),
    ),
  );
}
