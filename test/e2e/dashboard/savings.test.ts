import { describe, expect, test } from 'vitest';
import { loadTokenCounter } from '../../../src/core/tokens/count.ts';
import { runHeadroom } from '../../support/cli.ts';
import { createLogStep, findMarkerHash, REQUEST_FORMATS, RETRIEVE_TOOL_NAME } from '../../support/conversations.ts';
import {
  createUsageResponder,
  downloadFile,
  FIRST_TURN_USAGE,
  isBrowserMissing,
  navigateTo,
  openDashboard,
  pollPage,
  readStat,
} from './browser.ts';

const parseNumber = (text) => Number(text.replace('−', '-').replace(/[$,]/g, ''));

/** A row of "Savings breakdown", as its tokens and its dollars. */
async function readBreakdownRow(page, name) {
  const row = page.getByRole('region', { name: 'Savings breakdown' }).getByRole('row', { name });
  return (await row.getByRole('cell').allInnerTexts()).slice(1).map(parseNumber);
}

const readRequestCount = (page) => page.getByRole('row', { name: 'To a model' }).getByRole('cell').last().innerText();

describe.skipIf(isBrowserMissing)('savings', () => {
  test('traffic moves the figure without a reload, to what /stats, the CLI and the tray say', async () => {
    const { page, send, service, paths } = await openDashboard();
    await navigateTo(page, 'Savings');
    await page.getByText('No requests in this period').waitFor();
    await page.evaluate('window.sameDocument = true');

    await send([createLogStep(1)]);
    const first = parseNumber(await readStat(page, 'Net saved'));
    expect(first).toBeGreaterThan(0);
    await send([createLogStep(1), createLogStep(2)]);
    await pollPage(() => readRequestCount(page)).toBe('2');
    const shown = await readStat(page, 'Net saved');
    expect(parseNumber(shown)).toBeGreaterThan(first);
    expect(await page.evaluate('window.sameDocument')).toBe(true);

    const stats = await (await fetch(`${service.url}/stats?period=30d`)).json();
    expect(parseNumber(shown)).toBeCloseTo(stats.cost.savings_usd, 4);
    expect((await readBreakdownRow(page, /^Net/))[0]).toBe(stats.tokens.saved);
    expect(runHeadroom(paths, ['savings', '--period', '30d']).stdout).toContain(shown);
    // This figure comes from the route that the tray reads.
    await pollPage(() => readStat(page, 'Saved today')).toBe(shown);
  });

  test('a removed token counts as one cache write and nine reads, not as ten times the input price', async () => {
    const turns = [
      FIRST_TURN_USAGE,
      ...Array(9).fill({ input_tokens: 5, cache_read_input_tokens: 4000, output_tokens: 10 }),
    ];
    const { page, send } = await openDashboard({ respond: createUsageResponder(() => turns.shift()) });
    const steps = [createLogStep(1)];
    const [sent] = await send(steps);
    while (turns.length > 0) {
      steps.push({ name: 'Bash', input: { command: 'true' }, result: 'ok' });
      await send(steps);
    }
    await navigateTo(page, 'Savings');
    await pollPage(() => readRequestCount(page)).toBe('10');

    const [tokens, usd] = await readBreakdownRow(page, 'Removed by compression');
    const countTokens = await loadTokenCounter();
    const savedTokensPerRequest = tokens / 10;
    const inputPrice = 3 / 1e6;
    // Claude's tokenizer is not public, so the saving only approximates the o200k count.
    expect(savedTokensPerRequest / (countTokens(steps[0].result) - countTokens(sent))).toBeCloseTo(1, 0);
    expect(usd).toBeCloseTo(savedTokensPerRequest * (1.25 + 9 * 0.1) * inputPrice, 4);
    const [[, tools], [, net]] = [
      await readBreakdownRow(page, 'tool definitions'),
      await readBreakdownRow(page, /^Net/),
    ];
    expect(net).toBeCloseTo(usd + tools, 3);
    expect(parseNumber(await readStat(page, 'Net saved'))).toBe(net);
  });

  test('retrievals that cost more than was saved show as a loss', async () => {
    const { page, send } = await openDashboard();
    const steps = [createLogStep(1)];
    const [sent] = await send(steps);
    for (const page of [1, 2, 3]) {
      steps.push({ name: RETRIEVE_TOOL_NAME, input: { hash: findMarkerHash(sent), page }, result: steps[0].result });
      await send(steps);
    }
    await navigateTo(page, 'Savings');
    await pollPage(() => readStat(page, 'Net saved')).toMatch(/^−\$/);
  });

  test('a project named like a formula or a tag stays text, on screen and in the export', async () => {
    const { page, send } = await openDashboard();
    const project = '=1+1<b>bold';
    await send([createLogStep(1)], { project });
    await navigateTo(page, 'Savings');
    await page.getByRole('cell', { name: project }).waitFor();
    expect(String(await downloadFile(page, 'Export CSV'))).toContain(`'${project}`);
    expect(JSON.parse(await downloadFile(page, 'Export JSON')).byProject[0].name).toBe(project);
  });

  test('an unpriced model shows its share, what the total covers, and fields that price its past requests', async () => {
    const { page, send, service } = await openDashboard();
    await send([createLogStep(1)]);
    const body = JSON.stringify({ ...REQUEST_FORMATS.anthropic.request([createLogStep(2)]), model: 'my-model-1.5' });
    await (await fetch(`${service.url}/v1/messages`, { method: 'POST', body })).text();
    await navigateTo(page, 'Savings');
    await page.getByText('over the 1 of 2 requests with a price').waitFor();
    const form = page.getByRole('form', { name: 'Price of my-model-1.5' });
    await form.getByText(/about [\d.]+% off the bill/).waitFor();
    const before = parseNumber(await readStat(page, 'Net saved'));
    await form.getByLabel('Input').fill('$3');
    await form.getByLabel('Output').fill('15');
    await form.getByLabel('Cache write', { exact: true }).fill('3,75');
    await form.getByRole('button', { name: 'Save' }).click();
    await page.getByText('1 price that you have set').waitFor();
    await pollPage(async () => parseNumber(await readStat(page, 'Net saved')) / before).toBeCloseTo(2, 1);
  });

  test('a request opens to its results, and a result to its original', async () => {
    const { page, send } = await openDashboard();
    await send([createLogStep(1)]);
    await navigateTo(page, 'Conversations');
    await page.getByRole('link', { name: 'All requests' }).click();
    await page.getByRole('row', { name: 'kubectl logs shop-1' }).getByRole('link').first().press('Enter');
    await page.getByRole('dialog').getByRole('link', { name: 'kubectl logs shop-1' }).click();
    await page
      .getByRole('region', { name: 'Comparison' })
      .locator('.sent', { hasText: 'card processor refused' })
      .waitFor();
  });

  test('the cache counts down, and a quota window shows the values of the response headers', async () => {
    const quota = {
      'anthropic-ratelimit-unified-5h-utilization': '0.42',
      'anthropic-ratelimit-unified-5h-reset': String(Math.round(Date.now() / 1000) + 7500),
    };
    const { page, send } = await openDashboard({ respond: createUsageResponder(() => FIRST_TURN_USAGE, quota) });
    await navigateTo(page, 'Subscription');
    await page.getByText('No plan in use').waitFor();
    await send([createLogStep(1)]);
    await page.getByText('Plan in use', { exact: true }).waitFor();
    expect(await page.locator('.quota').innerText()).toMatch(/5-hour window\s+42% used, as of .+\s+Resets\s+in 2h/);

    await navigateTo(page, 'Conversations');
    const countdown = page.getByRole('cell', { name: /^4:\d\d$/ });
    const before = await countdown.innerText();
    await pollPage(() => countdown.innerText()).not.toBe(before);

    quota['anthropic-ratelimit-unified-5h-utilization'] = '0.996';
    await send([createLogStep(1)]);
    await navigateTo(page, 'Subscription');
    await page.getByText('99%', { exact: true }).waitFor();
    await page.clock.setFixedTime(Date.now() + 7500_000);
    await page.getByText('No plan in use').waitFor();
  });
});
