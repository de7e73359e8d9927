import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readOrCreateToken } from '../../../src/main/platform/data-paths.ts';
import { spawnProxy } from '../../support/cli.ts';
import { createLogStep } from '../../support/conversations.ts';
import { createTempDataPaths } from '../../support/service.ts';
import {
  findAccessibilityViolations,
  isBrowserMissing,
  listPageTitles,
  navigateTo,
  openDashboard,
  openTab,
  pollPage,
  readStat,
} from './browser.ts';

const SIGN_IN_HEADING = { name: 'Sign in once in this browser' };

/** Listens on a stopped service's port, and records the headers that it receives. */
async function startImpostor(port) {
  const receivedHeaders = [];
  const server = createServer(({ headers }, response) => {
    receivedHeaders.push(headers);
    response.end('{"challenge":"chosen by the impostor"}');
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { receivedHeaders, close };
}

describe.skipIf(isBrowserMissing)('signing in', () => {
  test('lasts across tabs, bookmarks and restarts, and gives a program on the same port nothing to reuse', async () => {
    const { page, paths, service, start } = await openDashboard({ expectedErrors: /net::ERR_|status of 401/ });
    const { port } = new URL(service.url);
    expect(page.url()).toBe(`${service.url}/dashboard#/start`);
    await page.close();
    const tab = await page.context().newPage();
    await tab.goto(service.url);
    await tab.getByText('Found Claude Code').waitFor();

    await service.kill();
    const impostor = await startImpostor(port);
    const { authorization } = await vi.waitUntil(
      () => impostor.receivedHeaders.find((headers) => headers.authorization?.length > 64),
      20_000,
    );
    impostor.close();
    await start(['--port', port]);
    expect(JSON.stringify(impostor.receivedHeaders)).not.toContain(readOrCreateToken(paths));
    expect((await fetch(`${service.url}/control/about`, { headers: { authorization } })).status).toBe(401);
    expect(JSON.stringify(await page.context().storageState({ indexedDB: true }))).not.toContain(
      readOrCreateToken(paths),
    );

    await tab.goto('about:blank');
    await tab.goto(`http://localhost:${port}/dashboard#/agents`);
    await tab.getByRole('switch', { name: 'Claude Code' }).waitFor();
    await tab.goto(`${service.url}/dashboard#token=outdated`);
    await tab.getByText('Found Claude Code').waitFor();

    const otherTab = await page.context().newPage();
    await otherTab.goto(service.url);
    await otherTab.getByRole('button', { name: 'Sign out' }).click();
    for (const signedOutTab of [tab, otherTab]) await signedOutTab.getByRole('heading', SIGN_IN_HEADING).waitFor();
  });

  test('a new browser is shown a command that works, and accepts the link that it prints', async () => {
    const paths = createTempDataPaths();
    const service = await spawnProxy(paths, []);
    const page = await openTab(`${service.url}/#token=wrong`, { expectedErrors: /status of 401/ });
    await page.getByRole('heading', SIGN_IN_HEADING).waitFor();
    expect(await findAccessibilityViolations(page)).toEqual([]);
    async function submitLink(text) {
      await page.getByLabel('Link or token').fill(text);
      await page.getByRole('button', { name: 'Sign in' }).click();
    }
    await submitLink('guess');
    await page.getByText('not valid for this service').waitFor();

    const command = await page.locator('.command code').innerText();
    const env = { PATH: process.env.PATH, HOME: paths.directory };
    await submitLink(execSync(`${command} --no-open`, { env, encoding: 'utf8' }));
    await page.getByRole('heading', { name: 'First run' }).waitFor();
  });
});

test.skipIf(isBrowserMissing)('with the service down every page says so, and recovers without a reload', async () => {
  const { page, service, start, send } = await openDashboard({ expectedErrors: /net::ERR_|status of 401/ });
  await navigateTo(page, 'Settings');
  const imagesSwitch = page.getByRole('switch', { name: 'Shrink images in tool results' });
  await imagesSwitch.waitFor();
  await service.kill();
  await page.getByText('The service is not running').waitFor();
  for (const title of await listPageTitles(page)) {
    await navigateTo(page, title);
    await page.getByRole('heading', { level: 1, name: title }).waitFor();
    await pollPage(() => page.locator('.loading').count()).toBe(0);
    expect(await page.getByRole('alert').allInnerTexts(), title).toEqual([expect.stringContaining('is not running')]);
  }
  await imagesSwitch.click();
  await page.getByText('The service did not respond.').waitFor();

  await start(['--port', new URL(service.url).port]);
  await pollPage(() => page.getByRole('alert').count()).toBe(0);
  await navigateTo(page, 'Savings');
  await send([createLogStep(1)]);
  expect(await readStat(page, 'Net saved')).toMatch(/^\$0\.0/);
  expect(await listPageTitles(page)).toContain('Agents');
  await pollPage(() => listPageTitles(page)).not.toContain('First run');
});
