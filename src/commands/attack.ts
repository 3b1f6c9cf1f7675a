import { join } from 'node:path';
import { pickAgent } from '../agents/pick.ts';
import { gapsOf, runOf, verdictOf, type AttackFinding, type AttackResult } from '../code/fuzz/result.ts';
import { codeTarget } from '../code/target.ts';
import { openProject, type Project } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import type { Json } from '../core/digest.ts';
import { UsageError } from '../core/errors.ts';
import type { SearchOptions, Target, TrialOptions } from '../core/target.ts';
import { count } from '../core/text.ts';
import type { Gap, Version } from '../core/words.ts';
import { makeTurnFolder } from '../exec/agent-sandbox.ts';
import { openLedger } from '../ledger/ledger.ts';
import { ask, removeTurnFolder } from '../loop/ask.ts';
import { targetsOf } from './targets.ts';

export type { AttackResult };

export interface AttackOptions extends SearchOptions {
  /** Keep each finding that broke a known rule as an exploit. */
  record?: boolean;
  /** An agent's name. Default: `builtin`. */
  attacker?: string;
}

const TRIAL: TrialOptions = { authority: 'read-only', rules: [] };
/** A reply that does not fit its schema is sent back twice at most. */
const MAX_ASKS = 3;

/** One attack on the working tree, with no build and no repair. */
export async function attack(options: AttackOptions & Context = {}): Promise<AttackResult> {
  const { seconds, seed, tries, attacker = 'builtin' } = options;
  const project = openProject(options);
  const target = codeTarget(project);
  const ledger = options.record ? openLedger(project, targetsOf(project)) : undefined;
  // A corrupt ledger is refused before the search, not after it.
  ledger?.live(target);
  const version = await target.snapshot();
  const claims = await (attacker === 'builtin'
    ? target.search(version, { seconds, seed, tries })
    : askAttacker(attacker, project, target, version));

  if (claims.attacks.length > 0) project.progress.status(`Running ${count(claims.attacks.length, 'probe')}`);
  const trials = claims.attacks.length > 0 ? await target.trial(claims.attacks, version, TRIAL) : [];
  const findings: AttackFinding[] = [];
  for (const trial of trials.filter(({ result }) => result === 'broke' || result === 'claimed')) {
    const isRecordable = trial.result === 'broke' && trial.rule && !trial.unrecordable;
    const kept = isRecordable ? await ledger?.record({ target, version, trial, foundBy: attacker }) : undefined;
    findings.push({ id: `F${findings.length + 1}`, ...runOf(trial), probe: trial.transcript, exploit: kept?.id });
  }
  const gaps = [...claims.gaps, ...gapsOf(trials, attacker === 'builtin')];
  const exploits = [...new Set(findings.flatMap(({ exploit }) => exploit ?? []))];
  return { verdict: verdictOf(trials, gaps), attacks: trials.map(runOf), findings, exploits, gaps };
}

async function askAttacker(
  name: string,
  project: Project,
  target: Target,
  version: Version,
): Promise<{ attacks: Json[]; gaps: Gap[] }> {
  if (name === 'handoff') {
    throw new UsageError('no-handoff', 'One attack cannot be handed off.', 'Use "proofhouse loop --attacker handoff".');
  }
  const agent = pickAgent(name, project, target, { search: {} });
  for (const limit of agent.limits('attack')) project.progress.warn(limit);
  const status = `Attack, by ${agent.name}`;
  let blocker: string | undefined;
  for (let asked = 0; asked < MAX_ASKS; asked++) {
    project.progress.status(status);
    const dir = makeTurnFolder();
    const brief = {
      role: 'attack' as const,
      work: 'No change was made. Attack the project as it stands, against its rules and its own documentation.',
      stop: 'Every rule holds.',
      constraints: [],
      authority: TRIAL.authority,
      rules: target.rules(),
      diff: '',
      replyError: blocker,
    };
    const onActivity = (text: string): void => project.progress.status(status, text);
    const question = { project, target, version, brief, dir, logs: join(dir, 'logs'), onActivity };
    const answer = await ask(agent, { ...question, trialOptions: TRIAL, inTree: false, known: [] }).finally(() =>
      removeTurnFolder(dir),
    );
    if ('waiting' in answer) break;
    const { end } = answer;
    if (end.kind === 'reply' && end.reply.is === 'attack') return end.reply;
    if (end.kind === 'reply') blocker = end.reply.is === 'blocked' ? end.reply.reason : undefined;
    else if (end.kind === 'invalid') blocker = end.error;
    else if (end.kind !== 'interrupted') blocker = end.kind === 'blocked' ? `${end.reason} ${end.fix}` : end.reason;
    if (end.kind !== 'invalid') break;
  }
  return { attacks: [], gaps: [{ attack: status, blocker: blocker ?? 'It gave no attacks.', blocking: true }] };
}
