// What the mutants show to be guarded. Where time ran out they show nothing, which is never as good as a test.
import type { ChangedPlace, Place } from '../core/mutants.ts';
import type { Checked } from '../core/review.ts';
import { count, listed, oneLine } from '../core/text.ts';
import type { Halt } from './state.ts';

/** Whether each of these is guarded now, or is no longer part of the change. One that seems gone may have a new name. */
export function areGuarded(places: Place[], now: Checked | undefined): boolean {
  if (now?.paths.length === 0) return true;
  if (!now?.mutants) return false;
  const { figure, places: changed } = now.mutants;
  return places.every(({ file, name }) => {
    const same = changed.find((place) => place.file === file && place.name === name);
    if (same) return same.status === 'guarded';
    return figure.unread === 0 && changed.every(({ status }) => status !== 'unknown');
  });
}

/** For `--strict`. */
export function whyNotGuarded(review: Checked | undefined): Pick<Halt, 'reason' | 'nextAction'> | undefined {
  if (review?.paths.length === 0) return undefined;
  const { figure, places = [] } = review?.mutants ?? {};
  const named = (wanted: ChangedPlace['status']): string[] =>
    places
      .filter(({ isFunction, status }) => isFunction && status === wanted)
      .map(({ file, name, line }) => `${oneLine(name, 60)} (${oneLine(file)}:${line})`);
  const unguarded = named('unguarded');
  if (unguarded.length > 0)
    return {
      reason: `With --strict: no test or probe guards ${listed(unguarded)}.`,
      nextAction: 'Add a test that fails when that code is wrong, then run the loop again.',
    };
  const unknown = figure
    ? [...named('unknown'), ...(figure.unread > 0 ? [count(figure.unread, 'more file')] : [])]
    : ['the change'];
  if (unknown.length === 0) return undefined;
  return {
    reason: `With --strict: nothing shows that a test or probe guards ${listed(unknown)}.`,
    nextAction: 'Add a test of it, or give the mutants more --review-seconds, then run the loop again.',
  };
}
