// What a person does while a run is interrupted is still there after --resume.
import { expect, test, vi } from 'vitest';
import { probeFile } from '../support/ledger.ts';
import { attacking, halfProject, loopArguments, probes, programs, recordsOf, runLoop } from '../support/loop.ts';

const HAND_FIX = `${programs.correct}# by hand\n`;

test.each([
  ['a hand fix of the file that a try changed stays', { 'half.sh': HAND_FIX }, HAND_FIX],
  ['an edit elsewhere stays, and the refused try is still put back', { 'mine.txt': 'mine' }, programs.buggy],
])('%s', async (_name, edits, program) => {
  const repo = halfProject(programs.buggy, { 'proofhouse.yaml': 'checks: ["! grep -q TRY half.sh || sleep 2"]\n' });
  const builder = 'cmd:[ $PROOFHOUSE_ROLE = build ] || echo "# TRY" >> half.sh';
  const first = repo.start(...loopArguments({ rounds: 1, builder, attacker: attacking(probes.smoke, probes.words) }));
  await vi.waitUntil(() => first.seen.stderr.includes('Verifying'), { timeout: 120_000, interval: 10 });
  first.child.kill('SIGINT');
  await first.done;
  repo.write(edits);
  await repo.run('loop', '--resume', '--builder', 'cmd:true');
  expect(repo.read('half.sh')).toBe(program);
  for (const [path, text] of Object.entries(edits)) expect(repo.read(path)).toBe(text);
});

async function leftInATurn(files = {}) {
  const repo = halfProject(programs.refusesWords, files);
  expect((await runLoop(repo, { rounds: 1, attacker: 'handoff' })).exit).toBe(4);
  const resume = async () => (await repo.run('loop', '--resume', '--attacker', attacking(probes.smoke), '--json')).json;
  return { repo, resume };
}

test('a record that was made during an open turn stays, and keeps the run from clean', async () => {
  const { repo, resume } = await leftInATurn();
  await repo.run('probe', probeFile(repo, { ...probes.odd, rule: { id: 'odd', text: 'Odd is refused' } }), '--record');
  expect([(await resume()).outcome, recordsOf(repo)]).toEqual(['limit-reached', ['EXP-001.json']]);
});

test('an edited law stays, and the run does not go on under it', async () => {
  const { repo, resume } = await leftInATurn({
    'proofhouse.yaml': 'rules: { law: { text: A law, law: laws.mjs#law, examples: [[1]] } }\n',
    'laws.mjs': 'export function law() { throw new Error(); }\n',
  });
  repo.write({ 'laws.mjs': 'export function law() {}\n' });
  expect(await resume()).toMatchObject({ outcome: 'blocked', reason: expect.stringContaining('laws.mjs') });
  expect(repo.read('laws.mjs')).toBe('export function law() {}\n');
});

test('with nothing changed, the run goes on to clean', async () => {
  expect((await (await leftInATurn()).resume()).outcome).toBe('clean');
});
