// A probe that failed and gave no verdict is never forgotten.
import { describe, expect, test } from 'vitest';
import { silent } from '../../src/core/context.ts';
import { briefFor } from '../../src/loop/briefs.ts';
import { runAttacks } from '../../src/loop/trials.ts';
import { attacking, halfProject, probes, programs, recordsOf, replying, rolesOf, runLoop } from '../support/loop.ts';
import { led, SMOKE, trial } from '../support/machine.ts';

const FLAKY = trial('flaky', 'race', { detector: {}, rate: { broke: 2, runs: 3 } });
const VACUOUS = trial('vacuous', 'grep', { failed: true });

test.each([FLAKY, VACUOUS])(
  'a $result failure goes back to its attacker once, and keeps the run from clean',
  (failure) => {
    const run = led({ contract: { rounds: 1 } })
      .survey()
      .attack(SMOKE, failure);
    expect(briefFor(run.state, run.step, { rules: [], diff: '' }).returned).toMatchObject([
      { id: 'F1', title: failure.title },
    ]);
    run.attack(trial('held', 'something else')).judge('defer').conclude();
    expect(run.state.halt?.outcome).toBe('limit-reached');
  },
);

test('a vacuous probe that never failed goes nowhere', () => {
  expect(led().survey().attack(SMOKE, trial('vacuous', 'true')).conclude().state.halt?.outcome).toBe('clean');
});

test.each([
  [VACUOUS, 'held', 'conclude'],
  [FLAKY, 'held', 'turn'],
])('a $result probe, rewritten so that it holds, is settled only if it was no race (%#)', (failure, result, next) => {
  const rewritten = trial(result, failure.title, { transcript: { steps: 'better' } });
  expect(led().survey().attack(SMOKE, failure).attack(rewritten).step.do).toBe(next);
});

test('a flaky probe that the judge calls real is recorded and repaired, and a vacuous one cannot be', () => {
  const judged = (failure: object) => led().survey().attack(SMOKE, failure).attack().judge('fix');
  expect(judged(FLAKY).send('record', { type: 'recorded', exploit: 'EXP-001' }).step).toMatchObject({
    do: 'survey',
    finding: { id: 'F1' },
  });
  expect(judged(VACUOUS).conclude().step.do).toBe('survey');
});

test('a dismissed one is a warning under the verdict', () => {
  const { halt } = led().survey().attack(SMOKE, FLAKY).attack().judge('record').conclude().state;
  expect(halt).toMatchObject({ outcome: 'clean', reason: expect.stringContaining('dismissed: F1') });
});

test('an attacker that fails when it is asked again loses no finding', () => {
  const run = led().survey().attack(SMOKE, FLAKY);
  for (const _ of [1, 2])
    run.send('turn attack', { type: 'turn-ended', end: { kind: 'failed', reason: 'crash' }, notes: [] });
  expect(run.send('trial', { type: 'tried', trials: [] }).step.findings).toMatchObject([{ trial: { title: 'race' } }]);
});

describe('in the next round, a flaky probe that holds', () => {
  test.each([
    ['on the same files still stands', 'v1', 'closed', 'flaky'],
    ['on other files, but not often enough, still stands', 'v2', 'open', 'flaky'],
    ['on other files, too often for luck, is settled', 'v2', 'closed', 'held'],
  ])('%s', async (_name, version, status, result) => {
    const run = led().survey().attack(SMOKE, FLAKY).attack().judge('defer').conclude();
    run.survey({ version }).reply('attack', { attacks: [SMOKE.transcript], gaps: [] });
    const target = {
      trial: async (attacks: any[]) => attacks.map(({ steps }) => trial('held', steps)),
      replay: async () => ({ status }),
    };
    const session = { target, project: { progress: silent }, map: (items, job) => Promise.all(items.map(job)) };
    expect((await runAttacks(session as any, run.state, run.step)).at(-1)).toMatchObject({ title: 'race', result });
  });
});

test.each([
  ['a real bug behind grep -q', programs.buggy, 'limit-reached', ['build', 'attack', 'attack', 'judge']],
  ['the same probe on correct code', programs.correct, 'clean', ['build', 'attack']],
])('%s', async (_name, program, outcome, roles) => {
  const repo = halfProject(program);
  const silentProbe = { ...probes.odd, steps: [{ run: 'sh half.sh 7 2>&1 | grep -q "odd: 7"', expect: { exit: 0 } }] };
  const run = await runLoop(repo, { rounds: 1, attacker: attacking(probes.smoke, silentProbe) });
  expect([run.outcome, rolesOf(run), recordsOf(repo)]).toEqual([outcome, roles, []]);
});

test.each([
  ['`true`', 'true', 'empty folder'],
  ['one that any copy of the project passes', 'test -f half.sh', 'could not run on the starting version'],
])('where the starting version does not build, a stop probe of %s is no evidence', async (_name, command, why) => {
  const repo = halfProject(programs.correct, { 'proofhouse.yaml': 'build: test -f marker\n' });
  const builder = replying({ summary: '', stopProbe: { steps: [{ run: command, expect: { exit: 0 } }] } });
  const run = await runLoop(repo, {
    'stop-check': undefined,
    builder: `${builder}; touch marker`,
    attacker: attacking(probes.smoke),
  });
  expect(run).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining(why) });
});

test('the built-in attacker is the same under another name', () => {
  const run = led({
    kinds: { attackers: [{ name: 'fuzz', kind: 'builtin' }], judge: 'builtin' },
    contract: { rounds: 1 },
  });
  expect(run.survey().attack(SMOKE, trial('held', 'failed in the search')).conclude().state.halt?.outcome).toBe(
    'limit-reached',
  );
});
