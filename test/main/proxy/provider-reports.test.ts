import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { countDroppedReasoning } from '../../../src/core/wire/dropped-reasoning.ts';
import { parseServiceTier } from '../../../src/core/wire/service-tier.ts';
import { createLogStep, REQUEST_FORMATS } from '../../support/conversations.ts';
import { createJsonResponder, sendRawRequest, waitForExchange } from '../../support/proxy.ts';
import { startProxy } from '../../support/service.ts';

const REQUEST = { ...REQUEST_FORMATS.anthropic.request([]), model: 'priced' };
const DROPPED_THINKING = { type: 'thinking_dropped', reason: 'prefix_binding_mismatch' };

test("the bill includes a compaction's tokens, and a token count on Vertex is only relayed", async () => {
  const message = { input_tokens: 1000, output_tokens: 10 };
  const iterations = [
    { type: 'compaction', input_tokens: 200_000, output_tokens: 3000 },
    { type: 'message', ...message },
  ];
  const proxy = await startProxy({
    respond: createJsonResponder({ usage: { ...message, iterations } }),
    overrides: { prices: { priced: { input: 1, output: 10 } } },
  });
  await proxy.forwardRequest('/v1/messages', REQUEST);
  await proxy.forwardRequest(
    '/v1/projects/shop/locations/global/publishers/anthropic/models/count-tokens:rawPredict',
    REQUEST,
  );
  await expect
    .poll(async () => (await fetch(`${proxy.url}/stats`)).json(), { timeout: 20_000 })
    .toMatchObject({ requests: { total: 1, relayed: 1 }, cost: { spent_usd: expect.closeTo(0.2311, 6) } });
});

test("prices a fast response at its tier, and an advisor's tokens at the advisor's price", async () => {
  const iterations = [{ type: 'advisor_message', model: 'claude-fable-5-2', input_tokens: 100_000, output_tokens: 0 }];
  const usage = { input_tokens: 10_000, output_tokens: 0, speed: 'fast', iterations };
  const proxy = await startProxy({ respond: createJsonResponder({ usage }) });
  await proxy.forwardRequest('/v1/messages', { ...REQUEST, model: 'claude-opus-5-6' });
  const { byModel } = await proxy.tenantContext.ledger.callWorker('savings', 'all');
  expect(Object.fromEntries(byModel.map(({ name, usd }) => [name, usd.spent]))).toEqual({
    'claude-opus-5-6': 0.08,
    'claude-fable-5-2': 0.8,
  });
});

test.each([
  [{ response: { service_tier: 'priority' } }, 'priority'],
  [{ service_tier: 'flex', usage: {} }, 'flex'],
  [{ message: { usage: { service_tier: 'priority' } } }, undefined],
  [{ service_tier: 'a\tb' }, undefined],
])('reads the service tier of %j', (event, expected) => expect(parseServiceTier(event)).toBe(expected));

const MESSAGE_START = { type: 'message_start', message: { usage: { input_tokens: 5000, output_tokens: 1 } } };

test.each([
  ['sends an error', [{ type: 'error', error: { type: 'overloaded_error' } }], 'end', 529],
  ['is cut', [], 'destroy', 502],
  ['ends before its last event', [], 'end', 502],
  ['is cut after its last event', [{ type: 'message_stop' }], 'destroy', 200],
])('a stream that starts with 200 and %s', async (_name, events, closeMethod, status) => {
  const body = [MESSAGE_START, ...events].map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
  const proxy = await startProxy({
    respond: (_request, response) =>
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(body, () => response[closeMethod]()),
  });
  const exchange = waitForExchange(proxy);
  const request = { ...REQUEST_FORMATS.anthropic.request([createLogStep(1)]), model: 'claude-opus-5-6' };
  await sendRawRequest(`${proxy.url}/v1/messages`, {}, JSON.stringify(request)).catch(() => {});
  expect((await exchange).status).toBe(status);
  const { totals, traffic } = await proxy.tenantContext.ledger.callWorker('savings', 'all');
  const isFailure = status !== 200;
  expect([traffic.failed, totals.shortened, Math.sign(totals.usd.saved)]).toEqual(isFailure ? [1, 0, 0] : [0, 1, 1]);
});

test('logs reasoning that the provider dropped for a changed prefix', async () => {
  const proxy = await startProxy({
    respond: createJsonResponder({ usage: {}, input_transformations: [DROPPED_THINKING] }),
  });
  await proxy.forwardRequest('/v1/messages', REQUEST);
  await expect
    .poll(() => JSON.parse(readFileSync(proxy.home.jsonLog, 'utf8')))
    .toMatchObject({ event: 'reasoning-dropped', count: 1, changed: false });
});

test.each([
  [
    {
      message: {
        input_transformations: [DROPPED_THINKING, { ...DROPPED_THINKING, type: 'thinking_mismatch_allowed' }],
      },
    },
    1,
  ],
  [{ response: { input_transformations: [{ reason: 'prefix_mismatch' }, { reason: 'turn_boundary' }] } }, 1],
  [{ type: 'message_delta' }, undefined],
])('counts the dropped reasoning in %j', (event, expected) => expect(countDroppedReasoning(event)).toBe(expected));
