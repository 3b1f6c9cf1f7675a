import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { doctor } from '../support/doctor.ts';
import { beforeSandbox, probeFile } from '../support/ledger.ts';
import { makeRepo, repoAt, scratchDir, type Repo } from '../support/repo.ts';

const probe = async (repo: Repo, given: object) => (await repo.run('probe', probeFile(repo, given), '--json')).json;

test('init proposes PostgreSQL and Redis, and the tests of a review get empty ones at the addresses of the project', async () => {
  const count = (step: number) =>
    `psql "$SHOP_DB" -qAt -c 'CREATE TABLE t (n int)' -c 'SELECT current_user || current_database()'\nredis-cli -u "$REDIS_URL" incrby n ${step}\n`;
  const repo = makeRepo({
    'compose.yaml': 'services:\n  cache: { image: "redis:7-alpine" }\n  web: { build: . }\n',
    '.env.example': 'SHOP_DB="postgres://shop:hunter2@db:5433/shop_dev?sslmode=require"\nOTHER=1\n',
    Makefile: 'test:\n\ttest "$$(sh count.sh | xargs)" = "shopshop_dev 1"\n',
    'count.sh': count(1),
  });
  repo.write({ 'count.sh': count(2) });
  const { findings, gaps } = (await repo.run('review', '--json')).json;
  expect(findings, JSON.stringify(gaps)).toMatchObject([
    { kind: 'broken-test', probe: { needs: ['postgres', 'redis'] } },
  ]);
  repo.git('checkout', '-q', '.');
  await repo.run('init');
  expect(parse(repo.read('proofhouse.yaml'))).toMatchObject({
    env: { SHOP_DB: 'postgres://shop@127.0.0.1:5433/shop_dev' },
    services: { postgres: 'postgres', redis: 'redis' },
  });
  expect(await doctor(repo, '--checks')).toMatchObject({
    failed: {},
    check: 'make test',
    'service redis': 'It starts.',
  });
});

test('a service that cannot start is not ready, and gives no verdict', async () => {
  const config =
    'checks: [sh app.sh]\nservices:\n  cache: redis\n  api: { serve: "echo no such table; exit 1", port: 8080 }\n';
  const { root, env } = makeRepo({ 'proofhouse.yaml': config, 'app.sh': 'echo hi\n' });
  const bin = scratchDir();
  writeFileSync(join(bin, 'redis-server'), '#!/bin/sh\necho out of order; exit 1\n', { mode: 0o755 });
  expect((await doctor(repoAt(root, env))).failed).toEqual({ 'service api': expect.stringContaining('did not start') });
  const broken = repoAt(root, { ...env, PATH: `${bin}:${env.PATH}` });
  expect((await doctor(broken)).failed['service cache']).toContain('out of order');
  const steps = [{ run: 'sh app.sh', expect: { stdout: 'hi\n' } }];
  expect(await probe(broken, { needs: ['cache'], steps })).toMatchObject({ result: 'unavailable' });
  broken.write({ 'app.sh': 'exit 1\n' });
  expect((await broken.run('review', '--json')).json.verdict).toBe('inconclusive');
});

test("a service of the project's own starts for checks only if it says so", async () => {
  const config = (more: string) => ({
    'proofhouse.yaml': `checks: [test -f /tmp/up]\nservices:\n  api: { serve: "touch /tmp/up; echo up; sleep 60", output: up${more} }\n`,
  });
  const repo = makeRepo(config(''));
  expect(Object.keys((await doctor(repo, '--checks')).failed)).toEqual(['check']);
  repo.write(config(', checks: true'));
  expect((await doctor(repo, '--checks')).failed).toEqual({});
});

test.each([
  ['in the sandbox', (repo: Repo) => repo],
  ['with none', (repo: Repo) => beforeSandbox(repo, 'exit 1')],
])('%s, a step on the base runs its code, and a cost is a ratio to that', async (_, confine) => {
  const app = (seconds: number) => ({
    'src/app/__init__.py': `import time\ntime.sleep(${seconds})\nprint("slept", ${seconds})\n`,
  });
  const repo = confine(
    makeRepo({ ...app(0.1), 'proofhouse.yaml': 'env: { PYTHONPATH: src }\nservices: { db: postgres }\n' }),
  );
  const run = 'cd / && "$OLDPWD/.probe/run" "$OLDPWD"';
  const files = { run: '#!/bin/sh\ncd "$1" && /usr/bin/python3 -c "import app"\n' };
  const costing = { files, steps: [{ run, expect: { stdout: { contains: 'slept' }, cost: { atMost: 3 } } }] };
  const timed = () => repo.run('probe', probeFile(repo, costing), '--json');
  expect((await timed()).stderr).toContain('compares the code with itself');
  repo.write(app(0.11));
  const both = [
    { on: 'base', run: `psql -qc "CREATE TABLE t AS SELECT '$(${run})' AS said"` },
    { run: `psql -Atc 'TABLE t' && ${run}`, expect: { stdout: 'slept 0.1\nslept 0.11\n' } },
  ];
  const seeded = await probe(repo, { files, needs: ['db'], steps: both });
  expect(seeded.result, seeded.observed).toBe('held');
  expect(await timed()).toMatchObject({ json: { result: 'held' }, stderr: expect.not.stringContaining('itself') });
  repo.write(app(0.9));
  expect(await probe(repo, costing)).toMatchObject({
    result: 'broke',
    detector: { expectation: 'takes at most 3 times as long as on the base' },
  });
  expect(
    await probe(repo, {
      steps: [
        { on: 'base', run: 'false', expect: { exit: 0 } },
        { run: 'true', expect: { exit: 0 } },
      ],
    }),
  ).toMatchObject({ result: 'unavailable' });
  expect(await probe(repo, { ...costing, base: 'nowhere' })).toMatchObject({
    result: 'unavailable',
    observed: expect.stringContaining('nowhere'),
  });
});

test('a page is waited for, and a button that is not there gives no verdict', async () => {
  const page =
    '<h1>Go</h1><button onclick="setTimeout(() => (out.textContent = `sum ${1 + 2}`), 900)">Go</button><p id="out">';
  const repo = makeRepo({ 'page.html': page });
  const visit = (click: unknown, contains: string) =>
    probe(repo, {
      steps: [
        { browser: [{ open: 'page.html' }, { click }], wait: 20, expect: { text: { contains }, consoleErrors: 0 } },
      ],
    });
  expect(await visit('Go', 'sum 3')).toMatchObject({ result: 'held' });
  expect(await visit({ css: '!!' }, 'sum 3')).toMatchObject({
    result: 'unavailable',
    screenshot: expect.stringMatching(/\.png$/),
  });
});

test('a page is used by whole names, lists and dialogs, and a late error counts', async () => {
  const repo = makeRepo({
    'page.html': `<label>Colour <select><option>Red<option>Blue</select></label><p id=said>Ready</p>
      <button onclick="if (confirm('Sure?')) said.textContent = 'Saved ' + document.querySelector('select').value">Save all</button>
      <button onclick="setTimeout(() => missing(), 600)">Export</button>`,
  });
  const visit = async (actions: object[], expected: object) =>
    (await probe(repo, { steps: [{ browser: [{ open: 'page.html' }, ...actions], wait: 2, expect: expected }] }))
      .result;
  const saving = [{ fill: 'Colour', with: 'Blue' }, { click: 'Save all' }];
  expect(await visit(saving, { text: { contains: 'Saved Blue' }, consoleErrors: 0 })).toBe('held');
  expect(await visit([], { role: { role: 'button', name: 'Save' } })).toBe('broke');
  expect(await visit([{ click: 'Export' }], { text: { contains: 'Ready' }, consoleErrors: 0 })).toBe('broke');
});

test("a cost is never measured against the change's own server", async () => {
  const server = (ms: number) => ({
    'server.js': `require('http').createServer((_, res) => setTimeout(() => res.end('ok'), ${ms})).listen(process.argv[2]);`,
  });
  const repo = makeRepo(server(0));
  repo.write(server(200));
  const cost = { atMost: 3 };
  const [base, change] = [
    { on: 'base', serve: 'node server.js 8081', port: 8081 },
    { serve: 'node server.js 8080', port: 8080 },
  ];
  const timed = { http: 'GET http://localhost:8080/', expect: { status: 200, cost } };
  const fetched = { run: `node -e "fetch('http://localhost:8080/')"`, expect: { cost } };
  expect((await probe(repo, { steps: [base, change, timed] })).result).toBe('broke');
  expect((await probe(repo, { steps: [change, timed] })).result).toBe('unavailable');
  expect((await probe(repo, { steps: [base, change, fetched] })).result).toBe('unavailable');
});
