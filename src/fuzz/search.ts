// The built-in attacker for code: a search in the sandbox for each rule that can be attacked, turned into probes.
import type { Json } from '../core/digest.ts';
import type { SearchOptions } from '../core/target.ts';
import { count, listed, oneLine, shellWord } from '../core/text.ts';
import type { Gap, Version } from '../core/types.ts';
import type { Probe } from '../probe/schema.ts';
import { runCommand } from '../workspace/command.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { commandPlan } from './command-plan.ts';
import { stopped, type Job, type Report } from './engine/job.ts';
import { lawPlan } from './law-plan.ts';
import type { Plan } from './plan.ts';

const DEFAULT_SECONDS = 10;
/** One makes inputs while the other runs them. */
const CORES_EACH = 2;
/** However many rules share the seconds, each gets this much. */
const MIN_SECONDS = 1;
/** For each rule. */
const MAX_FINDINGS = 16;
/** An attacker's reply holds at most 200 attacks. */
const MAX_ATTACKS = 200;
/** For loading, shrinking and confirming, past the seconds of a search that has any. */
const OVERTIME_SECONDS = 600;
const MAX_REPORT_BYTES = 64 * 2 ** 20;

const NO_RULE: Gap = {
  attack: 'The built-in attacker',
  blocker: `No rule has a law or a command, so there is nothing to attack. Add one to proofhouse.yaml:

rules:
  round-trip:
    text: parse(stringify(v)) equals v for any JSON value
    law: laws.mjs#roundTrip     # an exported function that throws when the rule is broken
    examples: [[{ name: box }]] # lists of arguments
  no-crash:
    text: No file crashes the importer
    command: python3 import.py {}
    examples: [samples/people.csv]

In an npm or Python package, "proofhouse init" drafts laws from its exports.`,
  blocking: true,
};

interface Attack {
  rule: string;
  probe: Probe;
  cause?: string;
}

/** One error from one place in the target often breaks several rules. The first keeps its probe, which names the rest. */
function onePerCause(attacks: Attack[]): Probe[] {
  return attacks.flatMap(({ rule, probe, cause }) => {
    const [first, ...others] = cause === undefined ? [] : attacks.filter((other) => other.cause === cause);
    if (first && first.rule !== rule) return [];
    const rules = [...new Set(others.map((other) => other.rule))].filter((other) => other !== rule);
    if (rules.length === 0) return [probe];
    return [{ ...probe, hypothesis: `${probe.hypothesis}, and the same error breaks ${listed(rules, 5)}` }];
  });
}

function plansOf(workspace: Workspace): [id: string, plan: Plan | string][] {
  return Object.entries(workspace.config.rules).flatMap(([id, rule]): [string, Plan | string][] => {
    if (typeof rule === 'string') return [];
    const { law, command } = rule;
    if (law !== undefined) return [[id, lawPlan(workspace, id, { ...rule, law })]];
    return command === undefined ? [] : [[id, commandPlan(workspace, id, { ...rule, command })]];
  });
}

/** One smoke probe for each rule, and one probe for each distinct failure. `seconds` is for all rules together. */
export async function searchCode(
  workspace: Workspace,
  version: Version,
  options: SearchOptions,
): Promise<{ attacks: Json[]; gaps: Gap[] }> {
  const plans = plansOf(workspace);
  if (plans.length === 0) return { attacks: [], gaps: [NO_RULE] };
  const lanes = Math.min(plans.length, workspace.pool.lanes(CORES_EACH));
  const total = options.seconds ?? (options.tries === undefined ? DEFAULT_SECONDS : undefined);
  const limits = {
    seed: options.seed ?? 1,
    tries: options.tries,
    seconds: total && Math.max(Math.min(total, MIN_SECONDS), total / Math.ceil(plans.length / lanes)),
    maxFindings: Math.max(1, Math.min(MAX_FINDINGS, Math.floor(MAX_ATTACKS / plans.length) - 1)),
  };

  const attackRule = async (id: string, plan: Plan | string): Promise<{ attacks: Attack[]; gaps: Gap[] }> => {
    const attack = `The search of ${id}`;
    if (typeof plan === 'string') return { attacks: [], gaps: [{ attack, blocker: plan, blocking: true }] };
    workspace.progress.status(`Searching ${id}`);
    const report = await runJob(workspace, version, plan.job(limits));
    plan.keep?.(report);
    const gaps = report.shortfalls.map((shortfall) => ({ attack, ...shortfall }));
    if (report.unreported > 0) {
      const blocker = `${count(report.unreported, 'more failure')} went unreported, past the limits of one report. Repair these and attack again.`;
      gaps.push({ attack, blocker, blocking: report.findings.length === 0 });
    }
    if (report.tries > 0) {
      workspace.progress.note(
        `${id}: ${count(report.tries, 'try', 'tries')}, ${count(report.findings.length, 'distinct failure')}`,
      );
    }
    const smoke = report.smoke === 'unusable' ? [] : [{ rule: id, probe: plan.smoke(report.smoke === 'fails') }];
    const found = report.findings.map((one) => ({ rule: id, probe: plan.probeFor(one), cause: plan.causeOf?.(one) }));
    return { attacks: [...smoke, ...found], gaps };
  };

  const results = await workspace.pool.map(plans, ([id, plan]) => attackRule(id, plan), CORES_EACH);
  const attacks = onePerCause(results.flatMap((result) => result.attacks)) as Json[];
  return { attacks, gaps: results.flatMap(({ gaps }) => gaps) };
}

async function runJob(workspace: Workspace, version: Version, job: Job): Promise<Report<unknown>> {
  const result = await runCommand(workspace, version, {
    command: `${shellWord(process.execPath)} "$PROOFHOUSE_TOOLS/fuzz-search.js"`,
    stdin: JSON.stringify(job),
    timeoutMs: ((job.seconds ?? 86_400) * 1.25 + OVERTIME_SECONDS) * 1000,
    maxOutput: MAX_REPORT_BYTES,
  });
  if (result.kind === 'build-failed') return stopped(`The build failed. ${oneLine(result.observed, 400)}`);
  if (result.kind === 'unavailable') return stopped(oneLine(result.observed, 400));
  if (result.exit !== 0) return stopped(`The search did not finish. ${oneLine(result.stopped ?? result.stderr, 400)}`);
  return JSON.parse(result.stdout) as Report<unknown>;
}
