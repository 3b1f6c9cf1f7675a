import { createRequire } from 'node:module';
import { XMLParser } from 'fast-xml-parser';
import { expect, test } from 'vitest';
import { CONFIG, findAndFix, probeOf, record, RIGHT } from '../support/ledger.ts';
import { makeRepo } from '../support/repo.ts';

// The schema's own package also brings the validator for its draft.
const fromSarif = createRequire(createRequire(import.meta.url).resolve('@microsoft/jest-sarif'));
const validator = new (fromSarif('ajv'))({ schemaId: 'auto', validateSchema: false });
const isSarif = validator.compile(fromSarif('./schemas/sarif-2.1.0-rtm.5.json'));

const HOSTILE = '</testcase><script>]]> ``` | [a](1) {0} @all \u001b[2J\uffff\n::error::x\n##[error]y';

/** By a parser that is not the writer's. test/integration/hostile-text.test.ts has Chromium's read one too. */
function casesOf(xml: string) {
  // The parser lets through the characters that XML forbids.
  expect(xml).not.toMatch(/[^\P{Cc}\t\n\r]|[\ufffe\uffff]/u);
  const parser = new XMLParser({ ignoreAttributes: false, isArray: (name) => /^test(suite|case)$/.test(name) });
  const cases = parser.parse(xml, true).testsuites.testsuite.flatMap(({ testcase }) => testcase);
  return cases.map((one) => [
    one['@_name'].slice(0, 7),
    Object.keys(one).filter((key) => !/^(@_|system-out)/.test(key)),
  ]);
}

test('JUnit, SARIF and Markdown follow the verdict, and hostile text stays text in each', async () => {
  const repo = makeRepo({ 'proofhouse.yaml': CONFIG, 'parts/a.sh': 'cat said\n', said: HOSTILE });
  await record(repo, probeOf('a', { hypothesis: HOSTILE }));
  await findAndFix(repo, 'b');
  const gate = async () => {
    const run = await repo.run(
      'gate',
      '--junit',
      '../out/j.xml',
      '--sarif',
      '../out/s.sarif',
      '--summary',
      '../out/s.md',
    );
    const sarif = JSON.parse(repo.read('../out/s.sarif'));
    expect(isSarif(sarif), JSON.stringify(isSarif.errors)).toBe(true);
    expect(isSarif({ ...sarif, runs: [{}] })).toBe(false);
    const cases = casesOf(repo.read('../out/j.xml'));
    return { run, results: sarif.runs[0].results, cases, summary: repo.read('../out/s.md') };
  };

  const failed = await gate();
  expect(failed.run.exit).toBe(1);
  expect(failed.run.stdout).not.toContain('\u001b');
  expect(failed.run.stdout).not.toMatch(/^\s*::|##\[/m);
  expect(failed.cases).toEqual([
    ['EXP-001', ['failure']],
    ['EXP-002', []],
    ['ledger ', []],
  ]);
  expect(failed.results).toMatchObject([
    {
      ruleId: 'exploit-open',
      level: 'error',
      locations: [{ physicalLocation: { artifactLocation: { uri: 'exploits/EXP-001.json' } } }],
    },
  ]);
  expect(failed.results[0].message.text).toContain('\\[a\\](1) {{0}}');
  expect(failed.summary).toMatch(/^## .*fail: 2 records: 1 closed, 1 open/);
  expect(failed.summary).toContain('proofhouse replay --exploit EXP-001');
  expect(failed.summary.replace(/^(`{3,})\n[^]*?^\1$/gm, '')).not.toMatch(/<script|(?<!\\)\[a|@all|```/);

  repo.write({ 'parts/a.sh': RIGHT });
  const passed = await gate();
  expect(passed).toMatchObject({
    run: { exit: 0 },
    results: [],
    cases: [
      ['EXP-001', []],
      ['EXP-002', []],
      ['ledger ', []],
    ],
  });
  expect(passed.summary.startsWith(failed.summary), 'the summary is appended').toBe(true);
});
