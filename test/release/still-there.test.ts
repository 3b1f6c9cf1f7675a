// Programs written against a release keep working: whatever it offered is still there.
import { expect, test } from 'vitest';
import { makeRepo } from '../support/repo.ts';
import { fieldLines, SCENARIOS } from './scenarios.ts';
import { commandLines, exportLines, lostSince, serverToolLines, turnToolLines } from './surface.ts';

test.each([
  ['commands', () => commandLines(makeRepo())],
  ['exports', exportLines],
  ['mcp-tools', serverToolLines],
  ['turn-tools', turnToolLines],
  ...Object.keys(SCENARIOS).map((name) => [`json-${name}`, () => fieldLines(name)] as const),
])('nothing in the list %s of 0.1.0 is lost', async (list, today) => {
  expect(lostSince('0.1.0', list, await today())).toEqual([]);
});
