// The built-in builder: one amendment, planned from the starting version.
import { checkData } from '../../config/schema-errors.ts';
import type { AmendmentReport } from '../../core/amendment.ts';
import { unlessMistaken } from '../../core/errors.ts';
import { failureKey, whyUnrecordable } from '../../core/failure.ts';
import { count } from '../../core/text.ts';
import type { Reproduction } from '../../core/types.ts';
import type { Edition } from '../files.ts';
import type { Tournament } from '../language/tournament.ts';
import { namings } from '../namings.ts';
import { detectorSchema, replayOn } from '../referee/detector.ts';
import { paceOf, type Watcher } from '../search/pace.ts';
import { transcriptSchema, tryAttack, type Transcript } from '../trials.ts';
import { Checker } from './checker.ts';
import { DeadLetters } from './dead-letters.ts';
import { showChanges, type Changes } from './knobs.ts';
import { marginsOf } from './margins.ts';
import { plan, type Check, type Plan } from './plan.ts';

/** The amender may take as long as the tournaments' budgets together, and at least this. */
const LEAST_SECONDS = 60;
const REASONS_SHOWN = 8;
const OTHERS_SHOWN = 3;
/** On the scale of `DeadLetters`: worse than an idle article, and not as bad as a dead action. */
const NAMING_HARM = 4;
/** Once one amendment works, others are looked for: this many in all, with this many more changes, for so many states. */
const FURTHER = { amendments: 8, changes: 2, states: 1_500_000 };

export interface Amended {
  text: string;
  rootCause: string;
  summary: string;
  amendments: AmendmentReport[];
  /** Paths that were met on the way, have no record, and are closed. Each has a version on which it is open. */
  closed: { transcript: Transcript; edition: Edition }[];
}

export async function amend(
  start: Edition,
  version: string,
  tournaments: Tournament[],
  known: Reproduction[],
  watcher: Watcher,
): Promise<Amended | { blocked: string }> {
  const records = known.map(({ transcript, detector }) => ({
    moves: checkData(transcript, transcriptSchema).moves,
    detector: checkData(detector, detectorSchema),
  }));
  const checker = new Checker({ start, version, tournaments, records, settings: watcher });
  const seconds = Math.max(
    LEAST_SECONDS,
    tournaments.reduce((total, { budget }) => total + budget.seconds, 0),
  );
  const pace = paceOf('Planning an amendment', seconds, watcher);
  // By amendment that works: how many paths had been found by then, and with how much effort.
  const accepted = new Map<string, { paths: number; effort: number }>();
  const planned = (hasty: boolean): Promise<Plan> => {
    const check: Check = async (changes) => {
      const blamed = await checker.check(changes, hasty);
      if (!blamed) accepted.set(changes.join(), { paths: checker.found.length, effort: checker.effort });
      return blamed;
    };
    const isEnough = ([first, ...others]: Changes[], size: number): boolean =>
      first !== undefined &&
      (others.length + 1 >= FURTHER.amendments ||
        size > first.length + FURTHER.changes ||
        checker.effort > accepted.get(first.join())!.effort + FURTHER.states);
    return plan(checker.knobs, check, pace, isEnough);
  };
  let result = await planned(true);
  if (result.found.length === 0 && checker.guessed) {
    checker.refused.clear();
    checker.guessed = false;
    result = await planned(false);
  }
  if (result.found.length === 0) return { blocked: whyBlocked(checker, result.exhausted) };

  const choice = await ranked(result.found, checker, start, tournaments, watcher);
  const { changes, edition, report } = choice[0]!;
  const objectives = [...new Set(records.map(({ detector }) => detector.objective.name))].join(', ');
  const met = checker.found.slice(0, accepted.get(changes.join())!.paths);
  return {
    text: edition.content.toString(),
    rootCause: `Under version ${start.load().version}, ${objectives ? `legal moves reach ${objectives}` : 'the tournaments do not pass'}.`,
    summary: report.changes,
    amendments: choice.map((one) => one.report),
    closed: met.flatMap((path) => closedBy(edition, path, start, tournaments, known) ?? []),
  };
}

/** The best few. Those that make nothing dead and name nobody come first, then the shortest, then the hardest to defeat. */
async function ranked(
  found: Changes[],
  checker: Checker,
  start: Edition,
  tournaments: Tournament[],
  watcher: Watcher,
): Promise<{ changes: Changes; edition: Edition; report: AmendmentReport }[]> {
  const deadLetters = new DeadLetters(start.load(), watcher);
  const appraised = [];
  for (const changes of found) {
    if (appraised.filter(({ flaws }) => flaws === 0).length > OTHERS_SHOWN) break;
    const edition = checker.edition(changes);
    const { dead, perhaps, harm } = await deadLetters.under(edition.load());
    const names = namings(edition.load(), start.load());
    const flaws = harm + NAMING_HARM * names.length;
    appraised.push({ changes, edition, flaws, costs: { dead, perhapsDead: perhaps, names } });
  }
  const best = [];
  for (const one of appraised.toSorted((a, b) => a.flaws - b.flaws).slice(0, OTHERS_SHOWN + 1)) {
    const tuned = one.changes.map(([knob]) => checker.knobs[knob]!.name);
    best.push({ ...one, margins: await marginsOf(one.edition.load(), tournaments, tuned, watcher) });
  }
  best.sort(
    (a, b) => a.flaws - b.flaws || a.changes.length - b.changes.length || b.margins.withstands - a.margins.withstands,
  );
  return best.map(({ changes, edition, margins, costs }, at) => ({
    changes,
    edition,
    report: { written: at === 0, changes: showChanges(checker.knobs, changes), ...margins, ...costs },
  }));
}

/** A path is recorded on the starting version where it is open there, and otherwise on the one where it was found. */
function closedBy(
  amended: Edition,
  { transcript, edition: foundOn }: Amended['closed'][number],
  start: Edition,
  tournaments: Tournament[],
  known: Reproduction[],
): Amended['closed'][number] | undefined {
  for (const edition of [start, foundOn]) {
    const [trial] = unlessMistaken(() => tryAttack(edition.load(), tournaments, transcript)) ?? [];
    if (!trial || whyUnrecordable(trial)) continue;
    const { moves } = checkData(trial.transcript, transcriptSchema);
    const replay = unlessMistaken(() => replayOn(amended.load(), moves, checkData(trial.detector, detectorSchema)));
    const isNew = !known.some((record) => failureKey(record) === failureKey(trial));
    return isNew && replay?.status === 'closed' ? { transcript, edition } : undefined;
  }
  return undefined;
}

function whyBlocked({ knobs, refused, searches, guessed, overBudget }: Checker, exhausted: boolean): string {
  const advice = overBudget
    ? "Raise the tournament's `budget`, or model fewer actors or narrower ranges."
    : 'Write a draft, give a parameter a range, or name another builder with --builder.';
  const none = guessed || overBudget ? 'The amender found no amendment that' : 'No amendment';
  const verdict = exhausted ? none : 'The amender reached its limit before it found an amendment that';
  const names = knobs.map(({ name, sampled }) => (sampled ? `${name} (some of its values)` : name)).join(', ');
  // A right that stands in the way is what the reader must decide on, so those are told first.
  const rights = [...refused].filter(([, { isRight }]) => isRight).slice(0, REASONS_SHOWN / 2);
  const rest = [...refused].filter(([, { isRight }]) => !isRight).slice(rights.length - REASONS_SHOWN);
  const reasons = [...rights, ...rest].map(
    ([reason, { times, first }]) =>
      `- With ${first}${times > 1 ? `, and with ${count(times - 1, 'other amendment')}` : ''}: ${reason}`,
  );
  return [
    knobs.length === 0
      ? 'The kernel has no tunable parameter and no draft, so the amender has nothing to try.'
      : `${verdict} closes every path and keeps must_allow. It tried ${names}, with ${count(searches, 'search', 'searches')}:`,
    ...reasons,
    advice,
  ].join('\n');
}
