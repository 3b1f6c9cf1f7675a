// A new function that tests call and the product does not. A use is any mention of its name, so a doubt raises nothing.
import type { Node } from 'web-tree-sitter';
import { isComment, lineOf, linesOf, partsOf, type ReadChange, type Source } from './edits.ts';
import { exportsOf } from './exported.ts';
import type { Question } from './question.ts';
import { syntaxOf } from './syntax/languages.ts';

const DEFINES = /\b(function|def|func|fn|static)\b|=>/;
/** What a runtime calls, and what is there for tests on purpose. */
const CALLED_ANYWAY = /^(main|init|__\w+__|pytest_\w+)$|(^|_)(test|mock|fake|stub|reset)|[a-z](Test|Mock|Fake|Stub)/;
const SUPPORT_FILE = /(^|[/._-])(test(ing|utils?|helpers?)?|mocks?|fakes?|examples?)[/._-]/i;
const BINARY = /\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|woff2?|ttf|wasm|mp[34]|lock|map)$/i;
/** Importing a name does not call it. Python is left out, since its import also exports the name. */
const IMPORTS = /^import\s[^;'"]*['"].*|^(const|let|var)\s*\{[^}]*\}\s*=\s*require\(.*/gm;
const OWN_EXPORTS = /^(export|module\.exports\s*=)\s*\{[^{}]*\}|^(module\.)?exports\.[\w$]+\s*=\s*[\w$]+;?$/gm;
/** Each takes a pass over the project's paths. */
const MAX_CANDIDATES = 200;

interface Candidate {
  name: string;
  source: Source;
  definition: Node;
  test?: string;
}

export function unusedCode(change: ReadChange): Question[] {
  const defined = new Map(change.sources.map((source) => [source.path, newFunctions(source)]));
  const unused = new Map([...defined.values()].flat().map((candidate) => [candidate.name, candidate]));
  if (unused.size === 0) return [];
  for (const source of change.sources) for (const word of wordsIn(source.removed.join('\n'))) unused.delete(word);
  const read = (paths: string[]): void => {
    for (const path of paths) {
      if (unused.size === 0) return;
      if (BINARY.test(path)) continue;
      const { product, tests } = partsOf(change, path, change.after(path));
      for (const word of wordsIn(usesIn(path, product, defined.get(path) ?? []))) unused.delete(word);
      for (const word of wordsIn(tests)) {
        const candidate = unused.get(word);
        if (candidate && candidate.source.syntax.family === syntaxOf(path)?.family) candidate.test ??= path;
      }
    }
  };
  // Most new functions are ruled out by the changed files and the tests, and then no other file is read.
  const edited = new Set(change.edits.map(({ path }) => path));
  const others = change.files.filter((path) => !edited.has(path));
  read([...edited, ...others.filter((path) => change.isTest(path) && syntaxOf(path))]);
  const tested = [...unused.values()].filter(({ test }) => test).slice(0, MAX_CANDIDATES);
  const isExported = exportsOf(change);
  unused.clear();
  for (const one of tested) if (!isExported(one.source, one.name, one.definition)) unused.set(one.name, one);
  read(others.filter((path) => !change.isTest(path)));
  return [...unused].map(([name, { source, definition, test }]) => ({
    subject: name,
    cause: source.path,
    title: `Only tests call the new function ${name}`,
    file: source.path,
    line: lineOf(definition),
    after: change.after(source.path)?.split('\n')[lineOf(definition) - 1],
    advice: `${test} calls it, and nothing else does. Call it from the product, export it, or remove it.`,
  }));
}

function newFunctions(source: Source): Candidate[] {
  const { fresh } = source;
  if (SUPPORT_FILE.test(source.path) || ![...fresh.values()].some((text) => DEFINES.test(text))) return [];
  return (source.tree('after')?.descendantsOfType(source.syntax.functions) ?? []).flatMap((definition) => {
    if (!fresh.has(lineOf(definition))) return [];
    const name = source.syntax.freeName(definition);
    if (!name || CALLED_ANYWAY.test(name)) return [];
    return isRenamed(definition, source) ? [] : [{ name, source, definition }];
  });
}

/** Whether its body was there before, under another name. */
function isRenamed(definition: Node, { fresh, removed }: Source): boolean {
  const [head = '', ...body] = definition.text.split('\n');
  if (body.length === 0) return removed.some((line) => line.includes(head.slice(head.indexOf('('))));
  const code = linesOf(definition)
    .slice(1)
    .filter((_, at) => /\w/.test(body[at] ?? ''));
  return code.filter((line) => !fresh.has(line)).length * 2 > code.length;
}

/** A file's text, less what mentions a new function without using it: its definition, comments and imports. */
function usesIn(path: string, text: string, own: Candidate[]): string {
  const family = syntaxOf(path)?.family;
  if (!family) return text;
  const defined = new Map(own.flatMap((one) => linesOf(one.definition).map((line) => [line, one] as const)));
  const code = text
    .split('\n')
    .map((line, at) => {
      const within = defined.get(at + 1);
      if (isComment(line)) return '';
      return within
        ? wordsIn(line)
            .filter((word) => word !== within.name)
            .join(' ')
        : line;
    })
    .join('\n');
  if (family !== 'javascript') return code;
  // Under another name, its calls cannot be followed.
  const unlessRenamed = (list: string): string => (/\sas\s|\w\s*:/.test(list) ? list : '');
  return (own.length > 0 ? code.replace(OWN_EXPORTS, unlessRenamed) : code).replace(IMPORTS, unlessRenamed);
}

function wordsIn(text: string): string[] {
  return text.match(/[\p{L}\d_$]+/gu) ?? [];
}
