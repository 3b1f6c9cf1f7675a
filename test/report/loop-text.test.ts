// What a busy person is shown of a loop, from results that are made here.
import { expect, test } from 'vitest';
import { baseOutcome, failingStep, unmetExpectation } from '../../src/report/failure-text.ts';
import { loopText, triedText } from '../../src/report/loop.ts';
import { reportHtml } from '../../src/report/page/html.tsx';
import { reportMarkdown } from '../../src/report/page/markdown.ts';

const printed = (...lines) =>
  `$ app\n  exit 1\n  stdout: (empty)\n  stderr:\n${lines.map((line) => `    ${line}`).join('\n')}`;
const many = (word) => Array.from({ length: 20 }, (_, at) => `${word} ${at}`);

test.each([
  [
    'a service and earlier steps',
    'serve node app.js\n  ready\nPOST http://localhost:80/a\n  status 201\n  body: made\nGET http://localhost:80/a\n  status 500\n  body: oops',
    'GET http://localhost:80/a  → status 500\nbody: oops',
  ],
  [
    "Node's frames",
    printed(
      'file:///p/a.js:3',
      '  throw e;',
      '  ^',
      '',
      'TypeError: no',
      '    at f (file:///p/a.js:3:9)',
      '    at node:internal/x:1:2',
      '    at Array.map (<anonymous>)',
      '',
      'Node.js v22.1.0',
    ),
    '$ app  → exit 1\nstderr: TypeError: no',
  ],
  [
    "Python's frames",
    printed(
      'Traceback (most recent call last):',
      '  File "a.py", line 3, in <module>',
      '    f()',
      '    ~^^',
      'ValueError: no',
    ),
    '$ app  → exit 1\nstderr: ValueError: no',
  ],
  [
    'passing tests around the assertion',
    printed(...many('ok'), 'AssertionError: 3 !== 4', ...many('ok')),
    /^\$ app {2}→ exit 1\n {2}AssertionError: 3 !== 4\n( {2}ok \d\n){6}\[… 35 lines left out …\]$/,
  ],
  [
    'the middle of output that names no error',
    printed(...many('row')),
    /stderr:\n.*row 0\n.*row 1\n\[… 15 lines[^]*row 19$/,
  ],
  [
    'nothing of a hint or a rate',
    'It held in 1 of 3 runs. One that failed:\n$ app\n  exit 0\n  stdout: a\nstdout differs only by a final newline.',
    'It held in 1 of 3 runs. One that failed:\n$ app  → exit 0\nstdout: a\nstdout differs only by a final newline.',
  ],
  [
    "nothing of a record's status",
    'EXP-001 is open. $ one\n  exit 0\n  stdout: 1\n$ two\n  exit 3\n  stdout: (empty)',
    'EXP-001 is open.\n$ two  → exit 3',
  ],
  ['no output that looks like a step', printed('$ other', 'exit 0'), '$ app  → exit 1\nstderr:\n  $ other\n  exit 0'],
  [
    'no sentence that starts like a frame',
    printed('at least 2 are needed'),
    '$ app  → exit 1\nstderr: at least 2 are needed',
  ],
  [
    'an earlier step, where the failing one was cut out',
    '$ one\n  exit 0\n  stdout: 1\n[… 900 characters left out …]\n    the end',
    '[… 900 characters left out …]\n    the end',
  ],
  ["nothing of a kernel's moves", '1. ada: take\nThis reaches drain.', '1. ada: take\nThis reaches drain.'],
])('the failing step leaves out %s', (_, observed, shown) => {
  expect(failingStep(observed)).toEqual(shown instanceof RegExp ? expect.stringMatching(shown) : shown);
});

test.each([
  ['exit 0 (also: stdout contains "a (b)")', ''],
  ['stdout contains "4" (also: exit 0)', 'stdout contains "4"'],
  ['step 2: exit 0 (also: file a exists), as a precondition', 'step 2: exit 0, as a precondition'],
  ['exit 2', 'exit 2'],
])('of %j the unmet expectation is %j', (expected, shown) => expect(unmetExpectation(expected)).toBe(shown));

test.each([
  ['held\n$ app\n  exit 0\n  stdout: 4', 'introduced', 'held: exit 0\nstdout: 4'],
  ['held\n$ app\n  exit 0\n$ later\n  exit 0', 'introduced', 'The probe held.'],
  [`broke\n${printed('no')}`, 'preexisting', 'It fails in the same way.'],
  [`broke\n${printed('other')}`, 'unknown', 'broke: exit 1\nstderr: other'],
  ['stopped\n$ setup\n  exit 2', 'unknown', 'stopped: $ setup  → exit 2'],
])('the base, case %#', (onBase, origin, shown) => expect(baseOutcome(onBase, printed('no'), origin)).toBe(shown));

const attack = {
  result: 'broke',
  title: 'A word is accepted',
  category: 'invalid-input',
  transcript: {},
  expected: 'exit 2 (also: stderr contains "no")',
  observed: 'serve db\n  ready\n$ sh half.sh abc\n  exit 0\n  stdout: 0',
  claim: { path: 'half.sh:1' },
  origin: 'introduced',
  onBase: 'held\n$ sh half.sh abc\n  exit 2',
};
const open = {
  ...attack,
  id: 'F1',
  kind: 'attack',
  exploit: 'EXP-001',
  decision: 'fix',
  severity: 'high',
  repairs: [],
};
const repair = {
  verified: true,
  summary: 'Refuse words',
  paths: ['half.sh'],
  testEdits: [],
  verification: '',
  diff: '',
};
const repaired = { ...open, closed: 'repaired', repairs: [repair] };
const skipped = { id: 'ab12', kind: 'silenced-test', level: 'defect', title: 'It skips "adds"', file: 't.js', line: 3 };
const review = { ...skipped, before: '3 !== 4', after: 'It is skipped.', reproduce: 'node --test t.js' };
const asked = { id: 'cd34', kind: 'suppressed', level: 'question', title: 'Lint is off', file: 'a.js' };

const loop = (findings, round = {}, rest = {}) => ({
  run: 'r1',
  outcome: 'limit-reached',
  level: 'recorded',
  reason: 'Why.',
  version: 'f'.repeat(64),
  contract: { work: 'Halve', stop: 'It halves', stopCheck: 'make check', rounds: 3, constraints: [] },
  agents: { builder: 'a', attacker: 'b', judge: 'c' },
  stopEvidence: { source: 'stop-check', result: 'held', holds: true },
  authority: [{ level: 'write' }],
  rounds: [{ round: 1, authority: 'write', attacks: [attack], gaps: [], findings, ...round }],
  ...Object.fromEntries(['checks', 'exploits', 'turns', 'notes'].map((name) => [name, []])),
  usage: { seconds: 1 },
  nextAction: 'Look.',
  ...rest,
});

test('the verdict comes with its warnings and what was put back, then each defect in a few lines', () => {
  const result = loop([repaired], {}, { reason: 'Why.\nThe build changed nothing.', notes: ['A try was put back.'] });
  expect(loopText(result)).toBe(`limit-reached (level: recorded)
Why.
  The build changed nothing.
Note: A try was put back.
1 round, 1 attack. For the rest: --verbose, or proofhouse report

F1 (EXP-001, high, introduced) repaired at half.sh:1
  A word is accepted
  expected: exit 2
  on base:  held: exit 2
  observed: $ sh half.sh abc  → exit 0
            stdout: 0
  repair:   Refuse words (half.sh)
  repeat:   proofhouse replay EXP-001 --at discovery

Next: Look.`);
  expect(loopText(result, true)).toMatch(
    /- Confirmed: F1 fix \(EXP-001\)[^]*\(also: [^]*serve db[^]*origin: +introduced\n +on base: +held/,
  );
});

test.each([
  [{}, /not repaired[^]*repeat: +proofhouse replay EXP-001\n/],
  [{ kind: 'gap', result: 'flaky' }, /F1 .* not repaired/],
  [{ exploit: undefined, kind: 'evidence' }, /repeat: +make check/],
  [{ exploit: undefined, kind: 'check', transcript: { check: 'make lint' } }, /repeat: +make lint/],
  [{ decision: 'defer', reason: 'Ask the owner' }, /deferred[^]*why: +Ask the owner/],
  [{ decision: 'record', reason: 'Intended' }, /reproduced but dismissed.*A word is accepted\n +why: +Intended/],
  [{ repairs: [{ ...repair, verified: false, verification: 'It undoes a repair.' }] }, /refused: +1 try\. It undoes/],
])('a finding with %j is told as %s', (fields, told) => expect(loopText(loop([{ ...open, ...fields }]))).toMatch(told));

test('many closed defects get a line each, an open one never does, and a repeat of it is told once', () => {
  const closed = [2, 3, 4, 5].map((at) => ({ ...repaired, id: `F${at}` }));
  const text = loopText(
    loop([...closed, open, { ...open, id: 'F6', repeats: 'F1' }, { ...open, id: 'F7', repeats: 'F2' }]),
  );
  expect(text.match(/^F\d/gm)).toEqual(['F1', 'F7', 'F2', 'F3', 'F4', 'F5']);
  expect(text.match(/after:/g)).toHaveLength(2);
});

test("the checks of the change are in the text and on the page, with a probe's origin and severity", () => {
  const fromReview = { id: 'F2', kind: 'review', review, title: review.title, claim: { path: 't.js:3' } };
  const finding = { ...fromReview, result: 'broke', decision: 'fix', expected: '', observed: '', repairs: [] };
  const gaps = [{ attack: 'The test "net"', blocker: 'It needs the network', blocking: false }];
  const result = loop([open, finding], { review: { findings: [review, asked], gaps, tests: { base: 3, change: 4 } } });
  expect(loopText(result)).toContain(`F2 (silenced-test) not repaired at t.js:3
  It skips "adds"
  before:   3 !== 4
  after:    It is skipped.
  repeat:   node --test t.js

question cd34 a.js: Lint is off
Gap: The test "net": It needs the network`);
  expect(
    loopText({ ...result, reason: 'Question (suppressed, a.js): Lint is off' }).match(/Lint is off/g),
  ).toHaveLength(1);
  expect(loopText(result, true)).toMatch(
    /repeat: node --test t\.js[^]*3 tests on the base[^]*Lint is off[^]*needs the network/,
  );
  const order =
    /3 on the base, 4 on.*introduced.*high.*On the base.*t\.js:3.*node --test t\.js.*Before.*3 !== 4.*Lint is off.*needs the network/s;
  for (const page of [reportHtml, reportMarkdown])
    expect(page({ project: 'p', madeAt: '', run: result, records: [], problems: [] })).toMatch(order);
});

test('an attack that is only tried is shown whole, with its origin', () => {
  expect(triedText([attack])).toMatch(/^broke: A word[^]*serve db[^]*origin: +introduced\n +on base: +held/);
});
