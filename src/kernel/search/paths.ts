// Into a table of states, and back out of it as moves.
import type { Move } from '../language/model.ts';
import type { Machine } from './machine.ts';
import { sameState, type States } from './states.ts';

/** No offset: the parent of a first state. */
export const NONE = -1;

export function addStarts({ starts, out, sort, width }: Machine, states: States): void {
  for (const { state } of starts) {
    out.set([...state, NONE]);
    sort(0);
    states.addAll(out, width + 1);
  }
}

/** Adds the successors of one state, and gives how many there are. */
export function addSuccessors({ out, expand, sort, width }: Machine, states: States, parent: number): number {
  const end = expand(states.entries, parent, 0);
  for (let at = 0; at < end; at += width + 1) {
    sort(at);
    out[at + width] = parent;
  }
  states.addAll(out, end);
  return end / (width + 1);
}

/**
 * Walks from a real first state, each time by a move whose result sorts to the next state on the way.
 * `finder` gives the machine that added the state at an offset.
 */
export function pathTo(offset: number, { entries }: States, finder: (offset: number) => Machine): Move[] {
  const { width } = finder(offset);
  const way: number[] = [];
  for (let at = offset; at !== NONE; at = entries[at + width]!) way.push(at);
  const sortsTo = ({ sort, out }: Machine, at: number, wanted: number): boolean => {
    sort(at);
    return sameState(out, at, entries, wanted, width);
  };
  const root = way.pop()!;
  const start = finder(root).starts.find(({ state }) => {
    finder(root).out.set(state);
    return sortsTo(finder(root), 0, root);
  })!;
  let real = start.state;
  const moves = way.toReversed().map((wanted) => {
    const machine = finder(wanted);
    const end = machine.expand(real, 0, 0);
    for (let at = 0; at < end; at += width + 1) {
      real = machine.out.slice(at, at + width);
      if (sortsTo(machine, at, wanted)) return machine.moves[machine.out[at + width]!]!;
    }
    throw new Error('The search lost its way back to a first state.');
  });
  return [...start.moves, ...moves];
}
