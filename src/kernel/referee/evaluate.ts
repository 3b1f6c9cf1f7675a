// The meaning of an expression, written as plainly as it can be. The search shares none of this.
import { cellName, contains, valuesOf } from '../language/model.ts';
import type { Arithmetic, Bindings, Expr, Game, Quantifier, Value, Variable } from '../language/model.ts';

/** Cell name to value, watches included. */
export type State = ReadonlyMap<string, Value>;

export interface Situation {
  game: Pick<Game, 'param'>;
  state: State;
  bindings: Bindings;
  /** The state after the move, for a watch. */
  next?: State;
}

/** A mistake in a kernel that shows only in play, such as a value that leaves its range. */
export class Fault extends Error {}

export function evaluate(expr: Expr, now: Situation): Value {
  const value = (at: number): Value => evaluate(expr.args[at]!, now);
  const number = (at: number): number => Number(value(at));
  switch (expr.op) {
    case 'value':
      return expr.value;
    case 'param':
      return now.game.param(expr.name);
    case 'local':
      return now.bindings.get(expr.local)!;
    case 'read':
      return (expr.next ? now.next! : now.state).get(cellAt(expr.variable, expr.args, now, expr.where))!;
    case '!':
      return !value(0);
    case '&&':
      return value(0) && value(1);
    case '||':
      return value(0) || value(1);
    case '?:':
      return value(0) ? value(1) : value(2);
    case '==':
      return value(0) === value(1);
    case '!=':
      return value(0) !== value(1);
    case '<':
      return number(0) < number(1);
    case '<=':
      return number(0) <= number(1);
    case '>':
      return number(0) > number(1);
    case '>=':
      return number(0) >= number(1);
    case 'min':
    case 'max':
      return Math[expr.op](number(0), number(1));
    case 'in':
      return contains(expr.domain, value(0));
    case '+':
    case '-':
    case '*':
    case '/':
    case '%':
      return calculate(expr.op, BigInt(number(0)), BigInt(number(1)), expr.where);
    case 'all':
    case 'exists':
    case 'count':
    case 'sum': {
      // Every member is visited, so that the order of a set cannot decide whether a fault is met.
      const values = valuesOf(expr.local.domain).map((member) =>
        evaluate(expr.args[0], { ...now, bindings: new Map(now.bindings).set(expr.local, member) }),
      );
      return gather(expr.op, values, expr.where);
    }
  }
}

export function cellAt(variable: Variable, indexes: Expr[], now: Situation, where: string): string {
  const values = indexes.map((index) => evaluate(index, now));
  const name = cellName(variable, values);
  const outside = variable.per.find((domain, at) => !contains(domain, values[at]!));
  if (outside) throw new Fault(`${where}: there is no ${name}: the index is outside ${outside.name}.`);
  return name;
}

/** As in CEL, division rounds toward zero and a remainder has the sign of the dividend. */
function calculate(op: Arithmetic, a: bigint, b: bigint, where: string): number {
  if ((op === '/' || op === '%') && b === 0n) throw new Fault(`${where}: division by zero.`);
  const result = op === '+' ? a + b : op === '-' ? a - b : op === '*' ? a * b : op === '/' ? a / b : a % b;
  return exact(Number(result), where);
}

function gather(op: Quantifier, values: Value[], where: string): Value {
  if (op === 'all') return values.every(Boolean);
  if (op === 'exists') return values.some(Boolean);
  const numbers = values.map(Number);
  exact(
    numbers.reduce((total, term) => total + Math.abs(term), 0),
    where,
  );
  return numbers.reduce((total, term) => total + term, 0);
}

function exact(result: number, where: string): number {
  if (!Number.isSafeInteger(result)) throw new Fault(`${where}: overflow: whole numbers have a limit of 2^53 - 1.`);
  return result;
}
