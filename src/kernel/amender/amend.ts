// The built-in builder: one amendment, planned from the starting version.
import { checkData } from '../../config/schema-errors.ts';
import { count } from '../../core/text.ts';
import type { Reproduction } from '../../core/types.ts';
import type { Edition } from '../files.ts';
import type { Tournament } from '../language/tournament.ts';
import { detectorSchema } from '../referee/detector.ts';
import { paceOf, type Watcher } from '../search/pace.ts';
import { transcriptSchema } from '../trials.ts';
import { Checker } from './checker.ts';
import { showChanges } from './knobs.ts';
import { plan } from './plan.ts';

/** The amender may take as long as the tournaments' budgets together, and at least this. */
const LEAST_SECONDS = 60;
const REASONS_SHOWN = 8;

export async function amend(
  start: Edition,
  version: string,
  tournaments: Tournament[],
  known: Reproduction[],
  watcher: Watcher,
): Promise<{ text: string; rootCause: string; summary: string } | { blocked: string }> {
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
  let result = await plan(checker.knobs, (changes) => checker.check(changes, true), pace);
  if ('none' in result && checker.guessed) {
    checker.refused.clear();
    checker.guessed = false;
    result = await plan(checker.knobs, (changes) => checker.check(changes, false), pace);
  }
  if ('none' in result) return { blocked: whyBlocked(checker, result.none) };
  const objectives = [...new Set(records.map(({ detector }) => detector.objective.name))].join(', ');
  return {
    text: checker.edition(result.changes).content.toString(),
    rootCause: `Under version ${start.load().version}, ${objectives ? `legal moves reach ${objectives}` : 'the tournaments do not pass'}.`,
    summary: showChanges(checker.knobs, result.changes),
  };
}

function whyBlocked({ knobs, refused, searches, guessed }: Checker, why: 'exhausted' | 'gave-up'): string {
  const advice = 'Write a draft, give a parameter a range, or name another builder with --builder.';
  if (knobs.length === 0)
    return `The kernel has no tunable parameter and no draft, so the amender has nothing to try. ${advice}`;
  const none = guessed ? 'The amender found no amendment that' : 'No amendment';
  const verdict = why === 'gave-up' ? 'The amender reached its limit before it found an amendment that' : none;
  const names = knobs.map(({ name, sampled }) => (sampled ? `${name} (some of its values)` : name)).join(', ');
  const reasons = [...refused].map(
    ([reason, { times, first }]) =>
      `- With ${first}${times > 1 ? `, and with ${count(times - 1, 'other amendment')}` : ''}: ${reason}`,
  );
  return [
    `${verdict} closes every path and keeps must_allow. It tried ${names}, with ${count(searches, 'search', 'searches')}:`,
    ...reasons.slice(-REASONS_SHOWN),
    advice,
  ].join('\n');
}
