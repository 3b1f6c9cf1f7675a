import type { GateFindings } from '../core/gate-check.ts';
import type { Problem } from '../core/types.ts';
import { reproduce } from '../gauge/arms.ts';
import { definitions } from '../gauge/definition.ts';
import { isUndecided } from '../gauge/score.ts';
import { isUnmet, type GaugeState } from '../gauge/verdict.ts';
import { gaugeLine, gaugeReasons } from '../report/gauge.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Measures every gauge afresh. `workspace` holds the policy that the gate trusts. */
export async function gaugeFindings(workspace: Workspace, base: string | undefined): Promise<GateFindings> {
  const defined = definitions(workspace);
  const gauges = defined.length === 0 ? [] : await reproduce(workspace, defined, workspace.snapshot());
  const unmet = gauges.filter(isUnmet);
  // A revision has a commit. Any other policy is the working tree's, or has its trusted changes.
  const command = `proofhouse gauge --reproduce${'commit' in workspace.policy ? ` --base ${base}` : ''}`;
  const problemOf = (gauge: GaugeState): Problem => ({
    code: gauge.problems[0]?.code ?? 'gauge-failed',
    message: [`Gauge ${gaugeLine(gauge)}`, ...gaugeReasons(gauge), `reproduce: ${command}`].join('\n'),
  });
  return {
    counted: gauges.flatMap((gauge) => [
      `Gauge ${gaugeLine(gauge)} (level: reproduced)`,
      // An unmet gauge gives its reasons as a problem.
      ...(isUnmet(gauge) ? [] : gauge.problems).map(({ code, message }) => `Gauge ${gauge.name}, ${code}: ${message}`),
    ]),
    problems: unmet.filter((gauge) => !isUndecided(gauge)).map(problemOf),
    undecided: unmet.filter(isUndecided).map(problemOf),
  };
}
