// Judges one candidate amendment, cheapest test first: the known paths, then `must_allow`, then the searches.
import { unlessMistaken, UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { editionOf, type Edition } from '../files.ts';
import { cooperativeGame, gameOf } from '../language/game.ts';
import type { Game, Kernel, Move } from '../language/model.ts';
import type { Tournament } from '../language/tournament.ts';
import { recordedPin, withPins } from '../meanings.ts';
import { lastWitness, type Allowance } from '../must-allow.ts';
import { closingArticle, thaw, type Detector } from '../referee/detector.ts';
import { play, toward, type Play } from '../referee/play.ts';
import { stillAllowed } from '../still-allowed.ts';
import { playTournament, summaryOf, type PlaySettings } from '../tournaments.ts';
import { amendmentOf, knobsOf, showChanges, valueOf, withSwitches, type Changes, type Knob } from './knobs.ts';
import { rewrite } from './rewrite.ts';

/** How far a hasty check looks for a witness. Showing that there is none can take millions of states. */
const HASTY_STATES = 100_000;
/** A patient one gets this share of the tournament's budget, and random play. */
const PATIENT_SHARE = 0.1;
/** Proofs that a `must_allow` is lost are kept exact until they have cost this many states. Then causes are guessed. */
const EXACT_STATES = { hasty: 500_000, patient: 5_000_000 };
/** Loading and compiling a candidate costs about as much as searching this many. */
const SETUP_STATES = 5000;

export interface Brief {
  start: Edition;
  version: string;
  tournaments: Tournament[];
  records: { moves: Move[]; detector: Detector }[];
  settings: PlaySettings;
}

/** A path that an amendment must deal with. */
interface KnownPath {
  game: Game;
  moves: Move[];
  dealtWith(played: Play): boolean;
  /** What to say where it is not. */
  failure: string;
}

export class Checker {
  readonly knobs: Knob[];
  /** Why candidates were refused: how many, and the first. */
  readonly refused = new Map<string, { times: number; first: string }>();
  searches = 0;
  /** Whether the cause of a refusal was guessed, so that finding no amendment proves nothing. */
  guessed = false;
  readonly #brief: Brief;
  readonly #switched: Kernel;
  readonly #paths: KnownPath[];
  #spent = 0;

  constructor(brief: Brief) {
    this.#brief = brief;
    this.knobs = knobsOf(brief.start.load());
    this.#switched = withSwitches(brief.start.load());
    this.#paths = brief.records.map(({ moves, detector }) => ({
      game: gameOf(this.#switched, thaw(detector)),
      moves,
      dealtWith: (played) => closingArticle(played, detector) !== undefined,
      failure: `no article closes the recorded path to ${detector.objective.name}`,
    }));
  }

  edition(changes: Changes): Edition {
    const { start, version } = this.#brief;
    return editionOf(
      rewrite(start.content.toString(), amendmentOf(this.knobs, changes, version)),
      `version ${version}`,
    );
  }

  /** The knobs to blame, or nothing where the amendment works. It may refuse one that works, never the reverse. */
  async check(changes: Changes, hasty: boolean): Promise<number[] | undefined> {
    try {
      const blamed = this.#checkPaths(changes);
      if (blamed) return blamed;
      const edition = this.edition(changes);
      return (await this.#checkAllowed(changes, edition, hasty)) ?? (await this.#checkSearches(changes, edition));
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return this.#refuse(changes, oneLine(error.message));
    }
  }

  #refuse(changes: Changes, reason: string, blamed = [...this.knobs.keys()]): number[] {
    const { times = 0, first = showChanges(this.knobs, changes) } = this.refused.get(reason) ?? {};
    this.refused.set(reason, { times: times + 1, first });
    return blamed;
  }

  /** Plays moves under an amendment, and notes which knobs the referee looked at. No play where it met a fault. */
  #trace(game: Game, moves: Move[], changes: Changes): { played?: Play; read: number[] } {
    const read = new Set<number>();
    const param: Game['param'] = (name) => {
      const knob = this.knobs.findIndex((one) => one.name === name);
      if (knob < 0) return game.param(name);
      read.add(knob);
      return valueOf(this.knobs, changes, knob);
    };
    return { played: unlessMistaken(() => play({ ...game, param }, moves)), read: [...read] };
  }

  #checkPaths(changes: Changes): number[] | undefined {
    for (const path of this.#paths) {
      const { played, read } = this.#trace(path.game, path.moves, changes);
      if (!played || !path.dealtWith(played)) return this.#refuse(changes, path.failure, read);
    }
    return undefined;
  }

  async #checkAllowed(changes: Changes, edition: Edition, hasty: boolean): Promise<number[] | undefined> {
    for (const tournament of this.#brief.tournaments) {
      const lost = await this.#lostAllowance(edition, tournament, hasty);
      if (!lost) continue;
      const reason = `${tournament.name} must allow ${lost.name}${lost.redefined ? ' as it was meant before' : ''}, which ${lost.status === 'failed' ? 'it forbids' : 'was not shown'}`;
      this.#spent += SETUP_STATES + (lost.states ?? 0);
      if (lost.status === 'failed' && this.#spent <= EXACT_STATES[hasty ? 'hasty' : 'patient']) {
        // Adopting more drafts only takes moves away, so none of those can bring it back.
        const hopeful = [...this.knobs.keys()].filter(
          (knob) => !this.knobs[knob]!.draft || valueOf(this.knobs, changes, knob),
        );
        return this.#refuse(changes, reason, hopeful);
      }
      this.guessed = true;
      const culprits = await this.#culprits(changes, tournament, lost.name);
      return this.#refuse(
        culprits,
        reason,
        culprits.map(([knob]) => knob),
      );
    }
    return undefined;
  }

  async #lostAllowance(edition: Edition, tournament: Tournament, hasty: boolean): Promise<Allowance | undefined> {
    const { states } = tournament.budget;
    const wanted = Math.max(HASTY_STATES, hasty ? 0 : Math.ceil(states * PATIENT_SHARE));
    const budget = { ...tournament.budget, states: Math.min(states, wanted) };
    const allowances = await stillAllowed(
      edition.load(),
      this.#brief.start.load(),
      { ...tournament, budget },
      { ...this.#brief.settings, random: !hasty },
    );
    return allowances.find(({ status }) => status !== 'passed');
  }

  /** A few of the changes that lose this `must_allow` by themselves. Those that its last witness meets are suspected. */
  async #culprits(changes: Changes, tournament: Tournament, name: string): Promise<Changes> {
    const only = { ...tournament, mustAllow: new Map([[name, tournament.mustAllow.get(name)!]]) };
    const loses = async (some: Changes): Promise<boolean> =>
      some.length === changes.length || (await this.#lostAllowance(this.edition(some), only, true)) !== undefined;
    const game = toward(cooperativeGame(this.#switched, tournament), name);
    const { read } = this.#trace(game, lastWitness(this.#switched, tournament, name), changes);
    const suspects = changes.filter(([knob]) => read.includes(knob));
    let culprits = (await loses(suspects)) ? suspects : changes;
    for (const change of culprits) {
      const fewer = culprits.filter((other) => other !== change);
      if (await loses(fewer)) culprits = fewer;
    }
    return culprits;
  }

  async #checkSearches(changes: Changes, edition: Edition): Promise<number[] | undefined> {
    const { tournaments, records, settings } = this.#brief;
    for (const tournament of withPins(
      edition.load(),
      tournaments,
      records.map(({ detector }) => recordedPin(edition.load(), detector)),
    )) {
      this.searches++;
      const search = await playTournament(edition, tournament, { ...settings, firstOnly: true });
      for (const [objective, { moves }] of search.paths) {
        this.#paths.push({
          game: toward(gameOf(this.#switched, tournament), objective),
          moves,
          dealtWith: ({ ending }) => ending.kind !== 'reached',
          failure: `another path reaches ${objective}`,
        });
      }
      if (search.paths.size > 0 || !search.exhausted)
        return this.#checkPaths(changes) ?? this.#refuse(changes, oneLine(summaryOf(tournament, search)));
    }
    return undefined;
  }
}
