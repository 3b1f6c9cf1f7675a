// The MCP server of one turn. It runs here, outside the sandbox, and offers two tools and nothing else.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createServer, type Server as Listener, type Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';
import { writeAtomic } from '../core/files.ts';
import { packageFile } from '../core/home.ts';
import { blockedReply, disputeReply, replySchema } from '../core/replies.ts';
import { unreachedLine, type FileLines } from '../core/mutants.ts';
import { clip } from '../core/text.ts';
import type { Turn } from '../core/turn.ts';
import type { Trial } from '../core/types.ts';
import { mcpServer, type Tool } from './mcp-server.ts';

/** How an agent starts its end of the server. */
export interface Bridge {
  command: string;
  args: string[];
}

export interface ToolServer {
  bridge: Bridge;
  /** Waits for any probe that is still running. */
  close(): Promise<void>;
}

export interface ToolHandlers {
  tryAttack(attack: unknown): Promise<Trial[]>;
  /** Gives what to tell the agent, and throws to refuse the reply. */
  submit(reply: unknown): string;
}

const MAX_ADDRESS_BYTES = 100;
const MAX_OBSERVED = 8000;

export async function serveTools(turn: Turn, attack: z.ZodType, handlers: ToolHandlers): Promise<ToolServer> {
  const { role } = turn.brief;
  const shapes = [replySchema(role, attack), blockedReply, ...(role === 'repair' ? [disputeReply] : [])];
  let open = true;
  // One at a time, so that an agent cannot start more probes than the machine can hold.
  let probes: Promise<unknown> = Promise.resolve();
  const tools: Tool[] = [
    {
      name: 'run_probe',
      description: 'Runs one probe as proofhouse will, and shows the real result. The arguments are the probe.',
      input: attack,
      async call(args) {
        const wrapped = Object.keys(args).join() === 'probe';
        const trials = probes.then(() => (open ? handlers.tryAttack(wrapped ? args.probe : args) : []));
        probes = trials.catch(() => {});
        return (await trials).map(showTrial).join('\n\n');
      },
    },
    {
      name: 'submit',
      description: 'Hands in your reply and ends your turn. The arguments are the reply, as your brief describes it.',
      input: z.strictObject(Object.assign({}, ...shapes.map(({ shape }) => shape)) as z.ZodRawShape).partial(),
      call: async (args) => handlers.submit(args),
    },
  ];
  const sockets = new Set<Socket>();
  const listener = createServer((socket) => {
    sockets.add(socket.on('error', () => {}));
    mcpServer(tools)
      .connect(new StdioServerTransport(socket, socket))
      .catch(() => socket.destroy());
  });
  // The package itself may lie under the copy, or in a folder that the sandbox hides.
  const program = join(turn.scratch, 'bridge.mjs');
  writeAtomic(program, readFileSync(packageFile('dist/bridge.js')));
  const address = join(turn.scratch, 'mcp.sock');
  await listen(listener, address);
  return {
    bridge: { command: process.execPath, args: [program, address] },
    async close() {
      open = false;
      listener.close();
      for (const socket of sockets) socket.destroy();
      await probes;
    },
  };
}

/** A path too long for a socket's address is reached through a short link. */
async function listen(listener: Listener, address: string): Promise<void> {
  rmSync(address, { recursive: true, force: true });
  if (Buffer.byteLength(address) <= MAX_ADDRESS_BYTES) {
    await once(listener.listen(address), 'listening');
    return;
  }
  const short = mkdtempSync('/tmp/proofhouse-socket-');
  try {
    symlinkSync(dirname(address), join(short, 'to'));
    await once(listener.listen(join(short, 'to', basename(address))), 'listening');
  } finally {
    rmSync(short, { recursive: true });
  }
}

function showTrial({
  title,
  result,
  cites,
  rule,
  expected,
  observed,
  unreached,
}: Trial & { unreached?: FileLines[] }): string {
  const warning = cites !== undefined && !rule ? `"${cites}" is not the id of a rule in your brief.` : undefined;
  const coverage = unreached && unreachedLine(unreached);
  return JSON.stringify(
    { title, result, expected, observed: clip(observed, MAX_OBSERVED), warning, coverage },
    null,
    2,
  );
}
