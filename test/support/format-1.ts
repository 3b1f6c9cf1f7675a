// The project that the fixtures of format 1 were made in.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { CHECKOUT, repoAt, scratchDir, testEnv } from './repo.ts';

export const FIXTURES = join(CHECKOUT, 'test/fixtures/format-1');

/** Its first commit, with `changes` laid over it. The fixed date gives the commit that the records and receipts name. */
export function formatOneProject() {
  const dir = scratchDir();
  const date = '2026-01-01T00:00:00Z';
  const repo = repoAt(join(dir, 'project'), { ...testEnv(dir), GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
  cpSync(join(FIXTURES, 'base'), repo.root, { recursive: true });
  repo.git('init', '-q', '-b', 'main');
  const record = JSON.parse(readFileSync(join(FIXTURES, 'changes/exploits/EXP-001.json'), 'utf8'));
  expect(repo.commit('Start')).toBe(record.version.base);
  cpSync(join(FIXTURES, 'changes'), repo.root, { recursive: true });
  return repo;
}
