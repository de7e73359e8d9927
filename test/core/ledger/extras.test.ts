import { describe, expect, it } from 'vitest';
import { buildCacheReport } from '../../../src/core/ledger/reports/cache.ts';
import { buildRequestReport } from '../../../src/core/ledger/reports/requests.ts';
import { buildSavingsReport } from '../../../src/core/ledger/reports/savings.ts';
import { createCompressedResult, createLedgerHarness, createUnchangedResult, MINUTE_MS, NOON } from './support.ts';

const turns = [createCompressedResult('a', 1200, 200), ...['b', 'c'].map((id) => createUnchangedResult(id, 50))];
const getTime = (minutes) => NOON + minutes * MINUTE_MS;

it('credits keep-warm in dollars only, and values the saved tokens as the write that they would have been', async () => {
  const harness = createLedgerHarness();
  await harness.send(turns.slice(0, 1), { cacheWrite: 10_000 });
  await harness.send(turns.slice(0, 1), { cacheRead: 10_000 }, { at: getTime(4), extras: { isPing: true } });
  await harness.send(turns.slice(0, 2), { cacheRead: 10_000, cacheWrite: 50 }, { at: getTime(8) });
  const { tokens, usd } = harness.total();
  const directBill = 1.25 * (11_000 + 11_050);
  expect(usd.spent + usd.net).toBeCloseTo(directBill);
  expect(tokens).toMatchObject({ extras: 0, net: 2000 });
});

describe('pruned tokens', () => {
  const extras = { prunedTokens: 4000 };

  it('are a write in the request after the expiry, and a read in later ones', async () => {
    const harness = createLedgerHarness();
    await harness.send(turns.slice(0, 1), { cacheWrite: 10_000 });
    const cold = await harness.send(
      turns.slice(0, 2),
      { cacheRead: 1000, cacheWrite: 5050 },
      { at: getTime(9), extras },
    );
    const warm = await harness.send(turns, { cacheRead: 6050, cacheWrite: 50 }, { at: getTime(10), extras });
    expect([cold.usd.extras, warm.usd.extras]).toEqual([5000, 400]);
    expect((await buildSavingsReport(harness, 'all')).extras.pruned).toEqual({ count: 2, tokens: 8000, usd: 5400 });
  });

  it('cost the miss if the cache was valid', async () => {
    const harness = createLedgerHarness();
    await harness.send(turns.slice(0, 1), { cacheWrite: 10_000 });
    const { request, usd } = await harness.send(turns.slice(0, 2), { cacheWrite: 6050 }, { extras });
    expect(request.miss.cause).toBe('headroom');
    expect(usd.net).toBeCloseTo(100 + 400 - 6050 * 1.15);
  });
});

it.each([
  ['Headroom', createCompressedResult('a', 1200, 100), 2],
  ['the client', createCompressedResult('a', 1100, 200), 0],
])('reports dropped reasoning once, and only as ours if %s changed the prefix', async (_, changedResult, expected) => {
  const harness = createLedgerHarness();
  await harness.send(turns.slice(0, 1), { input: 1200 });
  for (const count of [2, 3])
    await harness.send(turns.with(0, changedResult).slice(0, count), { input: 1300 }, { droppedReasoningCount: 2 });
  expect((await buildSavingsReport(harness, 'all')).traffic.droppedReasoning).toBe(expected);
  expect((await buildRequestReport(harness, 2)).droppedReasoning).toBe(expected);
});

it('forecasts the cost of an expiry that is then booked, if only the system prompt has the long TTL', async () => {
  const harness = createLedgerHarness();
  await harness.send(turns.slice(0, 1), { cacheWriteLong: 8000, cacheWrite: 2000 });
  expect((await buildCacheReport(harness, 'all')).conversations).toMatchObject([
    { expiresAt: getTime(5), lapseUsd: 2300 },
  ]);
  await harness.send(turns.slice(0, 2), { cacheRead: 8000, cacheWrite: 2100 }, { at: getTime(6) });
  expect(await buildCacheReport({ ...harness, now: getTime(6) }, 'all')).toMatchObject({
    misses: [{ cause: 'expired', usd: 2300 }],
    conversations: [{ lapseUsd: 2415 }],
  });
});

it('labels output savings as measured only for the shaper level that was measured', async () => {
  const harness = { ...createLedgerHarness(), now: getTime(1440) };
  for (let index = 0; index < 30; index++) {
    for (const [group, level, output] of [
      ['shaped', 2, 780],
      ['holdout', undefined, 1000],
    ]) {
      const extras = { level, trial: { group, chance: 0.5 } };
      await harness.send([], { input: 100, output }, { question: `${group} ${index}`, extras });
    }
  }
  const getOutputSavings = async (period) => (await buildSavingsReport(harness, period)).extras.output;
  expect(await getOutputSavings('all')).toMatchObject({ basis: 'measured', best: { share: expect.closeTo(0.22) } });
  await harness.send([], { input: 100, output: 950 }, { at: harness.now, extras: { level: 1 } });
  expect(await getOutputSavings('today')).toMatchObject({ basis: 'estimated', high: { share: expect.closeTo(0.05) } });
  expect((await getOutputSavings('all')).basis).toBe('estimated');
});
