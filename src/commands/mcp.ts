// The loop for any MCP client, over stdio.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';
import { mcpServer, type Tool } from '../agents/mcp-server.ts';
import { checkData } from '../config/schema-errors.ts';
import type { Context, Progress } from '../core/context.ts';
import { AUTHORITIES } from '../core/types.ts';
import type { LoopResult, ReviewResult } from './loop-run.ts';
import { loop } from './loop.ts';
import { review } from './review.ts';
import { submit, tryInWaitingTurn } from './submit.ts';

const INSTRUCTIONS = `proofhouse has work built, attacked and repaired, and runs every probe itself.
To judge a change that exists already, call review: it needs nothing else. For a loop:
Ask the user for the work, the number of rounds and the stop condition: none has a default. Call loop before you change \
any file, with agent "handoff" to take the turns yourself. While a result has "waiting", follow its prompt and call submit.
Take build and repair turns yourself. Give each attack and judge prompt, unchanged and with nothing added, to a new \
subagent that has none of your conversation, and submit its reply unchanged.
The work is clean only when a result's outcome says so.`;

const text = (description: string): z.ZodOptional<z.ZodString> => z.string().optional().describe(description);
const amount = (description: string): z.ZodOptional<z.ZodNumber> =>
  z.number().positive().optional().describe(description);
const cwd = text("A folder in the project. Default: the server's own.");
const run = text('The run that waits. Default: the one in this project.');
const document = z.union([z.looseObject({}), z.string()]);

const loopInput = z.strictObject({
  work: text('What is to be done. Required, unless resuming.'),
  rounds: z.int().positive().optional().describe('The most attacks to make. Required, unless resuming.'),
  stop: text('What must be true for the work to be done. Required, unless resuming.'),
  stopCheck: text('A command that exits 0 only when that is true.'),
  constraints: z.array(z.string()).optional(),
  authority: z.enum(AUTHORITIES).optional().describe('Default: write. Give full only if the user named it.'),
  maxAuthority: z.enum(AUTHORITIES).optional(),
  maxMinutes: amount('Stop after this much working time.'),
  maxUsd: amount('Stop once agents report this cost.'),
  agent: text('For each role not named: handoff, builtin, or an agent that the user named.'),
  builder: text('Default: handoff; for a kernel, builtin.'),
  attacker: text('Default: builtin.'),
  judge: text('Default: builtin.'),
  turnMinutes: amount("End an agent's turn after this long."),
  idleMinutes: amount("End an agent's turn after this long in silence."),
  seconds: amount('How long the built-in attacker searches in each round.'),
  seed: z.int().nonnegative().optional(),
  kernel: text('A kernel to attack in place of the code.'),
  config: z.array(z.string()).optional().describe("The kernel's tournament files."),
  resume: z.union([z.boolean(), z.string()]).optional().describe('Go on with the latest run, or with this one.'),
  abandon: z.boolean().optional().describe('Start although an earlier run waits.'),
  cwd,
});

const reviewInput = z.strictObject({
  work: text('What the change was meant to do. Default: the subjects of its commits.'),
  base: text('The branch that the change left. Default: the default branch.'),
  agent: text('Attacks and judges: handoff, or an agent that the user named. Default: none.'),
  attacker: z.union([z.string(), z.array(z.string())]).optional(),
  judge: text('Default: builtin.'),
  seconds: amount('How long a built-in attacker searches.'),
  strict: z.boolean().optional().describe('Fail on a question too.'),
  dismiss: z.array(z.string()).optional().describe('The ids of questions that the user has answered.'),
  trustChanges: text('Only a digest that the user gave.'),
  record: z.union([z.boolean(), z.string()]).optional().describe('Keep each defect as an exploit, or this finding.'),
  cwd,
});

const submitInput = z
  .strictObject({ reply: document.optional().describe('The reply.'), file: text('Or its path.'), run, cwd })
  .refine(({ reply, file }) => (reply === undefined) !== (file === undefined), 'needs either reply or file.');

const probeInput = z.strictObject({ probe: document.describe('One attack, as the prompt describes it.'), run, cwd });

/** Serves until the client goes away, and then until each call has ended its processes. */
export async function mcp(context: Required<Context>): Promise<void> {
  const calls = new Map<Promise<unknown>, AbortSignal>();
  const tool = <T extends { cwd?: string }>(
    name: string,
    description: string,
    input: z.ZodType<T>,
    job: (options: T & Context) => Promise<object>,
  ): Tool => ({
    name,
    description,
    input,
    async call(args, { signal, report }) {
      const options = checkData(args, input);
      // A cancelled call gets no answer, so a client cannot tell when it has let go of the project.
      await Promise.allSettled([...calls].filter(([, { aborted }]) => aborted).map(([cancelled]) => cancelled));
      signal.throwIfAborted();
      const updates: string[] = [];
      const note = (update: string): void => {
        updates.push(update);
        report(update);
      };
      const progress: Progress = { note, warn: note, status: (status) => status && report(status) };
      const call = job({ ...options, cwd: resolve(context.cwd, options.cwd ?? '.'), progress, signal });
      calls.set(call, signal);
      const result = await call.finally(() => calls.delete(call));
      return JSON.stringify({ ...result, updates });
    },
  });
  const server = mcpServer(
    [
      tool(
        'loop',
        'Starts or resumes the loop. Gives the final report, or the turn that waits.',
        loopInput,
        (options) => loop({ ...options, resume: options.resume || undefined }).then(withPrompt),
      ),
      tool(
        'review',
        'Judges the change in the working tree by running it beside its base. It needs no config, and changes no file.',
        reviewInput,
        (options) => review(options).then(withPrompt),
      ),
      tool('submit', 'Answers the turn that waits, and goes on as loop or review does.', submitInput, (options) =>
        submit(options).then(withPrompt),
      ),
      tool('run_probe', 'Runs one attack for the turn that waits. It counts for nothing.', probeInput, (options) =>
        tryInWaitingTurn({ ...options, reply: options.probe }),
      ),
    ],
    INSTRUCTIONS,
  );
  const gone = Promise.race([once(process.stdin, 'end'), once(context.signal, 'abort')]);
  await server.connect(new StdioServerTransport());
  await gone;
  // Closing aborts every call.
  await server.close();
  await Promise.allSettled(calls.keys());
}

/** A client may have no way to read a file. */
function withPrompt(result: LoopResult | ReviewResult): object {
  return 'waiting' in result ? { ...result, promptText: readFileSync(result.waiting.prompt, 'utf8') } : result;
}
