// Codex, through `codex exec` and its stream of JSON events.
import * as z from 'zod';
import { readEvents, type Driver } from './driver.ts';

const event = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('item.started'),
    item: z.object({ type: z.string(), command: z.string().optional(), tool: z.string().optional() }),
  }),
  // Only a warning, such as a retry. A real failure ends in `turn.failed`.
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional(),
  }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
]);

export const codex: Driver = {
  needs: { program: 'codex', from: '@openai/codex' },
  login: 'Run `codex login`, or set CODEX_API_KEY to a valid key.',
  limits: () => ['Codex reports tokens and no cost, so --max-usd does not count its turns.'],

  launch({ turn, settings, bridge }) {
    // JSON's strings and lists are TOML too. Without the last two keys the tools go missing, and Codex still exits 0.
    const server = [
      `command=${JSON.stringify(bridge.command)}`,
      `args=${JSON.stringify(bridge.args)}`,
      `tool_timeout_sec=${Math.ceil(settings.turnMinutes * 60)}`,
      'required=true',
      'default_tools_approval_mode="approve"',
    ];
    const argv = [
      ['codex', 'exec', '--json', '--ephemeral', '--skip-git-repo-check', '-c', 'approval_policy="never"'],
      // On Linux its own sandbox is bubblewrap too, and cannot start inside ours or where ours cannot.
      ['--sandbox', process.platform === 'linux' ? 'danger-full-access' : 'workspace-write'],
      ['-c', 'sandbox_workspace_write.network_access=true'],
      ['-c', `mcp_servers.proofhouse={${server.join(',')}}`],
      turn.copy ? ['--ignore-rules', '-c', 'project_doc_max_bytes=0', '-c', 'features.memories=false'] : [],
      settings.model === undefined ? [] : ['--model', settings.model],
      settings.args,
      ['-'],
    ].flat();
    return { argv, env: {} };
  },

  converse: (running, { prompt }, watch) =>
    readEvents(running, prompt, event, (seen) => {
      switch (seen.type) {
        case 'item.started':
          return watch.activity(seen.item.command ?? seen.item.tool ?? seen.item.type.replaceAll('_', ' '));
        case 'error':
          return watch.activity(seen.message);
        case 'turn.completed':
          if (seen.usage) watch.usage({ inputTokens: seen.usage.input_tokens, outputTokens: seen.usage.output_tokens });
          return watch.finished();
        case 'turn.failed':
          return watch.finished(seen.error);
      }
    }),
};
