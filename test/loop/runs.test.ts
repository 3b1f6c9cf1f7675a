import { existsSync, mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { testEdits } from '../../src/loop/changes.ts';
import { attacking, halfProject, loopArguments, probes, programs, runLoop } from '../support/loop.ts';

test('a second loop in the same tree is refused, until the first is gone', async () => {
  const repo = halfProject(programs.correct);
  const first = repo.start(...loopArguments({ builder: 'cmd:touch started; sleep 600' }));
  await vi.waitUntil(() => repo.has('started'), { timeout: 60_000 });
  expect(await runLoop(repo, {})).toMatchObject({ exit: 2, error: { code: 'loop-running' } });
  first.child.kill('SIGKILL');
  await first.done;
  expect((await runLoop(repo, { attacker: attacking(probes.smoke) })).outcome).toBe('clean');

  const [killed] = readdirSync(join(repo.home, 'runs')).toSorted();
  expect((await repo.run('loop', '--resume', killed!, '--json')).json.error.code).toBe('run-overtaken');
});

test("a new loop prunes old runs, and keeps other projects' recent ones", async () => {
  const repo = halfProject(programs.correct);
  const plant = (run: string, root: string, daysOld: number) => {
    const journal = join(repo.home, 'runs', run, 'journal.jsonl');
    mkdirSync(join(journal, '..'), { recursive: true });
    writeFileSync(journal, `${JSON.stringify({ start: { root, run } })}\n`);
    utimesSync(journal, new Date(), new Date(Date.now() - daysOld * 86_400_000));
  };
  for (let run = 10; run < 35; run++) plant(`000${run}`, repo.root, 1);
  plant('old', '/elsewhere', 31);
  plant('recent', '/elsewhere', 29);
  await runLoop(repo, { attacker: attacking(probes.smoke) });
  const left = ['00015', '00016', 'old', 'recent'].filter((run) => existsSync(join(repo.home, 'runs', run)));
  expect(left).toEqual(['00016', 'recent']);
});

test.each([
  ['test/a.js', '-old\n+new', true],
  ['test/a.js', 'new file mode 100644\n--- /dev/null\n+new', false],
  ['src/a.test.ts', '-old', true],
  ['src/latest.ts', '-old', false],
  ['conftest.py', 'new file mode 100644\n+skip', true],
  ['Makefile', '-old', true],
  ['package.json', '+    "test": "true"', true],
  ['package.json', '+    "json5": "2.2.3"', false],
])('a change to %s (%j) is listed as an edit to tests: %s', (path, body, listed) => {
  expect(testEdits([path], `diff --git a/${path} b/${path}\n${body}\n`)).toEqual(listed ? [path] : []);
});
