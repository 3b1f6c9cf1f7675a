import { expect } from 'vitest';
import { makeRepo, type Repo } from '../support/repo.ts';

interface Planted {
  /** The body of the target's one function, which takes `a` and `b`. */
  body: string;
  /** When the law applies. */
  domain?: string;
  example?: unknown[];
  timeout?: number;
}

export const configOf = (rule: object) => JSON.stringify({ rules: { calm: { text: 'It does not fail', ...rule } } });

/** A project whose law is that its target does not throw. */
export function planted({ body, domain = "typeof a === 'string'", example = ['hello'], timeout }: Planted) {
  return makeRepo({
    'target.mjs': `export function target(a, b) {\n${body}\n}\n`,
    'laws.mjs': `import { target } from './target.mjs';\nexport function law(a, b) { if (${domain}) return target(a, b); }\n`,
    'proofhouse.yaml': configOf({ law: 'laws.mjs#law', examples: [example], timeout }),
  });
}

/** A project whose rule is that this command does not crash on a variant of one example file. */
export const withCommand = (command: string, files: Record<string, string>, timeout?: number) =>
  makeRepo({
    ...files,
    'my people.csv': 'name,age\nada,36\n',
    'proofhouse.yaml': configOf({ command, examples: ['*.csv'], timeout }),
  });

/** Every finding has been run three times as a probe by then, so one that does not replay would be a gap. */
export async function titlesFound(repo: Repo, tries: number, ...flags: string[]): Promise<string[]> {
  const { json, exit } = await repo.run('attack', '--tries', String(tries), '--json', ...flags);
  expect(json.gaps).toEqual([]);
  expect(exit).toBe(json.findings.length > 0 ? 1 : 0);
  return json.findings.map(({ title }: { title: string }) => title).toSorted();
}
