// serve, http and needs.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { gate, PASS } from '../support/ledger.ts';
import { MACHINES, prints, probe, replay } from '../support/probe.ts';
import { makeRepo } from '../support/repo.ts';

const server = (word: string) => `
require('node:http').createServer(async (request, response) => {
  if (request.url === '/crash') throw new RangeError('too far');
  let body = '';
  for await (const chunk of request) body += chunk;
  response.writeHead(body ? 201 : 200, { 'X-Seen': request.headers['x-sent'] ?? '' });
  response.end(body ? JSON.stringify({ id: 7, item: JSON.parse(body) }) : '${word}');
}).listen(process.argv[2], '127.0.0.1', () => console.log('listening'));
`;
const serve = (port = 8080) => ({ serve: `node server.cjs ${port}`, port });
const saysRight = { http: 'GET /', expect: { body: { contains: 'right' } } };

/** A server of the test's own, outside any sandbox. */
async function outside() {
  let requests = 0;
  const listener = createServer((_, response) => response.end(`right ${++requests}`)).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  onTestFinished(() => void listener.close());
  const close = () => once(listener.close(), 'close');
  return { port: (listener.address() as any).port as number, requests: () => requests, close };
}

test('an http step checks status, headers and JSON', async () => {
  const repo = makeRepo({ 'server.cjs': server('right') });
  const post = (json: object) => ({
    http: { path: '/items', headers: { 'X-Sent': 'yes' }, json: { name: 'box', sizes: [1, 2] } },
    expect: { status: 201, headers: { 'x-SEEN': 'yes' }, json },
  });
  expect(await probe(repo, [serve(), post({ item: { name: 'box' } })])).toMatchObject({ result: 'held' });
  expect(await probe(repo, [serve(), post({ item: { sizes: [1] } })])).toMatchObject({
    result: 'broke',
    detector: { step: 2, exit: 201 },
  });
});

test('a service that a request crashes is a break, named by its error', async () => {
  const repo = makeRepo({ 'server.cjs': server('right') });
  expect(await probe(repo, [serve(), { http: '/crash', expect: { status: 400 } }])).toMatchObject({
    result: 'broke',
    detector: { expectation: 'a response', error: 'RangeError: too far' },
  });
});

test('a service that does not start, or a wrong port, is unavailable', async () => {
  const repo = makeRepo({ 'server.cjs': server('right'), 'dies.sh': 'echo no database >&2; exit 1\n' });
  expect(await probe(repo, [{ serve: 'sh dies.sh', output: 'listening' }, saysRight])).toMatchObject({
    result: 'unavailable',
    observed: expect.stringContaining('no database'),
  });
  const astray = { ...saysRight, http: 'http://localhost:8081/' };
  expect(await probe(repo, [serve(), astray])).toMatchObject({ result: 'unavailable' });
});

test('needs starts a service of the config', async () => {
  const repo = makeRepo({
    'server.cjs': server('wrong'),
    'proofhouse.yaml': JSON.stringify({ services: { api: { ...serve(), output: 'listening' } } }),
  });
  expect(await probe(repo, { needs: ['api'], steps: [saysRight] }, '--record')).toMatchObject({
    exploit: 'EXP-001',
    detector: { step: 1 },
  });
  repo.write({ 'server.cjs': server('right') });
  expect(await replay(repo)).toMatchObject({ status: 'closed' });
});

test('only authority full reaches the network, once, and for no record', async () => {
  const { port, requests } = await outside();
  const repo = makeRepo({
    'get.cjs': `require('node:http').get('http://127.0.0.1:${port}', (response) => response.pipe(process.stdout));\n`,
  });
  const steps = [prints('node get.cjs', 'absent')];
  expect((await probe(repo, steps, '--authority', 'full')).observed).toContain('ECONNREFUSED');
  expect(await probe(repo, { needs: ['network'], steps })).toMatchObject({ result: 'unavailable' });
  expect(requests()).toBe(0);

  expect(await probe(repo, { needs: ['network'], steps }, '--authority', 'full', '--record')).toMatchObject({
    result: 'broke',
    observed: expect.stringContaining('right 1'),
    notRecorded: expect.stringContaining('network'),
  });
  expect(requests()).toBe(1);
});

test("unconfined, neither the user's server nor another replay's answers for the version", async () => {
  const { port, requests, close } = await outside();
  const repo = makeRepo({ 'server.cjs': server('wrong') });
  for (const path of ['/a', '/b']) await probe(repo, [serve(port), { ...saysRight, http: path }], '--record');
  expect(await replay(repo)).toMatchObject({ status: 'open' });
  expect(await replay(MACHINES.unconfined(repo))).toMatchObject({
    status: 'error',
    message: expect.stringContaining(`${port} is in use`),
  });
  expect(requests()).toBe(0);

  await close();
  repo.write({ 'server.cjs': server('right') });
  expect(await gate(MACHINES.unconfined(repo))).toMatchObject(PASS);
});

test('a service that exits 0 is waited for only while it has left a process', async () => {
  const server = "setTimeout(() => require('http').createServer((_, res) => res.end('up')).listen(8080), 1200);";
  const repo = makeRepo({ 'server.cjs': server });
  const steps = [
    { serve: 'node server.cjs >/dev/null 2>&1 &', port: 8080, timeout: 3600 },
    { http: 'GET /', expect: { body: 'up' } },
  ];
  // The control's server is gone at once. Waiting out its hour would end the test.
  expect(await probe(repo, steps)).toMatchObject({ result: 'held' });
});
