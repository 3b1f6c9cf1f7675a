// Looks for a state that play can reach, and from which a goal cannot be reached any more.
import { count } from '../../core/text.ts';
import { playedBy } from '../language/game.ts';
import type { Game, Move } from '../language/model.ts';
import { play, tell, throwFaultAfter, toward } from '../referee/play.ts';
import { breadthFirst, type Survey } from './breadth-first.ts';
import { compile, type Machine } from './machine.ts';
import { paceOf } from './pace.ts';
import { addStarts, addSuccessors, pathTo } from './paths.ts';
import { FaultMet } from './runtime.ts';
import type { SearchSettings } from './search.ts';
import { overBudget } from './shortfall.ts';
import { OutOfMemory, States } from './states.ts';
import { symmetryOf } from './symmetry.ts';

export interface DeadEnds {
  /** The states that the goal was wanted from. */
  sources: number;
  states: number;
  /** A shortest way to a dead end. The referee has replayed it. */
  path?: Move[];
  /** Why neither a dead end nor its absence was shown. */
  unfinished?: string;
}

/** A JavaScript array cannot grow much past this. */
const MAX_PENDING = 50_000_000;
const [UNSEEN, REACHES, DEAD] = [0, -1, -2];

/** `seeking` has the one goal. Without `roaming`, whose variables must be the same, only the first states are tried. */
export async function findDeadEnd(
  seeking: Game,
  roaming: Game | undefined,
  settings: SearchSettings,
): Promise<DeadEnds> {
  const { title, budget, symmetry = true } = settings;
  const before = toward(roaming ?? seeking);
  const groups = symmetry ? symmetryOf([seeking, before]).groups : [];
  const seeker = compile(seeking, groups);
  const roamer = roaming ? compile(before, groups) : seeker;
  const states = new States(seeker.width, budget.megabytes, true);
  const newPace = (): ReturnType<typeof paceOf> => paceOf(title, budget.seconds, settings);
  const survey = roaming && (await breadthFirst(before, roamer, states, budget, Infinity, newPace()));
  if (!survey) addStarts(seeker, states);

  const [sources, sourcesEnd, pace] = [states.count, states.end, newPace()];
  const path = (offset: number): Move[] => pathTo(offset, states, (at) => (at < sourcesEnd ? roamer : seeker));
  const result = (end: Survey['end']): DeadEnds => ({
    sources,
    states: states.count,
    unfinished: overBudget(end, states.count, budget),
  });
  const walk = new DepthFirst(seeker, states);
  try {
    for (let source = 0; source < sourcesEnd; source += seeker.width + 1) {
      walk.begin(source);
      do {
        if (states.count > sources + budget.states) return result('states');
        if (!pace.due()) continue;
        await pace.pause(`${count(states.count, 'state')}, on the way from ${count(sources, 'state')}`);
        if (pace.expired()) return result('seconds');
      } while (walk.step());
      if (walk.markOf(source) === DEAD) return { sources, states: states.count, path: replayed(before, path(source)) };
    }
  } catch (error) {
    if (error instanceof OutOfMemory) return result('memory');
    if (!(error instanceof FaultMet)) throw error;
    throwFaultAfter(playedBy(seeking, undefined), path(walk.current));
  }
  return result(survey?.end ?? 'exhausted');
}

function replayed(game: Game, moves: Move[]): Move[] {
  const played = play(game, moves);
  if (played.moves.length === moves.length) return moves;
  throw new Error(`The referee rejects the search's path to a dead end:\n${tell(game, played)}`);
}

/**
 * The path-based search for strongly connected components. A component that is left without meeting the goal is dead.
 * Once the goal is met, every state that is still open leads to it. So no state is expanded twice, whatever the source.
 */
class DepthFirst {
  /** The offset of the state in hand. */
  current = 0;
  readonly #machine: Machine;
  readonly #states: States;
  /** By state: `UNSEEN`, `REACHES`, `DEAD`, or its place in `open`, from 1. */
  #marks = new Int32Array(1024);
  readonly #open: number[] = [];
  /** The places in `open` at which a component may begin. */
  readonly #roots: number[] = [];
  /** Offsets to visit and, as `~offset`, to leave. */
  readonly #pending: number[] = [];

  constructor(machine: Machine, states: States) {
    this.#machine = machine;
    this.#states = states;
  }

  begin(source: number): void {
    this.#pending.push(source);
  }

  markOf(offset: number): number {
    return this.#marks[offset / (this.#machine.width + 1)] ?? UNSEEN;
  }

  /** Whether there is more to do for this source. */
  step(): boolean {
    const next = this.#pending.pop()!;
    if (next < 0) this.#leave(~next);
    else if (this.#follow(next) || (this.markOf(next) === UNSEEN && this.#enter(next))) {
      this.#close(0, REACHES);
      this.#roots.length = this.#pending.length = 0;
    }
    return this.#pending.length > 0;
  }

  /** Takes an edge, and gives whether the goal is known to lie that way. */
  #follow(offset: number): boolean {
    const mark = this.markOf(offset);
    if (mark > 0) while (this.#roots.at(-1)! > mark) this.#roots.pop();
    if (mark !== UNSEEN) return mark === REACHES;
    return this.#machine.goals[0]!(this.#states.entries, (this.current = offset));
  }

  #enter(offset: number): boolean {
    this.#roots.push(this.#open.push(offset));
    this.#mark(offset, this.#open.length);
    if (this.#pending.push(~offset) > MAX_PENDING) throw new OutOfMemory();
    const successors = addSuccessors(this.#machine, this.#states, offset);
    for (const successor of this.#states.offsets.subarray(0, successors)) {
      if (this.#follow(successor)) return true;
      if (this.markOf(successor) === UNSEEN) this.#pending.push(successor);
    }
    return false;
  }

  #leave(offset: number): void {
    if (this.#roots.at(-1) === this.markOf(offset)) this.#close(this.#roots.pop()! - 1, DEAD);
  }

  #close(from: number, mark: number): void {
    while (this.#open.length > from) this.#mark(this.#open.pop()!, mark);
  }

  #mark(offset: number, mark: number): void {
    const number = offset / (this.#machine.width + 1);
    if (number >= this.#marks.length) {
      const marks = new Int32Array(2 * number);
      marks.set(this.#marks);
      this.#marks = marks;
    }
    this.#marks[number] = mark;
  }
}
