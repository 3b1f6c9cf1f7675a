import type { GateFindings } from '../core/gate-check.ts';
import { count, oneLine } from '../core/text.ts';
import type { Problem } from '../core/types.ts';
import { reproduce } from '../gauge/arms.ts';
import { definitions, type Definition } from '../gauge/definition.ts';
import { readReceipts } from '../gauge/receipts.ts';
import { isUndecided } from '../gauge/score.ts';
import { isUnmet, type GaugeState } from '../gauge/verdict.ts';
import { gaugeLine, gaugeReasons } from '../report/gauge.ts';
import type { Workspace } from '../workspace/workspace.ts';

const MAX_NAMED = 10;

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
    notes: defined.length === 0 ? [] : rejectedEvidence(workspace, defined, base),
  };
}

/** The gate counts no receipt, but whoever reads the branch may believe one. */
function rejectedEvidence(workspace: Workspace, defined: Definition[], base: string | undefined): string[] {
  // With no `keys`, only its signer can tell an honest receipt, and CI is not its signer.
  const rejected = readReceipts(workspace, defined, workspace.snapshot(), base).rejected.filter(
    ({ code }) => code !== 'untrusted-key' || Object.keys(workspace.config.keys).length > 0,
  );
  const more = rejected.length - MAX_NAMED;
  return [
    ...rejected
      .slice(0, MAX_NAMED)
      .map(({ path, code, message }) => `Rejected ${oneLine(path, 400)} (${code}). ${message}`),
    ...(more > 0
      ? [`Rejected ${count(more, 'more file')} in ${workspace.config.evidence}/. See them with: proofhouse gauge`]
      : []),
  ];
}
