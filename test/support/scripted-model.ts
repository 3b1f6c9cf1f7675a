// A model that follows a script, in the four wire formats that the agent programs speak.
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

export type Step =
  | { shell: string }
  | { tool: 'run_probe' | 'submit'; args: object }
  | { text: string }
  | { status: number };

export interface Asked {
  /** Absent for a side request, such as one for a title. */
  role?: string;
  /** Which of the run's turns it belongs to, from 0. */
  turn: number;
  /** How many tool results the conversation holds. */
  step: number;
  model: string;
  body: string;
}

/** A prompt that a user types, in a session that proofhouse did not start. */
export const USER_TASK = 'Tidy up the cart';

const ROLES = { builder: 'build', attacker: 'attack', judge: 'judge', repairer: 'repair' } as Record<string, string>;
const RESULT = /"type":"(tool_result|function_call_output|custom_tool_call_output)"|"role":"tool"|"functionResponse":/g;
const ERRORS = {
  401: ['authentication_error', 'UNAUTHENTICATED', 'Invalid API key'],
  429: ['rate_limit_error', 'RESOURCE_EXHAUSTED', 'Rate limit reached'],
  500: ['api_error', 'INTERNAL', 'Internal server error'],
} as Record<number, string[]>;

let calls = 0;
type Answer = Exclude<Step, { status: number }>;

function anthropic(step: Answer, model: string) {
  const call =
    'shell' in step
      ? ['Bash', { command: step.shell }]
      : 'tool' in step && [`mcp__proofhouse__${step.tool}`, step.args];
  const message = { id: `msg_${++calls}`, type: 'message', role: 'assistant', model, content: [] };
  return [
    { type: 'message_start', message: { ...message, usage: { input_tokens: 1000, output_tokens: 1 } } },
    {
      type: 'content_block_start',
      index: 0,
      content_block: call
        ? { type: 'tool_use', id: `toolu_${calls}`, name: call[0], input: {} }
        : { type: 'text', text: '' },
    },
    {
      type: 'content_block_delta',
      index: 0,
      delta: call
        ? { type: 'input_json_delta', partial_json: JSON.stringify(call[1]) }
        : { type: 'text_delta', ...step },
    },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage: { output_tokens: 50 } },
    { type: 'message_stop' },
  ];
}

function responses(step: Answer) {
  const call = { type: 'function_call', call_id: `call_${++calls}` };
  const item =
    'shell' in step
      ? { ...call, name: 'exec_command', arguments: JSON.stringify({ cmd: step.shell, login: false }) }
      : 'tool' in step
        ? { ...call, namespace: 'mcp__proofhouse', name: step.tool, arguments: JSON.stringify(step.args) }
        : { type: 'message', role: 'assistant', id: `msg_${calls}`, content: [{ type: 'output_text', ...step }] };
  const usage = { input_tokens: 1000, output_tokens: 50, total_tokens: 1050 };
  return [
    { type: 'response.created', response: { id: `resp_${calls}` } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: `resp_${calls}`, usage } },
  ];
}

function chat(step: Answer) {
  const call =
    'shell' in step
      ? { name: 'bash', arguments: JSON.stringify({ command: step.shell, description: 'Run' }) }
      : 'tool' in step && { name: `proofhouse_${step.tool}`, arguments: JSON.stringify(step.args) };
  const delta =
    'text' in step
      ? { content: step.text }
      : { tool_calls: [{ index: 0, id: `call_${++calls}`, type: 'function', function: call }] };
  const usage = { prompt_tokens: 1000, completion_tokens: 50, total_tokens: 1050 };
  return [
    { choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] },
    { choices: [{ index: 0, delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }], usage },
  ];
}

function gemini(step: Answer) {
  const part =
    'shell' in step
      ? { functionCall: { name: 'run_shell_command', args: { command: step.shell } } }
      : 'tool' in step
        ? { functionCall: { name: `mcp_proofhouse_${step.tool}`, args: step.args } }
        : step;
  const usageMetadata = { promptTokenCount: 1000, candidatesTokenCount: 50, totalTokenCount: 1050 };
  return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }], usageMetadata }];
}

/** Listens on a Unix socket, and gives the list of requests, which grows. */
export function scriptedModel(socket: string, script: (asked: Asked) => Step) {
  const requests: Asked[] = [];
  const briefs = new Set<string>();
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const url = request.url ?? '';
    const format = Object.entries({
      '/messages': anthropic,
      '/responses': responses,
      '/completions': chat,
      ':streamGenerateContent': gemini,
    }).find(([end]) => url.split('?')[0]!.endsWith(end))?.[1];
    if (!format || request.method !== 'POST') return void response.writeHead(404).end('{}');
    const { model = /models\/([^:]+)/.exec(url)?.[1], tools } = JSON.parse(body);
    const briefed = ROLES[/You are (?:the|an) (\w+) (?:in a|for) proofhouse/.exec(body)?.[1] ?? ''];
    const role = tools?.length ? (briefed ?? (body.includes(USER_TASK) ? 'user' : undefined)) : undefined;
    // Each turn's prompt names a brief file of its own.
    if (role && briefed) briefs.add(/turn-\w+\/scratch\/brief\.json/.exec(body)![0]);
    const asked = { role, turn: briefs.size - 1, step: body.match(RESULT)?.length ?? 0, model, body };
    requests.push(asked);
    const step = role ? script(asked) : { text: 'A title' };
    if ('status' in step) {
      const [type, status, message] = ERRORS[step.status]!;
      response.writeHead(step.status, { 'content-type': 'application/json', 'retry-after-ms': '1' });
      return void response.end(JSON.stringify({ type: 'error', error: { type, status, message, code: step.status } }));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of format(step, model))
      response.write(`${'type' in event ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    response.end(format === chat ? 'data: [DONE]\n\n' : '');
  });
  server.listen(socket);
  onTestFinished(() => server.close().closeAllConnections());
  return requests;
}
