// The two MCP servers: a turn's own, and `proofhouse mcp`.
import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { shellWord } from '../../src/core/text.ts';
import { BUGGY, CONTRACT, decide, digitsRepo, EMPTY, FIXED, loopArgs, SMOKE, writes } from '../support/digits.ts';
import { result, submits, withFakeClaude } from '../support/fake-claude.ts';
import { isolate } from '../support/isolated.ts';
import { CHECKOUT, CLI, type Repo } from '../support/repo.ts';

const CLAUDE_ATTACKS = [...loopArgs(1), '--builder', 'builtin', '--attacker', 'claude'];
const textOf = (answer: any): string => answer.content[0].text;

test('an attacker sees real results and what is wrong with its reply, and only the accepted reply counts', async () => {
  const repo = digitsRepo({ 'digits.sh': BUGGY });
  // Too long for a socket's address.
  repo.env.TMPDIR = join(repo.root, '..', 'long'.repeat(25));
  mkdirSync(repo.env.TMPDIR);
  const { run, heard } = withFakeClaude(repo, [
    { list: true },
    { tool: 'run_probe', args: EMPTY },
    { tool: 'run_probe', args: { ...EMPTY, stepps: [] } },
    submits({ atacks: [] }),
    submits({ attacks: [SMOKE] }),
    submits({ attacks: [EMPTY] }),
    result(),
  ]);
  const { json } = await run(...CLAUDE_ATTACKS);
  const [list, tried, badProbe, badReply, accepted, late] = heard;
  expect(list.tools.map(({ name }: any) => name)).toEqual(['run_probe', 'submit']);
  expect(JSON.parse(textOf(tried))).toMatchObject({ result: 'broke', observed: expect.stringContaining('ok') });
  expect(textOf(badProbe)).toContain('Did you mean "steps"?');
  expect(textOf(badReply)).toContain('Did you mean "attacks"?');
  expect([badProbe, badReply, accepted, late].map(({ isError }) => isError)).toEqual([true, true, undefined, true]);
  expect(json).toMatchObject({ outcome: 'clean', exploits: [] });
  expect(JSON.stringify(heard)).not.toContain(repo.home);
});

test('a reply is sent back twice at most', async () => {
  const bad = submits({ attacks: 'none' });
  const { run } = withFakeClaude(digitsRepo({ 'digits.sh': FIXED }), [
    bad,
    bad,
    bad,
    submits({ attacks: [SMOKE] }),
    result(),
  ]);
  expect((await run(...CLAUDE_ATTACKS)).json).toMatchObject({
    outcome: 'blocked',
    reason: expect.stringContaining('did not fit'),
  });
});

test('an agent that is not installed is blocked with the fix', async () => {
  const { json } = await isolate(digitsRepo(), {}).run(...loopArgs(), '--agent', 'codex');
  expect(json).toMatchObject({ outcome: 'blocked', nextAction: expect.stringContaining('@openai/codex') });
});

const fakeAcp = (reply: object) =>
  `acp:${[process.execPath, join(CHECKOUT, 'test/support/fake-acp.mjs'), JSON.stringify(reply)].map(shellWord).join(' ')}`;

test.each([
  ['that asks for permission', fakeAcp({ attacks: [SMOKE] }), 'clean', ''],
  ['that needs a login', fakeAcp({ error: -32_000 }), 'blocked', 'could not log in'],
  ['that is missing', 'acp:no-such-agent', 'blocked', 'not found'],
  ['that speaks no protocol', 'acp:echo hello', 'blocked', 'failed'],
])('an acp: agent %s', async (_name, agent, outcome, reason) => {
  const { run } = isolate(digitsRepo({ 'digits.sh': FIXED }), {});
  const { json } = await run(...loopArgs(1), '--builder', 'builtin', '--attacker', agent);
  expect(json).toMatchObject({ outcome, reason: expect.stringContaining(reason) });
});

async function clientIn(repo: Repo) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd: repo.root, env: repo.env }),
  );
  onTestFinished(() => client.close());
  return client;
}

test('an MCP client takes every turn of a loop', async () => {
  const repo = digitsRepo();
  const client = await clientIn(repo);
  const attempt = (name: string, args: object) => client.callTool({ name, arguments: { ...args } });
  const call = async (name: string, args: object) => JSON.parse(textOf(await attempt(name, args)));
  const roleAfter = async (reply: object | string) => (await call('submit', { reply })).waiting.role;

  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['loop', 'review', 'submit', 'run_probe']);
  expect(textOf(await attempt('loop', { work: 'Work' }))).toContain('lacks --rounds and --stop');
  expect(textOf(await attempt('loop', { ...CONTRACT, round: 2 }))).toContain('Did you mean "rounds"?');
  const started = await call('loop', { ...CONTRACT, rounds: 2, agent: 'handoff' });
  expect(started).toMatchObject({ waiting: { role: 'build' }, promptText: expect.stringContaining(CONTRACT.work) });
  expect(started.updates[0]).toContain(CONTRACT.stop);

  repo.write({ 'digits.sh': BUGGY });
  expect(await roleAfter({ summary: 'Built' })).toBe('attack');
  expect(await call('run_probe', { probe: EMPTY })).toMatchObject({ trials: [{ result: 'broke' }] });
  expect(await attempt('submit', { reply: { summary: 'Not an attack' } })).toMatchObject({ isError: true });
  expect(await roleAfter(JSON.stringify({ attacks: [SMOKE, EMPTY] }))).toBe('judge');
  expect(await roleAfter(decide('fix'))).toBe('repair');
  repo.write({ 'digits.sh': FIXED });
  expect(await roleAfter({ rootCause: 'Empty', summary: 'Refused' })).toBe('attack');
  expect(await call('submit', { reply: { attacks: [SMOKE] } })).toMatchObject({
    outcome: 'clean',
    exploits: ['EXP-001'],
  });
});

test('an MCP client hears progress, and its cancelling ends the agent and leaves a run that resumes', async () => {
  const repo = digitsRepo({ '.gitignore': 'lock\n' });
  const client = await clientIn(repo);
  const builder = `cmd:test -e lock || flock lock sleep 600\n${writes(FIXED)}`;
  const [cancel, heard] = [new AbortController(), [] as unknown[]];
  const call = client.callTool(
    { name: 'loop', arguments: { ...CONTRACT, rounds: 1, builder, attacker: 'handoff' } },
    undefined,
    { signal: cancel.signal, onprogress: ({ message }) => heard.push(message) },
  );
  await vi.waitUntil(() => repo.has('lock'), { timeout: 60_000 });
  cancel.abort();
  await expect(call).rejects.toThrow('abort');
  expect(heard).toContainEqual(expect.stringContaining('build, by cmd:'));
  const resumed = await client.callTool({ name: 'loop', arguments: { resume: true } });
  expect(textOf(resumed)).toContain('"role":"attack"');
  expect(spawnSync('flock', ['-n', repo.path('lock'), 'true']).status).toBe(0);
});

test('the MCP server ends when its client goes away', async () => {
  expect(await digitsRepo().run('mcp')).toMatchObject({ exit: 0, stdout: '' });
});
