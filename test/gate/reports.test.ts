import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { CONFIG, findAndFix, probeOf, record, RIGHT } from '../support/ledger.ts';
import { makeRepo } from '../support/repo.ts';

// The schema's own package also brings the validator for its draft.
const fromSarif = createRequire(createRequire(import.meta.url).resolve('@microsoft/jest-sarif'));
const validator = new (fromSarif('ajv'))({ schemaId: 'auto', validateSchema: false });
const isSarif = validator.compile(fromSarif('./schemas/sarif-2.1.0-rtm.5.json'));

const HOSTILE = '</testcase><script>]]> ``` | [a](1) {0} @all \u001b[2J\uffff\n::error::x\n##[error]y';

// An XML parser that is not the writer's.
const READ_JUNIT = `import json, sys, xml.etree.ElementTree as X
print(json.dumps([[case.get('name')[:7], [part.tag for part in case if part.tag != 'system-out']] for case in X.parse(sys.argv[1]).iter('testcase')]))`;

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
    const cases = JSON.parse(
      execFileSync('python3', ['-c', READ_JUNIT, repo.path('../out/j.xml')], { encoding: 'utf8' }),
    );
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
