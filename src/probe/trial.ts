// A probe's runs and its control.
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Project } from '../config/project.ts';
import { checkData } from '../config/schema-errors.ts';
import type { Json } from '../core/digest.ts';
import { entriesOf } from '../core/files.ts';
import type { TrialOptions } from '../core/target.ts';
import { listed } from '../core/text.ts';
import type { Authority, Rule, Trial, Version } from '../core/types.ts';
import { sandbox } from '../sandbox/sandbox.ts';
import type { Installed } from '../workspace/stage/installed.ts';
import { stage, stageControl, unavailable } from '../workspace/stage/stage.ts';
import { freezing, refreshed } from './freeze.ts';
import { NETWORK, runOnce, type Run } from './run.ts';
import { probeSchema, type Probe } from './schema.ts';
import { mistypedName } from './typo.ts';
import { asMistyped, verdictOfRuns, withControl, type Verdict } from './verdict.ts';

const RUNS = 3;

export type ArmTrial = Trial & Pick<Verdict, 'cause'>;

export interface ArmOptions {
  env?: Record<string, string>;
  authority?: Authority;
  /** The rules that the probe may cite. */
  rules?: Rule[];
}

export function parseProbe(value: unknown): Probe {
  return checkData(value, probeSchema);
}

/** Runs a probe three times on one version, with no control. */
export async function runArm(
  project: Project,
  probe: Probe,
  version: Version,
  options: ArmOptions = {},
): Promise<ArmTrial> {
  return trialOf(probe, options.rules, (await runsOf(project, probe, version, options)).verdict);
}

/** Runs a probe three times, and once on an empty tree. */
export async function runTrial(
  project: Project,
  given: Probe,
  version: Version,
  options: TrialOptions,
): Promise<ArmTrial> {
  const old = probeSchema.safeParse(options.replaces).data;
  let probe: Probe;
  let warnings: string[];
  try {
    ({ probe, warnings } = freezing(project, old ? refreshed(project, given, old, version) : given, version));
  } catch (error) {
    return trialOf(given, options.rules, {
      result: 'unavailable',
      expected: 'The probe can be run.',
      observed: unavailable(error).observed,
    });
  }
  const { verdict, runs } = await runsOf(project, probe, version, options);
  const staged =
    runs.length > 0 &&
    (verdict.cause === undefined || verdict.cause === 'precondition') &&
    (await stage(project, version));
  if (!staged || staged.kind !== 'ready') return trialOf(given, options.rules, verdict);
  // Never with the network: a probe that has outside effects has them once.
  const empty = await stageControl(project, staged, new Map(), (folder) => isTool(folder, probe));
  const control = await runOnce(project, probe, empty);
  const final = withControl(verdict, runs, control);
  if (final.result === 'broke') {
    const rule = trialOf(probe, options.rules, final).rule?.text ?? '';
    const name = await mistypedName(project, { probe, version, staged, run: runs[0] as Run, control, rule });
    if (name !== undefined) return trialOf(given, options.rules, asMistyped(final, name));
  }
  const mayBeKept = final.result === 'broke' || (old !== undefined && final.result === 'held');
  if (mayBeKept) for (const warning of warnings) project.progress.warn(warning);
  if (final.result === 'vacuous' && probe.frozen) {
    const paths = listed(Object.keys(probe.frozen), 5);
    final.observed += `\nThe empty tree had the frozen files too: ${paths}. If that is the code under test, leave it out with \`freeze\`.`;
  }
  return trialOf(mayBeKept ? probe : given, options.rules, final);
}

async function runsOf(
  project: Project,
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
  const staged = await stage(project, version);
  const once = (): Promise<Run> => runOnce(project, probe, staged, { env: options.env, network });
  const runs: Run[] = [];
  // Only bubblewrap gives each run its own ports. Runs never outnumber the cores, which would make a slow step time out.
  const width = sandbox().name === 'bubblewrap' ? availableParallelism() : 1;
  for (let left = network ? 1 : RUNS; left > 0; left -= width)
    runs.push(...(await allEnded(Array.from({ length: Math.min(width, left) }, once))));
  const verdict = verdictOfRuns(runs);
  return {
    verdict: network ? { ...verdict, unrecordable: 'it needs the network, so it may have outside effects' } : verdict,
    runs,
  };
}

/** Like Promise.all, but no box is still running when it rejects. */
async function allEnded<T>(jobs: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(jobs);
  return Promise.all(jobs);
}

/**
 * The control keeps the tools that the probe calls, so that `pytest mistyped.py` fails there as it does on the version.
 * It has no other dependency: a bug in a library that the version chose is the version's bug.
 */
function isTool({ path, from, ecosystem }: Installed, { steps = [] }: Probe): boolean {
  if (path.includes('/') || ecosystem === 'other') return false;
  if (ecosystem === 'python') return true;
  const commands = steps.map((step) => ('run' in step ? step.run : '')).join('\n');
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

function trialOf(probe: Probe, rules: Rule[] = [], verdict: Verdict): ArmTrial {
  const cited = typeof probe.rule === 'object' ? probe.rule.id : probe.rule;
  const rule = cited === undefined ? undefined : ruleNamed(cited, rules);
  const last = probe.steps?.at(-1);
  return {
    ...verdict,
    title: probe.hypothesis ?? probe.finding?.path ?? (last && 'run' in last ? last.run : 'A probe with no hypothesis'),
    category: probe.category ?? 'edge-case',
    cites: rule?.id ?? cited,
    rule,
    claim: probe.finding ?? undefined,
    transcript: probe as Json,
    ...(verdict.cause === 'authority' && { needs: 'full' }),
  };
}
