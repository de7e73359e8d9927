import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { SettingsFile } from '../../src/main/settings/index.ts';
import { generateConversations, LOAD_SCENARIOS, postMessages } from '../data/load-scenarios.ts';
import { createProxySuite } from '../harness/proxy-process.ts';
import { type BenchmarkRow, formatNumber, formatRate } from '../harness/report.ts';
import type { EventIntervals } from '../harness/stream-probe.ts';
import { createLatencyRow, createRange, measureDuration, measureDurations } from '../harness/timing.ts';

/** Memory is stable when two consecutive rounds end with the same usage. */
const ROUND_COUNT = 3;
/** The stream starts before each load, and continues during the store and ledger writes after it. */
const MARGIN_MS = { before: 300, after: 1500 };

/** Measures the intervals in a stream of one event every 5 ms, while the same service handles other requests. */
export const runStressSuite = createProxySuite(async function* ({ proxy }) {
  const probe = fork(new URL('../harness/stream-probe.ts', import.meta.url));
  const [upstream] = await once(probe, 'message');
  new SettingsFile(proxy.home).set('upstreams.stream', upstream);

  async function measureUnderLoad(
    name: string,
    requestCount: number,
    runLoad: () => Promise<unknown>,
  ): Promise<BenchmarkRow> {
    probe.send(`${proxy.url}/u/stream`);
    await sleep(MARGIN_MS.before);
    const rate = formatRate(requestCount, await measureDuration(runLoad));
    await sleep(MARGIN_MS.after);
    probe.send('stop');
    const [[proxiedIntervals, directIntervals]] = (await once(probe, 'message')) as [EventIntervals];
    const maxIntervalNote = `max ${formatNumber(Math.max(...proxiedIntervals))} ms (${formatNumber(Math.max(...directIntervals))} without the proxy)`;
    return {
      ...createLatencyRow(name, proxiedIntervals),
      rate: requestCount ? rate : undefined,
      note: `${maxIntervalNote}; ${proxy.formatResourceUsage()}`,
    };
  }

  await measureDurations(generateConversations(0, 1, 40).flat(), (body) => postMessages(proxy.url, body));
  // Allows the service to reload its settings and load its lazy modules.
  await sleep(2000);
  yield await measureUnderLoad('the stream alone', 0, () => sleep(3000));
  for (const round of createRange(ROUND_COUNT)) {
    for (const [name, { createClientRequests, send }] of Object.entries(LOAD_SCENARIOS)) {
      const clientRequests = createClientRequests(round);
      const runClient = (bodies: Buffer[], clientIndex: number) =>
        measureDurations(bodies, (body) => (send ? send(proxy.url, body, clientIndex) : postMessages(proxy.url, body)));
      yield await measureUnderLoad(name, clientRequests.flat().length, () =>
        Promise.all(clientRequests.map(runClient)),
      );
    }
  }
  probe.disconnect();
});
