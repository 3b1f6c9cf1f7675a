// One agent, asked once, in a folder of its own.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../config/project.ts';
import { checkData } from '../config/schema-errors.ts';
import type { Json } from '../core/digest.ts';
import type { FileLines } from '../core/mutants.ts';
import { MAX_SENT_BACK } from '../core/replies.ts';
import type { Target, TrialOptions } from '../core/target.ts';
import type { Agent, Turn, Usage } from '../core/turn.ts';
import type { Version } from '../core/types.ts';
import { lendByCopy } from '../sandbox/agent-sandbox-copy.ts';
import { makeTurnFolder } from '../sandbox/agent-sandbox.ts';
import type { TurnEnd } from './events.ts';
import { masked } from './masked.ts';
import { withOrigin } from './trials.ts';
import { readReply } from './replies.ts';
import type { Attack } from './state.ts';

export interface Question extends Pick<Turn, 'brief' | 'version' | 'known' | 'logs' | 'maxUsd' | 'onActivity'> {
  project: Project;
  target: Target;
  trialOptions: TrialOptions;
  /** From `makeTurnFolder`. */
  dir: string;
  /** Whether the agent works in the user's tree, and not in a disposable copy. */
  inTree: boolean;
  /** A version on which whatever the agent tries must not hold. */
  control?: Version;
  /** What the work is compared with. An agent that works in a copy finds it beside that. */
  base?: Version;
  /** For an attacker: the changed lines that neither this probe nor its earlier tries have run. */
  unreached?: (probe: Json) => Promise<FileLines[] | undefined>;
}

export type Answer = { end: TurnEnd; usage?: Usage } | { waiting: { brief: string; prompt: string } };

export function removeTurnFolder(dir: string): void {
  try {
    rmSync(dir, { recursive: true, force: true, maxRetries: 2 });
  } catch {
    // An agent can leave a folder that its user may not empty. It is temporary, and no result depends on it.
  }
}

export async function ask(agent: Agent, question: Question): Promise<Answer> {
  const { project, target, brief, version, known, logs, maxUsd, onActivity } = question;
  const [scratch, dir] = [join(question.dir, 'scratch'), join(question.dir, 'copy')];
  // A built-in agent works on the version itself.
  const needsCopy = !question.inTree && agent.kind !== 'builtin';
  for (const folder of [scratch, logs, ...(needsCopy ? [dir] : [])]) mkdirSync(folder, { recursive: true });
  const schema = target.briefing().attack;

  const base = needsCopy && question.base !== undefined ? await copyBase(question, question.base, scratch) : undefined;

  const result = await agent.take({
    brief: { ...masked(brief, project), base, scratch: brief.role === 'repair' ? scratch : undefined },
    version,
    known,
    logs,
    maxUsd,
    onActivity,
    scratch,
    root: project.root,
    signal: project.signal,
    copy: needsCopy ? { dir, lent: await target.copy(version, dir) } : undefined,
    check(reply) {
      const read = readReply(reply, brief, schema);
      return 'error' in read ? read.error : undefined;
    },
    tryAttack: async (attack) => masked(await tryAttack(question, attack), project),
  });

  if (result.kind === 'waiting') return { waiting: { brief: result.brief, prompt: result.prompt } };
  const { usage, ...end } = result;
  if (end.kind !== 'reply') return { end, usage };
  const reply = readReply(end.reply, brief, schema);
  return { end: 'error' in reply ? { kind: 'invalid', error: reply.error } : { kind: 'reply', reply }, usage };
}

/** It has its own dependencies, since links and editable installs in the change's would lead to the change's code. */
async function copyBase({ project, target }: Question, base: Version, scratch: string): Promise<string> {
  const dir = join(scratch, 'base');
  mkdirSync(dir);
  lendByCopy(project.root, { dir, lent: await target.copy(base, dir) });
  return dir;
}

/** Asks in a new folder each time. The answer is `invalid` only once the reply has been sent back as often as a loop would. */
export async function askUntilItFits(agent: Agent, question: Omit<Question, 'dir'>): Promise<Answer> {
  let { replyError } = question.brief;
  for (let sentBack = 0; ; sentBack++) {
    const dir = makeTurnFolder();
    const logs = sentBack === 0 ? question.logs : `${question.logs}-${sentBack + 1}`;
    const answer = await ask(agent, { ...question, dir, logs, brief: { ...question.brief, replyError } }).finally(() =>
      removeTurnFolder(dir),
    );
    if ('waiting' in answer || answer.end.kind !== 'invalid' || sentBack >= MAX_SENT_BACK) return answer;
    replyError = answer.end.error;
  }
}

/** Runs one attack for an agent to see. A builder tries its probe on the work as it stands now. */
export async function tryAttack(
  {
    target,
    inTree,
    version,
    trialOptions,
    control,
    base,
    unreached,
  }: Pick<Question, 'target' | 'inTree' | 'version' | 'trialOptions' | 'control' | 'base' | 'unreached'>,
  attack: unknown,
): Promise<Attack[]> {
  checkData(attack, target.briefing().attack);
  const transcript = attack as Json;
  const now = inTree ? await target.snapshot() : version;
  const known = [...trialOptions.rules, ...target.rules()].map(({ id }) => id).join(', ');
  const trials = (await target.trial([transcript], now, trialOptions)).map((trial) =>
    trial.result === 'broke' && !trial.rule
      ? {
          ...trial,
          observed: `${trial.observed}\nIt cites no known rule, so it may be dismissed. The ids are: ${known}.`,
        }
      : trial,
  );
  if (control === undefined || control === now) {
    const lines = await unreached?.(transcript);
    const told = lines ? trials.map((trial) => ({ ...trial, unreached: lines })) : trials;
    return Promise.all(told.map((trial) => withOrigin(target, trial, base, now)));
  }
  const title = 'The same on the starting version. A stopProbe that holds there is refused.';
  const sides = (await target.compare(transcript, [now, control], trialOptions)).slice(1);
  return [...trials, ...sides.map(({ trial }) => ({ ...trial, title }))];
}
