// The states that a game may start in.
import { cellName, combinations, contains, START, type Game, type Move, type Value } from '../language/model.ts';
import { evaluate, type State } from './evaluate.ts';
import { during } from './faults.ts';
import { inRange, type Ruling } from './rulings.ts';

/** By cell, each value that it may start with. */
export function firstValues(game: Game): Map<string, Value[]> {
  return during([], () => evaluateFirst(game));
}

function evaluateFirst(game: Game): Map<string, Value[]> {
  const state = new Map<string, Value>();
  const choices = new Map<string, Value[]>();
  for (const variable of [...game.kernel.state.values(), ...game.watches]) {
    for (const [at, indexes] of combinations(variable.per).entries()) {
      const cell = cellName(variable, indexes);
      const given = game.start.get(cell);
      const fits = given !== undefined && contains(variable.domain, given);
      const values = variable.init[at]!.map((expr, position) =>
        fits && position === 0 ? given : evaluate(expr, { game, state, bindings: new Map() }),
      );
      for (const value of values) inRange(cell, value, { variable, where: variable.where });
      state.set(cell, values[0]!);
      const more = (game.moreStarts.get(cell) ?? []).filter((value) => contains(variable.domain, value));
      choices.set(cell, [...new Set([...values, ...more])]);
    }
  }
  return choices;
}

/** Where play starts unless a path says otherwise: each cell has the first of its values. */
export function initialState(game: Game): State {
  return new Map([...firstValues(game)].map(([cell, [value]]) => [cell, value!]));
}

/** Each first state, as the cells in which it differs from the initial state. That one comes first. */
export function firstStates(game: Game): Record<string, Value>[] {
  return [...firstValues(game)].reduce<Record<string, Value>[]>(
    (starts, [cell, [, ...others]]) => [
      ...starts,
      ...others.flatMap((value) => starts.map((start) => ({ ...start, [cell]: value }))),
    ],
    [{}],
  );
}

/** What a path must begin with to leave from this first state. */
export function movesToStart(args: Record<string, Value>): Move[] {
  return Object.keys(args).length > 0 ? [{ action: START, args }] : [];
}

export function ruleOnStart(game: Game, { args = {} }: Move): Ruling {
  const allowed = firstValues(game);
  const stray = Object.entries(args).find(([cell, value]) => !allowed.get(cell)?.includes(value));
  if (stray) return { kind: 'impossible', reason: `${stray[0]} cannot start as ${JSON.stringify(stray[1])}` };
  return { kind: 'legal', next: new Map([...initialState(game), ...Object.entries(args)]) };
}

/** The cells in which this game does not start where its kernel does. */
export function otherStart(game: Game): [string, Value][] {
  if (game.start.size === 0) return [];
  const own = initialState({ ...game, start: new Map() });
  return [...initialState(game)].filter(([cell, value]) => own.get(cell) !== value);
}

/** By cell, the first values that this game has and its kernel lacks. */
export function addedStarts(game: Game): [string, Value[]][] {
  if (game.moreStarts.size === 0) return [];
  const own = firstValues({ ...game, moreStarts: new Map() });
  return [...firstValues(game)].flatMap(([cell, values]): [string, Value[]][] => {
    const added = values.filter((value) => !own.get(cell)!.includes(value));
    return added.length > 0 ? [[cell, added]] : [];
  });
}
