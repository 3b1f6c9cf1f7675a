// A real test cannot be made to fail exactly once in a sandbox that keeps nothing, so the runs here are scripted.
import { expect, test } from 'vitest';
import { repeated } from '../../src/review/tests/repeat.ts';
import { keyOf } from '../../src/suite/suite.ts';

const suite: any = { runner: 'jest', cwd: '', env: [], program: ['jest'], args: [], prepare: [] };
const failure: any = { id: 'a', name: 'a', titles: ['a'], file: 'a.test.js', suite: keyOf(suite), status: 'failed' };

async function believes(result: 'failed' | 'passed', statuses: string[], ms = 100) {
  const left = [...statuses];
  const runs = [{ ms }];
  const again = async (): Promise<any> => ({ runs, byId: new Map([['a', { ...failure, status: left.shift() }]]) });
  const { believed, needOthers } = await repeated(
    {} as any,
    { suites: [suite], runs } as any,
    [failure],
    result,
    again,
  );
  expect(left).toEqual([]);
  return needOthers.length > 0 ? 'with the others' : believed.length > 0;
}

test.each([
  [['failed'], true],
  [['passed', 'passed'], false],
  [['passed', 'failed', 'passed'], false],
  [['passed', 'failed', 'failed'], 'with the others'],
])('a failure that is then %j, first alone, is believed: %s', async (statuses, isBelieved) => {
  expect(await believes('failed', statuses)).toBe(isBelieved);
});

test.each([
  [['passed', 'passed', 'passed', 'passed'], 100, true],
  [['passed', 'passed', 'passed', 'failed'], 100, false],
  [['failed', 'failed', 'failed', 'failed', 'passed', 'passed'], 100, 'with the others'],
  [['failed', 'failed', 'failed', 'failed', 'passed', 'failed'], 100, false],
  [['passed'], 5000, true],
])('a pass that is then %j, at %i ms a run, is believed: %s', async (statuses, ms, isBelieved) => {
  expect(await believes('passed', statuses, ms)).toBe(isBelieved);
});
