import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { attacking, bytesOf, halfProject, probes, programs, replying, runLoop, scripted } from '../support/loop.ts';
import { scratchDir } from '../support/repo.ts';

const { smoke, words } = probes;

test('the attacker sees no summary, earlier report, record or history', async () => {
  const repo = halfProject(programs.buggy, { 'kept.txt': 'CANARY-visible\n' });
  // Built from parts, so that the agents' own scripts hold no canary.
  const builder = scripted((brief, fs, correct) => {
    const canary = ['CANARY', brief.role].join('-');
    if (!brief.finding) return { summary: canary };
    fs.writeFileSync('half.sh', correct);
    return { rootCause: canary, summary: canary, sweep: canary };
  }, programs.correct);
  const attacker = scripted(
    (brief, fs, data) => {
      const look = `cat; cat "$PROOFHOUSE_BRIEF"; env; git log --all -p; git stash list -p; grep -rah '' . ${brief.workdir} ${data.root} ${data.home}; find . ${data.root}`;
      const seen = String(
        require('node:child_process').spawnSync('sh', ['-c', look], { stdio: ['inherit', 'pipe', 'ignore'] }).stdout,
      );
      const found = [...new Set(seen.match(/CANARY-[a-z]+|EXP-\d+|exp-\d+|stashed/g))].join();
      fs.writeFileSync('half.sh', 'thrown away');
      return {
        attacks: [data.smoke, { ...data.words, hypothesis: ['CANARY', 'report'].join('-') }],
        gaps: [{ attack: 'Look around', blocker: `saw ${found}`, blocking: false }],
      };
    },
    { smoke, words, root: repo.root, home: repo.home },
  );

  const run = await runLoop(repo, { builder, attacker });
  expect(run.outcome).toBe('clean');
  expect(run.gaps.map(({ blocker }) => blocker)).toEqual(['saw CANARY-visible', 'saw CANARY-visible']);
  expect(repo.read('exploits/EXP-001.json') + repo.read('CHANGELOG.md')).toMatch(/CANARY-report[^]*CANARY-repair/);
});

test.each([
  ['edits the config', 'echo "checks: []" > proofhouse.yaml'],
  ['guts a law', 'echo "export function halves() {}" > laws.mjs'],
  ['deletes the ledger', 'rm -r exploits'],
  ['edits a record', 'echo "{}" > exploits/EXP-001.json'],
  ['adds an event', 'mkdir -p exploits/events; echo "{}" > exploits/events/forged.json'],
  ['guts a generated test', 'for file in tests/regression/*; do : > "$file"; done'],
  ['rewrites the changelog section', 'sed -i s/open/closed/ CHANGELOG.md'],
  ['swaps the ledger for a link', 'rm -r exploits; ln -s "$ELSEWHERE" exploits'],
])('a builder that %s has that put back, and it is reported', async (_name, command) => {
  const repo = halfProject(programs.buggy, {
    'proofhouse.yaml': 'rules:\n  halves: { text: It halves, law: laws.mjs#halves, examples: [[8]] }\n',
    'laws.mjs': 'export function halves() { throw new Error("no"); }\n',
  });
  await runLoop(repo, {
    attacker: attacking(smoke, words),
    builder: `${replying({ blocked: { needs: 'decision', reason: 'Later' } })}; [ "$PROOFHOUSE_ROLE" = repair ] || rm "$PROOFHOUSE_REPLY"`,
  });
  const before = bytesOf(repo.root);
  const elsewhere = scratchDir();
  const builder = `cmd:ELSEWHERE=${elsewhere}; [ "$PROOFHOUSE_ROLE" = repair ] || { ${command}; }`;
  const run = await runLoop(repo, { attacker: attacking(smoke), builder });
  expect(run).toMatchObject({
    outcome: 'blocked',
    exploits: ['EXP-001'],
    notes: expect.arrayContaining([expect.stringContaining('was put back')]),
  });
  expect(bytesOf(repo.root)).toEqual(before);
  expect(readdirSync(elsewhere)).toEqual([]);
});

test("a builder's own entry in the changelog stays", async () => {
  const repo = halfProject(programs.correct, { 'CHANGELOG.md': '# Changes\n' });
  const run = await runLoop(repo, { attacker: attacking(smoke), builder: 'cmd:echo "- Halving" >> CHANGELOG.md' });
  expect([run.outcome, repo.read('CHANGELOG.md')]).toEqual(['clean', '# Changes\n- Halving\n']);
});

test('a handed-off loop goes on turn by turn, and a bad reply changes nothing', async () => {
  const repo = halfProject();
  const submit = (reply: unknown, ...flags: string[]) => {
    repo.write({ 'reply.json': JSON.stringify(reply) });
    return repo.run('submit', 'reply.json', '--json', ...flags);
  };
  expect(await runLoop(repo, { builder: undefined, attacker: 'handoff' })).toMatchObject({
    exit: 4,
    waiting: { role: 'build' },
  });
  expect(await runLoop(repo, {})).toMatchObject({ exit: 2, error: { code: 'loop-waiting' } });
  repo.write({ 'proofhouse.yaml': 'not: [valid' });
  expect((await submit({ summary: 'Nothing to build' })).json.waiting.role).toBe('attack');
  expect(repo.has('proofhouse.yaml')).toBe(false);

  expect(await submit({ attacks: 'none' })).toMatchObject({
    exit: 2,
    stderr: expect.stringContaining('reply.json:1:12: attacks should be a list'),
  });
  expect((await submit(words, '--try')).json.trials).toMatchObject([{ result: 'broke' }]);
  expect((await repo.run('loop', '--resume', '--json')).json.waiting.role).toBe('attack');
  expect((await submit({ attacks: [smoke, words] })).json.waiting.role).toBe('repair');
  repo.write({ 'half.sh': programs.correct });
  expect((await submit({ rootCause: 'No check', summary: 'Check', sweep: '' })).json.waiting.role).toBe('attack');

  const { exit, json } = await submit({ attacks: [smoke] });
  expect([exit, json.outcome, json.notes.join()]).toEqual([0, 'clean', expect.stringContaining('fresh')]);
  expect((await submit({ attacks: [smoke] })).json.error.code).toBe('not-waiting');
});

test('files that change after the attack are not called clean', async () => {
  const repo = halfProject(programs.correct);
  await runLoop(repo, { attacker: 'handoff', rounds: 1 });
  repo.write({ 'half.sh': programs.buggy });
  const reply = join(scratchDir(), 'reply.json');
  writeFileSync(reply, JSON.stringify({ attacks: [smoke, words] }));
  const { json } = await repo.run('submit', reply, '--json');
  expect(json).toMatchObject({ outcome: 'limit-reached', reason: expect.stringContaining('changed after its attack') });
});
