import { expect, test } from 'vitest';
import { makeRepo } from '../support/repo.ts';
import { planted, titlesFound } from './project.ts';

test('a noisy bug is reported once, and hides no other behind the same assertion', async () => {
  const repo = planted({
    body: "return a.replaceAll('\"', '').replace('%41', 'A');",
    domain: "typeof a === 'string' && process.getBuiltinModule('assert').equal(target(a), a)",
  });
  expect(await titlesFound(repo, 4000)).toEqual(["law('\"') throws", "law('%41') throws"]);
});

test('one key that fails differently for each type of value is one finding', async () => {
  const repo = planted({
    body: `if (a === null || typeof a !== 'object' || Array.isArray(a)) return a;
      const copy = {};
      for (const [key, value] of Object.entries(a)) copy[key] = target(value);
      return copy;`,
    domain: "isJson(a) && process.getBuiltinModule('assert').deepStrictEqual(target(a), a)",
    example: [{ name: 'box' }],
  });
  const isJson = `const isJson = (v) => v === null || ['string', 'boolean'].includes(typeof v) ||
    ([Object.prototype, Array.prototype].includes(Object.getPrototypeOf(v ?? 0)) && Object.values(v).every(isJson));`;
  repo.write({ 'laws.mjs': `${isJson}\n${repo.read('laws.mjs')}` });
  expect(await titlesFound(repo, 6000)).toEqual(["law({ ['__proto__']: 'a' }) throws"]);
});

test('shrinking does not drift to a simpler bug', async () => {
  const body = `if (a.length < 3) throw new Error('short');\nif (a.includes('|')) throw new Error('bar');`;
  const titles = await titlesFound(planted({ body }), 1500);
  expect(titles).toEqual(["law('a') throws", expect.stringMatching(/^law\('(\|aa|a\|a|aa\|)'\) throws$/)]);
});

test('one mistake that breaks two laws on many inputs is one finding, and hides no other', async () => {
  const law = (name: string) => ({ text: 'It does not fail', law: `laws.mjs#${name}`, examples: [['a=b']] });
  const repo = makeRepo({
    'target.mjs': `const valueOf = (line) => line.split('=')[1].trim();
      export const read = (text) => (text.startsWith('#') ? valueOf(text.slice(1)) : valueOf(text));
      export const size = (text) => (valueOf(text) === '%' ? null : text).length;`,
    'laws.mjs': `import { read, size } from './target.mjs';
      export function reads(text) { if (typeof text === 'string') read(text); }
      export function sizes(text) { if (typeof text === 'string') size(text); }`,
    'proofhouse.yaml': JSON.stringify({ rules: { reads: law('reads'), sizes: law('sizes') } }),
  });
  expect(await titlesFound(repo, 2500)).toEqual([
    "reads('a') throws, and the same error breaks sizes",
    "sizes('=%') throws",
  ]);
});
