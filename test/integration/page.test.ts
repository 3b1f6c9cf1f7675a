// The page in real Chromium.
import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser, openPage } from '../support/browser.ts';
import { makeRepo } from '../support/repo.ts';
import { AMEND, TILL } from '../support/till.ts';

/** Runs in the page. The lowest WCAG contrast of any text against what lies behind it. */
function lowestContrast() {
  const luminance = (colour) => {
    const linear = colour.match(/[\d.]+/g).map((byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05;
  };
  const behind = (element) => {
    const { backgroundColor } = getComputedStyle(element);
    return backgroundColor.startsWith('rgba') ? behind(element.parentElement) : backgroundColor;
  };
  const ratios = [...document.querySelectorAll('main *')]
    .filter(({ childNodes }) => [...childNodes].some(({ nodeType }) => nodeType === Node.TEXT_NODE))
    .map((element) => luminance(getComputedStyle(element).color) / luminance(behind(element)));
  return {
    contrast: Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio))),
    paper: luminance(behind(document.body)),
  };
}

test('it loads nothing, tells a capture once, and can be read in light, in dark and on a phone', async () => {
  const repo = makeRepo(TILL);
  await repo.run(...AMEND);
  const { html } = (await repo.run('report', '--json')).json;
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());

  for (const [width, colorScheme] of [
    [1100, 'light'],
    [360, 'dark'],
  ]) {
    const { page, noise } = await openPage(browser, html, { width, colorScheme });
    expect(await page.innerText('.stamp')).toMatch(/^clean\s+level recorded$/i);
    const finding = page.locator('article').first();
    expect(await finding.locator('.timeline code').allInnerTexts()).toEqual(['cash: 2 → 1', 'cash: 1 → 0']);
    expect(await finding.locator('figure').last().innerText()).not.toContain('cash: 2');
    expect(await finding.innerText()).toMatch(/article 1\.1.*till-v0\.1\.yaml → till-v0\.2\.yaml \+\d+ −\d+/s);
    expect(await finding.locator('.added').allInnerTexts()).toContain('+version: "0.2"\n');

    const [expected, observed] = await Promise.all([0, 1].map((at) => finding.locator('figure').nth(at).boundingBox()));
    expect(expected.y === observed.y).toBe(width > 640);
    await page.$$eval('details', (all) => all.forEach((fold) => (fold.open = true)));
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
    const { contrast, paper } = await page.evaluate(lowestContrast);
    expect(contrast).toBeGreaterThanOrEqual(4.5);
    expect(paper > 0.5).toBe(colorScheme === 'light');
    const targets = await page.$$eval('nav a', (all) =>
      all.map(({ hash }) => document.querySelector(`${hash} h2`)?.textContent),
    );
    expect(targets).toEqual(['Round 1', 'Round 2', 'Stop evidence', 'Ledger', 'Notes']);
    expect(noise).toEqual([]);
  }
});
