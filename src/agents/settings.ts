import type { Briefing } from '../core/target.ts';

/** One agent as the flags and the config describe it. */
export interface AgentSettings {
  name: string;
  /** The project's own path. */
  root: string;
  model?: string;
  args: string[];
  env: Record<string, string>;
  turnMinutes: number;
  /** Absent where the user set none: each kind of agent has its own default. */
  idleMinutes?: number;
  briefing(): Briefing;
}
