import type { Project } from '../config/project.ts';
import { suggest } from '../config/schema-errors.ts';
import { UsageError } from '../core/errors.ts';
import type { SearchOptions, Target } from '../core/target.ts';
import { oneLine } from '../core/text.ts';
import type { Agent } from '../core/turn.ts';
import { builtinAgent } from './builtin.ts';
import { commandAgent } from './command.ts';
import { handoffAgent } from './handoff.ts';
import type { AgentSettings } from './settings.ts';

export interface AgentOptions {
  /** For the built-in attacker. */
  search: SearchOptions;
  /** Limits on one turn, over the config's and the defaults. */
  turnMinutes?: number;
  idleMinutes?: number;
}

const TURN_MINUTES = 60;
const KNOWN = ['claude', 'codex', 'gemini', 'opencode', 'handoff', 'builtin'];

/** Starts nothing. An unknown name is a usage error. */
export function pickAgent(name: string, project: Project, target: Target, options: AgentOptions): Agent {
  const { agents } = project.config;
  const entry = Object.hasOwn(agents, name) ? agents[name] : undefined;
  const use = entry?.use ?? name;
  const settings: AgentSettings = {
    name,
    model: entry?.model,
    args: entry?.args ?? [],
    env: entry?.env ?? {},
    turnMinutes: options.turnMinutes ?? entry?.turn_minutes ?? TURN_MINUTES,
    idleMinutes: options.idleMinutes ?? entry?.idle_minutes,
    briefing: () => target.briefing(),
  };
  if (use === 'builtin') return builtinAgent(name, target, options.search);
  if (use === 'handoff') return handoffAgent(settings);
  if (use.startsWith('cmd:')) return commandAgent(commandOf(use), settings);
  const names = entry ? KNOWN : [...KNOWN, ...Object.keys(agents)];
  throw new UsageError(
    'unknown-agent',
    `There is no agent "${oneLine(use)}"${entry ? ` for agents.${name} to use` : ''}.${suggest(use, names)}`,
    `${entry ? 'Set its `use` to' : 'Name'} one of ${names.join(', ')}, cmd:COMMAND or acp:COMMAND.`,
  );
}

function commandOf(use: string): string {
  const command = use.slice(4).trim();
  if (command !== '') return command;
  throw new UsageError('unknown-agent', `The agent "${use}" has no command.`, `Write it as "${use.trim()}./my-agent".`);
}
