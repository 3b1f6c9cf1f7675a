// Plays tournaments on one version of a kernel.
import { digestOf } from '../core/digest.ts';
import { count, listed } from '../core/text.ts';
import { castsOf, membersOf } from './coalitions.ts';
import type { Edition } from './files.ts';
import { proseIn } from './language/articles.ts';
import { gameOf } from './language/game.ts';
import { lengthOf, type Kernel } from './language/model.ts';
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
  const { files, objectives, budget } = tournament;
  const meanings = [...objectives.keys()].map((objective) => [objective, meaningOf(kernel, tournament, objective)]);
  const key = digestOf([edition.version, [...files.values()], meanings, settings.symmetry ?? true]);
  // A search that was cut short answers only the very same question.
  const exactKey = digestOf([key, budget, settings.seed ?? 1, settings.random ?? true, settings.firstOnly ?? false]);
  const known = searches.get(key) ?? searches.get(exactKey);
  if (known) return known;
  const result = await searchCasts(kernel, tournament, settings);
  const isWhole = result.exhausted || (result.unfinished === undefined && !settings.firstOnly);
  searches.set(isWhole ? key : exactKey, result);
  return result;
}

/** One search for each kind of coalition, as one result. */
export async function searchCasts(kernel: Kernel, tournament: Tournament, settings: PlaySettings): Promise<Search> {
  const { name, anyOf, budget } = tournament;
  if (!anyOf) return search(gameOf(kernel, tournament), { ...settings, title: `Searching ${name}`, budget });
  const results: Search[] = [];
  const paths: Search['paths'] = new Map();
  const casts = castsOf(kernel, tournament);
  for (const cast of casts) {
    const coalition = membersOf(cast)!;
    const title = `Searching ${name} with ${listed(coalition)}`;
    const found = await search(gameOf(kernel, cast), { ...settings, title, budget });
    results.push({ ...found, unfinished: found.unfinished && `With ${listed(coalition)}: ${found.unfinished}` });
    for (const [objective, path] of found.paths)
      if (lengthOf(path.moves) < (paths.has(objective) ? lengthOf(paths.get(objective)!.moves) : Infinity))
        paths.set(objective, { ...path, coalition });
    if (settings.firstOnly && paths.size > 0) break;
  }
  const depth = Math.min(...results.map((one) => one.depth ?? Infinity));
  for (const path of paths.values()) path.shortest &&= lengthOf(path.moves) <= depth + 1;
  const isDone = paths.size === tournament.objectives.size && paths.size > 0;
  const unfinished = results.filter((one) => one.unfinished).toSorted((a, b) => (a.depth ?? 0) - (b.depth ?? 0));
  return {
    states: results.reduce((total, { states }) => total + states, 0),
    transitions: results.reduce((total, { transitions }) => total + transitions, 0),
    exhausted: results.length === casts.length && results.every(({ exhausted }) => exhausted),
    unfinished: isDone ? undefined : unfinished[0]?.unfinished,
    depth: isDone || depth === Infinity ? undefined : depth,
    paths: new Map(
      [...tournament.objectives.keys()].flatMap((one) => (paths.has(one) ? [[one, paths.get(one)!]] : [])),
    ),
    neverFired: results[0]!.neverFired.filter((action) =>
      results.every(({ neverFired }) => neverFired.includes(action)),
    ),
    symmetric: casts.length === 1 ? results[0]!.symmetric : [],
    warnings: [...new Set(results.flatMap(({ warnings }) => warnings))],
  };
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
  const prose = proseIn(kernel, 'articles');
  const unplayed = prose.length > 0 ? [`Articles that are only prose stop nobody: ${listed(prose)}.`] : [];
  return [...coalitionLines(kernel, tournament), ...conductLines(kernel, tournament), ...unplayed];
}

function coalitionLines(kernel: Kernel, tournament: Tournament): string[] {
  if (!tournament.anyOf) return [];
  const { size, of } = tournament.anyOf;
  const kinds = castsOf(kernel, tournament).map((cast) => `[${membersOf(cast)!.join(', ')}]`);
  return [
    `The coalition is any ${size} of ${of?.text ?? 'the actors'}. One of each kind was searched: ${listed(kinds)}.`,
  ];
}

function conductLines(kernel: Kernel, tournament: Tournament): string[] {
  const { honest } = gameOf(kernel, castsOf(kernel, tournament)[0]!);
  if (honest.size === 0) return ['Every actor is in the coalition, and may make any legal move.'];
  const moves = tournament.others.map(({ move, when, before }) => {
    const condition = when.text === 'true' ? '' : ` when ${when.text}`;
    const waits = before.length > 0 ? `, before any ${before.map(({ text }) => text).join(' or ')}` : '';
    return `${move.text}${condition}${waits}`;
  });
  const who = tournament.anyOf ? 'The others' : `The others (${[...honest].join(', ')})`;
  return moves.length === 0
    ? [`${who} never move.`]
    : moves.map((move, at) => `${at === 0 ? `${who} only` : 'They also'} ${move}.`);
}

export function summaryOf(tournament: Tournament, { states, paths, exhausted, unfinished }: Search): string {
  const reached = [...paths].map(
    ([name, { moves, coalition }]) =>
      `${name} is reached${coalition ? ` by ${listed(coalition)}` : ''} in ${count(lengthOf(moves), 'move')}.`,
  );
  const rest = exhausted
    ? `${paths.size > 0 ? 'Nothing else' : 'No objective'} is reached in all ${count(states, 'state')}.`
    : unfinished;
  return [`${titleOf(tournament)}:`, ...reached, rest].filter(Boolean).join(' ');
}
