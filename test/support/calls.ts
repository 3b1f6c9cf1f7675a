// Reviews with compared calls, on a scratch repository whose working tree holds a change.
import { expect } from 'vitest';
import { makeRepo, type Repo } from './repo.ts';

type Files = Record<string, string | null>;

export function changedRepo(base: Record<string, string>, change: Files, prepare = (_repo: Repo) => {}) {
  const repo = makeRepo({ '.gitignore': 'node_modules\n__pycache__\n', ...base });
  prepare(repo);
  repo.git('checkout', '-qb', 'work');
  repo.write(change);
  return repo;
}

/** The search of a small function ends long before this limit, however slow the machine is. */
export async function reviewCalls(repo: Repo, ...flags: string[]) {
  const { json, stderr } = await repo.run('review', '--base', 'main', '--seconds', '60', '--json', ...flags);
  expect(json.gaps, stderr).toEqual([]);
  const findings = json.findings.filter(({ kind }: any) => kind === 'new-crash' || kind === 'changed-behaviour');
  return {
    ...json,
    findings,
    told: findings.map(({ level, kind, title }: any) => `${level} ${kind}: ${title}`).toSorted(),
  };
}

/** A file for node:test, whose one test runs this code. */
export const nodeTest = (imports: string, body: string) =>
  `import test from 'node:test';\nimport assert from 'node:assert/strict';\n${imports}\ntest('works', async () => {\n${body}\n});\n`;

export const manifest = (more = {}) =>
  JSON.stringify({ name: 'sample', type: 'module', scripts: { test: 'node --test' }, ...more });
