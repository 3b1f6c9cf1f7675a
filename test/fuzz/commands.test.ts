// Rules with a command and example files.
import { expect, test } from 'vitest';
import { crashSignature } from '../../src/fuzz/crashes.ts';
import { runLoop } from '../support/loop.ts';
import { titlesFound, withCommand } from './project.ts';

test.each([
  ['a signal', 'grep -q "$(printf \'\\r\')" "$1" && kill -SEGV $$; true', 'CRLF line ends crashes'],
  ['a hang', 'test -s "$1" || sleep 600', 'no content hangs'],
  ['a loop that prints', 'test -s "$1" || yes', 'no content hangs'],
  [
    'a panic',
    `test -s "$1" || { echo "thread 'main' panicked at src/main.rs:4:9:" >&2; exit 101; }`,
    'no content crashes',
  ],
])('%s breaks the rule', async (_, script, title) => {
  const repo = withCommand('sh import.sh {}', { 'import.sh': script }, 1);
  expect(await titlesFound(repo, 5)).toEqual([`my people.csv with ${title} the program`]);
});

test('a clean refusal does not break the rule', async () => {
  const script = 'cmp -s "$1" "my people.csv" || { echo "Error: bad row at import.py:3" >&2; exit 2; }';
  expect(await titlesFound(withCommand('sh import.sh "{}"', { 'import.sh': script }), 120)).toEqual([]);
});

test('a crash that its probe does not repeat is never a pass', async () => {
  // The search keeps its copy between tries, and each run of a probe gets a new one.
  const script = 'echo >> runs; test "$(wc -l < runs)" != 4 || kill -SEGV $$';
  const repo = withCommand('sh import.sh {}', { 'import.sh': script });
  const { exit, stdout } = await repo.run('attack', '--tries', '5');
  expect([exit, stdout]).toEqual([3, expect.stringContaining('It failed in the search, but its probe held.')]);
  const loop = await runLoop(repo, { rounds: 1, seconds: 2, 'stop-check': 'test -f import.sh' });
  expect(loop).toMatchObject({ outcome: 'limit-reached', gaps: [{ blocker: expect.stringContaining('probe held') }] });
});

test('a command that refuses its own example is never a pass', async () => {
  const { exit, stdout } = await withCommand('sh import.sh {}', { 'import.sh': 'exit 1' }).run(
    'attack',
    '--tries',
    '5',
  );
  expect(exit).not.toBe(0);
  expect(stdout).toContain('does not accept its example');
});

test.each([
  ['TypeError: x is null\n    at read (/p/read.js:3:9)\n    at /p/main.js:8:1', 'TypeError /p/read.js:3'],
  ['panic: index out of range\n\ngoroutine 1 [running]:\nmain.main()\n\t/p/main.go:12 +0x1d', 'crash /p/main.go:12'],
  ['Exception in thread "main" java.io.IOException\n\tat A.main(A.java:5)', 'java.io.IOException A.java:5'],
  ['d.sh: line 2: 100 / n: division by 0 (error token is "n")', 'crash d.sh: line 2'],
  ['d.sh: line 2: the row is short', undefined],
  ['error: unexpected end at line 3\nusage: import FILE', undefined],
  ['Error: cannot read the row\n  at line 4, column 2', undefined],
])('the crash in %j is %s', (output, signature) => {
  expect(crashSignature(output)).toBe(signature);
});
