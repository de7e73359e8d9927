import { parse } from 'csv-parse/sync';
import { expect, it, onTestFinished, vi } from 'vitest';
import { PriceTable } from '../../../src/core/ledger/prices.ts';
import { buildCacheReport } from '../../../src/core/ledger/reports/cache.ts';
import { formatSavingsCsv } from '../../../src/core/ledger/reports/csv.ts';
import { buildQuotaReport } from '../../../src/core/ledger/reports/quota.ts';
import { buildRequestListReport, buildRequestReport } from '../../../src/core/ledger/reports/requests.ts';
import { buildSavingsReport, getCurrentSpend } from '../../../src/core/ledger/reports/savings.ts';
import { buildLedgerStatus } from '../../../src/core/ledger/reports/status.ts';
import { defineConversationContractTests } from './conversation-contract.ts';
import {
  createCompressedResult,
  createLedgerHarness,
  createUnchangedResult,
  MINUTE_MS,
  NOON,
  UNIT_PRICES,
} from './support.ts';

const DAY_MS = 1440 * MINUTE_MS;
const logResult = createCompressedResult('a', 1200, 200);
const SUBSCRIPTION_HEADERS = { 'user-agent': 'claude-cli/2', 'anthropic-beta': 'oauth-2025-04-20' };

/** Defines the tests that every `Ledger` must pass, through its reports. `openLedger` creates an empty ledger. */
export function defineLedgerContractTests(openLedger) {
  const createEmptyHarness = () => createLedgerHarness(undefined, openLedger());
  defineConversationContractTests(openLedger);

  it.each([
    ['today', 1, 13],
    ['7d', 2, 7],
    ['30d', 4, 30],
    ['all', 5, 31],
  ])('sums %s consistently in the totals, series and breakdowns', async (period, requests, steps) => {
    const harness = createEmptyHarness();
    for (const days of [30, 29, 7, 6, 0]) {
      const traffic = { at: NOON - days * DAY_MS, project: `p${days % 2}`, question: `On day ${days}` };
      await harness.send(
        [createCompressedResult(`r${days}`, 1200, 200, days ? 'log' : 'json')],
        { input: 1200 },
        traffic,
      );
    }
    const report = await buildSavingsReport(harness, period);
    expect(report.totals).toMatchObject({ requests, usd: { net: requests * 1000 }, netShare: 1000 / 2200 });
    expect(report.series).toHaveLength(steps);
    for (const part of ['series', 'byAgent', 'byModel', 'byProject', 'byKind', 'byBilling']) {
      expect(report[part].reduce((sum, { usd }) => sum + usd.net, 0)).toBe(requests * 1000);
    }
  });

  it('lists an unpriced model, and prices its history once a custom price is set', async () => {
    const harness = createEmptyHarness();
    await harness.send([logResult], { input: 1200 }, { model: 'unknown-model' });
    await harness.send([], undefined, { status: 500 });
    expect(await buildSavingsReport(harness, 'all')).toMatchObject({
      unpricedModels: ['unknown-model'],
      totals: { usd: null },
    });
    const priced = await buildSavingsReport(
      { ...harness, prices: new PriceTable({ 'unknown-model': UNIT_PRICES }) },
      'all',
    );
    expect(priced).toMatchObject({ unpricedModels: [], totals: { usd: { net: 1000 } } });
  });

  it('reports latency, skip reasons, failures and relayed routes', async () => {
    const harness = createEmptyHarness();
    for (let ms = 1; ms <= 100; ms++)
      await harness.send([createUnchangedResult('a', 9, 'small')], { input: 9 }, { addedMs: ms });
    await harness.send([logResult], undefined, { status: 400, addedMs: 50 });
    await harness.send([], undefined, { wire: undefined, path: '/v1/models' });
    const { delayMs, skipped, traffic } = await buildSavingsReport(harness, 'today');
    for (const rank of [50, 90, 99]) expect(Math.abs(delayMs[`p${rank}`] / rank - 1)).toBeLessThan(0.1);
    expect(skipped).toEqual([{ reason: 'small', results: 1 }]);
    expect(traffic).toEqual({ failed: 1, rejected: 1, unmetered: 0, relayed: 1, droppedReasoning: 0 });
  });

  it('escapes formulas in CSV names, and exports amounts as numbers', async () => {
    const harness = createEmptyHarness();
    const projects = ['=1+1', '+1', '-1', '@x', 'a,"b"', 'b;=1+1'];
    for (const project of projects) await harness.send([logResult], { input: 1200 }, { project });
    const rows = parse(formatSavingsCsv(await buildSavingsReport(harness, 'today')), { columns: true, bom: true });
    const names = rows.filter(({ group }) => group === 'project').map(({ name }) => name);
    expect(names.sort()).toEqual(["'+1", "'-1", "'=1+1", "'@x", 'a,"b"', "b;'=1+1"]);
    expect(rows[0]).toMatchObject({ group: 'total', net_usd: '6000.000000', net_tokens: '6000' });
    expect(rows[1]).toMatchObject({ group: 'hour', name: '2027-01-15 00:00' });
  });

  it('paginates requests, and lists the new and replayed results of one', async () => {
    const harness = createEmptyHarness();
    const turns = [logResult, createUnchangedResult('b', 50, 'small'), createCompressedResult('c', 500, 100, 'json')];
    for (const count of [1, 2, 3]) await harness.send(turns.slice(0, count), { input: 1500 });
    const page = await buildRequestListReport(harness, { limit: 2 });
    expect(page.requests.map(({ id }) => id)).toEqual([3, 2]);
    expect(await buildRequestListReport(harness, { limit: 2, before: page.next })).toMatchObject({
      requests: [{ id: 1 }],
      next: null,
    });
    expect((await buildRequestReport(harness, 3)).results).toEqual([
      {
        label: 'c',
        fresh: true,
        kind: 'json',
        hash: 'hash-c',
        compression: expect.any(String),
        tokensBefore: 500,
        tokensAfter: 100,
      },
      {
        label: 'a',
        fresh: false,
        kind: 'log',
        hash: 'hash-a',
        compression: expect.any(String),
        tokensBefore: 1200,
        tokensAfter: 200,
      },
    ]);
    expect(await buildRequestReport(harness, 4)).toBeUndefined();
  });

  it('credits a result to the retry that succeeds, and only once', async () => {
    const harness = createEmptyHarness();
    await harness.send([logResult], undefined, { status: 529 });
    harness.restart();
    await harness.send([logResult], { input: 1200 });
    await harness.send([logResult], { input: 1200 });
    const reports = await Promise.all([1, 2, 3].map((id) => buildRequestReport(harness, id)));
    expect(reports).toMatchObject([
      { shortened: 0, tokens: { net: 0 } },
      { shortened: 1, tokens: { net: 1000 }, results: [{ fresh: true }] },
      { shortened: 0, tokens: { net: 1000 }, results: [{ fresh: false }] },
    ]);
  });

  it('separates interleaved conversations that have the same opening and no session header', async () => {
    const harness = createEmptyHarness();
    const createTurns = (name) => [1, 2, 3].map((turn) => createUnchangedResult(`${name}${turn}`, 3000));
    for (const turnCount of [0, 1, 2, 3]) {
      const usage = turnCount === 0 ? { cacheWrite: 1000 } : { cacheRead: 3000 * turnCount - 2000, cacheWrite: 3000 };
      for (const name of ['a', 'b']) await harness.send(createTurns(name).slice(0, turnCount), usage);
    }
    const { conversations, misses } = await buildCacheReport(harness, 'today');
    expect(conversations.map(({ cachedTokens }) => cachedTokens)).toEqual([10_000, 10_000]);
    expect(misses).toEqual([]);
  });

  it('states how many requests its percentage does not cover', async () => {
    const harness = createEmptyHarness();
    await harness.send([logResult], { input: 3000 });
    await harness.send([logResult], { input: 1000 }, { model: 'unknown-model' });
    expect(await buildSavingsReport(harness, 'all')).toMatchObject({
      totals: { requests: 2, unpricedRequests: 1, netShare: 0.25 },
      byModel: [{ netShare: 0.25 }, { name: 'unknown-model', usd: null, netShare: 0.5 }],
    });
  });

  it('keeps the totals of deleted requests', async () => {
    const harness = createEmptyHarness();
    await harness.send([logResult], { input: 1200 }, { at: NOON - 100 * DAY_MS });
    await harness.ledger.deleteBefore(NOON - 90 * DAY_MS);
    expect((await buildRequestListReport(harness, { limit: 9 })).requests).toEqual([]);
    expect((await buildSavingsReport(harness, 'all')).totals.usd.net).toBe(1000);
  });

  it('reports the cache expiry, the cost of a miss, and that the long TTL is cheaper', async () => {
    const harness = createEmptyHarness();
    await harness.send([logResult], { cacheWrite: 10_000 }, { at: NOON - 21 * MINUTE_MS });
    await harness.send([logResult, createUnchangedResult('b', 50)], { cacheWrite: 10_100 }, { at: NOON - MINUTE_MS });
    const report = await buildCacheReport(harness, 'today');
    const expectedExpiry = {
      expiresAt: NOON + 4 * MINUTE_MS,
      cachedTokens: 10_100,
      lapseUsd: 11_615,
      requests: 2,
      hitRate: 0,
    };
    expect(report).toMatchObject({
      conversations: [expectedExpiry],
      totals: { read: 0, writtenShort: 20_100 },
      misses: [{ id: 2, cause: 'expired', tokens: 10_000, usd: 11_500 }],
      missesByCause: [{ cause: 'expired', misses: 1, usd: 11_500 }],
      lifetimes: { shortUsd: 25_125, longUsd: 20_000 + 1000 + 200, cheaper: 'long' },
    });
    expect((await buildLedgerStatus(harness)).nextExpiry).toMatchObject(expectedExpiry);
    expect((await buildLedgerStatus({ ...harness, now: NOON + 5 * MINUTE_MS })).nextExpiry).toBeNull();
  });

  it('reports the projection of a quota window, and no utilization after its reset', async () => {
    const harness = createEmptyHarness();
    expect(await buildQuotaReport(harness)).toEqual({ active: false, windows: [] });
    const responseHeaders = {
      'anthropic-ratelimit-unified-5h-utilization': '0.5',
      'anthropic-ratelimit-unified-5h-reset': `${(NOON + 200 * MINUTE_MS) / 1000}`,
    };
    await harness.send([logResult], { input: 4000 }, { requestHeaders: SUBSCRIPTION_HEADERS, responseHeaders });
    expect(await buildQuotaReport(harness)).toMatchObject({
      active: true,
      windows: [{ used: 0.5, projected: 1.5, exhaustedAt: NOON + 100 * MINUTE_MS }],
    });
    expect(await buildQuotaReport({ ...harness, now: NOON + DAY_MS })).toMatchObject({
      active: false,
      windows: [{ used: null }],
    });
    expect(await buildLedgerStatus(harness)).toMatchObject({ apiEquivalent: true, lastRequestAt: { claude: NOON } });
  });

  it('records concurrent updates, with special characters in names', async () => {
    const harness = createEmptyHarness();
    const traffic = { project: "it's main.totals? \ud83d", question: 'One conversation' };
    await Promise.all(Array.from({ length: 12 }, () => harness.send([logResult], { input: 1200 }, traffic)));
    expect((await buildSavingsReport(harness, 'all')).byProject).toMatchObject([
      { name: expect.stringMatching(/^it's main\.totals\? /), requests: 12 },
    ]);
    expect((await buildCacheReport(harness, 'all')).conversations).toMatchObject([{ requests: 12 }]);
  });

  it('accumulates the output tokens of each conversation in a trial', async () => {
    const harness = createEmptyHarness();
    const extras = { level: 2, trial: { group: 'shaped', chance: 0.9 } };
    for (const output of [30, 12]) await harness.send([], { input: 100, output }, { extras });
    expect(await harness.ledger.listTrialSamples(10)).toEqual([
      { ...extras.trial, level: '2', requests: 2, outputTokens: 42 },
    ]);
  });

  it('preserves daily totals after a time zone change', async () => {
    const harness = { ...createEmptyHarness(), now: Date.UTC(2027, 0, 15, 15) };
    onTestFinished(vi.unstubAllEnvs);
    vi.stubEnv('TZ', 'Europe/Berlin');
    for (const days of [1, 0]) await harness.send([], { input: 100 + days }, { at: harness.now - days * DAY_MS });
    for (const zone of ['America/New_York', 'Asia/Kolkata']) {
      vi.stubEnv('TZ', zone);
      const { series } = await buildSavingsReport(harness, 'all');
      expect(series.map(({ usd }) => usd.spent)).toEqual([101, 100]);
      expect(await getCurrentSpend(harness, 'day')).toBe(100);
    }
  });

  it('recovers from updates recorded while the clock was ahead', async () => {
    const harness = createEmptyHarness();
    const sendWithUtilization = (at, used) => {
      const responseHeaders = { 'anthropic-ratelimit-unified-5h-utilization': used };
      return harness.send([], { input: 100 }, { at, requestHeaders: SUBSCRIPTION_HEADERS, responseHeaders });
    };
    await sendWithUtilization(NOON + 3 * DAY_MS, '0.1');
    await sendWithUtilization(NOON, '0.3');
    await sendWithUtilization(NOON - MINUTE_MS, '0.2');
    expect(await getCurrentSpend(harness, 'day')).toBe(200);
    expect(await buildLedgerStatus(harness)).toMatchObject({
      today: { requests: 2 },
      quota: [{ used: 0.3 }],
      lastRequestAt: { claude: NOON },
    });
  });

  it('counts spending by the calendar day and month', async () => {
    const harness = createEmptyHarness();
    for (const days of [15, 14, 0]) await harness.send([], { input: 100 }, { at: NOON - days * DAY_MS });
    expect([await getCurrentSpend(harness, 'day'), await getCurrentSpend(harness, 'month')]).toEqual([100, 200]);
  });
}
