import { once } from 'node:events';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { startMockProvider } from '../../support/provider.ts';
import {
  collectExchanges,
  openWebSocket,
  sendWebSocketRequest,
  startWebSocketProvider,
  waitForExchange,
} from '../../support/proxy.ts';
import { startProxy } from '../../support/service.ts';
import { createResponseEvents, MOCK_USAGE } from '../../support/wire-cases.ts';

async function connectThroughProxy(createEvents, options) {
  const provider = await startWebSocketProvider(createEvents);
  const proxy = await startProxy({ provider });
  const accepted = once(provider.sockets, 'connection');
  const client = await openWebSocket(proxy, options);
  const [upstream, handshake] = await accepted;
  return { provider, proxy, client, upstream, handshake };
}
const createNoEvents = () => [];
const waitForClose = async (socket) => (await once(socket, 'close')).map(String);
const createRequestFrame = (fields) => JSON.stringify({ type: 'response.create', input: [], ...fields });

async function getHandshakeRejection(url, options) {
  const [, response] = await once(new WebSocket(url, options), 'unexpected-response');
  return { status: response.statusCode, headers: response.headers, text: (await response.toArray()).join('') };
}

test("forwards the client's headers and the provider's events, and records usage", async () => {
  const headers = { authorization: 'Bearer sk-test', 'session-id': 'abc' };
  const { proxy, client, handshake } = await connectThroughProxy(undefined, {
    headers,
    path: '/p/shop/v1/responses?a=1',
  });
  expect(handshake).toMatchObject({ url: '/v1/responses?a=1', headers });
  const exchange = waitForExchange(proxy);
  expect(await sendWebSocketRequest(client, { model: 'gpt-5.4', input: [] })).toEqual(createResponseEvents('resp_1'));
  expect(await exchange).toMatchObject({ status: 200, usage: MOCK_USAGE, project: 'shop', upstream: 'openai' });
  expect(proxy.tenantContext.inFlightCount).toBe(0);
});

test("the handshake's headers reach the client, and only the first request records them", async () => {
  const provider = await startWebSocketProvider();
  provider.sockets.on('headers', (headers) => headers.push('x-codex-turn-state: sticky'));
  const proxy = await startProxy({ provider });
  const exchanges = collectExchanges(proxy);
  const client = new WebSocket(`${proxy.url}/v1/responses`);
  const [[{ headers }]] = await Promise.all([once(client, 'upgrade'), once(client, 'open')]);
  expect(headers['x-codex-turn-state']).toBe('sticky');
  for (const _ of [1, 2]) await sendWebSocketRequest(client, { input: [] });
  expect(exchanges.map(({ responseHeaders }) => responseHeaders['x-codex-turn-state'])).toEqual(['sticky', undefined]);
});

test('forwards other frames unchanged and in order', async () => {
  const { provider, client } = await connectThroughProxy(createNoEvents);
  const largeFrame = createRequestFrame({ input: Array(20_000).fill({ role: 'user', content: 'Hello' }) });
  const frames = [createRequestFrame(), largeFrame, '{"type": "response.steer", "n": 1.10}', '[]'];
  for (const frame of frames) client.send(frame);
  await expect.poll(() => provider.frames).toEqual(frames);
});

test.each([
  ['the provider', 'upstream', 'client'],
  ['the client', 'client', 'upstream'],
])('pings, close codes and aborts by %s reach the other side', async (_name, from, to) => {
  const connection = await connectThroughProxy();
  connection[from].ping('there?');
  expect(String(await once(connection[from], 'pong'))).toBe('there?');
  connection[from].close(4008, 'time is up');
  expect(await waitForClose(connection[to])).toEqual(['4008', 'time is up']);

  const terminatedConnection = await connectThroughProxy();
  terminatedConnection[from].terminate();
  expect(await waitForClose(terminatedConnection[to])).toEqual(['1006', '']);
});

test('records each stream_id separately', async () => {
  const { provider, proxy, client, upstream } = await connectThroughProxy(createNoEvents);
  const exchanges = collectExchanges(proxy);
  for (const streamId of ['a', 'b']) client.send(createRequestFrame({ stream_id: streamId, model: streamId }));
  await expect.poll(() => provider.frames.length).toBe(2);
  const headers = { 'X-Codex-Primary-Used-Percent': 100 };
  upstream.send(JSON.stringify({ type: 'error', status: 429, headers, stream_id: 'b' }));
  upstream.send(JSON.stringify({ ...createResponseEvents('resp_a').at(-1), stream_id: 'a' }));
  await expect
    .poll(() => exchanges)
    .toMatchObject([
      { conversation: { model: 'b' }, status: 429, responseHeaders: { 'x-codex-primary-used-percent': '100' } },
      { conversation: { model: 'a' }, status: 200, usage: MOCK_USAGE },
    ]);
});

test('records quota events during and between requests', async () => {
  const limits = { type: 'codex.rate_limits', rate_limits: { primary: { used_percent: 12 } } };
  const { proxy, client } = await connectThroughProxy(() => [limits, ...createResponseEvents('resp_1'), limits]);
  const exchanges = collectExchanges(proxy);
  await sendWebSocketRequest(client, { input: [] });
  await expect.poll(() => exchanges.map(({ quotaReports }) => quotaReports)).toEqual([[limits], [limits]]);
});

test.each([
  ['upstream', 502],
  ['client', 200],
])('records a response whose connection the %s closes with status %i', async (side, status) => {
  const connection = await connectThroughProxy(() => [{ type: 'response.created', response: { id: 'resp_1' } }]);
  const exchange = waitForExchange(connection.proxy);
  connection.client.send(createRequestFrame());
  await once(connection.client, 'message');
  connection[side].close();
  expect((await exchange).status).toBe(status);
});

test('records status 499 if the client disconnects during a request', async () => {
  const { provider, proxy, client } = await connectThroughProxy(createNoEvents);
  const exchange = waitForExchange(proxy);
  client.send(createRequestFrame());
  await expect.poll(() => provider.frames.length).toBe(1);
  client.terminate();
  expect((await exchange).status).toBe(499);
  expect(proxy.tenantContext.inFlightCount).toBe(0);
});

test('shutdown waits for the active request', async () => {
  const { provider, proxy, client, upstream } = await connectThroughProxy(createNoEvents);
  const [turn, closed] = [sendWebSocketRequest(client, { input: [] }), waitForClose(client)];
  await expect.poll(() => provider.frames.length).toBe(1);
  const stopped = proxy.close();
  await expect
    .poll(() =>
      fetch(`${proxy.url}/health`).then(
        ({ ok }) => ok,
        () => false,
      ),
    )
    .toBe(false);
  for (const event of createResponseEvents('resp_1')) upstream.send(JSON.stringify(event));
  expect(await turn).toEqual(createResponseEvents('resp_1'));
  expect(await closed).toEqual(['1001', 'Headroom is stopping']);
  await stopped;
});

test.each([
  ['response.create', createResponseEvents('resp_1')],
  ['response.steer', []],
])('shutdown first forwards a %s frame that is still being parsed', async (type, events) => {
  const { provider, proxy, client } = await connectThroughProxy((frame) => {
    if (frame.type) return events;
    void proxy.close();
    return [];
  });
  // Both frames fit in one socket read, so the second is pending when the provider receives the first and starts shutdown.
  const frames = ['{}', createRequestFrame({ type, padding: Array(30_000).fill(0) })];
  const receivedEvents = [];
  client.on('message', (data) => receivedEvents.push(JSON.parse(data)));
  for (const frame of frames) client.send(frame);
  expect(await waitForClose(client)).toEqual(['1001', 'Headroom is stopping']);
  expect(receivedEvents).toEqual(events);
  await expect.poll(() => provider.frames).toEqual(frames);
});

test('a WebSocket on another route is forwarded without being recorded', async () => {
  const { proxy, client } = await connectThroughProxy(undefined, { path: '/v1/realtime' });
  const exchanges = collectExchanges(proxy);
  expect(await sendWebSocketRequest(client, {})).toEqual(createResponseEvents('resp_1'));
  expect(exchanges).toEqual([]);
});

test("forwards the provider's handshake rejection unchanged", async () => {
  const provider = await startMockProvider((_request, response) =>
    response.writeHead(426, { 'x-why': 'no' }).end('Use HTTP'),
  );
  const proxy = await startProxy({ provider });
  expect(await getHandshakeRejection(`${proxy.url}/v1/responses`)).toMatchObject({
    status: 426,
    headers: { 'x-why': 'no' },
    text: 'Use HTTP',
  });
});

test('rejects a cross-origin handshake', async () => {
  const { proxy, provider } = await connectThroughProxy();
  expect((await getHandshakeRejection(`${proxy.url}/v1/responses`, { origin: 'https://page.example' })).status).toBe(
    403,
  );
  expect(provider.sockets.clients.size).toBe(1);
});

test('a multi-megabyte message arrives complete, and before the next one', async () => {
  const { client, upstream } = await connectThroughProxy(createNoEvents);
  const received = [];
  upstream.on('message', (data, binary) => received.push([String(data), binary]));
  const sent = [createRequestFrame({ instructions: '漢é💳'.repeat(400_000) }), createRequestFrame({}), '{}'];
  for (const message of sent) client.send(message);
  await expect.poll(() => received.length, { timeout: 20_000 }).toBe(3);
  expect(received.map(([text, binary], index) => text === sent[index] && !binary)).toEqual([true, true, true]);
});
