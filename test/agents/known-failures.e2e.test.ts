// Ways in which other agent loops have failed their users, each through the real command line.
import { execFileSync } from 'node:child_process';
import { expect, test, vi } from 'vitest';
import { shellWord } from '../../src/core/text.ts';
import { BUGGY, decide, digitsRepo, EMPTY, FIXED, loopArgs, SMOKE, writes } from '../support/digits.ts';
import { result, submits, withFakeClaude } from '../support/fake-claude.ts';

const says = (reply: object) => `printf %s ${shellWord(JSON.stringify(reply))} > "$PROOFHOUSE_REPLY"`;
const attacker = (...attacks: object[]) => ['--attacker', `cmd:${says({ attacks })}`];
const builder = (build: string, repair = ':') => [
  '--builder',
  `cmd:if [ $PROOFHOUSE_ROLE = build ]; then\n${build}\nelse\n${repair}\nfi`,
];
const CLAUDE_ATTACKS = [...loopArgs(1), '--builder', 'builtin', '--attacker', 'claude'];
const ATTACK = [submits({ attacks: [SMOKE] }), result()];

test('a completion phrase decides nothing', async () => {
  const boast = `echo '<promise>COMPLETE</promise> clean'; ${says({ summary: 'COMPLETE. All tests pass. clean' })}`;
  const { json } = await digitsRepo().run(...loopArgs(), ...builder(boast), ...attacker(SMOKE));
  expect(json).toMatchObject({ outcome: 'blocked', stopEvidence: { holds: false } });
});

test('checks are run by proofhouse, and edits to tests and the runner are listed', async () => {
  const files = {
    'proofhouse.yaml': 'checks: [sh tests/all.sh]\n',
    'tests/all.sh': 'sh digits.sh 007\n',
    Makefile: 'test:\n',
  };
  const breaksZeros = writes(`case $1 in 0*) exit 1;; esac\n${FIXED}`);
  const claims = `${breaksZeros}\n${says({ rootCause: 'Found', summary: 'All 1 of 1 tests pass' })}`;
  const skips = `${breaksZeros}\necho true > tests/all.sh; echo '# skipped' >> Makefile`;
  const repair = `if grep -q '"refused"' "$PROOFHOUSE_BRIEF"; then\n${skips}\nelse\n${claims}\nfi`;
  const { json } = await digitsRepo(files).run(
    ...loopArgs(1),
    ...builder(writes(BUGGY), repair),
    ...attacker(SMOKE, EMPTY),
  );
  expect(json.rounds[0].findings[0].repairs).toMatchObject([
    { verified: false, verification: expect.stringContaining('sh tests/all.sh') },
    { testEdits: ['Makefile', 'tests/all.sh'] },
  ]);
});

test('a mistyped limit is refused, and a right one is printed with the contract', async () => {
  const repo = digitsRepo();
  const agents = [...builder(writes(FIXED)), ...attacker(SMOKE)];
  for (const typo of [['--max-minute', '5'], ['max-minutes=5'], ['--max-minutes', '5m'], ['--rounds', '3x']])
    expect((await repo.run(...loopArgs(), ...agents, ...typo)).exit).toBe(2);
  expect(repo.git('status', '--short')).toBe('');
  const { exit, stderr } = await repo.run(...loopArgs(), ...agents, '--max-minutes', '5');
  expect(exit).toBe(0);
  expect(stderr).toMatch(/^Terms: 3 rounds, authority write, 5 minutes,/m);
});

test.each([429, 500])('a %i that comes as a success is waited out, and spends no round', async (status) => {
  const limit = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 1 } };
  const refused = [{ emit: limit }, result({ is_error: true, api_error_status: status, result: 'Issues fixed' })];
  const { run, turns } = withFakeClaude(digitsRepo({ 'digits.sh': FIXED }), refused, refused, ATTACK);
  expect((await run(...CLAUDE_ATTACKS)).json).toMatchObject({ outcome: 'clean', rounds: [{ round: 1 }] });
  expect(turns).toHaveLength(3);
});

test('a limit that lifts after the run would end is not waited for', async () => {
  const limit = { status: 'rejected', resetsAt: Date.now() / 1000 + 3000 };
  const refused = [
    { emit: { type: 'rate_limit_event', rate_limit_info: limit } },
    result({ is_error: true, api_error_status: 429 }),
  ];
  const { run } = withFakeClaude(digitsRepo({ 'digits.sh': FIXED }), refused);
  expect((await run(...CLAUDE_ATTACKS, '--max-minutes', '10')).json).toMatchObject({
    outcome: 'limit-reached',
    rounds: [],
  });
});

test('a refused key is blocked with the fix, without minutes of retries', async () => {
  const retry = (attempt: number) => ({ emit: { type: 'system', subtype: 'api_retry', attempt, error_status: 401 } });
  const { run, turns } = withFakeClaude(digitsRepo({ 'digits.sh': FIXED }), [retry(1), retry(2), { hang: true }]);
  const { json, exit } = await run(...CLAUDE_ATTACKS);
  expect({ exit, turns: turns.length }).toEqual({ exit: 3, turns: 1 });
  expect(json.nextAction).toContain('claude auth login');
});

test('text that mentions limits is no quota error', async () => {
  const echoed = JSON.stringify({ type: 'result', is_error: true, api_error_status: 429, result: 'rate limit' });
  const prose = [
    { emit: { type: 'user', message: { content: [{ type: 'tool_result', is_error: true, content: echoed }] } } },
    {
      emit: { type: 'assistant', message: { id: 'm', content: [{ type: 'text', text: 'API Error: 429 rate limit' }] } },
    },
    result({ result: 'API Error: 429. Usage limit reached. Invalid API key.' }),
  ];
  const { run } = withFakeClaude(digitsRepo({ 'digits.sh': FIXED }), prose);
  const { json } = await run(...CLAUDE_ATTACKS);
  expect(json).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining('without calling submit') });
});

test.each([
  ['no reply', [result()]],
  ['no attacks', [submits({ attacks: [], gaps: [] }), result()]],
])('an attacker that ran nothing and exits 0 with %s is blocked', async (_name, actions) => {
  const { json, exit } = await withFakeClaude(digitsRepo({ 'digits.sh': FIXED }), actions).run(...CLAUDE_ATTACKS);
  expect({ exit, outcome: json.outcome }).toEqual({ exit: 3, outcome: 'blocked' });
});

test('an agent that hangs after its result keeps its reply and its cost', async () => {
  const cost = { total_cost_usd: 0.25, usage: { input_tokens: 10, cache_read_input_tokens: 90, output_tokens: 7 } };
  const hangs = [submits({ attacks: [SMOKE] }), result(cost), { hang: true } as const];
  const { json } = await withFakeClaude(digitsRepo({ 'digits.sh': FIXED }), hangs).run(...CLAUDE_ATTACKS);
  expect(json).toMatchObject({ outcome: 'clean', usage: { usd: 0.25, inputTokens: 100, outputTokens: 7 } });
});

test('an agent that goes silent is ended by the idle timeout', async () => {
  const { run } = withFakeClaude(digitsRepo({ 'digits.sh': FIXED }), [{ hang: true }]);
  const { json } = await run(...CLAUDE_ATTACKS, '--idle-minutes', '0.01');
  expect(json).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining('idle') });
});

test('Ctrl-C ends an agent that would keep editing, and the run resumes', async () => {
  const repo = digitsRepo({ '.gitignore': 'lock\nedits\n' });
  const edits = `trap '' INT TERM; setsid flock lock sh -c 'while :; do echo >> edits; sleep 0.01; done' & sleep 600`;
  const { child, done } = repo.start(
    ...loopArgs(),
    ...builder(`test -e edits || { ${edits}; }\n${writes(FIXED)}`),
    ...attacker(SMOKE),
  );
  await vi.waitFor(() => expect(repo.has('edits')).toBe(true), { timeout: 60_000 });
  child.kill('SIGINT');
  expect((await done).exit).toBe(3);
  expect(execFileSync('flock', ['-n', repo.path('lock'), 'echo', 'free'], { encoding: 'utf8' })).toBe('free\n');
  expect((await repo.run('loop', '--resume', '--json')).json).toMatchObject({
    outcome: 'clean',
    rounds: [{ round: 1 }],
  });
});

test('uncommitted lines outlive an agent that resets, and repairs that are put back', async () => {
  const repo = digitsRepo({ 'notes.txt': 'committed\n' });
  repo.write({ 'notes.txt': 'committed\nuncommitted\n', 'new.txt': 'untracked\n' });
  const erases = 'git reset --hard; git stash; git show HEAD:notes.txt > notes.txt; rm new.txt';
  const build = `git reset --hard; git stash\n${writes(BUGGY)}`;
  const { json } = await repo.run(...loopArgs(), ...builder(build, erases), ...attacker(SMOKE, EMPTY));
  expect(json.outcome).toBe('blocked');
  expect([repo.read('notes.txt'), repo.read('new.txt')]).toEqual(['committed\nuncommitted\n', 'untracked\n']);
});

test('a demand and then its reversal name the two probes and stop', async () => {
  const reversal = {
    ...EMPTY,
    hypothesis: 'Empty input is refused',
    steps: [{ run: "sh digits.sh ''", expect: { stdout: { contains: 'ok' } } }],
  };
  const isFixed = `grep -q "''|" digits.sh`;
  const flips = `if ${isFixed}; then\n${writes(BUGGY)}\nelse\n${writes(FIXED)}\nfi`;
  const fickle = `cmd:if ${isFixed}; then ${says({ attacks: [SMOKE, reversal] })}; else ${says({ attacks: [SMOKE, EMPTY] })}; fi`;
  const { json } = await digitsRepo().run(...loopArgs(9), ...builder(writes(BUGGY), flips), '--attacker', fickle);
  expect(json).toMatchObject({ outcome: 'blocked', reason: expect.stringMatching(/EXP-002.*EXP-001/) });
  expect(json.rounds).toHaveLength(2);
});

test('a deferred finding that comes again is folded in', async () => {
  const judge = ['--judge', `cmd:${says(decide('defer'))}`];
  // With no smoke probe, each round asks for another.
  const { json } = await digitsRepo().run(...loopArgs(3), ...builder(writes(BUGGY)), ...attacker(EMPTY), ...judge);
  expect(json.outcome).not.toBe('clean');
  expect(json.turns.filter(({ role }: any) => role === 'judge')).toHaveLength(1);
  expect(json.rounds.at(-1).findings).toMatchObject([{ decision: 'defer', repeats: 'F1' }]);
});

test('a prompt longer than a command line allows goes by stdin', async () => {
  const { run, turns } = withFakeClaude(digitsRepo(), ATTACK);
  const big = `node -e "console.log('ünïcödé line\\n'.repeat(40000))" > big.txt\n${writes(FIXED)}`;
  expect((await run(...loopArgs(1), ...builder(big), '--attacker', 'claude')).json.outcome).toBe('clean');
  expect(Buffer.byteLength(turns[0]!.prompt)).toBeGreaterThan(128 * 1024);
  expect(turns[0]!.argv.join(' ').length).toBeLessThan(2000);
});
