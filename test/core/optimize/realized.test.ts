import { expect, test } from 'vitest';
import { measureRealizedSaving } from '../../../src/core/optimize/realized.ts';
import { createLedgerHarness, MINUTE_MS } from '../ledger/support.ts';

test('measures keep-warm in the ledger, net of its pings, and against the bill since it was applied', async () => {
  const { send, ledger, prices } = createLedgerHarness();
  const now = Date.now();
  const sendAgo = (minutes, usage, exchange) => send([], usage, { at: now - minutes * MINUTE_MS, ...exchange });
  const lever = { appliedAt: now - 10 * MINUTE_MS, change: { type: 'setting', key: 'keepWarm' } };
  const measure = () => measureRealizedSaving(lever, undefined, (buildReport) => buildReport({ ledger, prices, now }));

  await sendAgo(300, { cacheWrite: 50_000 }, { question: 'An earlier conversation.' });
  expect(await measure()).toBeUndefined();

  await sendAgo(9, { cacheWrite: 10_000 });
  await sendAgo(4.5, { cacheRead: 10_000 }, { extras: { isPing: true } });
  await sendAgo(1, { cacheRead: 10_000 });
  // Two writes at 1.25 became one write and two reads at 0.1.
  expect(await measure()).toMatchObject({ usd: expect.closeTo(10_500), share: expect.closeTo(10_500 / 25_000) });
});
