// The two turns of `ledger mend`. What an agent proposes is only a claim, until proofhouse has run it.
import { join } from 'node:path';
import { pickAgent } from '../agents/pick.ts';
import type { Json } from '../core/digest.ts';
import { MachineError, UsageError } from '../core/errors.ts';
import { oneLine } from '../core/text.ts';
import type { Agent, Brief, BriefFinding } from '../core/turn.ts';
import type { Reproduction } from '../core/types.ts';
import type { LedgerEntry } from '../ledger/folder.ts';
import { askUntilItFits } from '../loop/ask.ts';
import { missedAttack } from '../loop/attack-together.ts';
import type { Reply } from '../loop/events.ts';
import { newRunId, runDir } from '../loop/runs.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { probeOf } from './replacement.ts';
import { pickTarget } from './targets.ts';

export interface Lapsed {
  entry: LedgerEntry;
  expected: string;
  /** Why it has no replacement yet. */
  reason: string;
  replacement?: Reproduction;
}

interface Menders {
  propose(lapsed: Lapsed[]): Promise<[Lapsed, Json][]>;
  /** The replacements that the judge does not accept, each with its reason. */
  refusals(lapsed: Lapsed[]): Promise<[Lapsed, string][]>;
}

const CONTRACT = {
  work: 'A refactor moved code or reworded a message, and the probes of some records no longer fit it.',
  stop: 'Each record has a probe that holds now, and would fail if its bug came back.',
};

export function menders(project: Workspace, names: { agent?: string; judge?: string }): Menders {
  const target = pickTarget(project, {});
  const pick = (name: string | undefined): Agent | undefined => {
    const agent = name === undefined ? undefined : pickAgent(name, project, target, { search: {} });
    const obstacle = agent?.obstacle?.();
    if (obstacle) throw new UsageError('unknown-agent', obstacle.reason, obstacle.fix);
    // Without an agent the drafts are files, which is all that a handoff would give.
    return agent?.kind === 'model' || agent?.kind === 'cmd' ? agent : undefined;
  };
  const [mender, judge] = [pick(names.agent), pick(names.judge ?? names.agent)];
  const logs = join(runDir(newRunId(new Date())), 'turns');

  const ask = async (
    agent: Agent,
    lapsed: Lapsed[],
    turn: Pick<Brief, 'role' | 'lapsed' | 'findings'>,
  ): Promise<Reply> => {
    const status = `${turn.lapsed ? 'Mending' : 'Judging'} the probes, by ${oneLine(agent.name, 40)}`;
    const rules = [...new Map(lapsed.map(({ entry: { record } }) => [record.rule.id, record.rule])).values()];
    const authority = 'read-only';
    for (const limit of agent.limits(turn.role)) project.progress.note(limit);
    project.progress.status(status);
    const answer = await askUntilItFits(agent, {
      project,
      target,
      version: await target.snapshot(),
      inTree: false,
      known: [],
      brief: { ...turn, ...CONTRACT, constraints: [], authority, rules, diff: '' },
      trialOptions: { authority, rules },
      logs: join(logs, turn.role),
      onActivity: (activity) => project.progress.status(status, activity),
    });
    const end = 'end' in answer ? answer.end : undefined;
    if (end?.kind === 'reply' && end.reply.is === turn.role) return end.reply;
    throw new MachineError('agent-failed', `No probe was mended. ${missedAttack(agent.name, end).blocker}`);
  };

  return {
    async propose(lapsed) {
      if (!mender || lapsed.length === 0) return [];
      const reply = await ask(mender, lapsed, { role: 'attack', lapsed: lapsed.map(shown) });
      const probes = reply.is === 'attack' ? reply.attacks.map((attack) => Object(attack) as Record<string, Json>) : [];
      return lapsed.flatMap((one): [Lapsed, Json][] => {
        const { id, title } = one.entry.record;
        const probe = probes.find(
          ({ hypothesis }) => typeof hypothesis === 'string' && /^EXP-\d+/.exec(hypothesis)?.[0] === id,
        );
        return probe ? [[one, { ...probe, hypothesis: title }]] : [];
      });
    },
    async refusals(lapsed) {
      if (!judge || lapsed.length === 0) return [];
      const findings = lapsed.map((one): BriefFinding => {
        const { probe, ...rest } = shown(one);
        const now = { result: 'held', observed: 'It holds now, and does not where the bug was found.' } as const;
        return { ...rest, ...now, kind: 'mended', probe: one.replacement?.transcript ?? null, earlierProbe: probe };
      });
      const reply = await ask(judge, lapsed, { role: 'judge', findings });
      return lapsed.flatMap((one): [Lapsed, string][] => {
        const ruling =
          reply.is === 'judge' ? reply.decisions.find(({ finding }) => finding === one.entry.record.id) : undefined;
        return ruling?.decision === 'record' ? [] : [[one, `The judge refused the new probe: ${ruling?.reason}`]];
      });
    },
  };
}

function shown({ entry, expected, reason }: Lapsed): BriefFinding {
  const { id, title, rule } = entry.record;
  const probe = { ...(probeOf(entry) as object), hypothesis: `${id}: ${title}` };
  return {
    id,
    kind: 'exploit',
    exploit: id,
    result: 'broke',
    title,
    cites: rule.id,
    rule,
    expected,
    observed: reason,
    probe,
  };
}
