import { pickAgent } from '../agents/pick.ts';
import { gapsOf, runOf, verdictOf, type AttackFinding, type AttackResult } from '../fuzz/result.ts';
import { codeTarget } from '../code/target.ts';
import type { Context } from '../core/context.ts';
import type { Json } from '../core/digest.ts';
import { UsageError } from '../core/errors.ts';
import type { SearchOptions, Target } from '../core/target.ts';
import { count } from '../core/text.ts';
import { publicName } from '../core/turn.ts';
import type { Gap, Version } from '../core/types.ts';
import { openLedger } from '../ledger/ledger.ts';
import { askAttacker, READ_ONLY } from '../loop/ask-attacker.ts';
import type { TurnEnd } from '../loop/events.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { targetsOf } from './targets.ts';

export type { AttackResult };

export interface AttackOptions extends SearchOptions {
  /** Keep each finding that broke a known rule as an exploit. */
  record?: boolean;
  /** An agent's name. Default: `builtin`. */
  attacker?: string;
}

/** One attack on the working tree, with no build and no repair. */
export async function attack(options: AttackOptions & Context = {}): Promise<AttackResult> {
  const { seconds, seed, tries, attacker = 'builtin' } = options;
  const project = openWorkspace(options);
  const target = codeTarget(project);
  const ledger = options.record ? openLedger(project, targetsOf(project)) : undefined;
  // A corrupt ledger is refused before the search, not after it.
  ledger?.live(target);
  const version = await target.snapshot();
  const claims = await (attacker === 'builtin'
    ? target.search(version, { seconds, seed, tries })
    : claimsOf(attacker, project, target, version));

  if (claims.attacks.length > 0) project.progress.status(`Running ${count(claims.attacks.length, 'probe')}`);
  const trials = claims.attacks.length > 0 ? await target.trial(claims.attacks, version, READ_ONLY) : [];
  const foundBy = publicName(attacker);
  const findings: AttackFinding[] = [];
  for (const trial of trials.filter(({ result }) => result === 'broke' || result === 'claimed')) {
    const isRecordable = trial.result === 'broke' && trial.rule && !trial.unrecordable;
    const kept = isRecordable ? await ledger?.record({ target, version, trial, foundBy }) : undefined;
    findings.push({ id: `F${findings.length + 1}`, ...runOf(trial), probe: trial.transcript, exploit: kept?.id });
  }
  const gaps = [...claims.gaps, ...gapsOf(trials, attacker === 'builtin')];
  const exploits = [...new Set(findings.flatMap(({ exploit }) => exploit ?? []))];
  return { verdict: verdictOf(trials, gaps), attacks: trials.map(runOf), findings, exploits, gaps };
}

async function claimsOf(
  name: string,
  project: Workspace,
  target: Target,
  version: Version,
): Promise<{ attacks: Json[]; gaps: Gap[] }> {
  if (name === 'handoff') {
    throw new UsageError('no-handoff', 'One attack cannot be handed off.', 'Use "proofhouse loop --attacker handoff".');
  }
  const agent = pickAgent(name, project, target, { search: {} });
  for (const limit of agent.limits('attack')) project.progress.warn(limit);
  const status = `Attack, by ${agent.name}`;
  const contract = {
    work: 'No change was made. Attack the project as it stands, against its rules and its own documentation.',
    stop: 'Every rule holds.',
  };
  const answer = await askAttacker(agent, { project, target, version, contract, status });
  const end = 'end' in answer ? answer.end : undefined;
  if (end?.kind === 'reply' && end.reply.is === 'attack') return end.reply;
  const blocker = (end && blockerOf(end)) ?? 'It gave no attacks.';
  return { attacks: [], gaps: [{ attack: status, blocker, blocking: true }] };
}

function blockerOf(end: TurnEnd): string | undefined {
  switch (end.kind) {
    case 'reply':
      return end.reply.is === 'blocked' ? end.reply.reason : undefined;
    case 'invalid':
      return end.error;
    case 'blocked':
      return `${end.reason} ${end.fix}`;
    case 'failed':
    case 'wait':
      return end.reason;
    case 'interrupted':
      return undefined;
  }
}
