// Serves an agent's SessionStart and Stop hooks. Only a defect that a review has shown sends the agent back.
import * as z from 'zod';
import { locate } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { environment } from '../core/environment.ts';
import { explain, MachineError, UsageError } from '../core/errors.ts';
import { isMap, parseJson } from '../core/json.ts';
import { count } from '../core/text.ts';
import { commitOf, currentBranch, tryGit } from '../git/git.ts';
import { readSession, writeSession, type HookSession } from '../hook/session.ts';
import { gaveUpText, unreviewedText } from '../report/hook.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';

export interface HookOptions {
  /** The agent's JSON. */
  input: () => Promise<Buffer>;
  /** For compared calls and mutants together. */
  seconds?: number;
  /** For the whole review, in seconds. */
  timeout?: number;
}

/** What Claude Code and Codex read. With no field, the agent may stop and nobody is told. */
export interface HookAnswer {
  decision?: 'block';
  /** For the agent. */
  reason?: string;
  /** For the user. */
  systemMessage?: string;
}

const MAX_BLOCKS = 3;
const TIMEOUT_SECONDS = 300;

const inputSchema = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  cwd: z.string().optional(),
  background_tasks: z.array(z.unknown()).nullish(),
});

/** It never throws, since an agent may take a failed hook for a block. */
export async function hook(options: HookOptions & Required<Context>): Promise<HookAnswer> {
  try {
    const given = parseJson(String(await options.input()));
    if (environment().PROOFHOUSE_ROLE) return {};
    const input = inputSchema.safeParse(given).data;
    if (!input) {
      const lack = isMap(given) ? 'lacks hook_event_name or session_id' : 'is no JSON object';
      throw new UsageError('bad-request', `The hook's input ${lack}.`, 'Install it with `proofhouse init --hook`.');
    }
    return await serve(input, options);
  } catch (error) {
    return { systemMessage: unreviewedText(explain(error)) };
  }
}

async function serve(
  input: z.output<typeof inputSchema>,
  options: HookOptions & Required<Context>,
): Promise<HookAnswer> {
  const { hook_event_name: event, session_id: id, cwd = options.cwd } = input;
  // With a task in the background, the session is only paused.
  const isDone = event === 'Stop' && !input.background_tasks?.length;
  const commit = (event === 'SessionStart' || isDone) && commitOf(locate({ cwd }).cwd, 'HEAD');
  if (!commit) return {};
  const workspace = openWorkspace({ cwd, signal: options.signal });
  const { root } = workspace;
  const kept = readSession(root, id);
  // A session starts again when it is resumed or compacted, and what it did before must still be reviewed.
  if (!isDone && kept) return {};
  const now: HookSession = { base: workspace.snapshot(), commit, branch: currentBranch(root), blocks: 0 };
  if (!isDone) {
    writeSession(root, id, now);
    return {};
  }
  const session = kept && isUsable(workspace, kept, now) ? kept : { ...now, base: await workspace.at('HEAD') };
  const [answer, next] = await onStop(workspace, session, now, options);
  const isRepeat = answer.systemMessage !== undefined && answer.systemMessage === kept?.told;
  writeSession(root, id, { ...next, told: answer.decision ? undefined : (answer.systemMessage ?? kept?.told) });
  return isRepeat ? {} : answer;
}

/** After a switch to a branch with another history, the difference is not the agent's work. */
function isUsable({ root, store }: Workspace, kept: HookSession, now: HookSession): boolean {
  if (kept.branch !== now.branch && !tryGit(root, ['merge-base', '--is-ancestor', kept.commit, 'HEAD'])) return false;
  try {
    return store.load(kept.base) !== undefined;
  } catch (error) {
    if (error instanceof MachineError) return false;
    throw error;
  }
}

/** `now` is the session as if it started on this tree. */
async function onStop(
  workspace: Workspace,
  session: HookSession,
  now: HookSession,
  { seconds, timeout = TIMEOUT_SECONDS, signal }: HookOptions & Required<Context>,
): Promise<[HookAnswer, HookSession]> {
  const version = now.base;
  if (version === session.base) return [{}, now];
  let { seen } = session;
  let systemMessage: string | undefined;
  if (seen?.version !== version) {
    const { reviewSession } = await import('./hook-review.ts');
    const limit = AbortSignal.timeout(Math.min(Math.ceil(timeout * 1000), 2 ** 31 - 1));
    const judged = await reviewSession(workspace, session, {
      seconds,
      signal: AbortSignal.any([signal, limit]),
    }).catch((error: unknown) => {
      signal.throwIfAborted();
      const why = limit.aborted ? `The review took more than ${count(timeout, 'second')}.` : explain(error);
      return { hasPassed: false, titles: [], reason: undefined, message: unreviewedText(why) };
    });
    if (judged.hasPassed) return [{ systemMessage: judged.message }, now];
    seen = { version, reason: judged.reason, titles: judged.titles };
    systemMessage = judged.message;
  }
  if (seen.reason === undefined) return [{ systemMessage }, { ...session, seen, blocks: 0 }];
  // The user has been told, so later turns are not held up for the same defects.
  if (session.blocks >= MAX_BLOCKS) return [{ systemMessage: gaveUpText(MAX_BLOCKS, seen.titles) }, now];
  return [
    { decision: 'block', reason: seen.reason },
    { ...session, seen, blocks: session.blocks + 1 },
  ];
}
