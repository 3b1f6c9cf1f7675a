// A pull request's comments on a loopback server. Every request and answer is checked against GitHub's OpenAPI description.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, onTestFinished } from 'vitest';
import { npmEnv } from './npm.ts';

const ISSUE = '/repos/{owner}/{repo}/issues/{issue_number}/comments';
const COMMENT = '/repos/{owner}/{repo}/issues/comments/{comment_id}';

function download() {
  const dir = mkdtempSync(join(tmpdir(), 'proofhouse-openapi-'));
  const file = 'package/generated/api.github.com.json';
  execFileSync('sh', ['-c', `tar xzf "$(npm pack --silent @octokit/openapi@24)" ${file}`], {
    cwd: dir,
    env: npmEnv(dir),
  });
  const parsed = JSON.parse(readFileSync(join(dir, file), 'utf8'));
  rmSync(dir, { recursive: true });
  return parsed;
}
let description: any;

/** With its references followed. OpenAPI's `nullable` may stand beside no type, which Ajv refuses. */
function resolved(value: any): any {
  if (Array.isArray(value)) return value.map(resolved);
  if (value === null || typeof value !== 'object') return value;
  if (value.$ref)
    return resolved(
      value.$ref
        .split('/')
        .slice(1)
        .reduce((at: any, key: string) => at[key], description),
    );
  const { nullable, ...rest } = value;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, item]) => [key, resolved(item)]));
  return nullable === true ? { anyOf: [schema, { type: 'null' }] } : schema;
}

function faultsOf(schema: object, value: unknown) {
  const fits = new Ajv({ strict: false, validateFormats: false }).compile(schema);
  return fits(value) ? [] : [JSON.stringify(fits.errors)];
}

export async function mockGitHub() {
  description ??= download();
  const operation = (path: string, method: string) => resolved(description.paths[path][method]);
  const example = operation(ISSUE, 'post').responses[201].content['application/json'].examples.default.value;
  const self = Object.values<any>(operation('/user', 'get').responses[200].content['application/json'].examples)[0]
    .value;
  const comments: any[] = [];
  const add = (body: string, login: string) => {
    const user = { ...example.user, login, type: login.endsWith('[bot]') ? 'Bot' : 'User' };
    return comments[comments.push({ ...example, id: comments.length + 1, body, user }) - 1];
  };
  const state = { limited: 0, retryAfter: '1', writes: 0 };
  const faults: string[] = [];

  /** The tokens are `workflow`, `personal` and `read-only`. */
  function answer(route: string, token: string, url: URL, body: any): [status: number, value: unknown] {
    const forbidden = { message: 'Resource not accessible by integration' };
    if (route === 'get /user') return token === 'personal' ? [200, self] : [403, forbidden];
    if (route === `get ${ISSUE}`) {
      const size = Math.min(100, Number(url.searchParams.get('per_page') ?? 30));
      const first = size * (Number(url.searchParams.get('page') ?? 1) - 1);
      return [200, comments.slice(first, first + size)];
    }
    if (token === 'read-only') return [403, forbidden];
    if (body.body.length > 65_536) faults.push('The comment is too long.');
    state.writes++;
    if (route === `post ${ISSUE}`)
      return [201, add(body.body, token === 'personal' ? self.login : 'github-actions[bot]')];
    return [200, Object.assign(comments[Number(url.pathname.split('/').at(-1)) - 1], body)];
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url!, 'http://localhost');
    const method = request.method!.toLowerCase();
    const text = Buffer.concat(await request.toArray()).toString();
    const send = (status: number, value: unknown, headers = {}) =>
      void response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
    const path = ['/user', ISSUE, COMMENT].find((one) =>
      new RegExp(`^${one.replace('{owner}/{repo}', 'acme/shop').replace(/\{\w+\}/, '\\d+')}$`).test(url.pathname),
    );
    if (!path || !description.paths[path][method]) return send(404, { message: 'Not Found' });
    if (state.limited-- > 0)
      return send(403, { message: 'You have exceeded a secondary rate limit.' }, { 'retry-after': state.retryAfter });
    const { parameters = [], requestBody, responses } = operation(path, method);
    for (const name of url.searchParams.keys())
      if (!parameters.some((one: any) => one.name === name)) faults.push(name);
    if (requestBody) faults.push(...faultsOf(requestBody.content['application/json'].schema, JSON.parse(text)));
    const token = request.headers.authorization?.split(' ')[1] ?? '';
    const [status, value] = answer(`${method} ${path}`, token, url, text && JSON.parse(text));
    const { schema } = (responses[status] ?? resolved(description.components.responses.forbidden)).content[
      'application/json'
    ];
    // A user's example fits both forms of its schema, which asks for exactly one.
    faults.push(...faultsOf(schema.oneOf ? { anyOf: schema.oneOf } : schema, value));
    send(status, value);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
    expect(faults).toEqual([]);
  });
  const env = {
    GITHUB_API_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    GITHUB_SERVER_URL: 'https://github.example',
    GITHUB_REPOSITORY: 'acme/shop',
  };
  return { env, comments, add, state };
}
