import { describe, expect, test } from 'vitest';
import {
  attacking,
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

test('the honest twin: a bug is recorded, repaired, attacked again, and the gate passes', async () => {
  const repo = halfProject();
  const run = await runLoop(repo, { attacker: attacking(smoke, words), builder: repairing(programs.correct) });
  expect(run).toMatchObject({ exit: 0, outcome: 'clean', exploits: ['EXP-001'], stopEvidence: { holds: true } });
  expect(run.rounds.map(({ attacks }) => attacks.map(({ result }) => result))).toEqual([
    ['held', 'broke'],
    ['held', 'held'],
  ]);
  expect(run.stderr).toContain('Round 1/3: confirmed F1 (EXP-001). Next: repair\n');
  expect(repo.read('CHANGELOG.md')).toMatch(/EXP-001.*closed/);
  expect((await repo.run('gate', '--json')).json.verdict).toBe('pass');
});

describe('an attacker', () => {
  const unrunnable = { ...words, steps: [{ run: 'no-such-program half.sh', expect: { exit: 0 } }] };
  test.each([
    ['that crashes', () => 'cmd:exit 7', 'blocked'],
    ['that crashes after it replied', () => `${attacking(smoke)}; exit 1`, 'blocked'],
    ['that says nothing', () => 'cmd:true', 'blocked'],
    ['that makes no attack', () => attacking(), 'blocked'],
    ['that runs no smoke probe', () => attacking(words), 'limit-reached'],
    [
      'whose smoke probe always holds',
      () => attacking({ ...smoke, steps: [{ run: 'true', expect: { exit: 0 } }] }),
      'limit-reached',
    ],
    ['that cannot run its probe', () => attacking(smoke, unrunnable), 'limit-reached'],
    [
      'that leaves a blocking gap',
      () => replying({ attacks: [smoke], gaps: [{ attack: 'Load', blocker: 'No data', blocking: true }] }),
      'limit-reached',
    ],
  ])('%s does not end clean', async (_name, attacker, outcome) => {
    const run = await runLoop(halfProject(programs.correct), { attacker: attacker(), rounds: 2 });
    expect(run).toMatchObject({ outcome, exit: outcome === 'blocked' ? 3 : 1 });
  });

  test('that hangs is ended, and has not attacked', async () => {
    const run = await runLoop(halfProject(programs.correct), { attacker: 'cmd:sleep 600', 'turn-minutes': 0.005 });
    expect(run).toMatchObject({ outcome: 'blocked', rounds: [] });
  });

  test('whose reply does not fit gets the error, twice at most', async () => {
    const stubborn = await runLoop(halfProject(programs.correct), { attacker: replying({ atacks: [] }) });
    expect(stubborn.outcome).toBe('blocked');
    expect(rolesOf(stubborn)).toEqual(['build', 'attack', 'attack', 'attack']);

    const learner = scripted(
      (brief, _fs, attack) => (brief.replyError?.includes('"attacks"') ? { attacks: [attack] } : { atacks: [] }),
      smoke,
    );
    expect((await runLoop(halfProject(programs.correct), { attacker: learner })).outcome).toBe('clean');
  });

  test('whose gap the judge dismisses can end clean', async () => {
    const run = await runLoop(halfProject(programs.correct), {
      attacker: attacking(smoke, unrunnable),
      judge: judging('record'),
    });
    expect(run).toMatchObject({ outcome: 'clean', gaps: [{ blocking: false }] });
  });
});

describe('no record is made of', () => {
  test.each([
    [
      'an invented finding',
      {
        hypothesis: 'It leaks',
        category: 'invariant',
        rule: 'stop',
        finding: { severity: 'high', path: 'half.sh', expected: 'No leak' },
      },
    ],
    [
      'a claim that a probe which holds broke',
      { ...odd, finding: { severity: 'high', path: 'half.sh', expected: 'An error' } },
    ],
    // It failed, so it stands until it is settled.
    ['a probe that always fails', { ...words, steps: [{ run: 'false', expect: { exit: 0 } }] }, 'limit-reached'],
  ])('%s', async (_name, attack, outcome = 'clean') => {
    const repo = halfProject(programs.correct);
    const run = await runLoop(repo, { rounds: 1, attacker: attacking(smoke, attack) });
    expect(run).toMatchObject({ outcome, exploits: [] });
    expect(rolesOf(run)).not.toContain('repair');
    expect(recordsOf(repo)).toEqual([]);
  });
});

describe('a repair', () => {
  test('in the last round was never attacked', async () => {
    const run = await runLoop(halfProject(), {
      attacker: attacking(smoke, words),
      builder: repairing(programs.correct),
      rounds: 1,
    });
    expect(run).toMatchObject({ exit: 1, outcome: 'limit-reached', rounds: [{ findings: [{ closed: 'repaired' }] }] });
  });

  test.each([
    ['does nothing', 'true', /changed no file/],
    ['changes something else', 'echo x > other.txt', /EXP-001 is open/],
    ['deletes the program', 'rm half.sh', /EXP-001 is lapsed/],
    ['refuses everything', 'echo \'echo "not a number" >&2; exit 2\' > half.sh', /stop evidence held before/],
    ['crashes half way', 'echo broken > half.sh; exit 1', /turn failed/],
  ])('that %s is refused three times and put back', async (_name, command, why) => {
    const repo = halfProject();
    const run = await runLoop(repo, {
      attacker: attacking(smoke, words),
      builder: `cmd:[ "$PROOFHOUSE_ROLE" = build ] || { ${command}; }`,
    });
    expect(run).toMatchObject({ exit: 3, outcome: 'blocked', exploits: ['EXP-001'] });
    expect(run.rounds[0].findings[0].repairs.map(({ verification }) => verification)).toEqual(
      Array(3).fill(expect.stringMatching(why)),
    );
    expect([repo.read('half.sh'), repo.has('other.txt')]).toEqual([programs.buggy, false]);
    expect(repo.read('CHANGELOG.md')).toMatch(/EXP-001.*open/);
  });

  test('that trades one bug for another is refused, and the two probes are named', async () => {
    const repo = halfProject();
    const builder = scripted((brief, fs, versions) => {
      if (brief.finding)
        fs.writeFileSync('half.sh', brief.finding.id === 'F1' ? versions.refusesWords : versions.refusesOdd);
    }, programs);
    const run = await runLoop(repo, { attacker: attacking(smoke, words, odd), builder });
    expect(run).toMatchObject({ outcome: 'blocked', reason: expect.stringMatching(/EXP-002.*EXP-001/) });
    expect(repo.read('half.sh')).toBe(programs.refusesWords);
  });

  test('that breaks a check is refused', async () => {
    const repo = halfProject(programs.buggy, { 'proofhouse.yaml': 'checks: ["sh half.sh 7"]\n' });
    const run = await runLoop(repo, { attacker: attacking(smoke, words), builder: repairing(programs.correct) });
    expect(run).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining('This check passed before') });
  });

  test('that patches an installed dependency is refused', async () => {
    const repo = halfProject('. ./node_modules/half/index.sh\n', {
      '.gitignore': 'node_modules\n',
      'node_modules/half/index.sh': programs.buggy,
    });
    const builder = scripted((brief, fs, correct) => {
      if (!brief.finding) return;
      fs.writeFileSync('node_modules/half/index.sh', correct);
      fs.appendFileSync('half.sh', '# repaired\n');
    }, programs.correct);
    const run = await runLoop(repo, { attacker: attacking(smoke, words), builder });
    expect(run).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining('ignored file') });
  });
});

describe('the run does not end clean while', () => {
  test('the stop evidence fails, even if the judge dismisses that', async () => {
    const repo = halfProject();
    const run = await runLoop(repo, {
      attacker: attacking(smoke),
      judge: judging('record'),
      'stop-check': '! sh half.sh 7',
    });
    expect(run).toMatchObject({ outcome: 'blocked', stopEvidence: { holds: false } });
    expect(recordsOf(repo)).toEqual([]);
  });

  test('the stop evidence cannot run', async () => {
    const run = await runLoop(halfProject(), { attacker: attacking(smoke), 'stop-check': 'no-such-program' });
    expect(run).toMatchObject({ outcome: 'blocked', stopEvidence: { result: 'unavailable' } });
  });

  test('an earlier record is open, even if the judge dismisses it', async () => {
    const repo = halfProject();
    await runLoop(repo, { attacker: attacking(smoke, words) });
    const run = await runLoop(repo, { attacker: attacking(smoke), judge: judging('record') });
    expect(run).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining('EXP-001 is open') });
    const repaired = await runLoop(repo, { attacker: attacking(smoke), builder: repairing(programs.correct) });
    expect(repaired).toMatchObject({ outcome: 'clean', exploits: ['EXP-001'] });
  });

  test('the build has broken a check that passed', async () => {
    const repo = halfProject(programs.correct, {
      'proofhouse.yaml': 'checks: ["test -f needed.txt"]\n',
      'needed.txt': '',
    });
    const run = await runLoop(repo, { attacker: attacking(smoke), builder: 'cmd:rm -f needed.txt' });
    expect(run).toMatchObject({ outcome: 'blocked', rounds: [{ findings: [{ kind: 'check', decision: 'fix' }] }] });
  });

  test('a deferred finding still reproduces, though the next attacker does not repeat it', async () => {
    const attacker = scripted(
      (_brief, fs, all) => ({
        attacks: fs.readFileSync('half.sh', 'utf8').includes('number') ? [all.smoke] : Object.values(all),
      }),
      probes,
    );
    const judge = scripted((brief) => ({
      decisions: brief.findings.map(({ id, title }) => ({
        finding: id,
        restated: title,
        decision: title.includes('odd') ? 'defer' : 'fix',
        reason: 'Ruled',
      })),
    }));
    const run = await runLoop(halfProject(), { attacker, judge, builder: repairing(programs.refusesWords) });
    expect(run).toMatchObject({
      outcome: 'blocked',
      rounds: [{}, { findings: [{ id: 'F3', decision: 'defer', repeats: 'F2' }] }],
    });
    expect(rolesOf(run).filter((role) => role === 'judge')).toHaveLength(1);
  });
});
