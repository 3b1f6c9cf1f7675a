// How much an amendment has to spare: the smallest coalition, and the nearest values, that would defeat it.
import type { AmendmentReport } from '../../core/amendment.ts';
import { unlessMistaken } from '../../core/errors.ts';
import { castsOf, membersOf } from '../coalitions.ts';
import { actorsOf, gameOf } from '../language/game.ts';
import { cellName, combinations, lengthOf, type Game, type Kernel, type Value } from '../language/model.ts';
import type { Tournament } from '../language/tournament.ts';
import { initialState } from '../referee/starts.ts';
import type { Watcher } from '../search/pace.ts';
import { searchUnlessFaulty } from '../search/search.ts';
import { SETUP_STATES } from './checker.ts';

const BUDGET = { states: 100_000, seconds: 20 };
/** For the coalitions of one amendment, and again for its values. A count, so that the result repeats. */
const MAX_STATES = 600_000;
const VALUES_SHOWN = 3;

type Margins = Pick<AmendmentReport, 'coalition' | 'reaches' | 'withstands' | 'values'>;

/** A number that could have been otherwise. */
interface Dial {
  name: string;
  value: number;
  min: number;
  max: number;
  turned(game: Game, value: number): Game;
}

/** Plays games until its share of states is spent. */
class Trials {
  #left = MAX_STATES;
  readonly #watcher: Watcher;

  constructor(watcher: Watcher) {
    this.#watcher = watcher;
  }

  /** An objective that moves reach in one of these, `false` for none, or nothing where that was not settled. */
  async defeats(games: Game[]): Promise<string | false | undefined> {
    let result: false | undefined = false;
    for (const game of games) {
      if (this.#left <= 0) return undefined;
      const settings = { ...this.#watcher, title: 'Looking for what defeats an amendment', budget: BUDGET };
      const found = await searchUnlessFaulty(game, { ...settings, random: false, firstOnly: true });
      this.#left -= SETUP_STATES + (found?.states ?? 0);
      for (const [objective, { moves }] of found?.paths ?? []) if (lengthOf(moves) > 0) return objective;
      if (!found?.exhausted || found.paths.size > 0) result = undefined;
    }
    return result;
  }
}

/** `tuned` names the parameters that the amendment changed. */
export async function marginsOf(
  kernel: Kernel,
  tournaments: Tournament[],
  tuned: string[],
  watcher: Watcher,
): Promise<Margins> {
  const aimed = tournaments.filter(({ objectives }) => objectives.size > 0);
  const games = aimed.flatMap((tournament) => castsOf(kernel, tournament).map((cast) => gameOf(kernel, cast)));
  const trials = new Trials(watcher);
  const values = [];
  for (const dial of dialsOf(kernel, games, tuned)) {
    const defeatedAt = await nearestDefeat(dial, games, trials);
    if (defeatedAt !== undefined) values.push({ name: dial.name, value: dial.value, defeatedAt });
  }
  values.sort((a, b) => Math.abs(a.defeatedAt - a.value) - Math.abs(b.defeatedAt - b.value));
  return { ...(await smallestCoalition(kernel, aimed, new Trials(watcher))), values: values.slice(0, VALUES_SHOWN) };
}

async function smallestCoalition(
  kernel: Kernel,
  tournaments: Tournament[],
  trials: Trials,
): Promise<Omit<Margins, 'values'>> {
  let withstands = 0;
  for (let size = 1; size <= actorsOf(kernel).length; size++) {
    let isSettled = withstands === size - 1;
    for (const tournament of tournaments) {
      const anyone = { ...tournament, coalition: undefined, anyOf: { size, where: tournament.name } };
      const casts = unlessMistaken(() => castsOf(kernel, anyone));
      isSettled &&= casts !== undefined;
      for (const cast of casts ?? []) {
        const defeated = await trials.defeats([gameOf(kernel, cast)]);
        if (defeated) return { coalition: membersOf(cast), reaches: defeated, withstands };
        isSettled &&= defeated === false;
      }
    }
    if (isSettled) withstands = size;
  }
  return { withstands };
}

/** The tuned numbers, what the coalition starts with where actors start unequal, and the fixed numbers. */
function dialsOf(kernel: Kernel, games: Game[], tuned: string[]): Dial[] {
  const params = [...kernel.params].flatMap(([name, { value, range }]): Dial[] => {
    if (typeof value !== 'number' || Array.isArray(range) || (range && !tuned.includes(name))) return [];
    const turned: Dial['turned'] = (game, to) => ({ ...game, param: (one) => (one === name ? to : game.param(one)) });
    const reach = Math.max(Math.abs(value), 4);
    const { min, max } = range ?? { min: value < 0 ? value - reach : 0, max: value + reach };
    return [{ name, value, min, max, turned }];
  });
  const attackers = actorsOf(kernel).filter((actor) => games.some(({ honest }) => !honest.has(actor)));
  const first = games[0] ? initialState(games[0]) : new Map<string, number>();
  const cells = [...kernel.state.values()].flatMap((variable) => {
    const { domain, per } = variable;
    const valueAt = (indexes: Value[]): number => Number(first.get(cellName(variable, indexes)));
    if (domain.kind !== 'int' || new Set(combinations(per).map(valueAt)).size < 2) return [];
    return combinations(per)
      .filter((indexes) => attackers.some((actor) => indexes.includes(actor)))
      .map((indexes): Dial => {
        const name = cellName(variable, indexes);
        const turned: Dial['turned'] = (game, to) => ({ ...game, start: new Map(game.start).set(name, to) });
        return { name, value: valueAt(indexes), min: domain.min, max: domain.max, turned };
      });
  });
  const isTuned = ({ name }: Dial): boolean => tuned.includes(name);
  return [...params.filter(isTuned), ...cells, ...params.filter((dial) => !isTuned(dial))];
}

/** Doubles the step in both directions, and then halves. So it can miss a value that lies alone between two steps. */
async function nearestDefeat(dial: Dial, games: Game[], trials: Trials): Promise<number | undefined> {
  const defeats = (value: number): ReturnType<Trials['defeats']> =>
    trials.defeats(games.map((game) => dial.turned(game, value)));
  // By bound: the furthest value toward it that is known to hold.
  const holds = new Map([dial.min, dial.max].map((bound) => [bound, dial.value]));
  for (let step = 1; holds.size > 0; step *= 2) {
    for (const [bound, furthest] of holds) {
      let safe = furthest;
      let value = bound < dial.value ? Math.max(bound, dial.value - step) : Math.min(bound, dial.value + step);
      const defeated = value === safe ? undefined : await defeats(value);
      if (defeated === false) holds.set(bound, value);
      else holds.delete(bound);
      if (!defeated) continue;
      while (Math.abs(value - safe) > 1) {
        const middle = Math.floor((value + safe) / 2);
        if (await defeats(middle)) value = middle;
        else safe = middle;
      }
      return value;
    }
  }
  return undefined;
}
