// A real test cannot be made to fail exactly once in a sandbox that keeps nothing, so the runs here are scripted.
import { expect, test } from 'vitest';
import { repeated } from '../../src/review/tests/side.ts';
import { keyOf } from '../../src/suite/suite.ts';

const suite: any = { runner: 'jest', cwd: '', env: [], program: ['jest'], args: [], prepare: [] };
const failure: any = { id: 'a', name: 'a', titles: ['a'], file: 'a.test.js', suite: keyOf(suite), status: 'failed' };

test.each([
  [['failed'], true],
  [['passed', 'passed'], false],
  [['passed', 'failed', 'passed'], false],
  [['passed', 'failed', 'failed'], true],
])('a failure that is then %j, first alone, is believed: %s', async (statuses, isBelieved) => {
  const left = [...statuses];
  const again = async (): Promise<any> => ({ byId: new Map([['a', { ...failure, status: left.shift() }]]) });
  expect(await repeated({} as any, { suites: [suite] } as any, [failure], again)).toEqual(isBelieved ? [failure] : []);
  expect(left).toEqual([]);
});
