// Runs a gauge's probes on the version and on its control.
import { compare } from '../probe/compare.ts';
import type { Probe } from '../probe/schema.ts';
import { runTrial } from '../probe/trial.ts';
import { matching } from '../workspace/versions/manifest.ts';
import { variablesOf } from '../config/sections/runtime.ts';
import type { Side } from '../core/comparison.ts';
import { explain, MachineError } from '../core/errors.ts';
import type { Comparison, Version, Trial } from '../core/types.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Definition, GaugeProbe } from './definition.ts';
import { score, type Reading } from './score.ts';
import { adviceOn, lacksRemovedProgram } from './stopped-control.ts';
import { buildPlaysNoPart, forgivingBuild } from './unbuilt-control.ts';
import { stateOf, type GaugeState, type Observed } from './verdict.ts';

export interface Arms {
  controlVersion?: Version;
  readings: Reading[];
  /** What was seen on each arm that kept a probe from counting. */
  observed: Observed[];
}

type Control = { version: Version; env?: Record<string, string> } | { missing: string };
type Told = Comparison & Pick<Observed, 'next'>;
type Seen<Result> = Told & { result: Result };

/** A fresh measurement of each gauge, which is signed by nobody and kept nowhere. */
export async function reproduce(workspace: Workspace, gauges: Definition[], version: Version): Promise<GaugeState[]> {
  const states: GaugeState[] = [];
  for (const gauge of gauges) {
    const { readings, observed } = await runArms(workspace, gauge, version);
    states.push({ ...stateOf(gauge, score(readings, gauge.target)), observed });
  }
  return states;
}

export async function runArms(workspace: Workspace, gauge: Definition, version: Version): Promise<Arms> {
  const control = await controlOf(workspace, gauge, version);
  const arms: Arms = { controlVersion: 'version' in control ? control.version : undefined, readings: [], observed: [] };
  const note = (probe: string, arm: Observed['arm'], { expected, observed, next }: Told): number =>
    arms.observed.push({ probe, arm, expected, observed, next });
  if ('missing' in control) note(gauge.name, 'control', { expected: 'A control.', observed: control.missing });
  // A copy shares its first's result: running it again would give a flaky probe one more chance.
  const byDigest = new Map<string, Reading>();
  const read = async ({ path, digest, probe }: GaugeProbe): Promise<Reading> => {
    workspace.progress.status(`Measuring ${gauge.name}: ${path}`);
    const main = await onVersion(workspace, probe, version);
    if (main.result !== 'held') note(path, 'version', main);
    if ('missing' in control) return { path, digest, result: main.result, control: 'missing' };
    const other = await onControl(workspace, probe, version, control);
    if (other.result !== 'broke') note(path, 'control', other);
    return { path, digest, result: main.result, control: other.result };
  };
  for (const probe of gauge.probes) {
    const reading = byDigest.get(probe.digest) ?? (await read(probe));
    byDigest.set(probe.digest, reading);
    arms.readings.push({ ...reading, path: probe.path });
  }
  return arms;
}

async function controlOf(
  workspace: Workspace,
  { control, controlCommit }: Definition,
  version: Version,
): Promise<Control> {
  if (control.env) return { version, env: variablesOf(control.env) };
  if (control.without) {
    const manifest = workspace.store.load(version);
    const astray = control.without.filter((path) => matching(manifest, [path]).length === 0);
    if (astray.length === 0)
      return {
        version: workspace.derive(
          version,
          matching(manifest, control.without).map((path) => [path, undefined]),
        ),
      };
    return { missing: `\`without\` names ${astray.join(', ')}, which is no tracked or unignored file or folder.` };
  }
  if (controlCommit === undefined) {
    return { missing: `This clone has no revision ${control.at}. Check the name, or fetch it.` };
  }
  return { version: await workspace.at(controlCommit) };
}

async function onVersion(workspace: Workspace, probe: Probe, version: Version): Promise<Seen<Reading['result']>> {
  const trial = await runTrial(workspace, probe, version, { authority: 'write', rules: [] });
  if (trial.result !== 'vacuous') return plain(trial);
  // A probe is also vacuous where it broke as it does on an empty tree, and that must fail the gauge, not void it.
  const [alone] = await compare(workspace, probe, [version]);
  return !alone || alone.outcome === 'held' ? { ...trial, result: 'vacuous' } : plain(alone.trial);
}

async function onControl(
  workspace: Workspace,
  probe: Probe,
  version: Version,
  control: { version: Version; env?: Record<string, string> },
): Promise<Seen<Reading['control']>> {
  try {
    const on = async (arm: Version): Promise<Side> =>
      (await compare(workspace, probe, [arm], { env: control.env, testsOf: version }))[0] as Side;
    const first = await on(control.version);
    const forgiven = first.outcome === 'did-not-build' ? forgivingBuild(workspace, control.version) : undefined;
    const seen = readControl(workspace, forgiven ? await on(forgiven) : first, version, control.version);
    if (!forgiven || seen.result === 'held' || (await buildPlaysNoPart(workspace, probe, version, forgiven)))
      return seen;
    const next = 'The probe needs what the build makes. Choose a `control` that still builds, such as an `env` switch.';
    return { ...plain(first.trial), result: 'unavailable', next };
  } catch (error) {
    if (!(error instanceof MachineError)) throw error;
    return { result: 'unavailable', expected: 'The probe can be run.', observed: explain(error) };
  }
}

function readControl(
  { store }: Workspace,
  { outcome, trial }: Side,
  version: Version,
  control: Version,
): Seen<Reading['control']> {
  if (outcome === 'held' || outcome === 'broke' || outcome === 'flaky') return plain(trial);
  const kept = store.load(control);
  const removed = [...store.load(version).keys()].filter((path) => !kept.has(path));
  if (lacksRemovedProgram(trial, removed)) return { ...plain(trial), result: 'broke' };
  return { ...plain(trial), result: 'unavailable', next: adviceOn(trial) };
}

function plain({ result, expected, observed }: Trial): Seen<'held' | 'broke' | 'flaky' | 'unavailable'> {
  return { result: result === 'claimed' || result === 'vacuous' ? 'unavailable' : result, expected, observed };
}
