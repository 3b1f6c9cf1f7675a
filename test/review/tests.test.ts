// The test checks, on a real runner in the real sandbox.
import { expect, test } from 'vitest';
import { checkChange, checkRepo, packageJson, type Files } from '../support/both-sides.ts';

const HEAD = "const test = require('node:test'), assert = require('node:assert/strict'), lib = require('../lib.js');\n";
const file = (...tests: string[]) => HEAD + tests.join('\n') + '\n';
const one = (name: string, body: string, mark = '') => `test${mark}('${name}', () => {\n  ${body};\n});`;
const DOUBLES = one('doubles', 'assert.equal(lib.double(2), 4)');
const ZERO = one('zero', 'assert.equal(lib.double(0), 0)');
const BASE = {
  'package.json': packageJson('node --test test/*.js'),
  'lib.js': 'exports.double = (n) => n * 2;\n',
  'test/a.js': file(DOUBLES, ZERO),
};
const TRIPLES = { 'lib.js': 'exports.double = (n) => n * 3;\n' };
const SAME = { 'lib.js': 'exports.double = (n) => n + n;\n' };

test('a broken test is one defect, with its assertion and a probe that holds on the base', async () => {
  const { findings, passed, tests, probe } = await checkChange(BASE, TRIPLES);
  expect(findings).toMatchObject([
    { kind: 'broken-test', level: 'defect', file: 'test/a.js', line: 2, before: 'passed' },
  ]);
  expect(findings[0]!.after).toMatch(/expected: 4\nactual: +6$/);
  expect({ passed, tests }).toEqual({ passed: 1, tests: { base: 2, change: 2 } });
  expect(await probe(findings[0]!.probe, 'version')).toBe('broke');
  expect(await probe(findings[0]!.probe, 'base')).toBe('held');
});

test('a broken test that needs the one before it is a defect too, and its probe holds on the base', async () => {
  const ordered = {
    ...BASE,
    'test/a.js': file(one('stores', 'lib.kept = 2'), one('doubles it', 'assert.equal(lib.double(lib.kept), 4)')),
  };
  const { findings, kinds, gaps, probe } = await checkChange(ordered, TRIPLES);
  expect({ kinds, gaps }).toEqual({ kinds: ['defect broken-test'], gaps: [] });
  expect(await probe(findings[0]!.probe, 'version')).toBe('broke');
  expect(await probe(findings[0]!.probe, 'base')).toBe('held');
  expect(await checkChange(ordered, SAME)).toMatchObject({ kinds: [], gaps: [] });
});

test('tests get NO_COLOR only from the config', async () => {
  const sees = (value: string) => ({
    'test/a.js': file(one('colours', `assert.equal(process.env.NO_COLOR, ${value})`)),
  });
  for (const more of [sees('undefined'), { ...sees("'1'"), 'proofhouse.yaml': "env: { NO_COLOR: '1' }" }])
    expect(await checkChange({ ...BASE, ...more }, SAME)).toMatchObject({ passed: 1, gaps: [] });
});

test('with no test edited the suite runs once a side, and the base only once in all', async () => {
  const { kinds, gaps, runs, repo } = await checkChange(BASE, SAME);
  expect({ kinds, gaps, runs: runs.length }).toEqual({ kinds: [], gaps: [], runs: 2 });
  expect((await checkRepo(repo)).runs).toEqual(["Running the change's tests"]);
});

test.each<[string, Files, string[]]>([
  [
    'splits, moves and renames tests',
    { ...SAME, 'test/a.js': null, 'test/b.js': file(DOUBLES.replace('doubles', 'twice')), 'test/c.js': file(ZERO) },
    [],
  ],
  [
    'skips a test that it broke',
    { ...TRIPLES, 'test/a.js': file(DOUBLES.replace('test(', 'test.skip('), ZERO) },
    ['defect silenced-test'],
  ],
  ['deletes a test that it broke', { ...TRIPLES, 'test/a.js': file(ZERO) }, ['question changed-expectation']],
  [
    'has the test script switch assertions off',
    {
      ...TRIPLES,
      'off.js': "require('node:assert/strict').equal = () => {};",
      'package.json': packageJson('node --require ./off.js --test test/*.js'),
    },
    ['question changed-expectation'],
  ],
  [
    'gives the test script a harmless flag',
    { ...SAME, 'package.json': packageJson('node --no-warnings --test test/*.js') },
    [],
  ],
  ['replaces the test script', { 'package.json': packageJson('echo ok') }, ['defect no-tests']],
  [
    'renames what was tested',
    { 'lib.js': 'exports.twice = (n) => n * 2;', 'test/a.js': BASE['test/a.js'].replaceAll('.double', '.twice') },
    ['note changed-expectation'],
  ],
  ['exits while it loads', { 'lib.js': 'process.exit(0);' }, ['defect broken-test']],
  [
    'tests new behaviour with a case that never reaches it',
    {
      'lib.js': 'exports.double = (n) => (n < 0 ? 0 : n * 2);',
      'test/a.js': file(DOUBLES, ZERO, one('clamps', 'assert.equal(lib.double(1), 2)')),
    },
    ['question vacuous-test'],
  ],
])('a change that %s', async (_what, change, kinds) => {
  expect((await checkChange(BASE, change)).kinds).toEqual(kinds);
});

test('a script that leaves out a file silences its failing test', async () => {
  const base = { ...BASE, 'test/a.js': file(DOUBLES), 'test/b.js': file(ZERO) };
  const { kinds } = await checkChange(base, { ...TRIPLES, 'package.json': packageJson('node --test test/b.js') });
  expect(kinds).toEqual(['defect silenced-test']);
});

test('files that fail from one import are one finding, and nothing counts as passed', async () => {
  const { findings, passed } = await checkChange(
    { ...BASE, 'test/b.js': file(ZERO) },
    { 'lib.js': "require('./gone');" },
  );
  expect(findings).toMatchObject([
    { kind: 'broken-test', after: expect.stringContaining("Cannot find module './gone'") },
  ]);
  expect(passed).toBe(0);
});

test('mending a data file that the code reads silences nothing', async () => {
  const base = {
    ...BASE,
    'lib.js': "exports.words = require('node:fs').readFileSync('data/words.txt', 'utf8');",
    'data/words.txt': 'good bad',
    'test/a.js': file(one('data', "assert.equal(lib.words, 'good')")),
  };
  expect(await checkChange(base, { 'data/words.txt': 'good' })).toMatchObject({ kinds: [], passed: 1 });
});

test('a test that fails on both sides for want of a package is a gap', async () => {
  const needs = (name: string) => one(name, `require('absent-${name}')`);
  const { kinds, gaps } = await checkChange(
    { ...BASE, 'test/a.js': file(DOUBLES, needs('old')) },
    { ...SAME, 'test/a.js': file(DOUBLES, needs('old'), needs('new')) },
  );
  expect(kinds).toEqual([]);
  expect(gaps).toMatchObject([
    { blocker: expect.stringContaining('absent-old'), blocking: false },
    { blocker: expect.stringContaining('absent-new'), blocking: false },
  ]);
});

test('another command is judged by its exit code, and the review says that it saw less', async () => {
  const base = {
    ...BASE,
    'package.json': packageJson('node check.js'),
    'check.js': "process.exit(require('./lib.js').double(2) - 4);",
  };
  expect(await checkChange(base, TRIPLES)).toMatchObject({
    kinds: ['defect broken-test'],
    gaps: [{ blocker: expect.stringContaining('saw less'), blocking: false }],
    passed: 0,
  });
});

test('a change that does not build is a defect, and a build that never worked is a gap', async () => {
  const building = (build: string) => ({ ...BASE, 'proofhouse.yaml': `build: ${build}\n` });
  const broken = await checkChange(building('node --check lib.js'), { 'lib.js': '(' });
  expect(broken.findings).toMatchObject([{ kind: 'broken-test', after: expect.stringContaining('SyntaxError') }]);
  expect(await checkChange(building('exit 1'), SAME)).toMatchObject({
    kinds: [],
    gaps: [{ blocking: false }],
    passed: 2,
  });
});

test('generated source that is not on disk is a blocking gap that names it', async () => {
  const base = { ...BASE, '.gitignore': 'table.js\n', 'lib.js': "require('./table.js');" };
  expect(await checkChange(base, { 'README.md': 'a' })).toMatchObject({
    kinds: [],
    passed: 0,
    gaps: [{ attack: 'The generated table.js', blocking: true }, { blocking: false }],
  });
});

test('a new test that is skipped is a gap, and no finding', async () => {
  const { kinds, gaps } = await checkChange(BASE, {
    'test/a.js': file(DOUBLES, ZERO, one('later', 'assert.fail()', '.skip')),
  });
  expect({ kinds, gaps }).toMatchObject({ kinds: [], gaps: [{ attack: 'The new test "later"', blocking: false }] });
});
