// Which test runner a project uses, and whether it would collect a generated test. Nothing of the project's is run.
import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import type { Runner } from '../config/sections/ledger.ts';
import { namesIn, readIfPresent } from '../core/files.ts';
import { foldersAbove } from '../core/paths.ts';

const textOf = (root: string, name: string): string => readIfPresent(join(root, name))?.toString() ?? '';

const PYTHON_FILES = [
  'pytest.ini',
  'pyproject.toml',
  'tox.ini',
  'setup.cfg',
  'setup.py',
  'conftest.py',
  'requirements.txt',
];

function testScript(root: string): string | undefined {
  return /"test"\s*:\s*"((?:[^"\\]|\\.)*)"/.exec(textOf(root, 'package.json'))?.[1]?.replaceAll('\\"', '"');
}

export function detectRunner(root: string): Runner {
  const script = testScript(root) ?? '';
  const names = namesIn(root);
  if (/\bnode\b.*--test\b/.test(script)) return 'node';
  const javascript = ['vitest', 'jest'] as const;
  const named =
    javascript.find((name) => script.includes(name)) ??
    javascript.find(
      (name) =>
        new RegExp(`"${name}"\\s*:`).test(textOf(root, 'package.json')) ||
        names.some((file) => file.startsWith(`${name}.config.`)),
    );
  if (named) return named;
  if (names.includes('go.mod')) return 'go';
  return PYTHON_FILES.some((file) => names.includes(file)) ? 'pytest' : 'node';
}

/** Why the project's own test command would miss this root-relative file, as far as its settings can be read as text. */
export function whyNotCollected(root: string, runner: Runner, path: string): string | undefined {
  switch (runner) {
    case 'node':
      return missedByNode(root, path);
    case 'vitest':
      return missedByList(root, /^vite(st)?\.config\./, { include: (glob) => matches(path, glob) });
    case 'jest':
      return missedByList(root, /^(jest\.config\.|package\.json$)/, {
        testMatch: (glob) => matches(path, glob),
        testRegex: (source) => finds(path, source),
        roots: (dir) => isBelow(path, dir),
      });
    case 'pytest':
      return missedByPytest(root, path);
    case 'go':
      if (/(^|\/)(testdata|vendor|[._][^/]*)\//.test(path)) return '"go test ./..." skips that folder';
      return folders(path).some((dir) => textOf(root, `${dir}/go.mod`)) ? undefined : 'it is in no Go module';
  }
}

const plain = (path: string): string => posix.normalize(path.replace('<rootDir>', '.')).replace(/\/$/, '');
const matches = (path: string, glob: string): boolean => picomatch.isMatch(path, plain(glob), { dot: true });
const folders = (path: string): string[] => ['.', ...foldersAbove(path)];
const isBelow = (path: string, dir: string): boolean =>
  folders(path).some((folder) => folder === plain(dir) || matches(folder, dir));

/** `source` is as a string literal spells it. One that does not compile is not held against the file. */
function finds(path: string, source: string): boolean {
  try {
    return new RegExp(source.replaceAll('\\\\', '\\')).test(`/${path}`);
  } catch {
    return true;
  }
}

const OTHER_BUILDS =
  /^(Cargo\.toml|pom\.xml|build\.(gradle(\.kts)?|sbt|zig)|Gemfile|composer\.json|mix\.exs|CMakeLists\.txt|meson\.build|Package\.swift|pubspec\.yaml|go\.mod|pyproject\.toml|.+\.(sln|csproj|cabal))$/;

function missedByNode(root: string, path: string): string | undefined {
  const script = testScript(root);
  if (script === undefined) {
    const build = namesIn(root).find((name) => OTHER_BUILDS.test(name));
    return build && `it is a Node test, and this project is built from ${build}`;
  }
  const words = /\s--test(?:\s+([^&|;]*)|$)/.exec(script);
  if (!words) return 'the "test" script of package.json does not run "node --test"';
  const paths = (words[1] ?? '')
    .replace(/(--import|--require|--loader|--test-[\w-]+|-r) +\S+|["']/g, '')
    .split(/\s+/)
    .filter((word) => word && !word.startsWith('-'));
  if (paths.length === 0 || paths.some((word) => matches(path, word) || isBelow(path, word))) return undefined;
  return `the "test" script of package.json runs only ${paths.join(' ')}`;
}

function missedByList(
  root: string,
  files: RegExp,
  keys: Record<string, (item: string) => boolean>,
): string | undefined {
  for (const file of namesIn(root).filter((name) => files.test(name))) {
    // Other sections have lists of the same name.
    const text = textOf(root, file).replace(
      /\b(coverage|optimizeDeps|typecheck|benchmark)["']?\s*:\s*\{(?:[^{}]|\{[^{}]*\})*\}/g,
      '',
    );
    for (const [key, collects] of Object.entries(keys)) {
      const value = `(\\[(?:\\s*(["']).*?\\2\\s*,?)+\\s*\\]|(["']).*?\\3)`;
      const lists = [...text.matchAll(new RegExp(`\\b${key}["']?\\s*:\\s*${value}`, 'g'))];
      const items = lists.flatMap(([, list = '']) => [...list.matchAll(/(["'])(.+?)\1/g)].map((item) => item[2] ?? ''));
      if (items.length > 0 && !items.some(collects)) return `${key} in ${file} lists only ${items.join(', ')}`;
    }
  }
  return undefined;
}

function missedByPytest(root: string, path: string): string | undefined {
  const keys = {
    testpaths: (dir: string) => isBelow(path, dir),
    python_files: (glob: string) => matches(posix.basename(path), glob),
  };
  for (const file of PYTHON_FILES) {
    for (const [key, collects] of Object.entries(keys)) {
      const value = new RegExp(`^${key}[ \\t]*=[ \\t]*(\\[[^\\]]*\\]|.*(?:\\r?\\n[ \\t]+\\S.*)*)`, 'm').exec(
        textOf(root, file),
      )?.[1];
      const items = value?.match(/[^\s"',[\]]+/g);
      if (items && !items.some(collects)) return `${key} in ${file} lists only ${items.join(', ')}`;
    }
  }
  return undefined;
}
