import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { LRUCache } from 'lru-cache';
import { estimateTokens } from '../../core/tokens/estimate.ts';
import { MOCK_WIRE_FORMATS } from './mock-wire-formats.ts';

export interface DemoProvider {
  url: string;
  /** The messages of the latest request, as received. */
  received: unknown[];
}

interface PromptCacheEntry {
  model: string;
  tokens: number;
  expiresAt: number;
}

/** Typical size of an agent's system prompt and tools, which the sample requests omit. */
const PREAMBLE_TOKENS = 18_000;

export const getSimulatedTime = (headers: IncomingHttpHeaders): number => Number(headers['x-demo-time']) || Date.now();

/** Starts a mock provider that reports usage for each request and simulates an expiring prompt cache. */
export async function startDemoProvider(): Promise<DemoProvider> {
  const caches = new LRUCache<string, PromptCacheEntry>({ max: 100 });
  const provider: DemoProvider = { url: '', received: [] };
  const server = createServer(async (request, response) => {
    const { headers } = request;
    const format = Object.values(MOCK_WIRE_FORMATS).find(({ path }) => path === request.url);
    if (!format || !headers['x-demo-time'])
      return void response.writeHead(404).end('This provider only serves the demo.');

    const { model, messages, input } = (await json(request)) as { model: string; messages?: []; input?: [] };
    provider.received = messages ?? input ?? [];
    const [sessionId, timestamp, lifetimeMs] = [
      String(headers[format.sessionHeader]),
      getSimulatedTime(headers),
      Number(headers['x-demo-cache-ms']),
    ];
    const tokens = PREAMBLE_TOKENS + estimateTokens(JSON.stringify(provider.received));
    const cached = caches.get(sessionId);
    const read = cached?.model === model && cached.expiresAt > timestamp ? Math.min(tokens, cached.tokens) : 0;
    caches.set(sessionId, { model, tokens, expiresAt: timestamp + lifetimeMs });

    const usage = format.buildUsage({ read, written: tokens - read, output: 150 + (tokens % 500), lifetimeMs });
    response.writeHead(200, { 'content-type': 'application/json', ...format.buildQuotaHeaders(timestamp) });
    response.end(JSON.stringify({ ...format.responseTemplate, model, usage }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  provider.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return provider;
}
