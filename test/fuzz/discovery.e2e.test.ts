// How few tries a planted bug takes, and how small its input ends up.
import { expect, test } from 'vitest';
import { planted, titlesFound } from './project.ts';

const FLAGS = "typeof a === 'string' && b?.constructor === Object && Object.values(b).every((v) => v === !!v)";

test.each([
  {
    bug: 'a magic string',
    body: "if (a.startsWith('xyzzy:') && a.endsWith('!plugh')) throw new Error('magic');",
    tries: 3000,
    found: "law('xyzzy:!plugh') throws",
  },
  {
    bug: 'a magic string that the source does not spell',
    body: "if (a === atob('c2VzYW1l')) throw new Error('magic');",
    tries: 1000,
    found: "law('sesame') throws",
  },
  {
    bug: 'a match of a regular expression',
    body: "if (/^ID-\\d{4}-[x-z]$/.test(a)) throw new Error('id');",
    tries: 1000,
    found: expect.stringMatching(/^law\('ID-1111-[x-z]'\) throws$/),
  },
  {
    bug: 'a length boundary',
    body: "if (a.length === 137) throw new Error('off by one');",
    tries: 2000,
    found: "law('a'.repeat(137)) throws",
  },
  {
    bug: 'a pair of options that the example lacks, and that no branch joins',
    body: `const { wide = false, quiet = false, sorted = false, raw = false, strict = false } = b;
      const width = [1, 2, 3][wide + raw * 2];
      return a.includes(';') ? width.toFixed() : [quiet, sorted, strict];`,
    domain: FLAGS,
    example: ['hello', { quiet: true }],
    tries: 4000,
    found: expect.stringMatching(/^law\(';', \{ (wide: true, raw: true|raw: true, wide: true) \}\) throws$/),
  },
  {
    bug: 'an inherited name inside a format',
    body: 'const [, name] = /^\\[(.*)\\]\\n/.exec(a) ?? []; ({ main: [] })[name]?.concat([]);',
    example: ['[main]\nuser=ada\n'],
    tries: 2000,
    found: expect.stringMatching(/^law\('\[(__proto__|toString|valueOf|constructor|hasOwnProperty)\]\\n'\) throws$/),
  },
  {
    bug: 'a character cut in half',
    body: 'encodeURIComponent(a.slice(0, 3));',
    domain: "typeof a === 'string' && a.isWellFormed()",
    tries: 2000,
    found: expect.stringMatching(/^law\('(aa|\\u\{1f600\})\\u\{1f600\}'\) throws$/),
  },
  {
    bug: 'a hang',
    body: "let at = 0; while (at < a.length) if (a[at] !== '~') at++;",
    timeout: 0.2,
    tries: 1000,
    found: "law('~') does not return",
  },
])('$bug is found in $tries tries and shrunk', async ({ tries, found, ...target }) => {
  expect(await titlesFound(planted(target), tries)).toEqual([found]);
});

test('examples may hold what JSON lacks, and the search varies it from inside', async () => {
  const repo = planted({
    body: `if (BigInt(Number(a[0])) !== a[0]) throw new Error('lossy');
      if (!Buffer.from(String(a[1])).equals(a[1])) throw new Error('not text');`,
    domain: "typeof a?.[0] === 'bigint' && Buffer.isBuffer(a[1]) && b?.[0]?.getTime && b[1]?.has?.('x') && b[2]?.get",
  });
  const examples = '[[[!!bigint 5, !!binary aGk=], [!!timestamp 2020-01-01, !!set {x}, !!omap [k: .nan]]]]';
  repo.write({ 'proofhouse.yaml': `rules: { calm: { text: Calm, law: "laws.mjs#law", examples: ${examples} } }` });
  const titles = (await titlesFound(repo, 1500)).join();
  expect(titles).toMatch(/\d{16}n, Buffer/);
  expect(titles).toMatch(/\[1n, Buffer.from\(\[\d{3}\]\)/);
});
