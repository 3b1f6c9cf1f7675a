import type { Project } from '../config/project.ts';
import type { GateFindings } from '../core/gate-check.ts';

/** `project` holds the policy that the gate trusts. */
export function gaugeFindings(_project: Project): Promise<GateFindings> {
  return Promise.resolve({ counted: [], problems: [], undecided: [] });
}
