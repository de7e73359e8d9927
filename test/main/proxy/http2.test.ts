import { once } from 'node:events';
import { connect } from 'node:http2';
import { connect as connectSocket } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { createLogStep, findMarkerHash, REQUEST_FORMATS } from '../../support/conversations.ts';
import { startProxy } from '../../support/service.ts';

const { path, request, results } = REQUEST_FORMATS.anthropic;

function postOverHttp2(proxy, body, headers) {
  const session = connect(proxy.url);
  onTestFinished(() => session.destroy());
  return session.request({ ':method': 'POST', ':path': path, ...headers }).end(JSON.stringify(body));
}

test('serves an HTTP/2 client, whose connection does not block shutdown', async () => {
  const proxy = await startProxy();
  const response = postOverHttp2(proxy, request([createLogStep(1), createLogStep(2), createLogStep(3)]));
  expect((await response.toArray()).join('')).toBe('{}');
  expect(findMarkerHash(results(proxy.provider.received[0].json)[2])).toBeDefined();
  await proxy.close();
});

test('the Host check applies to HTTP/2', async () => {
  const [headers] = await once(postOverHttp2(await startProxy(), {}, { ':authority': 'page.example' }), 'response');
  expect(headers[':status']).toBe(403);
});

test('a truncated response is a stream error over HTTP/2', async () => {
  const proxy = await startProxy({ respond: (_request, response) => response.write('data', () => response.destroy()) });
  await expect(postOverHttp2(proxy, {}).toArray()).rejects.toThrow('NGHTTP2_INTERNAL_ERROR');
});

test('destroying an HTTP/2 stream aborts the upstream request', async () => {
  const proxy = await startProxy({ respond() {} });
  const stream = postOverHttp2(proxy, {}).on('error', () => {});
  const [, upstream] = await once(proxy.provider.server, 'request');
  stream.destroy();
  await once(upstream, 'close');
  expect(upstream.writableEnded).toBe(false);
});

test('shutdown closes a connection that has sent no data', async () => {
  const proxy = await startProxy();
  const socket = connectSocket(Number(new URL(proxy.url).port), '127.0.0.1').resume();
  await proxy.forwardRequest(path, {});
  await Promise.all([once(socket, 'close'), proxy.close()]);
  expect(socket.bytesRead).toBe(0);
});
