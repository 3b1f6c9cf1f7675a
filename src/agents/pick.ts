import type { Project } from '../config/project.ts';
import { MachineError } from '../core/errors.ts';
import type { SearchOptions, Target } from '../core/target.ts';
import type { Agent } from '../core/turn.ts';

export interface AgentOptions {
  /** For the built-in attacker. */
  search: SearchOptions;
  /** Limits on one turn, over the config's and the defaults. */
  turnMinutes?: number;
  idleMinutes?: number;
}

/** Starts nothing. An unknown name is a usage error. */
export function pickAgent(_name: string, _project: Project, _target: Target, _options: AgentOptions): Agent {
  throw new MachineError('not-built', 'The agents are not built yet.');
}
