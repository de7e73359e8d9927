import { once } from 'node:events';
import { Agent, request as httpRequest } from 'node:http';
import { connect } from 'node:http2';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { waitUntil } from '../../../src/core/util/async.ts';
import { hashText } from '../../../src/core/util/hash.ts';
import { createLogStep, findMarkerHash, REQUEST_FORMATS } from '../../support/conversations.ts';
import { collectExchanges } from '../../support/proxy.ts';
import { startProxy } from '../../support/service.ts';

const { path, request, results } = REQUEST_FORMATS.anthropic;
/** Large enough to need a permit. */
const createLargeBody = (seed) =>
  JSON.stringify(request([createLogStep(seed)], { question: `${seed}? `.repeat(800_000) }));

test('concurrent large bodies are forwarded identically over HTTP/1, HTTP/2 and gzip', async () => {
  const proxy = await startProxy();
  const session = connect(proxy.url);
  onTestFinished(() => session.destroy());
  const postOverHttp2 = (body, headers) => session.request({ ':method': 'POST', ':path': path, ...headers }).end(body);
  await Promise.all(
    [1, 2, 3]
      .map(createLargeBody)
      .flatMap((body) => [
        proxy.forwardRequest(path, body),
        proxy.forwardRequest(path, gzipSync(body), { 'content-encoding': 'gzip' }),
        postOverHttp2(body).toArray(),
        postOverHttp2(body, { 'content-length': body.length }).toArray(),
      ]),
  );
  const { received } = proxy.provider;
  expect(received.filter(({ json }) => findMarkerHash(results(json)[0]))).toHaveLength(12);
  expect(new Set(received.map(({ raw }) => hashText(raw.toString()))).size).toBe(3);
});

test('clients that disconnect while queued are recorded with status 499, and block no other request', async () => {
  const proxy = await startProxy();
  const exchanges = collectExchanges(proxy);
  const options = { method: 'POST', agent: false, headers: { 'content-length': 3e6 } };
  const abortedRequests = Array.from({ length: 8 }, () => httpRequest(proxy.url + path, options).on('error', () => {}));
  for (const abortedRequest of abortedRequests) abortedRequest.write('{');
  await expect.poll(() => proxy.tenantContext.inFlightCount, { interval: 1 }).toBe(8);
  for (const abortedRequest of abortedRequests) abortedRequest.destroy();
  await proxy.forwardRequest(path, createLargeBody(1));
  await expect.poll(() => exchanges.map(({ status }) => status).sort()).toEqual([200, ...Array(8).fill(499)]);
  expect([proxy.tenantContext.inFlightCount, proxy.logLines]).toEqual([0, []]);
});

test('shutdown answers queued requests, and completes despite keep-alive connections', async () => {
  const proxy = await startProxy({
    respond: (_request, response) => allInFlight.then(() => setTimeout(() => response.end('{}'), 200)),
  });
  const allInFlight = waitUntil(() => proxy.tenantContext.inFlightCount === 5);
  const agent = new Agent({ keepAlive: true });
  onTestFinished(() => agent.destroy());
  const responses = [1, 2, 3, 4, 5].map(async (seed) => {
    const [clientResponse] = await once(
      httpRequest(proxy.url + path, { method: 'POST', agent }).end(createLargeBody(seed)),
      'response',
    );
    return (await clientResponse.toArray()).join('');
  });
  await allInFlight;
  await proxy.close();
  expect(await Promise.all(responses)).toEqual(Array(5).fill('{}'));
});
