// One turn of an agent, with no loop around it.
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import * as z from 'zod';
import { pickAgent } from '../../src/agents/pick.ts';
import { openProject } from '../../src/config/project.ts';
import type { Target } from '../../src/core/target.ts';
import type { Role, Turn } from '../../src/core/turn.ts';
import { makeTurnFolder } from '../../src/sandbox/agent-sandbox.ts';
import type { Repo } from './repo.ts';

const briefing = () => ({ attack: z.looseObject({ hypothesis: z.string() }), attackGuide: '## The guide' });

/** Gives this process the repository's environment and nothing else, since an agent inherits it. */
export function agentIn(repo: Repo, name: string, options = {}, target: Partial<Target> = {}) {
  for (const variable of Object.keys(process.env)) vi.stubEnv(variable, undefined);
  for (const [variable, value] of Object.entries(repo.env)) vi.stubEnv(variable, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const project = openProject({ cwd: repo.root });
  return pickAgent(name, project, { briefing, ...target } as Target, { search: {}, ...options });
}

export function turnIn(repo: Repo, role: Role, brief: Partial<Turn['brief']> = {}): Turn {
  const folder = makeTurnFolder();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  mkdirSync(join(folder, 'scratch'));
  const copy = role === 'attack' || role === 'judge' ? { dir: join(folder, 'copy'), lent: [] } : undefined;
  if (copy) cpSync(repo.root, copy.dir, { recursive: true, filter: (path) => !/\/(\.git|exploits)$/.test(path) });
  return {
    brief: { role, work: 'Work', stop: 'Stop', constraints: [], authority: 'write', rules: [], diff: '', ...brief },
    root: repo.root,
    copy,
    scratch: join(folder, 'scratch'),
    logs: join(repo.home, 'runs/run-1/turn'),
    signal: new AbortController().signal,
    check: () => undefined,
    tryAttack: async () => [],
    onActivity() {},
    version: 'version',
    known: [],
  };
}
