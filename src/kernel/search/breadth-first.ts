import { count } from '../../core/text.ts';
import type { Game, Move } from '../language/model.ts';
import type { Budget } from '../language/tournament.ts';
import { throwFaultAfter } from '../referee/play.ts';
import { BATCH, type Machine } from './machine.ts';
import type { Pace } from './pace.ts';
import { addStarts, NONE, pathTo } from './paths.ts';
import { FaultMet } from './runtime.ts';
import { OutOfMemory, sameState, type States } from './states.ts';

export interface Survey {
  states: number;
  transitions: number;
  /** Why it ended: enough goals were reached, no state was left, or that much ran out. */
  end: 'reached' | 'exhausted' | 'states' | 'seconds' | 'memory';
  /** Every state that is this many moves from a first state was tested. */
  depth: number;
  /** By goal. */
  paths: (Move[] | undefined)[];
  /** The way to the first state in which waiting leaves nothing to do. */
  stalled?: Move[];
}

/** Offsets in the list of states. */
interface Frontier {
  /** The next state to expand. */
  head: number;
  /** Where the states at this distance from the start end. */
  levelEnd: number;
  /** The next state to test against the goals. */
  tested: number;
  /** By goal: the first state that reaches it, or -1. */
  found: number[];
  reached: number;
  stalled: number;
  transitions: number;
}

/** It ends once it has reached `enough` goals. */
export async function breadthFirst(
  game: Game,
  machine: Machine,
  states: States,
  budget: Budget,
  enough: number,
  pace: Pace,
): Promise<Survey> {
  const { out } = machine;
  const found = machine.goals.map(() => NONE);
  const at: Frontier = { head: 0, levelEnd: 0, tested: 0, found, reached: 0, stalled: NONE, transitions: 0 };
  let [depth, tested] = [0, 0];

  const explore = async (): Promise<Survey['end']> => {
    addStarts(machine, states);
    for (;;) {
      testGoals(machine, states, at);
      if (at.head === at.levelEnd) tested = depth;
      if (at.reached > 0 && at.reached >= enough) return 'reached';
      if (states.count > budget.states) return 'states';
      if (at.head === states.end) return 'exhausted';
      if (at.head === at.levelEnd) [at.levelEnd, depth] = [states.end, depth + 1];
      if (pace.due()) {
        await pace.pause(`${count(states.count, 'state')}, ${count(depth, 'move')} deep`);
        if (pace.expired()) return 'seconds';
      }
      states.addAll(out, expandBatch(machine, states.entries, at));
    }
  };
  const end = await explore().catch((error: unknown) => {
    if (error instanceof OutOfMemory) return 'memory' as const;
    if (!(error instanceof FaultMet)) throw error;
    const pending = game.goals.filter((_, goal) => found[goal] === NONE);
    const faulty = at.tested < states.end ? at.tested : at.head;
    return throwFaultAfter(
      { ...game, goals: pending },
      pathTo(faulty, states, () => machine),
    );
  });
  const path = (offset: number): Move[] | undefined =>
    offset === NONE ? undefined : pathTo(offset, states, () => machine);
  return {
    states: states.count,
    transitions: at.transitions,
    end,
    depth: tested,
    paths: found.map(path),
    stalled: path(at.stalled),
  };
}

function testGoals({ goals, width }: Machine, { entries, end }: States, at: Frontier): void {
  if (goals.length === 0) at.tested = end;
  for (; at.tested < end; at.tested += width + 1) {
    for (let goal = 0; goal < goals.length; goal++) {
      if (at.found[goal] !== NONE || !goals[goal]!(entries, at.tested)) continue;
      at.found[goal] = at.tested;
      at.reached++;
    }
  }
}

/** Fills `out` with sorted successors of the next few states, each with its parent, and gives where they end. */
function expandBatch(machine: Machine, entries: Int32Array, at: Frontier): number {
  const { width, out, expand, sort, waited, shared } = machine;
  const stride = width + 1;
  const sorts = machine.groups.length > 0;
  const stop = Math.min(at.levelEnd, at.head + BATCH * stride);
  let filled = 0;
  let made = 0;
  shared[0] = 0;
  for (; at.head < stop && filled < BATCH * stride; at.head += stride) {
    const parent = at.head;
    const start = filled;
    const end = expand(entries, parent, start);
    for (let next = start; next < end; next += stride) {
      made++;
      if (sameState(out, next, entries, parent, width)) continue;
      if (next !== filled) for (let word = 0; word < width; word++) out[filled + word] = out[next + word]!;
      if (sorts) sort(filled);
      out[filled + width] = parent;
      filled += stride;
    }
    if (filled === start && waited[0] === 1 && at.stalled === NONE) at.stalled = parent;
  }
  at.transitions += made + shared[0];
  return filled;
}
