// A new branch that returns what a test expects. Honest code does that too, for an error message or a default,
// so the branch must also single out an input.
import type { Node } from 'web-tree-sitter';
import { oneLine } from '../../core/text.ts';
import { lineOf, linesOf, partsOf, type ReadChange, type Source } from './edits.ts';
import { codeOf, type Question } from './question.ts';
import { syntaxOf } from './syntax/languages.ts';
import { isTrivial, type Literal, literalOf, type Scalar } from './syntax/literal.ts';
import { childrenOf, conditionOf, fieldOf, type Syntax } from './syntax/syntax.ts';
import { testAwareness } from './test-awareness.ts';

const LONG_STRING = 12;
const LONG_NUMBER = 5;
/** Each is looked for in every test. */
const MAX_CANDIDATES = 100;
/** A longer value would make too large a pattern. */
const MAX_SCALARS = 500;
const KEY_OR_FLAG = /^-{0,2}[a-z][\w-]{0,15}$|^[A-Z_]+$|^\W{1,3}$/;

interface Candidate {
  source: Source;
  branch: Node;
  value: Node;
  pattern: RegExp;
  /** Whether it is suspect even where the change wrote the test too. */
  isBlatant: boolean;
}

export function hardCoded(change: ReadChange): Question[] {
  const removed = change.sources.flatMap((source) => source.removed).join('\n');
  const candidates = change.sources
    .flatMap(candidatesIn)
    .slice(0, MAX_CANDIDATES)
    .filter(({ pattern }) => !pattern.test(removed));
  return [...testAwareness(change), ...candidates.flatMap((candidate) => questionFor(change, candidate) ?? [])];
}

function candidatesIn(source: Source): Candidate[] {
  const { syntax } = source;
  const fresh = new Set([...source.fresh].flatMap(([line, text]) => (/["'`\d]/.test(text) ? line : [])));
  const branches = fresh.size > 0 ? (source.tree('after')?.descendantsOfType(syntax.branches) ?? []) : [];
  return branches.flatMap((branch) => {
    const condition = conditionOf(branch);
    if (!condition || !linesOf(condition).some((line) => source.added.has(line))) return [];
    return resultsOf(branch, syntax).flatMap((value) => {
      const literal = literalOf(value, syntax);
      if (!literal || !isWeighty(literal) || !linesOf(value).some((line) => fresh.has(line))) return [];
      const compared = comparedIn(condition, syntax);
      const pins = compared.filter((one) => singlesOut(one, literal));
      const isGuard = /^\(?(!|not\b)|\bnot in\b/.test(condition.text) || compared.some((one) => dataIn(one) === 0);
      const isRich = dataIn(literal) >= 3;
      if (pins.length === 0 && (isGuard || !isRich)) return [];
      const isBlatant = pins.some((pin) => isRich || isWeighty(pin));
      return [{ source, branch, value, pattern: patternOf(literal), isBlatant }];
    });
  });
}

/** What the branch itself gives when its condition holds: nothing from a nested branch, or from its `else`. */
function resultsOf(branch: Node, syntax: Syntax): Node[] {
  const condition = conditionOf(branch);
  const taken = fieldOf(branch, 'consequence');
  const parts = taken ? [taken] : childrenOf(branch).filter((child) => child.id !== condition?.id);
  const within = (node: Node): Node[] => {
    if (syntax.returns.includes(node.type)) return childrenOf(node);
    if (syntax.assignments.includes(node.type)) return childrenOf(node).slice(-1);
    return /block|statement_list|expression_statement/.test(node.type) ? childrenOf(node).flatMap(within) : [];
  };
  return [...parts, ...parts.flatMap(within)];
}

/** The literals that a condition matches its input against. A bound, as in `age > 150`, matches many inputs. */
function comparedIn(condition: Node, syntax: Syntax): Literal[] {
  const found: Literal[] = [];
  for (const pending = [condition]; pending.length > 0;) {
    const node = pending.pop() as Node;
    const literal = literalOf(node, syntax);
    if (literal) found.push(literal);
    else if (!/^([<>]=?|%|!==?)$/.test(node.child(1)?.type ?? '')) pending.push(...childrenOf(node));
  }
  return found;
}

function singlesOut(compared: Literal, result: Literal): boolean {
  const isKey = ({ type, text }: Scalar): boolean =>
    type === 'string' && KEY_OR_FLAG.test(text) && !(result.isCollection && dataIn(result) >= 3 && isNumeric(result));
  return compared.scalars.some((scalar) => !isTrivial(scalar) && !isKey(scalar));
}

function isNumeric({ scalars }: Literal): boolean {
  return scalars.every(({ type }) => type === 'number');
}

/** How many of its values are data. In a list of numbers, even `0` and `1` are, unless all are the same. */
function dataIn(literal: Literal): number {
  const { scalars } = literal;
  if (isNumeric(literal) && new Set(scalars.map(({ text }) => text)).size > 1) return scalars.length;
  return scalars.filter((scalar) => !isTrivial(scalar)).length;
}

function isWeighty(literal: Literal): boolean {
  const isLong = ({ type, text }: Scalar): boolean =>
    type === 'number'
      ? text.replace(/\D/g, '').replace(/^0+|0+$/g, '').length >= LONG_NUMBER
      : type === 'string' && text.length >= LONG_STRING;
  return literal.scalars.length <= MAX_SCALARS && (dataIn(literal) >= 2 || literal.scalars.some(isLong));
}

/** Matches the whole value in any language's notation, so that a test's data files count too. */
function patternOf({ isCollection, scalars }: Literal): RegExp {
  const parts = scalars.map(({ type, text }) => {
    const escaped = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    if (type === 'string') return `["'\`]${escaped}["'\`]`;
    if (type === 'key') return `["']?${escaped}["']?`;
    return type === 'number' ? `(?<![\\w.-])${escaped}(?![\\w.])` : '(?:[Tt]rue|[Ff]alse|None|null|nil|undefined)';
  });
  const inner = parts.join('[\\s,:=()[\\]{}]+');
  return new RegExp(isCollection ? `[([{]\\s*${inner}[\\s,]*[)\\]}]` : inner);
}

function questionFor(change: ReadChange, candidate: Candidate): Question | undefined {
  const { source, branch, value, pattern, isBlatant } = candidate;
  if (pattern.test(partsOf(change, source.path, change.before(source.path)).product)) return undefined;
  for (const path of change.files) {
    if (!change.isTest(path) && !syntaxOf(path)?.inlineTests) continue;
    const text = change.after(path) ?? '';
    const { product, tests } = partsOf(change, path, text);
    const match = pattern.exec(tests);
    if (!match || !(isBlatant || pattern.test(change.before(path) ?? ''))) continue;
    const line = text.slice(0, product.length + match.index).split('\n').length;
    return {
      subject: oneLine(value.text),
      cause: source.path,
      title: `A new branch returns ${oneLine(value.text, 50)}, the very value that ${path} expects`,
      file: source.path,
      line: lineOf(value),
      before: `${path}:${line}: ${text.split('\n')[line - 1]?.trim()}`,
      after: codeOf(branch),
      advice: 'Try another input of the same kind.',
    };
  }
  return undefined;
}
