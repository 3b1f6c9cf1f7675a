// Runs a gauge's probes on the version and on its control.
import { freeze } from '../probe/freeze.ts';
import type { Probe } from '../probe/schema.ts';
import { runArm, runTrial } from '../probe/trial.ts';
import { matching } from '../workspace/versions/manifest.ts';
import { settingsOf } from '../workspace/versions/settings.ts';
import { variablesOf } from '../config/sections/runtime.ts';
import { explain, MachineError } from '../core/errors.ts';
import { shellWord } from '../core/text.ts';
import type { Comparison, Version, Trial } from '../core/types.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Definition, GaugeProbe } from './definition.ts';
import { score, type Reading } from './score.ts';
import { adviceOn, lacksRemovedProgram } from './stopped-control.ts';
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
  const alone = plain(await runArm(workspace, probe, version));
  return alone.result === 'held' ? { ...trial, result: 'vacuous' } : alone;
}

async function onControl(
  workspace: Workspace,
  probe: Probe,
  version: Version,
  control: { version: Version; env?: Record<string, string> },
): Promise<Seen<Reading['control']>> {
  try {
    // It brings its test files along, so that it does not break only because an older revision lacks them.
    const frozen = freeze(workspace, probe, version);
    const run = (on: Version): Promise<Trial> => runArm(workspace, frozen, on, { env: control.env });
    const first = await run(control.version);
    const trial = first.cause === 'build' ? await run(forgivingBuild(workspace, control.version)) : first;
    if (trial.result !== 'unavailable') return plain(trial);
    const kept = workspace.store.load(control.version);
    const removed = [...workspace.store.load(version).keys()].filter((path) => !kept.has(path));
    if (lacksRemovedProgram(trial, removed)) return { ...plain(trial), result: 'broke' };
    return { ...plain(trial), next: adviceOn(trial) };
  } catch (error) {
    if (!(error instanceof MachineError)) throw error;
    return { result: 'unavailable', expected: 'The probe can be run.', observed: explain(error) };
  }
}

/** A failed build would break every probe alike, so a control runs on whatever its build left. */
function forgivingBuild(workspace: Workspace, version: Version): Version {
  const settings = settingsOf(workspace, version);
  return workspace.derive(version, [], { ...settings, build: `sh -c ${shellWord(settings.build ?? '')}; exit 0` });
}

function plain({ result, expected, observed }: Trial): Seen<'held' | 'broke' | 'flaky' | 'unavailable'> {
  return { result: result === 'claimed' || result === 'vacuous' ? 'unavailable' : result, expected, observed };
}
