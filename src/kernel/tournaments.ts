// Plays tournaments on one version of a kernel.
import { digestOf } from '../core/digest.ts';
import { count } from '../core/text.ts';
import type { Edition } from './files.ts';
import { gameOf } from './language/game.ts';
import type { Kernel } from './language/model.ts';
import type { RulesOfPlay, Tournament } from './language/tournament.ts';
import { meaningOf } from './referee/detector.ts';
import { search, type Search, type SearchSettings } from './search/search.ts';

export type PlaySettings = Omit<SearchSettings, 'title' | 'budget'>;

export type Played = { tournament: Tournament; search: Search }[];

/** A loop asks the same question as attacker, as amender and for its stop evidence. */
const searches = new Map<string, Search>();

export async function playTournament(
  edition: Edition,
  tournament: Tournament,
  settings: PlaySettings,
): Promise<Search> {
  const kernel = edition.load();
  const { name, files, objectives, budget } = tournament;
  const meanings = [...objectives.keys()].map((objective) => [objective, meaningOf(kernel, tournament, objective)]);
  const key = digestOf([edition.version, [...files.values()], meanings, settings.symmetry ?? true]);
  const known = searches.get(key);
  if (known) return known;
  const result = await search(gameOf(kernel, tournament), { ...settings, title: `Searching ${name}`, budget });
  if (result.exhausted || (result.unfinished === undefined && !settings.firstOnly)) searches.set(key, result);
  return result;
}

/** One line for each parameter through which tuning could bend the tournament. */
export function tunableWarnings(kernel: Kernel, tournament: Tournament): string[] {
  const tunable = (rules: RulesOfPlay): string[] => {
    const used = new Set<string>();
    gameOf(kernel, rules, used);
    return [...used].filter((name) => kernel.params.get(name)?.range);
  };
  const allowing = { ...tournament, others: [], objectives: tournament.mustAllow };
  const inWatches = tunable({ ...allowing, objectives: new Map() });
  return [
    ...tunable(tournament).map(
      (name) =>
        `${tournament.name} uses the tunable parameter ${name}. A record keeps today's value, whatever an amendment makes of it.`,
    ),
    ...tunable(allowing)
      .filter((name) => !inWatches.includes(name))
      .map(
        (name) =>
          `must_allow of ${tournament.name} uses the tunable parameter ${name}. An amendment must keep it reachable with today's value too.`,
      ),
  ];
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
