// Builds a checked expression from its parts, keeping count of how large and how deep it has grown.
import { mistake } from './mistakes.ts';
import { constant, type Expr, type Local, type Relation } from './model.ts';
import { BOOL, INT, type Type } from './types.ts';

export interface Checked {
  expr: Expr;
  type: Type;
  size: number;
  depth: number;
}

export const leaf = (expr: Expr, type: Type): Checked => ({ expr, type, size: 1, depth: 1 });
export const localLeaf = (local: Local): Checked => leaf({ op: 'local', local, args: [] }, local.domain);

export function branch(expr: Expr, type: Type, parts: Checked[], times = 1): Checked {
  const size = 1 + times * parts.reduce((total, part) => total + part.size, 0);
  return { expr, type, size, depth: 1 + Math.max(0, ...parts.map((part) => part.depth)) };
}

export function pair(op: Relation | '&&' | '||' | 'min' | 'max', a: Checked, b: Checked, type: Type): Checked {
  return branch({ op, args: [a.expr, b.expr] }, type, [a, b]);
}

export function literal(value: unknown, where: string): Checked {
  if (typeof value === 'boolean') return leaf(constant(value), BOOL);
  if (typeof value !== 'bigint') {
    const hint = typeof value === 'string' ? "Write a set's member as a bare name, with no quotes." : undefined;
    throw mistake(where, 'a value must be a whole number, true, false or a member of a set.', hint);
  }
  if (!Number.isSafeInteger(Number(value))) throw mistake(where, 'whole numbers have a limit of 2^53 - 1.');
  return leaf(constant(Number(value)), INT);
}
