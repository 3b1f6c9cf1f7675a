import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { MAX_MARKDOWN_BYTES, reportMarkdown } from '../../src/report/page/markdown.ts';
import { forPublishing } from '../../src/report/page/publish.ts';
import {
  attacking,
  bytesOf,
  halfProject,
  judging,
  loopArguments,
  probes,
  programs,
  repairing,
  runLoop,
} from '../support/loop.ts';
import { makeRepo, scratchDir } from '../support/repo.ts';

// The scripted builder builds nothing, and the stop check holds without it.
const IDLE_BUILD = ['The build changed nothing.', expect.stringContaining('held from the start')];

async function report(repo, ...args) {
  const { exit, json, stderr } = await repo.run('report', ...args, '--json');
  expect(exit, stderr).toBe(0);
  return { ...json, stderr, page: readFileSync(json.html, 'utf8'), comment: readFileSync(json.markdown, 'utf8') };
}

test('a finished run is told in full, and only for as long as it is true', async () => {
  const repo = halfProject();
  const attacker = attacking(probes.smoke, probes.words).replace('cmd:', 'cmd:KEY=secret-canary ');
  const run = await runLoop(repo, { attacker, builder: repairing(programs.correct) });
  const before = bytesOf(repo.root);
  const told = await report(repo);
  expect(bytesOf(repo.root)).toEqual(before);
  expect(told).toMatchObject({ run: run.run, outcome: 'clean', level: 'recorded', warnings: IDLE_BUILD });
  const order = /clean.*recorded.*Round 1.*EXP-001.*Expected.*Observed.*\+case \$1 in.*Round 2.*Ledger.*1 closed/s;
  for (const text of [told.page.slice(told.page.indexOf('<body>')), told.comment]) {
    expect(text).toMatch(order);
    expect(text).not.toContain('secret-canary');
    expect(text).not.toContain(repo.home);
  }

  repo.write({ 'half.sh': programs.buggy });
  const later = await report(repo, run.run);
  expect(later.warnings).toEqual([
    ...IDLE_BUILD,
    expect.stringContaining('files have changed'),
    'Not closed now: EXP-001.',
  ]);
  expect(later.page).toContain('class="verdict unsure"');
  expect((await report(repo, '--no-replay')).comment).toContain('| EXP-001 | not replayed |');

  const journal = join(repo.home, 'runs', run.run, 'journal.jsonl');
  writeFileSync(journal, readFileSync(journal, 'utf8').replace('Halve numbers', 'Cure everything'));
  expect((await report(repo, '--no-replay')).comment).toMatch(/^## proofhouse: clean \(level: unsigned\)/);

  // However much a run has to say, the comment fits and still opens with its verdict.
  const long = '語'.repeat(5000);
  const [finding] = run.rounds[0].findings;
  const findings = Array(50).fill({ ...finding, title: long, observed: long });
  const rounds = Array(60).fill({ ...run.rounds[0], findings });
  const comment = reportMarkdown({ project: 'p', madeAt: '', run: { ...run, rounds }, records: [], problems: [] });
  expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(MAX_MARKDOWN_BYTES);
  expect(comment).toMatch(/^## proofhouse: clean.*and 47 more findings.*Shortened to fit/s);
  expect(comment.split('<details>').length).toBe(comment.split('</details>').length);
});

test("a clean run's own warnings stand beside its verdict", async () => {
  const repo = halfProject();
  await runLoop(repo, { attacker: attacking(probes.smoke, probes.words), judge: judging('record') });
  expect(await report(repo)).toMatchObject({
    outcome: 'clean',
    warnings: [...IDLE_BUILD, expect.stringContaining('reproduced, and then dismissed: F1')],
    page: expect.stringContaining('class="verdict unsure"'),
  });
});

test('a run that waits, runs or was killed has no verdict', async () => {
  const waiting = halfProject();
  await runLoop(waiting, { builder: 'handoff' });
  expect(await report(waiting)).toMatchObject({
    outcome: 'waiting',
    level: 'unsigned',
    comment: expect.stringContaining('waits for its build turn'),
  });

  const repo = halfProject();
  const { child, seen, done } = repo.start(...loopArguments({ builder: 'cmd:sleep 200' }));
  try {
    await vi.waitFor(() => expect(seen.stderr).toContain('build, by'), 60_000);
    expect((await report(repo)).outcome).toBe('running');
  } finally {
    child.kill('SIGKILL');
    await done;
  }
  expect(await report(repo)).toMatchObject({ outcome: 'interrupted', comment: expect.stringContaining('--resume') });
});

test('with no run it tells the ledger, and names a corrupt record without hiding the others', async () => {
  const repo = makeRepo({
    'half.sh': programs.buggy,
    'probe.json': JSON.stringify({ ...probes.words, rule: { id: 'loud', text: 'Words are refused' } }),
  });
  expect((await repo.run('report', '--json')).json.error.code).toBe('no-run');
  await repo.run('probe', 'probe.json', '--record');
  repo.write({ 'exploits/EXP-002.json': '{' });
  const dir = scratchDir();
  const told = await report(repo, '--out', dir, '--markdown', 'pr.md');
  expect(told).toMatchObject({ html: join(dir, 'report.html'), markdown: repo.path('pr.md') });
  expect(told.warnings).toEqual([expect.stringContaining('EXP-002.json is corrupt')]);
  expect(told.comment).toMatch(/\| EXP-001 \| open \|.*as it was found.*sh half.sh abc/s);
  expect(told.stderr).toContain('pr.md is in the repository');

  for (const args of [['no-such-run'], ['--html', dir], ['--out', 'half.sh'], ['--html', 'a', '--markdown', 'a']]) {
    expect((await repo.run('report', ...args)).exit).toBe(2);
  }
});

test('gauges are shown as their receipts stand, with whatever was rejected', async () => {
  const repo = makeRepo({
    'half.sh': programs.correct,
    'probes/smoke.json': JSON.stringify({ ...probes.smoke, rule: { id: 'halves', text: 'It halves' } }),
    'proofhouse.yaml': 'gauges: { halving: { probes: [probes/*], target: 1, control: { without: [half.sh] } } }',
  });
  expect((await report(repo)).comment).toContain('| halving | unmeasured | 0 of 1. No receipt');
  await repo.run('measure');
  expect(await report(repo)).toMatchObject({
    warnings: [],
    comment: expect.stringMatching(/Gauges: pass \(level: recorded\).*\| halving \| pass \| 1 of 1 \|/s),
    page: expect.stringContaining('<progress class="good" value="1" max="1">'),
  });
  repo.write({ 'evidence/typed.json': '{"pass": true}' });
  expect(await report(repo)).toMatchObject({
    warnings: ['The gauges do not pass.'],
    comment: expect.stringContaining('**Rejected:** evidence/typed.json'),
  });
});

test.each([
  ['at f (/home/é x/p/a.js:1:2)', 'at f (./a.js:1:2)'],
  ['at file:///home/%C3%A9%20x/p/a.js', 'at ./a.js'],
  ['/home/é x/p2 and /home/é x.', '~/p2 and ~.'],
  ['/mnt/home/é x/p, /home/é xy, GET /app', '/mnt/home/é x/p, /home/é xy, GET /app'],
])('a report shows %j as %j', (text, shown) => {
  const places = { '/home/é x': '~', '/home/é x/p': '.', '/app': 'RUNS' };
  expect(forPublishing({ observed: text, diff: text }, places)).toEqual({ observed: shown, diff: text });
});
