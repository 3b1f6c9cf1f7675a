// Time that ran out is no test.
import { expect, test } from 'vitest';
import { isShownClosed } from '../../src/loop/findings.ts';
import { whyNotGuarded } from '../../src/loop/guarded.ts';

const checked = (places: Record<string, string>, unread = 0): any => ({
  paths: ['a.js'],
  findings: [],
  passed: 1,
  mutants: {
    figure: { unread },
    places: Object.entries(places).map(([name, status]) => ({ file: 'a.js', name, line: 1, isFunction: true, status })),
  },
});
const question: any = { kind: 'review', review: { id: 'q', level: 'question', places: [{ file: 'a.js', name: 'f' }] } };

test.each([
  ['a test now guards it', checked({ f: 'guarded', g: 'unknown' }), true],
  ['it was deleted', checked({ g: 'guarded' }), true],
  ['it is still unguarded, under another id', checked({ f: 'unguarded' }), false],
  ['its mutants were not tried', checked({ f: 'unknown' }), false],
  ['it may have been renamed to one that was not tried', checked({ g: 'unknown' }), false],
  ['its file may not have been read', checked({}, 1), false],
  ['no mutant was planned', { ...checked({}), mutants: undefined }, false],
])('an untested-change question where %s', (_name, review, isRepaired) => {
  expect(isShownClosed(question, { review, records: [] } as any)).toBe(isRepaired);
});

test('--strict takes what was not tried for not guarded', () => {
  expect(whyNotGuarded(checked({ f: 'guarded' }))).toBeUndefined();
  expect(whyNotGuarded(checked({ f: 'unknown' }))?.reason).toContain(
    'nothing shows that a test or probe guards f (a.js:1)',
  );
  expect(whyNotGuarded(checked({ f: 'guarded' }, 2))?.reason).toContain('2 more files');
  expect(whyNotGuarded(undefined)?.reason).toContain('the change');
});
