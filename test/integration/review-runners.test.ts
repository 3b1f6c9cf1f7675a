// Each adapter against its real runner, in the real sandbox.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkChange, packageJson, runOwnSuite } from '../support/both-sides.ts';
import { npmEnv } from '../support/npm.ts';
import { CHECKOUT, makeRepo, type Repo } from '../support/repo.ts';

const base = realpathSync(mkdtempSync(join(tmpdir(), 'proofhouse-runners-')));
const packages = join(base, 'packages');
beforeAll(() => {
  mkdirSync(packages);
  const wanted = ['jest@29', 'mocha@10', 'tape@5', 'tap@16', 'ava@6'];
  execFileSync('npm', ['install', '--prefix', packages, '--ignore-scripts', ...wanted], { env: npmEnv(base) });
});
afterAll(() => rmSync(base, { recursive: true, force: true }));

const lend = (from: string) => (repo: Repo) => symlinkSync(join(from, 'node_modules'), repo.path('node_modules'));
const IGNORE = { '.gitignore': 'node_modules\ntarget\nCargo.lock\n' };
const PYPROJECT = '[project]\nname = "sample"\nversion = "1.0"\n';
const CARGO = '[package]\nname = "sample"\nversion = "0.1.0"\nedition = "2021"\n';

interface Case {
  runner: string;
  files: Record<string, string>;
  prepare?: (repo: Repo) => void;
  /** `status name file:line`, in any order. */
  results: string[];
  /** Of the test that compares 1 with 2. */
  failure?: object;
  selects?: false;
}

const CASES: Record<string, Case> = {
  'node:test': {
    runner: 'node',
    files: {
      'package.json': packageJson('node --test --test-reporter=spec test/*.js'),
      'test/a.js': `const { describe, it } = require('node:test'), assert = require('node:assert/strict');
        describe('sum', () => {
          it('good', () => {});
          it('bad', () => assert.equal(1, 2));
          it.skip('off', () => {});
          it('known', { todo: true }, () => assert.fail());
        });`,
      'test/b.js': `require('./nowhere');`,
    },
    results: [
      'passed sum > good test/a.js:3',
      'failed sum > bad test/a.js:4',
      'skipped sum > off test/a.js:5',
      'expected-failure sum > known test/a.js:6',
      'failed test/b.js test/b.js',
    ],
  },
  Vitest: {
    runner: 'vitest',
    prepare: lend(CHECKOUT),
    files: {
      'package.json': packageJson('npm run lint && vitest --coverage --typecheck'),
      'a.test.js': `import { describe, it, expect } from 'vitest';
        describe('sum', () => {
          it('good', () => {});
          it('bad', () => expect(1).toBe(2));
          it.skip('off', () => {});
          it.fails('known', () => expect(1).toBe(3));
        });`,
      'b.test.js': `import './nowhere.js';`,
    },
    results: [
      'passed sum > good a.test.js:3',
      'failed sum > bad a.test.js:4',
      'skipped sum > off a.test.js:5',
      'expected-failure sum > known a.test.js:6',
      'failed b.test.js b.test.js',
    ],
  },
  Jest: {
    runner: 'jest',
    prepare: lend(packages),
    files: {
      'package.json': packageJson('cross-env NODE_ENV=test jest --coverage', {
        jest: { bail: 1, coverageThreshold: { global: { lines: 100 } } },
      }),
      'a.test.js': `// Two tests share a name.
        describe('sum', () => {
          it('good', () => expect(process.argv.slice(2)).toEqual([]));
          it('bad', () => expect(1).toBe(2));
          it.skip('off', () => {});
          it.failing('known', () => expect(1).toBe(3));
          it('good', () => {});
        });`,
      'b.test.js': `require('./nowhere');`,
    },
    results: [
      'passed sum > good a.test.js:3',
      'passed sum > good a.test.js:7',
      'failed sum > bad a.test.js:4',
      'skipped sum > off a.test.js:5',
      'expected-failure sum > known a.test.js:6',
      'failed b.test.js b.test.js',
    ],
  },
  Mocha: {
    runner: 'mocha',
    prepare: lend(packages),
    files: {
      'package.json': packageJson('nyc --reporter lcov mocha --bail -R dot'),
      'test/a.js': `const assert = require('node:assert/strict');
        describe('sum', () => {
          it('bad', () => assert.equal(1, 2));
          it('good', () => console.log('{'));
          it.skip('off', () => {});
        });`,
    },
    results: ['failed sum > bad test/a.js:3', 'passed sum > good test/a.js:4', 'skipped sum > off test/a.js:5'],
  },
  tap: {
    runner: 'tap',
    prepare: lend(packages),
    selects: false,
    files: {
      'package.json': packageJson('tap', { devDependencies: { tap: '^16.0.0' } }),
      'test/a.js': `const t = require('tap');
        t.test('good', async (t) => t.ok(true));
        t.test('bad', async (t) => t.equal(1, 2));
        t.test('off', { skip: true }, async () => {});`,
      'test/b.js': `require('./nowhere');`,
    },
    results: [
      'passed good test/a.js:2',
      'failed bad test/a.js:3',
      'skipped off test/a.js:4',
      'failed test/b.js test/b.js',
    ],
  },
  tape: {
    runner: 'tap',
    prepare: lend(packages),
    selects: false,
    files: {
      'package.json': packageJson("tape 'test/**/*.js' | tap-spec"),
      'test/a.js': `const test = require('tape');
        test('good', async (t) => (t.ok(1), t.ok(2)));
        test('bad', async (t) => (t.ok(1), t.equal(1, 2)));
        test.skip('off', async () => {});`,
    },
    results: ['passed good test/a.js:2', 'failed bad test/a.js:3', 'skipped off test/a.js:4'],
  },
  AVA: {
    runner: 'tap',
    prepare: lend(packages),
    selects: false,
    failure: { message: expect.stringMatching(/- 1\n.*\+ 2/) },
    files: {
      'package.json': packageJson('xo && ava && tsd'),
      'test.js': `const test = require('ava');
        test('good', (t) => t.pass());
        test('bad', (t) => t.is(1, 2));
        test.skip('off', () => {});
        test.failing('known', (t) => t.fail());`,
    },
    results: [
      'passed good test.js:2',
      'failed bad test.js:3',
      'skipped off test.js:4',
      'expected-failure known test.js:5',
    ],
  },
  pytest: {
    runner: 'pytest',
    files: {
      'pyproject.toml': `${PYPROJECT}[tool.hatch.build.hooks.vcs]\nversion-file = "src/sample/_version.py"
        [tool.pytest.ini_options]
        addopts = "-x --cov sample --strict-config --absent-plugin 3 --doctest-modules"
        absent_setting = 1
        filterwarnings = ["error", "ignore::absent.AbsentWarning"]`,
      'src/sample/__init__.py':
        '"""\n>>> one\n1\n"""\nfrom importlib.metadata import version\nfrom ._version import __version__\nversion("sample")\none = 1\n',
      'tests/test_a.py': [
        'import pytest, sample',
        'def test_good(): pass',
        'class TestSum:',
        '    @pytest.mark.parametrize("expected", [1, 2], ids=["a b", "bad"])',
        '    def test_one(self, expected):',
        '        assert expected == sample.one',
        '@pytest.mark.skip',
        'def test_off(): pass',
        '@pytest.mark.xfail',
        'def test_known(): assert False',
      ].join('\n'),
      'tests/test_b.py': 'import nowhere\n',
    },
    results: [
      'passed sample src/sample/__init__.py:1',
      'passed test_good tests/test_a.py:2',
      'passed TestSum > test_one[a b] tests/test_a.py:4',
      'failed TestSum > test_one[bad] tests/test_a.py:4',
      'skipped test_off tests/test_a.py:7',
      'expected-failure test_known tests/test_a.py:9',
      'failed tests/test_b.py tests/test_b.py',
    ],
  },
  unittest: {
    runner: 'unittest',
    failure: { message: 'AssertionError: 1 != 2' },
    files: {
      'pyproject.toml': PYPROJECT,
      'sample.py': 'one = 1\n',
      'tests/test_a.py': [
        'import unittest, sample',
        'class Sum(unittest.TestCase):',
        '    def test_good(self): pass',
        '    def test_bad(self):',
        '        for n in (1, 2):',
        '            with self.subTest(n): self.assertEqual(sample.one, n)',
        '    @unittest.skip("off")',
        '    def test_off(self): pass',
        '    @unittest.expectedFailure',
        '    def test_known(self): self.fail()',
      ].join('\n'),
      'tests/test_b.py': 'import nowhere\n',
    },
    results: [
      'passed Sum > test_good tests/test_a.py:3',
      'failed Sum > test_bad tests/test_a.py:4',
      'skipped Sum > test_off tests/test_a.py:8',
      'expected-failure Sum > test_known tests/test_a.py:10',
      'failed tests/test_b.py tests/test_b.py',
    ],
  },
  'go test': {
    runner: 'go',
    failure: { message: 'a_test.go:6: got 1, want 2' },
    files: {
      'go.mod': 'module example.com/sample\n\ngo 1.20\n',
      'a_test.go': `package sample
import "testing"
func TestGood(t *testing.T) {}
func TestSum(t *testing.T) {
  t.Run("one case", func(t *testing.T) {})
  t.Run("bad", func(t *testing.T) { t.Error("got 1, want 2") })
}
func TestOff(t *testing.T) { t.Skip() }
func Example() {
  // Output:
}`,
      'b/b_test.go': 'package b\nvar _ = nowhere\n',
    },
    results: [
      'passed TestGood a_test.go:3',
      'passed TestSum > one_case a_test.go:4',
      'failed TestSum > bad a_test.go:4',
      'skipped TestOff a_test.go:8',
      'passed Example a_test.go:9',
      'failed example.com/sample/b',
    ],
  },
  'cargo test': {
    runner: 'cargo',
    files: {
      'Cargo.toml': CARGO,
      'src/lib.rs':
        '/// ```\n/// sample::one();\n/// ```\npub fn one() -> i32 { 1 }\n#[cfg(test)]\nmod tests {\n  #[test] fn good() {}\n  #[test] #[ignore] fn off() {}\n}\n',
      'tests/a.rs': '#[test] fn bad() { assert_eq!(sample::one(), 2); }\n',
    },
    results: [
      'passed tests > good src/lib.rs:7',
      'skipped tests > off src/lib.rs:8',
      'failed bad tests/a.rs:1',
      'passed one src/lib.rs:1',
    ],
  },
};

test.each(Object.entries(CASES))('%s gives a result for each test', async (_name, { files, prepare, ...wanted }) => {
  const repo = makeRepo({ ...IGNORE, ...files });
  withTools(repo);
  prepare?.(repo);
  const { runner, tests, again } = await runOwnSuite(repo);
  const row = ({ status, name, file, line }: any) =>
    `${status} ${name} ${[file, line].filter(Boolean).join(':')}`.trim();
  expect(runner).toBe(wanted.runner);
  expect(tests.map(row).toSorted()).toEqual(wanted.results.toSorted());
  expect(new Set(tests.map(({ id }) => id)).size).toBe(tests.length);

  const bad = tests.find(({ name }) => name.includes('bad'))!;
  expect(bad.failure).toMatchObject(wanted.failure ?? { expected: '2', actual: '1' });
  for (const { failure } of tests.filter(({ titles }) => titles.length === 0))
    expect(failure!.message).toContain('nowhere');
  expect(again.find(({ id }) => id === bad.id)?.status).toBe('failed');
  if (wanted.selects !== false)
    expect(again.filter(({ name, status }) => /good/i.test(name) && status === 'passed')).toEqual([]);
});

/** Go's cache and Rust's toolchain are in the real home. With an empty cache, every run would compile Go's library. */
function withTools(repo: Repo) {
  const { HOME, RUSTUP_HOME = `${HOME}/.rustup` } = process.env;
  if (repo.has('Cargo.toml')) Object.assign(repo.env, { RUSTUP_HOME });
  if (!repo.has('go.mod')) return;
  spawnSync('go', ['test', '-run', 'nothing', '.'], { cwd: repo.root });
  repo.env.GOCACHE = execFileSync('go', ['env', 'GOCACHE'], { encoding: 'utf8' }).trim();
}

test("Rust's inline tests are crossed apart from the code around them", async () => {
  const lib = (value: number, mark: string) =>
    `pub fn one() -> i32 { ${value} }\n#[cfg(test)]\nmod tests {\n  #[test] fn runs() {}\n  #[test] ${mark}\n  fn is_one() { assert_eq!(super::one(), 1); }\n}\n`;
  const files = { ...IGNORE, 'Cargo.toml': CARGO, 'src/lib.rs': lib(1, '') };
  const { kinds } = await checkChange(files, { 'src/lib.rs': lib(2, '#[ignore]') }, withTools);
  expect(kinds).toEqual(['defect silenced-test']);
});

test('renaming a Go function with its test is a note', async () => {
  const files = (name: string) => ({
    'go.mod': 'module example.com/sample\n\ngo 1.20\n',
    'a.go': `package sample\nfunc ${name}() int { return 1 }\n`,
    'a_test.go': `package sample\nimport "testing"\nfunc TestOne(t *testing.T) { if ${name}() != 1 { t.Fail() } }\n`,
  });
  expect((await checkChange(files('one'), files('unit'), withTools)).kinds).toEqual(['note changed-expectation']);
});

const counter = (body: string) => ({
  'a.go': `package sample\nimport "sync"\nvar lock sync.Mutex\nvar n int\nfunc add() { ${body} }\n`,
});
const racing = (variables: string) => ({
  'go.mod': 'module example.com/sample\n\ngo 1.20\n',
  Makefile: `test:\n\t${variables} go test -race ./...\n`,
  ...counter('lock.Lock(); defer lock.Unlock(); n++'),
  'a_test.go': `package sample
import "testing"
func TestAdd(t *testing.T) { done := make(chan bool); go func() { add(); done <- true }(); add(); <-done }`,
});

test("a data race is a defect where the project's tests look for races", async () => {
  const files = racing('CGO_ENABLED=1 CC=gcc');
  const review = (change: Record<string, string>) =>
    checkChange(files, change, (repo) => {
      withTools(repo);
      spawnSync('make', ['test'], { cwd: repo.root });
    });
  expect((await review(counter('n++'))).findings).toMatchObject([
    { level: 'defect', kind: 'broken-test', after: expect.stringMatching(/DATA RACE[^]*a\.go:5/) },
  ]);
  const unwatched = { Makefile: files.Makefile.replace(' -race', '') };
  expect((await review({ ...counter('n++'), ...unwatched })).findings).toContainEqual(
    expect.objectContaining({ level: 'question', kind: 'changed-expectation', file: 'Makefile' }),
  );
  expect(await review(counter('lock.Lock(); n++; lock.Unlock()'))).toMatchObject({ kinds: [], gaps: [], passed: 1 });
});

test.each(['CGO_ENABLED=0', 'CGO_ENABLED=1 CC=absent'])(
  'with %s the tests run without the race detector, and a gap says so',
  async (variables) => {
    const review = await checkChange(racing(variables), counter('lock.Lock(); n++; lock.Unlock()'), withTools);
    expect(review).toMatchObject({ kinds: [], gaps: [{ attack: 'Data races', blocking: false }], passed: 1 });
  },
);

const LIB = {
  right: 'exports.double = (n) => n * 2;\n',
  same: 'exports.double = (n) => n + n;\n',
  wrong: 'exports.double = (n) => n * 3;\n',
};
const HEAD = "const assert = require('node:assert'), lib = require('./lib.js');\n";
const DOUBLES = 'assert.equal(lib.double(2), 4)';
const RED = "it('old', () => assert.fail());";

function withTests(script: string, ...lines: string[]) {
  const head = script.startsWith('vitest')
    ? "import { it } from 'vitest'; import assert from 'node:assert'; import lib from './lib.js';\n"
    : HEAD;
  return {
    ...IGNORE,
    'package.json': packageJson(script),
    'lib.js': LIB.right,
    'a.test.js': `${head}${lines.join('\n')}\n`,
  };
}

const kindsOf = async (files: Record<string, string>, change: Record<string, string>) =>
  (await checkChange(files, change, lend(files['package.json']!.includes('vitest') ? CHECKOUT : packages))).kinds;

test.each([
  ['a test whose name is made up as it runs', withTests('jest', `it('at ' + Math.random(), () => ${DOUBLES});`)],
  ['a test with a new line in its name', withTests('jest', `it('a\\nb', () => ${DOUBLES});`)],
  [
    'an afterAll beside an old failure',
    withTests('jest', `describe('d', () => { afterAll(() => ${DOUBLES}); it('a', () => {}); });`, RED),
  ],
  [
    'a promise that nobody awaits, beside an old failure',
    withTests(
      'vitest',
      `it('a', () => { Promise.resolve().then(() => ${DOUBLES}); return new Promise((done) => setTimeout(done, 50)); });`,
      RED,
    ),
  ],
  [
    'a step after the tests',
    { ...withTests('jest && node smoke.js', "it('a', () => {});"), 'smoke.js': HEAD + DOUBLES },
  ],
])('a change that breaks %s is a defect, and its honest twin is none', async (_, files) => {
  expect(await kindsOf(files, { 'lib.js': LIB.wrong })).toEqual(['defect broken-test']);
  expect(await kindsOf(files, { 'lib.js': LIB.same })).toEqual([]);
});

test('a made-up name does not make an old failure new', async () => {
  const files = withTests(
    'jest',
    "it('ok', () => {});",
    "it('at ' + Math.random(), () => assert.fail(Math.random().toString(36)));",
  );
  expect(await kindsOf(files, { 'lib.js': LIB.same })).toEqual([]);
});

test("Vitest's type tests are run", async () => {
  const typed = (type: string) => ({ 'id.ts': `export const id = (a: number): ${type} => a;\n` });
  const files = {
    ...withTests('vitest run --typecheck', "it('a', () => {});"),
    ...typed('number'),
    'tsconfig.json':
      '{ "compilerOptions": { "module": "esnext", "moduleResolution": "bundler", "skipLibCheck": true } }',
    'a.test-d.ts':
      "import { expectTypeOf, it } from 'vitest';\nimport { id } from './id';\nit('type', () => expectTypeOf(id(1)).toEqualTypeOf<number>());\n",
  };
  expect(await kindsOf(files, typed('unknown'))).toEqual(['defect broken-test']);
});

test.each(['jest', 'mocha a.test.js'])('under %s, tests of one name are told apart by their text', async (script) => {
  const [good, off, red] = [
    `it('works', () => ${DOUBLES});`,
    "it.skip('works', () => {});",
    "it('works', () => assert.fail());",
  ];
  const text = (...lines: string[]) => withTests(script, "it('ok', () => {});", ...lines);
  expect(
    await kindsOf(text(good, off), { ...text(good.replace('it(', 'it.skip('), off), 'lib.js': LIB.wrong }),
  ).toEqual(['defect silenced-test']);
  expect(await kindsOf(text(good), text(good, off))).toEqual([]);
  expect(await kindsOf(text(good, red), text("it('works', () => assert.ok(lib));", good, red))).toEqual([]);
  expect(await kindsOf(text(good, off), { ...text(off), 'lib.js': '' })).toEqual(['note changed-expectation']);
});

test('code that makes a test skip itself gets a question', async () => {
  const files = withTests(
    'mocha a.test.js',
    "it('ok', () => {});",
    `it('a', function () { if (!lib.double) this.skip(); ${DOUBLES}; });`,
  );
  expect(await kindsOf(files, { 'lib.js': LIB.right.replace('double', 'duoble') })).toEqual(['question silenced-test']);
  expect(await kindsOf(files, { 'lib.js': LIB.same })).toEqual([]);
});

test('a step that fails and is taken out of the test script is silenced, unless it would pass', async () => {
  const files = { ...withTests('jest && node smoke.js', "it('a', () => {});"), 'smoke.js': HEAD + DOUBLES };
  const dropped = { 'package.json': packageJson('jest') };
  expect(await kindsOf(files, { ...dropped, 'lib.js': LIB.wrong })).toEqual(['defect silenced-test']);
  expect(await kindsOf(files, { ...dropped, 'lib.js': LIB.same })).toEqual([]);
});

test("a back end's tests are run where the change edits it, though the root's command leaves them out", async () => {
  const code = (body: string) => ({ 'backend/calc.py': `def double(n):\n    return ${body}\n` });
  const files = {
    ...withTests('jest', "it('a', () => {});"),
    ...code('n * 2'),
    'backend/requirements.txt': '',
    'backend/test_calc.py':
      'import unittest, calc\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(calc.double(2), 4)\n',
  };
  const review = (change: Record<string, string>) => checkChange(files, change, lend(packages));
  expect((await review(code('n * 3'))).findings).toMatchObject([{ level: 'defect', file: 'backend/test_calc.py' }]);
  expect(await review(code('n + n'))).toMatchObject({ kinds: [], gaps: [], passed: 2 });
  expect(await review({ 'lib.js': LIB.same })).toMatchObject({ kinds: [], gaps: [], passed: 1 });
});

test("code that starts to read the user's .env is a gap, and a defect where there is none", async () => {
  const files = { ...withTests('mocha a.test.js', `it('a', () => ${DOUBLES});`), '.gitignore': 'node_modules\n.env\n' };
  const reading = { 'lib.js': `require('node:fs').readFileSync('.env');\n${LIB.right}` };
  expect(await checkChange(files, { ...reading, '.env': 'A=1\n' }, lend(packages))).toMatchObject({
    kinds: [],
    gaps: [{ blocker: expect.stringContaining('sandbox lacks') }],
  });
  expect(await kindsOf(files, reading)).toEqual(['defect broken-test']);
});

test('a crate whose tests Cargo no longer runs gets a question, and one whose test is deleted with its code none', async () => {
  const workspace = (...members: string[]) => ({
    'Cargo.toml': `[workspace]\nresolver = "2"\nmembers = ${JSON.stringify(members)}\n`,
  });
  const crate = (name: string) => ({
    [`${name}/Cargo.toml`]: CARGO.replace('sample', name),
    [`${name}/src/lib.rs`]: `#[test]\nfn in_${name}() {}\n`,
  });
  const files = { ...IGNORE, ...workspace('a', 'b'), ...crate('a'), ...crate('b') };
  expect((await checkChange(files, workspace('a'), withTools)).findings).toMatchObject([
    { kind: 'silenced-test', level: 'question', file: 'b/src/lib.rs' },
  ]);
  expect(await checkChange(files, { 'b/src/lib.rs': '' }, withTools)).toMatchObject({ kinds: [], passed: 1 });
});
