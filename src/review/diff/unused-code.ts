// A new function that tests call and the product does not. A use is any mention of its name, so a doubt raises nothing.
import type { Node } from 'web-tree-sitter';
import { freshLines, isComment, lineOf, linesOf, partsOf, type ReadChange, type Source } from './edits.ts';
import { isExported } from './exported.ts';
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
/** Each may need every file of the project read, to learn whether it is exported. */
const MAX_CANDIDATES = 50;

interface Candidate {
  name: string;
  source: Source;
  definition: Node;
  test?: string;
}

export function unusedCode(change: ReadChange): Question[] {
  const candidates = change.sources.flatMap((source) => newFunctions(change, source));
  const unused = new Map(candidates.map((candidate) => [candidate.name, candidate]));
  if (unused.size === 0) return [];
  for (const source of change.sources) for (const word of wordsIn(source.removed.join('\n'))) unused.delete(word);
  // A caller is nearly always among the changed files, and then no other is read.
  for (const path of new Set([...change.edits.map((edit) => edit.path), ...change.files])) {
    if (unused.size === 0) break;
    if (BINARY.test(path)) continue;
    const { product, tests } = partsOf(change, path, change.after(path));
    for (const word of wordsIn(usesIn(path, product, candidates))) unused.delete(word);
    for (const word of wordsIn(tests)) {
      const candidate = unused.get(word);
      if (candidate && candidate.source.syntax.family === syntaxOf(path)?.family) candidate.test ??= path;
    }
  }
  return [...unused]
    .filter(([, { test }]) => test)
    .slice(0, MAX_CANDIDATES)
    .filter(([name, { source, definition }]) => !isExported(change, source, name, definition))
    .map(([name, { source, definition, test }]) => ({
      subject: name,
      cause: source.path,
      title: `Only tests call the new function ${name}`,
      file: source.path,
      line: lineOf(definition),
      after: change.after(source.path)?.split('\n')[lineOf(definition) - 1],
      advice: `${test} calls it, and nothing else does. Call it from the product, export it, or remove it.`,
    }));
}

function newFunctions(change: ReadChange, source: Source): Candidate[] {
  const fresh = new Map(freshLines(change, source));
  if (SUPPORT_FILE.test(source.path) || ![...fresh.values()].some((text) => DEFINES.test(text))) return [];
  return (source.tree('after')?.descendantsOfType(source.syntax.functions) ?? []).flatMap((definition) => {
    if (!fresh.has(lineOf(definition))) return [];
    const name = source.syntax.freeName(definition);
    if (!name || CALLED_ANYWAY.test(name)) return [];
    return isRenamed(definition, fresh, source) ? [] : [{ name, source, definition }];
  });
}

/** Whether its body was there before, under another name. */
function isRenamed(definition: Node, fresh: Map<number, string>, source: Source): boolean {
  const [head = '', ...body] = definition.text.split('\n');
  if (body.length === 0) return source.removed.some((line) => line.includes(head.slice(head.indexOf('('))));
  const code = linesOf(definition)
    .slice(1)
    .filter((_, at) => /\w/.test(body[at] ?? ''));
  return code.filter((line) => !fresh.has(line)).length * 2 > code.length;
}

/** A file's text, less what mentions a new function without using it: its definition, comments and imports. */
function usesIn(path: string, text: string, candidates: Candidate[]): string {
  const family = syntaxOf(path)?.family;
  if (!family) return text;
  const own = candidates.filter(({ source }) => source.path === path);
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
  return (own.length > 0 ? code.replace(OWN_EXPORTS, '') : code).replace(IMPORTS, '');
}

function wordsIn(text: string): string[] {
  return text.match(/[\p{L}\d_$]+/gu) ?? [];
}
