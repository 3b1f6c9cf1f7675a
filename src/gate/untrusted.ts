// What to say of a failure while changes wait for trust. The usual advice would be to do what is already done.
import type { Config } from '../config/config.ts';
import { count } from '../core/text.ts';
import type { Changes } from './changes.ts';
import { verdictOf, type GateProblem } from './verdict.ts';

const FOLLOWS = {
  exploits: /^(record-deleted|stranded-record|(missing|altered|orphan)-test|changelog-(orphan|missing))$/,
  tests: /^(missing|altered|orphan)-test$/,
  changelog: /^changelog-/,
};
const SETTLED_BY_EVENT = /^(exploit-(open|lapsed)|accept-expired|discovery-not-open|base-not-merged)$/;

/** `proposed` is the working tree's config, and `judged` the one that counted. */
export function withUntrusted(
  problems: GateProblem[],
  changes: Changes,
  proposed: Config,
  judged: Config,
): GateProblem[] {
  if (verdictOf(problems) !== 'fail' || !changes.digest || changes.trusted) return problems;
  const awaited = ({ code, id }: GateProblem): string | undefined => {
    const event = SETTLED_BY_EVENT.test(code) && changes.events.find((one) => one.id === id);
    if (event) return `Its "${event.kind}" event waits for trust.`;
    const key = (['exploits', 'tests', 'changelog'] as const).find(
      (one) => proposed[one] !== judged[one] && FOLLOWS[one].test(code),
    );
    return key && `The change of "${key}" to ${proposed[key]} waits for trust.`;
  };
  const reworded = problems.map((problem) => {
    const waits = awaited(problem);
    // The first sentence of each of these says what was seen, and the rest is advice. An open one ends in its title.
    const seen = problem.code === 'exploit-open' ? problem.message : problem.message.split(/\. (?=[A-Z])/)[0];
    return waits ? { ...problem, message: `${seen?.replace(/\.$/, '')}. ${waits}` } : problem;
  });
  const message = `This was judged as the base would judge it: ${count(changes.files.length, 'change')} to policy or events did not count. A maintainer who has read the change can trust its digest.`;
  const untrusted = { code: 'untrusted-changes', message };
  return problems.some(awaited) ? [untrusted, ...reworded] : [...problems, untrusted];
}
