import type { Gap, Trial } from './types.ts';

/** An agent's attack that holds was a wrong guess. A search hands over only what it saw fail, so there it is a gap. */
export function unrepeated(searched: Trial[]): Gap[] {
  return searched
    .filter(({ result, category }) => category !== 'smoke' && (result === 'held' || result === 'vacuous'))
    .map(({ title, result, observed }) => ({
      attack: title,
      blocker: `It failed in the search, but its probe ${result === 'held' ? 'held' : 'was vacuous'}. ${observed}`,
      blocking: true,
    }));
}
