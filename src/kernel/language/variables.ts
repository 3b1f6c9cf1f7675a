import { suggest } from '../../config/schema-errors.ts';
import { checkExpression, type Scope } from './expression.ts';
import { mistake } from './mistakes.ts';
import { combinations, contains, valuesOf, walk } from './model.ts';
import type { Domain, Expr, Snippet, Value } from './model.ts';
import type { Init } from './schema.ts';

/** An expression that reads no state, such as an `init`. */
export function checkInitial(snippet: Snippet, domain: Domain, scope: Scope): Expr {
  const expr = checkExpression(snippet, domain, scope);
  walk(expr, (node) => {
    if (node.op === 'read')
      throw mistake(snippet.at(), `this cannot depend on the state, but reads ${node.variable.name}.`);
  });
  const value = literalOf(expr);
  if (value !== undefined && !contains(domain, value))
    throw mistake(snippet.at(), `${value} is outside the range ${domain.name}.`);
  return expr;
}

export function literalOf(expr: Expr): Value | undefined {
  if (expr.op === 'value') return expr.value;
  if (expr.op !== '-') return undefined;
  const [left, right] = expr.args.map(literalOf);
  return typeof left === 'number' && typeof right === 'number' ? left - right : undefined;
}

/** The first value of each cell. A map is keyed by one of the `per` sets, and may hold maps keyed by another. */
export function checkInit(
  init: Init,
  { per, domain }: { per: Domain[]; domain: Domain },
  scope: Scope,
  snippetAt: (path: string[], text: string) => Snippet,
): Expr[] {
  const choice = (given: Init, path: string[], free: number[]): ((indexes: Value[]) => Expr) => {
    if (typeof given !== 'object') {
      const expr = checkInitial(snippetAt(path, String(given)), domain, scope);
      return () => expr;
    }
    const where = snippetAt(path, '').at();
    const keys = Object.keys(given);
    const namesAt = (position: number): string[] => valuesOf(per[position]!).map(String);
    const position = free.find((at) => keys.every((key) => namesAt(at).includes(key))) ?? free[0];
    if (position === undefined) throw mistake(where, 'init can be a map only by a set that `per` names.');
    const names = namesAt(position);
    const stray = keys.find((key) => !names.includes(key));
    if (stray) throw mistake(where, `"${stray}" is not in ${per[position]!.name}.${suggest(stray, names)}`);
    const missing = names.filter((key) => !keys.includes(key));
    if (missing.length > 0) throw mistake(where, `init gives no value for ${missing.join(', ')}.`);
    const rest = free.filter((at) => at !== position);
    const branches = new Map(keys.map((key) => [key, choice(given[key]!, [...path, key], rest)]));
    return (indexes) => branches.get(String(indexes[position]))!(indexes);
  };
  return combinations(per).map(choice(init, [], [...per.keys()]));
}
