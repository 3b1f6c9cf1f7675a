// Which files of a version exist to test it. A repair belongs elsewhere, so freezing one cannot keep a real fix from closing.
import { posix } from 'node:path';
import { remember } from '../core/memo.ts';
import { foldersOf, parentOf, type Manifest } from '../workspace/versions/manifest.ts';
import type { Store } from '../workspace/versions/store.ts';

const TEST_NAME =
  /\.test\.[^/]+$|\.spec\.[cm]?[jt]sx?$|_(test|spec)\.(go|py|rb|exs|[cm]?[jt]s)$|(^|\/)(test_[^/]*|conftest)\.py$/;
const TEST_FOLDER =
  /(^|\/)(tests|__tests__|__snapshots__|test[-_]?data|[\w-]*fixtures?_*)\/|(^|\/)src\/test\/(java|kotlin|scala|resources)\//i;
/** Also `src/spec/parser.js` and `src/test-utils.js`, which may well be the product. */
const TEST_LIKE =
  /(^|\/)(tests?|__tests__|__snapshots__|specs?|test[-_]?data|[\w-]*fixtures?_*)\/|(^|[/._-])(test|spec|fixture)s?[._-][^/]*$/i;
const TOP_TEST_FOLDER = /^(tests?|__tests__)\//;
const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|py|rb|sh|php|c|cc|cpp|h)$|(^|\/)package\.json$/;
/** Their imports are not followed, so nothing would tell `internal/fixtures/league.go` from a test's fixture. */
const UNFOLLOWED = /^(?!(.*\/)?(tests?|test[-_]?data)\/).*\.(go|rs|java|kt|scala|cs|swift|ex)$/;
/** What these import is not thereby the product. */
const TOOLING = /(^|\/)(\.[^/]+|[^/]+\.(config|conf|workspace)\.\w+)$|^(scripts|bench(marks?)?|examples?|docs?)\//;
const ENDINGS = [
  '',
  '.js',
  '.ts',
  '.mjs',
  '.cjs',
  '.jsx',
  '.tsx',
  '.json',
  '.py',
  '.rb',
  '/index.js',
  '/index.ts',
  '/__init__.py',
];
const MAX_SOURCE_BYTES = 2 ** 20;

export interface TestFiles {
  /** Enough for a file that the probe names itself. */
  mayBe(path: string): boolean;
  /** Asked of a file that is only found in a folder, or imported. */
  surelyIs(path: string): boolean;
  /** Whether the project's other code imports it, which makes it code under test. */
  isProduct(path: string): boolean;
  /** The file that a path or a module's name stands for. */
  resolve(dir: string, name: string): string | undefined;
  importsOf(path: string): string[];
}

export function testFilesOf(store: Store, manifest: Manifest): TestFiles {
  const mayBe = (path: string): boolean => TEST_NAME.test(path) || TEST_LIKE.test(path);
  const isBesidePackage = (path: string): boolean => {
    const top = /^(.*?\/)??test\//.exec(path);
    return top !== null && (top[1] === undefined || manifest.has(`${top[1]}package.json`));
  };
  const resolve: TestFiles['resolve'] = (dir, name) => {
    // TypeScript imports `a.ts` as `a.js`, and Python `../a/b.py` as `..a.b`.
    const [, dots = '', dotted] = /^(\.*)(\w[\w.]*)$/.exec(name) ?? [];
    const module = dotted ? [`${'../'.repeat(Math.max(0, dots.length - 1))}${dotted.replaceAll('.', '/')}`] : [];
    return [
      ...ENDINGS.map((ending) => name + ending),
      name.replace(/\.([cm]?)js$/, '.$1ts'),
      ...module.flatMap((stem) => [`${stem}.py`, `${stem}/__init__.py`]),
    ]
      .map((path) => posix.join(dir, path))
      .find((path) => manifest.has(path));
  };
  const imports = new Map<string, string[]>();
  const importsOf = (path: string): string[] =>
    remember(imports, path, () => {
      const blob = manifest.get(path)?.blob;
      if (!blob || blob.size > MAX_SOURCE_BYTES || !SOURCE.test(path)) return [];
      const dirs = path.endsWith('.py') ? [...[...foldersOf([path])].toReversed(), 'src'] : [parentOf(path), ''];
      return namesIn(store.read(blob).toString('latin1'), path).flatMap(
        (name) => dirs.map((dir) => resolve(dir, name.replace(/^@\//, 'src/'))).find(Boolean) ?? [],
      );
    });
  const isBeyondDoubt = (path: string): boolean => TEST_NAME.test(path) || TOP_TEST_FOLDER.test(path);
  let product: Set<string> | undefined;
  // It reads every source file, so it waits for a file that is in doubt.
  const findProduct = (): Set<string> => {
    const found = new Set([...manifest.keys()].filter((path) => !mayBe(path) && !TOOLING.test(path)));
    for (const path of found) for (const next of importsOf(path)) if (!isBeyondDoubt(next)) found.add(next);
    return found;
  };
  return {
    mayBe,
    surelyIs: (path) =>
      TEST_NAME.test(path) || (TEST_FOLDER.test(path) && !UNFOLLOWED.test(path)) || isBesidePackage(path),
    isProduct: (path) => !isBeyondDoubt(path) && (product ??= findProduct()).has(path),
    resolve,
    importsOf,
  };
}

/** Quoted paths, the files that a shell script names, and Python's modules. */
function namesIn(text: string, path: string): string[] {
  const paths = path.endsWith('.sh') ? /([\w.@/-]+)/g : /["'`]([\w.@/-]{1,200})["'`]/g;
  const names = [...text.matchAll(paths)].map(([, name = '']) => name).filter((name) => /[./]/.test(name));
  if (path.endsWith('.py')) {
    for (const [, from, items = ''] of text.matchAll(/^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*|.*)/gm)) {
      const prefix = from === undefined || from.endsWith('.') ? (from ?? '') : `${from}.`;
      names.push(...(from ? [from] : []), ...(items.match(/[\w.]+/g) ?? []).map((item) => prefix + item));
    }
  }
  return [...new Set(names)];
}
