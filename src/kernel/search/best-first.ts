// Past the budget: a search toward each goal, which can find a path but never rule one out.
import { count } from '../../core/text.ts';
import type { Game, Move } from '../language/model.ts';
import type { Budget } from '../language/tournament.ts';
import { throwFaultAfter } from '../referee/play.ts';
import { Agenda } from './agenda.ts';
import { guideFor } from './guide.ts';
import type { Machine } from './machine.ts';
import type { Pace } from './pace.ts';
import { addStarts, addSuccessors, pathTo } from './paths.ts';
import { FaultMet } from './runtime.ts';
import { OutOfMemory, States } from './states.ts';

/** For one goal. A count, not a time, so that the result repeats unless the clock cuts it short. */
const STATES = { least: 250_000, most: 2_000_000 };

/** The path to each of these goals that it finds. */
export async function bestFirst(
  game: Game,
  machine: Machine,
  goals: number[],
  budget: Budget,
  pace: Pace,
): Promise<Map<number, Move[]>> {
  const guide = guideFor(game, machine.groups);
  const limit = Math.min(Math.max(budget.states, STATES.least), STATES.most);
  const stride = machine.width + 1;
  const paths = new Map<number, Move[]>();
  for (const goal of goals) {
    if (paths.has(goal) || pace.expired()) continue;
    const states = new States(machine.width, budget.megabytes);
    const path = (offset: number): Move[] => pathTo(offset, states, () => machine);
    const agenda = new Agenda(guide, goal);
    let [queued, current] = [0, 0];
    try {
      addStarts(machine, states);
      while (!paths.has(goal) && states.count < limit) {
        for (; queued < states.end; queued += stride) {
          current = queued;
          for (const one of goals)
            if (!paths.has(one) && machine.goals[one]!(states.entries, queued)) paths.set(one, path(queued));
          agenda.add(states.entries, queued);
        }
        if (pace.due()) await pace.pause(`toward ${game.goals[goal]!.name}, ${count(states.count, 'state')}`);
        const next = agenda.next();
        if (next === undefined || pace.expired()) break;
        addSuccessors(machine, states, (current = next));
      }
    } catch (error) {
      if (error instanceof OutOfMemory) continue;
      if (!(error instanceof FaultMet)) throw error;
      const pending = goals.filter((one) => !paths.has(one)).map((one) => game.goals[one]!);
      throwFaultAfter({ ...game, goals: pending }, path(current));
    }
  }
  return paths;
}
