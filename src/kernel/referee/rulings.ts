// Whether one move may be made, and what it does.
import { contains, everyBinding, isHonest, localsOf, moveOf } from '../language/model.ts';
import type { Action, Assignment, Bindings, Game, HonestMove, Local, Move, Value } from '../language/model.ts';
import { cellAt, evaluate, Fault, type Situation, type State } from './evaluate.ts';

export type Ruling =
  | { kind: 'legal'; next: State }
  /** It does not fit the kernel, its `when` fails, or no honest player would make it. */
  | { kind: 'impossible'; reason: string }
  | { kind: 'refused'; article: string; honest: boolean }
  | { kind: 'waits'; awaited: Move[] };

/** A move that an alert honest player wants to make, and the article that stops it, if one does. */
export interface Intent {
  move: Move;
  article?: string;
}

export function goalsReached(game: Game, state: State): string[] {
  return game.goals.filter(({ when }) => evaluate(when, { game, state, bindings: new Map() })).map(({ name }) => name);
}

export function everyMove(game: Game): Move[] {
  return [...game.kernel.actions.values()].flatMap((action) =>
    everyBinding(localsOf(action)).map((bindings) => moveOf(action, bindings)),
  );
}

export function rule(game: Game, state: State, move: Move): Ruling {
  const action = game.kernel.actions.get(move.action);
  if (!action) return { kind: 'impossible', reason: `the kernel has no action ${move.action}` };
  const bindings = bind(action, move);
  if (typeof bindings === 'string') return { kind: 'impossible', reason: bindings };
  const now = { game, state, bindings };
  if (!evaluate(action.when, now)) return { kind: 'impossible', reason: 'its `when` does not hold' };
  const honest = isHonest(game, action, bindings);
  if (honest && !game.others.some((entry) => entry.action === action && evaluate(entry.when, now)))
    return { kind: 'impossible', reason: `${move.actor} is not in the coalition, and \`others\` has no such move` };
  const article = refusingArticle(action, now);
  if (article !== undefined) return { kind: 'refused', article, honest };
  const awaited = intents(game, state, action.name).filter((intent) => intent.article === undefined);
  if (awaited.length > 0) return { kind: 'waits', awaited: awaited.map((intent) => intent.move) };
  const next = effect(action, now);
  const watched = (game.after.get(action.name) ?? []).map((assignment) => ({ assignment, now: { ...now, next } }));
  return { kind: 'legal', next: assign(next, watched) };
}

/** What honest players want to do before an action. A move that would change nothing is left out. */
export function intents(game: Game, state: State, before: string): Intent[] {
  const wanted = ({ action, when }: HonestMove): Intent[] =>
    everyBinding(localsOf(action)).flatMap((bindings): Intent[] => {
      const now = { game, state, bindings };
      if (!isHonest(game, action, bindings) || !evaluate(action.when, now) || !evaluate(when, now)) return [];
      const article = refusingArticle(action, now);
      const idle = article === undefined && changes(state, effect(action, now)).length === 0;
      return idle ? [] : [{ move: moveOf(action, bindings), article }];
    });
  return game.others.filter((entry) => entry.before.includes(before)).flatMap(wanted);
}

/** `treasury: 3 → 2`, for each cell that differs. */
export function changes(before: State, after: State): string[] {
  return [...after]
    .filter(([cell, value]) => before.get(cell) !== value)
    .map(([cell, value]) => `${cell}: ${before.get(cell)} → ${value}`);
}

/** The move's actor and arguments, or what is wrong with them. */
function bind(action: Action, move: Move): Bindings | string {
  const given = new Map(Object.entries(move.args ?? {}));
  const stray = [...given.keys()].find((name) => !action.args.some((arg) => arg.name === name));
  if (stray !== undefined) return `${action.name} has no argument ${stray}`;
  const values: [Local, Value | undefined][] = action.args.map((arg) => [arg, given.get(arg.name) ?? arg.default]);
  if (action.actor) values.unshift([action.actor, move.actor]);
  const bindings = new Map<Local, Value>();
  for (const [local, value] of values) {
    if (value === undefined) return `${action.name} needs its ${local.name}`;
    if (!contains(local.domain, value))
      return `its ${local.name}, ${JSON.stringify(value)}, is not in ${local.domain.name}`;
    bindings.set(local, value);
  }
  return bindings;
}

function refusingArticle(action: Action, now: Situation): string | undefined {
  return action.articles.find(({ require }) => !evaluate(require, now))?.article;
}

function effect(action: Action, now: Situation): State {
  const due = action.clauses.flatMap(({ each, when, assignments }) =>
    everyBinding(each, now.bindings)
      .map((bindings) => ({ ...now, bindings }))
      .filter((inner) => evaluate(when, inner))
      .flatMap((inner) => assignments.map((assignment) => ({ assignment, now: inner }))),
  );
  return assign(now.state, due);
}

/** The last assignment to a cell counts, and only that one has to be in range. */
function assign(state: State, due: { assignment: Assignment; now: Situation }[]): State {
  const last = new Map<string, [Value, Assignment]>();
  for (const { assignment, now } of due) {
    const cell = cellAt(assignment.variable, assignment.indexes, now, assignment.where);
    last.set(cell, [evaluate(assignment.value, now), assignment]);
  }
  const next = new Map(state);
  for (const [cell, [value, assignment]] of last) next.set(cell, inRange(cell, value, assignment));
  return next;
}

export function inRange(
  cell: string,
  value: Value,
  { variable, where }: Pick<Assignment, 'variable' | 'where'>,
): Value {
  if (contains(variable.domain, value)) return value;
  throw new Fault(`${where}: ${cell} would be ${value}, which is outside its range ${variable.domain.name}.`);
}
