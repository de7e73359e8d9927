import { afterEach, expect, it, vi } from 'vitest';
import { createLogStep, sendSteps } from '../../../support/conversations.ts';
import { startMockProvider } from '../../../support/provider.ts';
import { createJsonResponder } from '../../../support/proxy.ts';
import { startProxy } from '../../../support/service.ts';

const usage = { input_tokens: 5, cache_read_input_tokens: 100, cache_creation_input_tokens: 20, output_tokens: 7 };
const POLL_OPTIONS = { timeout: 15_000 };
afterEach(() => vi.unstubAllEnvs());

async function startTracedProxy({
  path = '',
  content = false,
  collect,
  respond = createJsonResponder({ type: 'message', usage }),
  overrides,
} = {}) {
  const collector = await startMockProvider(collect);
  const proxy = await startProxy({ respond, overrides });
  proxy.settings.set('traces', { enabled: true, endpoint: collector.url + path, content });
  /** Closing the proxy flushes the buffered spans. */
  async function collectSpans() {
    await proxy.close();
    return collector.received.flatMap(({ json }) => json.resourceSpans[0].scopeSpans[0].spans).map(flattenAttributes);
  }
  return { proxy, collector, collectSpans };
}

const flattenAttributes = (span) => ({
  ...span,
  attributes: Object.fromEntries(span.attributes.map(({ key, value }) => [key, value.stringValue ?? value.intValue])),
});

it("sends one span for a request, in the caller's trace, with no content, project or key", async () => {
  const { proxy, collector, collectSpans } = await startTracedProxy();
  const [traceId, parentSpanId] = ['ab'.repeat(16), 'cd'.repeat(8)];
  const headers = {
    traceparent: `00-${traceId}-${parentSpanId}-01`,
    'x-api-key': 'sk-ant-canary',
    'x-headroom-project': 'canary',
  };
  await sendSteps(proxy, [createLogStep(1)], { headers, question: 'Where is the canary?' });
  for (const path of ['/v1/messages/count_tokens', '/v1/files']) await proxy.forwardRequest(path, {});
  expect(await collectSpans()).toMatchObject([
    {
      traceId,
      parentSpanId,
      name: 'chat claude-sonnet-4-6',
      attributes: {
        'gen_ai.provider.name': 'anthropic',
        'gen_ai.usage.input_tokens': 125,
        'gen_ai.usage.cache_read.input_tokens': 100,
        'gen_ai.usage.cache_write.input_tokens': 20,
        'gen_ai.usage.cache_creation.input_tokens': 20,
        'gen_ai.usage.output_tokens': 7,
        'headroom.results_shortened': 1,
      },
    },
  ]);
  expect(collector.received[0].url).toBe('/v1/traces');
  expect(collector.received[0].raw.toString()).not.toMatch(/canary|payment|kubectl/);
});

it('includes the new messages as forwarded if enabled, and marks an error status', async () => {
  const { proxy, collectSpans } = await startTracedProxy({ content: true, respond: createJsonResponder({}, 429) });
  const [, response] = await sendSteps(proxy, [createLogStep(1), createLogStep(2)]);
  const [{ status, attributes }] = await collectSpans();
  expect([status, attributes['error.type']]).toEqual([{ code: 2 }, '429']);
  expect(JSON.parse(attributes['gen_ai.input.messages'])).toEqual([
    { role: 'tool', parts: [{ type: 'tool_call_response', id: 'call_1', response }] },
  ]);
});

it.each([
  ['/api/public/otel/', '/api/public/otel/v1/traces', `Basic ${btoa('pk-synthetic:sk-synthetic')}`],
  ['/v1/traces', '/v1/traces', undefined],
])("at %s, sends the environment's headers, and Langfuse's keys only to Langfuse", async (path, url, authorization) => {
  vi.stubEnv('LANGFUSE_PUBLIC_KEY', 'pk-synthetic');
  vi.stubEnv('LANGFUSE_SECRET_KEY', 'sk-synthetic');
  vi.stubEnv('OTEL_EXPORTER_OTLP_HEADERS', 'X-Team = a%20b==,');
  const { proxy, collector, collectSpans } = await startTracedProxy({ path });
  await sendSteps(proxy, []);
  await collectSpans();
  expect(collector.received).toMatchObject([{ url, headers: { 'x-team': 'a b==' } }]);
  expect(collector.received[0].headers.authorization).toBe(authorization);
});

it('sends nothing offline', async () => {
  const { proxy, collectSpans } = await startTracedProxy({ overrides: { offline: true } });
  await sendSteps(proxy, []);
  expect(await collectSpans()).toEqual([]);
});

it.each([
  ['offline', true],
  ['traces.enabled', false],
  ['traces.content', false],
])('aborts a post and discards buffered spans once %s is %s', async (key, value) => {
  const { proxy, collector, collectSpans } = await startTracedProxy({ content: true, collect: () => {} });
  await sendSteps(proxy, []);
  await expect.poll(() => collector.received, POLL_OPTIONS).toHaveLength(1);
  await sendSteps(proxy, []);
  await expect.poll(() => proxy.tenantContext.inFlightCount).toBe(0);
  proxy.settings.set(key, value);
  expect([(await collectSpans()).length, proxy.logLines]).toEqual([1, []]);
});

it('reports a collector error, and keeps forwarding requests', async () => {
  const { proxy } = await startTracedProxy({ collect: createJsonResponder({}, 401) });
  await sendSteps(proxy, []);
  await expect.poll(() => proxy.logLines.join(), POLL_OPTIONS).toMatch(/Some traces were lost.*status 401/);
  expect(await sendSteps(proxy, [createLogStep(1)])).toHaveLength(1);
});
