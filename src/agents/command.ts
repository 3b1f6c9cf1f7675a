// `cmd:COMMAND`: any program that reads a brief and writes a reply.
import { closeSync, fstatSync, lstatSync, openSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText } from '../config/decode.ts';
import { explain } from '../core/errors.ts';
import { READ_PLAIN } from '../core/files.ts';
import { oneLine } from '../core/text.ts';
import type { Agent, Role, TurnResult } from '../core/turn.ts';
import { workdirOf } from '../sandbox/agent-sandbox.ts';
import { sandboxLimits } from './limits.ts';
import { writeBrief } from './prompt.ts';
import type { AgentSettings } from './settings.ts';
import { describeExit, shellArgv, supervise } from './supervise.ts';

/** Past this, a reply is not even read. The reader of documents has its own, lower limit. */
const MAX_REPLY_BYTES = 16 * 2 ** 20;

export function commandAgent(command: string, settings: AgentSettings): Agent {
  return {
    name: settings.name,
    kind: 'cmd',
    limits: () => sandboxLimits(settings.root),
    async take(turn) {
      const { role } = turn.brief;
      const replyFile = join(turn.scratch, 'reply.json');
      rmSync(replyFile, { recursive: true, force: true });
      const { prompt, briefFile } = writeBrief(turn, workdirOf(turn), settings.briefing(), {
        page: 'reply-by-file',
        fields: { replyFile },
      });
      const running = supervise(turn, settings, {
        argv: shellArgv(command, settings),
        env: {
          ...(settings.model === undefined ? {} : { PROOFHOUSE_MODEL: settings.model }),
          PROOFHOUSE_BRIEF: briefFile,
          PROOFHOUSE_REPLY: replyFile,
        },
      });
      running.stdin.end(prompt);
      const exit = await running.exited;
      if (exit.stopped || exit.code !== 0) return { kind: 'failed', reason: describeExit(exit) };
      return readReply(replyFile) ?? withoutReply(role);
    },
  };
}

/** This runs outside the sandbox, so a link must not be followed to a file that the agent could not read. */
function readReply(file: string): TurnResult | undefined {
  const stat = lstatSync(file, { throwIfNoEntry: false });
  if (!stat) return undefined;
  if (!stat.isFile()) return { kind: 'failed', reason: 'its reply is not a plain file' };
  const descriptor = openSync(file, READ_PLAIN);
  try {
    if (fstatSync(descriptor).size > MAX_REPLY_BYTES) return { kind: 'failed', reason: 'its reply is over 16 MB' };
    const reply = decodeText(readFileSync(descriptor), 'its reply');
    return reply.trim() === '' ? undefined : { kind: 'reply', reply };
  } catch (error) {
    return { kind: 'failed', reason: oneLine(explain(error)) };
  } finally {
    closeSync(descriptor);
  }
}

/** The command line may hold a secret, so it is never quoted. For a repair with no summary, the changelog names its files. */
function withoutReply(role: Role): TurnResult {
  if (role === 'build') return { kind: 'reply', reply: { summary: 'The builder gave no summary.' } };
  if (role === 'repair') return { kind: 'reply', reply: { rootCause: '', summary: '' } };
  return { kind: 'failed', reason: 'it exited 0 and wrote no reply to $PROOFHOUSE_REPLY' };
}
