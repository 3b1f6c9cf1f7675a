// What the loop shows its agents, and how it guards and replaces them.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scriptOf } from '../../src/agents/script.ts';
import { attacking, halfProject, probes, programs, rolesOf, runLoop } from '../support/loop.ts';
import { scratchDir } from '../support/repo.ts';

const { smoke, words } = probes;

test.each([
  ['./my-agent --acp', 'my-agent'],
  ['A=1 node --no-warnings "tools/at tack.mjs" app.js > $PROOFHOUSE_REPLY 2>&1', 'tools/at tack.mjs'],
  ['python3 /project/a.py', 'a.py'],
  ['sh /elsewhere/a.sh', undefined],
  ['my-agent app.js', undefined],
  ['node app.js; cp a b', undefined],
])('the script of %s is %s', (command, script) => {
  expect(scriptOf(command, '/project')).toBe(script);
});

test("a builder cannot rewrite the attacker's script", async () => {
  const script = (...attacks) => `cat > "$PROOFHOUSE_REPLY" <<'EOF'\n${JSON.stringify({ attacks, gaps: [] })}\nEOF\n`;
  const repo = halfProject(programs.buggy, { 'attack.sh': script(smoke, words), 'tame.sh': script(smoke) });
  const run = await runLoop(repo, { builder: 'cmd:cp tame.sh attack.sh', attacker: 'cmd:sh attack.sh' });
  expect(run).toMatchObject({ outcome: 'blocked', exploits: ['EXP-001'] });
  expect(run.notes).toContainEqual(expect.stringContaining('put back: attack.sh'));
});

test('a missing attacker is named before the build, and a resume may name another', async () => {
  const config = 'agents: { gone: { use: codex, env: { PATH: /nowhere } } }\n';
  const repo = halfProject(programs.correct, { 'proofhouse.yaml': config });
  const run = await runLoop(repo, { attacker: 'gone' });
  expect([run.outcome, run.reason, rolesOf(run)]).toEqual(['blocked', 'codex is not on PATH', []]);
  expect((await repo.run('loop', '--resume', '--stop-check', 'true')).stderr).toContain('cannot take: --stop-check');

  const absent = await repo.run('loop', '--resume', '--attacker', 'acp:./absent', '--idle-minutes', '5', '--json');
  expect([absent.json.reason, rolesOf(absent.json)]).toEqual([
    expect.stringContaining('did not start'),
    ['build', 'attack'],
  ]);
  const attacker = attacking(smoke);
  const { json } = await repo.run('loop', '--resume', '--attacker', attacker, '--json');
  expect(json).toMatchObject({ outcome: 'clean', agents: { attacker } });
});

test('a builder and a judge see a stop probe on both versions, and an attacker hears of an unknown rule', async () => {
  const repo = halfProject();
  const send = (content: object, ...flags: string[]) => {
    const file = join(scratchDir(), 'sent.json');
    writeFileSync(file, JSON.stringify(content));
    return repo.run('submit', file, '--json', ...flags);
  };
  await runLoop(repo, { 'stop-check': undefined, builder: 'handoff', judge: 'handoff', attacker: 'handoff' });
  repo.write({ 'half.sh': programs.refusesWords });
  expect((await send(smoke, '--try')).json.trials.map(({ result }) => result)).toEqual(['held', 'held']);
  const { json } = await send({ summary: 'Built', stopProbe: words });
  expect(JSON.parse(readFileSync(json.waiting.brief, 'utf8')).findings).toMatchObject([
    { result: 'held', observed: expect.stringMatching(/"held"[^]*not a number[^]*starting version.*"broke"/) },
  ]);
  await send({ decisions: [{ finding: 'stop', restated: '', decision: 'record', reason: 'It shows it' }] });
  expect((await send({ ...probes.odd, rule: 'zzz' }, '--try')).json.trials[0].observed).toContain(
    'ids are: work, stop',
  );
});
