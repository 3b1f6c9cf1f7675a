// An agent that speaks the Agent Client Protocol and has no model. Its argument is its reply, or an error to answer with.
import { Readable, Writable } from 'node:stream';
import { agent, methods, ndJsonStream, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const { error, ...reply } = JSON.parse(process.argv[2]);
const sessionId = 'session';
const tools = new Client({ name: 'fake', version: '1' });

agent({ name: 'fake' })
  .onRequest(methods.agent.initialize, () => ({ protocolVersion: PROTOCOL_VERSION }))
  .onRequest(methods.agent.session.new, async ({ params: { mcpServers } }) => {
    if (error) throw new RequestError(error, 'Refused');
    await tools.connect(new StdioClientTransport({ command: mcpServers[0].command, args: mcpServers[0].args }));
    return { sessionId };
  })
  .onRequest(methods.agent.session.prompt, async ({ client }) => {
    const options = ['reject_once', 'allow_always', 'allow_once'].map((kind) => ({ kind, name: kind, optionId: kind }));
    const request = { sessionId, toolCall: { toolCallId: 'call' }, options };
    const { outcome } = await client.request(methods.client.session.requestPermission, request);
    if (outcome.optionId === 'allow_once') await tools.callTool({ name: 'submit', arguments: reply });
    return { stopReason: 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
