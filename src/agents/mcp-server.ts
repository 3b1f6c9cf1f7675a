// An MCP server named `proofhouse` over a list of tools.
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { explain } from '../core/errors.ts';
import { packageVersion } from '../core/home.ts';

export interface Call {
  /** Aborts when the client cancels the call or goes away. */
  signal: AbortSignal;
  /** Tells a client that asked for progress. */
  report: (message: string) => void;
}

export interface Tool {
  name: string;
  description: string;
  /** Only advertised. The tool checks its own arguments, so that a refusal is worded as everywhere else. */
  input: z.ZodType;
  /** What it throws goes to the caller as the tool's error. */
  call(args: Record<string, unknown>, call: Call): Promise<string>;
}

/** Some clients give up on a call that is silent for a minute. */
const HEARTBEAT_MS = 10_000;

export function mcpServer(tools: Tool[], instructions?: string): Server {
  const server = new Server(
    { name: 'proofhouse', version: packageVersion() },
    { capabilities: { tools: {} }, instructions },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description, input }) => ({ name, description, inputSchema: inputSchema(input) })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const report = (message: string): void => {
      if (progressToken === undefined) return;
      const update = { progressToken, progress: ++progress, message };
      sendNotification({ method: 'notifications/progress', params: update }).catch(() => {});
    };
    const heartbeat = setInterval(report, HEARTBEAT_MS, 'Still working');
    try {
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool) throw new Error(`There is no such tool. The tools are ${tools.map(({ name }) => name).join(', ')}.`);
      return { content: [{ type: 'text', text: await tool.call(params.arguments ?? {}, { signal, report }) }] };
    } catch (error) {
      return { content: [{ type: 'text', text: explain(error) }], isError: true };
    } finally {
      clearInterval(heartbeat);
    }
  });
  return server;
}

/** Model services take only a plain object at the top of a tool's schema. */
function inputSchema(input: z.ZodType): { type: 'object' } {
  const { $schema: _draft, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    unrepresentable: 'any',
    target: 'draft-7',
  });
  return { ...(schema.type === 'object' ? schema : {}), type: 'object' };
}
