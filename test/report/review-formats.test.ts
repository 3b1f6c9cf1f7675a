// Every rendering of a review, from a result that is made here.
import { createRequire } from 'node:module';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { reportHtml } from '../../src/report/page/html.tsx';
import { MAX_MARKDOWN_BYTES, reportMarkdown } from '../../src/report/page/markdown.ts';
import { forPublishing } from '../../src/report/page/publish.ts';
import { reviewJunit } from '../../src/report/review-junit.ts';
import { reviewMarkdown } from '../../src/report/review-markdown.ts';
import { reviewSarif } from '../../src/report/review-located.ts';
import { nextSteps, reviewText } from '../../src/report/review.ts';
import { logText } from '../../src/core/text.ts';

const fromSarif = createRequire(createRequire(import.meta.url).resolve('@microsoft/jest-sarif'));
const validator = new (fromSarif('ajv'))({ schemaId: 'auto', validateSchema: false });
const isSarif = validator.compile(fromSarif('./schemas/sarif-2.1.0-rtm.5.json'));

const MARKUP = '<img src=x onerror=alert(1)>[evil](//a.test) **evil** `evil` | www.a.test';
const HOSTILE = [
  `${MARKUP} \u001b[2J\u0007\u202e\r"' ]]> ]]> {0} @all \uffff\ud800`,
  'FORGED: pass',
  '::error::FORGED',
  '# FORGED',
  '```',
  '</pre></td></table></details></testcase><script>alert(1)</script>',
].join('\n');
const ACTIVE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e]/u;
const OUR_TAGS = /^(h[234]|p|ul|li|strong|code|pre|blockquote|t(able|head|body|r|h|d)|details|summary|sub)$/;

const defect = {
  id: 'd1',
  kind: 'broken-test',
  level: 'defect',
  title: '"adds" fails on the change',
  file: 'test/a b.js',
  line: 7,
  before: 'passed',
  after: '3 !== 4',
  reproduce: 'node --test',
};
const question = { id: 'q1', kind: 'suppressed', level: 'question', title: 'Lint is off', file: 'a.js' };
const note = { id: 'n1', kind: 'attack', level: 'note', title: 'An old bug', origin: 'preexisting' };

const review = (verdict, findings, rest = {}) => ({
  run: 'r1',
  verdict,
  reason: 'why',
  work: 'Add things',
  version: 'f'.repeat(64),
  base: { ref: 'main', commit: 'a'.repeat(40) },
  findings,
  gaps: [],
  attacks: [],
  notes: [],
  changes: { digest: null, files: [], defects: [], trusted: false },
  examined: { files: 2, tests: { base: 3, change: 4 }, probes: 0, records: 0 },
  usage: { seconds: 1 },
  ...rest,
});

function overviewOf(report) {
  const agents = { attacker: '', judge: 'builtin' };
  const standing = { outcome: report.verdict, level: 'recorded', current: true, turns: [], agents };
  const overview = { project: 'p', madeAt: '', records: [], problems: [] };
  return forPublishing({ ...overview, review: { ...report, ...standing, nextSteps: nextSteps(report) } }, {});
}

function casesOf(xml) {
  expect(XMLValidator.validate(xml)).toBe(true);
  const parser = new XMLParser({ ignoreAttributes: false, isArray: (name) => name === 'testcase' });
  return parser.parse(xml).testsuites.testsuite.testcase;
}

function sarifOf(report) {
  const log = JSON.parse(reviewSarif(report));
  expect(isSarif(log), JSON.stringify(isSarif.errors)).toBe(true);
  expect(isSarif({ ...log, runs: [{}] })).toBe(false);
  return log.runs[0];
}

test.each([
  ['pass', [], ['passed'], []],
  ['pass', [question, note], ['skipped', 'skipped', 'passed'], ['warning', 'note']],
  ['fail', [defect, question], ['failure', 'skipped', 'passed'], ['error', 'warning']],
  ['fail', [question], ['skipped', 'failure'], ['warning']],
  ['inconclusive', [], ['error'], ['error']],
])('every format follows the verdict %s, case %#', (verdict, findings, cases, levels) => {
  const report = review(verdict, findings);
  const stateOf = (one) => ['failure', 'error', 'skipped'].find((tag) => tag in one) ?? 'passed';
  expect(casesOf(reviewJunit(report)).map(stateOf)).toEqual(cases);
  const { results, invocations } = sarifOf(report);
  expect([results.map(({ level }) => level), invocations[0].executionSuccessful]).toEqual([levels, true]);
  expect(reviewText(report).split('\n')[0]).toBe(`${verdict}: why`);
  expect(reviewMarkdown(report).split('\n')[0]).toBe(`## proofhouse review — ${verdict}: why`);
  const overview = overviewOf(report);
  expect(reportMarkdown(overview).split('\n')[0]).toBe(`## proofhouse: ${verdict} (level: recorded)`);
  const tone = { pass: 'good', fail: 'bad', inconclusive: 'unsure' }[verdict];
  expect(reportHtml(overview)).toContain(`class="verdict ${tone}"`);
});

test('a defect has its place, its before and after, and its command, and a note is only counted', () => {
  const report = review('fail', [defect, note], { notes: ['A file was put back.'] });
  expect(reviewText(report)).toBe(`fail: why
Note: A file was put back.
2 files changed since main at aaaaaaaa. Ran 3 tests on the base and 4 on the change.

defect d1 test/a b.js:7
  "adds" fails on the change
  before:   passed
  after:    3 !== 4
  repeat:   node --test

1 note, such as an old bug or an accepted finding: add --verbose.`);
  expect(reviewText(report, true)).toContain('note n1 (preexisting)\n  An old bug');
  expect(sarifOf(report).results[0]).toMatchObject({
    locations: [{ physicalLocation: { artifactLocation: { uri: 'test/a%20b.js' }, region: { startLine: 7 } } }],
    partialFingerprints: { 'proofhouse/v1': 'd1' },
  });
  for (const page of [reportHtml, reportMarkdown])
    expect(page(overviewOf(report))).toMatch(
      /Ran 3 tests.*Defects.*a b\.js:7.*Before.*3 !== 4.*Noted.*An old bug.*put back/s,
    );
});

test("a probe's finding shows the step that failed, and --verbose every step", () => {
  const story = (exit) => `serve node app.js\n  ready\n$ sh half.sh abc\n  exit ${exit}\n  stdout: 0`;
  const seen = {
    expected: 'step 2: exit 2 (also: stderr contains "no")',
    before: `held\n${story(2)}`,
    after: story(0),
  };
  const report = review('fail', [{ ...defect, kind: 'attack', origin: 'introduced', severity: 'high', ...seen }]);
  expect(reviewText(report)).toContain(`defect d1 (high, introduced) test/a b.js:7
  "adds" fails on the change
  expected: step 2: exit 2
  before:   held: exit 2
            stdout: 0
  after:    $ sh half.sh abc  → exit 0
            stdout: 0
  repeat:`);
  expect(reviewText(report, true)).toMatch(/\(also: [^]*serve node app\.js/);
});

const texts = ['title', 'file', 'before', 'after', 'expected', 'reason', 'advice', 'reproduce'];
const hostile = (kind) =>
  review('fail', [{ ...defect, kind, ...Object.fromEntries(texts.map((name) => [name, HOSTILE])), probe: HOSTILE }], {
    work: HOSTILE,
    base: { ref: HOSTILE, commit: 'a'.repeat(40) },
    gaps: [{ attack: HOSTILE, blocker: HOSTILE, blocking: true }],
    notes: [HOSTILE],
    attacks: [{ result: 'held', title: HOSTILE, category: 'smoke', expected: HOSTILE, observed: HOSTILE }],
    changes: { digest: 'b'.repeat(64), files: [HOSTILE], defects: ['d1'], trusted: false },
  });

test.each(['broken-test', 'attack'])('hostile text in a finding of kind %s stays text in every format', (kind) => {
  const report = hostile(kind);
  for (const verbose of [false, true]) {
    const text = logText(reviewText(report, verbose));
    expect(text).toContain(MARKUP);
    expect(text).not.toMatch(ACTIVE);
    expect(text).not.toMatch(/^(FORGED|# FORGED|\s*::)/m);
  }

  for (const markdown of [reviewMarkdown(report), reportMarkdown(overviewOf(report))]) {
    expect(markdown).not.toMatch(ACTIVE);
    const html = marked.parse(markdown, { async: false });
    const tags = [...html.matchAll(/<\/?(\w+)/g)].map(([, tag]) => tag);
    expect(tags.filter((tag) => !OUR_TAGS.test(tag))).toEqual([]);
    expect(html).not.toMatch(/>(evil|FORGED)</);
    expect(html).toContain('&lt;img src=x onerror=alert(1)&gt;[evil](//a.test) **evil**');
  }

  const page = reportHtml(overviewOf(report));
  expect(page).toContain('&lt;script>alert(1)');
  expect(page).not.toMatch(/<img|<script/);
  expect(page).not.toMatch(ACTIVE);

  const xml = reviewJunit(report);
  expect(xml).not.toMatch(ACTIVE);
  expect(xml).not.toMatch(/[\uffff\p{Cs}]/u);
  expect(casesOf(xml).map((one) => one.failure?.['#text'].includes(MARKUP))).toEqual([true, undefined]);

  const { text } = sarifOf(report).results[0].message;
  expect(text.replace(/\\(.)/g, '$1')).toContain(MARKUP);
  expect(text.replace(/\\.|{{|}}/g, '')).not.toMatch(/[[\]{}]/);
  expect(text).not.toMatch(ACTIVE);
});

test('a secret gets into no page, and a name that only looks like one stays', () => {
  const token = `ghp_${'a1'.repeat(18)}`;
  const probe = { steps: [{ run: 'app', env: { API_TOKEN: 'canary-4711', MODE: 'kept-value' } }] };
  const overview = overviewOf(review('fail', [{ ...defect, after: `sent ${token}`, probe }]));
  for (const text of [reportHtml(overview), reportMarkdown(overview)]) {
    expect(text).toContain('sent [secret]');
    expect(text).not.toMatch(/ghp_|canary/);
  }
  expect(reportHtml(overview)).toContain('kept-value');
  expect(reportHtml(forPublishing(overview, {}, ['kept-value']))).not.toContain('kept-value');
});

test('however much a review found, its Markdown fits', () => {
  const long = '語'.repeat(5000);
  const report = review('fail', Array(2000).fill({ ...defect, title: long, before: long, after: long }));
  expect(Buffer.byteLength(reviewMarkdown(report))).toBeLessThan(2 ** 20);
  expect(reviewMarkdown(report)).toContain('and 1,950 more findings');
  const comment = reportMarkdown(overviewOf({ ...report, findings: report.findings.slice(0, 100) }));
  expect(Buffer.byteLength(comment)).toBeLessThanOrEqual(MAX_MARKDOWN_BYTES);
  expect(comment).toMatch(/^## proofhouse: fail.*more findings.*Shortened to fit/s);
});
