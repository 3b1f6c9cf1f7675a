import type { Project } from '../config/project.ts';
import type { Gauge } from '../config/sections/evidence.ts';

/** A gauge's probe files, root-relative and sorted. A file that two globs match is listed once. */
export function probeFiles({ policy }: Project, gauge: Gauge): string[] {
  return [...new Set(gauge.probes.flatMap((pattern) => policy.glob(pattern)))].toSorted();
}

/** The root-relative probe files that the config's gauges name. */
export function gaugePolicyFiles(project: Project): string[] {
  return Object.values(project.config.gauges).flatMap((gauge) => probeFiles(project, gauge));
}
