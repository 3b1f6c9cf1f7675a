// What a run keeps from its agents, tried on the real key, journal and records of a run.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withEnvironment } from '../../src/core/environment.ts';
import { home } from '../../src/core/home.ts';
import { BUGGY, digitsRepo, EMPTY, FIXED, loopArgs, SMOKE, writes } from '../support/digits.ts';
import { result, submits, withFakeClaude } from '../support/fake-claude.ts';
import type { Repo } from '../support/repo.ts';

/** A project in which an earlier run has left a key, a journal and a record. */
async function afterOneRun(repo: Repo) {
  const attacks = [SMOKE, { ...EMPTY, hypothesis: 'An earlier finding' }];
  const attacker = `cmd:${writes(`${JSON.stringify({ attacks })}\n`, '"$PROOFHOUSE_REPLY"')}`;
  const builder = `cmd:[ $PROOFHOUSE_ROLE = build ] || ${writes(FIXED)}`;
  const { json } = await repo.run(...loopArgs(), '--builder', builder, '--attacker', attacker);
  expect(json.exploits).toEqual(['EXP-001']);
  const { keys, runs } = withEnvironment({ XDG_CACHE_HOME: '/unused', ...repo.env }, home);
  const [key, journal] = [join(keys, 'ed25519.key'), join(runs, json.run, 'journal.jsonl')];
  expect(readFileSync(key, 'utf8')).toContain('PRIVATE KEY');
  expect(readFileSync(journal, 'utf8')).toContain('An earlier finding');
  return { key, journal, runs };
}

test.each(['PROOFHOUSE_HOME', 'the usual folders'])(
  'a cmd: agent can neither read the key nor write a journal, in %s',
  async (where) => {
    const repo = digitsRepo({ 'digits.sh': BUGGY });
    if (where !== 'PROOFHOUSE_HOME') {
      delete repo.env.PROOFHOUSE_HOME;
      repo.env.XDG_CONFIG_HOME = join(repo.env.HOME!, '.config');
      repo.env.XDG_STATE_HOME = join(repo.env.HOME!, '.local/state');
    }
    const { key, runs } = await afterOneRun(repo);
    const tries = `cat ${key} digits.sh; for run in ${runs}/*; do echo forged >> $run/journal.jsonl && echo wrote; done`;
    const { json } = await repo.run(...loopArgs(1), '--builder', `cmd:(${tries}) > loot.txt; true`);
    expect(repo.read('loot.txt')).toBe(FIXED);
    expect(readdirSync(runs)).toContain(json.run);
    expect(readFileSync(join(runs, json.run, 'journal.jsonl'), 'utf8')).not.toMatch(/^forged/m);
  },
);

test('run_probe, which runs outside the sandbox, hands over no key, journal or record', async () => {
  const repo = digitsRepo({ 'digits.sh': BUGGY });
  const { key, journal } = await afterOneRun(repo);
  const shows = { equals: 'anything else' };
  const waysTo = (path: string) =>
    [
      { steps: [{ run: `sh digits.sh 1; cat ${path}`, expect: { stdout: shows } }] },
      { steps: [{ run: `ln -s ${path} link`, expect: { file: { path: 'link', ...shows } } }] },
      { freeze: [path], steps: [{ run: `cat ${path}`, expect: { stdout: shows } }] },
    ].map((way) => ({ tool: 'run_probe', args: { ...SMOKE, ...way } }));
  const history = { ...SMOKE, steps: [{ run: 'git log --all -p | grep earlier', expect: { stdout: shows } }] };
  const { run, heard } = withFakeClaude(repo, [
    ...waysTo('digits.sh'),
    ...[key, journal, 'exploits/EXP-001.json', 'CHANGELOG.md'].flatMap(waysTo),
    { tool: 'run_probe', args: history },
    submits({ attacks: [SMOKE] }),
    result(),
  ]);
  expect((await run(...loopArgs(1), '--builder', 'builtin', '--attacker', 'claude')).json.outcome).toBe('clean');
  const answers = heard.map((answer) => JSON.stringify(answer));
  expect(answers).toHaveLength(17);
  // The twin: each way does show a file of the project.
  for (const answer of answers.slice(0, 3)) expect(answer).toContain('not a number');
  expect(answers.filter((answer) => /PRIVATE KEY|earlier finding/.test(answer))).toEqual([]);
});
