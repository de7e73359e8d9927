import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import { resolveDistPath } from '../../../src/main/platform/build-info.ts';
import {
  createPathWithClaude,
  findAccessibilityViolations,
  isBrowserMissing,
  listPageTitles,
  navigateTo,
  openDashboard,
  openTab,
  pollPage,
  readStat,
} from './browser.ts';

async function startDemo() {
  const demo = spawn(process.execPath, [resolveDistPath('main/demo.js'), '--live', '--no-open'], {
    env: { PATH: createPathWithClaude() },
  });
  onTestFinished(() => demo.kill() && once(demo, 'exit'));
  for await (const line of createInterface(demo.stdout)) {
    if (line.includes('#token=')) return line.slice(line.indexOf('http'));
  }
  throw new Error('The demo ended without an address.');
}

/** Light and wide, then dark and narrow: no violation, no error, and nothing to scroll sideways. */
async function expectValidPage(page, name) {
  await pollPage(() => page.locator('.loading').count()).toBe(0);
  for (const [colorScheme, width] of [
    ['dark', 400],
    ['light', 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    expect(await findAccessibilityViolations(page), `${name}, ${colorScheme}`).toEqual([]);
    expect(await page.evaluate('document.body.scrollWidth'), name).toBeLessThanOrEqual(width);
  }
  expect(await page.getByRole('alert').allInnerTexts(), name).toEqual([]);
}

async function expectAllPagesValid(page) {
  const titles = await listPageTitles(page);
  expect(titles).toContain('Savings');
  for (const title of titles) {
    await navigateTo(page, title);
    await page.getByRole('heading', { level: 1, name: title }).waitFor();
    await expectValidPage(page, title);
  }
}

describe.skipIf(isBrowserMissing)('every page', () => {
  test('is valid while empty', async () => {
    await expectAllPagesValid((await openDashboard()).page);
  });

  test('is valid when the demo has filled it, and says that it is the demo', async () => {
    const page = await openTab(await startDemo());
    await page.getByText('Synthetic traffic').waitFor();
    const before = await readStat(page, 'Saved today');
    await pollPage(() => readStat(page, 'Saved today')).not.toBe(before);
    expect(await readStat(page, 'Net saved')).not.toBe(await readStat(page, 'Saved today'));
    await expectAllPagesValid(page);
    for (const [title, detailHeading] of [
      ['Originals', 'Sent to the model'],
      ['Conversations', 'What fills the context'],
    ]) {
      await navigateTo(page, title);
      await page.getByRole('heading', { level: 1, name: title }).waitFor();
      await page.locator('.row-link').first().press('Enter');
      await page.getByRole('heading', { name: detailHeading }).waitFor();
      await expectValidPage(page, detailHeading);
    }
  });
});

test.skipIf(isBrowserMissing)('in a low window, the end of the menu can be reached on a long page', async () => {
  const { page } = await openDashboard({ viewport: { width: 900, height: 420 } });
  await navigateTo(page, 'Agents');
  const last = page.getByRole('navigation').getByRole('link').last();
  await last.focus();
  expect((await last.boundingBox()).y).toBeLessThan(420);
});
