import { brotliCompressSync, gzipSync, zstdCompressSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MAX_BODY_BYTES } from '../../../src/main/service/proxy/request-body.ts';
import { createLogStep, findMarkerHash, REQUEST_FORMATS, sendSteps } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { sendRawRequest, waitForExchange } from '../../support/proxy.ts';
import { startProxy } from '../../support/service.ts';

const format = REQUEST_FORMATS.responses;
const { path } = format;
const createBody = (steps) => Buffer.from(JSON.stringify(format.request(steps)));

const ENCODINGS = [
  ['gzip', gzipSync],
  ['br', brotliCompressSync],
  ['zstd', zstdCompressSync],
];

test.each(ENCODINGS)('a %s body is compressed like an unencoded one', async (encoding, encode) => {
  const body = createBody([createLogStep(1)]);
  const received = await (await startProxy()).forwardRequest(path, encode(body), { 'content-encoding': encoding });
  expect(received.raw).toEqual((await (await startProxy()).forwardRequest(path, body)).raw);
  expect(findMarkerHash(format.results(received.json)[0])).toBeDefined();
  expect(received.headers['content-length']).toBe(String(received.raw.length));
  expect(received.headers['content-encoding']).toBeUndefined();
});

test.each([
  ['nothing to compress', 'zstd', zstdCompressSync(createBody([]))],
  ['truncated gzip', 'gzip', gzipSync(createBody([createLogStep(1)])).subarray(0, 300)],
  ['invalid zstd', 'zstd', Buffer.from('not a zstd frame at all')],
  ['an unknown encoding', 'lz9', createBody([createLogStep(1)])],
])('a body with %s is forwarded unchanged', async (_name, encoding, body) => {
  const received = await (await startProxy()).forwardRequest(path, body, { 'content-encoding': encoding });
  expect(received).toMatchObject({ raw: body, headers: { 'content-encoding': encoding } });
});

test('rejects a small body whose decoded size exceeds the limit', async () => {
  const body = zstdCompressSync(Buffer.alloc(MAX_BODY_BYTES + 1, ' '));
  const response = await (await startProxy()).post(path, body, { 'content-encoding': 'zstd' });
  expect([response.status, (await response.json()).error.code]).toEqual([413, 'request_too_large']);
});

test.each([
  ['POST', '/v1/files?purpose=batch', Buffer.from([0, 255, 1])],
  ['PUT', path, createBody([createLogStep(1)])],
  ['GET', '/v1/models?limit=1000', undefined],
  ['HEAD', '/api/hello', undefined],
])('%s %s is forwarded unchanged and recorded', async (method, url, body) => {
  const proxy = await startProxy();
  const exchange = waitForExchange(proxy);
  expect((await sendRawRequest(proxy.url + url, { method }, body)).status).toBe(200);
  expect(proxy.provider.received).toMatchObject([{ method, url, raw: body ?? Buffer.alloc(0) }]);
  expect(await exchange).toMatchObject({ status: 200, wire: undefined });
});

test("forwards the client's headers, except x-headroom-*", async () => {
  const proxy = await startProxy();
  const exchange = waitForExchange(proxy);
  const clientHeaders = { 'anthropic-beta': 'oauth-2025-04-20,unheard-of', authorization: 'Bearer key' };
  const headroomHeaders = { 'x-headroom-project': encodeURIComponent('商店'), 'x-headroom-session-id': 'abc' };
  const { headers } = await proxy.forwardRequest('/v1/messages', {}, { ...clientHeaders, ...headroomHeaders });
  expect(headers).toMatchObject({ ...clientHeaders, host: new URL(proxy.provider.url).host });
  expect(Object.keys(headers).join()).not.toContain('headroom');
  expect(await exchange).toMatchObject({ project: '商店', requestHeaders: { 'x-session-id': 'abc' } });
});

test.each([{ 'x-headroom-bypass': 'True' }, { 'x-headroom-mode': 'passthrough' }])(
  '%j leaves new results permanently uncompressed, and replays earlier ones',
  async (headers) => {
    const proxy = await startProxy();
    const steps = [createLogStep(1), createLogStep(2)];
    const [compressedText] = await sendSteps(proxy, [steps[0]]);
    expect(compressedText).not.toBe(steps[0].result);
    expect(await sendSteps(proxy, steps, { headers })).toEqual([compressedText, steps[1].result]);
    expect(await sendSteps(proxy, steps)).toEqual([compressedText, steps[1].result]);
  },
);

test('each upstream receives only its own key', async () => {
  const [openai, chatgpt, local] = await Promise.all([startMockProvider(), startMockProvider(), startMockProvider()]);
  const upstreams = { openai: openai.url, chatgpt: `${chatgpt.url}/backend-api/codex`, local: local.url };
  const proxy = await startProxy({ provider: openai, overrides: { upstream: undefined, upstreams } });
  await proxy.forwardRequest(path, {}, { authorization: 'Bearer sk-key' });
  await proxy.forwardRequest(path, {}, { authorization: 'Bearer login', 'chatgpt-account-id': 'account' });
  await proxy.forwardRequest(`/u/local${path}`, {}, { authorization: 'Bearer local' });
  expect(
    [openai, chatgpt, local].map(({ received }) => received.map(({ url, headers }) => [url, headers.authorization])),
  ).toEqual([[[path, 'Bearer sk-key']], [['/backend-api/codex/responses', 'Bearer login']], [[path, 'Bearer local']]]);
});

test("rejects an upstream that is changed to the service's own address", async () => {
  const proxy = await startProxy();
  proxy.settings.set('upstreams.loop', proxy.url);
  const response = await proxy.post(`/u/loop${path}`, {});
  expect([response.status, (await response.json()).error.message]).toEqual([
    400,
    expect.stringMatching(/Headroom itself/),
  ]);
});

test('a request that offers HTTP/2 is answered in HTTP/1.1', async () => {
  const proxy = await startProxy();
  const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AAMAAABk' };
  expect((await sendRawRequest(proxy.url + path, { headers }, createBody([createLogStep(1)]))).status).toBe(200);
  expect(findMarkerHash(format.results(proxy.provider.received[0].json)[0])).toBeDefined();
});
