import type { Project } from '../config/project.ts';

/** The root-relative probe files, and key files, that the config's gauges name. */
export function gaugePolicyFiles(_project: Project): string[] {
  return [];
}
