import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  attacking,
  bytesOf,
  halfProject,
  judging,
  probes,
  programs,
  recordsOf,
  repairing,
  replying,
  rolesOf,
  runLoop,
  scripted,
} from '../support/loop.ts';

const { smoke, words, odd } = probes;

describe('the contract', () => {
  test.each([
    [['--rounds', '1', '--stop', 'Done'], 'the work'],
    [['Work', '--stop', 'Done'], '--rounds'],
    [['Work', '--rounds', '1'], '--stop'],
    [['Work', '--rounds', '0', '--stop', 'Done'], 'above 0'],
    [['Work', '--rounds', '2.5', '--stop', 'Done'], 'whole number'],
    [['Work', '--rounds', '1', '--stop', 'Done', '--max-round', '5'], 'unknown option'],
    [['Work', 'more', '--rounds', '1', '--stop', 'Done'], 'too many arguments'],
    [['Work', '--rounds', '1', '--stop', 'Done', '--stop-check', ' '], 'never fail'],
    [['Work', '--rounds', '1', '--stop', 'Done', '--authority', 'full', '--max-authority', 'write'], 'below'],
    [['Work', '--rounds', '1', '--stop', 'Done', '--agent', 'claud'], 'claude'],
    [['--resume'], 'no run'],
  ])('%j is refused', async (args, why) => {
    const repo = halfProject();
    const { exit, json } = await repo.run('loop', ...args, '--json');
    expect([exit, json.error.message]).toEqual([2, expect.stringContaining(why)]);
  });

  test('is printed before any work, and one attack runs even if the condition held from the start', async () => {
    const run = await runLoop(halfProject(programs.correct), {
      attacker: attacking(smoke),
      constraint: 'No new files',
    });
    expect(run.stderr).toMatch(
      /^Run \S+ in \/.*: Halve numbers\nStop: Bad input is refused \(check: .*\nConstraint: No new files\nTerms: 3 rounds, authority write,/m,
    );
    expect(run).toMatchObject({
      outcome: 'clean',
      rounds: [{}],
      stopEvidence: { note: expect.stringContaining('shows nothing about the change') },
    });
  });
});

describe('authority', () => {
  const attacker = () => attacking(smoke, words);

  test('read-only leaves the tree byte-identical, whatever the agents do', async () => {
    const repo = halfProject();
    const before = bytesOf(repo.root);
    const run = await runLoop(repo, {
      authority: 'read-only',
      builder: 'cmd:echo x > new.txt',
      attacker: `${attacker()}; rm half.sh`,
    });
    expect(run).toMatchObject({ outcome: 'blocked', exploits: [], rounds: [{ findings: [{ decision: 'fix' }] }] });
    expect(bytesOf(repo.root)).toEqual(before);
  });

  test('rises to --max-authority for a repair, and the timeline says so', async () => {
    const flags = {
      authority: 'read-only',
      'max-authority': 'write',
      attacker: attacker(),
      builder: repairing(programs.correct),
    };
    const run = await runLoop(halfProject(), flags);
    expect(run).toMatchObject({ outcome: 'clean', authority: [{ level: 'read-only' }, { level: 'write' }] });
    expect(run.stderr).toContain('Authority rises from read-only to write');
  });

  test('can be granted to a blocked run, which spends no second attack', async () => {
    const repo = halfProject();
    await runLoop(repo, {
      authority: 'read-only',
      attacker: attacker(),
      builder: repairing(programs.correct),
      rounds: 2,
    });
    const { json } = await repo.run('loop', '--resume', '--max-authority', 'write', '--json');
    expect(json).toMatchObject({ outcome: 'clean', exploits: ['EXP-001'] });
  });

  test('a probe that needs the network blocks a write run; under full it is repaired and never recorded', async () => {
    const flags = {
      attacker: attacking(smoke, { ...words, needs: ['network'] }),
      builder: repairing(programs.correct),
    };
    expect(await runLoop(halfProject(), flags)).toMatchObject({
      outcome: 'blocked',
      reason: expect.stringContaining('needs full'),
    });
    const repo = halfProject();
    expect(await runLoop(repo, { ...flags, 'max-authority': 'full' })).toMatchObject({
      outcome: 'clean',
      exploits: [],
    });
    expect(repo.read('half.sh')).toBe(programs.correct);
  });

  test('an agent has an honest way out', async () => {
    const builder = replying({ blocked: { needs: 'decision', reason: 'Round up or down?' } });
    expect(await runLoop(halfProject(), { builder })).toMatchObject({
      outcome: 'blocked',
      reason: expect.stringContaining('Round up or down?'),
    });
  });
});

describe("a builder's stop probe", () => {
  const building = (stopProbe?: object) =>
    scripted(
      (_brief, fs, data) => {
        fs.writeFileSync('half.sh', data.program);
        return { summary: 'Built', stopProbe: data.stopProbe };
      },
      { program: programs.correct, stopProbe },
    );
  const flags = () => ({ 'stop-check': undefined, attacker: attacking(smoke) });

  test('counts where it fails on the starting version and holds now', async () => {
    const run = await runLoop(halfProject(), { ...flags(), builder: building(words) });
    expect(run).toMatchObject({
      outcome: 'clean',
      stopEvidence: { source: 'stop-probe', control: 'broke', note: expect.stringContaining('built-in judge') },
    });
  });

  test.each([
    ['is missing', programs.buggy, undefined, undefined],
    ['already held before the change', programs.buggy, smoke, undefined],
    [
      'always holds, though nothing was changed',
      programs.correct,
      { ...smoke, steps: [{ run: 'true', expect: { exit: 0 } }] },
      undefined,
    ],
    ['the judge refuses', programs.buggy, words, 'defer'],
  ])('that %s is asked for twice more', async (_name, program, stopProbe, ruling) => {
    const run = await runLoop(halfProject(program), {
      ...flags(),
      builder: building(stopProbe),
      judge: ruling && judging(ruling),
    });
    expect(run).toMatchObject({ outcome: 'blocked', rounds: [] });
    expect(rolesOf(run).filter((role) => role === 'build')).toHaveLength(3);
  });
});

describe('findings', () => {
  test('one that an earlier repair closed is skipped, and a duplicate is folded in', async () => {
    const attacker = attacking(smoke, words, odd, { ...odd, hypothesis: 'The same, in other words' });
    const run = await runLoop(halfProject(), { attacker, builder: repairing(programs.correct) });
    expect(run.rounds[0].findings.map(({ exploit, closed }) => [exploit, closed])).toEqual([
      ['EXP-001', 'repaired'],
      ['EXP-002', 'elsewhere'],
    ]);
    expect(rolesOf(run)).toEqual(['build', 'attack', 'judge', 'repair', 'attack']);
  });

  test('one that the judge only notes is reported, and never repaired or recorded', async () => {
    const repo = halfProject();
    const run = await runLoop(repo, { attacker: attacking(smoke, words), judge: judging('record') });
    expect(run).toMatchObject({
      outcome: 'clean',
      rounds: [{ findings: [{ result: 'broke', decision: 'record', repairs: [] }] }],
    });
    expect(recordsOf(repo)).toEqual([]);
    expect((await repo.run('loop', '--resume')).stdout).toContain('reproduced but dismissed');
  });

  test('failing stop evidence is repaired, and gets no record', async () => {
    const run = await runLoop(halfProject(), {
      attacker: attacking(smoke),
      builder: repairing(programs.correct),
      'stop-check': '! sh half.sh 7',
    });
    expect(run).toMatchObject({
      outcome: 'clean',
      exploits: [],
      rounds: [{ findings: [{ kind: 'evidence', closed: 'repaired' }] }, {}],
    });
  });

  test('a repairer is told its failed tries, which are kept', async () => {
    const builder = scripted((brief, fs, versions) => {
      if (brief.finding)
        fs.writeFileSync(
          'half.sh',
          brief.finding.failedTries[0]?.refused.includes('open') ? versions.correct : versions.refusesOdd,
        );
    }, programs);
    const run = await runLoop(halfProject(), { attacker: attacking(smoke, words), builder });
    const [refused, verified] = run.rounds[0].findings[0].repairs;
    expect([run.outcome, verified.verified]).toEqual(['clean', true]);
    expect(readFileSync(join(refused.kept, 'files/half.sh'), 'utf8')).toBe(programs.refusesOdd);
  });

  test.each([
    ['record', 'clean', 'superseded'],
    ['fix', 'blocked', 'open'],
  ])('a dispute goes to a judge once: %s ends %s', async (ruling, outcome, status) => {
    const repo = halfProject();
    const builder = scripted((brief) => (brief.finding ? { dispute: 'Words count as zero.' } : undefined));
    const judge = scripted(
      (brief, _fs, onDispute) => ({
        decisions: brief.findings.map(({ id, kind }) => ({
          finding: id,
          restated: '',
          decision: kind === 'dispute' ? onDispute : 'fix',
          reason: 'Ruled',
        })),
      }),
      ruling,
    );
    const run = await runLoop(repo, { attacker: attacking(smoke, words), builder, judge });
    expect([run.outcome, rolesOf(run).filter((role) => role === 'judge').length]).toEqual([outcome, 2]);
    expect((await repo.run('replay', '--exploit', 'EXP-001', '--json')).json.status).toBe(status);
  });

  test('a judge that leaves one out is sent back', async () => {
    const run = await runLoop(halfProject(), { attacker: attacking(smoke, words), judge: replying({ decisions: [] }) });
    expect(run).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining('each of F1') });
  });
});

test('time that runs out during a repair ends the run, and the unverified change is put back', async () => {
  const repo = halfProject();
  const builder = 'cmd:[ "$PROOFHOUSE_ROLE" = build ] || { echo broken > half.sh; sleep 600; }';
  // The hour ends when the test says so: on a slow machine a real limit would run out before the repair began.
  const hour = new AbortController();
  const timeout = AbortSignal.timeout.bind(AbortSignal);
  const clock = vi.spyOn(AbortSignal, 'timeout');
  clock.mockImplementation((ms) => (ms > 3_000_000 && ms <= 3_600_000 ? hour.signal : timeout(ms)));
  onTestFinished(() => clock.mockRestore());
  const running = runLoop(repo, { attacker: attacking(smoke, words), builder, 'max-minutes': 60 });
  await vi.waitUntil(() => repo.read('half.sh') === 'broken\n', { timeout: 120_000 });
  hour.abort(new DOMException('The hour is over.', 'TimeoutError'));
  expect(await running).toMatchObject({
    exit: 1,
    outcome: 'limit-reached',
    reason: expect.stringContaining('60 minutes'),
  });
  expect(repo.read('half.sh')).toBe(programs.buggy);
});
