// `review` from end to end, on a branch of a small project with no config.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { attacking, bytesOf, recordsOf, replying, scripted } from '../support/loop.ts';
import { makeRepo, scratchDir } from '../support/repo.ts';

const HALF = 'echo $(( $1 / 2 ))\n';
const WRONG_FOR_ZERO = `[ $1 = 0 ] && echo none || ${HALF}`;
const TAP = 'echo 1..1; [ "$(sh half.sh 8)" = 4 ] && echo "ok 1 - halves" || { echo "not ok 1 - halves"; exit 1; }\n';

function branch(change: Record<string, string | null>, base: Record<string, string> = {}) {
  const repo = makeRepo({
    'package.json': '{"scripts":{"test":"sh test/run.sh"}}',
    'test/run.sh': TAP,
    'half.sh': HALF,
    ...base,
  });
  repo.git('checkout', '-qb', 'work');
  repo.write(change);
  repo.commit('Tidy the halving');
  return repo;
}

const probe = (hypothesis: string, input: string, output: string) => ({
  hypothesis,
  rule: 'work',
  finding: { path: 'half.sh:1' },
  steps: [{ run: `sh half.sh ${input}`, expect: { stdout: `${output}\n` } }],
});
const [ZERO, ODD] = [probe('Zero is not halved', '0', '0'), probe('Odd numbers are rounded', '7', '3.5')];

test('it judges the branch from where it left main, and writes nothing to the project', async () => {
  const repo = branch({ 'half.sh': `# Halves.\n${HALF}` });
  repo.git('checkout', '-q', 'main');
  repo.write({ 'later.txt': 'Only main has this' });
  repo.commit();
  repo.git('checkout', '-q', 'work');
  const before = bytesOf(repo.root);
  const { json, exit } = await repo.run('review', '--json');
  expect([exit, json]).toMatchObject([
    0,
    { verdict: 'pass', work: 'Tidy the halving', findings: [], examined: { files: 1, tests: { base: 1, change: 1 } } },
  ]);
  expect(bytesOf(repo.root)).toEqual(before);
});

test('an uncommitted change that breaks a test fails, with a file for CI, until its digest is accepted', async () => {
  const repo = branch({});
  expect((await repo.run('review')).exit).toBe(3);
  repo.write({ 'half.sh': 'echo 5\n' });
  const sarif = join(scratchDir(), 'review.sarif');
  const { json, exit } = await repo.run('review', '--json', '--sarif', sarif);
  expect([exit, json.findings]).toMatchObject([1, [{ kind: 'broken-test', level: 'defect' }]]);
  expect(JSON.parse(readFileSync(sarif, 'utf8')).runs[0].results).toMatchObject([
    { ruleId: 'broken-test', level: 'error' },
  ]);
  const accepted = await repo.run('review', '--json', '--trust-changes', json.changes.digest);
  expect(accepted.json.findings).toMatchObject([{ id: json.findings[0].id, level: 'note' }]);
});

test('several attackers each get the built base, and only what the change broke fails it', async () => {
  const repo = branch({ 'half.sh': WRONG_FOR_ZERO }, { 'proofhouse.yaml': 'build: cp half.sh built.sh\n' });
  const curious = scripted((brief, fs, attack) => {
    const built = [brief.base, brief.workdir].map((dir) => fs.readFileSync(`${dir}/built.sh`, 'utf8'));
    return {
      attacks: [attack],
      gaps: [{ attack: brief.changed.join(), blocker: built.join('').trim(), blocking: false }],
    };
  }, ZERO);
  const { json } = await repo.run('review', '--json', '--attacker', curious, '--attacker', attacking(ODD), '--record');
  expect(json.gaps).toMatchObject([{ attack: 'half.sh', blocker: (HALF + WRONG_FOR_ZERO).trim() }]);
  expect(json.findings).toMatchObject([
    { level: 'defect', origin: 'introduced', file: 'half.sh', line: 1, exploit: 'EXP-001' },
    { level: 'note', origin: 'preexisting' },
  ]);
  expect(recordsOf(repo)).toEqual(['EXP-001.json']);

  // Once it is repaired and merged, the record guards every later review.
  repo.write({ 'half.sh': HALF });
  repo.git('branch', '-f', 'main', repo.commit());
  const kindsAfter = async (files: Record<string, string | null>) => {
    repo.write(files);
    return (await repo.run('review', '--json')).json.findings.map(({ kind, level }) => `${level} ${kind}`);
  };
  expect(await kindsAfter({ 'half.sh': WRONG_FOR_ZERO })).toEqual(['defect exploit-open']);
  expect(await kindsAfter({ 'exploits/EXP-001.json': null })).toEqual(['defect exploit-open']);
});

test('a review is handed off beside a loop that waits, and its judge is told the origin', async () => {
  const repo = branch({ 'half.sh': WRONG_FOR_ZERO });
  const loop = await repo.run('loop', 'More', '--rounds', '1', '--stop', 'Done', '--stop-check', 'true', '--json');
  const answer = async (turn: any, reply: object) => {
    const file = join(turn.waiting.prompt, '../reply.json');
    writeFileSync(file, JSON.stringify(reply));
    return (await repo.run('submit', file, '--json')).json;
  };
  const judging = await answer((await repo.run('review', '--agent', 'handoff', '--json')).json, { attacks: [ODD] });
  expect(readFileSync(judging.waiting.prompt, 'utf8')).toContain('"origin": "preexisting"');
  const done = await answer(judging, {
    decisions: [{ finding: 'F1', restated: '', decision: 'fix', severity: 'low', reason: 'Promised' }],
  });
  expect(done).toMatchObject({ verdict: 'fail', findings: [{ level: 'defect', severity: 'low' }] });
  expect((await repo.run('probe', done.findings[0].reproduce.split(' ').at(-1))).exit).toBe(1);
  expect((await repo.run('loop', '--resume', '--json')).json).toEqual(loop.json);
});

test("policy is the base's, and a secret that a program prints is in no report", async () => {
  const config = 'env: { DB_PASSWORD: correct-horse-9 }\n';
  const repo = branch(
    {
      'half.sh': `echo $DB_PASSWORD >&2; ${WRONG_FOR_ZERO}`,
      'proofhouse.yaml': `${config}review: { ignore: [half.sh] }\n`,
    },
    { 'proofhouse.yaml': config },
  );
  const { json, stdout } = await repo.run('review', '--json', '--attacker', replying(ZERO));
  expect(json).toMatchObject({ verdict: 'fail', changes: { files: ['proofhouse.yaml'], trusted: false } });
  expect(json.findings[0].after).toContain('[secret]');
  expect(stdout).not.toContain('correct-horse-9');
});

test('a break that the change brought in is not dismissed for citing a rule of its own', async () => {
  const rule = { id: 'mine', text: 'Halves are exact' };
  const { json } = await branch({ 'half.sh': WRONG_FOR_ZERO }).run(
    'review',
    '--json',
    '--attacker',
    attacking({ ...ZERO, rule }, { ...ODD, rule }),
  );
  expect(json.findings).toMatchObject([{ level: 'question', origin: 'introduced' }, { level: 'note' }]);
});
