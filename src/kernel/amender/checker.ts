// Judges one candidate amendment, cheapest test first: the known paths, a witness of each right, the searches, and dead ends.
import { unlessMistaken, UsageError } from '../../core/errors.ts';
import { oneLine } from '../../core/text.ts';
import { withCoalition } from '../coalitions.ts';
import { editionOf, type Edition } from '../files.ts';
import { cooperativeGame, gameOf } from '../language/game.ts';
import { lengthOf, showMove, type Game, type Kernel, type Move } from '../language/model.ts';
import type { Tournament } from '../language/tournament.ts';
import { recordedPin, withPins } from '../meanings.ts';
import { byWhom, lastWitness, type Allowance } from '../must-allow.ts';
import { closingArticle, thaw, type Detector } from '../referee/detector.ts';
import { play, toward, type Play } from '../referee/play.ts';
import { stillAllowed } from '../still-allowed.ts';
import { playTournament, summaryOf, type PlaySettings } from '../tournaments.ts';
import { atTheStart, type Transcript } from '../trials.ts';
import {
  amendmentOf,
  knobsOf,
  settingOf,
  showChanges,
  valueOf,
  withSwitches,
  type Changes,
  type Knob,
} from './knobs.ts';
import { rewrite } from './rewrite.ts';

/** How far a hasty check looks for a witness. Showing that there is none can take millions of states. */
const HASTY_STATES = 100_000;
/** A patient one gets this share of the tournament's budget, and random play. */
const PATIENT_SHARE = 0.1;
/** Proofs that a `must_allow` is lost are kept exact until they have cost this many states. Then causes are guessed. */
const EXACT_STATES = { hasty: 500_000, patient: 5_000_000 };
/** Loading and compiling a candidate costs about as much as searching this many. */
export const SETUP_STATES = 5000;
/** And the referee takes as long over one move. */
const MOVE_STATES = 20;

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
  failure(played?: Play): string;
}

export class Checker {
  readonly knobs: Knob[];
  /** Why candidates were refused: how many, and the first. */
  readonly refused = new Map<string, { times: number; first: string; isRight: boolean }>();
  /** The paths that its searches found, each with the amendment under which it was. */
  readonly found: { transcript: Transcript; edition: Edition }[] = [];
  searches = 0;
  /** All its work so far, as so many states searched. */
  effort = 0;
  /** Whether the cause of a refusal was guessed, so that finding no amendment proves nothing. */
  guessed = false;
  /** Whether one was refused only because its search could not finish. */
  overBudget = false;
  readonly #brief: Brief;
  readonly #switched: Kernel;
  readonly #paths: KnownPath[];
  /** The patient pass asks again. */
  readonly #rights = new Map<string, Allowance[]>();
  #spent = 0;

  constructor(brief: Brief) {
    this.#brief = brief;
    this.knobs = knobsOf(brief.start.load());
    this.#switched = withSwitches(brief.start.load());
    this.#paths = brief.records.map(({ moves, detector }) => ({
      game: gameOf(this.#switched, thaw(detector)),
      moves,
      dealtWith: (played) => closingArticle(played, detector) !== undefined,
      failure: (played) => whyNotClosed(detector.objective.name, played),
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
      return (
        (await this.#checkAllowed(changes, edition, hasty)) ??
        (await this.#checkSearches(changes, edition)) ??
        (await this.#checkDeadEnds(changes, edition))
      );
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return this.#refuse(changes, oneLine(error.message));
    }
  }

  #refuse(changes: Changes, reason: string, blamed = [...this.knobs.keys()], isRight = false): number[] {
    const { times = 0, first = showChanges(this.knobs, changes) } = this.refused.get(reason) ?? {};
    this.refused.set(reason, { times: times + 1, first, isRight });
    return blamed;
  }

  /** Plays moves under an amendment, and notes which knobs the referee looked at. No play where it met a fault. */
  #trace(game: Game, moves: Move[], changes: Changes): { played?: Play; read: number[] } {
    const read = new Set<number>();
    const param: Game['param'] = (name) => {
      const knob = this.knobs.findIndex((one) => one.name === name);
      if (knob < 0) return game.param(name);
      read.add(knob);
      return settingOf(this.knobs[knob]!, valueOf(this.knobs, changes, knob));
    };
    this.effort += MOVE_STATES * moves.length;
    return { played: unlessMistaken(() => play({ ...game, param }, moves)), read: [...read] };
  }

  #checkPaths(changes: Changes): number[] | undefined {
    for (const path of this.#paths) {
      const { played, read } = this.#trace(path.game, path.moves, changes);
      if (!played || !path.dealtWith(played)) return this.#refuse(changes, path.failure(played), read);
    }
    return undefined;
  }

  async #checkAllowed(changes: Changes, edition: Edition, hasty: boolean): Promise<number[] | undefined> {
    for (const tournament of this.#brief.tournaments) {
      const lost = await this.#lostAllowance(edition, tournament, hasty);
      if (!lost) continue;
      const reason = whyLost(lost);
      this.#spent += SETUP_STATES + (lost.states ?? 0);
      if (lost.status === 'failed' && this.#spent <= EXACT_STATES[hasty ? 'hasty' : 'patient']) {
        // A draft that replaces nothing only takes moves away, so it cannot bring a witness back.
        const hopeful = [...this.knobs.keys()].filter(
          (knob) => !this.knobs[knob]!.draft || this.knobs[knob]!.replaces || valueOf(this.knobs, changes, knob),
        );
        return this.#refuse(changes, reason, hopeful, true);
      }
      this.guessed = true;
      const culprits = await this.#culprits(changes, tournament, lost.name);
      // With no culprit it was lost from the start, and any change may bring it back.
      if (culprits.length === 0 && lost.status === 'failed') return this.#refuse(changes, reason, undefined, true);
      return this.#refuse(
        culprits,
        reason,
        culprits.map(([knob]) => knob),
        true,
      );
    }
    return undefined;
  }

  /** Any knob may be to blame: one that takes a move away can close the way into a dead end, or the way out. */
  async #checkDeadEnds(changes: Changes, edition: Edition): Promise<number[] | undefined> {
    const { start, tournaments, settings } = this.#brief;
    for (const tournament of tournaments) {
      const key = `${tournament.name} ${changes.join()}`;
      const allowances =
        this.#rights.get(key) ?? (await stillAllowed(edition.load(), start.load(), tournament, settings));
      this.#rights.set(key, allowances);
      this.effort += allowances.reduce((total, { states }) => total + (states ? SETUP_STATES + states : 0), 0);
      const lost = allowances.find(({ status }) => status !== 'passed');
      if (lost) return this.#refuse(changes, whyLost(lost), undefined, true);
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
      { ...this.#brief.settings, random: !hasty, quick: true },
    );
    this.effort += SETUP_STATES + Math.max(0, ...allowances.map((one) => one.states ?? 0));
    return allowances.find(({ status }) => status !== 'passed');
  }

  /** A few of the changes that lose this `must_allow` by themselves. Those that its last witness meets are suspected. */
  async #culprits(changes: Changes, tournament: Tournament, name: string): Promise<Changes> {
    const only = { ...tournament, mustAllow: new Map([[name, tournament.mustAllow.get(name)!]]) };
    const loses = async (some: Changes): Promise<boolean> =>
      some.length === changes.length || (await this.#lostAllowance(this.edition(some), only, true)) !== undefined;
    const game = toward(cooperativeGame(this.#switched, tournament, tournament.mustAllow.get(name)!.by), name);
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
      this.effort += SETUP_STATES + search.states;
      for (const [objective, { moves, coalition }] of search.paths) {
        const transcript = { tournament: tournament.name, objective, ...(coalition && { coalition }), moves };
        this.found.push({ transcript, edition });
        this.#paths.push({
          game: toward(gameOf(this.#switched, withCoalition(tournament, coalition)), objective),
          moves,
          dealtWith: ({ ending }) => ending.kind !== 'reached',
          failure: () => (lengthOf(moves) === 0 ? atTheStart(objective) : `another path reaches ${objective}`),
        });
      }
      if (search.paths.size === 0 && search.depth !== undefined) {
        this.overBudget = true;
        return this.#refuse(changes, `the search of ${tournament.name} found nothing, but passed its budget`);
      }
      if (search.paths.size > 0 || !search.exhausted)
        return this.#checkPaths(changes) ?? this.#refuse(changes, oneLine(summaryOf(tournament, search)));
    }
    return undefined;
  }
}

function whyNotClosed(objective: string, played?: Play): string {
  if (!played || played.ending.kind === 'reached') return `no article closes the recorded path to ${objective}`;
  return `the recorded path to ${objective} lapses: it no longer gets there, but no article refuses one of the coalition's moves. Only an article closes a record, so move the test from the action's \`when\` or \`if\` into an article`;
}

function whyLost({ tournament, name, status, redefined, deadEnd }: Allowance): string {
  const right = tournament.mustAllow.get(name)!;
  const wanted = `${tournament.name} must ${right.always ? 'always ' : ''}allow ${name}${byWhom(right)}${redefined ? ' as it was meant before' : ''}`;
  if (deadEnd?.length) return `${wanted}, which is lost for good after ${deadEnd.map(showMove).join(', then ')}`;
  return `${wanted}, which ${status === 'failed' ? 'it forbids' : 'was not shown'}`;
}
