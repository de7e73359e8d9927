import { readFileSync, writeFileSync } from 'node:fs';
import { expect, it, onTestFinished, vi } from 'vitest';
import { DAY_MS } from '../../../src/core/util/time.ts';
import { callServiceUrl, startProxy } from '../../support/service.ts';
import {
  Conversation,
  createConversations,
  expectIdle,
  fetchHealth,
  runConcurrently,
  setUpStressTest,
} from './support.ts';

it('preserves every prefix and original when killed three times under load', async () => {
  const { provider, start } = await setUpStressTest();
  const clients = createConversations(20);
  for (const requestCount of [30, 75, 120]) {
    const proxy = await start();
    const running = Promise.allSettled(clients.map((conversation) => conversation.sendTurns(30, proxy)));
    await expect.poll(() => provider.received.length, { interval: 1, timeout: 60_000 }).toBeGreaterThan(requestCount);
    await proxy.kill();
    for (const { reason } of await running) expect(reason).toBeInstanceOf(TypeError);
  }
  const proxy = await start();
  await runConcurrently(clients, async (conversation) => {
    // Checked first, because the next request would store a lost original again.
    await conversation.expectOriginals(proxy);
    await conversation.sendTurn(proxy);
    expect(conversation.compressedCount).toBe(conversation.sent.length);
  });
  await expectIdle(proxy);
});

it('shares one store between two processes that alternate within each conversation', async () => {
  const { start } = await setUpStressTest();
  const proxies = await Promise.all([start(), start()]);
  await runConcurrently(createConversations(20), async (conversation, index) => {
    await conversation.sendTurns(6, ...(index % 2 ? proxies : proxies.toReversed()));
    expect(conversation.compressedCount).toBe(6);
    await runConcurrently(proxies, (proxy) => conversation.expectOriginals(proxy));
  });
  await runConcurrently(proxies, expectIdle);
});

it.skipIf(process.platform === 'win32')(
  'sends results uncompressed while the disk is full, and replays them unchanged afterwards',
  async () => {
    const { start } = await setUpStressTest();
    const clients = createConversations(10);
    const diskFullProxy = await start({ maxFileBytes: 600_000 });
    await runConcurrently(clients, (conversation) => conversation.sendTurns(8, diskFullProxy));
    await runConcurrently(clients, (conversation) => conversation.expectOriginals(diskFullProxy));
    const compressedCount = clients.reduce((total, conversation) => total + conversation.compressedCount, 0);
    expect(compressedCount).toBeGreaterThan(0);
    expect(compressedCount).toBeLessThan(80);
    expect((await fetchHealth(diskFullProxy)).problems.join()).toContain('New results go out unchanged');
    await diskFullProxy.kill();

    const restartedProxy = await start();
    await runConcurrently(clients, (conversation) => conversation.sendTurn(restartedProxy));
    for (const { sent } of clients) expect(sent.at(-1)).toContain('hash=');
    await expectIdle(restartedProxy);
  },
);

it.each([
  ['overwritten header', (bytes) => bytes.fill('x', 0, 200)],
  ['overwritten tables', (bytes) => bytes.fill('x', 8192)],
  ['truncated file', (bytes) => bytes.subarray(0, 10_000)],
])('keeps proxying and reports a corrupt database: %s', async (_name, corruptBytes) => {
  const { home, start } = await setUpStressTest();
  const healthy = await start();
  await new Conversation(1).sendTurns(3, healthy);
  healthy.child.kill();
  await expect.poll(() => healthy.child.exitCode, { timeout: 20_000 }).toBe(0);
  for (const file of [home.store, home.ledger]) writeFileSync(file, corruptBytes(readFileSync(file)));

  const proxy = await start();
  const conversation = new Conversation(2);
  await conversation.sendTurns(3, proxy);
  await conversation.expectOriginals(proxy);
  expect((await fetchHealth(proxy)).problems.join()).toMatch(/malformed|not a database/);
});

it('tolerates clock jumps of one year forward and ten years backward', async () => {
  const { provider } = await setUpStressTest();
  const proxy = await startProxy({ provider });
  const conversation = new Conversation(1);
  onTestFinished(() => vi.useRealTimers());
  for (const days of [0, 365, -3650]) {
    vi.setSystemTime(Date.now() + days * DAY_MS);
    await conversation.sendTurns(2, proxy);
    await conversation.expectOriginals(proxy);
    await callServiceUrl(proxy.home, `${proxy.url}/control/savings?period=all`);
  }
  expect(conversation.compressedCount).toBe(6);
  await expectIdle(proxy);
});
