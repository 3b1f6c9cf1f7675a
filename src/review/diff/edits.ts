// A change as the rules read it: the lines added to and removed from each file, and its trees on demand.
import type { Node } from 'web-tree-sitter';
import { remember } from '../../core/memo.ts';
import { isProse } from '../prose.ts';
import { syntaxOf } from './syntax/languages.ts';
import type { Parse } from './syntax/parser.ts';
import type { Syntax } from './syntax/syntax.ts';

export interface TextChange {
  /** Git's unified diff, with no renames. */
  diff: string;
  /** The changed paths to review. */
  paths: string[];
  /** Every path of the change's version. */
  files: string[];
  before(path: string): string | undefined;
  after(path: string): string | undefined;
  isTest(path: string): boolean;
}

export interface Edit {
  path: string;
  isNew: boolean;
  /** By line of the change's text, from 1. */
  added: Map<number, string>;
  removed: string[];
}

/** An edited file of product code, in a language that has a grammar. */
export interface Source extends Edit {
  syntax: Syntax;
  /** The added lines that were not moved from elsewhere. */
  fresh: Map<number, string>;
  /** Undefined for a file that is too large or generated, and once the limit on parsing is spent. */
  tree(side: 'before' | 'after'): Node | undefined;
}

export interface ReadChange extends TextChange {
  edits: Edit[];
  sources: Source[];
  /** The lines removed from anything but tests and prose, squeezed. An added line that is among them only moved. */
  gone: Set<string>;
  /** The sources that a rule asked for after the limit on parsing was spent. */
  unread: Set<string>;
}

/** Nobody writes a larger file by hand, or a longer line. */
const MAX_FILE = 500_000;
const MAX_LINE = 2000;
/** Characters parsed for one change: about two seconds' work. */
const MAX_PARSED = 1_000_000;
const GENERATED = /@generated|\b(code|file|auto-?|automatically) ?(is |was )?generated\b|\bdo not edit\b/i;
const VENDORED = /(^|\/)(node_modules|vendor|_vendor|third_party|dist)\/|\.min\.js$/;

export function squeezed(text: string): string {
  return text.replace(/[\s;]+/g, '').replaceAll('"', "'");
}

export function isComment(line: string): boolean {
  return /^\s*(\/\/|\/\*|\*(\s|\/|$)|#(?![[!\w])|--\s|<!--)/.test(line);
}

export async function editsOf(change: TextChange): Promise<Edit[]> {
  const { default: parseDiff } = await import('parse-diff');
  const paths = new Set(change.paths);
  const edits: Edit[] = [];
  for (const file of parseDiff(change.diff)) {
    const path = ((file.deleted ? file.from : file.to) ?? '').replace(/\\(["\\])/g, '$1');
    if (!paths.has(path) || isProse(path) || VENDORED.test(path)) continue;
    const edit: Edit = { path, isNew: file.new === true, added: new Map(), removed: [] };
    let size = 0;
    for (const line of file.chunks.flatMap((chunk) => chunk.changes)) {
      size += line.content.length;
      if (line.content.startsWith('\\') || line.content.length > MAX_LINE) continue;
      if (line.type === 'add') edit.added.set(line.ln, line.content.slice(1).trimEnd());
      if (line.type === 'del') edit.removed.push(line.content.slice(1).trimEnd());
    }
    if (size <= 2 * MAX_FILE) edits.push(edit);
  }
  // New files come last, so that a large import does not use up the limit on parsing.
  return edits.toSorted((one, other) => Number(one.isNew) - Number(other.isNew));
}

/** The base decides where it has the file, so that a change cannot exempt a file by marking it. */
export function isGenerated(change: TextChange, { path, isNew }: Edit): boolean {
  const head = ((isNew ? change.after(path) : change.before(path)) ?? '').slice(0, 600).split('\n');
  return head.some((line) => isComment(line) && GENERATED.test(line));
}

/** A file's product code and its tests. Most files are all one or all the other. */
export function partsOf(change: TextChange, path: string, text = ''): { product: string; tests: string } {
  if (text.length > MAX_FILE) return { product: '', tests: '' };
  const start = change.isTest(path) ? 0 : (syntaxOf(path)?.inlineTests?.exec(text)?.index ?? text.length);
  return { product: text.slice(0, start), tests: text.slice(start) };
}

export function readChange(given: TextChange, edits: Edit[], parse: Parse): ReadChange {
  const [before, after] = [new Map<string, string | undefined>(), new Map<string, string | undefined>()];
  const product = edits.filter(({ path }) => !given.isTest(path));
  const change: ReadChange = {
    ...given,
    before: (path) => remember(before, path, () => given.before(path)),
    after: (path) => remember(after, path, () => given.after(path)),
    isTest: (path) => given.isTest(path),
    edits,
    sources: [],
    gone: new Set(product.flatMap(({ removed }) => removed.map(squeezed))),
    unread: new Set(),
  };
  let parsed = 0;
  for (const edit of product) {
    const syntax = syntaxOf(edit.path);
    if (!syntax) continue;
    const trees = new Map<string, Node | undefined>();
    const read = (side: 'before' | 'after'): Node | undefined => {
      // A file that was read on one side is read on the other, or old code would seem new.
      if (trees.size === 0 && parsed > MAX_PARSED) return void change.unread.add(edit.path);
      const text = partsOf(change, edit.path, change[side](edit.path)).product;
      if (text === '' || isGenerated(change, edit)) return undefined;
      parsed += text.length;
      return parse(syntax, text);
    };
    const tree = (side: 'before' | 'after'): Node | undefined => {
      const root = trees.get(side) ?? read(side);
      if (root) trees.set(side, root);
      return root;
    };
    const fresh = new Map([...edit.added].filter(([, text]) => !change.gone.has(squeezed(text))));
    change.sources.push({ ...edit, syntax, fresh, tree });
  }
  return change;
}

export function lineOf(node: Node): number {
  return node.startPosition.row + 1;
}

export function linesOf(node: Node): number[] {
  const first = lineOf(node);
  return Array.from({ length: node.endPosition.row + 2 - first }, (_, at) => first + at);
}
