// What a run shows of an agent's work, and how it bounds it.
import { expect, test } from 'vitest';
import { shellWord } from '../../src/core/text.ts';
import { BUGGY, digitsRepo, EMPTY, FIXED, loopArgs, SMOKE, writes } from '../support/digits.ts';
import { result, submits, withFakeClaude } from '../support/fake-claude.ts';

const costs = (usd: number) => result({ total_cost_usd: usd, usage: { input_tokens: 1200, output_tokens: 30 } });
const BUILD = [{ shell: writes(FIXED) }, submits({ summary: 'Built' }), costs(0.25)];
const ATTACK = [submits({ attacks: [SMOKE] }), costs(0.5)];

test('each turn is told what money is left, and none starts once it is spent', async () => {
  const attack = [submits({ attacks: [SMOKE, EMPTY] }), costs(0.75)];
  const { run, turns } = withFakeClaude(digitsRepo({ 'digits.sh': BUGGY }), BUILD.slice(1), attack);
  const { json, exit } = await run(...loopArgs(), '--agent', 'claude', '--max-usd', '1');
  expect({ exit, ...json }).toMatchObject({ exit: 1, outcome: 'limit-reached', usage: { usd: 1 } });
  expect(turns.map(({ argv }) => argv[argv.indexOf('--max-budget-usd') + 1])).toEqual(['1', '0.75']);
});

test('--max-minutes ends an agent in the middle of its turn', async () => {
  const { run } = withFakeClaude(digitsRepo(), [{ hang: true }]);
  const { json } = await run(...loopArgs(), '--agent', 'claude', '--max-minutes', '0.05');
  expect(json).toMatchObject({ outcome: 'limit-reached', rounds: [] });
});

test('piped, progress is plain lines, and the report gives the cost of each turn or says that there is none', async () => {
  const { run } = withFakeClaude(digitsRepo(), BUILD);
  const attacker = `cmd:printf %s ${shellWord(JSON.stringify({ attacks: [SMOKE] }))} > "$PROOFHOUSE_REPLY"`;
  const { stdout, stderr } = await run(
    ...loopArgs().slice(0, -1),
    '--verbose',
    '--builder',
    'claude',
    '--attacker',
    attacker,
  );
  expect(stderr).toMatch(/^Round 1\/3: build, by claude$/m);
  expect(['\r', '\u001b'].filter((control) => stderr.includes(control))).toEqual([]);
  expect(stdout).toMatch(/build \(claude\).*1,200 tokens in, 30 out, \$0\.2500\n.*attack.*no cost reported/);
});

test('on a terminal, one line says who works, for how long, at what cost and on what', async () => {
  const content = [{ name: 'Bash', input: { command: 'make fuzz' } }];
  const works = [{ emit: { type: 'assistant', message: { id: 'm', content } } }, { shell: 'sleep 2' }];
  const { run } = withFakeClaude(digitsRepo(), BUILD, [...works, ...ATTACK]);
  const { stdout, exit } = await run.onTerminal(...loopArgs(), '--agent', 'claude');
  expect(exit).toBe(0);
  expect(stdout).toMatch(/\[2KRound 1\/3: attack, by claude · 0:\d\d · \$0\.25 · make fuzz\r/);
});
