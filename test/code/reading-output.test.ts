// How a step's output is read: expectations, error lines, and commands that were not found.
import { expect, test } from 'vitest';
import { missingCommand } from '../../src/sandbox/describe-output.ts';
import { runChecks } from '../../src/probe/expect.ts';
import { errorLine, normalise } from '../../src/probe/normalise.ts';

const failed = (stdout: any, text: string) =>
  runChecks({ run: 'app', expect: { stdout } }, { exit: 0, stdout: text, stderr: '' }, new Map())
    .filter(({ met }) => !met())
    .map((check) => check.text);

test.each([
  ['one\n', 'one\n', 'one', 'stdout equals "one\\n"'],
  [{ contains: ['one', 2] }, '2 one', 'one', 'stdout contains "2"'],
  [{ matches: '(?i)^TWO$' }, 'one\ntwo\n', 'one two', 'stdout matches /(?i)^TWO$/'],
  [{ not: 'Error' }, 'fine', 'TypeError', 'stdout does not contain "Error"'],
  [{ not: { contains: ['a', 'b'] } }, 'c', 'b', 'stdout does not contain "b"'],
  [{ not: { equals: '' } }, 'x', '', 'stdout does not equal ""'],
])('%j is met by %j, and not by %j', (matcher, good, bad, words) => {
  expect(failed(matcher, good)).toEqual([]);
  expect(failed(matcher, bad)).toEqual([words]);
});

test('a pattern that backtracks without end decides nothing', () => {
  expect(() => failed({ not: { matches: '^(a+)+$' } }, `${'a'.repeat(60)}b`)).toThrow('did not finish');
});

test.each([
  ['/app/a.js:3\n  throw x;\n  ^\n\nRangeError: too far\n    at /app/a.js:3:9', 'RangeError: too far'],
  ['(node:412) Warning: old\n\u001b[31merror: bad row at line 12\u001b[0m', 'error: bad row at line <n>'],
  ['Traceback (most recent call last):\n  File "/app/a.py", line 3\n    f()\nKeyError: 7', 'KeyError: 7'],
  ["\nthread 'main' (3) panicked at src/main.rs:1:47:\nindex out of bounds", 'index out of bounds'],
  ['panic: nil map\n\ngoroutine 1 [running]:', 'panic: nil map'],
  ['12:01:59 cannot open /app/data/a.csv:4:2 after 35 ms', '<time> cannot open <path> after <time>'],
])('the error line of %j', (stderr, line) => {
  expect(errorLine(normalise(stderr, '/app'))).toBe(line);
});

test.each([
  ['tool x', 127, '/bin/sh: 1: tool: not found', 'no-command'],
  ['tool x', 127, 'bash: line 1: tool: command not found', 'no-command'],
  ['./run', 127, '/usr/bin/env: ‘ruby’: No such file or directory', 'no-command'],
  ['./run', 127, '/bin/sh: 1: ./run: not found', 'no-file'],
  ['app get tool', 1, 'app: tool: not found', undefined],
  ['sh app.sh', 1, 'app.sh: 3: tool: not found', undefined],
])('%j exits %i with %j', (command, exit, stderr, cause) => {
  expect(missingCommand(command, { exit, stdout: '', stderr }, '/app')?.cause).toBe(cause);
});
