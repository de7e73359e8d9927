/**
 * Measures a large ledger: `node bench/ledger.ts [REQUESTS] [CONVERSATIONS]`, after a build.
 * Populates a ledger, which takes a minute or two. Then measures how long the service takes to deliver each dashboard
 * page's data, and the ledger's per-request cost on the main thread. Exits with 1 if a page exceeds `MAX_PAGE_MS`.
 */
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serialize } from 'node:v8';
import { summarizeExchange } from '../src/core/ledger/record/exchange-summary.ts';
import { callService } from '../src/main/client/index.ts';
import { resolveDataPaths } from '../src/main/platform/data-paths.ts';
import { startService } from '../src/main/service/index.ts';
import { SettingsFile } from '../src/main/settings/index.ts';
import { createExchangeInput, populateLedger } from './data/ledger.ts';

const REQUEST_COUNT = Number(process.argv[2] ?? 100_000);
const CONVERSATION_COUNT = Number(process.argv[3] ?? 2000);
/** Requests are retained for this long. */
const DAY_COUNT = 90;
const MAX_PAGE_MS = 100;

/** The last conversation has at least a twentieth of all requests. */
function createTurnCounts(): number[] {
  const turnCount = Math.floor((REQUEST_COUNT * 0.95) / (CONVERSATION_COUNT - 1)) || 1;
  return [...Array(CONVERSATION_COUNT - 1).fill(turnCount), REQUEST_COUNT - turnCount * (CONVERSATION_COUNT - 1)];
}

/** The routes that each page requests at once. */
function listPageRoutes(longConversationId: string): Record<string, string[]> {
  const listRoutes = (query: string) => [`conversations?period=all&${query}`, 'savings?period=all'];
  return {
    Sidebar: ['status'],
    'Savings and Extras, today': ['savings?period=today'],
    'Savings and Extras, 30 days': ['savings?period=30d'],
    'Savings and Extras, all': ['savings?period=all'],
    'Daily usage, all': ['usage?period=all&by=day'],
    'Prompt cache, all': ['cache?period=all'],
    'Conversations, 30 days': ['conversations?period=30d', 'savings?period=30d'],
    'Conversations, all': listRoutes(''),
    'Conversations, all, by saving': listRoutes('sort=saved'),
    'Conversations, all, searched': listRoutes('query=task'),
    'Conversations, all, one content kind': listRoutes('kind=log&sort=saved'),
    'The longest conversation': [
      `conversations/${longConversationId}`,
      `requests?limit=50&session=${longConversationId}`,
    ],
    'All requests, halfway': [`requests?limit=50&before=${REQUEST_COUNT >> 1}`],
    'One request': [`requests/${REQUEST_COUNT}`],
    Subscription: ['quota'],
  };
}

/** `meanCpuMs` covers all threads, and depends less than the durations on what else the machine runs. */
async function measureLatency(runCount: number, task: () => unknown) {
  const durations: number[] = [];
  const startCpuUsage = process.cpuUsage();
  for (let run = 0; run < runCount; run++) {
    const startTime = performance.now();
    await task();
    durations.push(Number((performance.now() - startTime).toFixed(2)));
  }
  const { user, system } = process.cpuUsage(startCpuUsage);
  const meanCpuMs = Number(((user + system) / 1000 / runCount).toFixed(2));
  durations.sort((a, b) => a - b);
  return { medianMs: durations[runCount >> 1] ?? 0, slowestMs: durations.at(-1) ?? 0, meanCpuMs };
}

const paths = resolveDataPaths({ HEADROOM_HOME: mkdtempSync(join(tmpdir(), 'headroom-bench-')) });
try {
  await populateLedger(paths, { turnCounts: createTurnCounts(), dayCount: DAY_COUNT });
  const megabytes = Math.round(statSync(paths.ledger).size / 1e6);
  console.log(
    `${REQUEST_COUNT} requests in ${CONVERSATION_COUNT} conversations over ${DAY_COUNT} days: ${megabytes} MB`,
  );
  const service = await startService(paths, new SettingsFile(paths, { port: 0 }), console.error);
  const fetchRoutes = (routes: string[]) =>
    Promise.all(routes.map((route) => callService(paths, service.url, `GET /control/${route}`)));
  const startupLatency = await measureLatency(1, () => fetchRoutes(['status']));
  const { conversations } = await service.tenantContext.ledger.callWorker('conversations', {
    sort: 'requests',
    limit: 1,
  });
  const pageLatencies: Record<string, typeof startupLatency> = {};
  for (const [page, routes] of Object.entries(listPageRoutes(conversations[0]?.id ?? '')))
    pageLatencies[page] = await measureLatency(9, () => fetchRoutes(routes));
  await service.close();
  const largeExchange = createExchangeInput(0, 230, 4000, Date.now());
  console.table({
    'First response, including worker startup': startupLatency,
    ...pageLatencies,
    'Main thread cost of a 1 MB request': await measureLatency(501, () => serialize(summarizeExchange(largeExchange))),
  });
  if (Object.values(pageLatencies).some(({ medianMs }) => medianMs > MAX_PAGE_MS)) process.exitCode = 1;
} finally {
  rmSync(paths.directory, { recursive: true });
}
