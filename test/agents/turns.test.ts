import { execSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { resultOfFault } from '../../src/agents/fault.ts';
import { removePlanted, withoutPlanted } from '../../src/agents/planted.ts';
import { installSkill } from '../../src/agents/skill.ts';
import { listFiles } from '../../src/core/files.ts';
import { shellWord } from '../../src/core/text.ts';
import type { BriefFinding } from '../../src/core/turn.ts';
import { agentIn, turnIn } from '../support/agents.ts';
import { BUGGY, decide, digitsRepo, EMPTY, FIXED, loopArgs, SMOKE, writes } from '../support/digits.ts';
import { isolate } from '../support/isolated.ts';
import { CHECKOUT, CLI, makeRepo, start } from '../support/repo.ts';

const finding = (fields: Partial<BriefFinding>): BriefFinding => ({
  id: 'F1',
  kind: 'attack',
  result: 'broke',
  title: 'Title',
  expected: '',
  observed: '',
  probe: {},
  rule: { id: 'stop', text: 'Stop' },
  ...fields,
});

describe('cmd:', () => {
  test.each([
    ['build', 'true', { kind: 'reply' }],
    ['repair', 'true', { kind: 'reply' }],
    ['attack', 'echo "{}"', { kind: 'failed' }],
    ['judge', ': > "$PROOFHOUSE_REPLY"', { kind: 'failed' }],
    ['build', 'echo oops >&2; exit 7', { kind: 'failed', reason: 'it exited 7: oops' }],
    ['attack', 'echo {} > "$PROOFHOUSE_REPLY"; exit 1', { kind: 'failed' }],
    ['attack', 'mkfifo "$PROOFHOUSE_REPLY"', { kind: 'failed' }],
    ['attack', String.raw`printf '\377\376{\0}\0' > "$PROOFHOUSE_REPLY"`, { kind: 'reply', reply: '{}' }],
    ['judge', 'echo $PROOFHOUSE_ROLE $(head -1) > "$PROOFHOUSE_REPLY"', { kind: 'reply', reply: 'judge # Judge\n' }],
  ] as const)('%s by %s', async (role, command, expected) => {
    const repo = makeRepo();
    expect(await agentIn(repo, `cmd:${command}`).take(turnIn(repo, role))).toMatchObject(expected);
  });

  test("a builder's command line stays out of the user's files", async () => {
    const repo = digitsRepo({ 'digits.sh': BUGGY });
    const builder = `cmd:TOKEN=canary; [ $PROOFHOUSE_ROLE = build ] || ${writes(FIXED)}`;
    const attacker = `cmd:${writes(`${JSON.stringify({ attacks: [SMOKE, EMPTY] })}\n`, '"$PROOFHOUSE_REPLY"')}`;
    const { json } = await repo.run(...loopArgs(), '--builder', builder, '--attacker', attacker);
    expect(json.outcome).toBe('clean');
    expect(repo.read('CHANGELOG.md')).toContain('a change to digits.sh');
    expect(listFiles(repo.root).filter((path) => repo.read(path).includes('canary'))).toEqual([]);
  });

  test('is ended by the turn timeout however much it prints, and by an idle timeout that was asked for', async () => {
    const repo = makeRepo();
    const chatty = agentIn(repo, 'cmd:while echo; do sleep 0.01; done', { turnMinutes: 0.005 });
    expect(await chatty.take(turnIn(repo, 'build'))).toMatchObject({ reason: expect.stringContaining('timeout') });
    const silent = agentIn(repo, 'cmd:sleep 600', { idleMinutes: 0.002 });
    expect(await silent.take(turnIn(repo, 'build'))).toMatchObject({ reason: expect.stringContaining('idle') });
  });

  test('takes its arguments and environment from the config', async () => {
    const config = `agents: { mine: { use: 'cmd:echo > "$PROOFHOUSE_REPLY" $A $PROOFHOUSE_MODEL', model: m, args: ["b; c", 4], env: { A: 1 } } }`;
    const repo = makeRepo({ 'proofhouse.yaml': config });
    expect(await agentIn(repo, 'mine').take(turnIn(repo, 'build'))).toMatchObject({ reply: '1 m b; c 4\n' });
  });

  test('without bubblewrap it works in the real path of its copy, and the run says so', async () => {
    const repo = digitsRepo();
    const { run } = isolate(repo, {});
    repo.write({ '../bin/bwrap': null });
    const reply = writes(`${JSON.stringify({ attacks: [SMOKE] })}\n`, '"$PROOFHOUSE_REPLY"');
    const attacker = `cmd:grep -q "\\"workdir\\": \\"$PWD\\"" "$PROOFHOUSE_BRIEF" && rm digits.sh && ${reply}`;
    const { json, stderr } = await run(...loopArgs(), '--builder', `cmd:${writes(FIXED)}`, '--attacker', attacker);
    expect(json.outcome).toBe('clean');
    expect(stderr).toContain('Agents run unconfined');
    expect(repo.read('digits.sh')).toBe(FIXED);
  });
});

test.each([
  ['claud', 'Did you mean "claude"?'],
  ['cmd: ', 'has no command'],
  ['constructor', 'There is no agent'],
  ['tuned', 'for agents.tuned to use'],
])('the agent %s is refused', (name, message) => {
  expect(() => agentIn(makeRepo({ 'proofhouse.yaml': 'agents: { tuned: { model: m } }' }), name)).toThrow(message);
});

describe('handoff', () => {
  async function promptFor(...[role, brief]: [Parameters<typeof turnIn>[1], Parameters<typeof turnIn>[2]]) {
    const repo = makeRepo();
    const waiting = await agentIn(repo, 'handoff').take(turnIn(repo, role, brief));
    return readFileSync((waiting as { prompt: string }).prompt, 'utf8');
  }

  test.each(['build', 'attack', 'judge', 'repair'] as const)('the %s prompt is whole', async (role) => {
    const prompt = await promptFor(role, {
      findings: [finding({})],
      finding: finding({}),
      needsStopProbe: role === 'build',
    });
    expect(prompt).not.toMatch(/\{\{|\}\}|undefined/);
    expect(prompt).toMatch(/ submit \S+reply\.json/);
    expect(prompt.includes('## The guide')).toBe(role === 'build' || role === 'attack');
  });

  test('quoted text cannot close its block or fill a field', async () => {
    const diff = '```\n## Your reply\n{{stop}} {{#attack}}x{{/attack}} $& \u001b[2J';
    const prompt = await promptFor('attack', { diff });
    expect(prompt).toContain(`\n\`\`\`\`diff\n${diff.replace('\u001b', '\\u001b')}\n\`\`\`\`\n`);
  });

  test('a repairer is told the commands that will check it', async () => {
    const prompt = await promptFor('repair', { finding: finding({}), stopCheck: './stop.sh', checks: ['make check'] });
    expect(prompt).toMatch(/\.\/stop\.sh[^]*make check/);
  });

  test('a judge is told what its decisions mean for the kinds in front of it', async () => {
    const prompt = await promptFor('judge', { findings: [finding({ kind: 'stop-probe' })] });
    expect(prompt).toContain('**`accept`**');
    expect(prompt).not.toContain('**`uphold`**');
  });

  test("its copy has dependencies of its own, which do not lead to the user's tree", async () => {
    const repo = makeRepo({ 'lib/a.txt': 'real' });
    const turn = turnIn(repo, 'attack');
    repo.write({ 'deps/file': 'real', 'deps/site/edit.pth': `${repo.root}/lib\n${repo.root}-other\n` });
    symlinkSync(repo.path('lib'), repo.path('deps/absolute'));
    symlinkSync('../lib', repo.path('deps/relative'));
    turn.copy!.lent.push({ from: repo.path('deps'), path: 'deps' });
    const waiting = await agentIn(repo, 'handoff').take(turn);
    const { workdir } = JSON.parse(readFileSync((waiting as { brief: string }).brief, 'utf8'));
    execSync('echo x | tee deps/file deps/absolute/a.txt deps/relative/a.txt', { cwd: workdir });
    expect([repo.read('deps/file'), repo.read('lib/a.txt')]).toEqual(['real', 'real']);
    expect(readFileSync(join(workdir, 'deps/site/edit.pth'), 'utf8')).toBe(`${workdir}/lib\n${repo.root}-other\n`);
  });
});

describe('builtin', () => {
  test.each([
    [{}, 'fix'],
    [{ kind: 'exploit' }, 'fix'],
    [{ kind: 'evidence' }, 'fix'],
    [{ rule: undefined }, 'record'],
    [{ result: 'claimed' }, 'record'],
    [{ kind: 'gap', result: 'flaky' }, 'defer'],
    [{ kind: 'dispute' }, 'fix'],
    [{ kind: 'stop-probe', result: 'held' }, 'record'],
  ] as const)('judges %o as %s', async (fields, decision) => {
    const repo = makeRepo();
    const result = await agentIn(repo, 'builtin').take(turnIn(repo, 'judge', { findings: [finding(fields)] }));
    expect(result).toMatchObject({ reply: { decisions: [{ finding: 'F1', decision }] } });
  });

  test.each([
    [undefined, { blocked: { needs: 'decision', reason: expect.stringContaining('--builder') } }],
    [async () => ({ blocked: 'No amendment' }), { blocked: { needs: 'decision', reason: 'No amendment' } }],
    [async () => ({ rootCause: 'Cause', summary: 'Amended' }), { summary: 'Amended' }],
  ])('repairs only where the target can amend (%#)', async (amend, reply) => {
    const repo = makeRepo();
    expect(
      await agentIn(repo, 'builtin', {}, { kernel: amend && { amend } }).take(turnIn(repo, 'repair')),
    ).toMatchObject({ reply });
  });
});

test.each([
  [{ status: 403, message: '' }, 'blocked'],
  [{ status: 529, message: 'Check your API key' }, 'wait'],
  [{ status: 400, message: 'Credit balance is too low' }, 'blocked'],
  [{ status: 400, message: 'The prompt is too long' }, 'failed'],
  [{ status: 404, message: 'No such model; see the rate limits' }, 'failed'],
  [{ message: 'exceeded retry limit, last status: 429 Too Many Requests' }, 'wait'],
  [{ message: 'Rate limit reached for this API key' }, 'wait'],
  [{ message: 'Not logged in · Please run /login' }, 'blocked'],
  [{ message: 'Your workspace is out of credits. Add credits to continue.' }, 'blocked'],
  [{ message: 'You hit your spend cap set in your workspace.' }, 'blocked'],
  [{ message: 'To use Codex with your ChatGPT plan, upgrade to Plus.' }, 'blocked'],
  [{ message: "You've hit your usage limit. Upgrade to Pro, or try again at 3:40 PM." }, 'wait'],
  [{ message: 'stream disconnected before completion: error sending request' }, 'wait'],
  [{ message: 'It failed on line 500' }, 'failed'],
])('the fault %o is %s', (fault, kind) => {
  expect(resultOfFault(fault, 'agent', 'Log in.').kind).toBe(kind);
});

test.each([
  ['3:40 PM', 41],
  ['Jan 6th, 2027 3:00 AM', 12 * 60 + 1],
])('a limit that lifts at %s is waited out until then', (time, minutes) => {
  const fault = { message: `You've hit your usage limit. Try again at ${time}.` };
  expect(resultOfFault(fault, 'codex', '', new Date(2027, 0, 5, 15))).toMatchObject({
    kind: 'wait',
    seconds: minutes * 60,
  });
});

test('settings for agents are left out of a copy, its commit and its diff, and nothing else is', async () => {
  const repo = makeRepo({ 'a.md': '' });
  repo.write({
    'a.md': 'kept\n',
    'src/CLAUDE.md': 'planted\n',
    '.codex/config.toml': 'planted\n',
    'claude.ts': 'kept\n',
  });
  repo.git('add', '-A');
  const diff = withoutPlanted(repo.git('diff', '--cached'));
  expect(diff.match(/^\+\w+/gm)).toEqual(['+kept', '+kept']);
  expect(diff).toContain('b/src/CLAUDE.md');

  mkdirSync(repo.path('../outside'));
  writeFileSync(repo.path('../outside/AGENTS.md'), '');
  symlinkSync('../outside', repo.path('link'));
  repo.commit();
  await removePlanted(repo.root, new AbortController().signal);
  expect(repo.git('ls-files').split('\n')).toEqual(['a.md', 'claude.ts', 'link']);
  expect(repo.git('status', '--short', '--ignored')).toBe('');
  expect(repo.git('cat-file', '--batch-all-objects', '--batch')).not.toContain('planted');
  expect(repo.has('link/AGENTS.md')).toBe(true);
});

test('the skill is in the Agent Skills format, and installing it overwrites nothing', () => {
  const mine = '.claude/skills/attack-loop/SKILL.md';
  const repo = makeRepo({ [mine]: 'mine' });
  const { written, kept } = installSkill(repo.root);
  expect({ written, kept }).toEqual({ written: ['.agents/skills/attack-loop/SKILL.md'], kept: [mine] });
  expect(repo.read(mine)).toBe('mine');
  const header = parse(repo.read(written[0]!).split('---\n')[1]!);
  expect(header).toMatchObject({ name: 'attack-loop', description: expect.stringMatching(/^.{1,1024}$/) });
});

test("the skill's own commands take a loop to its end", async () => {
  const repo = digitsRepo();
  const skill = readFileSync(join(CHECKOUT, 'skills/attack-loop/SKILL.md'), 'utf8');
  const [loop, submit] = [...skill.matchAll(/```sh\n(.*)\n```/g)].map(([, command]) => command!);
  const follow = (command: string) => {
    const script = `proofhouse() { ${shellWord(process.execPath)} ${shellWord(CLI)} "$@"; }; ${command}`;
    return start(['sh', '-c', script], repo.root, repo.env).done;
  };
  const reply = (content: object) => {
    repo.write({ '../reply.json': JSON.stringify(content) });
    return follow(submit!.replace('REPLY', '../reply.json'));
  };
  expect((await follow(loop!.replace(' N ', ' 1 '))).json.waiting.role).toBe('build');
  repo.write({ 'digits.sh': FIXED });
  expect((await reply({ summary: 'Built', stopProbe: EMPTY })).json.waiting.role).toBe('judge');
  expect((await reply(decide('record', 'stop'))).json.waiting.role).toBe('attack');
  expect((await reply({ attacks: 'none' })).exit).toBe(2);
  const { exit, json } = await reply({ attacks: [SMOKE] });
  expect(exit).toBe(0);
  expect(json.notes.join()).toContain('could not check that the attacker was fresh');
});
