import { locate } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { UsageError } from '../core/errors.ts';
import { removeTree } from '../core/files.ts';
import type { SearchOptions } from '../core/target.ts';
import { attackResult, type AttackResult } from '../loop/attack-result.ts';
import { Driver } from '../loop/driver.ts';
import { masked } from '../loop/masked.ts';
import { newRunId, runDir } from '../loop/runs.ts';
import type { Contract, Round } from '../loop/state.ts';
import { castOf, configText, openSession, surroundings, type Setting } from './loop-run.ts';

export type { AttackResult };

export interface AttackOptions extends SearchOptions {
  /** Keep each finding that broke a known rule as an exploit. */
  record?: boolean;
  /** An agent's name. Default: `builtin`. */
  attacker?: string;
}

const CONTRACT: Contract = {
  work: 'No change was made. Attack the project as it stands, against its rules and its own documentation.',
  stop: 'Every rule holds.',
  rounds: 1,
  constraints: [],
  authority: 'read-only',
  maxAuthority: 'read-only',
};

/** One round of the loop on the working tree, with no build and no repair. It leaves no run behind. */
export async function attack(options: AttackOptions & Context = {}): Promise<AttackResult> {
  const { seconds, seed, tries, record, attacker = 'builtin' } = options;
  const { root } = locate(options);
  const setting: Setting = { config: configText(root), choice: {}, agentOptions: { search: { seconds, seed, tries } } };
  const opening = {
    run: newRunId(new Date()),
    root,
    purpose: 'attack',
    agents: { builder: 'builtin', attacker, judge: 'builtin' },
  } as const;
  const session = openSession(opening, setting, options);
  const { target, ledger, agents } = session;
  if (agents.attackers[0]?.kind === 'handoff') {
    throw new UsageError(
      'no-handoff',
      'One attack cannot be handed off.',
      'Use "proofhouse review --attacker handoff".',
    );
  }
  // A corrupt ledger is refused before the search, not after it.
  if (record) ledger.live(target);
  for (const limit of agents.attackers[0]?.limits('attack') ?? []) options.progress?.warn(limit);
  const version = await target.snapshot();
  const start = {
    ...opening,
    ...castOf(session),
    contract: CONTRACT,
    record: { confirmed: record === true },
    setting,
    version,
    searchIsEvidence: false,
    skipBuild: true,
  };
  try {
    const { state } = await Driver.start(start, surroundings(start, options, session)).run();
    return masked(attackResult(state.rounds[0] as Round), session.project);
  } finally {
    removeTree(runDir(start.run));
  }
}
