import { expect, it, onTestFinished, vi } from 'vitest';
import { findService } from '../../../src/main/claude-plugin/service-client.ts';

const SERVICE_URL = 'http://127.0.0.1:8787';
const FILES = { '/data/service.json': JSON.stringify({ url: SERVICE_URL, pid: 7 }), '/data/token': 'secret' };

const createHost = (fetch, env = {}) => ({
  plugin: { root: '/data/headroom-ts.plugin' },
  fs: { read: async (path) => FILES[path] },
  env: { get: async (name) => env[name] },
  http: { fetch },
});
const createHealthResponder = (pid) => async () => ({ ok: true, text: JSON.stringify({ pid }) });

it("finds the data directory's service, and not another program on its port", async () => {
  expect(await findService(createHost(createHealthResponder(7)))).toEqual({ url: SERVICE_URL, token: 'secret' });
  expect(await findService(createHost(createHealthResponder(8)))).toBeUndefined();
});

it('is inactive in a session that already uses the proxy', async () => {
  const env = { ANTHROPIC_BASE_URL: `${SERVICE_URL}/p/shop` };
  expect(await findService(createHost(createHealthResponder(7), env))).toBeUndefined();
});

it('does not call the service for two minutes after a timeout', async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const fetch = vi.fn(createHealthResponder(7)).mockImplementationOnce(async (_url, { timeoutMs }) => {
    vi.advanceTimersByTime(timeoutMs);
    throw new Error('Timed out.');
  });
  expect(await findService(createHost(fetch))).toBeUndefined();
  expect(await findService(createHost(fetch))).toBeUndefined();
  expect(fetch).toHaveBeenCalledOnce();
  vi.advanceTimersByTime(120_000);
  expect(await findService(createHost(fetch))).toBeDefined();
});
