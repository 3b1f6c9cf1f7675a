import { join } from 'node:path';
import { pickAgent } from '../agents/pick.ts';
import { codeTarget } from '../code/target.ts';
import { openProject, type Project } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import type { Json } from '../core/digest.ts';
import { UsageError } from '../core/errors.ts';
import type { SearchOptions, Target, TrialOptions } from '../core/target.ts';
import { count } from '../core/text.ts';
import type { Gap, Trial, Version } from '../core/words.ts';
import { makeTurnFolder } from '../exec/agent-sandbox.ts';
import { openLedger } from '../ledger/ledger.ts';
import { ask, removeTurnFolder } from '../loop/ask.ts';
import { targetsOf } from './targets.ts';

export interface AttackOptions extends SearchOptions {
  /** Keep each finding that broke a known rule as an exploit. */
  record?: boolean;
  /** An agent's name. Default: `builtin`. */
  attacker?: string;
}

/** One probe, and what proofhouse saw when it ran it. */
export interface AttackRun extends Pick<Trial, 'result' | 'title' | 'category' | 'expected' | 'observed'> {
  rule?: string;
}

export interface AttackFinding extends AttackRun {
  id: string;
  probe: Json;
  exploit?: string;
}

export interface AttackResult {
  /** `held` needs a smoke probe that held, no finding and no blocking gap. */
  verdict: 'held' | 'broke' | 'unfinished';
  attacks: AttackRun[];
  findings: AttackFinding[];
  /** The ids of the records of these findings, with `record`. */
  exploits: string[];
  gaps: Gap[];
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
  const gaps = [...claims.gaps, ...trials.flatMap(gapOf)];
  const exploits = [...new Set(findings.flatMap(({ exploit }) => exploit ?? []))];
  return { verdict: verdictOf(trials, gaps), attacks: trials.map(runOf), findings, exploits, gaps };
}

function runOf({ result, title, category, cites, expected, observed }: Trial): AttackRun {
  return { result, title, category, rule: cites, expected, observed };
}

function gapOf({ result, title, category, observed }: Trial): Gap[] {
  const showsNothing = result === 'flaky' || result === 'unavailable' || (result === 'vacuous' && category === 'smoke');
  return showsNothing ? [{ attack: title, blocker: `The probe was ${result}. ${observed}`, blocking: true }] : [];
}

function verdictOf(trials: Trial[], gaps: Gap[]): AttackResult['verdict'] {
  if (trials.some(({ result }) => result === 'broke')) return 'broke';
  const works = trials.some(({ result, category }) => result === 'held' && category === 'smoke');
  const isOpen = gaps.some(({ blocking }) => blocking) || trials.some(({ result }) => result === 'claimed');
  return works && !isOpen ? 'held' : 'unfinished';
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
