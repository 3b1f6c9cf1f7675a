import type { Project } from '../config/project.ts';
import type { GateFindings } from '../core/gate-check.ts';

/** `project` holds the policy that the gate trusts. */
export function kernelFindings(_project: Project, _base: string | undefined): Promise<GateFindings> {
  return Promise.resolve({ counted: [], problems: [], undecided: [] });
}
