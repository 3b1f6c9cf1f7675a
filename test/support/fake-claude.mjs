// Stands in for Claude Code. It asks the test what to do with its prompt, and does it through the real MCP bridge.
import { execSync } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const prompt = await text(process.stdin);
const { proofhouse } = JSON.parse(process.argv[process.argv.indexOf('--mcp-config') + 1]).mcpServers;
const client = new Client({ name: 'fake', version: '1' });
await client.connect(new StdioClientTransport(proofhouse));
const tell = async (body) =>
  (await fetch(process.env.SCRIPT_URL, { method: 'POST', body: JSON.stringify(body) })).json();

for (const action of await tell({ prompt, argv: process.argv.slice(2) })) {
  if (action.shell) execSync(action.shell);
  if (action.emit) console.log(JSON.stringify(action.emit));
  if (action.list) await tell({ heard: await client.listTools() });
  if (action.tool) await tell({ heard: await client.callTool({ name: action.tool, arguments: action.args }) });
  if (action.hang) await new Promise(() => setInterval(() => {}, 1000));
}
await client.close();
