import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failureKey, whyUnrecordable } from '../../src/core/failure.ts';
import { cleanRunsNeeded } from '../../src/probe/rate.ts';
import { verdictOfRuns } from '../../src/probe/verdict.ts';
import { findProgram } from '../../src/sandbox/programs.ts';
import { probeFile } from '../support/ledger.ts';
import { prints, probe, replay, withPath, writeProgram } from '../support/probe.ts';
import { makeRepo, repoAt, scratchDir } from '../support/repo.ts';

/** Each box gets the next number as $RUN, which makes an intermittent bug repeatable. */
function numbered(app: string, env = {}) {
  const [bin, counter] = [scratchDir(), scratchDir()];
  writeProgram(
    join(bin, 'bwrap'),
    `RUN=$(ls ${counter} | wc -l); until mkdir ${counter}/$RUN 2>/dev/null; do RUN=$((RUN + 1)); done
    export RUN; exec ${findProgram('bwrap')} "$@"`,
  );
  const made = makeRepo({ 'app.sh': app });
  const repo = withPath(repoAt(made.root, { ...made.env, PROOFHOUSE_MEASURE_SECONDS: '600', ...env }), bin);
  return {
    repo,
    boxes: () => readdirSync(counter).length,
    record: () => JSON.parse(repo.read('exploits/EXP-001.json')),
  };
}

const STEPS = [prints('sh app.sh', 'fine')];
const failsEvery = (n: number) => `[ $((RUN % ${n})) = 0 ] && echo oversold || echo fine`;

test.each([
  [undefined, 1],
  [{ broke: 37, runs: 37 }, 1],
  [{ broke: 36, runs: 36 }, 2],
  [{ broke: 3, runs: 3 }, 4],
  [{ broke: 30, runs: 37 }, 5],
  [{ broke: 10, runs: 100 }, 82],
])('a rate of %j needs %i clean runs', (rate, needed) => expect(cleanRunsNeeded(rate)).toBe(needed));

test.each([3, 5, 12, 37, 80])(
  'measured in %i runs, a bug of any rate is closed by luck under 1 time in 100',
  (runs) => {
    const needed = Array.from({ length: runs }, (_, at) => cleanRunsNeeded({ broke: at + 1, runs }));
    for (let p = 0.002; p < 1; p += 0.002) {
      let [ways, luck] = [1, 0];
      for (let broke = 1; broke <= runs; broke++) {
        ways *= (runs - broke + 1) / broke;
        luck += ways * p ** broke * (1 - p) ** (runs - broke + needed[broke - 1]!);
      }
      expect(luck, `at rate ${p}`).toBeLessThan(0.01);
    }
  },
);

const RUNS: Record<string, any> = {
  held: { kind: 'held' },
  stopped: { kind: 'stopped', cause: 'precondition' },
  eight: { kind: 'broke', detector: { step: 1, expectation: 'exit 0', exit: 1, error: '8 bookings' } },
  seven: { kind: 'broke', detector: { step: 1, expectation: 'exit 0', exit: 1, error: '7 bookings' } },
  later: { kind: 'broke', detector: { step: 2, expectation: 'exit 0', exit: 1, error: '' } },
};

test.each([
  ['eight eight eight', false, 'broke', 'eight', undefined],
  ['held eight held', false, 'flaky', 'eight', { broke: 1, runs: 3 }],
  ['held eight held', true, 'broke', 'eight', { broke: 1, runs: 3 }],
  ['eight seven seven', false, 'broke', 'seven', { broke: 3, runs: 3, varies: true }],
  ['later eight eight', false, 'flaky', 'eight', { broke: 3, runs: 3, varies: true }],
  ['held stopped held', true, 'flaky', undefined, undefined],
  ['held held held', true, 'held', undefined, undefined],
])('%s, with runs: %s, is %s', (runs, oneIsEnough, result, commonest, rate) => {
  const verdict = verdictOfRuns(
    runs.split(' ').map((name) => RUNS[name]),
    oneIsEnough,
  );
  expect([verdict.result, verdict.detector, verdict.rate]).toEqual([result, RUNS[commonest!]?.detector, rate]);
  expect(whyUnrecordable(verdict as any) === undefined).toBe(commonest !== undefined);
});

test('a count in the error makes no new failure, and another error does', () => {
  const key = (name: string) => failureKey({ transcript: {}, detector: RUNS[name].detector });
  expect(key('eight')).toBe(key('seven'));
  expect(key('eight')).not.toBe(key('later'));
});

test('an intermittent bug is recorded with its rate, and only a repair closes it', async () => {
  const { repo, boxes, record } = numbered(failsEvery(3));
  const flaky = await probe(repo, STEPS, '--record');
  expect(flaky).toMatchObject({ result: 'flaky', notRecorded: expect.stringContaining('`runs: 20`') });
  expect(await probe(repo, { runs: 3, steps: STEPS }, '--record')).toMatchObject({ exploit: 'EXP-001' });
  const { rate } = record();
  expect(rate.broke / rate.runs).toBeCloseTo(1 / 3, 1);
  expect((await replay(repo, '--at', 'discovery')).status).toBe('open');

  repo.write({ 'app.sh': failsEvery(9) });
  expect((await replay(repo)).status).toBe('open');
  repo.write({ 'app.sh': 'echo fine' });
  const before = boxes();
  expect((await replay(repo)).status).toBe('closed');
  expect(boxes() - before).toBeGreaterThanOrEqual(cleanRunsNeeded(rate));

  const other = probeFile(repo, { rule: 'works', steps: [prints('sh ./app.sh', 'fine')] });
  expect((await repo.run('ledger', 'supersede', '1', '--reason', 'Moved', '--probe', other)).exit).toBe(0);
  repo.write({ 'app.sh': failsEvery(9) });
  expect((await replay(repo)).status).toBe('open');
});

test('a bug that always breaks is replayed once, also where its error text varies', async () => {
  const { repo, boxes, record } = numbered('echo "$RUN bookings" >&2; exit 1');
  expect(await probe(repo, STEPS, '--record')).toMatchObject({ exploit: 'EXP-001' });
  expect(record().rate).toEqual({ broke: record().rate.runs, runs: expect.any(Number), varies: true });
  expect(cleanRunsNeeded(record().rate)).toBe(1);
  const start = boxes();
  expect((await replay(repo)).status).toBe('open');
  const whileOpen = boxes() - start;
  repo.write({ 'app.sh': 'echo fine' });
  expect((await replay(repo)).status).toBe('closed');
  expect(boxes() - start).toBeLessThanOrEqual(2 * whileOpen);
});

test('a record is not closed on the version where it broke', async () => {
  const { repo, boxes } = numbered('[ $RUN -lt 12 ] && echo early || echo fine', { PROOFHOUSE_MEASURE_SECONDS: '0' });
  expect(await probe(repo, STEPS, '--record')).toMatchObject({ exploit: 'EXP-001' });
  repo.commit();
  while (boxes() < 12) await probe(repo, STEPS);
  for (const flags of [[], ['--at', 'HEAD'], ['--at', 'discovery']])
    expect(await replay(repo, ...flags)).toMatchObject({
      status: 'lapsed',
      observed: expect.stringContaining('depends on the clock or the machine'),
    });
  const gate = await repo.run('gate');
  expect([gate.exit, gate.stdout]).toEqual([1, expect.stringContaining('nothing has changed since it broke')]);

  const other = probeFile(repo, { rule: 'works', steps: [prints('sh ./app.sh', 'fine')] });
  const replaced = await repo.run('ledger', 'supersede', '1', '--reason', 'It read the clock', '--probe', other);
  expect(replaced.stderr).toContain('closes it with no repair');
  expect((await replay(repo)).status).toBe('closed');
});

test('a repair in a config that is no part of the version closes a record', async () => {
  const repo = makeRepo({ '.gitignore': 'proofhouse.yaml', 'proofhouse.yaml': 'build: cp old.sh app.sh' });
  repo.write({ 'old.sh': 'echo oversold', 'new.sh': 'echo fine' });
  expect(await probe(repo, STEPS, '--record')).toMatchObject({ exploit: 'EXP-001' });
  repo.write({ 'proofhouse.yaml': 'build: cp new.sh app.sh' });
  expect((await replay(repo)).status).toBe('closed');
});

test('a probe that fails silently, as it does on an empty tree, is told how to show its bug', async () => {
  const repo = makeRepo({ 'app.sh': 'echo oversold' });
  const silent = await probe(repo, [{ run: 'sh app.sh 2>&1 | grep -q fine', expect: { exit: 0 } }]);
  expect(silent).toMatchObject({ result: 'vacuous', observed: expect.stringContaining('under `expect`') });
  const idle = await probe(repo, [{ run: 'true', expect: { exit: 0 } }]);
  expect(idle).toMatchObject({ result: 'vacuous', observed: expect.not.stringContaining('may be real') });
});
