// Runs inside a box: does a browser step's actions in Chromium, and prints what the page then shows.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Locator, Page } from 'playwright-core';
import { pageChecks, rolesOf, type PageState } from '../expect.ts';
import type { BrowserStep, Element } from '../schema.ts';

export interface BrowserJob {
  step: BrowserStep;
  port: number | undefined;
  /** For an element to appear, and for the expectations to be met. */
  waitMs: number;
  chromium: string;
  playwright: string;
}

export interface Visit extends PageState {
  /** The action that could not be done. */
  stuck?: { action: string; why: string };
  /** A PNG, in base64. */
  screenshot?: string;
}

/** A page has settled once it has had no request open for this long. */
const QUIET_MS = 250;
const ACTION_MS = 10_000;
const MAX_ERRORS = 20;
/** How long a page must go on meeting an expectation that something is absent. */
const LINGER_MS = 1000;
/** "Save" must not find "Save and delete all". */
const exact = true;

const { step, port, waitMs, ...programs } = JSON.parse(readFileSync(0, 'utf8')) as BrowserJob;
const { chromium } = createRequire(import.meta.url)(programs.playwright) as typeof import('playwright-core');

function find(page: Page, element: Element, usual: (name: string) => Locator): Locator {
  if (typeof element === 'string') return usual(element).filter({ visible: true }).first();
  if ('css' in element) return page.locator(element.css).first();
  return page.getByRole(element.role as 'button', { name: element.name, exact }).first();
}

async function act(page: Page, action: BrowserStep['browser'][number]): Promise<unknown> {
  if ('open' in action) {
    if (action.open.startsWith('/') && port === undefined) throw new Error('No step has served a port.');
    const from = action.open.startsWith('/') ? `http://localhost:${port}` : pathToFileURL('./');
    return page.goto(new URL(action.open, from).href, { timeout: 0 });
  }
  if ('fill' in action) {
    const field = find(page, action.fill, (name) =>
      page
        .getByLabel(name, { exact })
        .or(page.getByPlaceholder(name, { exact }))
        .or(page.getByRole('combobox', { name, exact })),
    );
    const isList = await field.evaluate(({ tagName }: { tagName: string }) => tagName === 'SELECT');
    return isList ? field.selectOption(String(action.with)) : field.fill(String(action.with));
  }
  const named = (name: string): Locator =>
    page
      .getByRole('button', { name, exact })
      .or(page.getByRole('link', { name, exact }))
      .or(page.getByLabel(name, { exact }))
      .or(page.getByText(name, { exact }).and(page.locator(':not(h1, h2, h3, h4, h5, h6)')));
  return find(page, action.click, named).click();
}

const browser = await chromium.launch({ executablePath: programs.chromium, args: ['--disable-gpu'], timeout: 0 });
const page = await browser.newPage({ viewport: { width: 1024, height: 640 } });
page.setDefaultTimeout(Math.max(waitMs, ACTION_MS));
const errors: string[] = [];
const traffic = { open: 0, since: Date.now() };
const count = (more: number) => (): unknown => Object.assign(traffic, { open: traffic.open + more, since: Date.now() });
page.on('request', count(1)).on('requestfinished', count(-1)).on('requestfailed', count(-1));
// The person who asked for the action would say yes to it.
page.on('dialog', (dialog) => void dialog.accept().catch(() => {}));
page.on('pageerror', (error) => errors.push(`${error.name}: ${error.message}`));
page.on('console', (message) => {
  // The browser asks for an icon by itself, and the box has no network for fonts or scripts of other sites.
  const isNoise =
    message.location().url.endsWith('/favicon.ico') ||
    /ERR_(NAME_NOT_RESOLVED|INTERNET_DISCONNECTED)/.test(message.text());
  if (message.type() === 'error' && !isNoise) errors.push(message.text());
});

async function settled(): Promise<void> {
  const deadline = Date.now() + waitMs;
  traffic.since = Date.now();
  while (Date.now() < deadline && (traffic.open > 0 || Date.now() - traffic.since < QUIET_MS)) await sleep(25);
}

async function stateNow(): Promise<PageState> {
  const roles = rolesOf(step).map(({ role, name }) => page.getByRole(role as 'button', { name, exact }).count());
  const [text, ...counts] = await Promise.all([page.locator('body').innerText(), ...roles]);
  return { text, roles: counts.map((amount) => amount > 0), errors: errors.slice(0, MAX_ERRORS) };
}

let stuck: Visit['stuck'];
for (const action of step.browser) {
  try {
    await act(page, action);
    if (!('fill' in action)) await settled();
  } catch (error) {
    const { name, message } = error as Error;
    const why =
      name === 'TimeoutError'
        ? 'No element that can take this action has exactly that name. For a selector, write { css: … }.'
        : (message.split('\n')[0] ?? '');
    stuck = { action: `the page lets it do ${JSON.stringify(action)}`, why };
    break;
  }
}
const isMet = (state: PageState): boolean => pageChecks(step, state).every(({ met }) => met());
/** An error that was logged stays, so nothing is gained by waiting. */
const isHopeless = (): boolean => stuck !== undefined || (step.expect?.consoleErrors === 0 && errors.length > 0);
let state = await stateNow();
for (
  const deadline = Date.now() + waitMs;
  !isMet(state) && !isHopeless() && Date.now() < deadline;
  state = await stateNow()
)
  await sleep(100);
const { text, consoleErrors } = step.expect ?? {};
const unwanted = typeof text === 'object' && text.not !== undefined ? { not: text.not } : undefined;
if (!stuck && isMet(state) && (consoleErrors === 0 || unwanted)) {
  await sleep(LINGER_MS);
  const later = await stateNow();
  // What had to appear may go again, as a toast does.
  const absences = { ...step, expect: { consoleErrors, text: unwanted } };
  if (!pageChecks(absences, later).every(({ met }) => met())) state = later;
}
const picture = stuck || !isMet(state) ? await page.screenshot().catch(() => undefined) : undefined;
const visit: Visit = { ...state, stuck, screenshot: picture?.toString('base64') };
// The box ends what is left of the browser.
process.stdout.write(JSON.stringify(visit), () => process.exit());
