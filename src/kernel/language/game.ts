// Checks a tournament against a kernel.
import { suggest } from '../../config/schema-errors.ts';
import { count } from '../../core/text.ts';
import { earlierSets } from './earlier-sets.ts';
import { checkExpression, type Scope } from './expression.ts';
import { frozenTables } from './frozen-tables.ts';
import { checkLimit, lookUp, mistake } from './mistakes.ts';
import { localsOf, valuesOf, walk } from './model.ts';
import type { Action, Assignment, Expr, Game, HonestMove, Kernel, Snippet, Variable } from './model.ts';
import type { RulesOfPlay, Tournament } from './tournament.ts';
import { BOOL, readDomain } from './types.ts';
import { checkInitial } from './variables.ts';

/** Every actor may make any legal move, and there is no goal. */
export const NO_RULES: RulesOfPlay = { name: '', others: [], watch: new Map(), objectives: new Map() };

export function actorsOf(kernel: Kernel): string[] {
  const everyone = [...kernel.actions.values()].flatMap(({ actor }) => (actor ? valuesOf(actor.domain) : []));
  return [...new Set(everyone.map(String))];
}

/** `used` collects the names that the rules of play depend on. */
export function gameOf(kernel: Kernel, rules: RulesOfPlay, used?: Set<string>): Game {
  const roll = rules.frozen?.sets;
  if (!roll) return gameWith(kernel, rules, kernel.sets, used);
  const read = new Set<string>();
  gameWith(kernel, rules, earlierSets(kernel, roll, read), read);
  return gameWith(kernel, rules, earlierSets(kernel, roll, read), used);
}

/** The same rules with one objective. */
export function aimedAt(rules: RulesOfPlay, objective: string): RulesOfPlay {
  return { ...rules, objectives: new Map([[objective, rules.objectives.get(objective)!]]) };
}

/** The names that one objective, and the play toward it, depend on. */
export function namesUsed(kernel: Kernel, rules: RulesOfPlay, objective: string): Set<string> {
  const used = new Set<string>();
  gameOf(kernel, aimedAt(rules, objective), used);
  return used;
}

function gameWith(kernel: Kernel, rules: RulesOfPlay, sets: Kernel['sets'], used?: Set<string>): Game {
  const actors = actorsOf(kernel);
  const coalition = rules.coalition ? namedActors(rules.coalition, actors) : candidatesOf(rules, actors, sets, used);
  const watches = new Map<string, Variable>();
  const tables = frozenTables(kernel, rules.frozen?.tables);
  const scope: Scope = {
    ...kernel,
    ...rules.frozen,
    state: new Map([...kernel.state, ...tables]),
    sets: new Map(sets).set('Coalition', { kind: 'member', name: 'Coalition', members: coalition }),
    frozen: rules.frozen !== undefined,
    watches,
    used,
    tally: { written: 0, played: 0 },
  };
  const actionOf = (name: Snippet): Action => lookUp(kernel.actions, 'action', name.text, name.at());

  for (const [name, { key, type, init }] of rules.watch) {
    const taken = [scope.state, scope.defines, scope.params, scope.sets].some((names) => names.has(name));
    if (taken || [...kernel.sets.values()].some(({ members }) => members.includes(name)))
      throw mistake(key.at(), `"${name}" is already a name in the kernel.`, 'Give the watch a name of its own.');
    const domain = readDomain(type, new Map([...scope.sets, ...kernel.sets]));
    watches.set(name, { name, per: [], domain, init: [[checkInitial(init, domain, scope)]], where: key.at() });
    checkLimit('cells of state', watches.size, key.at());
  }
  const after = new Map<string, Assignment[]>();
  for (const variable of watches.values()) {
    for (const update of rules.watch.get(variable.name)!.after) {
      const action = actionOf(update.move);
      const value = checkExpression(update.value, variable.domain, { ...scope, hasNext: true }, localsOf(action));
      const assignment = { variable, indexes: [], value, where: update.value.at() };
      after.set(action.name, [...(after.get(action.name) ?? []), assignment]);
    }
  }

  const others = rules.others.map(({ move, when, before }): HonestMove => {
    const action = actionOf(move);
    if (!action.actor) {
      const hint = 'Anyone may make that move already. Give the action a `by`, or remove this entry.';
      throw mistake(move.at(), `\`others\` names ${action.name}, which has no \`by\`.`, hint);
    }
    const waiting = before.map((name) => actionOf(name).name).filter((name) => name !== action.name);
    return { action, when: checkExpression(when, BOOL, scope, localsOf(action)), before: waiting };
  });

  return {
    kernel,
    param: (name) => kernel.params.get(name)!.value,
    sets,
    start: new Map(Object.entries(rules.frozen?.init ?? {})),
    moreStarts: new Map(Object.entries(rules.frozen?.starts ?? {})),
    honest: new Set(actors.filter((actor) => !coalition.includes(actor))),
    others,
    watches: [...tables.values(), ...watches.values()],
    after,
    goals: [...rules.objectives].map(([name, { text, when }]) => ({
      name,
      text,
      when: checkExpression(when, BOOL, scope),
    })),
  };
}

/** The game in which these actors, or else all, cooperate toward the tournament's `must_allow`. The rest never move. */
export function cooperativeGame(kernel: Kernel, tournament: Tournament, by?: Snippet[]): Game {
  const game = gameOf(kernel, { ...tournament, others: [], objectives: tournament.mustAllow });
  return playedBy(withWatchesNeeded(game), by);
}

export function playedBy(game: Game, by: Snippet[] | undefined): Game {
  const actors = actorsOf(game.kernel);
  const movers = by ? namedActors(by, actors) : actors;
  return { ...game, others: [], honest: new Set(actors.filter((actor) => !movers.includes(actor))) };
}

/** A watch that no goal and no honest move depends on would only multiply the states. */
export function withWatchesNeeded(game: Game): Game {
  const needed = new Set<Variable>();
  const updates = [...game.after.values()].flat();
  const follow = (expr: Expr): void =>
    walk(expr, (node) => {
      if (node.op !== 'read' || needed.has(node.variable)) return;
      needed.add(node.variable);
      for (const { variable, value } of updates) if (variable === node.variable) follow(value);
    });
  for (const { when } of [...game.goals, ...game.others]) follow(when);
  return {
    ...game,
    watches: game.watches.filter((watch) => watch.isTable === true || needed.has(watch)),
    after: new Map(
      [...game.after].map(([action, all]) => [action, all.filter(({ variable }) => needed.has(variable))]),
    ),
  };
}

const WHO_ACTS = 'Actors are the members of the sets that actions name in `by`. List them one by one.';

function namedActors(names: Snippet[], actors: string[]): string[] {
  const stranger = names.find(({ text }) => !actors.includes(text));
  if (stranger)
    throw mistake(stranger.at(), `"${stranger.text}" is not an actor.${suggest(stranger.text, actors)}`, WHO_ACTS);
  return actors.filter((actor) => names.some(({ text }) => text === actor));
}

/** Those who may be in a coalition that is not named. */
function candidatesOf({ anyOf }: RulesOfPlay, actors: string[], sets: Kernel['sets'], used?: Set<string>): string[] {
  if (!anyOf) return actors;
  const { size, of, where } = anyOf;
  if (of) used?.add(of.text);
  const members = of ? lookUp(sets, 'set', of.text, of.at()).members : actors;
  const candidates = actors.filter((actor) => members.includes(actor));
  if (candidates.length >= size) return candidates;
  const holder = of ? of.text : 'the kernel';
  throw mistake(where, `there is no coalition of ${size}: ${holder} has ${count(candidates.length, 'actor')}.`);
}
