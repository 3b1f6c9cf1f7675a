// Whether something outside the repository's own code may call a function: a user of the package, or a framework.
import { posix } from 'node:path';
import type { Node } from 'web-tree-sitter';
import { remember } from '../../core/memo.ts';
import { foldersAbove } from '../../core/paths.ts';
import type { ReadChange, Source } from './edits.ts';
import { syntaxOf } from './syntax/languages.ts';

/** Frameworks load the files of these folders by path, and call these names. */
const LOADED_BY_PATH =
  /(^|\/)(pages|routes|functions|migrations|plugins|commands|handlers|lambdas?)\/|(^|\/)\+|\.config\./;
const FRAMEWORK_NAME =
  /^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|(lambda_)?handler|loader|action|middleware|setup|teardown|(de)?activate|create_app|get(Static|ServerSide)\w+|generate(Metadata|StaticParams))$/;
const ENTRY_STEM = /^(index|main|mod|__init__|__main__)$/;

interface Import {
  /** The names that may be the imported module's. */
  stems: string[];
  /** Whether the importer may reach any export without naming it. */
  isWhole: boolean;
}

/** The project's imports are read once, and only if they are needed. */
export function exportsOf(change: ReadChange): (source: Source, name: string, definition: Node) => boolean {
  const byFamily = new Map<string, Import[]>();
  return (source, name, definition) => {
    const { family } = source.syntax;
    const imports = (): Import[] =>
      remember(byFamily, family, () =>
        change.files
          .filter((path) => !change.isTest(path) && syntaxOf(path)?.family === family)
          .flatMap((path) => importsIn(path, change.after(path) ?? '')),
      );
    return isDeclaredPublic(change, source, name, definition) ?? isOpenModule(change, source, name, imports());
  };
}

/** Undefined where that depends on how its module is imported. */
function isDeclaredPublic(change: ReadChange, source: Source, name: string, definition: Node): boolean | undefined {
  const text = change.after(source.path) ?? '';
  switch (source.syntax.family) {
    case 'go':
      return /^[A-Z]/.test(name) && !/^package main\b/m.test(text) && !/(^|\/)internal\//.test(source.path);
    case 'rust':
      return /^pub\s/.test(definition.text);
    case 'java':
      return /^[^(]*\b(public|protected)\b/.test(definition.text);
    case 'python':
      if (/\b(globals|locals|vars)\(\)|\bgetattr\(sys\.modules/.test(text)) return true;
      return !name.startsWith('_') && (isInLibrary(change, source.path, text) || undefined);
    case 'javascript':
      return isInManifest(change, source.path) || undefined;
  }
}

function stemOf(path: string): string {
  return posix.basename(path).replace(/\.\w+$/, '');
}

function manifestsAbove(change: ReadChange, path: string, names: string[]): string[] {
  const paths = ['.', ...foldersAbove(path)].flatMap((folder) => names.map((name) => posix.join(folder, name)));
  return paths.flatMap((manifest) => (change.files.includes(manifest) ? (change.after(manifest) ?? '') : []));
}

/** Users of a Python package may import any public name of any public module, unless `__all__` says otherwise. */
function isInLibrary(change: ReadChange, path: string, text: string): boolean {
  if (/(^|\/)_(?!_)/.test(path) || /^__all__\b/m.test(text)) return false;
  const manifests = manifestsAbove(change, path, ['pyproject.toml', 'setup.py', 'setup.cfg']);
  return manifests.some((manifest) => /^\[(build-system|metadata)\]|\bsetup\(/m.test(manifest));
}

/** By the file's stem alone, since `package.json` names the built file and not its source. */
function isInManifest(change: ReadChange, path: string): boolean {
  const stem = stemOf(path);
  return manifestsAbove(change, path, ['package.json']).some(
    (manifest) =>
      /"\.\/[^"]*\*[^"]*"\s*:/.test(manifest) || ['/', '"'].some((mark) => manifest.includes(`${mark}${stem}.`)),
  );
}

/** Whether all of a module's exports are on offer: it is an entry, or another module passes it on whole. */
function isOpenModule(change: ReadChange, source: Source, name: string, imports: Import[]): boolean {
  const stem = stemOf(source.path);
  if (ENTRY_STEM.test(stem) || LOADED_BY_PATH.test(source.path) || FRAMEWORK_NAME.test(name)) return true;
  const own = imports.filter(({ stems }) => stems.includes(stem));
  if (own.length > 0) return own.some(({ isWhole }) => isWhole);
  // An old module that nothing imports is an entry. So is a new one, where its neighbours are all like that.
  const imported = new Set(imports.flatMap(({ stems }) => stems));
  const isNeighbour = (path: string): boolean => posix.dirname(path) === posix.dirname(source.path);
  return !source.isNew || !change.files.some((path) => isNeighbour(path) && imported.has(stemOf(path)));
}

function importsIn(path: string, text: string): Import[] {
  const isEntry = ENTRY_STEM.test(stemOf(path));
  const isPassed = (module: string | undefined, uses: RegExp): boolean =>
    module !== undefined && [...text.matchAll(uses)].some(([, name]) => name === module);
  return text.split('\n').flatMap((line) => {
    if (path.endsWith('.py')) {
      if (!/^\s*(from [\w.]+ )?import /.test(line)) return [];
      const isWhole =
        line.includes('*') ||
        isPassed(/^[^(,]*import (?:\S+ as )?(\w+)$/.exec(line)?.[1], /getattr\(\s*(\w+)/g) ||
        (isEntry && /^(from \.+ )?import /.test(line));
      return [{ stems: line.match(/\w+/g) ?? [], isWhole }];
    }
    const specifier = /\b(?:from|import|require)[\s(]+['"]([.@~#$][^'"]*)['"]/.exec(line)?.[1];
    if (!specifier) return [];
    const isIndexed = isPassed(/(?:\* as|const|let|var)\s+([\w$]+)/.exec(line)?.[1], /\b([\w$]+)\s*[[),]/g);
    const isWhole = /\bexport \*|\bexports\b|(\.\.\.|:\s*)require\(|\bimport\(/.test(line);
    return [{ stems: [stemOf(specifier)], isWhole: isWhole || isIndexed || (isEntry && !/[{}]/.test(line)) }];
  });
}
