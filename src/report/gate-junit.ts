import type { GateProblem, GateResult } from '../gate/verdict.ts';
import { gateHeadline, gateScope, problemText } from './gate.ts';
import { junitXml, type JunitCase } from './junit.ts';

/** One test case for each record, and one for all else, so that the report fails exactly when the gate does. */
export function gateJunit(result: GateResult): string {
  const records = result.exploits.map(({ id, title, current }): JunitCase => {
    const problem = worstOf(result.problems.filter((one) => one.id === id));
    const skipped = !problem && current !== 'closed';
    return { name: `${id} ${title}`, problem, skipped, output: skipped ? current : undefined };
  });
  const ids = new Set<string | undefined>(result.exploits.map(({ id }) => id));
  const problem = worstOf(result.problems.filter(({ id }) => !ids.has(id)));
  const output = [gateHeadline(result), ...gateScope(result)].join('\n');
  return junitXml('gate', [...records, { name: 'ledger and policy', problem, output }]);
}

function worstOf(problems: GateProblem[]): JunitCase['problem'] {
  const worst = problems.find((problem) => !problem.undecided) ?? problems[0];
  const text = problems.map(problemText).join('\n\n');
  return worst && { is: worst.undecided ? 'error' : 'failure', type: worst.code, message: worst.message, text };
}
