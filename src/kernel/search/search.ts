import { orOnMistake } from '../../core/errors.ts';
import type { Game, Move } from '../language/model.ts';
import type { Budget } from '../language/tournament.ts';
import { play, tell, toward } from '../referee/play.ts';
import { bestFirst } from './best-first.ts';
import { breadthFirst } from './breadth-first.ts';
import { compile } from './machine.ts';
import { paceOf, type Watcher } from './pace.ts';
import { randomPlay, shrink } from './random-play.ts';
import { overBudget, shortfall } from './shortfall.ts';
import { States } from './states.ts';
import { symmetryOf } from './symmetry.ts';

/** Past the budget, the best-first search and random play each get a quarter of its time again, within these bounds. */
const EXTRA_SECONDS = { least: 2, most: 15 };
const NO_SYMMETRY = { groups: [], obstacles: ['because of --no-symmetry'] };

export interface SearchSettings extends Watcher {
  /** What progress calls this search. */
  title: string;
  budget: Budget;
  symmetry?: boolean;
  seed?: number;
  /** `false` ends the search at its budget, and `guided` before any random play. */
  random?: boolean | 'guided';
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
  /** Where it passed its budget: a goal with no path takes more moves than this. */
  depth?: number;
  /** By goal. The referee has replayed each. `coalition` is given where the tournament allows several. */
  paths: Map<string, { moves: Move[]; shortest: boolean; coalition?: string[] }>;
  neverFired: string[];
  /** The groups of actors that were searched once. */
  symmetric: string[][];
  /** What play showed to be a likely mistake in the kernel. */
  warnings: string[];
}

export async function search(game: Game, settings: SearchSettings): Promise<Search> {
  const { title, budget, symmetry = true, seed = 1, random = true } = settings;
  settings.signal.throwIfAborted();
  const { groups, obstacles } = symmetry ? symmetryOf([game]) : NO_SYMMETRY;
  const machine = compile(game, groups);
  const survey = await breadthFirst(
    game,
    machine,
    new States(machine.width, budget.megabytes),
    budget,
    settings.firstOnly ? 1 : game.goals.length,
    paceOf(title, budget.seconds, settings),
  );
  const found = [...survey.paths];
  const isCut = survey.end !== 'reached' && survey.end !== 'exhausted';
  if (random && isCut) {
    const seconds = Math.min(Math.max(budget.seconds / 4, EXTRA_SECONDS.least), EXTRA_SECONDS.most);
    const pending = [...found.keys()].filter((goal) => !found[goal]);
    const guided = await bestFirst(game, machine, pending, budget, paceOf(title, seconds, settings));
    const pace = paceOf(title, seconds, settings);
    for (const [goal, moves] of guided) found[goal] = await shrink(game, machine, goal, moves, pace);
    if (random !== 'guided') await randomPlay(game, machine, found, seed, pace);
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
  const unfinished =
    isCut && paths.size === game.goals.length && paths.size > 0
      ? overBudget(survey.end, survey.states, budget)
      : shortfall(survey, budget, obstacles);
  return {
    states: survey.states,
    transitions: survey.transitions,
    exhausted: survey.end === 'exhausted' && unfinished === undefined,
    unfinished,
    depth: isCut ? survey.depth : undefined,
    paths,
    neverFired: [...game.kernel.actions.keys()].filter((_, at) => machine.fired[at] === 0),
    symmetric: machine.groups,
    warnings: machine
      .clashes()
      .map(
        ({ where, variable }) =>
          `${where}: a legal move gives one cell of ${variable.name} two values in one \`set\`, and only the last counts. Rule that move out with \`when\`, or write the two as clauses of \`do\`.`,
      ),
  };
}

/** For a game that the kernel's author did not write, where a fault is no mistake of theirs. */
export function searchUnlessFaulty(game: Game, settings: SearchSettings): Promise<Search | undefined> {
  return orOnMistake<Search | undefined>(
    () => search(game, settings),
    () => undefined,
  );
}
