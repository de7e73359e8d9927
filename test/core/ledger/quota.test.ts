import { expect, it } from 'vitest';
import { expireQuotaWindow, formatQuotaPercent } from '../../../src/core/ledger/quota-labels.ts';
import { buildQuotaReport } from '../../../src/core/ledger/reports/quota.ts';
import { createCompressedResult, createLedgerHarness, MINUTE_MS, NOON } from './support.ts';

const RESET_SECONDS = `${(NOON + 200 * MINUTE_MS) / 1000}`;

/** Sends one request for each reading. Each would have cost 25% more without Headroom. */
async function sendClaudeReadings(readings) {
  const harness = createLedgerHarness();
  for (const [minutesAgo, used] of readings) {
    const responseHeaders = Object.fromEntries(
      ['7d', '7d_opus'].flatMap((name) => [
        [`anthropic-ratelimit-unified-${name}-utilization`, `${used}`],
        [`anthropic-ratelimit-unified-${name}-reset`, RESET_SECONDS],
      ]),
    );
    const exchange = { at: NOON - minutesAgo * MINUTE_MS, responseHeaders };
    await harness.send([createCompressedResult('a', 1200, 200)], { input: 4000 }, exchange);
  }
  return (await buildQuotaReport(harness)).windows;
}

it.each([
  [
    'nothing for what was used before',
    [
      [1, 0.6],
      [0, 0.6],
    ],
    0,
  ],
  [
    'its share of the rise between requests',
    [
      [2, 0.6],
      [1, 0.64],
      [0, 0.68],
    ],
    0.02,
  ],
  [
    'nothing for a rise during a long pause',
    [
      [61, 0.2],
      [60, 0.24],
      [0, 0.68],
    ],
    0.01,
  ],
])("credits Headroom with %s, and nothing in another model's window", async (_, readings, spared) => {
  expect(await sendClaudeReadings(readings)).toMatchObject([
    { name: '7d', spared: expect.closeTo(spared, 6) },
    { name: '7d_opus', spared: null },
  ]);
});

it('keeps the windows of each account, and names accounts only if there are several', async () => {
  const harness = createLedgerHarness();
  const sendReading = async (accountId, percent) => {
    const responseHeaders = {
      'x-codex-primary-used-percent': percent,
      'x-codex-primary-window-minutes': '300',
      'x-codex-primary-reset-at': RESET_SECONDS,
    };
    await harness.send([], { input: 100 }, { requestHeaders: { 'chatgpt-account-id': accountId }, responseHeaders });
    return (await buildQuotaReport(harness)).windows;
  };
  expect((await sendReading('work-account', '10'))[0]).not.toHaveProperty('account');
  const windows = await sendReading('home-account', '80');
  expect(windows.map(({ used }) => used).sort()).toEqual([0.1, 0.8]);
  expect(new Set(windows.map(({ account }) => account)).size).toBe(2);
  expect(JSON.stringify(windows)).not.toContain('-account');
});

it('displays 100% only at the limit', () => {
  expect([0.416, 0.996, 1, 1.04].map(formatQuotaPercent)).toEqual(['42%', '99%', '100%', '104%']);
});

it('drops the readings of a displayed window at its reset', () => {
  const window = { used: 1, projected: 2, resetsAt: NOON };
  expect(expireQuotaWindow(window, NOON - 1)).toBe(window);
  expect(expireQuotaWindow(window, NOON)).toMatchObject({ used: null, projected: null });
});
