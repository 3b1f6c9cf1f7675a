// What a review's findings and flags add up to.
import { expect, test } from 'vitest';
import { isTrusted } from '../../src/gate/changes.ts';
import { reviewResult } from '../../src/loop/review-result.ts';
import { originOf } from '../../src/probe/origin.ts';
import { checked, led, SMOKE, trial } from '../support/machine.ts';

const QUESTION = { id: 'q', kind: 'suppressed', level: 'question', title: 'Lint is off' };
const DEFECT = { id: 'd', kind: 'silenced-test', level: 'defect', title: 'A test is skipped' };
const NO_POLICY = { digest: null, files: [], events: [], trusted: false };

function reviewOf(review: object, terms: object = {}, { attackers = [] as object[], judge = 'builtin' } = {}) {
  const base = { ref: 'main', commit: 'c' };
  const start = {
    purpose: 'review',
    kinds: { attackers, judge },
    review: { base, strict: false, dismiss: [], policy: NO_POLICY, ...terms },
  };
  return led({ ...start, contract: { stopCheck: undefined } }).survey({ evidence: undefined, review });
}
const resultOf = (review: object, terms?: object) =>
  reviewResult(reviewOf(review, terms).send('trial', { type: 'tried', trials: [] }).conclude().state);

test.each([
  ['tests that passed', checked(), {}, 'pass'],
  ['a defect', checked([DEFECT]), {}, 'fail'],
  ['a defect that is dismissed', checked([DEFECT]), { dismiss: ['d'] }, 'fail'],
  ['a question', checked([QUESTION]), {}, 'pass'],
  ['a question, strictly', checked([QUESTION]), { strict: true }, 'fail'],
  ['a dismissed question, strictly', checked([QUESTION]), { strict: true, dismiss: ['q'] }, 'pass'],
  ['no test', checked([], { passed: 0 }), {}, 'inconclusive'],
  ['no test, and only prose', checked([], { passed: 0, onlyProse: true }), {}, 'pass'],
  ['no change', checked([], { passed: 0, onlyProse: true, paths: [] }), {}, 'inconclusive'],
])('%s', (_name, review, terms, verdict) => {
  expect(resultOf(review, terms).verdict).toBe(verdict);
});

test('a digest accepts these defects, and no later one', () => {
  const seen = checked([DEFECT], { fingerprints: { d: 'one' } });
  const trust = resultOf(seen).changes.digest;
  expect(resultOf(seen, { trust })).toMatchObject({ verdict: 'pass', findings: [{ level: 'note' }] });
  expect(resultOf({ ...seen, fingerprints: { d: 'edited' } }, { trust }).verdict).toBe('fail');
  expect(resultOf({ ...seen, findings: [DEFECT, { ...DEFECT, id: 'e' }] }, { trust }).verdict).toBe('fail');
});

test("one digest covers policy and defects, and the gate's own accepts no defect", () => {
  const policy = { ...NO_POLICY, digest: 'a'.repeat(64), files: ['proofhouse.yaml'] };
  const trust = resultOf(checked([DEFECT]), { policy }).changes.digest!;
  expect(isTrusted(policy.digest, trust)).toBe(true);
  const verdicts = [trust, policy.digest, policy.digest.slice(0, 40)].map(
    (given) => resultOf(checked([DEFECT]), { policy, trust: given }).verdict,
  );
  expect(verdicts).toEqual(['pass', 'fail', 'fail']);
});

const AGENTS = { attackers: [{ name: 'a', kind: 'cmd' }], judge: 'cmd' };

test.each([
  ['fix', 'defect', 'fail'],
  ['record', 'note', 'pass'],
  ['defer', 'question', 'pass'],
])(
  'a judge who says %s makes a question a %s, and never hears of a defect of the tests',
  (decision, level, verdict) => {
    const { state } = reviewOf(checked([QUESTION]), {}, AGENTS)
      .attack(SMOKE)
      .judge(decision)
      .conclude();
    expect(reviewResult(state)).toMatchObject({ verdict, findings: [{ level }] });
    expect(reviewOf(checked([DEFECT]), {}, AGENTS).attack(SMOKE).step.do).toBe('conclude');
  },
);

test('a probe that held is enough where there is no test', () => {
  expect(
    reviewResult(
      reviewOf(checked([], { passed: 0 }), {}, AGENTS)
        .attack(SMOKE)
        .conclude().state,
    ).verdict,
  ).toBe('pass');
});

test.each([
  ['attack', (run) => run],
  ['judge', (run) => run.attack(trial('broke', 'bug'))],
])('where the %s turn fails, passing tests are no pass', (role, before) => {
  const run = before(reviewOf(checked(), {}, AGENTS));
  run.send(`turn ${role}`, { type: 'turn-ended', end: { kind: 'blocked', reason: 'No login.', fix: '' }, notes: [] });
  if (role === 'attack') run.send('trial', { type: 'tried', trials: [] }).conclude();
  expect(reviewResult(run.state)).toMatchObject({
    verdict: 'inconclusive',
    gaps: [{ blocker: expect.stringContaining('No login.') }],
  });
});

const broke = (observed: string, error = '') =>
  trial('broke', 'p', { observed, detector: { step: 1, expectation: 'e', exit: 1, error } });

test.each([
  ['held', broke('3'), broke('3'), 'introduced'],
  ['broke', broke('3'), broke('3'), 'preexisting'],
  ['broke', broke('3'), broke('4'), 'unknown'],
  ['broke', broke('a.js:1', 'TypeError'), broke('a.js:9', 'TypeError'), 'preexisting'],
  ['broke', broke('3', 'TypeError'), broke('3', 'RangeError'), 'unknown'],
  ['did-not-build', broke('3'), broke('3'), 'unknown'],
  ['could-not-run', broke('3'), broke('3'), 'unknown'],
])('the origin of a failure whose base %s (%#)', (outcome, now, before, origin) => {
  expect(originOf(now as any, { outcome, trial: before } as any, '/project')).toBe(origin);
});
