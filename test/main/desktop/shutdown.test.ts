import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { MINUTE_MS } from '../../../src/core/util/time.ts';
import { createProcessMarkerDirectory } from '../../../src/main/agents/process-markers.ts';
import { callService } from '../../../src/main/client/index.ts';
import { startProxy } from '../../support/service.ts';

beforeEach(() => vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] }));
afterEach(() => vi.useRealTimers());

/** Requests a shutdown. The returned function advances the clock, and returns whether the service has begun to exit. */
async function requestShutdown({ home, url, tenantContext }, after) {
  const onShutdown = vi.fn();
  tenantContext.events.on('shutdown', onShutdown);
  await callService(home, url, 'POST /control/retirement', { after });
  return () => {
    vi.advanceTimersByTime(MINUTE_MS);
    return onShutdown.mock.calls.length > 0;
  };
}

describe('a shutdown requested by the app', () => {
  it('waits for running agents after a quit', async () => {
    const proxy = await startProxy();
    const marker = createProcessMarkerDirectory(proxy.home);
    const advanceAndCheckShutdown = await requestShutdown(proxy, 'agents');
    expect(advanceAndCheckShutdown()).toBe(false);
    rmSync(marker, { recursive: true });
    expect(advanceAndCheckShutdown()).toBe(true);
  });

  it('is canceled by Resume, which ends the pause', async () => {
    const proxy = await startProxy();
    const advanceAndCheckShutdown = await requestShutdown(proxy, 'agents');
    const { settings } = await callService(proxy.home, proxy.url, 'PATCH /control/settings', {
      key: 'paused',
      value: false,
    });
    expect([settings.paused, advanceAndCheckShutdown()]).toEqual([false, false]);
  });

  it('waits for a response in flight before an update', async () => {
    const { promise, resolve } = Promise.withResolvers();
    const proxy = await startProxy({ respond: (_request, response) => resolve(response) });
    const request = fetch(`${proxy.url}/v1/messages`, { method: 'POST', body: '{}' });
    const providerResponse = await promise;
    const advanceAndCheckShutdown = await requestShutdown(proxy, 'requests');
    expect(advanceAndCheckShutdown()).toBe(false);
    providerResponse.end('{}');
    await Promise.all([once(proxy.tenantContext.events, 'exchange'), request.then((response) => response.text())]);
    expect(advanceAndCheckShutdown()).toBe(true);
  });
});
