import { count, indent } from '../../core/text.ts';
import { showMoves, type Game, type Move } from '../language/model.ts';
import type { Budget } from '../language/tournament.ts';
import { play, tell, toward } from '../referee/play.ts';
import { breadthFirst, type Survey } from './breadth-first.ts';
import { compile } from './machine.ts';
import { paceOf, type Watcher } from './pace.ts';
import { randomPlay } from './random-play.ts';

/** Random play gets a quarter of the budget's time again, within these bounds. */
const RANDOM_SECONDS = { least: 2, most: 15 };

export interface SearchSettings extends Watcher {
  /** What progress calls this search. */
  title: string;
  budget: Budget;
  symmetry?: boolean;
  seed?: number;
  /** `false` ends the search at its budget. */
  random?: boolean;
  /** Ends it at the first goal that is reached. */
  firstOnly?: boolean;
}

export interface Search {
  states: number;
  transitions: number;
  /** Every state was visited and play never stalled, so a goal that has no path is unreachable. */
  exhausted: boolean;
  /** Why the search fell short, if it did. */
  unfinished?: string;
  /** By goal. The referee has replayed each. */
  paths: Map<string, { moves: Move[]; shortest: boolean }>;
  neverFired: string[];
  /** The groups of actors that were searched once. */
  symmetric: string[][];
}

export async function search(game: Game, settings: SearchSettings): Promise<Search> {
  const { title, budget, symmetry = true, seed = 1, random = true } = settings;
  settings.signal.throwIfAborted();
  const machine = compile(game, symmetry);
  const survey = await breadthFirst(
    game,
    machine,
    budget,
    settings.firstOnly ? 1 : game.goals.length,
    paceOf(title, budget.seconds, settings),
  );
  const found = [...survey.paths];
  if (random && survey.end !== 'reached' && survey.end !== 'exhausted') {
    const seconds = Math.min(Math.max(budget.seconds / 4, RANDOM_SECONDS.least), RANDOM_SECONDS.most);
    await randomPlay(game, machine, found, seed, paceOf(title, seconds, settings));
  }

  const paths: Search['paths'] = new Map();
  for (const [at, { name }] of game.goals.entries()) {
    const moves = found[at];
    if (!moves) continue;
    const played = play(toward(game, name), moves);
    if (played.ending.kind !== 'reached' || played.moves.length < moves.length)
      throw new Error(`The referee rejects the search's path to ${name}:\n${tell(toward(game, name), played)}`);
    paths.set(name, { moves, shortest: survey.paths[at] !== undefined });
  }
  const unfinished = shortfall(survey, budget);
  return {
    states: survey.states,
    transitions: survey.transitions,
    exhausted: survey.end === 'exhausted' && unfinished === undefined,
    unfinished,
    paths,
    neverFired: [...game.kernel.actions.keys()].filter((_, at) => machine.fired[at] === 0),
    symmetric: machine.groups,
  };
}

function shortfall({ end, states, stalled }: Survey, budget: Budget): string | undefined {
  if (end === 'reached') return undefined;
  if (stalled)
    return `Honest moves wait for each other (\`before\`), which leaves no move after:\n${indent(showMoves(stalled))}`;
  if (end === 'exhausted') return undefined;
  if (end === 'memory') return `The search ran out of memory after ${count(states, 'state')}.`;
  return `The search passed its budget of ${count(budget[end], end === 'states' ? 'state' : 'second')}.`;
}
