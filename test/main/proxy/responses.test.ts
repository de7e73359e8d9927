import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { createRequire } from 'node:module';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { createLogStep, REQUEST_FORMATS } from '../../support/conversations.ts';
import { formatSseEvents, startMockProvider } from '../../support/provider.ts';
import { createJsonResponder, sendRawRequest, waitForExchange } from '../../support/proxy.ts';
import { startProxy } from '../../support/service.ts';
import { MOCK_USAGE, WIRE_CASES } from '../../support/wire-cases.ts';

const { path, request } = REQUEST_FORMATS.anthropic;
const START_EVENT = formatSseEvents([{ type: 'message_start', message: { usage: { input_tokens: 12 } } }]);

/** Starts a request whose response the test writes to `upstream`. `chunks` yields what the client receives. */
async function startPendingRequest() {
  const proxy = await startProxy({ respond() {} });
  const exchange = waitForExchange(proxy);
  const client = httpRequest(proxy.url + path, { method: 'POST', agent: false }).on('error', () => {});
  const clientResponse = new Promise((resolve) => client.on('response', resolve));
  client.end(JSON.stringify(request([])));
  const [, upstream] = await once(proxy.provider.server, 'request');
  const chunks = (async function* () {
    yield* (await clientResponse).setEncoding('utf8');
  })();
  return { exchange, client, chunks, upstream };
}

test('the client receives each event before the next is sent', async () => {
  const { chunks, upstream } = await startPendingRequest();
  upstream.write(START_EVENT);
  expect((await chunks.next()).value).toBe(START_EVENT);
  upstream.end(': ping\n\n');
  expect((await chunks.next()).value).toBe(': ping\n\n');
});

test('an hour of inactivity before or after the headers causes no timeout', async () => {
  // Advance undici's internal clock, which drives its timeouts.
  const clock = createRequire(import.meta.url)('undici/lib/util/timers.js');
  onTestFinished(clock.reset);
  const advanceOneHour = () => [0, 3_600_000].map((delay) => clock.tick(delay));
  const { chunks, upstream } = await startPendingRequest();
  advanceOneHour();
  upstream.write(START_EVENT);
  expect((await chunks.next()).value).toBe(START_EVENT);
  advanceOneHour();
  upstream.end('data: {}\n\n');
  expect((await chunks.next()).value).toBe('data: {}\n\n');
});

test('an aborted stream is aborted for the client, and its partial usage is recorded', async () => {
  const { chunks, upstream, exchange } = await startPendingRequest();
  upstream.write(START_EVENT);
  await chunks.next();
  upstream.destroy();
  await expect(chunks.next()).rejects.toThrow('aborted');
  expect((await exchange).usage.input).toBe(12);
});

test.each([
  ['before the response', 499],
  ['during the response', 200],
])('a client that disconnects %s aborts the upstream request', async (_name, status) => {
  const { chunks, upstream, client, exchange } = await startPendingRequest();
  if (status === 200) {
    upstream.write(START_EVENT);
    await chunks.next();
  }
  client.destroy();
  await once(upstream, 'close');
  expect((await exchange).status).toBe(status);
});

test.each([400, 429, 529])('a %i is forwarded unchanged, is not retried, and is recorded', async (status) => {
  const error = { type: 'error', error: { message: 'bound to a different conversation' } };
  const headers = { 'retry-after': '7', 'x-should-retry': 'true', 'set-cookie': ['a=1', 'b=2'] };
  const proxy = await startProxy({ respond: createJsonResponder(error, status, headers) });
  const exchange = waitForExchange(proxy);
  const clientResponse = await sendRawRequest(proxy.url + path, {}, JSON.stringify(request([createLogStep(1)])));
  expect(clientResponse).toMatchObject({ status, headers, bytes: Buffer.from(JSON.stringify(error)) });
  expect(proxy.provider.received).toHaveLength(1);
  expect(await exchange).toMatchObject({ status, outcomes: [{ record: { text: expect.any(String) } }] });
});

test('forwards an error with a non-ASCII reason phrase, also for a WebSocket handshake', async () => {
  const proxy = await startProxy({
    respond: (_request, response) => response.writeHead(403, 'Accès refusé').end(Buffer.from('No')),
  });
  for (const headers of [{}, { connection: 'upgrade', upgrade: 'websocket' }]) {
    const clientResponse = await sendRawRequest(`${proxy.url}/v1/responses`, {
      method: 'GET',
      headers,
      signal: AbortSignal.timeout(10_000),
    });
    expect(clientResponse).toMatchObject({ status: 403, bytes: Buffer.from('No') });
  }
});

test('forwards a gzip response unchanged, and records its usage', async () => {
  const bytes = gzipSync(WIRE_CASES.anthropic.stream.bytes);
  const proxy = await startProxy({
    respond: (_request, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(bytes),
  });
  const exchange = waitForExchange(proxy);
  expect((await sendRawRequest(proxy.url + path, {}, JSON.stringify(request([])))).bytes).toEqual(bytes);
  expect((await exchange).usage).toEqual(MOCK_USAGE);
});

test('forwards a large response completely', async () => {
  const bytes = Buffer.alloc(8 * 2 ** 20, 'ab');
  const proxy = await startProxy({ respond: (_request, response) => response.end(bytes) });
  expect((await sendRawRequest(`${proxy.url}/v1/files/1/content`, { method: 'GET' })).bytes.equals(bytes)).toBe(true);
});

test.each(Object.entries(WIRE_CASES))(
  'a provider that closes the connection causes a 502 that names its host, for %s',
  async (_name, format) => {
    const provider = await startMockProvider((_request, response) => response.destroy());
    const clientResponse = await (await startProxy({ provider })).post(format.path, format.request([]));
    expect(clientResponse.status).toBe(502);
    expect(format.errorMessage(await clientResponse.json())).toContain(`could not reach ${new URL(provider.url).host}`);
  },
);

const buckets = { buckets: [{ modelId: 'gemini-3-pro', remainingFraction: 0.4 }] };
const limits = { type: 'codex.rate_limits', rate_limits: { primary: { used_percent: 12 } } };
const snapshots = { copilot_quota_snapshots: { chat: { percent_remaining: 80 } } };

test.each([
  ['Gemini', '/v1internal:retrieveUserQuota', createJsonResponder(buckets), buckets],
  ['Codex', '/v1/responses', (_request, response) => response.end(formatSseEvents([limits])), limits],
  [
    'Copilot',
    '/responses',
    (_request, response) => response.end(formatSseEvents([{ type: 'response.completed', response: {}, ...snapshots }])),
    snapshots,
  ],
])("records %s's quota report", async (_name, path, respond, report) => {
  const proxy = await startProxy({ respond });
  const exchange = waitForExchange(proxy);
  await proxy.forwardRequest(path, { input: [], store: false });
  expect((await exchange).quotaReports).toEqual([report]);
});
