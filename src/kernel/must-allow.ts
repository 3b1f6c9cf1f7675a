// Rights: what must stay reachable, for whom, and from where.
import { join } from 'node:path';
import * as z from 'zod';
import { readDocument } from '../config/document.ts';
import { digestOf } from '../core/digest.ts';
import { systemCode, unlessMistaken } from '../core/errors.ts';
import { storedJson, writeAtomic } from '../core/files.ts';
import { home } from '../core/home.ts';
import { count, indent, listed } from '../core/text.ts';
import type { GuardResult } from '../core/types.ts';
import { castsOf, membersOf } from './coalitions.ts';
import { cooperativeGame, gameOf, playedBy, withWatchesNeeded } from './language/game.ts';
import { showMoves, type Kernel, type Move } from './language/model.ts';
import { moveSchema } from './language/schema.ts';
import type { Right, Tournament } from './language/tournament.ts';
import { play, tell, toward, type Play } from './referee/play.ts';
import { firstStates } from './referee/starts.ts';
import { findDeadEnd } from './search/dead-ends.ts';
import { search } from './search/search.ts';
import type { PlaySettings } from './tournaments.ts';

/** `unavailable` is "not shown": the search ran out of budget. */
export interface Allowance extends GuardResult {
  tournament: Tournament;
  witness?: Play;
  /** How many states it took to settle, where a witness did not. */
  states?: number;
  /** The moves after which it is lost. */
  deadEnd?: Move[];
  /** It is reachable as it reads now, but not as it was meant before. */
  redefined?: boolean;
}

const witnessSchema = z.strictObject({ format: z.literal(1), moves: z.array(moveSchema) });

/** `quick` leaves out the states on the way: a right is then tried only from where play starts. */
export async function mustAllow(
  kernel: Kernel,
  tournament: Tournament,
  settings: PlaySettings & { quick?: boolean },
): Promise<Allowance[]> {
  const allowances = new Map<string, Allowance>();
  for (const cast of tournament.mustAllow.size > 0 ? castsOf(kernel, tournament) : []) {
    const open = [...cast.mustAllow].filter(([name]) => allowances.get(name)?.status !== 'failed');
    const holders = ([, { by }]: [string, Right]): string => by?.map(({ text }) => text).join() ?? '';
    for (const who of new Set(open.map(holders))) {
      const rights = { ...cast, mustAllow: new Map(open.filter((right) => holders(right) === who)) };
      for (const first of await witnessed(kernel, rights, settings)) {
        const found =
          first.status === 'passed' && !settings.quick ? await withoutDeadEnd(kernel, first, settings) : first;
        const blame = tournament.anyOf && found.deadEnd ? `\nThe coalition is ${listed(membersOf(cast)!)}.` : '';
        if (found.status !== 'passed' || !allowances.has(found.name))
          allowances.set(found.name, { ...found, tournament, observed: found.observed + blame });
      }
    }
  }
  return [...tournament.mustAllow.keys()].map((name) => allowances.get(name)!);
}

/** ` by ada and bo alone`, or nothing. */
export function byWhom({ by }: Right): string {
  return by ? ` by ${listed(by.map(({ text }) => text))} alone` : '';
}

/** For rights with the same `by`. It stops at the first witness of each, and tries the last one first. */
async function witnessed(kernel: Kernel, tournament: Tournament, settings: PlaySettings): Promise<Allowance[]> {
  const [right] = [...tournament.mustAllow.values()] as [Right];
  const game = cooperativeGame(kernel, tournament, right.by);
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
        observed: `${name} was not shown to be reachable${byWhom(right)}. ${searched?.unfinished}`,
      };
    const observed = `${name} cannot be reached${byWhom(right) || ', even when every actor cooperates'}: it holds in none of ${count(searched.states, 'state')}.`;
    return { name, tournament, status: 'failed', observed, states: searched.states };
  });
}

/** A right that has a witness must have one from every first state and, with `always`, from every state of play. */
async function withoutDeadEnd(kernel: Kernel, allowance: Allowance, settings: PlaySettings): Promise<Allowance> {
  const { name, tournament } = allowance;
  const right = tournament.mustAllow.get(name)!;
  const others = right.always ? tournament.others : [];
  const game = withWatchesNeeded(gameOf(kernel, { ...tournament, others, objectives: new Map([[name, right]]) }));
  if (!right.always && firstStates(game).length === 1) return allowance;
  const { path, unfinished, sources, states } = await findDeadEnd(
    playedBy(game, right.by),
    right.always ? game : undefined,
    {
      ...settings,
      title: `Searching ${tournament.name} for a dead end of ${name}`,
      budget: tournament.budget,
    },
  );
  if (path) {
    const who = byWhom(right) || ', even when every actor cooperates,';
    const observed = `${name} can no longer be reached${who} after:\n${indent(showMoves(path))}`;
    return { name, tournament, status: 'failed', observed, states, deadEnd: path };
  }
  if (unfinished) {
    const observed = `${name} was not shown to stay reachable${byWhom(right)}. ${unfinished}`;
    return { name, tournament, status: 'unavailable', observed };
  }
  const from = count(
    sources,
    right.always ? 'state of play' : 'first state',
    right.always ? 'states of play' : undefined,
  );
  return {
    ...allowance,
    states,
    observed: `${allowance.observed}\nIt can be reached${byWhom(right)} from all ${from}.`,
  };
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
