// Plays tournaments on one version of a kernel.
import { digestOf } from '../core/digest.ts';
import { count } from '../core/text.ts';
import { unlessMistaken, type Edition } from './files.ts';
import { gameOf } from './language/game.ts';
import type { Kernel } from './language/model.ts';
import type { Tournament } from './language/tournament.ts';
import { frozenNames, spelledOut, type Detector } from './referee/detector.ts';
import { search, type Search, type SearchSettings } from './search/search.ts';

export type PlaySettings = Omit<SearchSettings, 'title' | 'budget'>;

/** What an objective meant on an earlier version. */
export type Pin = Pick<Detector, 'tournament' | 'objective' | 'define' | 'params'>;

/** A loop asks the same question as attacker, as amender and for its stop evidence. */
const searches = new Map<string, Search>();

export async function playTournament(
  edition: Edition,
  tournament: Tournament,
  settings: PlaySettings,
): Promise<Search> {
  const kernel = edition.load();
  const { name, files, objectives, budget } = tournament;
  const meanings = [...objectives.keys()].map((objective) => [objective, spelledOut(kernel, tournament, objective)]);
  const key = digestOf([edition.version, [...files.values()], meanings, settings.symmetry ?? true]);
  const known = searches.get(key);
  if (known) return known;
  const result = await search(gameOf(kernel, tournament), { ...settings, title: `Searching ${name}`, budget });
  if (result.exhausted || (result.unfinished === undefined && !settings.firstOnly)) searches.set(key, result);
  return result;
}

/**
 * What each objective means on a version. One that was not `reached` there follows the tunable parameters, since
 * tuning is what they are for. A tournament that does not fit that version has no meaning to keep.
 */
export function pinsOn(
  edition: Edition,
  tournaments: Tournament[],
  reached: (tournament: string, objective: string) => boolean = () => false,
): Pin[] {
  const pinsOf = (kernel: Kernel, tournament: Tournament): Pin[] =>
    [...tournament.objectives].map(([name, { when }]) => {
      const { define, params } = spelledOut(kernel, tournament, name);
      const kept = Object.entries(params).filter(
        ([param]) => reached(tournament.name, name) || !kernel.params.get(param)!.range,
      );
      return {
        tournament: tournament.name,
        objective: { name, when: when.text },
        define,
        params: Object.fromEntries(kept),
      };
    });
  return tournaments.flatMap((tournament) => unlessMistaken(() => pinsOf(edition.load(), tournament)) ?? []);
}

/**
 * The tournaments, and one more for each pinned objective whose defines or parameters this kernel has changed.
 * Otherwise an amendment could close the recorded path and hide its variants by weakening the detector.
 */
export function withPins(kernel: Kernel, tournaments: Tournament[], pins: Pin[]): Tournament[] {
  const pinned = new Map<string, Tournament>();
  for (const pin of pins) {
    const { name } = pin.objective;
    const tournament = tournaments.find((one) => one.name === pin.tournament && one.objectives.has(name));
    if (!tournament) continue;
    const { defines, params } = frozenNames(pin);
    const variant: Tournament = {
      ...tournament,
      objectives: new Map([[name, tournament.objectives.get(name)!]]),
      mustAllow: new Map(),
      frozen: { defines: new Map([...kernel.defines, ...defines]), params: new Map([...kernel.params, ...params]) },
    };
    const [then, now] = [variant, tournament].map((rules) => digestOf(spelledOut(kernel, rules, name)));
    if (then !== now) pinned.set(`${pin.tournament} ${name} ${then}`, variant);
  }
  return [...tournaments, ...pinned.values()];
}

/** One line for each parameter through which tuning could bend the tournament. */
export function tunableWarnings(kernel: Kernel, tournament: Tournament): string[] {
  const used = new Set<string>();
  gameOf(kernel, tournament, used);
  return [...used]
    .filter((name) => kernel.params.get(name)?.range)
    .map(
      (name) =>
        `${tournament.name} uses the tunable parameter ${name}. A record keeps today's value, whatever an amendment makes of it.`,
    );
}

export function titleOf({ name, frozen }: Tournament): string {
  return frozen ? `${name} (with its detector as it was)` : name;
}

/** What "none found" takes for granted. */
export function assumptionsOf(kernel: Kernel, tournament: Tournament): string[] {
  const { honest } = gameOf(kernel, tournament);
  if (honest.size === 0) return ['Every actor is in the coalition, and may make any legal move.'];
  const moves = tournament.others.map(({ move, when, before }) => {
    const condition = when.text === 'true' ? '' : ` when ${when.text}`;
    const waits = before.length > 0 ? `, before any ${before.map(({ text }) => text).join(' or ')}` : '';
    return `${move.text}${condition}${waits}`;
  });
  const who = `The others (${[...honest].join(', ')})`;
  return moves.length === 0
    ? [`${who} never move.`]
    : moves.map((move, at) => `${at === 0 ? `${who} only` : 'They also'} ${move}.`);
}

export function summaryOf(tournament: Tournament, { states, paths, exhausted, unfinished }: Search): string {
  const reached = [...paths].map(([name, { moves }]) => `${name} is reached in ${count(moves.length, 'move')}.`);
  const rest = exhausted
    ? `${paths.size > 0 ? 'Nothing else' : 'No objective'} is reached in all ${count(states, 'state')}.`
    : unfinished;
  return [`${titleOf(tournament)}:`, ...reached, rest].filter(Boolean).join(' ');
}
