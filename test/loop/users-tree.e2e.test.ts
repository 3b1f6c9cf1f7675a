// What happens in the user's tree beside the work: their own edits, logs, replies and ignored files.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellWord } from '../../src/core/text.ts';
import { attacking, halfProject, judging, loopArguments, probes, programs, rolesOf, runLoop } from '../support/loop.ts';
import { CLI, makeRepo, scratchDir, start, type Repo } from '../support/repo.ts';

const { smoke, words } = probes;
const REPAIR = { rootCause: 'Unknown', summary: 'Tried', sweep: '' };

function submit(repo: Repo, reply: object, file = join(scratchDir(), 'reply.json')) {
  writeFileSync(file, JSON.stringify(reply));
  return repo.run('submit', file, '--json');
}

async function waitingForRepair() {
  const repo = makeRepo({ 'half.sh': programs.buggy });
  await runLoop(repo, { builder: 'handoff', attacker: attacking(smoke, words) });
  expect((await submit(repo, { summary: 'Built' })).json.waiting.role).toBe('repair');
  repo.write({ 'essay.md': 'An hour of work' });
  return repo;
}

test('a refused try names what it took out of the tree, and where that is kept', async () => {
  const repo = await waitingForRepair();
  const { stderr } = await submit(repo, REPAIR);
  const kept = /put back: essay\.md\. What it held is kept in (.+)/.exec(stderr)![1]!;
  expect(readFileSync(join(kept, 'files/essay.md'), 'utf8')).toBe('An hour of work');
  expect(repo.has('essay.md')).toBe(false);
});

test('nothing is put back once the user has committed, and the run can go on', async () => {
  const repo = await waitingForRepair();
  repo.commit('Essay');
  const { json } = await submit(repo, REPAIR);
  expect(json).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining('HEAD moved') });
  expect(repo.git('status', '--short')).toBe('');
  expect((await repo.run('loop', '--resume', '--json')).json.waiting.role).toBe('repair');
});

test('what a builder deleted is named, ignored or not', async () => {
  const repo = makeRepo({ 'half.sh': programs.correct, '.gitignore': '*.db\n' });
  repo.write({ 'local.db': 'Precious', 'kept.db': 'Untouched', 'my draft': 'Untracked' });
  const run = await runLoop(repo, { builder: 'cmd:rm local.db "my draft"', attacker: attacking(smoke) });
  expect(run.build.deleted).toEqual(['my draft']);
  expect(run.notes).toContainEqual(expect.stringMatching(/went missing.*: local\.db$/));
});

test('a reply that is submitted from inside the tree is hidden from the attacker', async () => {
  const repo = makeRepo({ 'half.sh': programs.correct });
  await runLoop(repo, { builder: 'handoff', attacker: 'handoff', rounds: 1 });
  const { json } = await submit(repo, { summary: 'CANARY' }, repo.path('reply.json'));
  const brief = readFileSync(json.waiting.brief, 'utf8');
  expect(brief).not.toMatch(/CANARY|reply\.json/);
  expect(() => readFileSync(join(JSON.parse(brief).workdir, 'reply.json'))).toThrow('ENOENT');
  expect((await submit(repo, { attacks: [smoke], gaps: [] }, repo.path('attack.json'))).json.outcome).toBe('clean');
});

test("the loop's own log is no change to the work, and any other file is named", async () => {
  const repo = makeRepo({ 'half.sh': programs.correct });
  const loop = [process.execPath, CLI, ...loopArguments({ attacker: attacking(smoke), rounds: 1 })].map(shellWord);
  await start(['sh', '-c', `${loop.join(' ')} > out.json 2> loop.log`], repo.root, repo.env).done;
  expect(JSON.parse(repo.read('out.json')).outcome).toBe('clean');

  await runLoop(repo, { attacker: 'handoff', rounds: 1 });
  repo.write({ 'late.txt': '' });
  expect((await submit(repo, { attacks: [smoke], gaps: [] })).json).toMatchObject({
    outcome: 'limit-reached',
    notes: expect.arrayContaining([expect.stringMatching(/changed after the attack.*: late\.txt$/)]),
  });
});

test('an old report says so where the files have changed since', async () => {
  const repo = halfProject(programs.correct);
  await runLoop(repo, { attacker: attacking(smoke) });
  expect((await repo.run('loop', '--resume')).stdout).not.toContain('changed since');
  repo.write({ 'half.sh': programs.buggy });
  expect((await repo.run('loop', '--resume')).stdout).toContain('changed since');
});

test('a clean verdict itself warns of dismissed findings, edited tests and failing checks', async () => {
  const repo = halfProject(programs.buggy, { 'test.sh': 'exit 1\n', 'proofhouse.yaml': 'checks: ["exit 7"]\n' });
  const flags = { builder: 'cmd:echo true > test.sh', attacker: attacking(smoke, { ...words, rule: 'unheard-of' }) };
  const { outcome, reason } = await runLoop(repo, flags);
  expect(outcome).toBe('clean');
  expect(reason.split('\n').slice(1)).toEqual(
    ['held from the start', 'F1', 'test.sh', 'exit 7'].map((it) => expect.stringContaining(it)),
  );
});

test('a judge cannot dismiss a check that the run broke', async () => {
  const repo = halfProject(programs.correct, { needed: '', 'proofhouse.yaml': 'checks: [test -f needed]\n' });
  const run = await runLoop(repo, { builder: 'cmd:rm needed', attacker: attacking(smoke), judge: judging('record') });
  expect(run).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining('fails now') });
});

test('a stop check that never ran spends no attack, and an attacker with nothing to attack is warned of', async () => {
  const run = await runLoop(halfProject(), { 'stop-check': 'pytets -q' });
  expect([run.outcome, rolesOf(run)]).toEqual(['blocked', ['build']]);
  expect(run.stderr).toMatch(/warning: No rule has a law[^]*build/);
});
