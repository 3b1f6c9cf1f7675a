// Plays a transcript, and says how it ended.
import { showMove, showMoves, START, type Game, type Move } from '../language/model.ts';
import type { State } from './evaluate.ts';
import { during } from './faults.ts';
import { changes, everyMove, goalsReached, intents, rule, type Ruling } from './rulings.ts';
import { initialState, ruleOnStart } from './starts.ts';

export interface Play {
  /** The moves that were made. */
  moves: Move[];
  /** The first state, and the one after each of those moves. */
  states: State[];
  ending: { kind: 'reached' } | { kind: 'ran-out' } | (Exclude<Ruling, { kind: 'legal' }> & { move: Move });
}

/** The same game with one goal, or none. */
export function toward(game: Game, goal?: string): Game {
  return { ...game, goals: game.goals.filter(({ name }) => name === goal) };
}

/** Stops at the first state that reaches a goal, or the first move that cannot be made. */
export function play(game: Game, transcript: Move[]): Play {
  const states = [initialState(game)];
  for (let made = 0; ; made++) {
    const state = states[made]!;
    const sofar = (more = 0): Move[] => transcript.slice(0, made + more);
    const end = (ending: Play['ending']): Play => ({ moves: sofar(), states, ending });
    const move = transcript[made];
    const picksStart = made === 0 && move?.action === START;
    if (!picksStart && during(sofar, () => goalsReached(game, state)).length > 0) return end({ kind: 'reached' });
    if (!move) return end({ kind: 'ran-out' });
    const ruling = during(
      () => sofar(1),
      () => (picksStart ? ruleOnStart(game, move) : rule(game, state, move)),
    );
    if (ruling.kind !== 'legal') return end({ ...ruling, move });
    states.push(ruling.next);
  }
}

/** Throws the fault that lies at the end of these moves, or one move further. */
export function throwFaultAfter(game: Game, moves: Move[]): never {
  const state = play(toward(game), moves).states.at(-1)!;
  for (const { before } of game.others) {
    for (const action of before) during(moves, () => intents(game, state, action));
  }
  during(moves, () => goalsReached(game, state));
  for (const move of everyMove(game)) during([...moves, move], () => rule(game, state, move));
  throw new Error(`The search met a fault that the referee does not see, after:\n${showMoves(moves)}`);
}

export function timelineOf({ moves, states }: Play): { step: string; changes: string[] }[] {
  return moves.map((move, at) => ({ step: showMove(move), changes: changes(states[at]!, states[at + 1]!) }));
}

/** Each move with what it changed, and then how the play ended. */
export function tell(game: Game, played: Play): string {
  const lines = timelineOf(played).map(
    (entry, at) => `${at + 1}. ${entry.step} [${entry.changes.join(', ') || 'no change'}]`,
  );
  return [...lines, endingOf(game, played)].join('\n');
}

function endingOf({ kernel, goals }: Game, { moves, ending }: Play): string {
  const names = goals.map(({ name }) => name).join(' or ');
  if (ending.kind === 'reached') return `This reaches ${names}.`;
  if (ending.kind === 'ran-out') return `Every move is legal${names && `, and ${names} is not reached`}.`;
  const move = `Move ${moves.length + 1}, ${showMove(ending.move)},`;
  if (ending.kind === 'impossible') return `${move} is not possible: ${ending.reason}.`;
  if (ending.kind === 'waits') return `${move} waits for an honest move, ${showMove(ending.awaited[0]!)}.`;
  const whose = ending.honest ? " is an honest player's, and" : '';
  return `${move}${whose} is refused by article ${ending.article}: ${kernel.articles.get(ending.article)}`;
}
