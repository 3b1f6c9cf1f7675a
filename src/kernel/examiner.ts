// What a kernel target runs on a version: searches, trials, `must_allow` and the stop evidence.
import { checkData } from '../config/schema-errors.ts';
import type { Json } from '../core/digest.ts';
import { explain, orOnMistake, UsageError } from '../core/errors.ts';
import type { Gap, GuardResult, Trial, Version } from '../core/types.ts';
import { blindSpots } from './blind-spots.ts';
import type { Edition } from './files.ts';
import type { Kernel } from './language/model.ts';
import type { Tournament } from './language/tournament.ts';
import { pinsOn, withPins } from './meanings.ts';
import type { Allowance } from './must-allow.ts';
import type { Search } from './search/search.ts';
import { stillAllowed } from './still-allowed.ts';
import { assumptionsOf, playTournament, summaryOf, titleOf, type Played, type PlaySettings } from './tournaments.ts';
import {
  allowanceSchema,
  allowanceTrial,
  attackSchema,
  faultTrial,
  guardName,
  playableTrial,
  tryAttack,
} from './trials.ts';
import type { Transcript } from './trials.ts';

export interface Examined {
  /** The kernel's name, which no amendment may change. */
  name?: string;
  tournaments(): Tournament[];
  /** The version that a loop started from. */
  start(): Edition | undefined;
  settings: PlaySettings;
}

/** A mistake in the version under examination is the target's failure, so it is a result here and never thrown. */
export class Examiner {
  readonly #examined: Examined;
  /** A search that ran out of budget is not run again for the same version. */
  readonly #played = new Map<Version, Played>();
  readonly #allowed = new Map<Version, Allowance[]>();

  constructor(examined: Examined) {
    this.#examined = examined;
  }

  /** For an objective that one of the `open` recorded paths reaches, it hands in that path. */
  search(edition: Edition, open: Transcript[], seed?: number): Promise<{ attacks: Json[]; gaps: Gap[] }> {
    const found = async (): Promise<{ attacks: Json[]; gaps: Gap[] }> => {
      const played = await this.#play(edition, seed);
      return {
        attacks: played.flatMap(({ tournament: { name }, search: { paths } }): Json[] => {
          if (paths.size === 0)
            return [{ tournament: name, moves: [], hypothesis: `A search of ${name} for any objective` }];
          return [...paths].map(
            ([objective, { moves, coalition }]) =>
              open.find((path) => path.tournament === name && path.objective === objective) ?? {
                tournament: name,
                objective,
                ...(coalition && { coalition }),
                moves,
              },
          );
        }),
        gaps: played.flatMap(({ tournament, search: { unfinished } }) =>
          unfinished ? [{ attack: `Search ${titleOf(tournament)}`, blocker: unfinished, blocking: true }] : [],
        ),
      };
    };
    return orOnMistake(found, (error) => ({
      attacks: [],
      gaps: [{ attack: 'Search', blocker: explain(error), blocking: true }],
    }));
  }

  async trial(attacks: Json[], edition: Edition): Promise<Trial[]> {
    const trials: Trial[] = [];
    // Every `must_allow` is tried below in any case.
    for (const attack of attacks.filter((one) => !allowanceSchema.safeParse(one).success))
      trials.push(...(await this.#tryOne(attack, edition)));
    const smoke = async (): Promise<Trial[]> => {
      const allowances = await this.#allowances(edition);
      return allowances.length > 0
        ? allowances.map(allowanceTrial)
        : [playableTrial(edition.load(), this.#examined.tournaments()[0]!)];
    };
    return [...trials, ...(await orOnMistake(smoke, (error) => [faultTrial(error, { moves: [] })]))];
  }

  async guard(edition: Edition): Promise<GuardResult[]> {
    const results = async (): Promise<GuardResult[]> =>
      (await this.#allowances(edition)).map(({ tournament, name, status, observed }) => ({
        name: guardName(tournament, name),
        status,
        observed,
      }));
    return orOnMistake(results, (error) =>
      this.#examined.tournaments().flatMap((tournament) =>
        [...tournament.mustAllow.keys()].map((name) => ({
          name: guardName(tournament, name),
          status: 'failed',
          observed: explain(error),
        })),
      ),
    );
  }

  /** One transcript as evidence: it holds only if nothing that it shows broke. */
  async transcriptEvidence(transcript: Json, edition: Edition): Promise<Trial> {
    const wanted = allowanceSchema.safeParse(transcript).data;
    const trials = wanted ? await this.trial([], edition) : await this.#tryOne(transcript, edition);
    return trials.find(({ result }) => result !== 'held') ?? trials[0]!;
  }

  searchEvidence(edition: Edition): Promise<Trial> {
    const transcript = { tournaments: this.#examined.tournaments().map(({ name }) => name) };
    const about = { title: 'The tournaments find nothing', category: 'invariant', transcript };
    const expected = 'Each search visits every state, and reaches no objective.';
    const evidence = async (): Promise<Trial> => {
      const played = await this.#play(edition);
      const lines = played.flatMap(({ tournament, search }) => [
        summaryOf(tournament, search),
        ...(search.exhausted && search.paths.size === 0 ? caveats(edition.load(), tournament, search) : []),
      ]);
      const earlier = this.#earlier(edition)?.load();
      const warnings = [
        ...new Set(played.flatMap(({ search }) => search.warnings)),
        ...(earlier ? blindSpots(edition.load(), earlier, played) : []),
      ];
      if (played.every(({ tournament }) => tournament.objectives.size === 0))
        return {
          ...about,
          expected,
          result: 'unavailable',
          observed: 'No tournament has an objective, so a search shows nothing.',
        };
      const reached = played.some(({ search }) => search.paths.size > 0);
      const result = reached ? 'broke' : played.every(({ search }) => search.exhausted) ? 'held' : 'unavailable';
      return {
        ...about,
        expected,
        result,
        observed: [...lines, ...warnings].join('\n'),
        ...(warnings.length > 0 && { warnings }),
      };
    };
    return orOnMistake(evidence, (error) => ({ ...about, expected, result: 'broke', observed: explain(error) }));
  }

  #load(edition: Edition): Kernel {
    const kernel = edition.load();
    const { name = kernel.name } = this.#examined;
    if (kernel.name === name) return kernel;
    throw new UsageError('bad-kernel', `${edition.name} renames the kernel ${name}, whose records go by that name.`);
  }

  #tryOne(attack: Json, edition: Edition): Promise<Trial[]> {
    const tried = async (): Promise<Trial[]> => {
      const given = checkData(attack, attackSchema);
      const trials = tryAttack(this.#load(edition), await this.#tournaments(edition), given);
      // A search that found nothing hands in no moves. What it saw is more use than their replay.
      const searched = this.#played
        .get(edition.version)
        ?.find(({ tournament }) => tournament.name === given.tournament);
      if (!searched || given.moves.length > 0 || trials[0]?.result !== 'held') return trials;
      return [{ ...trials[0], observed: summaryOf(searched.tournament, searched.search) }];
    };
    return orOnMistake(tried, (error) => [faultTrial(error, attack)]);
  }

  /** Each objective is also played as it was meant on the starting version. */
  async #tournaments(edition: Edition): Promise<Tournament[]> {
    const kernel = this.#load(edition);
    const written = this.#examined.tournaments();
    const start = this.#earlier(edition);
    return start ? withPins(kernel, written, await pinsOn(start, kernel, written, this.#examined.settings)) : written;
  }

  #earlier(edition: Edition): Edition | undefined {
    const start = this.#examined.start();
    return start?.version === edition.version ? undefined : start;
  }

  async #play(edition: Edition, seed?: number): Promise<Played> {
    const known = this.#played.get(edition.version);
    if (known) return known;
    const played: Played = [];
    for (const tournament of await this.#tournaments(edition))
      played.push({
        tournament,
        search: await playTournament(edition, tournament, { ...this.#examined.settings, seed }),
      });
    this.#played.set(edition.version, played);
    return played;
  }

  async #allowances(edition: Edition): Promise<Allowance[]> {
    const known = this.#allowed.get(edition.version);
    if (known) return known;
    const allowances: Allowance[] = [];
    const earlier = this.#earlier(edition)?.load();
    for (const tournament of this.#examined.tournaments())
      allowances.push(...(await stillAllowed(this.#load(edition), earlier, tournament, this.#examined.settings)));
    this.#allowed.set(edition.version, allowances);
    return allowances;
  }
}

function caveats(kernel: Kernel, tournament: Tournament, { neverFired }: Search): string[] {
  const idle = neverFired.length > 0 ? [`Never fired: ${neverFired.join(', ')}.`] : [];
  return [...assumptionsOf(kernel, tournament), ...idle].map((line) => `  ${line}`);
}
