// One attack turn outside any loop: there is no change to review, and nothing may be written.
import { join } from 'node:path';
import type { Project } from '../config/project.ts';
import { MAX_SENT_BACK } from '../core/replies.ts';
import type { Target, TrialOptions } from '../core/target.ts';
import type { Agent } from '../core/turn.ts';
import type { Version } from '../core/types.ts';
import { makeTurnFolder } from '../sandbox/agent-sandbox.ts';
import { ask, removeTurnFolder, type Answer } from './ask.ts';

export const READ_ONLY: TrialOptions = { authority: 'read-only', rules: [] };

export interface LoneAttack {
  project: Project;
  target: Target;
  version: Version;
  contract: { work: string; stop: string };
  /** What progress shows meanwhile. */
  status: string;
  /** Where logs are kept. Without it they go with the turn's folder. */
  runDir?: string;
}

/** The answer is `invalid` only once the reply has been sent back as often as a loop would. */
export async function askAttacker(agent: Agent, attack: LoneAttack): Promise<Answer> {
  const { project, target, version, contract, status, runDir } = attack;
  let replyError: string | undefined;
  for (let turn = 1; ; turn++) {
    project.progress.status(status);
    const { authority } = READ_ONLY;
    const rules = target.rules();
    const dir = makeTurnFolder();
    const answer = await ask(agent, {
      project,
      target,
      version,
      dir,
      inTree: false,
      known: [],
      brief: { role: 'attack', ...contract, constraints: [], authority, rules, diff: '', replyError },
      trialOptions: READ_ONLY,
      logs: runDir === undefined ? join(dir, 'logs') : join(runDir, 'turns', `${turn}-attack`),
      onActivity: (activity) => project.progress.status(status, activity),
    }).finally(() => removeTurnFolder(dir));
    if ('waiting' in answer || answer.end.kind !== 'invalid' || turn > MAX_SENT_BACK) return answer;
    replyError = answer.end.error;
  }
}
