// What could not run shows nothing: a starved step, a file that was never supplied, a control that did not build.
import { expect, test } from 'vitest';
import { doubtfulNames } from '../../src/probe/unsupplied.ts';
import { deadline } from '../../src/sandbox/deadline.ts';
import { configWith, expectPass, expectSaid, gaugedRepo, probe as gaugeProbe } from '../support/evidence.ts';
import { prints, probe } from '../support/probe.ts';
import { makeRepo } from '../support/repo.ts';

/** When a limit of 2 s passes on two cores, for a box that always has this many runnable threads and gets this many cores. */
function passesAt(runnable: number, coresGiven: number, firstLook = 50) {
  let now = 0;
  const usage = () => ({ runnable, cpuMs: now * coresGiven });
  const isLate = deadline(2000, usage, () => now, 2);
  now = firstLook;
  while (!isLate()) now += 50;
  return now;
}

test.each([
  ['sleeps', 0, 0, 2000],
  ['spins on an idle machine', 1, 1, 2000],
  ['crowds both cores by itself', 16, 2, 2000],
  ['gets an eighth of a core', 1, 1 / 8, 16_000],
  ['gets one of the two cores that it could use', 4, 1, 4000],
])('the time limit of a box that %s', (_, runnable, coresGiven, ms) => {
  expect(passesAt(runnable, coresGiven)).toBe(ms);
});

test('a first look that comes after the limit does not end a starved box', () => {
  expect(passesAt(1, 1 / 8, 3000)).toBe(16_000);
});

test('a box that gets next to no CPU gets no verdict', () => {
  expect(() => passesAt(1, 0.01)).toThrow('too busy');
});

test.each(['sleep 600', 'while :; do :; done'])('a real hang breaks: %s', async (hang) => {
  const repo = makeRepo({ 'app.sh': hang });
  expect(await probe(repo, [prints('sh app.sh', 'done', { timeout: 0.3 })])).toMatchObject({
    result: 'broke',
    detector: { expectation: 'ends within 0.3 s' },
  });
});

const CSV = { files: { 'in.csv': 'a\n' } };
const refuses = (text: string) => ({ exit: 1, stderr: { contains: text } });

test.each([
  ['app .probe/input.csv', {}, CSV, true],
  ['app .probe/input.csv', refuses('row 2'), CSV, true],
  ['app .probe/input.csv', { exit: 1 }, CSV, true],
  ['app .probe/input.csv', refuses('row 2'), { hypothesis: 'A missing column is accepted' }, true],
  ['sh .probe/go.sh', {}, { files: { 'go.sh': 'app "$PWD/.probe/in.csv"' } }, true],
  ['app .probe/in.csv', {}, CSV, false],
  ['app .probe/*.csv .probe/in.$EXT .probe/i${N}', {}, CSV, false],
  ['app .probe/data ".probe/my file"', {}, { files: { 'data/a': '', 'my file': '' } }, false],
  ['app .probe/missing.csv', {}, CSV, false],
  ['app .probe/x.csv', { exit: 1 }, {}, false],
  ['app .probe/x.csv', refuses('x.csv'), {}, false],
  ['app .probe/x.csv', refuses('not found'), {}, false],
  ['app .probe/x.csv', {}, { hypothesis: 'A missing config file is not replaced by defaults' }, false],
  ['app .probe/in.csv .probe/out', { file: { path: '.probe/out', contains: 'a' } }, CSV, false],
  ['app .probe/in.csv .probe/out && cat .probe/out', {}, CSV, false],
])('%s, expecting %j, with %j: in doubt is %s', (run, wanted, more, inDoubt) => {
  expect(doubtfulNames({ ...more, steps: [{ run, expect: wanted }] }, 0).length > 0).toBe(inDoubt);
});

test('a file that was never supplied makes no record, unless the probe means it or it plays no part', async () => {
  const repo = makeRepo({ 'app.sh': 'cat "$1" && echo imported', 'crash.sh': 'echo "Error: boom" >&2; exit 1' });
  const typo = prints('sh app.sh .probe/input.csv', 'imported');
  expect(await probe(repo, { ...CSV, steps: [typo] }, '--record')).toMatchObject({
    result: 'vacuous',
    observed: expect.stringContaining('names .probe/input.csv'),
  });
  expect(repo.has('exploits')).toBe(false);
  for (const steps of [
    [{ run: 'test ! -e .probe/input.csv' }, typo],
    [prints('sh crash.sh .probe/in.csv .probe/out.csv', 'imported')],
  ])
    expect((await probe(repo, { ...CSV, steps })).result).toBe('broke');
});

test('--broken-at a revision that does not build is no break', async () => {
  const repo = makeRepo({ 'proofhouse.yaml': 'build: cp source.sh app.sh' });
  repo.write({ 'source.sh': 'echo right' });
  expect(await probe(repo, [prints('sh app.sh', 'right')], '--broken-at', 'HEAD')).toMatchObject({
    exit: 3,
    brokenAt: { result: 'unavailable' },
    notRecorded: expect.stringContaining('the build failed'),
  });
});

test("a gauge's control that breaks only because its build failed does not count", async () => {
  const repo = gaugedRepo({
    'proofhouse.yaml': configWith({}, { build: 'touch built.sh && test -d plugin && echo "echo hello" > built.sh' }),
    'probes/a.yaml': gaugeProbe('sh built.sh'),
  });
  await expectSaid(repo, 'measure', 3, /control-unavailable/);
  repo.write({ 'probes/a.yaml': gaugeProbe('sh app.sh') });
  await expectPass(repo, 'measure');
});
