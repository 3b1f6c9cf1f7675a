// Claude Code, through `claude -p` and its stream of JSON events.
import { join } from 'node:path';
import * as z from 'zod';
import type { Usage } from '../core/turn.ts';
import { whyUnconfined } from '../sandbox/agent-sandbox.ts';
import { readEvents, type Driver } from './driver.ts';

const TOOLS = 'Bash,Edit,Write,NotebookEdit,Read,Glob,Grep,WebFetch,WebSearch,Agent,Skill';
/** It would try a refused key for three minutes. The first tries may be refreshing a login. */
const LOGIN_TRIES = 2;

const tokens = z.object({
  input_tokens: z.number().nullish(),
  cache_creation_input_tokens: z.number().nullish(),
  cache_read_input_tokens: z.number().nullish(),
  output_tokens: z.number().nullish(),
});

const block = z.object({
  name: z.string().optional(),
  input: z.object({ command: z.string().optional(), file_path: z.string().optional() }).optional().catch(undefined),
});

const event = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('assistant'),
    message: z.object({ id: z.string(), content: z.array(block), usage: tokens.optional() }),
  }),
  z.object({
    type: z.literal('system'),
    subtype: z.literal('api_retry'),
    attempt: z.number(),
    error_status: z.number().nullish(),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.literal('rejected'), resetsAt: z.number() }),
  }),
  z.object({
    type: z.literal('result'),
    subtype: z.string().optional(),
    is_error: z.boolean().optional(),
    api_error_status: z.number().nullish(),
    result: z.string().nullish(),
    errors: z.array(z.string()).optional().catch(undefined),
    total_cost_usd: z.number().optional(),
    usage: tokens.optional(),
  }),
]);

export const claude: Driver = {
  needs: { program: 'claude', from: '@anthropic-ai/claude-code' },
  login: 'Run `claude auth login`, or set ANTHROPIC_API_KEY to a valid key.',
  limits: () => [],

  launch({ turn, settings, bridge }) {
    const argv = [
      ['claude', '-p', '--output-format', 'stream-json', '--verbose', '--no-session-persistence'],
      ['--tools', TOOLS, '--allowedTools', `${TOOLS},mcp__proofhouse`, '--permission-mode', 'dontAsk'],
      ['--mcp-config', JSON.stringify({ mcpServers: { proofhouse: { ...bridge, alwaysLoad: true } } })],
      ['--strict-mcp-config'],
      // Its own sandbox cannot start inside ours.
      whyUnconfined() === undefined ? ['--settings', JSON.stringify({ sandbox: { enabled: false } })] : [],
      turn.copy ? ['--setting-sources', 'user'] : [],
      settings.model === undefined ? [] : ['--model', settings.model],
      turn.maxUsd === undefined ? [] : ['--max-budget-usd', String(turn.maxUsd)],
      settings.args,
    ].flat();
    return {
      argv,
      // It refuses to start where `CLAUDECODE` says that it is inside itself.
      env: { CLAUDECODE: undefined, CLAUDE_CODE_TMPDIR: join(turn.scratch, 'tmp'), DISABLE_AUTOUPDATER: '1' },
    };
  },

  converse(running, { prompt }, watch) {
    // One message comes as several events that repeat its usage.
    const messages = new Map<string, z.output<typeof tokens>>();
    let resetsAt: number | undefined;
    return readEvents(running, prompt, event, (seen) => {
      switch (seen.type) {
        case 'assistant':
          messages.set(seen.message.id, seen.message.usage ?? {});
          watch.usage(total([...messages.values()]));
          for (const { name, input } of seen.message.content)
            if (name) watch.activity(input?.command ?? `${name.replace(/^mcp__\w+?__/, '')} ${input?.file_path ?? ''}`);
          return;
        case 'system':
          watch.activity(`trying the model again after ${seen.error_status ?? 'no answer'}`);
          if (seen.error_status === 401 && seen.attempt >= LOGIN_TRIES)
            watch.finished({ status: 401, message: 'the model service refused its key' });
          return;
        case 'rate_limit_event':
          resetsAt = seen.rate_limit_info.resetsAt;
          return;
        case 'result': {
          watch.usage({ ...(seen.usage && total([seen.usage])), usd: seen.total_cost_usd });
          // A refused request still ends with `subtype: "success"`.
          if (!seen.is_error) return watch.finished();
          watch.finished({
            status: seen.api_error_status ?? undefined,
            message: seen.result ?? seen.errors?.join(' ') ?? seen.subtype ?? 'it reported an error',
            seconds: resetsAt === undefined ? undefined : Math.max(1, Math.ceil(resetsAt - Date.now() / 1000)),
          });
        }
      }
    });
  },
};

function total(counts: z.output<typeof tokens>[]): Usage {
  const sum = (...keys: (keyof z.output<typeof tokens>)[]): number =>
    counts.flatMap((count) => keys.map((key) => count[key] ?? 0)).reduce((a, b) => a + b, 0);
  return {
    inputTokens: sum('input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'),
    outputTokens: sum('output_tokens'),
  };
}
