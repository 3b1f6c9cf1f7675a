// A turn of the loop: seal policy and the ledger, ask the agent, put back what it may not change, see what it did.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Target } from '../core/target.ts';
import { listed, oneLine } from '../core/text.ts';
import type { Role, Usage, Agent } from '../core/turn.ts';
import type { Version } from '../core/types.ts';
import { makeTurnFolder } from '../sandbox/agent-sandbox.ts';
import { ask, removeTurnFolder, type Answer, type Question } from './ask.ts';
import { attackTogether } from './attack-together.ts';
import { briefFor } from './briefs.ts';
import { changeBetween, diffWithout } from './changes.ts';
import { headOf, listIgnored, vanishedIgnored } from './checkout.ts';
import type { Event, TurnEnd, TurnStep, TurnEnded } from './events.ts';
import { seal, unseal } from './seal.ts';
import { unreachedIn } from './unreached.ts';
import { trialOptions, type Session } from './session.ts';
import { agentFor, authorityOf, spentUsd, type PendingTurn, type State } from './state.ts';

export type OpenTurn = NonNullable<PendingTurn['open']>;

export const worksInTree = (state: State, role: Role): boolean =>
  (role === 'build' || role === 'repair') && authorityOf(state) !== 'read-only';

/** A builder that tries its stop probe sees the control too, since that decides whether it counts. */
export const controlOf = (state: State, role: Role): Version | undefined =>
  role === 'build' ? state.start.version : undefined;

/** Those who examine the work get the base beside it. */
export const baseFor = ({ start }: State, target: Target, { role, version }: OpenTurn): Version | undefined =>
  target.code && (role === 'attack' || role === 'judge') && start.version !== version ? start.version : undefined;

const logsOf = ({ runDir }: Session, { number, role }: OpenTurn): string =>
  join(runDir, 'turns', `${String(number).padStart(2, '0')}-${role}`);

export async function openTurn(session: Session, state: State, { role }: TurnStep): Promise<Event> {
  const inTree = worksInTree(state, role);
  const version = inTree ? await session.target.snapshot() : state.version;
  if (inTree) await session.target.kernel?.openEdit();
  if (inTree) listIgnored(session);
  // Putting back is a write, and a single round writes nothing.
  if (!state.start.purpose) seal(session);
  const head = role === 'repair' ? headOf(session.project.root) : undefined;
  return { type: 'turn-opened', number: state.turns.length + 1, role, dir: folderFor(state, role), version, head };
}

function folderFor({ repairDir }: State, role: Role): string {
  if (role !== 'repair' || repairDir === undefined || !existsSync(repairDir)) return makeTurnFolder();
  // The last turn's reply is no answer to this one.
  rmSync(join(repairDir, 'scratch/reply.json'), { recursive: true, force: true });
  return repairDir;
}

/** Lets the agent take the open turn. `onUsage` hears its running cost, which counts even if it is cut short. */
export async function takeTurn(
  session: Session,
  state: State,
  step: TurnStep,
  open: OpenTurn,
  onUsage: (usage: Usage) => void,
): Promise<Event> {
  const { project, target, ledger } = session;
  const inTree = worksInTree(state, step.role);
  const { text, paths: changed } = await target.diff(state.start.version, open.version);
  const diff = diffWithout(text, state.standing?.review?.ignored ?? []);
  const base = baseFor(state, target, open);
  const toolchain = base === undefined ? undefined : await target.toolchain();
  const instructions = inTree ? await target.kernel?.openEdit() : undefined;
  const edit = inTree ? target.kernel?.editableFile() : undefined;
  const { rounds, maxUsd } = state.contract;
  const subject = step.role === 'repair' ? ` ${step.finding.id}, try ${step.finding.tries.length + 1}` : '';
  const round = state.start.purpose ? '' : `Round ${Math.max(state.rounds.length, 1)}/${rounds}: `;
  const status = `${round ? round + step.role : step.role === 'attack' ? 'Attack' : 'Judging'}${subject}, by ${oneLine(agentFor(state, step.role), 20)}`;
  let usd = spentUsd(state);
  const show = (activity?: string): void =>
    project.progress.status(status, [usd > 0 && `$${usd.toFixed(2)}`, activity].filter(Boolean).join(' · '));
  show();

  const question = (attacker?: number): Omit<Question, 'dir'> => ({
    project,
    target,
    inTree,
    version: open.version,
    brief: {
      ...briefFor(state, step, { rules: target.rules(), diff }, attacker),
      changed,
      toolchain,
      instructions,
      edit,
    },
    base,
    known:
      step.role === 'repair'
        ? ledger.live(target).flatMap(({ accepted, reproduction }) => (accepted ? [] : [reproduction]))
        : [],
    logs: logsOf(session, open) + (attacker ? `-by-${attacker + 1}` : ''),
    maxUsd: maxUsd === undefined ? undefined : maxUsd - spentUsd(state),
    trialOptions: trialOptions(state),
    control: controlOf(state, step.role),
    unreached: unreachedIn(session, state, open, attacker),
    onActivity(activity, usage) {
      if (usage) onUsage(usage);
      usd = usage?.usd === undefined ? usd : spentUsd(state) + usage.usd;
      show(activity);
    },
  });
  const { builder, attackers, judge } = session.agents;
  const asked = (step.role === 'attack' ? step.attackers : []).map((attacker) => ({
    attacker,
    agent: attackers[attacker] as Agent,
    question: question(attacker),
  }));
  const [only = { agent: step.role === 'judge' ? judge : builder, question: question() }] = asked;
  const answer: Answer = await (asked.length > 1
    ? attackTogether(asked)
    : ask(only.agent, { ...only.question, dir: open.dir }));
  if ('waiting' in answer) return { type: 'turn-waiting', ...answer.waiting };
  return closeTurn(session, state, open, answer.end, answer.usage);
}

/** Ends the open turn, however it went. It can be repeated after a kill. An `abandoned` one has nothing put back. */
export async function closeTurn(
  session: Session,
  state: State,
  open: OpenTurn,
  end: TurnEnd,
  usage?: Usage,
  abandoned = false,
): Promise<TurnEnded> {
  const { target } = session;
  const kept = join(logsOf(session, open), 'put-back');
  const putBack = abandoned || state.start.purpose ? [] : unseal(session, kept);
  const edit = worksInTree(state, open.role) ? target.kernel?.editableFile() : undefined;
  const what = edit === undefined ? 'Policy or the ledger' : `Only ${edit} may be edited, but other files`;
  const notes =
    putBack.length > 0
      ? [
          `${what} changed during a ${open.role} turn, and ${edit === undefined ? 'was' : 'were'} put back: ${putBack.join(', ')}. The changed files are kept in ${kept}`,
        ]
      : [];
  let change;
  if (worksInTree(state, open.role)) {
    await target.kernel?.closeEdit();
    const from = open.role === 'repair' ? (state.standing?.version ?? open.version) : state.start.version;
    change = await changeBetween(session, from, await target.snapshot());
    const gone = vanishedIgnored(session);
    if (gone.length > 0) {
      notes.push(`Ignored files went missing during a ${open.role} turn, and no version holds them: ${listed(gone)}`);
    }
  } else if (open.role === 'build' && end.kind === 'reply') {
    notes.push('The run is read-only, so the builder worked in a copy that was thrown away.');
  }
  if (open.role !== 'repair') removeTurnFolder(open.dir);
  return { type: 'turn-ended', end, usage, change, edit, notes };
}
