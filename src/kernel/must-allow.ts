// What must stay reachable when every actor cooperates.
import { join } from 'node:path';
import * as z from 'zod';
import { readDocument } from '../config/document.ts';
import { digestOf } from '../core/digest.ts';
import { systemCode, unlessMistaken } from '../core/errors.ts';
import { storedJson, writeAtomic } from '../core/files.ts';
import { home } from '../core/home.ts';
import { count } from '../core/text.ts';
import type { GuardResult } from '../core/types.ts';
import { cooperativeGame } from './language/game.ts';
import type { Kernel, Move } from './language/model.ts';
import { moveSchema } from './language/schema.ts';
import type { Tournament } from './language/tournament.ts';
import { play, tell, toward, type Play } from './referee/play.ts';
import { search } from './search/search.ts';
import type { PlaySettings } from './tournaments.ts';

/** `unavailable` is "not shown": the search ran out of budget. */
export interface Allowance extends GuardResult {
  tournament: Tournament;
  witness?: Play;
  /** Where it failed: how many states there were. */
  states?: number;
  /** It is reachable as it reads now, but not as it was meant before. */
  redefined?: boolean;
}

const witnessSchema = z.strictObject({ format: z.literal(1), moves: z.array(moveSchema) });

/** Stops at the first witness of each, and tries the last one first. */
export async function mustAllow(kernel: Kernel, tournament: Tournament, settings: PlaySettings): Promise<Allowance[]> {
  const game = cooperativeGame(kernel, tournament);
  const witnesses = new Map<string, Play>();
  for (const { name } of game.goals) {
    const played = unlessMistaken(() => play(toward(game, name), lastWitness(kernel, tournament, name)));
    if (played?.ending.kind === 'reached') witnesses.set(name, played);
  }
  const goals = game.goals.filter(({ name }) => !witnesses.has(name));
  const title = `Searching ${tournament.name} for ${goals.map(({ name }) => name).join(', ')}`;
  const searched =
    goals.length > 0 ? await search({ ...game, goals }, { ...settings, title, budget: tournament.budget }) : undefined;
  for (const [name, { moves }] of searched?.paths ?? []) {
    witnesses.set(name, play(toward(game, name), moves));
    keepWitness(witnessFile(kernel, tournament, name), moves);
  }
  return game.goals.map(({ name }): Allowance => {
    const witness = witnesses.get(name);
    if (witness) return { name, tournament, witness, status: 'passed', observed: tell(toward(game, name), witness) };
    if (!searched?.exhausted)
      return {
        name,
        tournament,
        status: 'unavailable',
        observed: `${name} was not shown to be reachable. ${searched?.unfinished}`,
      };
    const observed = `${name} cannot be reached, even when every actor cooperates: it holds in none of ${count(searched.states, 'state')}.`;
    return { name, tournament, status: 'failed', observed, states: searched.states };
  });
}

function witnessFile(kernel: Kernel, tournament: Tournament, name: string): string {
  const key = digestOf([kernel.name, [...tournament.files.keys()], name, Object.keys(tournament.frozen ?? {})]);
  return join(home().cache, 'witnesses', `${key}.json`);
}

/** Only a hint: the referee replays it before it counts. */
export function lastWitness(kernel: Kernel, tournament: Tournament, name: string): Move[] {
  return unlessMistaken(() => readDocument(witnessFile(kernel, tournament, name), witnessSchema))?.moves ?? [];
}

function keepWitness(file: string, moves: Move[]): void {
  try {
    writeAtomic(file, storedJson({ format: 1, moves }));
  } catch (error) {
    // A cache that cannot be written costs only time.
    if (systemCode(error) === undefined) throw error;
  }
}
