import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { createRange } from '../../../bench/harness/timing.ts';
import { createLogStep, findMarkerHash } from '../../support/conversations.ts';
import { getMcpServerArgs } from '../../support/mcp.ts';
import { createTempDataPaths } from '../../support/service.ts';
import {
  Conversation,
  createRequestBody,
  expectIdle,
  fetchHealth,
  postRequest,
  runConcurrently,
  setUpStressTest,
} from './support.ts';

const BODY = createRequestBody([createLogStep(1)]);

async function* streamInChunks(text, beforeEach) {
  for (let offset = 0; offset < text.length; offset += 2000) {
    await beforeEach(offset);
    yield Buffer.from(text.slice(offset, offset + 2000));
  }
}

it('serves other clients during slow and aborted uploads', async () => {
  const { provider, start } = await setUpStressTest();
  const proxy = await start();
  const slowUploads = runConcurrently(createRange(20), async () => {
    const [sent] = await (
      await postRequest(
        proxy,
        streamInChunks(BODY, () => sleep(50)),
      )
    ).json();
    expect(findMarkerHash(sent)).toBeDefined();
  });
  const abortedUploads = runConcurrently(createRange(20), async () => {
    const abortController = new AbortController();
    const body = streamInChunks(BODY, (offset) => (offset > 8000 ? abortController.abort() : sleep(50)));
    await expect(postRequest(proxy, body, '', abortController.signal)).rejects.toThrow();
  });
  await Promise.all([slowUploads, abortedUploads, new Conversation(1).sendTurns(5, proxy)]);
  await expectIdle(proxy);
  expect(provider.received).toHaveLength(25);
});

it('applies backpressure to the provider while a client does not read, then delivers every byte', async () => {
  const [chunk, chunkCount] = [Buffer.alloc(2 ** 20, 'data: {}\n\n'.padStart(1024, ':')), 100];
  let writtenChunkCount = 0;
  async function streamLargeResponse(_request, response) {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (; writtenChunkCount < chunkCount; writtenChunkCount++)
      if (!response.write(chunk)) await once(response, 'drain');
    response.end();
  }
  const proxy = await (await setUpStressTest({ streamLargeResponse })).start();
  const response = await postRequest(proxy, BODY, 'streamLargeResponse');
  await new Conversation(1).sendTurns(3, proxy);
  // Each round trip runs the proxy's event loop. Without backpressure, the count stops changing only at `chunkCount`.
  for (let idleRoundTripCount = 0; idleRoundTripCount < 100;) {
    const previousCount = writtenChunkCount;
    await fetchHealth(proxy);
    idleRoundTripCount = writtenChunkCount === previousCount ? idleRoundTripCount + 1 : 0;
  }
  expect(writtenChunkCount).toBeLessThan(chunkCount / 2);
  expect((await response.arrayBuffer()).byteLength).toBe(chunkCount * chunk.length);
  await expectIdle(proxy);
});

it('isolates hangs, resets and 429s per client, and aborts the upstream request when its client aborts', async () => {
  const pendingResponses = new Set();
  const { start } = await setUpStressTest({
    hang: (_request, response) => pendingResponses.add(response.on('close', () => pendingResponses.delete(response))),
    reset: (_request, response) => response.socket.resetAndDestroy(),
    limit: (_request, response) => response.writeHead(429, { 'retry-after': '7' }).end(),
  });
  const proxy = await start();
  const abortController = new AbortController();
  const pendingRequests = Promise.allSettled(
    createRange(20).map(() => postRequest(proxy, BODY, 'hang', abortController.signal)),
  );
  await Promise.all([
    runConcurrently(createRange(20), async () => expect((await postRequest(proxy, BODY, 'reset')).status).toBe(502)),
    runConcurrently(createRange(20), async () =>
      expect((await postRequest(proxy, BODY, 'limit')).headers.get('retry-after')).toBe('7'),
    ),
    new Conversation(1).sendTurns(5, proxy),
  ]);
  await expect.poll(() => pendingResponses.size, { timeout: 10_000 }).toBe(20);
  abortController.abort();
  await pendingRequests;
  await expect.poll(() => pendingResponses.size, { timeout: 10_000 }).toBe(0);
  await expectIdle(proxy);
});

it('exits the MCP server when its parent is killed', async () => {
  // The server inherits the parent's stdout pipe, which therefore closes only when both have exited.
  const script = `const server = require('node:child_process')
    .spawn(process.execPath, ${JSON.stringify(getMcpServerArgs(createTempDataPaths()))}, { stdio: ['pipe', 1, 2] });
    server.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\\n');`;
  const parent = spawn(process.execPath, ['--eval', script]);
  await once(parent.stdout, 'data');
  parent.kill('SIGKILL');
  await once(parent.stdout, 'end');
});
