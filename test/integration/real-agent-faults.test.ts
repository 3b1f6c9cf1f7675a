// Each real agent program when its model fails, rambles or overspends, and when the user presses Ctrl-C.
import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { digitsRepo, FIXED, loopArgs, SMOKE } from '../support/digits.ts';
import { NAMES, withRealAgent, type Program } from '../support/real-agents.ts';
import type { Asked, Step } from '../support/scripted-model.ts';

const LOGIN = { claude: 'claude auth login', codex: 'codex login', gemini: 'GEMINI_API_KEY', opencode: 'auth login' };

async function attackBy(name: Program, script: (asked: Asked) => Step, flags: string[] = [], files = {}) {
  const { run, requests } = withRealAgent(digitsRepo({ 'digits.sh': FIXED, ...files }), name, script);
  const { json, exit, stderr } = await run(...loopArgs(1), '--builder', 'builtin', '--attacker', name, ...flags);
  const results = json.turns.filter(({ role }: any) => role === 'attack').map(({ result }: any) => result);
  return { ...json, exit, stderr, results, requests };
}

describe.each(NAMES)('%s', (name) => {
  test('is blocked with the fix by a 401, and asks for the model that the config names', async () => {
    const config = `agents: { ${name}: { model: ${name === 'opencode' ? 'm/' : ''}chosen } }`;
    const run = await attackBy(name, () => ({ status: 401 }), [], { 'proofhouse.yaml': config });
    expect(run, run.reason).toMatchObject({ exit: 3, outcome: 'blocked', results: ['blocked'], rounds: [] });
    expect(run.nextAction).toContain(LOGIN[name]);
    expect(run.requests.find(({ role }: Asked) => role).model).toBe('chosen');
  });

  test('waits out a 429 and a 500, and spends no round', async () => {
    const run = await attackBy(name, ({ turn, step }) => {
      if (turn < 2) return { status: turn === 0 ? 429 : 500 };
      return step === 0 ? { tool: 'submit', args: { attacks: [SMOKE] } } : { text: 'Done.' };
    });
    expect(run, run.stderr).toMatchObject({ outcome: 'clean', results: ['wait', 'wait', 'reply'] });
    expect(run.stderr).toMatch(/rate limit \(429\)[^]*failed \(500\)/);
  });

  test('has not attacked if it answers only in prose, and its words are taken for no fault', async () => {
    const text = `Error 429: rate limit. Invalid API key. My reply: ${JSON.stringify({ attacks: [SMOKE] })}`;
    const run = await attackBy(name, () => ({ text }));
    expect(run).toMatchObject({ exit: 3, outcome: 'blocked', results: ['failed', 'failed'], rounds: [] });
    expect(run.reason).toContain('prose is no reply');
  });

  test('finds the installed skill, and leaves no process after Ctrl-C', async () => {
    const repo = digitsRepo({ '.gitignore': 'lock\n' });
    await repo.run('init', '--skill');
    const shell = `/usr/bin/flock lock sh -c 'trap "" INT TERM HUP; touch started; sleep 600'`;
    const { run, requests } = withRealAgent(repo, name, () => ({ shell }));
    const { exit } = await run.until(() => repo.has('started'), ...loopArgs(), '--builder', name);
    expect(exit).toBe(3);
    expect(execFileSync('flock', ['-n', repo.path('lock'), 'echo', 'free'], { encoding: 'utf8' })).toBe('free\n');
    expect(requests.find(({ role }) => role)!.body).toContain('attack-loop');
  });
});

// A request costs $0.00375, and the turn would make six.
test.each([
  ['claude', 'within its turn', 3],
  ['opencode', 'only after its turn', 6],
] as const)('%s is stopped by --max-usd %s', async (name, _when, paidFor) => {
  const dawdles = ({ step }: Asked) => (step < 5 ? { shell: `echo ${step}` } : { text: 'Done.' });
  const run = await attackBy(name, dawdles, ['--max-usd', '0.01']);
  expect(run, run.reason).toMatchObject({ exit: 1, outcome: 'limit-reached', results: ['failed'] });
  expect(run.usage.usd).toBeCloseTo(paidFor * 0.00375, 5);
  expect(run.notes.join().includes('--max-usd cannot stop')).toBe(name === 'opencode');
});
