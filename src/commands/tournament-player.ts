// An agent as the player of a tournament. What it proposes is only a claim, until the referee has played it.
import { join } from 'node:path';
import { pickAgent } from '../agents/pick.ts';
import type { Project } from '../config/project.ts';
import type { Json } from '../core/digest.ts';
import { MachineError, UsageError } from '../core/errors.ts';
import type { Target } from '../core/target.ts';
import { oneLine } from '../core/text.ts';
import type { Version } from '../core/words.ts';
import { makeTurnFolder } from '../exec/agent-sandbox.ts';
import { ask, removeTurnFolder } from '../loop/ask.ts';

/** A reply that does not fit is sent back twice at most. */
const TURNS = 3;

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
  let replyError: string | undefined;
  for (let turn = 1; turn <= TURNS; turn++) {
    const dir = makeTurnFolder();
    project.progress.status(status);
    const answer = await ask(agent, {
      project,
      target,
      version,
      dir,
      inTree: false,
      known: [],
      brief: {
        role: 'attack',
        ...contract,
        constraints: [],
        authority: 'read-only',
        rules: target.rules(),
        diff: '',
        replyError,
      },
      trialOptions: { authority: 'read-only', rules: [] },
      logs: join(runDir, 'turns', `${turn}-attack`),
      onActivity: (activity) => project.progress.status(status, activity),
    }).finally(() => removeTurnFolder(dir));
    if ('waiting' in answer)
      throw new UsageError(
        'usage',
        'A tournament cannot wait for a handoff.',
        'Write the moves to a file, and give it as --moves FILE.',
      );
    const { end } = answer;
    if (end.kind === 'invalid') replyError = end.error;
    else if (end.kind === 'reply' && end.reply.is === 'attack') return end.reply.attacks;
    else {
      const cause = end.kind === 'reply' ? end.reply : end;
      const reason = 'reason' in cause ? cause.reason : 'it was interrupted';
      throw new MachineError(
        'agent-failed',
        `The attacker did not play: ${reason}`,
        'fix' in cause ? cause.fix : undefined,
      );
    }
  }
  throw new MachineError('agent-failed', `The attacker's reply did not fit, ${TURNS} times: ${replyError}`);
}
