// Past the budget: seeded walks, which can find a path but never rule one out.
import { Random } from '../../core/random.ts';
import { count } from '../../core/text.ts';
import type { Game, Move } from '../language/model.ts';
import { throwFaultAfter } from '../referee/play.ts';
import type { Machine } from './machine.ts';
import type { Pace } from './pace.ts';
import { FaultMet } from './runtime.ts';

/** A count, not a time, so that one seed gives one result unless the clock cuts it short. */
const STEPS = 2_000_000;
const LENGTHS = [16, 64, 256, 1024, 8192];
const WEIGHTS = [1, 1, 30, 1000];

/** Fills the gaps in `paths` that it can. */
export async function randomPlay(
  game: Game,
  machine: Machine,
  paths: (Move[] | undefined)[],
  seed: number,
  pace: Pace,
): Promise<void> {
  const random = new Random(seed);
  const pending = new Set([...paths.keys()].filter((goal) => !paths[goal]));
  for (let steps = 0; steps < STEPS && pending.size > 0 && !pace.expired();) {
    if (pace.due()) await pace.pause(`random play, ${count(steps, 'move')}`);
    // Each walk favours some actions, or some moves, over others. Even odds would seldom get far in any direction.
    const byAction = new Map([...game.kernel.actions.keys()].map((name) => [name, random.pick(WEIGHTS)]));
    const weights = random.chance(0.5)
      ? machine.moves.map(() => random.pick(WEIGHTS))
      : machine.moves.map(({ action }) => byAction.get(action)!);
    const length = random.pick(LENGTHS);
    const choose = (end: number, made: number): number | undefined =>
      made < length && (made % 64 > 0 || !pace.expired())
        ? weighted(machine, end, weights, random.fraction())
        : undefined;
    const start = machine.starts.length > 1 ? random.pick(machine.starts) : machine.starts[0]!;
    const { taken, reached } = walk(game, machine, start, [...pending], choose);
    steps += taken.length + 1;
    if (reached === undefined) continue;
    paths[reached] = await shrink(
      game,
      machine,
      reached,
      [...start.moves, ...taken.map((id) => machine.moves[id]!)],
      pace,
    );
    pending.delete(reached);
  }
}

/** `choose` gives the offset in `out` of the successor to take, or nothing to stop. */
function walk(
  game: Game,
  machine: Machine,
  start: Machine['starts'][number],
  goals: number[],
  choose: (end: number, made: number) => number | undefined,
): { taken: number[]; reached?: number } {
  const { width, out } = machine;
  const state = start.state.slice();
  const taken: number[] = [];
  try {
    for (;;) {
      const reached = goals.find((goal) => machine.goals[goal]!(state, 0));
      const at = reached === undefined ? choose(machine.expand(state, 0, 0), taken.length) : undefined;
      if (at === undefined) return { taken, reached };
      for (let word = 0; word < width; word++) state[word] = out[at + word]!;
      taken.push(out[at + width]!);
    }
  } catch (error) {
    if (!(error instanceof FaultMet)) throw error;
    const moves = [...start.moves, ...taken.map((id) => machine.moves[id]!)];
    return throwFaultAfter({ ...game, goals: goals.map((goal) => game.goals[goal]!) }, moves);
  }
}

function weighted({ width, out }: Machine, end: number, weights: number[], draw: number): number | undefined {
  let total = 0;
  for (let at = 0; at < end; at += width + 1) total += weights[out[at + width]!]!;
  let left = draw * total;
  for (let at = 0; at < end; at += width + 1) if ((left -= weights[out[at + width]!]!) < 0) return at;
  return undefined;
}

/** Cuts out ever shorter stretches, skipping any move that a cut makes illegal, until no single move can go. */
export async function shrink(game: Game, machine: Machine, goal: number, path: Move[], pace: Pace): Promise<Move[]> {
  const { width, out, starts } = machine;
  const start = starts.find(({ moves }) => moves[0] === path[0]) ?? starts[0]!;
  const follow = (wanted: number[]): ReturnType<typeof walk> => {
    let next = 0;
    return walk(game, machine, start, [goal], (end) => {
      while (next < wanted.length) {
        const id = wanted[next++];
        for (let at = 0; at < end; at += width + 1) if (out[at + width] === id) return at;
      }
      return undefined;
    });
  };
  let best = path.slice(start.moves.length).map((move) => machine.moves.indexOf(move));
  for (let before = Infinity; best.length < before;) {
    before = best.length;
    for (let size = before >> 1; size >= 1; size = size > 4 ? size >> 1 : size - 1) {
      for (let from = 0; from < best.length && !pace.expired();) {
        if (pace.due()) await pace.pause(`shrinking a path of ${count(best.length, 'move')}`);
        const { taken, reached } = follow(best.toSpliced(from, size));
        if (reached === undefined) from += size > 4 ? size : 1;
        else best = taken;
      }
    }
  }
  return [...start.moves, ...best.map((id) => machine.moves[id]!)];
}
