// Runs a gauge's probes on the version and on its control.
import { perProject } from '../core/memo.ts';
import { freeze } from '../probe/freeze.ts';
import type { Probe } from '../probe/schema.ts';
import { runArm, runTrial, type ArmTrial } from '../probe/trial.ts';
import { codeTarget } from '../code/target.ts';
import { type Manifest, matching, only, withoutSettings } from '../workspace/versions/manifest.ts';
import { storeOf } from '../workspace/versions/store.ts';
import type { Project } from '../config/project.ts';
import { variablesOf } from '../config/sections/runtime.ts';
import { explain, MachineError } from '../core/errors.ts';
import { shellWord } from '../core/text.ts';
import type { Comparison, Version } from '../core/types.ts';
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
export async function reproduce(project: Project, gauges: Definition[], version: Version): Promise<GaugeState[]> {
  const states: GaugeState[] = [];
  for (const gauge of gauges) {
    const { readings, observed } = await runArms(project, gauge, version);
    states.push({ ...stateOf(gauge, score(readings, gauge.target)), observed });
  }
  return states;
}

export async function runArms(project: Project, gauge: Definition, version: Version): Promise<Arms> {
  const control = await controlOf(project, gauge, version);
  const arms: Arms = { controlVersion: 'version' in control ? control.version : undefined, readings: [], observed: [] };
  const note = (probe: string, arm: Observed['arm'], { expected, observed, next }: Told): number =>
    arms.observed.push({ probe, arm, expected, observed, next });
  if ('missing' in control) note(gauge.name, 'control', { expected: 'A control.', observed: control.missing });
  // A copy shares its first's result: running it again would give a flaky probe one more chance.
  const byDigest = new Map<string, Reading>();
  const read = async ({ path, digest, probe }: GaugeProbe): Promise<Reading> => {
    project.progress.status(`Measuring ${gauge.name}: ${path}`);
    const main = await onVersion(project, probe, version);
    if (main.result !== 'held') note(path, 'version', main);
    if ('missing' in control) return { path, digest, result: main.result, control: 'missing' };
    const other = await onControl(project, probe, version, control);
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

async function controlOf(project: Project, { control, controlCommit }: Definition, version: Version): Promise<Control> {
  if (control.env) return { version, env: variablesOf(control.env) };
  if (control.without) {
    const manifest = storeOf(project).load(version);
    const astray = control.without.filter((path) => matching(manifest, [path]).length === 0);
    if (astray.length === 0) return { version: versionWithout(project, manifest, control.without) };
    return { missing: `\`without\` names ${astray.join(', ')}, which is no tracked or unignored file or folder.` };
  }
  if (controlCommit === undefined) {
    return { missing: `This clone has no revision ${control.at}. Check the name, or fetch it.` };
  }
  return { version: await codeTarget(project).at(controlCommit) };
}

/** The result runs under today's settings, so that the two arms differ only in their files. */
function versionWithout(project: Project, manifest: Manifest, paths: string[]): Version {
  const removed = new Set(matching(manifest, paths));
  const kept = [...withoutSettings(manifest).keys()].filter((path) => !removed.has(path));
  return storeOf(project).save(only(manifest, kept));
}

async function onVersion(project: Project, probe: Probe, version: Version): Promise<Seen<Reading['result']>> {
  const trial = await runTrial(project, probe, version, { authority: 'write', rules: [] });
  if (trial.result !== 'vacuous') return plain(trial);
  // A probe is also vacuous where it broke as it does on an empty tree, and that must fail the gauge, not void it.
  const alone = plain(await runArm(project, probe, version));
  return alone.result === 'held' ? { ...trial, result: 'vacuous' } : alone;
}

async function onControl(
  project: Project,
  probe: Probe,
  version: Version,
  control: { version: Version; env?: Record<string, string> },
): Promise<Seen<Reading['control']>> {
  try {
    // It brings its test files along, so that it does not break only because an older revision lacks them.
    const frozen = freeze(project, probe, version);
    const run = (under: Project): Promise<ArmTrial> => runArm(under, frozen, control.version, { env: control.env });
    const first = await run(project);
    const trial = first.cause === 'build' ? await run(forgivingBuild(project)) : first;
    if (trial.result !== 'unavailable') return plain(trial);
    const kept = storeOf(project).load(control.version);
    const removed = [...storeOf(project).load(version).keys()].filter((path) => !kept.has(path));
    if (lacksRemovedProgram(trial, removed)) return { ...plain(trial), result: 'broke' };
    return { ...plain(trial), next: adviceOn(trial) };
  } catch (error) {
    if (!(error instanceof MachineError)) throw error;
    return { result: 'unavailable', expected: 'The probe can be run.', observed: explain(error) };
  }
}

/** A failed build would break every probe alike, so a control runs on whatever its build left. */
const forgivingBuild: (project: Project) => Project = perProject((project) => ({
  ...project,
  config: { ...project.config, build: `sh -c ${shellWord(project.config.build ?? '')}; exit 0` },
}));

function plain({ result, expected, observed }: ArmTrial): Seen<'held' | 'broke' | 'flaky' | 'unavailable'> {
  return { result: result === 'claimed' || result === 'vacuous' ? 'unavailable' : result, expected, observed };
}
