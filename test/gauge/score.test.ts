import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isUndecided, readingSchema, score, type Reading } from '../../src/gauge/score.ts';

/** `held/broke` is one distinct probe's result and its control's. */
const readings = (arms: string) =>
  arms.split(' ').map((pair, at) => {
    const [result, control] = pair.split('/');
    return { path: `p${at}`, digest: String(at), result, control } as Reading;
  });

test.each([
  ['held/broke held/broke', 2, 'pass', 2, []],
  ['held/broke broke/broke', 1, 'pass', 1, ['probe-broke']],
  ['held/broke broke/broke', 2, 'fail', 1, ['probe-broke']],
  ['held/broke flaky/broke', 2, 'fail', 1, ['probe-flaky']],
  ['held/broke held/flaky', 2, 'fail', 0, ['probe-flaky', 'control-flaky']],
  ['held/broke held/held', 1, 'unmeasured', 0, ['control-held']],
  ['held/broke vacuous/broke', 1, 'unmeasured', 0, ['probe-vacuous']],
  ['held/missing', 1, 'unmeasured', 0, ['control-missing']],
  ['broke/missing', 1, 'fail', 0, ['probe-broke', 'control-missing']],
  ['held/broke held/unavailable', 2, 'unmeasured', 1, ['control-unavailable']],
  ['broke/broke unavailable/broke', 2, 'fail', 0, ['probe-broke', 'probe-unavailable']],
  ['held/broke', 2, 'fail', 1, ['too-few-probes']],
])('%s against a target of %i is %s', (arms, target, status, measured, codes) => {
  expect(score(readings(arms), target)).toMatchObject({ status, measured, problems: codes.map((code) => ({ code })) });
});

test('only a fault of the machine leaves a gauge undecided', () => {
  expect(isUndecided(score(readings('held/unavailable'), 1))).toBe(true);
  expect(isUndecided(score(readings('held/unavailable held/held'), 1))).toBe(false);
  expect(isUndecided(score(readings('broke/unavailable'), 1))).toBe(false);
});

test('a pass needs enough distinct probes that held and whose control broke, and no control that held', () => {
  const often = <T>(usual: T, all: T[]) => fc.oneof(fc.constant(usual), fc.constant(usual), fc.constantFrom(...all));
  const reading = fc.record({
    path: fc.string(),
    digest: fc.constantFrom('a', 'b', 'c', 'd'),
    result: often('held', readingSchema.shape.result.options),
    control: often('broke', readingSchema.shape.control.options),
  });
  let passes = 0;
  const property = fc.property(fc.array(reading, { maxLength: 6 }), fc.integer({ min: 1, max: 4 }), (all, target) => {
    if (score(all, target).status !== 'pass') return;
    passes += 1;
    const good = all.filter(({ result, control }) => result === 'held' && control === 'broke');
    expect(new Set(good.map(({ digest }) => digest)).size).toBeGreaterThanOrEqual(target);
    expect(all.map(({ control }) => control)).not.toContain('held');
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(passes).toBeGreaterThan(100);
});
