// Finds the actors whom nothing tells apart.
//
// Exchanging two of them must map every legal move to a legal move and keep every goal's truth. The initial state
// plays no part in that: it is searched as its sorted twin, and paths are mapped back from the real one.
import { listed } from '../../core/text.ts';
import { actorsOf } from '../language/game.ts';
import { cellName, combinations, localsOf, walk } from '../language/model.ts';
import type { Clause, Domain, Expr, Game, Local, Value, Variable } from '../language/model.ts';
import { firstValues } from '../referee/starts.ts';

export interface Symmetry {
  /** Groups of two or more actors. Sorting each group's rows gives one state for all that differ only by their names. */
  groups: string[][];
  /** Why others, who are alike in all else, are in no group. Each goes on from "Symmetry is off". */
  obstacles: string[];
}

/** What holds in each of these games, which are on one kernel. */
export function symmetryOf(games: Game[]): Symmetry {
  const variables = variablesOf(games);
  const { named, unlike } = differencesIn(games);
  const tables = variables.filter(({ isTable }) => isTable);
  const alike = split(unlike, games, tables);
  const obstacles = alike.flatMap((group) => {
    const singled = group.length > 1 ? group.filter((actor) => named.has(actor)) : [];
    return [...new Set(singled.map((actor) => named.get(actor)))].map(
      (why) => `for ${listed(singled.filter((actor) => named.get(actor) === why))}: ${why}`,
    );
  });
  const groups: string[][] = [];
  const unnamed = alike.map((group) => group.filter((actor) => !named.has(actor))).filter(({ length }) => length > 1);
  for (const group of unnamed.toSorted((a, b) => b.length - a.length)) {
    const actors = [...groups.flat(), ...group];
    // A cell that relates two such actors, as `delegate[a] == b` or `trusts[a][b]` does, belongs to no one row.
    const relation = variables.find(
      ({ per, domain }) => [...per, domain].filter((part) => holdsAny(part, actors)).length > 1,
    );
    if (relation) obstacles.push(`for ${listed(group)}: ${relation.name} relates one actor to another`);
    else groups.push(group);
  }
  return { groups, obstacles };
}

/** All the actors, in kinds. Exchanging two of one kind changes nothing in these games, not even where they start. */
export function kindsOfActor(games: Game[], apart: string[]): string[][] {
  const { named, unlike } = differencesIn(games);
  const isAlone = (actor: string): boolean => named.has(actor) || apart.includes(actor);
  const groups = unlike.flatMap((group) => [
    ...group.filter(isAlone).map((actor) => [actor]),
    group.filter((actor) => !isAlone(actor)),
  ]);
  return split(groups, games, variablesOf(games));
}

function variablesOf(games: Game[]): Variable[] {
  return [...new Set(games.flatMap(({ kernel, watches }) => [...kernel.state.values(), ...watches]))];
}

/** Whom the games single out, and all the actors, grouped by the sides that they are on and the sets that they are in. */
function differencesIn(games: Game[]): { named: Map<Value, string>; unlike: string[][] } {
  const all = games.map(distinctions);
  const domains = all.flatMap((one) => one.domains);
  const groups = new Map<string, string[]>();
  for (const actor of actorsOf(games[0]!.kernel)) {
    const traits = [
      ...games.map(({ honest }) => honest.has(actor)),
      ...domains.map((domain) => holdsAny(domain, [actor])),
    ];
    groups.set(traits.join(), [...(groups.get(traits.join()) ?? []), actor]);
  }
  return { named: new Map(all.flatMap(({ named }) => [...named])), unlike: [...groups.values()] };
}

/** Keeps two actors together only where exchanging them leaves the first values of these variables as they are. */
function split(groups: string[][], games: Game[], variables: Variable[]): string[][] {
  if (variables.length === 0) return groups;
  const first = new Map(games.flatMap((game) => [...firstValues(game)]));
  const cells = variables.flatMap((variable) => combinations(variable.per).map((indexes) => ({ variable, indexes })));
  const exchangeable = (a: string, b: string): boolean => {
    const exchanged = (value: Value): Value => (value === a ? b : value === b ? a : value);
    return cells.every(({ variable, indexes }) => {
      const twin = first.get(cellName(variable, indexes.map(exchanged)))!;
      return first.get(cellName(variable, indexes))!.every((value) => twin.includes(exchanged(value)));
    });
  };
  return groups.flatMap((group) => {
    const parts: string[][] = [];
    for (const actor of group) {
      const part = parts.find(([other]) => exchangeable(actor, other!));
      if (part) part.push(actor);
      else parts.push([actor]);
    }
    return parts;
  });
}

export function holdsAny(domain: Domain, actors: string[]): boolean {
  return domain.kind === 'member' && actors.some((actor) => domain.members.includes(actor));
}

/** The values that the game singles out, each with how, and every set that it draws a line around. */
function distinctions(game: Game): { named: Map<Value, string>; domains: Domain[] } {
  const named = new Map<Value, string>();
  const domains = new Set(variablesOf([game]).flatMap(({ per, domain }) => [...per, domain]));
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
        for (const member of local.domain.members)
          named.set(member, `the order of a \`for\` in ${action.name} decides which value a cell gets`);
      }
    }
  }
  for (const expr of [...exprs, ...assignments.flatMap(({ indexes, value }) => [...indexes, value])]) {
    walk(expr, (node) => {
      if (node.op === 'value') named.set(node.value, 'an expression has the name');
      if (node.op === 'param') named.set(game.param(node.name), `the parameter ${node.name} has the name`);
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
