import { describe, expect, test } from 'vitest';
import { populateLedger } from '../../../bench/data/ledger.ts';
import { createLogStep } from '../../support/conversations.ts';
import { readDirectoryBytes } from '../../support/service.ts';
import {
  createUsageResponder,
  findAccessibilityViolations,
  isBrowserMissing,
  navigateTo,
  openDashboard,
  pollPage,
  readStat,
} from './browser.ts';

const listTitles = (page) => page.locator('.conversation-list .row-link').allInnerTexts();
const clickLink = (page, name) => page.getByRole('main').getByRole('link', { name }).first().click();

/** No axe violation and no horizontal scrolling, in a dark narrow window and a light wide one. */
async function expectValidLayout(page) {
  for (const [colorScheme, width] of [
    ['dark', 400],
    ['light', 1280],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    expect(await findAccessibilityViolations(page)).toEqual([]);
    expect(await page.evaluate('document.body.scrollWidth')).toBeLessThanOrEqual(width);
  }
}

describe.skipIf(isBrowserMissing)('conversations', () => {
  test('are found by drill-down, search and sort, and one opens to its context, misses and results', async () => {
    const usages = [
      { cache_creation_input_tokens: 4000 },
      { cache_creation_input_tokens: 500, cache_read_input_tokens: 4000 },
      { cache_creation_input_tokens: 5000 },
      { input_tokens: 900 },
    ];
    const { page, send } = await openDashboard({
      respond: createUsageResponder(() => ({ input_tokens: 0, ...usages.shift() })),
    });
    const [payments, docs] = ['Why are payments failing? TOKEN=***', 'Update the docs'];
    const question = '<system-reminder>Be brief.</system-reminder>\nWhy are payments failing? TOKEN=hunter2';
    for (const steps of [[], [createLogStep(1)], [createLogStep(2), createLogStep(3)]])
      await send(steps, { question, headers: { 'x-claude-code-session-id': 'session-1' } });
    await send([], { question: docs, project: 'site' });

    await navigateTo(page, 'Savings');
    const logSavings = await page.getByRole('row', { name: 'Logs' }).getByRole('cell').last().innerText();
    await clickLink(page, 'Logs');
    await pollPage(() => listTitles(page)).toEqual([payments]);
    expect(await page.getByRole('row', { name: payments }).getByRole('cell').last().innerText()).toBe(logSavings);
    await page.getByRole('button', { name: 'Savings on: Logs' }).click();
    await pollPage(() => listTitles(page)).toEqual([payments, docs]);
    await page.getByRole('button', { name: 'Net saved' }).click();
    await pollPage(() => listTitles(page)).toEqual([docs, payments]);
    await expectValidLayout(page);

    await page.getByLabel('Project', { exact: true }).selectOption('shop');
    await page.getByRole('searchbox').pressSequentially('PAYM');
    await page.reload();
    await pollPage(() => listTitles(page)).toEqual([payments]);
    expect(await page.getByRole('searchbox').inputValue()).toBe('PAYM');

    await clickLink(page, payments);
    expect(await readStat(page, 'Context tokens')).toBe('5K');
    const countdown = await readStat(page, 'Cache expires in');
    expect(countdown).toMatch(/^4:\d\d$/);
    await pollPage(() => readStat(page, 'Cache expires in')).not.toBe(countdown);
    const getCard = (name) => page.getByRole('region', { name });
    await getCard('Cache misses').getByText('The agent changed an earlier message').waitFor();
    await getCard('What fills the context').getByText('Results of Bash').waitFor();
    await expectValidLayout(page);
    await page.locator('.plot').hover();
    await page.locator('.plot').click();
    await page.getByRole('dialog', { name: 'Request 2' }).getByText('kubectl logs shop-1').waitFor();
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await page.keyboard.press('Escape');
    await getCard('Timeline').getByRole('link', { name: 'kubectl logs shop-1' }).click();
    await page.getByText('card processor refused').first().waitFor();
    await page.goBack();
    await clickLink(page, 'All conversations');
    expect(await page.getByRole('searchbox').inputValue()).toBe('PAYM');

    for (const [view, linkName, expected] of [
      ['Overview', 'site', [docs]],
      ['Prompt cache', 'The agent changed an earlier message', [payments]],
      ['Monthly usage', /^\d{4}-\d\d$/, [payments, docs]],
    ]) {
      await navigateTo(page, 'Savings');
      await page.getByRole('radio', { name: view }).check();
      await page.getByRole('link', { name: linkName }).waitFor();
      await expectValidLayout(page);
      await clickLink(page, linkName);
      await pollPage(() => listTitles(page)).toEqual(expected);
    }
  });

  test('a long title with markup stays text and can be deleted, and a dead service leaves the page readable', async () => {
    const { page, send, paths, service } = await openDashboard({ expectedErrors: /net::ERR_|status of 40[04]/ });
    const question = '<img src=x onerror=alert(1)> private_WORDS'.padEnd(500, 'W');
    await send([createLogStep(1)], { question });
    await navigateTo(page, 'Conversations');
    await pollPage(() => listTitles(page)).toEqual([`${question.slice(0, 200)}…`]);
    await expectValidLayout(page);
    await clickLink(page, '<img');
    await page.getByRole('heading', { level: 1, name: '<img' }).waitFor();
    await expectValidLayout(page);

    const detailUrl = page.url();
    for (const [fragment, message] of [
      ['#/conversations/unknown', 'The ledger has no conversation unknown.'],
      ['#/conversations?since=2027-02-01&until=2027-01-01', 'since (2027-02-01) is after until (2027-01-01).'],
      ['#/conversations?query=absent', 'No conversation matches'],
    ]) {
      await page.goto(new URL(fragment, detailUrl).href);
      await page.getByText(message).waitFor();
    }

    await page.goto(detailUrl);
    expect(readDirectoryBytes(paths.directory).includes('private_WORDS')).toBe(true);
    await page.getByRole('button', { name: 'Delete title' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await page.getByRole('heading', { name: 'Title deleted' }).waitFor();
    for (const text of ['private_WORDS', 'private_words'])
      expect(readDirectoryBytes(paths.directory).includes(text)).toBe(false);

    await service.kill();
    await page.getByText('The service is not running').waitFor();
    expect(await readStat(page, /^Cost/)).toMatch(/^\$0\.0/);
    await clickLink(page, 'All conversations');
    await page.getByRole('searchbox').waitFor();
  });

  test('2,000 conversations are paginated, and the chart of a long one is downsampled', async () => {
    const { page, paths } = await openDashboard();
    await populateLedger(paths, { turnCounts: [...Array(1999).fill(1), 1100], dayCount: 20 });
    await page.reload();
    await navigateTo(page, 'Conversations');
    await page.getByText('2,000 conversations').waitFor();
    await page.getByRole('button', { name: 'Next' }).click();
    await pollPage(() => listTitles(page).then((titles) => [titles.length, titles[0]])).toEqual([50, 'Task 1949']);
    await page.getByRole('button', { name: 'Requests' }).click();
    await clickLink(page, 'Task 1999');
    await page.getByText('100 of the latest 500 requests').waitFor();
    const timelineRows = page.getByRole('region', { name: 'Timeline' }).locator('tbody tr');
    await page.getByRole('button', { name: 'Show older' }).click();
    await pollPage(() => timelineRows.count()).toBe(100);
  });
});
