// What a language must say for its code to be mutated. All of a file's mutants are written into it at once, each behind a switch.
import type { Node } from 'web-tree-sitter';
import { lineOf } from '../../diff/edits.ts';

/** One small fault. The range is of the file's text. */
export interface Fault {
  start: number;
  end: number;
  line: number;
  from: string;
  to: string;
  /** From 0, for one that nearly any test would notice, to 3. */
  subtlety: number;
  /** Code for the range that has the fault while the expression `on` is true, and is `inner` otherwise. */
  weave(on: string, inner: string): string;
}

/** How a file asks which mutants are on. Without `runtime`, nothing is asked. */
export interface Wiring {
  /** The folder of the programs in `templates/mutants`. */
  runtime?: string;
  /** Differs from file to file. */
  tag: number;
}

export interface Language {
  /** The table of operators, by type of node. */
  operators: Record<string, ((node: Node) => Fault[]) | undefined>;
  /** Types, imports and logging. Nothing in them is mutated, and a change to them is no change. */
  isIgnored(node: Node): boolean;
  /** A function with no name is part of the code around it. */
  nameOf(fn: Node): string | undefined;
  emptyBody(fn: Node): Fault | undefined;
  /** Expressions for a switch: one that asks the runtime, one that is true, one that is false, and one that crashes. */
  asks(id: number, tag: number): string;
  always: string;
  never: string;
  crash: string;
  /** Where `header` goes. */
  headerAt(root: Node): number;
  header(wiring: Wiring): string;
  footer(wiring: Wiring): string;
}

export const REMOVED = '(removed)';
export const EMPTIED = '(an empty body)';

export function faultAt(node: Node, to: string, subtlety: number, weave: Fault['weave']): Fault {
  return { start: node.startIndex, end: node.endIndex, line: lineOf(node), from: node.text, to, subtlety, weave };
}

/** The text of `outer`, with other text in place of a node inside it. */
export function replaced(outer: Node, inner: Node, text: string): string {
  const whole = outer.text;
  return whole.slice(0, inner.startIndex - outer.startIndex) + text + whole.slice(inner.endIndex - outer.startIndex);
}

/** What a binary operator becomes, and how subtle that is. */
export const SWAPS: Record<string, [to: string, subtlety: number] | undefined> = {
  '<': ['<=', 3],
  '<=': ['<', 3],
  '>': ['>=', 3],
  '>=': ['>', 3],
  '==': ['!=', 0],
  '!=': ['==', 0],
  '+': ['-', 1],
  '-': ['+', 1],
  '*': ['/', 1],
  '/': ['*', 1],
  '%': ['*', 1],
};

const LOGGERS =
  /^((self|this|\w)\.)?_*(console|log|logger|logging|slog|warnings)\.(log|debug|info|warn|warning|error|exception|trace|print)(f|ln)?$|^debug(log)?$/i;

export function isLogging(callee: Node | undefined): boolean {
  return callee !== undefined && callee.endIndex - callee.startIndex < 40 && LOGGERS.test(callee.text);
}

/** The next whole number, for a literal that is a plain one. */
export function nextNumber(text: string): string | undefined {
  return /^(0|[1-9]\d{0,14})$/.test(text) ? String(Number(text) + 1) : undefined;
}

/** Whether the node is in a statement of one of these types, and in no function below that. */
export function isInside(node: Node, types: string[]): boolean {
  for (let above = node.parent; above && !above.type.endsWith('block'); above = above.parent)
    if (types.includes(above.type)) return true;
  return false;
}
