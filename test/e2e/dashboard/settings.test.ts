import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { buildDashboardUrl } from '../../../src/main/client/index.ts';
import { createLogStep, sendSteps } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { callServiceUrl, startProxy } from '../../support/service.ts';
import {
  createUsageResponder,
  FIRST_TURN_USAGE,
  findAccessibilityViolations,
  isBrowserMissing,
  navigateTo,
  openDashboard,
  openTab,
  pollPage,
} from './browser.ts';

const getField = (page, label) => page.getByRole('textbox', { name: label, exact: true });
const getRow = (page, label) =>
  page.locator('.setting', { has: page.getByRole('heading', { name: label, exact: true }) });

async function openSection(page, title) {
  await navigateTo(page, 'Settings');
  await page.getByRole('navigation', { name: 'Sections' }).getByRole('link', { name: title }).click();
}

/** Submits `text`, and returns the error, or else the field's text once the save is confirmed. */
async function submitSetting(page, label, text) {
  await getField(page, label).fill(text);
  await getField(page, label).press('Enter');
  const alert = getRow(page, label).getByRole('alert');
  await alert.or(getRow(page, label).getByText('✓ Saved')).waitFor();
  return (await alert.count()) > 0 ? alert.innerText() : getField(page, label).inputValue();
}

async function setSwitch(page, name, checked) {
  await page.getByRole('switch', { name, checked: !checked }).click();
  await page.getByRole('switch', { name, checked }).waitFor();
}

describe.skipIf(isBrowserMissing)('settings', () => {
  test('accept values as people type them, and explain a rejection in the field’s terms', async () => {
    const { page, paths, service } = await openDashboard({ expectedErrors: /status of 400/ });
    await navigateTo(page, 'Extras');
    expect(await submitSetting(page, 'Control group', '150')).toBe('Enter a percentage from 0% to 100%, such as 10%.');
    expect(await submitSetting(page, 'Control group', '1,5')).toBe('1.5%');
    expect(await submitSetting(page, 'Daily budget for refreshes', '$2,50')).toBe('$2.50');
    await page.getByRole('radio', { name: 'Keep reasoning' }).click();

    await openSection(page, 'General');
    expect(await submitSetting(page, 'Never compress', '["Read"]')).toBe('Read');
    expect(await submitSetting(page, 'Never compress', 'WebFetch; Bash')).toBe('WebFetch, Bash');

    await openSection(page, 'Storage');
    expect(await submitSetting(page, 'Maximum size', '1,000')).toBe('1000 MB');
    expect(await submitSetting(page, 'Keep originals for', '-3')).toMatch(/^Enter a number of days above 0/);
    expect(await findAccessibilityViolations(page)).toEqual([]);
    expect(await submitSetting(page, 'Keep originals for', '1 week')).toBe('7 days');
    expect(await page.locator(':focus').getAttribute('aria-label')).toBe('Keep originals for');

    await openSection(page, 'Providers');
    expect(await submitSetting(page, 'openai', service.url)).toContain('is Headroom itself');
    expect(await submitSetting(page, 'openai', '')).toBe('https://api.openai.com');
    await getField(page, 'URL').fill('127.0.0.1:9/v1');
    await getField(page, 'Name').fill('OpenAI');
    await page.getByRole('button', { name: 'Add' }).click();
    await page.getByText('openai is already listed').waitFor();
    await getField(page, 'Name').fill('gateway');
    await page.getByRole('button', { name: 'Add' }).click();
    await getField(page, 'gateway').waitFor();
    expect(await getField(page, 'One URL for every provider').isDisabled()).toBe(true);
    expect(await findAccessibilityViolations(page)).toEqual([]);

    expect(JSON.parse(readFileSync(paths.settings, 'utf8'))).toEqual({
      outputHoldout: 0.015,
      keepWarmDailyUsd: 2.5,
      historyPruning: 'preserve-reasoning',
      neverTouch: ['WebFetch', 'Bash'],
      retention: { maxMegabytes: 1000, originalDays: 7 },
      upstreams: { gateway: 'http://127.0.0.1:9/v1' },
    });
  });

  test('a pause, an exclusion and a shorter retention each apply at once', async () => {
    const { page, send, paths, service } = await openDashboard();
    const isSentUnchanged = async (seed) => (await send([createLogStep(seed)]))[0] === createLogStep(seed).result;
    const countOriginals = async () => (await callServiceUrl(paths, `${service.url}/control/originals`)).entries.length;
    await setSwitch(page, 'Compress new results', false);
    await page.getByText('New results go out unchanged').waitFor();
    expect(await isSentUnchanged(1)).toBe(true);
    await setSwitch(page, 'Compress new results', true);
    expect(await isSentUnchanged(2)).toBe(false);

    await openSection(page, 'General');
    await submitSetting(page, 'Never compress', 'WebFetch, ba*');
    expect(await isSentUnchanged(3)).toBe(true);

    // The service's own first eviction must have passed, so that it cannot explain the deletion.
    await pollPage(async () => (await (await fetch(`${service.url}/health`)).json()).uptime_seconds).toBeGreaterThan(
      10,
    );
    expect(await countOriginals()).toBe(1);
    await openSection(page, 'Storage');
    await submitSetting(page, 'Keep originals for', '0.0001 hours');
    await pollPage(countOriginals).toBe(0);
  });

  test('telemetry reports each send, and can be switched off while the settings file is invalid', async () => {
    let isCollectorHanging = false;
    const collector = await startMockProvider((_request, response) => isCollectorHanging || response.end());
    const { page, send, paths, service } = await openDashboard({ expectedErrors: /status of 400/ });
    const payload = page.locator('.payload').first();
    const sendButton = page.getByRole('button', { name: 'Send now' });
    async function countRequest(seed) {
      await send([createLogStep(seed)]);
      await payload.getByText('"requests":1').waitFor();
    }
    await openSection(page, 'Privacy and telemetry');
    await submitSetting(page, 'Telemetry collector URL', collector.url);
    await setSwitch(page, 'Send telemetry', true);
    await sendButton.click();
    await page.getByText('Nothing was sent').waitFor();

    await countRequest(1);
    const previewed = await payload.innerText();
    await sendButton.click();
    await page.getByText('Delivered.').waitFor();
    expect(collector.received.map(({ raw }) => String(raw))).toEqual([previewed]);

    isCollectorHanging = true;
    await countRequest(2);
    await sendButton.click();
    await page.getByRole('button', { name: 'Sending…' }).waitFor();
    await page.getByText('Not delivered. The collector did not respond within 10 seconds.').waitFor();
    expect(await findAccessibilityViolations(page)).toEqual([]);

    await countRequest(3);
    const validText = readFileSync(paths.settings, 'utf8');
    writeFileSync(paths.settings, `${validText} typo`);
    await page.getByText('The settings were not reloaded').waitFor();
    await setSwitch(page, 'Send telemetry', false);
    await setSwitch(page, 'Compress new results', false);
    await callServiceUrl(paths, `${service.url}/control/telemetry/send`, 'POST');
    expect(collector.received).toHaveLength(2);

    await page.getByRole('switch', { name: 'Send traces' }).click();
    await getRow(page, 'Send traces').getByRole('alert').waitFor();
    writeFileSync(paths.settings, validText);
    await page.getByText('is not valid JSON').first().waitFor({ state: 'detached' });
    expect(await page.getByRole('switch', { name: 'Send telemetry' }).isChecked()).toBe(false);
  });

  test('only repeated keep-warm failures are a problem, and the next billed response clears it', async () => {
    const respond = createUsageResponder(() => FIRST_TURN_USAGE);
    const proxy = await startProxy({ respond });
    const page = await openTab(buildDashboardUrl(proxy.home, proxy.url));
    const state = page.locator('.state strong');
    const reportTimeout = () => proxy.tenantContext.healthIssues.report('keep-warm-failed', new Error('timeout'));
    await state.waitFor();
    reportTimeout();
    await page.reload();
    await pollPage(() => state.innerText()).toMatch(/On$/);
    reportTimeout();
    reportTimeout();
    await page.getByText('A cache was not kept warm').waitFor();
    await sendSteps(proxy, [createLogStep(1)]);
    await pollPage(() => state.innerText()).toMatch(/On$/);
  });
});
