// One prompt over the Agent Client Protocol, with proofhouse as the client.
import { PassThrough, Readable, Writable } from 'node:stream';
import {
  client,
  methods,
  ndJsonStream,
  PROTOCOL_VERSION,
  RequestError,
  type PromptResponse,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { AgentSession, Watch } from './driver.ts';
import type { Fault } from './fault.ts';
import type { Running } from './supervise.ts';

const AUTH_REQUIRED = -32_000;
/** Time for a program that closed the connection to exit by itself, and say why. */
const CLOSING_MS = 2000;

/** Not yet a stable part of the protocol, so an agent may leave it out. */
const withUsage = z.object({ usage: z.object({ inputTokens: z.number(), outputTokens: z.number() }) });
const errorData = z.object({ statusCode: z.number().optional(), details: z.string().optional() });

export async function converse(running: Running, session: AgentSession, watch: Watch): Promise<void> {
  const input = running.stdout.pipe(new PassThrough());
  const stream = ndJsonStream(Writable.toWeb(running.stdin), Readable.toWeb(input) as ReadableStream<Uint8Array>);
  const app = client({ name: 'proofhouse' })
    // The sandbox holds the agent to its folder, and nobody is there to ask. "Always" might be saved in its settings.
    .onRequest(methods.client.session.requestPermission, ({ params: { options } }) => {
      const allow = ['allow_once', 'allow_always'].flatMap((kind) => options.filter((option) => option.kind === kind));
      return { outcome: allow[0] ? { outcome: 'selected', optionId: allow[0].optionId } : { outcome: 'cancelled' } };
    })
    .onNotification(methods.client.session.update, ({ params: { update } }) => {
      if (update.sessionUpdate === 'tool_call') watch.activity(update.title);
      // A cost of nothing means a model whose price the agent does not know.
      if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD' && update.cost.amount > 0)
        watch.usage({ usd: update.cost.amount });
    });
  const talk = app.connectWith(stream, async (agent) => {
    const { protocolVersion } = await agent.request(methods.agent.initialize, {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: {},
    });
    if (protocolVersion !== PROTOCOL_VERSION)
      return { message: `it speaks version ${protocolVersion} of the protocol, not ${PROTOCOL_VERSION}` };
    const { sessionId, configOptions } = await agent.request(methods.agent.session.new, {
      cwd: session.workdir,
      mcpServers: [{ name: 'proofhouse', ...session.bridge, env: [] }],
    });
    const { model } = session.settings;
    if (model !== undefined) {
      const configId = configOptions?.find(({ category }) => category === 'model')?.id;
      if (configId === undefined) return { message: 'it offers no choice of model, so name the model in `args`' };
      await agent.request(methods.agent.session.setConfigOption, { sessionId, configId, value: model });
    }
    const prompt = [{ type: 'text' as const, text: session.prompt }];
    const response: PromptResponse = await agent.request(methods.agent.session.prompt, { sessionId, prompt });
    const { data } = withUsage.safeParse(response);
    if (data) watch.usage(data.usage);
    return response.stopReason === 'end_turn' ? undefined : { message: `it stopped early (${response.stopReason})` };
  });
  const told = talk.then(
    (fault) => watch.finished(fault),
    // Any other error is a connection that closed, and the program's exit says more about that.
    (error: unknown) => (error instanceof RequestError ? watch.finished(faultOf(error)) : undefined),
  );
  await Promise.race([told, running.exited]);
  // Its output must still drain, or the process would never be seen to end.
  running.stdout.unpipe(input).resume();
  running.stdin.end();
  running.stop('it closed the connection', CLOSING_MS);
}

function faultOf({ code, message, data }: RequestError): Fault {
  const { statusCode, details } = errorData.safeParse(data).data ?? {};
  const status = code === AUTH_REQUIRED ? 401 : code >= 400 && code < 600 ? code : statusCode;
  return { status, message: details ? `${message}: ${details}` : message };
}
