// Finds the actors whom nothing tells apart.
//
// Exchanging two of them must map every legal move to a legal move and keep every goal's truth. The initial state
// plays no part in that: it is searched as its sorted twin, and paths are mapped back from the real one.
import { actorsOf } from '../language/game.ts';
import { localsOf, walk } from '../language/model.ts';
import type { Clause, Domain, Expr, Game, Local, Value, Variable } from '../language/model.ts';

/** Groups of two or more actors. Sorting each group's rows gives one state for all that differ only by their names. */
export function interchangeable(game: Game): string[][] {
  const variables = [...game.kernel.state.values(), ...game.watches];
  const { named, domains } = distinctions(game, variables);
  const groups = new Map<string, string[]>();
  for (const actor of actorsOf(game.kernel).filter((name) => !named.has(name))) {
    const traits = [game.honest.has(actor), ...domains.map((domain) => holdsAny(domain, [actor]))].join();
    groups.set(traits, [...(groups.get(traits) ?? []), actor]);
  }
  const sortable: string[][] = [];
  for (const group of [...groups.values()].toSorted((a, b) => b.length - a.length)) {
    const actors = [...sortable.flat(), ...group];
    // A cell that relates two such actors, as `delegate[a] == b` or `trusts[a][b]` does, belongs to no one row.
    const relates = ({ per, domain }: Variable): boolean =>
      [...per, domain].filter((part) => holdsAny(part, actors)).length > 1;
    if (group.length > 1 && !variables.some(relates)) sortable.push(group);
  }
  return sortable;
}

export function holdsAny(domain: Domain, actors: string[]): boolean {
  return domain.kind === 'member' && actors.some((actor) => domain.members.includes(actor));
}

/** The values that the game singles out, and every set that it draws a line around. */
function distinctions(game: Game, variables: Variable[]): { named: Set<Value>; domains: Domain[] } {
  const named = new Set<Value>();
  const domains = new Set(variables.flatMap(({ per, domain }) => [...per, domain]));
  const exprs = [...game.goals, ...game.others].map(({ when }) => when);
  const assignments = [...game.after.values()].flat();
  for (const action of game.kernel.actions.values()) {
    exprs.push(action.when, ...action.articles.map(({ require }) => require));
    for (const { domain } of localsOf(action)) domains.add(domain);
    for (const clause of action.clauses) {
      exprs.push(clause.when);
      assignments.push(...clause.assignments);
      for (const local of clause.each) {
        domains.add(local.domain);
        if (local.domain.kind !== 'member' || !orderMatters(clause, local)) continue;
        for (const member of local.domain.members) named.add(member);
      }
    }
  }
  for (const expr of [...exprs, ...assignments.flatMap(({ indexes, value }) => [...indexes, value])]) {
    walk(expr, (node) => {
      if (node.op === 'value') named.add(node.value);
      if (node.op === 'in') domains.add(node.domain);
      if ('local' in node) domains.add(node.local.domain);
    });
  }
  return { named, domains: [...domains] };
}

/** Whether two turns of a `for` could give one cell different values, so that the set's last member wins. */
function orderMatters({ each, assignments }: Clause, local: Local): boolean {
  const varies = (expr: Expr): boolean => (expr.op === 'local' && each.includes(expr.local)) || expr.args.some(varies);
  const isLocal = (index: Expr | undefined): boolean => index?.op === 'local' && index.local === local;
  return assignments.some(({ variable, value }) => {
    const rivals = assignments.filter((other) => other.variable === variable);
    const apart = variable.per.some((_, at) => rivals.every(({ indexes }) => isLocal(indexes[at])));
    return !apart && (rivals.length > 1 || varies(value));
  });
}
