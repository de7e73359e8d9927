import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import which from 'which';
import { runHeadroom, spawnProxy } from '../../support/cli.ts';
import { REQUEST_FORMATS } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createTempDataPaths, createTempDirectory } from '../../support/service.ts';

const executablePath =
  process.env.CHROMIUM ??
  ['chromium', 'chromium-browser', 'google-chrome'].map((name) => which.sync(name, { nothrow: true })).find(Boolean);

/** CI installs Chromium, so there its absence is a failure. */
export const isBrowserMissing = !executablePath && !process.env.CI;
if (isBrowserMissing) console.warn('Skipping the dashboard tests: put Chromium on the PATH, or name it in CHROMIUM.');

let browser;
beforeAll(async () => {
  if (!isBrowserMissing) browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
});
afterAll(() => browser?.close());

export async function takeScreenshot(html, deviceScaleFactor = 1) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, deviceScaleFactor });
  await page.setContent(html);
  return page.screenshot().finally(() => page.close());
}

/** A tab that fails its test on a console error, or on a request to anyone but the service. */
export async function openTab(url, { expectedErrors = /$^/, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const errors = [];
  const requestedUrls = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  context.on('request', (request) => requestedUrls.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    const { origin, hash } = new URL(url);
    const token = new URLSearchParams(hash.slice(1)).get('token');
    expect(errors.filter((error) => !expectedErrors.test(error))).toEqual([]);
    expect(
      requestedUrls.filter(
        (requestedUrl) => new URL(requestedUrl.replace('//localhost:', '//127.0.0.1:')).origin !== origin,
      ),
    ).toEqual([]);
    expect(requestedUrls.filter((requestedUrl) => token && requestedUrl.includes(token))).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** A PATH on which Claude Code seems installed. The program is never run. */
export function createPathWithClaude() {
  const directory = join(createTempDirectory(), 'bin');
  mkdirSync(directory);
  for (const name of ['claude', 'claude.cmd']) writeFileSync(join(directory, name), '#!/bin/sh\n', { mode: 0o755 });
  return [directory, process.env.PATH].join(delimiter);
}

export const FIRST_TURN_USAGE = { input_tokens: 5, cache_creation_input_tokens: 4000, output_tokens: 10 };

export const createUsageResponder =
  (usage, headers = {}) =>
  (_request, response) =>
    response.writeHead(200, { 'content-type': 'application/json', ...headers }).end(JSON.stringify({ usage: usage() }));

/** The built service in a temporary home, and a tab opened from what `headroom dashboard` prints. */
export async function openDashboard({
  respond = createUsageResponder(() => FIRST_TURN_USAGE),
  paths = createTempDataPaths(),
  ...tab
} = {}) {
  const provider = await startMockProvider(respond);
  const start = (flags = []) =>
    spawnProxy(paths, ['--upstream', provider.url, ...flags], { PATH: createPathWithClaude() });
  const service = await start();
  const page = await openTab(runHeadroom(paths, ['dashboard', '--no-open']).stdout.trim(), tab);
  await page.getByRole('heading', { name: 'First run' }).waitFor();

  /** Sends the steps as one request of Claude Code's, and returns the results that the provider received. */
  async function send(steps, { project = 'shop', headers, ...options } = {}) {
    const { path, request, results } = REQUEST_FORMATS.anthropic;
    const response = await fetch(`${service.url}/p/${encodeURIComponent(project)}${path}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'user-agent': 'claude-cli/2.1.0', ...headers },
      body: JSON.stringify(request(steps, options)),
    });
    await response.arrayBuffer();
    return results(provider.received.at(-1).json);
  }
  return { page, paths, service, start, send };
}

const getSidebar = (page) => page.getByRole('navigation', { name: 'Pages' });
export const listPageTitles = (page) => getSidebar(page).getByRole('link').allInnerTexts();
export const navigateTo = (page, title) => getSidebar(page).getByRole('link', { name: title }).click();

export const readStat = (page, label) => page.locator('.stat', { hasText: label }).locator('.stat-value').innerText();

/** For what the page shows a moment after the service knows it. */
export const pollPage = (read) => expect.poll(read, { timeout: 20_000 });

export async function downloadFile(page, button) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: button }).click(),
  ]);
  return Buffer.concat(await (await download.createReadStream()).toArray());
}

/** Returns the violations that axe reports, except those of minor impact. */
export async function findAccessibilityViolations(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run()');
  return violations
    .filter(({ impact }) => impact !== 'minor')
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}
