// An agent as the player of a tournament. What it proposes is only a claim, until the referee has played it.
import { join } from 'node:path';
import { pickAgent } from '../agents/pick.ts';
import type { Project } from '../config/project.ts';
import type { Json } from '../core/digest.ts';
import { MachineError, UsageError } from '../core/errors.ts';
import { MAX_SENT_BACK } from '../core/replies.ts';
import type { Target } from '../core/target.ts';
import { oneLine } from '../core/text.ts';
import type { Version } from '../core/types.ts';
import { askUntilItFits } from '../loop/ask.ts';

export async function proposals(
  project: Project,
  target: Target,
  version: Version,
  name: string,
  runDir: string,
): Promise<Json[]> {
  const agent = pickAgent(name, project, target, { search: {} });
  for (const limit of agent.limits('attack')) project.progress.note(limit);
  const status = `Playing, by ${oneLine(name, 40)}`;
  const contract = {
    work: 'The rules of this kernel withstand the coalition.',
    stop: 'No legal moves reach an objective.',
  };
  const authority = 'read-only';
  project.progress.status(status);
  const answer = await askUntilItFits(agent, {
    project,
    target,
    version,
    inTree: false,
    known: [],
    brief: { role: 'attack', ...contract, constraints: [], authority, rules: target.rules(), diff: '' },
    trialOptions: { authority, rules: [] },
    logs: join(runDir, 'turns', '1-attack'),
    onActivity: (activity) => project.progress.status(status, activity),
  });
  if ('waiting' in answer)
    throw new UsageError(
      'usage',
      'A tournament cannot wait for a handoff.',
      'Write the moves to a file, and give it as --moves FILE.',
    );
  const { end } = answer;
  if (end.kind === 'invalid')
    throw new MachineError(
      'agent-failed',
      `The attacker's reply did not fit, ${MAX_SENT_BACK + 1} times: ${end.error}`,
    );
  if (end.kind === 'reply' && end.reply.is === 'attack') return end.reply.attacks;
  const cause = end.kind === 'reply' ? end.reply : end;
  const reason = 'reason' in cause ? cause.reason : 'it was interrupted';
  throw new MachineError(
    'agent-failed',
    `The attacker did not play: ${reason}`,
    'fix' in cause ? cause.fix : undefined,
  );
}
