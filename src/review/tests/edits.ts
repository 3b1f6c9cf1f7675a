// Which of the changed files are the tests' and which are the code's.
import { posix } from 'node:path';
import { foldersAbove } from '../../core/paths.ts';
import { testFilesOf } from '../../probe/test-files.ts';
import type { TestResult } from '../../suite/suite.ts';
import { changedPaths, parentOf } from '../../workspace/versions/manifest.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { movesAmong, type Move } from '../moves.ts';
import { sharedText } from './shared-files.ts';
import type { Side } from './side.ts';

const RUNNER_SETTINGS =
  /(^|\/)((jest|vitest|ava)[.-](config|workspace|projects|setup)\.[\w.]+|\.mocharc[\w.]*|mocha\.opts|\.taprc|\.?pytest\.ini|tox\.ini|setupTests\.\w+)$/;
const SUPPORT = /(^|\/)(__mocks__|[\w-]*snapshots_*)\/|\.(snap|golden|ambr)$/;
export const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs|rb|sh|php|java|kt|swift|c|cc|cpp|h)$/;
/** Imports are not followed in these, so only a sure name makes a file the tests'. */
const COMPILED = /\.(go|rs|java|kt|swift)$/;
const PACKAGING =
  /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|go\.(mod|sum)|Cargo\.toml|[^/]*[.-]lock(\.\w+)?|tsconfig[^/]*|\.[^/]+)$|^\./;

export interface Edits {
  /** Changed files that are wholly the tests': tests, their helpers and data, and runner settings. */
  tests: string[];
  /** Changed files that hold both, and whose tests' part changed. */
  shared: string[];
  /** Changed files that hold code, or that code reads. */
  code: string[];
  moves: Move[];
  /** The changed files of the tests that may bear on this test, its own first. */
  behind(test: TestResult): string[];
  /** Whether the test may run code that changed. */
  mayReachCode(test: TestResult): boolean;
}

export function editsOf(workspace: Workspace, base: Side, change: Side): Edits {
  const { store } = workspace;
  const [from, to] = [store.load(base.version), store.load(change.version)];
  const files = testFilesOf(store, new Map([...from, ...to]));
  const holders = new Set([...base.tests, ...change.tests].flatMap((test) => test.file ?? []));
  const text = (path: string): string => `${base.sources.text(path)}\n${change.sources.text(path)}`;
  const isTests = (path: string): boolean => {
    if (RUNNER_SETTINGS.test(path) || SUPPORT.test(path)) return true;
    if (/(^|\/)vite\.config\.\w+$/.test(path)) return /\btest\s*:/.test(text(path));
    // A Python or Rust module that holds tests, such as its doctests, is still code.
    if (holders.has(path) && (files.mayBe(path) || !/\.(py|rs)$/.test(path))) return true;
    return (files.surelyIs(path) || (files.mayBe(path) && !COMPILED.test(path))) && !files.isProduct(path);
  };

  let literals: Record<'tests' | 'code', string[]> | undefined;
  const findLiterals = (): Record<'tests' | 'code', string[]> => {
    const paths = [...new Set([...from.keys(), ...to.keys()])].filter((path) => SOURCE.test(path));
    const inFiles = (wanted: boolean): string[] =>
      paths.filter((path) => isTests(path) === wanted).flatMap((path) => pathsIn(text(path)));
    return {
      tests: [...inFiles(true), ...base.suites.flatMap(({ program, args }) => [...program, ...args])],
      code: inFiles(false),
    };
  };
  // Only a guess at which files to revert. Whether a test depends on one shows when it has been.
  const mayBeTestData = (path: string): boolean => {
    if (SOURCE.test(path) || PACKAGING.test(path)) return false;
    literals ??= findLiterals();
    return closeness(path, literals.tests) > closeness(path, literals.code);
  };

  const changed = changedPaths(from, to);
  const tests = changed.filter((path) => isTests(path) || mayBeTestData(path));
  const code = changed.filter((path) => !tests.includes(path));
  const shared = code.filter(
    (path) => sharedText(path, change.sources.text(path), base.sources.text(path)) !== undefined,
  );

  const reached = new Map<string, Set<string>>();
  const reach = (file: string): Set<string> => {
    const found = reached.get(file) ?? new Set([file]);
    if (!reached.has(file)) for (const path of found) for (const next of files.importsOf(path)) found.add(next);
    reached.set(file, found);
    return found;
  };
  const bearsOn = (path: string): ((file: string) => boolean) => {
    if (holders.has(path)) return (file) => reach(file).has(path);
    if (path.endsWith('_test.go')) return (file) => parentOf(file) === parentOf(path);
    const isImported = SOURCE.test(path) && !path.endsWith('conftest.py') && !RUNNER_SETTINGS.test(path);
    const isUser = (file: string): boolean =>
      SUPPORT.test(path)
        ? posix.basename(path).startsWith(`${posix.parse(file).name}.`)
        : isImported && reach(file).has(path);
    return [...holders].some(isUser) ? isUser : () => true;
  };
  const bearing = [...tests, ...shared].map((path) => ({ path, bears: bearsOn(path) }));
  return {
    tests,
    shared,
    code,
    moves: movesAmong(workspace, base.version, change.version, code),
    behind: ({ file }) =>
      bearing
        .filter(({ path, bears }) => file === undefined || path === file || bears(file))
        .map(({ path }) => path)
        .toSorted((a, b) => Number(b === file) - Number(a === file)),
    mayReachCode({ file }) {
      if (file?.endsWith('.go')) return code.some((path) => parentOf(path) === parentOf(file));
      const imported = file ? [...reach(file)].filter((path) => !isTests(path)) : [];
      return imported.length === 0 || file?.endsWith('.rs') === true || imported.some((path) => code.includes(path));
    },
  };
}

function pathsIn(text: string): string[] {
  const quoted = [...text.matchAll(/["'`]([\w.@/*${}%-]{1,200})["'`]|^\/\/go:embed (.*)/gm)];
  return [...new Set(quoted.flatMap(([, one, embedded = '']) => one ?? embedded.split(' ')))];
}

/** 2 where one of these names the file, 1 where one names a folder around it, and otherwise 0. */
function closeness(path: string, literals: string[]): number {
  const names = (name: string): boolean =>
    literals.some((literal) => literal.includes(name) && literal.split('/').includes(name));
  if (names(posix.basename(path))) return 2;
  const folders = foldersAbove(path).map((dir) => posix.basename(dir));
  return folders.some((name) => !/^(src|lib)$/.test(name) && names(name)) ? 1 : 0;
}
