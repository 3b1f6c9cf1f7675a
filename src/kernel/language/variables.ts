import { suggest, type KeyPath } from '../../config/schema-errors.ts';
import { checkExpression, type Scope } from './expression.ts';
import { mistake } from './mistakes.ts';
import { combinations, contains, valuesOf, walk } from './model.ts';
import type { Domain, Expr, Snippet, Value } from './model.ts';
import type { Init } from './schema.ts';

/** An expression that reads no state, such as an `init`. */
export function checkInitial(snippet: Snippet, domain: Domain, scope: Scope): Expr {
  const expr = checkExpression(snippet, domain, scope);
  walk(expr, (node) => {
    if (node.op === 'read' && !node.variable.isTable)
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

/** The first values of each cell. A map is keyed by one of the `per` sets, and may hold maps keyed by another. */
export function checkInit(
  init: Init,
  { key, per, domain }: { key: string; per: Domain[]; domain: Domain },
  scope: Scope,
  snippetAt: (path: KeyPath, text: string) => Snippet,
): Expr[][] {
  const choice = (given: Init, path: string[], free: number[]): ((indexes: Value[]) => Expr[]) => {
    if (typeof given !== 'object' || Array.isArray(given)) {
      if (Array.isArray(given) && new Set(given).size < given.length)
        throw mistake(
          snippetAt(path, '').at(),
          'this list has a value twice.',
          'A list gives the values that each cell may start with. For one value for each member, write a map.',
        );
      const snippets = Array.isArray(given)
        ? given.map((one, at) => snippetAt([...path, at], String(one)))
        : [snippetAt(path, String(given))];
      const exprs = snippets.map((snippet) => checkInitial(snippet, domain, scope));
      return () => exprs;
    }
    const where = snippetAt(path, '').at();
    const keys = Object.keys(given);
    const namesAt = (position: number): string[] => valuesOf(per[position]!).map(String);
    const position = free.find((at) => keys.every((one) => namesAt(at).includes(one))) ?? free[0];
    if (position === undefined) throw mistake(where, `${key} can be a map only by a set that \`per\` names.`);
    const names = namesAt(position);
    const stray = keys.find((one) => !names.includes(one));
    if (stray) throw mistake(where, `"${stray}" is not in ${per[position]!.name}.${suggest(stray, names)}`);
    const missing = names.filter((one) => !keys.includes(one));
    if (missing.length > 0) throw mistake(where, `${key} gives no value for ${missing.join(', ')}.`);
    const rest = free.filter((at) => at !== position);
    const branches = new Map(keys.map((one) => [one, choice(given[one]!, [...path, one], rest)]));
    return (indexes) => branches.get(String(indexes[position]))!(indexes);
  };
  return combinations(per).map(choice(init, [], [...per.keys()]));
}
