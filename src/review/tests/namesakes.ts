// Tests of one name are numbered in order, so adding or removing one gives the others another id. Pure.
import { remember } from '../../core/memo.ts';
import type { TestResult } from '../../suite/suite.ts';
import { withIds, type Side } from './side.ts';
import { bodyOf, isSameText } from './test-text.ts';

/** More than this are the rows of a table, whose text tells nothing apart. */
const MAX_NAMESAKES = 20;

function namesakesIn({ tests }: Side): Map<string, TestResult[]> {
  const groups = new Map<string, TestResult[]>();
  for (const test of tests) remember(groups, `${test.unit ?? test.file} ${test.name}`, () => []).push(test);
  return groups;
}

/** The base, with each test under the id of the change's test that has the same text. Those that are left pair up in order. */
export function alignedWith(base: Side, change: Side): Side {
  const ids = new Map<string, string>();
  const now = namesakesIn(change);
  for (const [key, olds] of namesakesIn(base)) {
    const left = new Set(now.get(key));
    const most = Math.max(olds.length, left.size);
    if (most < 2 || most > MAX_NAMESAKES || left.size === 0) continue;
    const pairs = (old: TestResult, isMatch: (test: TestResult) => boolean): boolean => {
      const match = [...left].find(isMatch);
      if (match) ids.set(old.id, match.id);
      return match !== undefined && left.delete(match);
    };
    const edited = olds.filter((old) => !pairs(old, (test) => isSameText(bodyOf(base, old), bodyOf(change, test))));
    for (const old of edited) if (!pairs(old, () => true)) ids.set(old.id, `${old.id} of the base`);
  }
  return withIds(base, ids);
}
