import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { sumBy } from '../../src/core/util/collections.ts';
import { WIRE_CASES } from '../../test/support/wire-cases.ts';
import { CONTENT_SAMPLES } from '../data/samples.ts';
import { buildRequestBody, generateStep, generateSteps, type ToolCallStep } from '../data/traffic.ts';
import { postBody } from '../harness/http-client.ts';
import { startBenchmarkProvider } from '../harness/mock-provider.ts';
import { buildHeadroomCommand, type ProxyProcess, startProxyProcess } from '../harness/proxy-process.ts';
import { type BenchmarkRow, type BenchmarkSuite, formatNumber } from '../harness/report.ts';
import { createLatencyRow, createRange, measureDuration, measureDurations } from '../harness/timing.ts';

type Measurement = (proxy: ProxyProcess) => Promise<BenchmarkRow>;

const HISTORY_RESULT_CHARS = 400;
const MEASURED_TURN_COUNT = 60;
/** V8 shrinks its heaps with a few collections in the first 90 seconds without work. */
const SETTLE_SECONDS = 90;
const IDLE_SECONDS = 20;

/** Measures how time and memory grow with the history, with the new results, and with one result. Each row has a new service. */
export const runScalingSuite: BenchmarkSuite = async function* () {
  const provider = await startBenchmarkProvider();
  for (const measure of [
    ...[200, 2000].map(measureHistory),
    ...[250, 2500].map(measureNewResults),
    ...(['log', 'JSON records', 'file read'] as const).map(measureLargeResult),
    measureStoreSize,
    measureIdleWakeups,
  ]) {
    const proxy = await startProxyProcess(buildHeadroomCommand, provider);
    yield await measure(proxy);
    await proxy.stop();
  }
  provider.close();
};

const postRequest = ({ url }: ProxyProcess, body: Buffer) => postBody(url + WIRE_CASES.anthropic.path, body);
const buildBody = (steps: ToolCallStep[]): Buffer =>
  buildRequestBody(
    WIRE_CASES.anthropic,
    steps.map((step, index) => ({ ...step, id: `toolu_01Xq7Lm2Pz${index}` })),
  );

/** Returns a body in which every step is a parallel call of one turn, so that all results are new. */
function buildParallelBody(steps: ToolCallStep[]): Buffer {
  const { messages, ...fields } = JSON.parse(String(buildBody(steps)));
  const [question, ...turns]: { role: string; content: unknown[] }[] = messages;
  const mergedTurns = ['assistant', 'user'].map((role) => ({
    role,
    content: turns.flatMap((turn) => (turn.role === role ? turn.content : [])),
  }));
  return Buffer.from(JSON.stringify({ ...fields, messages: [question, ...mergedTurns] }));
}

const measureHistory =
  (resultCount: number): Measurement =>
  async (proxy) => {
    const steps = generateSteps(1, HISTORY_RESULT_CHARS, resultCount + 2 * MEASURED_TURN_COUNT);
    const bodies = createRange(2 * MEASURED_TURN_COUNT).map((turn) => buildBody(steps.slice(0, resultCount + turn)));
    const durations = await measureDurations(bodies, (body) => postRequest(proxy, body));
    return createLatencyRow(`one more turn after ${resultCount} results`, durations.slice(MEASURED_TURN_COUNT));
  };

const measureNewResults =
  (resultCount: number): Measurement =>
  async (proxy) => {
    const body = buildParallelBody(generateSteps(1, HISTORY_RESULT_CHARS, resultCount));
    return { name: `${resultCount} new results at once`, p50: await measureDuration(() => postRequest(proxy, body)) };
  };

const measureLargeResult =
  (name: keyof typeof CONTENT_SAMPLES): Measurement =>
  async (proxy) => {
    const body = buildBody([generateStep(CONTENT_SAMPLES[name], 1, 20e6)]);
    const p50 = await measureDuration(() => postRequest(proxy, body));
    return { name: `${name}, 20 MB`, p50, note: proxy.formatResourceUsage() };
  };

const measureStoreSize: Measurement = async (proxy) => {
  const steps = generateSteps(1, 6000, 1000);
  await postRequest(proxy, buildParallelBody(steps));
  const [resultMb, storeMb] = [sumBy(steps, ({ result }) => result.length), statSync(proxy.home.store).size].map(
    (byteCount) => formatNumber(byteCount / 1e6),
  );
  return { name: 'the store', note: `${storeMb} MB for ${resultMb} MB of results, without the write-ahead log` };
};

/** A thread's voluntary context switches count how often it went to sleep. */
const measureIdleWakeups: Measurement = async (proxy) => {
  const [name, threadsPath] = ['an idle service', `/proc/${proxy.pid}/task`];
  if (!existsSync(threadsPath)) return { name, note: 'wakeups are measured on Linux only' };
  const countWakeups = (): number =>
    sumBy(readdirSync(threadsPath), (id) =>
      Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(readFileSync(`${threadsPath}/${id}/status`, 'utf8'))?.[1]),
    );
  await postRequest(proxy, buildBody(generateSteps(1)));
  await sleep(SETTLE_SECONDS * 1000);
  const startCount = countWakeups();
  await sleep(IDLE_SECONDS * 1000);
  return { name, note: `${formatNumber((countWakeups() - startCount) / IDLE_SECONDS)} wakeups per second` };
};
