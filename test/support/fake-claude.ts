import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { CallToolResultSchema, ListToolsResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished } from 'vitest';
import { shellWord } from '../../src/core/text.ts';
import { isolate, MODEL_URL } from './isolated.ts';
import { CHECKOUT, type Repo } from './repo.ts';

export type Action =
  | { shell: string }
  | { emit: object }
  | { tool: string; args: object }
  | { list: true }
  | { hang: true };

export const result = (fields = {}): Action => ({
  emit: { type: 'result', subtype: 'success', is_error: false, ...fields },
});
export const submits = (args: object): Action => ({ tool: 'submit', args });

/** Puts a `claude` of the test's own on a bare PATH. Each of its turns takes the next list of actions, or else the last. */
export function withFakeClaude(repo: Repo, ...script: Action[][]) {
  const program = join(repo.root, '../fake-claude');
  const fake = shellWord(join(CHECKOUT, 'test/support/fake-claude.mjs'));
  writeFileSync(program, `#!/bin/sh\nexec node ${fake} "$@"\n`, { mode: 0o755 });
  const { socket, run } = isolate(repo, { claude: program }, { SCRIPT_URL: MODEL_URL });
  const turns: { prompt: string; argv: string[] }[] = [];
  const heard: any[] = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    // The SDK's schemas refuse what a real client would.
    if (body.heard) heard.push((body.heard.tools ? ListToolsResultSchema : CallToolResultSchema).parse(body.heard));
    else turns.push(body);
    response.end(JSON.stringify(script[turns.length - 1] ?? script.at(-1)));
  }).listen(socket);
  onTestFinished(() => server.close().closeAllConnections());
  return { run, turns, heard };
}
