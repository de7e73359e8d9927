import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import Sqlite from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { spawnProxy } from '../../support/cli.ts';
import { createLogStep, REQUEST_FORMATS, sendSteps } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createJsonResponder } from '../../support/proxy.ts';
import { callServiceUrl, createTempDataPaths, readDirectoryBytes, startProxy } from '../../support/service.ts';

const respond = createJsonResponder({ type: 'message', usage: { input_tokens: 1000, output_tokens: 20 } });
const callControl = (proxy, path) => callServiceUrl(proxy.home, `${proxy.url}/control/${path}`);
const countRequests = async (proxy) => (await callControl(proxy, 'savings')).totals.requests;

it('records the requests that arrive during a lock once it is released', async () => {
  const proxy = await startProxy({ respond });
  await countRequests(proxy);
  const writer = new Sqlite(proxy.home.ledger).exec('BEGIN IMMEDIATE');
  for (const seed of [1, 2, 3]) await sendSteps(proxy, [createLogStep(seed)]);
  expect(await countRequests(proxy)).toBe(0);
  writer.exec('COMMIT');
  // No query triggers the retry.
  await expect.poll(() => writer.prepare('SELECT count(*) FROM requests').pluck().get(), { timeout: 20_000 }).toBe(3);
  writer.close();
});

it('kill -9 loses no completed request, and leaves no result text in the queue', async () => {
  const [home, provider] = [createTempDataPaths(), await startMockProvider(respond)];
  const { url, kill } = await spawnProxy(home, ['--upstream', provider.url]);
  const { path, request } = REQUEST_FORMATS.anthropic;
  for (const step of [createLogStep(1), { ...createLogStep(2), result: 'unchanged canary' }]) {
    const options = { method: 'POST', headers: { 'content-type': 'application/json' } };
    await (await fetch(url + path, { ...options, body: JSON.stringify(request([step])) })).arrayBuffer();
  }
  await kill();
  expect(readDirectoryBytes(home.directory)).not.toContain('canary');

  const proxy = await startProxy({ home });
  expect((await callControl(proxy, 'requests')).requests).toMatchObject(Array(2).fill({ usage: { input: 1000 } }));
  const [{ tokensBefore, tokensAfter }] = (await callControl(proxy, 'requests/1')).results;
  expect(tokensBefore).toBeGreaterThan(5 * tokensAfter);
});

it('queues a request before the last bytes of its response leave', async () => {
  const proxy = await startProxy({ respond });
  const sockets = [];
  const collectSocket = ({ socket }) => sockets.push(socket);
  subscribe('http.server.request.start', collectSocket);
  onTestFinished(() => void unsubscribe('http.server.request.start', collectSocket));
  const corkedCounts = [];
  proxy.tenantContext.events.on('exchange', () => corkedCounts.push(sockets[0].writableCorked));
  await sendSteps(proxy, [createLogStep(1)]);
  expect(corkedCounts).toEqual([1]);
});

it('counts a request once if the service crashed between recording it and removing it from the queue', async () => {
  const first = await startProxy({ respond });
  await sendSteps(first, [createLogStep(0)]);
  await countRequests(first);
  const queue = new Sqlite(first.home.ledgerQueue);
  queue.exec('CREATE TRIGGER keep_rows BEFORE DELETE ON queued_exchanges BEGIN SELECT RAISE(IGNORE); END');
  await sendSteps(first, [createLogStep(1)]);
  expect(await countRequests(first)).toBe(2);
  await first.close();
  expect(queue.exec('DROP TRIGGER keep_rows').prepare('SELECT id FROM queued_exchanges').all()).toHaveLength(1);
  queue.close();
  expect(await countRequests(await startProxy({ home: first.home }))).toBe(2);
});

it('skips an entry that the ledger can never accept, and records those behind it', async () => {
  const proxy = await startProxy({ respond });
  await countRequests(proxy);
  new Sqlite(proxy.home.ledger)
    .exec(
      "CREATE TRIGGER reject BEFORE INSERT ON results WHEN new.result LIKE '%shop-1%' BEGIN SELECT RAISE(ABORT, 'invalid'); END",
    )
    .close();
  for (const seed of [1, 2]) await sendSteps(proxy, [createLogStep(seed)]);
  expect(await countRequests(proxy)).toBe(1);
  expect(proxy.logLines).toEqual([expect.stringContaining('A request was not recorded')]);
});
