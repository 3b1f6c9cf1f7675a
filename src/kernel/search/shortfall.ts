// What a search says when it could not finish.
import { count, indent } from '../../core/text.ts';
import { showMoves } from '../language/model.ts';
import type { Budget } from '../language/tournament.ts';
import type { Survey } from './breadth-first.ts';

export function overBudget(end: Survey['end'], states: number, budget: Budget): string | undefined {
  if (end === 'reached' || end === 'exhausted') return undefined;
  if (end === 'memory') return `The search ran out of memory after ${count(states, 'state')}.`;
  return `The search passed its budget of ${count(budget[end], end === 'states' ? 'state' : 'second')}.`;
}

/** `obstacles` are what kept actors from being searched once. */
export function shortfall(
  { end, states, depth, stalled }: Survey,
  budget: Budget,
  obstacles: string[],
): string | undefined {
  if (end === 'reached') return undefined;
  if (stalled)
    return `Honest moves wait for each other (\`before\`), which leaves no move after:\n${indent(showMoves(stalled))}`;
  const why = overBudget(end, states, budget);
  if (!why) return undefined;
  const remedies = [
    ...(obstacles.length > 0 ? ['lift what keeps symmetry off'] : []),
    'model fewer actors or narrower ranges',
    end === 'memory' ? 'give it more memory (`budget.megabytes`)' : `raise \`budget.${end}\``,
  ];
  return [
    `${why} What it did not reach takes more than ${count(depth, 'move')}, if it can be reached at all.`,
    ...obstacles.map((obstacle) => `Symmetry is off ${obstacle}.`),
    `To go further: ${remedies.join(', or ')}.`,
  ].join('\n');
}
