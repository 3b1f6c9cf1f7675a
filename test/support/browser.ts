// Real Chromium, for pages on disk.
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { findProgram } from '../../src/sandbox/programs.ts';

const QUIET = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((name) => `--disable-${name}`);

export function launchBrowser() {
  const executablePath = findProgram('chromium') ?? findProgram('chromium-browser');
  if (!executablePath) throw new Error('Install Chromium and put it on PATH.');
  return chromium.launch({ executablePath, args: [...QUIET, '--no-first-run'] });
}

/** `noise` collects every request but the page's own, and whatever the page or its policy reports. */
export async function openPage(browser, file: string, { width = 1100, height = 800, colorScheme = 'light' } = {}) {
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width, height }, colorScheme, offline: true });
  const noise: string[] = [];
  page.on('request', (request) => request.url() === url || noise.push(`request ${request.url()}`));
  page.on('console', (message) => noise.push(message.text()));
  page.on('pageerror', (error) => noise.push(error.message));
  await page.goto(url);
  return { page, noise };
}
