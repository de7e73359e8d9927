import { rmSync } from 'node:fs';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { KeepWarmScheduler } from '../../../src/core/extras/keep-warm.ts';
import { computeCacheForecast } from '../../../src/core/ledger/reports/cache-forecast.ts';
import { buildSavingsReport } from '../../../src/core/ledger/reports/savings.ts';
import { createProcessMarkerDirectory } from '../../../src/main/agents/process-markers.ts';
import {
  createCompressedResult,
  createLedgerHarness,
  MINUTE_MS,
  NOON,
  UNIT_PRICES,
} from '../../core/ledger/support.ts';
import { createLogStep, REQUEST_FORMATS } from '../../support/conversations.ts';
import { createSeededDistributions } from '../../support/extras.ts';
import { startProxy } from '../../support/service.ts';

const PROMPT_TOKENS = 100_000;
const [READ_COST, WRITE_COST] = [0.1 * PROMPT_TOKENS, 1.25 * PROMPT_TOKENS];

const installFakeClock = (now) => vi.useFakeTimers({ now, toFake: ['Date', 'setTimeout', 'clearTimeout'] });
afterEach(() => vi.useRealTimers());

/** A mock prompt cache, whose entries expire after `ttlMs` without use. */
function createExpiringCache(ttlMs = 5 * MINUTE_MS) {
  const lastUsedTimes = new Map();
  return (prompt) => {
    const isHit = Date.now() - lastUsedTimes.get(prompt) <= ttlMs;
    lastUsedTimes.set(prompt, Date.now());
    return isHit;
  };
}

/** Runs the scheduler and the ledger against a mock provider's bill. Each conversation is a list of idle minutes. */
async function simulateKeepWarm(conversations, options = {}) {
  const { maxPings = 6, dailyUsd = 1e12, ttlMs, isConcurrent, prices, waitingFor = 'user', results = [] } = options;
  vi.useRealTimers();
  installFakeClock(NOON);
  const ledger = createLedgerHarness(prices);
  const isCached = createExpiringCache(ttlMs);
  const bill = { total: 0, pings: 0, pingUsd: 0 };
  async function sendRequest(question, extras) {
    const isHit = isCached(question);
    bill.total += isHit ? READ_COST : WRITE_COST;
    const { request } = await ledger.send(
      results,
      { [isHit ? 'cacheRead' : 'cacheWrite']: PROMPT_TOKENS },
      { question, at: Date.now(), extras, waitingFor },
    );
    return { isHit, id: request.conversation };
  }
  const scheduler = new KeepWarmScheduler({
    getForecast: (conversation) =>
      computeCacheForecast({ ...ledger, now: Date.now() }, { conversation, maxPings, dailyUsd }),
    async sendPing(question) {
      const { isHit } = await sendRequest(question, { isPing: true });
      bill.pings++;
      bill.pingUsd += isHit ? READ_COST : WRITE_COST;
      return isHit;
    },
    onError: expect.unreachable,
  });
  for (const [index, idlePeriods] of conversations.entries()) {
    for (const idleMinutes of [...idlePeriods, isConcurrent ? 0 : 60]) {
      scheduler.schedule((await sendRequest(`Task ${index}`)).id, `Task ${index}`, 1);
      await vi.advanceTimersByTimeAsync(idleMinutes * MINUTE_MS);
    }
  }
  await vi.advanceTimersByTimeAsync(60 * MINUTE_MS);
  return { ...bill, report: await buildSavingsReport({ ...ledger, now: Date.now() }, 'all') };
}

const createAbandonedConversations = (count) => Array.from({ length: count }, () => []);

describe('on a fake clock', () => {
  test('saves money on a realistic distribution of idle periods, and the ledger reports the amount', async () => {
    const { sampleUniform, sampleLogNormal } = createSeededDistributions(11);
    // In minutes. Most idle periods are a running tool, and one in five is a wait for the user.
    const sampleIdleMinutes = () => (sampleUniform() < 0.8 ? sampleLogNormal(0.15, 1) : sampleLogNormal(3, 1.5));
    const conversations = Array.from({ length: 30 }, () =>
      Array.from({ length: Math.ceil(sampleLogNormal(12, 0.8)) }, sampleIdleMinutes),
    );
    const [baseline, warm] = [
      await simulateKeepWarm(conversations, { maxPings: 0 }),
      await simulateKeepWarm(conversations),
    ];
    expect(warm.total).toBeLessThan(baseline.total * 0.95);
    expect(warm.report.totals.usd.spent).toBeCloseTo(warm.total);
    expect(warm.report.totals.usd.net).toBeCloseTo(baseline.total - warm.total);
    expect(warm.report.extras.pings).toMatchObject({ count: warm.pings, usd: expect.closeTo(-warm.pingUsd) });
  });

  test.for([
    ['no conversation resumes', undefined],
    ['the provider evicts every cache early', MINUTE_MS],
  ])('stays within the daily limit when %s', async ([, ttlMs]) => {
    const dailyUsd = 2.2 * WRITE_COST;
    const { pingUsd } = await simulateKeepWarm(createAbandonedConversations(50), {
      dailyUsd,
      ttlMs,
      isConcurrent: true,
      waitingFor: 'tool',
    });
    expect(pingUsd).toBeGreaterThan(dailyUsd - WRITE_COST);
    expect(pingUsd).toBeLessThanOrEqual(dailyUsd);
  });

  test('pings a waiting tool at most maxPings times, and only if a ping is priced and cheap enough', async () => {
    const countPings = async (options) =>
      (await simulateKeepWarm(createAbandonedConversations(1), { waitingFor: 'tool', ...options })).pings;
    expect(await countPings({})).toBe(2);
    expect(await countPings({ maxPings: 1 })).toBe(1);
    expect(await countPings({ prices: {} })).toBe(0);
    expect(await countPings({ prices: { 'claude-unit': { ...UNIT_PRICES, cacheRead: 0.5e6 } } })).toBe(0);
  });

  test.for([
    [0, 0],
    [50, 1],
    [100, 2],
  ])('for a user who leaves after %i turns, loses at most 2 percent: %i pings', async ([turnCount, expectedPings]) => {
    const { pings, pingUsd, total } = await simulateKeepWarm([Array(turnCount).fill(0.1)]);
    expect(pings).toBe(expectedPings);
    expect(pingUsd).toBeLessThanOrEqual(0.02 * (total - pingUsd));
  });

  test('stops pinging for a user who never resumes', async () => {
    const countPings = async (count) =>
      (await simulateKeepWarm(createAbandonedConversations(count), { waitingFor: 'tool' })).pings;
    expect(await countPings(80)).toBe(await countPings(60));
  });

  test('learns from pauses that it did not bridge how long this user stays away', async () => {
    const results = [createCompressedResult('log', 40_000, 100)];
    // A pause of 30 minutes takes 6 pings, which the prior does not expect to pay.
    const simulatePauses = (count) => simulateKeepWarm([Array(count).fill(30)], { results });
    expect((await simulatePauses(1)).report.extras.keptWarm.count).toBe(0);
    expect((await simulatePauses(20)).report.extras.keptWarm.count).toBeGreaterThan(8);
  });
});

describe('in the service', () => {
  const API_KEY_HEADERS = { 'x-api-key': 'sk-ant-api03-made-up', 'anthropic-beta': 'some-beta' };

  const SUBAGENT_HEADERS = { 'x-claude-code-session-id': 'session', 'x-claude-code-agent-id': 'helper' };

  async function startKeepWarmProxy() {
    const isCached = createExpiringCache();
    function respond({ json }, response) {
      const bucket = isCached(json.messages[0].content) ? 'cache_read_input_tokens' : 'cache_creation_input_tokens';
      const stopReason = json.messages[0].content.startsWith('Finished') ? 'end_turn' : 'tool_use';
      const responseBody = JSON.stringify({ stop_reason: stopReason, usage: { [bucket]: PROMPT_TOKENS } });
      response.writeHead(200, { 'content-type': 'application/json', connection: 'close' }).end(responseBody);
    }
    const proxy = await startProxy({ respond });
    proxy.settings.set('keepWarm', true);
    const flushLedger = async () => {
      for (let round = 0; round < 10; round++) await proxy.tenantContext.ledger.callWorker('quota', undefined);
    };
    await import('../../../src/main/service/proxy/extras/keep-warm-client.ts');
    // The ledger's worker thread still uses the real clock.
    installFakeClock(Date.now());
    async function sendRequest(question, headers, changes) {
      const body = {
        ...REQUEST_FORMATS.anthropic.request([createLogStep(0)], { question }),
        max_tokens: 8192,
        stream: true,
        ...changes,
      };
      const sent = await proxy.forwardRequest('/v1/messages', body, headers);
      await flushLedger();
      return sent;
    }
    const getPings = () => proxy.provider.received.filter(({ json }) => json.max_tokens === 0);
    const advanceMinutes = (minutes) => vi.advanceTimersByTimeAsync(minutes * MINUTE_MS).then(flushLedger);
    const getExtrasReport = async () => (await proxy.tenantContext.ledger.callWorker('savings', 'all')).extras;
    const waitForPing = async () => {
      while ((await getExtrasReport()).pings.count === 0) await flushLedger();
      await flushLedger();
    };
    return {
      proxy,
      sendRequest,
      advanceMinutes,
      getPings,
      getExtrasReport,
      waitForPing,
    };
  }

  test('resends the last request with max_tokens 0, for an API key but never for a subscription', async () => {
    const { sendRequest, advanceMinutes, getPings, getExtrasReport, waitForPing } = await startKeepWarmProxy();
    await sendRequest('Subscription', { authorization: 'Bearer sk-ant-oat01-made-up' });
    await sendRequest('Subscription, as a key', { 'x-api-key': 'sk-ant-oat01-made-up' });
    await sendRequest('Subscription, by its beta', { ...API_KEY_HEADERS, 'anthropic-beta': 'oauth-2025-04-20' });
    await sendRequest('Gateway token', { authorization: 'Bearer made-up', 'anthropic-version': '2023-06-01' });
    await sendRequest('Finished subagent', { ...API_KEY_HEADERS, ...SUBAGENT_HEADERS });
    await sendRequest('Thinking budget', API_KEY_HEADERS, { thinking: { type: 'enabled', budget_tokens: 1024 } });
    const sent = await sendRequest('Key', API_KEY_HEADERS);
    await advanceMinutes(4.4);
    expect(getPings()).toEqual([]);

    await advanceMinutes(0.15);
    await waitForPing();
    expect(getPings().map(({ json }) => json)).toEqual([{ ...sent.json, max_tokens: 0, stream: false }]);
    expect(getPings()[0].headers).toMatchObject(API_KEY_HEADERS);
    await advanceMinutes(3);
    await sendRequest('Key', API_KEY_HEADERS);
    expect(await getExtrasReport()).toMatchObject({
      pings: { count: 1, usd: expect.closeTo(-0.03) },
      keptWarm: { count: 1, usd: expect.closeTo(0.345) },
    });
  });

  test('pings a subagent that waits for a tool, but no conversation whose agent has exited', async () => {
    const { proxy, sendRequest, advanceMinutes, getPings, waitForPing } = await startKeepWarmProxy();
    const marker = createProcessMarkerDirectory(proxy.home);
    await sendRequest('Exited', API_KEY_HEADERS);
    rmSync(marker, { recursive: true });
    await sendRequest('Subagent', { ...API_KEY_HEADERS, ...SUBAGENT_HEADERS });
    await advanceMinutes(4.55);
    await waitForPing();
    expect(getPings().map(({ json }) => json.messages[0].content)).toEqual(['Subagent']);
  });

  test('applies a limit that is lowered during a pause', async () => {
    const { proxy, sendRequest, advanceMinutes, getPings } = await startKeepWarmProxy();
    await sendRequest('Key', API_KEY_HEADERS);
    proxy.settings.set('keepWarmDailyUsd', 0);
    await advanceMinutes(4.55);
    expect(getPings()).toEqual([]);
  });

  test.for([
    ['keepWarm', false],
    ['paused', true],
    ['offline', true],
  ])('discards retained requests when %s becomes %s', async ([key, value]) => {
    const { proxy, sendRequest, advanceMinutes, getPings, waitForPing } = await startKeepWarmProxy();
    await sendRequest('Before', API_KEY_HEADERS);
    proxy.settings.set(key, value);
    proxy.settings.set(key, !value);
    await sendRequest('After', API_KEY_HEADERS);
    await advanceMinutes(4.55);
    await waitForPing();
    expect(getPings().map(({ json }) => json.messages[0].content)).toEqual(['After']);
  });
});
