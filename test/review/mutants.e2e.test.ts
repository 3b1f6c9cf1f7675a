// Mutants in `review` and `loop`, with real tests in the real sandbox.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { attacking, bytesOf, scripted } from '../support/loop.ts';
import { changed, mutantsOf, NODE_PROJECT, nodeTests, reviewed } from '../support/mutants.ts';
import { scratchDir } from '../support/repo.ts';

const ONE = 'export const one = () => 1;\n';
const TESTS_ONE = 'assert.equal(lib.one(), 1)';
const BASE = { ...NODE_PROJECT, 'lib.js': ONE, 'test/lib.test.js': nodeTests(TESTS_ONE) };
const FEE = `${ONE}export function fee(total) {\n  if (total > 100) return 0;\n  return 5;\n}\n`;
const withFee = (...bodies: string[]) =>
  changed(BASE, { 'lib.js': FEE, 'test/lib.test.js': nodeTests(TESTS_ONE, ...bodies) });

const probe = (category: string, call: string, stdout: string) => ({
  hypothesis: call,
  category,
  rule: 'work',
  steps: [{ run: `node -e "import('./lib.js').then((lib) => console.log(lib.${call}))"`, expect: { stdout } }],
});
const SMOKE = probe('smoke', 'one()', '1\n');

test('a survivor beside noticed mutants is a note, and the figure is in the verdict, the receipt and the page', async () => {
  const repo = withFee('assert.equal(lib.fee(1), 5)');
  const before = bytesOf(repo.root);
  const { mutants, survivors, asked, noted, receipt } = await reviewed(repo);
  expect([survivors, asked, noted]).toEqual([
    ['3: total > 100 → false', '3: total > 100 → total >= 100'],
    [],
    ['2 mutants of fee survived'],
  ]);
  expect(mutants).toMatchObject({ total: 5, noticed: 3, untried: 0, survivors: [{ file: 'lib.js' }, {}] });
  expect(bytesOf(repo.root)).toEqual(before);
  const figure = 'Tests noticed 3 of 5 mutants of the 3 changed lines.';
  expect(atob(JSON.parse(readFileSync(receipt, 'utf8')).dsseEnvelope.payload)).toContain(figure);
  const page = readFileSync((await repo.run('report', '--json')).json.html, 'utf8')
    .replace(/<[^>]*>/g, '|')
    .replace(/\|+/g, '|');
  expect(page).toContain(figure);
  expect(page).toContain('|3|run|+  if (total > 100) return 0;|Survived| |total > 100| → |false|');
  expect(page).toContain('|4|guarded|+  return 5;|');
});

test('a test that any stub passes, and a function that no test runs, are one question', async () => {
  const repo = withFee('lib.fee(1); lib.fee(200)');
  repo.write({ 'lib.js': `${FEE}export const twice = (n) => n * 2;\n` });
  const { verdict, findings, asked, mutants } = await reviewed(repo);
  expect([verdict, asked, mutants.noticed]).toEqual(['pass', ['fee', 'twice'], 0]);
  expect(findings.filter(({ kind }) => kind === 'untested-change')).toMatchObject([
    { level: 'question', file: 'lib.js' },
  ]);
  expect(mutants.survivors.filter(({ notRun }) => notRun).map(({ line }) => line)).toEqual([6, 6, 6]);
});

test.each([
  [
    'a child process with no environment',
    `const { execFileSync } = await import('node:child_process');
     const code = "import('./lib.js').then(({ fee }) => console.log(fee(1), fee(100), fee(101)))";
     assert.equal(String(execFileSync(process.execPath, ['-e', code], { env: {} })), '5 5 0\\n')`,
  ],
  [
    'a context that has no Node',
    `const [vm, fs] = [await import('node:vm'), await import('node:fs')];
     const code = fs.readFileSync('lib.js', 'utf8').replaceAll('export ', '');
     assert.equal(vm.runInNewContext(code + ';[1, 100, 101].map(fee).join()'), '5,5,0')`,
  ],
  [
    'a test that cannot be run twice',
    'globalThis.fees = [...(globalThis.fees ?? []), ...[1, 100, 101].map(lib.fee)]; assert.deepEqual(fees, [5, 5, 0])',
  ],
  [
    'a test whose second run sees what its first one cached',
    'const now = [1, 100, 101].map(lib.fee); assert.deepEqual((globalThis.fees ??= now), [5, 5, 0])',
  ],
])('code that is guarded through %s has no survivor', async (_name, body) => {
  expect((await mutantsOf(withFee(body))).mutants).toMatchObject({ total: 5, noticed: 5 });
});

test('a test that fails on any rewriting of the source notices nothing', async () => {
  const lints = "assert.ok((await import('node:fs')).readFileSync('lib.js', 'utf8').startsWith('export'))";
  expect((await mutantsOf(withFee(lints))).mutants).toMatchObject({ total: 0, untried: 0 });
});

test('the tests of a built copy notice mutants of its source', async () => {
  const tests = nodeTests('assert.deepEqual([1, 100, 101].map(lib.fee), [5, 5, 0])').replace('../lib', '../out/lib');
  const base = { ...BASE, '.gitignore': 'out\n', 'proofhouse.yaml': 'build: mkdir -p out && cp lib.js out\n' };
  const { mutants } = await mutantsOf(changed(base, { 'lib.js': FEE, 'test/lib.test.js': tests }));
  expect(mutants).toMatchObject({ total: 5, noticed: 5 });
});

test('where a skipped test may guard the code, its survivors are only a note', async () => {
  const skipped = `${nodeTests()}\ntest('fee', { skip: true }, () => assert.equal(lib.fee(1), 5));`;
  const { asked, noted } = await mutantsOf(changed(BASE, { 'lib.js': FEE, 'test/fee.test.js': skipped }));
  expect([asked, noted]).toEqual([[], [expect.stringContaining('test/fee.test.js has tests that did not run')]]);
});

test('a hunk that hangs, floods or does not build when it is reverted is no survivor', async () => {
  const program = (lines: string[]) => `${lines.join('\n:\n')}\necho done\n`;
  const base = {
    'proofhouse.yaml': 'build: sh -n run.sh\n',
    'package.json': '{"scripts":{"test":"sh test/run.sh"}}',
    'test/run.sh': 'echo 1..1; [ "$(sh run.sh)" = done ] && echo ok 1 || echo not ok 1\n',
    'run.sh': program(['exit 1', 'sleep 999', 'yes >&2', 'true', 'fi']),
  };
  const { mutants, survivors } = await mutantsOf(
    changed(base, { 'run.sh': program(['a=1', 'b=1', 'c=1', 'd=1', 'e=1']) }),
  );
  expect([mutants, survivors]).toMatchObject([{ total: 2, noticed: 1, discarded: 3, untried: 0 }, ['7: d=1 → true']]);
});

test('a mutant that loops for ever or ends the process inside a test does not take the others with it', async () => {
  const code = `export function last(list) {
  let n = 0;
  while (list[n + 1] !== undefined)
    n++;
  if (n === 0) process.exit(1);
  return list[n];
}\n`;
  const repo = changed(BASE, {
    'lib.js': ONE + code,
    'test/lib.test.js': nodeTests(TESTS_ONE, 'assert.equal(lib.last([7, 8]), 8)'),
  });
  const { survivors, mutants } = await mutantsOf(repo);
  expect([survivors, mutants.untried]).toEqual([['3: 0 → 1', '6: n === 0 → false'], 0]);
});

test('with no time for them, mutants are counted as untried, and raise nothing', async () => {
  const { mutants, asked } = await reviewed(withFee(), '--seconds', '0.001');
  expect([mutants.total, mutants.untried + mutants.unread > 0, asked]).toEqual([0, true, []]);
});

const LOOP = { base: 'HEAD', 'stop-check': 'node lib.js', 'review-seconds': 200, rounds: 1 };
const loop = (repo, attacker: string, ...flags: string[]) =>
  repo.run(
    'loop',
    'Add a fee',
    '--stop',
    'It is charged',
    '--attacker',
    attacker,
    ...flags,
    ...Object.entries(LOOP).flatMap(([name, value]) => [`--${name}`, String(value)]),
  );

test('a loop with only a smoke probe says what nobody tried, and with --strict is not clean', async () => {
  const repo = withFee();
  const { stdout } = await loop(repo, attacking(SMOKE));
  expect(stdout).toMatch(/^clean/);
  expect(stdout).toContain('Tests and 1 probe noticed 0 of');
  expect(stdout).toContain(
    'Nobody tried an attack of these kinds: edge-case, invalid-input, invariant, real-caller, state-order.',
  );
  const { json } = await loop(repo, attacking(SMOKE), '--strict', '--json');
  expect(json).toMatchObject({ outcome: 'blocked', reason: 'With --strict: no test or probe guards fee (lib.js:2).' });
  expect((await repo.run('loop', 'W', '--rounds', '1', '--stop', 'S', '--strict')).stderr).toContain(
    '--review-seconds above 0',
  );
});

test('the attacker is given the survivors, and a probe that notices one guards the function', async () => {
  const attacker = scripted(
    (brief, _fs, [smoke, edge]) => ({
      attacks: brief.survivors.some(({ from }) => from === 'total > 100') ? [smoke, edge] : [],
      gaps: [],
    }),
    [SMOKE, probe('edge-case', 'fee(100)', '5\n')],
  );
  const { json } = await loop(withFee(), attacker, '--strict', '--json');
  expect(json).toMatchObject({ outcome: 'clean', examined: { mutants: { probes: 2, noticed: 4, total: 5 } } });
  expect([json.examined.unattacked.includes('edge-case'), json.reason.includes('untested')]).toEqual([false, false]);
});

test('an attacker who tries a probe is told which changed lines none of its tries has reached', async () => {
  const repo = withFee();
  await repo.run('review', '--base', 'HEAD', '--seconds', '200', '--attacker', 'handoff');
  const tried = async (given: object) => {
    const file = join(scratchDir(), 'probe.json');
    writeFileSync(file, JSON.stringify(given));
    return (await repo.run('submit', '--try', file)).stdout.trim().split('\n').at(-1);
  };
  expect(await tried(SMOKE)).toBe('No attack of yours has reached these changed lines yet: lib.js:3-4');
  expect(await tried(probe('edge-case', 'fee(101)', '0\n'))).toMatch(/: lib\.js:4$/);
  expect(await tried(SMOKE)).toMatch(/: lib\.js:4$/);
});
