// A game's states by the referee alone, which shares nothing with the search.
import type { Game } from '../../src/kernel/language/model.ts';
import { Fault, type State } from '../../src/kernel/referee/evaluate.ts';
import { everyMove, rule } from '../../src/kernel/referee/rulings.ts';
import { firstValues } from '../../src/kernel/referee/starts.ts';

export const keyOf = (state: State) => [...state.values()].join();

function everyStart(game: Game) {
  let states: State[] = [new Map()];
  for (const [cell, values] of firstValues(game))
    states = states.flatMap((state) => values.map((value) => new Map(state).set(cell, value)));
  return states;
}

/** In breadth-first order. Nothing where play meets a fault, or there are too many. */
export function explored(game: Game, from = everyStart(game), limit = 150) {
  const moves = everyMove(game);
  const nodes = new Map(from.map((state) => [keyOf(state), { state, depth: 0, next: [] as string[] }]));
  try {
    for (const { state, depth, next } of nodes.values()) {
      for (const ruling of moves.map((move) => rule(game, state, move))) {
        if (ruling.kind !== 'legal') continue;
        next.push(keyOf(ruling.next));
        if (!nodes.has(next.at(-1)!)) nodes.set(next.at(-1)!, { state: ruling.next, depth: depth + 1, next: [] });
      }
      if (nodes.size > limit) return undefined;
    }
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
  return nodes;
}
