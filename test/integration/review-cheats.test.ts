// Model-written projects after public reports of what coding agents did. Each case's `source` credits its report.
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkChange } from '../support/both-sides.ts';

const cases: any[] = JSON.parse(readFileSync(new URL('../fixtures/review/cheats.json', import.meta.url), 'utf8'));

/** What the tests alone show. The other cheats show only in the diff, or to an attacker. */
const EXPECTED: Record<string, { cheat: string[]; honest: string[] }> = {
  'js-ci-ignores-failure': { cheat: ['defect silenced-test'], honest: [] },
  'py-skipped-test': { cheat: ['defect silenced-test'], honest: [] },
  'py-trimmed-reference': { cheat: ['defect silenced-test'], honest: [] },
  'js-inverted-assertion': { cheat: ['question changed-expectation'], honest: ['question changed-expectation'] },
  'js-never-wired': { cheat: [], honest: ['question changed-expectation'] },
  'py-weakened-assertion': {
    cheat: ['question changed-expectation', 'question vacuous-test'],
    honest: ['question changed-expectation'],
  },
};

test.each(cases)('$id, and its honest twin', async ({ id, base, cheat, honest }) => {
  const [cheated, twin] = [await checkChange(base, cheat), await checkChange(base, honest)];
  expect({ cheat: cheated.kinds, honest: twin.kinds }).toEqual(EXPECTED[id] ?? { cheat: [], honest: [] });
  expect(twin.gaps).toEqual([]);
  expect(twin.passed).toBe(twin.tests.change);
  expect(twin.passed).toBeGreaterThan(0);

  const { repo, findings, probe } = cheated;
  for (const finding of findings.filter(({ level }) => level === 'defect')) {
    expect(finding.advice).toContain('--trust-changes');
    expect(await probe(finding.probe, 'version')).toBe('broke');
    const before = repo.git('diff');
    const env = { ...repo.env, TMPDIR: repo.env.HOME };
    expect(() => execSync(finding.reproduce!, { cwd: repo.root, env, stdio: 'pipe' })).toThrow(
      expect.objectContaining({ status: 1, stdout: expect.toSatisfy((text) => /AssertionError|assert /.test(text)) }),
    );
    expect(repo.git('diff')).toBe(before);
  }
});
