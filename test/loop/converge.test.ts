// What lets a loop end sooner, and what the checks of the change add to each round.
import { expect, test } from 'vitest';
import * as z from 'zod';
import { briefFor } from '../../src/loop/briefs.ts';
import { readReply } from '../../src/loop/replies.ts';
import { attacking, halfProject, probes, programs, rolesOf, runLoop, scripted } from '../support/loop.ts';
import { checked, led, SMOKE, trial } from '../support/machine.ts';

const BUG = trial('broke', 'A small bug');
const recorded = (minSeverity?: string, severity?: string) =>
  led({ contract: { minSeverity } })
    .survey()
    .attack(SMOKE, BUG)
    .judge('fix', severity)
    .send('record', { type: 'recorded', exploit: 'EXP-001' });

test('a defect below --min-severity is recorded and named, and no round is spent on it', () => {
  const { halt, rounds } = recorded('high', 'medium').conclude().state;
  expect(halt).toMatchObject({ outcome: 'limit-reached', reason: expect.stringContaining('EXP-001, A small bug') });
  expect(rounds).toHaveLength(1);
});

test.each([
  ['high', 'high'],
  ['high', undefined],
  [undefined, 'low'],
])('with --min-severity %s, a defect of severity %s is repaired', (minSeverity, severity) => {
  expect(recorded(minSeverity, severity).step).toMatchObject({ do: 'survey', finding: { id: 'F1' } });
});

const QUESTION = {
  id: 'q',
  kind: 'hard-coded',
  level: 'question',
  title: 'It looks for .probe/',
  file: 'a.js',
  line: 2,
};
const REWRITTEN = { id: 'r', kind: 'changed-expectation', level: 'question', title: 'A test is changed' };
const DEFECT = { id: 'd', kind: 'silenced-test', level: 'defect', title: 'A test is skipped' };

test.each(['builtin', 'cmd', 'handoff'])('with a %s judge, a question is a warning and costs no turn', (judge) => {
  const { halt } = led({ judge })
    .survey({ review: checked([QUESTION]) })
    .attack(SMOKE)
    .conclude().state;
  expect(halt).toMatchObject({
    outcome: 'clean',
    reason: expect.stringContaining('(hard-coded, a.js:2): It looks for .probe/'),
  });
});

test.each([
  ['record', false],
  ['defer', true],
])('a question that a model gives %s is a warning: %s', (decision, warns) => {
  const { halt } = led({ judge: 'model' })
    .survey({ review: checked([QUESTION]) })
    .attack(SMOKE)
    .judge(decision)
    .conclude().state;
  expect([halt?.outcome, halt?.reason.includes('\n')]).toEqual(['clean', warns]);
});

test.each([
  ['it is gone', checked(), true],
  ['it is found again', checked([DEFECT]), false],
  ['the test was brought up to date', checked([REWRITTEN]), true],
  ['the test was deleted', checked([REWRITTEN], { tests: { base: 1, change: 0 } }), false],
  ['another test is skipped in its place', checked([{ ...DEFECT, id: 'other' }]), false],
  ['no test runs any more', checked([], { passed: 0 }), false],
])('a defect with no probe gets no record, and its repair is checked: %s', (_name, review, verified) => {
  const before = { review: checked([DEFECT]) };
  const run = led().survey(before).attack(SMOKE).judge('fix').survey(before);
  run.reply('repair', {}, { version: 'v2', paths: ['a.js'] });
  const standing = { ...run.state.standing, version: 'v2', review };
  run.send('verify', { type: 'verified', verification: { standing, closedBefore: false } });
  expect(run.state.rounds[0]?.findings[0]?.tries).toMatchObject([{ verified }]);
});

test("an attacker is given the questions as leads, and nothing of another's turn", () => {
  const run = led().survey({ review: checked([QUESTION, { ...DEFECT, level: 'note' }]) });
  expect(briefFor(run.state, run.step, { rules: [], diff: '' }).leads).toEqual([QUESTION]);
});

test.each([
  ['stop-probe', 'accept', 'record'],
  ['stop-probe', 'refuse', 'fix'],
  ['dispute', 'uphold', 'record'],
  ['dispute', 'reject', 'fix'],
  ['dispute', 'fix', 'fix'],
  ['attack', 'accept', undefined],
])('for a %s, a judge who says %s means %s', (kind, decision, meaning) => {
  const given = { decisions: [{ finding: 'F1', restated: '', decision, reason: 'Because' }] };
  const reply: any = readReply(given, { role: 'judge', findings: [{ id: 'F1', kind }] as any }, z.unknown());
  expect(reply.decisions?.[0].decision).toBe(meaning);
});

test("a repairer sees the round's other findings, and finds its folder as it left it", async () => {
  const builder = scripted((brief, fs, { refusesWords, correct }) => {
    if (brief.role === 'build') return { summary: '' };
    const note = `${brief.scratch}/note`;
    const earlier = fs.existsSync(note) ? fs.readFileSync(note, 'utf8') : '';
    fs.writeFileSync(note, `saw ${brief.otherFindings?.map(({ id }) => id)}`);
    fs.writeFileSync('half.sh', earlier ? correct : refusesWords);
    return { rootCause: earlier, summary: '' };
  }, programs);
  const run = await runLoop(halfProject(), {
    builder,
    rounds: 1,
    attacker: attacking(probes.smoke, probes.words, probes.odd),
  });
  expect(run.rounds[0].findings).toMatchObject([
    { closed: 'repaired' },
    { closed: 'repaired', repairs: [{ rootCause: 'saw F2' }] },
  ]);
});

test('the verdict says that a build changed nothing and that the stop check always held, only where they did', async () => {
  const attacker = attacking(probes.smoke);
  const idle = await runLoop(halfProject(), { attacker });
  expect(idle.reason).toMatch(/changed nothing[^]*held from the start/);
  const honest = await runLoop(halfProject(), { attacker, builder: 'cmd:touch done', 'stop-check': 'test -f done' });
  expect([honest.outcome, honest.reason.split('\n').length]).toEqual(['clean', 1]);
});

test('with --base, the change that exists is attacked with no build turn, and the base is its control', async () => {
  const repo = halfProject();
  repo.write({ 'half.sh': programs.correct });
  const run = await runLoop(repo, { base: 'main', 'stop-check': '! sh half.sh 7', attacker: attacking(probes.smoke) });
  expect([run.outcome, rolesOf(run), run.stopEvidence.control]).toEqual(['clean', ['attack'], 'broke']);
});
