// A gauge as policy defines it: its entry in the config, its probes, and the settings that they run under.
import { posix } from 'node:path';
import { ruleFiles } from '../config/rule-files.ts';
import { probeContent, probeSchema, type Probe } from '../probe/schema.ts';
import { checkSource, parseSource } from '../config/document.ts';
import type { Project } from '../config/project.ts';
import type { Gauge } from '../config/sections/evidence.ts';
import { digestOf } from '../core/digest.ts';
import { unlessMistaken, UsageError } from '../core/errors.ts';
import { runSettingsOf } from '../git/base-policy.ts';
import { commitOf } from '../git/git.ts';
import { behaviourDigest } from './behaviour.ts';
import type { Defined } from './judge.ts';
import { probeFiles } from './policy-files.ts';

export interface GaugeProbe {
  path: string;
  digest: string;
  probe: Probe;
}

export interface Definition extends Defined, Omit<Gauge, 'probes'> {
  probes: GaugeProbe[];
  /** The entries of `probes` that name no file. */
  unmatched: string[];
}

export function definitions(project: Project, only?: string): Definition[] {
  return Object.entries(project.config.gauges)
    .filter(([name]) => only === undefined || name === only)
    .map(([name, gauge]) => define(project, name, gauge));
}

function define(project: Project, name: string, gauge: Gauge): Definition {
  const probes = probeFiles(project, gauge).map((path) => readProbe(project, path));
  // A measurement under another `build` or `env` says nothing about this one.
  const digest = digestOf({ name, gauge, probes, runtime: runSettingsOf(project.config) });
  const controlCommit = gauge.control.at === undefined ? undefined : commitOf(project.root, gauge.control.at);
  const unmatched = gauge.probes.filter((pattern) => project.policy.glob(pattern).length === 0);
  return { ...gauge, name, probes, unmatched, digest, controlCommit };
}

/** Whether this project's policy defines the gauge in the same way. */
export function definesAlike(project: Project, { name, digest }: Definition): boolean {
  return unlessMistaken(() => definitions(project, name))?.[0]?.digest === digest;
}

function readProbe(project: Project, path: string): GaugeProbe {
  const content = project.policy.read(path);
  if (!content) throw new UsageError('unreadable-file', `Cannot read the probe ${path}.`, 'Make it a regular file.');
  const probe = withLaws(project, checkSource(parseSource(content, path), probeSchema));
  if (!probe.steps?.length) throw new UsageError('bad-probe', `${path} has no steps, so it can measure nothing.`);
  return { path, digest: behaviourDigest(probe), probe };
}

/** Laws and their example files are policy, so a probe that names one runs policy's copy, and not the version's. */
function withLaws(project: Project, probe: Probe): Probe {
  const text = JSON.stringify([probe.steps, probe.files, probe.freeze]);
  const laws = ruleFiles(project).flatMap((path) => {
    const content = text.includes(posix.basename(path)) ? project.policy.read(path) : undefined;
    return content ? [[path, probeContent(content)] as const] : [];
  });
  return laws.length === 0 ? probe : { ...probe, frozen: { ...Object.fromEntries(laws), ...probe.frozen } };
}
