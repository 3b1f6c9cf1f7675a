// `report`, where the latest run is a review.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { attacking, judging, probes, programs, runLoop } from '../support/loop.ts';
import { makeRepo } from '../support/repo.ts';

function brokenBranch() {
  const repo = makeRepo({ 'half.sh': programs.correct });
  repo.write({ 'half.sh': programs.buggy });
  return repo;
}

async function report(repo, ...args) {
  const { exit, json, stderr } = await repo.run('report', ...args, '--json');
  expect(exit, stderr).toBe(0);
  return { ...json, page: readFileSync(json.html, 'utf8'), comment: readFileSync(json.markdown, 'utf8') };
}

test('the latest run is told, be it a loop or a review, and only for as long as it is true', async () => {
  const repo = brokenBranch();
  const loop = await runLoop(repo, { attacker: attacking(probes.smoke) });
  const attacker = attacking(probes.smoke, probes.words).replace('cmd:', 'cmd:NAME=agent-canary ');
  const { run } = (await repo.run('review', '--attacker', attacker, '--judge', judging('fix'), '--json')).json;
  const told = await report(repo);
  expect(told).toMatchObject({ run, verdict: 'fail', level: 'recorded', warnings: [] });
  for (const text of [told.page, told.comment]) {
    expect(text).toMatch(
      /1 file changed since main.*2 probes.*A word is accepted.*introduced.*Before.*After.*It halves 8/s,
    );
    expect(text).not.toContain('agent-canary');
    for (const folder of [repo.home, repo.root]) expect(text).not.toContain(folder);
  }
  expect((await repo.run('report')).stdout).toContain('fail (level: recorded)');
  const named = await report(repo, loop.run);
  expect([named.outcome, named.verdict]).toEqual(['clean', undefined]);

  repo.write({ 'half.sh': programs.refusesWords });
  expect((await report(repo)).warnings).toEqual([expect.stringContaining('files have changed')]);

  const journal = join(repo.home, 'runs', run, 'journal.jsonl');
  const lines = readFileSync(journal, 'utf8').split(/(?<=\n)/);
  writeFileSync(journal, lines.join('').replaceAll('A word is accepted', 'All is well'));
  expect(await report(repo)).toMatchObject({ verdict: 'fail', level: 'unsigned' });
  // As a kill leaves it: before any check has run, and before its last step.
  for (const kept of [1, lines.length - 1]) {
    writeFileSync(journal, lines.slice(0, kept).join(''));
    const cut = await report(repo);
    expect([cut.outcome, cut.verdict, cut.level]).toEqual(['interrupted', undefined, 'unsigned']);
    expect(cut.comment).toContain('`proofhouse review`');
  }
});

test('a review that waits has no verdict', async () => {
  const repo = brokenBranch();
  await repo.run('review', '--agent', 'handoff');
  const told = await report(repo);
  expect([told.outcome, told.verdict, told.level]).toEqual(['waiting', undefined, 'unsigned']);
  expect(told.comment).toContain('waits for its attack turn');
  expect(told.comment).not.toContain('The judge');
});
