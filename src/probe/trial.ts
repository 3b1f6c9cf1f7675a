// A probe's runs and its control.
import { join } from 'node:path';
import { checkData } from '../config/schema-errors.ts';
import type { Json } from '../core/digest.ts';
import { entriesOf } from '../core/files.ts';
import type { TrialOptions } from '../core/target.ts';
import { listed } from '../core/text.ts';
import type { Authority, Rule, Trial, Version } from '../core/types.ts';
import type { Installed } from '../workspace/stage/installed.ts';
import { stage, stageControl, unavailable } from '../workspace/stage/stage.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { baseWarnings, costWarning, withPinnedBase } from './base.ts';
import { freezing, refreshed } from './freeze.ts';
import { failuresIn, repeat, TRIAL_RUNS } from './repeat.ts';
import { runOnce, type Run } from './run.ts';
import { probeSchema, type Probe } from './schema.ts';
import { fitted } from './scripts.ts';
import { NETWORK } from './services/services.ts';
import { actionsOf } from './steps/kinds.ts';
import { mistypedName } from './typo.ts';
import { unsuppliedFile } from './unsupplied.ts';
import { asMistyped, asUnsupplied, commonestBreak, verdictOfRuns, withControl, type Verdict } from './verdict.ts';

export interface ArmOptions {
  env?: Record<string, string>;
  authority?: Authority;
  /** The rules that the probe may cite. */
  rules?: Rule[];
  base?: TrialOptions['base'];
}

export function parseProbe(value: unknown): Probe {
  return checkData(value, probeSchema);
}

/** Runs a probe three times, or as often as it says, on one version, with no control. */
export async function runArm(
  workspace: Workspace,
  probe: Probe,
  version: Version,
  options: ArmOptions = {},
): Promise<Trial> {
  return trialOf(probe, options.rules, (await runsOf(workspace, probe, version, options)).verdict);
}

/** Runs a probe as `runArm` does, and once on an empty tree. */
export async function runTrial(
  workspace: Workspace,
  given: Probe,
  version: Version,
  options: TrialOptions,
): Promise<Trial> {
  const old = probeSchema.safeParse(options.replaces).data;
  let probe: Probe;
  let warnings: string[];
  try {
    ({ probe, warnings } = freezing(workspace, old ? refreshed(workspace, given, old, version) : given, version));
    probe = withPinnedBase(workspace, probe, options.base);
    warnings.push(...baseWarnings(workspace, probe));
  } catch (error) {
    return trialOf(given, options.rules, {
      result: 'unavailable',
      expected: 'The probe can be run.',
      observed: unavailable(error).observed,
    });
  }
  const { verdict, runs } = await runsOf(workspace, probe, version, options);
  const staged =
    runs.length > 0 &&
    (verdict.cause === undefined || verdict.cause === 'precondition') &&
    (await stage(workspace, version));
  if (!staged || staged.kind !== 'ready') return trialOf(given, options.rules, verdict);
  // Never with the network: a probe that has outside effects has them once.
  const empty = await stageControl(workspace, staged, new Map(), (folder) => isTool(folder, probe));
  const control = await runOnce(workspace, probe, empty);
  const final = withControl(verdict, runs, control);
  const run = final.detector && commonestBreak(runs);
  if (run) {
    const file = await unsuppliedFile(workspace, fitted(workspace, probe, version), staged, run);
    if (file !== undefined) return trialOf(given, options.rules, asUnsupplied(final, file));
    const rule = trialOf(probe, options.rules, final).rule?.text ?? '';
    const name = await mistypedName(workspace, { probe, version, staged, run, control, rule });
    if (name !== undefined) return trialOf(given, options.rules, asMistyped(final, name));
  }
  const mayBeKept = run !== undefined || (old !== undefined && final.result === 'held');
  if (mayBeKept) for (const warning of warnings) workspace.progress.warn(warning);
  const idle = final.result === 'held' && (await costWarning(workspace, probe, version));
  if (idle) workspace.progress.warn(idle);
  if (final.result === 'vacuous' && probe.frozen) {
    const paths = listed(Object.keys(probe.frozen), 5);
    final.observed += `\nThe empty tree had the frozen files too: ${paths}. If that is the code under test, leave it out with \`freeze\`.`;
  }
  return trialOf(mayBeKept ? probe : { ...given, ...(probe.base && { base: probe.base }) }, options.rules, final);
}

async function runsOf(
  workspace: Workspace,
  probe: Probe,
  version: Version,
  options: ArmOptions,
): Promise<{ verdict: Verdict; runs: Run[] }> {
  if (!probe.steps?.length) {
    return {
      verdict: {
        result: 'claimed',
        expected: probe.finding?.expected ?? '',
        observed: 'Nothing was run: it has no steps.',
      },
      runs: [],
    };
  }
  const network = probe.needs?.includes(NETWORK) === true;
  if (network && options.authority !== 'full') {
    const observed = 'The probe needs the network, which takes authority full.';
    return {
      verdict: { result: 'unavailable', cause: 'authority', expected: 'The probe can be run.', observed },
      runs: [],
    };
  }
  const staged = await stage(workspace, version);
  const here = fitted(
    workspace,
    options.base && !probe.base ? withPinnedBase(workspace, probe, options.base) : probe,
    version,
  );
  const once = (): Promise<Run> => runOnce(workspace, here, staged, { env: options.env, network });
  const most = network ? 1 : Math.max(TRIAL_RUNS, probe.runs ?? 0);
  const runs = await repeat(workspace, once, most, (sofar) => failuresIn(sofar) >= TRIAL_RUNS);
  const verdict = verdictOfRuns(runs, probe.runs !== undefined);
  return {
    verdict: network ? { ...verdict, unrecordable: 'it needs the network, so it may have outside effects' } : verdict,
    runs,
  };
}

/**
 * The control keeps the tools that the probe calls, so that `pytest mistyped.py` fails there as it does on the version.
 * It has no other dependency: a bug in a library that the version chose is the version's bug.
 */
function isTool({ path, from, ecosystem }: Installed, { steps = [] }: Probe): boolean {
  if (path.includes('/') || ecosystem === 'other') return false;
  if (ecosystem === 'python') return true;
  const commands = actionsOf(steps)
    .map(({ kind, line }) => (kind === 'run' ? line : ''))
    .join('\n');
  const called = [...commands.matchAll(/(?:^|[;&|(]|\b(?:npx|exec|pnpm|yarn) |\.bin\/) *([\w.-]+)/gm)].map(
    (match) => match[1],
  );
  return entriesOf(join(from, '.bin')).some(({ name }) => called.includes(name));
}

/** A reproduced bug is not dismissed because an agent wrote "Stop" for "stop". */
function ruleNamed(cited: string, rules: Rule[]): Rule | undefined {
  const near = rules.filter(({ id }) => id.toLowerCase() === cited.trim().toLowerCase());
  return rules.find(({ id }) => id === cited) ?? (new Set(near.map(({ id }) => id)).size === 1 ? near[0] : undefined);
}

function trialOf(probe: Probe, rules: Rule[] = [], verdict: Verdict): Trial {
  const cited = typeof probe.rule === 'object' ? probe.rule.id : probe.rule;
  const rule = cited === undefined ? undefined : ruleNamed(cited, rules);
  const last = actionsOf(probe.steps).at(-1);
  return {
    ...verdict,
    title: probe.hypothesis ?? probe.finding?.path ?? (last?.kind === 'run' ? last.line : 'A probe with no hypothesis'),
    category: probe.category ?? 'edge-case',
    cites: rule?.id ?? cited,
    rule,
    claim: probe.finding ?? undefined,
    transcript: probe as Json,
    ...(verdict.cause === 'authority' && { needs: 'full' }),
  };
}
