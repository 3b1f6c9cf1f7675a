import { join } from 'node:path';
import type { Config } from '../config/config.ts';
import type { Project } from '../config/project.ts';
import { suggest } from '../config/schema-errors.ts';
import { UsageError } from '../core/errors.ts';
import { statOf } from '../core/files.ts';
import type { SearchOptions, Target } from '../core/target.ts';
import { oneLine } from '../core/text.ts';
import type { Agent } from '../core/turn.ts';
import { acp, gemini, opencode } from './acp-presets.ts';
import { builtinAgent } from './builtin.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { commandAgent } from './command.ts';
import type { Driver } from './driver.ts';
import { handoffAgent } from './handoff.ts';
import { modelAgent } from './model-agent.ts';
import { scriptOf } from './script.ts';
import type { AgentSettings } from './settings.ts';

export interface AgentOptions {
  /** For the built-in attacker. */
  search: SearchOptions;
  /** Limits on one turn, over the config's and the defaults. */
  turnMinutes?: number;
  idleMinutes?: number;
}

const TURN_MINUTES = 60;
const DRIVERS = new Map(Object.entries({ claude, codex, gemini, opencode }));
const KNOWN = [...DRIVERS.keys(), 'handoff', 'builtin'];

/** What a name stands for, once the config has been consulted. */
type Kind = { is: 'builtin' | 'handoff' } | { is: 'cmd' | 'acp'; command: string } | { is: 'known'; driver: Driver };

/** What must be on the machine for an agent to work. */
export type AgentNeeds = { program: string; from: string; login: string } | { command: string };

/** Starts nothing. An unknown name is a usage error. */
export function pickAgent(name: string, project: Project, target: Target, options: AgentOptions): Agent {
  const kind = kindOf(name, project.config);
  const entry = entryOf(name, project.config);
  const settings: AgentSettings = {
    name,
    root: project.root,
    model: entry?.model,
    args: entry?.args ?? [],
    env: entry?.env ?? {},
    turnMinutes: options.turnMinutes ?? entry?.turn_minutes ?? TURN_MINUTES,
    idleMinutes: options.idleMinutes ?? entry?.idle_minutes,
    briefing: () => target.briefing(),
  };
  switch (kind.is) {
    case 'builtin':
      return builtinAgent(name, target, options.search);
    case 'handoff':
      return handoffAgent(settings);
    case 'cmd':
      return commandAgent(kind.command, settings);
    case 'acp':
      return modelAgent(acp(kind.command), settings);
    case 'known':
      return modelAgent(kind.driver, settings);
  }
}

/** Starts nothing. `builtin` and `handoff` need nothing, and an unknown name is a usage error. */
export function agentNeeds(name: string, config: Config): AgentNeeds | undefined {
  const kind = kindOf(name, config);
  if ('command' in kind) return { command: kind.command };
  return 'driver' in kind && kind.driver.needs ? { ...kind.driver.needs, login: kind.driver.login } : undefined;
}

/** The file of the project that is this agent's program, if any. */
export function agentScript(name: string, { config, root }: Project): string | undefined {
  const kind = kindOf(name, config);
  const script = 'command' in kind ? scriptOf(kind.command, root) : undefined;
  return script !== undefined && statOf(join(root, script))?.isDirectory() ? undefined : script;
}

function entryOf(name: string, { agents }: Config): Config['agents'][string] | undefined {
  return Object.hasOwn(agents, name) ? agents[name] : undefined;
}

function kindOf(name: string, config: Config): Kind {
  const entry = entryOf(name, config);
  const use = entry?.use ?? name;
  if (use === 'builtin' || use === 'handoff') return { is: use };
  const driver = DRIVERS.get(use);
  if (driver) return { is: 'known', driver };
  const is = (['cmd', 'acp'] as const).find((prefix) => use.startsWith(`${prefix}:`));
  const command = use.slice(use.indexOf(':') + 1).trim();
  if (is && command !== '') return { is, command };
  if (is) throw new UsageError('unknown-agent', `The agent "${is}:" has no command.`, `Write "${is}:./my-agent".`);
  const names = entry ? KNOWN : [...new Set([...KNOWN, ...Object.keys(config.agents)])];
  throw new UsageError(
    'unknown-agent',
    `There is no agent "${oneLine(use)}"${entry ? ` for agents.${name} to use` : ''}.${suggest(use, names)}`,
    `${entry ? 'Set its `use` to' : 'Name'} one of ${names.join(', ')}, cmd:COMMAND or acp:COMMAND.`,
  );
}
