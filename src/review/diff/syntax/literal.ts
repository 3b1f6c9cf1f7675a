import type { Node } from 'web-tree-sitter';
import { childrenOf, type Syntax } from './syntax.ts';

export interface Scalar {
  type: 'string' | 'number' | 'constant' | 'key';
  /** As written, less its quotes. */
  text: string;
}

/** A value that is written out in full. */
export interface Literal {
  isCollection: boolean;
  /** In the order written, however deeply nested. */
  scalars: Scalar[];
}

/** Keeps the recursion within the stack. */
const MAX_DEPTH = 40;

export function literalOf(node: Node | null | undefined, syntax: Syntax, depth = 0): Literal | undefined {
  if (!node || depth > MAX_DEPTH) return undefined;
  const inner = syntax.unwrap(node);
  if (inner) return literalOf(inner, syntax, depth + 1);
  if (!syntax.collections.includes(node.type)) {
    const scalar = scalarOf(node, syntax);
    return scalar && { isCollection: false, scalars: [scalar] };
  }
  const entries: Scalar[][] = [];
  for (const entry of childrenOf(node)) {
    const [key, value] = syntax.pairs.includes(entry.type) ? childrenOf(entry) : [undefined, entry];
    const literal = literalOf(value, syntax, depth + 1);
    if (!literal) return undefined;
    if (key) entries.push([{ type: 'key', text: unquoted(key.text) }]);
    entries.push(literal.scalars);
  }
  return { isCollection: true, scalars: entries.flat() };
}

function scalarOf(node: Node, syntax: Syntax): Scalar | undefined {
  if (syntax.constants.includes(node.type)) return { type: 'constant', text: node.text };
  const isNegative = node.type.startsWith('unary') && /^-[\d.]+$/.test(node.text);
  if (isNegative || syntax.numbers.includes(node.type)) return { type: 'number', text: node.text };
  if (!syntax.strings.includes(node.type)) return undefined;
  const isComputed = childrenOf(node).some((part) => /interpolation|substitution/.test(part.type));
  return isComputed ? undefined : { type: 'string', text: unquoted(node.text) };
}

function unquoted(text: string): string {
  return /^[a-z]*#*("""|'''|["'`])(.*)\1#*$/is.exec(text)?.[2] ?? text;
}

/** `0`, `1`, `-1`, an empty string, a constant or a key: what any honest default or guard is made of. */
export function isTrivial({ type, text }: Scalar): boolean {
  if (type === 'number') return [0, 1].includes(Math.abs(Number(text)));
  return type !== 'string' || text === '';
}
