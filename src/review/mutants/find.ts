// The mutants of one file's changed lines, from its syntax tree.
import type { Node } from 'web-tree-sitter';
import { remember } from '../../core/memo.ts';
import { oneLine } from '../../core/text.ts';
import { lineOf, type Source } from '../diff/edits.ts';
import { childrenOf } from '../diff/syntax/syntax.ts';
import type { Fault, Language } from './languages/language.ts';
import type { Mutant, SourceFile, Unit } from './mutant.ts';

/** For one line: the two that count, and some spares. */
const MAX_OF_A_LINE = 6;
/** Each fault repeats the text of its range, so a long chain of operators would grow with its square. */
const MAX_REPEATED = 4000;
/** For one unit. A table of data can have thousands. */
const MAX_FAULTS = 600;
/** A formatter adds and drops these. */
const PUNCTUATION = /^([;,():]|['"`]+|->)$/;

interface Token {
  text: string;
  start: number;
  line: number;
}

/** A unit as the tree has it. The functions in it that have names are not part of it. */
interface Scope {
  node: Node;
  name: string;
  isFunction: boolean;
  /** A statement in which a function with no name has changed, such as a route's handler. */
  holdsFunction?: boolean;
  tokens: Token[];
  faults: Fault[];
}

type Reading = Pick<Source, 'syntax'> & { language: Language; deadline: number };

/** `undefined` where the deadline passes first. */
export function unitsOf(source: Source, text: string, language: Language, deadline: number): Unit[] | undefined {
  const root = source.tree('after');
  if (!root) return [];
  const file: SourceFile = { path: source.path, text, language, headerAt: language.headerAt(root) };
  const reading = { syntax: source.syntax, language, deadline };
  const lines = [...source.added.keys()];
  const isTouched = ({ startPosition, endPosition }: Node): boolean =>
    (lines[firstWhere(lines, (line) => line > startPosition.row)] ?? Infinity) <= endPosition.row + 1;
  const changed = scopesOf(root, reading, isTouched).filter(({ tokens }) =>
    tokens.some(({ line }) => source.fresh.has(line)),
  );
  const before = changed.length > 0 && !source.isNew ? source.tree('before') : undefined;
  const old = before ? scopesOf(before, { ...reading, language: { ...language, operators: {} } }, () => true) : [];
  if (performance.now() >= deadline) return undefined;
  const unchanged = new Set(old.map(spelling));
  return changed
    .filter((scope) => !unchanged.has(spelling(scope)))
    .map((scope) => unitOf(scope, old.find(({ name }) => name === scope.name)?.tokens, source, file))
    .filter(({ mutants }) => mutants.length > 0);
}

/** Without a function's own name, so that renaming it is no change. */
function spelling({ tokens, name, isFunction }: Scope): string {
  const own = isFunction ? name.split('.').at(-1) : undefined;
  return tokens.map(({ text }) => (text === own ? '' : text)).join(' ');
}

function scopesOf(root: Node, { syntax, language, deadline }: Reading, isWanted: (node: Node) => boolean): Scope[] {
  const scopes: Scope[] = [];
  const open = (node: Node, name: string, isFunction: boolean): Scope =>
    scopes[scopes.push({ node, name, isFunction, tokens: [], faults: [] }) - 1] as Scope;
  const pending: [Node, Scope][] = childrenOf(root)
    .filter(isWanted)
    .map((node): [Node, Scope] => [node, open(node, statementName(node), false)])
    .toReversed();
  for (let next = pending.pop(); next && performance.now() < deadline; next = pending.pop()) {
    const [node] = next;
    const { type, isNamed } = node;
    if (isNamed && (type.endsWith('comment') || type === 'ERROR' || language.isIgnored(node))) continue;
    const name = syntax.functions.includes(type) ? language.nameOf(node) : undefined;
    if (name !== undefined && !isWanted(node)) continue;
    const scope = name === undefined ? next[1] : open(node, name, true);
    if (syntax.functions.includes(type) && isNamed && isWanted(node)) scope.holdsFunction = true;
    const operator = isNamed && scope.faults.length < MAX_FAULTS ? language.operators[type] : undefined;
    if (operator && isWanted(node)) scope.faults.push(...operator(node));
    const { children } = node;
    for (const child of children.toReversed()) pending.push([child, scope]);
    if (children.length === 0 && !PUNCTUATION.test(node.text))
      scope.tokens.push({ text: node.text, start: node.startIndex, line: lineOf(node) });
  }
  return scopes;
}

/** As much of a statement as names it: `const LIMIT`, or `app.get('/cart', …)`. */
function statementName(node: Node): string {
  const [, head = '', label] = /^([^\n=({]*)(\((['"`])[^\n]{0,40}?\3,)?/.exec(node.text) ?? [];
  return oneLine((label ? `${head}${label} …)` : head) || node.text, 60);
}

function unitOf(scope: Scope, old: Token[] | undefined, { added }: Source, file: SourceFile): Unit {
  const { node, name, isFunction, tokens } = scope;
  const body = isFunction ? file.language?.emptyBody(node) : undefined;
  const inserted = old && insertedInto(old, tokens);
  const changedTokens = tokens.filter(({ line }) => added.has(line));
  const mutantOf = (fault: Fault, more: Partial<Mutant> = {}): Mutant => ({
    ...fault,
    id: 0,
    file,
    isAdded: inserted && within(tokens, fault).every((token) => inserted.has(token)),
    ...more,
  });

  const byLine = new Map<string, Mutant[]>();
  const around: Mutant[] = [];
  for (const fault of scope.faults) {
    if (fault.to.length > MAX_REPEATED || (fault.start === body?.start && fault.to === body.to)) continue;
    if (added.has(fault.line)) remember(byLine, String(fault.line), () => []).push(mutantOf(fault));
    else if (within(changedTokens, fault).length > 0) around.push(mutantOf(fault));
  }
  const own = [...byLine.values()].flatMap(chosen);
  // A changed line with no operator of its own, such as one argument of a call, is spoken for by the code around it.
  const nearest = around
    .toSorted((one, other) => one.end - one.start - (other.end - other.start))
    .slice(0, 2)
    .map((one) => ({ ...one, line: within(changedTokens, one)[0]?.line ?? one.line, isSpare: own.length > 0 }));
  const line = lineOf(node);
  const from = body?.to === 'undefined' ? body.from : `the body of ${name}`;
  const isNew = tokens.every((token) => token.start < (body?.start ?? 0) || added.has(token.line));
  return {
    file: file.path,
    name,
    line: added.has(line) ? line : (changedTokens[0]?.line ?? line),
    isFunction: isFunction || scope.holdsFunction === true,
    edit: inserted ? 'added to' : isNew ? 'new' : 'altered',
    mutants: [
      ...(body ? [mutantOf(body, { isBody: true, isAdded: false, from, line: changedTokens[0]?.line ?? line })] : []),
      ...spread([...own, ...nearest]),
    ],
  };
}

function within(tokens: Token[], { start, end }: Fault): Token[] {
  return tokens.slice(...[start, end].map((index) => firstWhere(tokens, (token) => token.start >= index)));
}

/** A binary search, for a test that is false up to some item and true from there on. */
function firstWhere<T>(items: T[], test: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle] as T)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The outermost fault of a line, and the subtlest of the rest. */
function chosen([first, ...rest]: Mutant[]): Mutant[] {
  const ranked = rest.toSorted((a, b) => Number(b.isAdded) - Number(a.isAdded) || b.subtlety - a.subtlety);
  return [first as Mutant, ...ranked].slice(0, MAX_OF_A_LINE).map((one, at) => ({ ...one, isSpare: at > 1 }));
}

/** One of each line before the second of any. */
function spread(mutants: Mutant[]): Mutant[] {
  const rank = (one: Mutant, at: number): number => (one.isSpare ? 2 : Number(mutants[at - 1]?.line === one.line));
  return [0, 1, 2].flatMap((wanted) => mutants.filter((one, at) => rank(one, at) === wanted));
}

/** The new tokens, where all the old ones are still there in their order. */
function insertedInto(old: Token[], tokens: Token[]): Set<Token> | undefined {
  let matched = 0;
  const inserted = tokens.filter(({ text }) => text !== old[matched]?.text || (matched++, false));
  return matched === old.length ? new Set(inserted) : undefined;
}
