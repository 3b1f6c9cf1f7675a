// Stands in for Claude Code. It asks the test what to do with its prompt, and does it through the real MCP bridge.
// It starts for every turn, so it speaks MCP by hand: loading the SDK would cost more than the rest of the turn.
import { execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { json, text } from 'node:stream/consumers';

const prompt = await text(process.stdin);
const { proofhouse } = JSON.parse(process.argv[process.argv.indexOf('--mcp-config') + 1]).mcpServers;
const bridge = spawn(proofhouse.command, proofhouse.args, { stdio: ['pipe', 'pipe', 'inherit'] });
const lines = createInterface(bridge.stdout)[Symbol.asyncIterator]();
const send = (message) => bridge.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

let id = 0;
async function ask(method, params) {
  send({ id: ++id, method, params });
  for (;;) {
    const answer = JSON.parse((await lines.next()).value);
    if (answer.error) throw new Error(answer.error.message);
    if (answer.id === id) return answer.result;
  }
}

async function tell(body) {
  const [response] = await once(
    request(process.env.SCRIPT_URL, { method: 'POST' }).end(JSON.stringify(body)),
    'response',
  );
  return json(response);
}

await ask('initialize', {
  protocolVersion: '2025-06-18',
  capabilities: {},
  clientInfo: { name: 'fake', version: '1' },
});
send({ method: 'notifications/initialized' });
for (const action of await tell({ prompt, argv: process.argv.slice(2) })) {
  if (action.shell) execSync(action.shell);
  if (action.emit) console.log(JSON.stringify(action.emit));
  if (action.list) await tell({ heard: await ask('tools/list', {}) });
  if (action.tool) await tell({ heard: await ask('tools/call', { name: action.tool, arguments: action.args }) });
  if (action.hang) await new Promise(() => setInterval(() => {}, 1000));
}
bridge.kill();
