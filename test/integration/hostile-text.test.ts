// Text from agents and targets stays text in everything that proofhouse prints or writes.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { RUNNERS } from '../../src/config/sections/ledger.ts';
import { launchBrowser, openPage } from '../support/browser.ts';
import { loopArguments, replying, scripted } from '../support/loop.ts';
import { makeRepo, scratchDir } from '../support/repo.ts';
import { AMEND, KERNEL, TILL, TOURNAMENT } from '../support/till.ts';

/** Short enough to be shown whole in a title. */
const MARKUP = '<img src=x onerror=alert(1)>[evil](//a.test) **evil** `evil` | www.a.test';
const HOSTILE = [
  `${MARKUP} \u001b[2J\u0007\u009b\u202e\r"'\\ */ """ ]]> --> $(evil) {0}`,
  'FORGED: clean',
  '::error::FORGED',
  '# FORGED',
  '```',
  '</pre></td></table></details></testcase></style><script>alert(1)</script>\u2028<!-- /proofhouse:exploits -->',
].join('\n');
/** What a terminal or an editor would obey. */
const ACTIVE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e]/u;
const OUR_MARKDOWN = 'h1 h2 h3 h4 p ul ol li strong code pre blockquote table thead tbody tr th td details summary sub';

let browser;
beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser?.close());

function expectTerminal({ stdout, stderr }) {
  expect(stdout).toContain(MARKUP);
  for (const text of [stdout, stderr]) {
    expect(text).not.toMatch(ACTIVE);
    // Neither a line that looks like one of ours, nor one that a CI runner obeys.
    expect(text).not.toMatch(/^(FORGED|# FORGED|\s*::)/m);
  }
}

async function expectMarkdown(markdown) {
  expect(markdown).not.toMatch(ACTIVE);
  const file = join(scratchDir(), 'rendered.html');
  writeFileSync(file, `<meta charset="utf-8"><body>${marked.parse(markdown, { async: false })}`);
  const { page, noise } = await openPage(browser, file);
  const elements = await page.$$eval('body *', (all) => all.map((one) => [one.localName, one.textContent]));
  expect(elements.filter(([name]) => !OUR_MARKDOWN.split(' ').includes(name))).toEqual([]);
  expect(elements.filter(([, text]) => /^(evil|FORGED)$/.test(text))).toEqual([]);
  expect(await page.textContent('body')).toContain(MARKUP);
  expect(noise).toEqual([]);
}

async function expectReports(repo) {
  const { html, markdown } = (await repo.run('report', '--json')).json;
  await expectMarkdown(readFileSync(markdown, 'utf8'));
  const { page, noise } = await openPage(browser, html, { width: 360 });
  expect(await page.locator('img, script, body style, [onerror], a:not([href^="#"])').count()).toBe(0);
  await page.$$eval('details', (all) => all.forEach((fold) => (fold.open = true)));
  const shown = await page.innerText('main');
  expect(shown).toContain(MARKUP);
  expect(shown).toContain('<script>alert(1)</script>');
  expect(shown).not.toMatch(ACTIVE);
  expect(await page.locator('main > footer').count()).toBe(1);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(360);
  expect(noise).toEqual([]);
}

async function expectLedger(repo) {
  expectTerminal(await repo.run('ledger'));
  expectTerminal(await repo.run('replay', '--exploit', 'EXP-001', '--at', 'discovery'));
  await expectMarkdown(repo.read('CHANGELOG.md'));
  expect(repo.read('CHANGELOG.md').split('<!-- /proofhouse:exploits -->')).toHaveLength(2);
  expect((await repo.run('ledger', 'verify', '--strict')).exit).toBe(0);
}

test('in a code run, from every role and from the program', async () => {
  const rules = { right: HOSTILE };
  const repo = makeRepo({ 'proofhouse.yaml': JSON.stringify({ rules }), 'say.sh': 'cat said\n', said: HOSTILE });
  const attack = (category, contains) => ({
    hypothesis: HOSTILE,
    category,
    rule: 'right',
    finding: { severity: 'high', path: HOSTILE, expected: HOSTILE },
    steps: [{ run: 'sh say.sh', expect: { stdout: { contains } } }],
  });
  const agent = scripted(
    ({ role, findings }, fs, { text, attacks }) => {
      if (role === 'attack') return { attacks, gaps: [{ attack: text, blocker: text, blocking: false }] };
      if (role === 'judge')
        return {
          decisions: findings.map(({ id }) => ({ finding: id, restated: text, decision: 'fix', reason: text })),
        };
      fs.writeFileSync(`${role}.test <img src=x>\u001b[2J\nFORGED`, text);
      if (role === 'build') return { summary: text };
      fs.appendFileSync('said', '\nright\n');
      return { rootCause: text, summary: text, sweep: text };
    },
    { text: HOSTILE, attacks: [attack('smoke', 'evil'), attack('edge-case', 'right')] },
  );
  const flags = { agent, builder: undefined, stop: HOSTILE, constraint: HOSTILE, 'stop-check': 'sh say.sh' };
  const looped = await repo.run(...loopArguments(flags).slice(0, -1));
  expect(looped.stdout, looped.stderr).toMatch(/^clean/);
  expectTerminal(looped);
  expectTerminal(await repo.run('loop', '--resume', '--verbose'));
  await expectReports(repo);
  await expectLedger(repo);

  // test/integration/generated-tests.test.ts has each runner run such a test.
  for (const runner of RUNNERS) {
    await repo.run('generate-tests', '--runner', runner, '--out', runner);
    const [name] = readdirSync(repo.path(runner));
    const text = repo.read(`${runner}/${name}`);
    expect(text.replace(/\n(\/\/|#) \|/g, '')).toContain(MARKUP);
    expect(text).not.toMatch(ACTIVE);
    expect(text.replace(runner === 'pytest' ? /^# .*/gm : /^\/\/ .*/gm, '')).not.toMatch(/evil|FORGED|alert/);
    repo.write({ [runner]: null });
  }

  repo.write({ said: HOSTILE });
  const out = scratchDir();
  const files = ['junit', 'sarif', 'summary'];
  const gated = await repo.run('gate', ...files.flatMap((name) => [`--${name}`, join(out, name)]));
  expect(gated.exit).toBe(1);
  expectTerminal(gated);
  const [junit, sarif, summary] = files.map((name) => readFileSync(join(out, name), 'utf8'));
  await expectMarkdown(summary);

  const xml = await (
    await browser.newPage()
  ).evaluate((text) => {
    const { documentElement: root } = new DOMParser().parseFromString(text, 'text/xml');
    return { names: [...root.querySelectorAll('*')].map(({ localName }) => localName), text: root.textContent };
  }, junit);
  expect(xml.names.filter((name) => !/^(testsuite|testcase|failure|system-out)$/.test(name))).toEqual([]);
  expect(xml.text).toContain(MARKUP);
  expect(xml.text).not.toMatch(ACTIVE);

  const { text } = JSON.parse(sarif).runs[0].results[0].message;
  // SARIF escapes brackets, which make links, and doubles braces, which make placeholders.
  expect(text.replace(/\\(.)/g, '$1')).toContain(MARKUP);
  expect(text.replace(/\\.|{{|}}/g, '')).not.toMatch(/[[\]{}]/);
  expect(text).not.toMatch(ACTIVE);
});

test('in the reason why an agent is blocked', async () => {
  const repo = makeRepo({ 'half.sh': 'echo 4' });
  const builder = replying({ blocked: { needs: 'decision', reason: HOSTILE } });
  expectTerminal(await repo.run(...loopArguments({ builder }).slice(0, -1)));
  await expectReports(repo);
});

test("in a kernel's articles and objectives", async () => {
  const quoted = JSON.stringify(HOSTILE);
  const repo = makeRepo({
    ...TILL,
    'till-v0.1.yaml': KERNEL.replace('The till keeps a float.', () => quoted),
    'T1.yaml': TOURNAMENT.replace("The café's till is emptied.", () => quoted),
  });
  expectTerminal(await repo.run('tournament', '--config', 'T1.yaml'));
  await expectMarkdown(repo.read('reports/T1.md'));
  const looped = await repo.run(...AMEND);
  expect(looped.stdout, looped.stderr).toMatch(/^clean/);
  expectTerminal(looped);
  expectTerminal(await repo.run('loop', '--resume', '--verbose'));
  await expectReports(repo);
  await expectLedger(repo);
});
