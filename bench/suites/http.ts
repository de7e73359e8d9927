import { hashText } from '../../src/core/util/hash.ts';
import { callService } from '../../src/main/client/index.ts';
import { createBashCall } from '../../test/support/compress.ts';
import { REQUEST_FORMATS } from '../../test/support/conversations.ts';
import { generateUniqueRecords, generateUniqueTexts, RETRIEVAL_QUERIES, TEXT_SIZES } from '../data/texts.ts';
import { buildConversationBodies, buildRequestBody, generateSteps } from '../data/traffic.ts';
import { postBody } from '../harness/http-client.ts';
import { createProxySuite, type ProxySuiteContext, PYTHON_HEADROOM_LABEL } from '../harness/proxy-process.ts';
import { type BenchmarkRow, formatSize } from '../harness/report.ts';
import { createLatencyRow, createRange, measureDurations, subtractBaseline } from '../harness/timing.ts';

const { anthropic, chat } = REQUEST_FORMATS;
const RUN_COUNT = 30;
const DASHBOARD_ROUTES = [
  'status',
  'savings?period=all',
  'cache?period=all',
  'conversations',
  'requests',
  'originals',
  'originals?query=refund',
];
const createStep = (result: string) => ({ ...createBashCall('./report'), result });

/** Measures the compression, retrieval and dashboard routes. */
export const runHttpSuite = createProxySuite(async function* (context) {
  yield* measureCompressRoute(context);
  yield* measureRetrieveRoute(context);
  yield* measureDashboardRoutes(context);
});

async function* measureCompressRoute({ proxy, pythonProxy }: ProxySuiteContext): AsyncIterable<BenchmarkRow> {
  for (const charCount of TEXT_SIZES) {
    const [first = '', ...bodies] = generateUniqueTexts(13, charCount).map((text) =>
      JSON.stringify({ ...chat.request([createStep(text)]), config: { mode: 'ccr' } }),
    );
    const measureProxy = async (name: string, url: string): Promise<BenchmarkRow> => {
      await postBody(`${url}/v1/compress`, first);
      return createLatencyRow(
        name,
        await measureDurations(bodies, (body) => postBody(`${url}/v1/compress`, body)),
        charCount,
      );
    };
    yield await measureProxy(`POST /v1/compress, ${formatSize(charCount)}`, proxy.url);
    if (pythonProxy) yield await measureProxy(PYTHON_HEADROOM_LABEL, pythonProxy.url);
  }
}

async function* measureRetrieveRoute({ proxy }: ProxySuiteContext): AsyncIterable<BenchmarkRow> {
  for (const charCount of TEXT_SIZES) {
    const text = generateUniqueRecords(charCount);
    await postBody(proxy.url + anthropic.path, buildRequestBody(anthropic, [createStep(text)]));
    for (const [name, retrieval] of Object.entries(RETRIEVAL_QUERIES)) {
      const body = JSON.stringify({ hash: hashText(text), ...retrieval });
      const durations = await measureDurations(createRange(RUN_COUNT), () =>
        postBody(`${proxy.url}/v1/retrieve`, body),
      );
      yield createLatencyRow(`POST /v1/retrieve, ${name}, ${formatSize(charCount)}`, durations);
    }
  }
}

async function* measureDashboardRoutes({ provider, proxy }: ProxySuiteContext): AsyncIterable<BenchmarkRow> {
  const generateTraffic = (first: number) =>
    createRange(5).flatMap((seed) => buildConversationBodies(anthropic, generateSteps(first + seed)));
  const sendBodies = (url: string, bodies: Buffer[]) =>
    measureDurations(bodies, (body) => postBody(url + anthropic.path, body));
  const requestRoute = (route: string) => callService(proxy.home, proxy.url, `GET /control/${route}`);
  await sendBodies(proxy.url, generateTraffic(0));
  for (const route of DASHBOARD_ROUTES)
    yield createLatencyRow(`dashboard, ${route}`, await measureDurations(Array(RUN_COUNT).fill(route), requestRoute));

  const bodies = generateTraffic(100);
  const directDurations = await sendBodies(provider.url, bodies);
  let proxiedDurations: number[] | undefined;
  const proxyRun = sendBodies(proxy.url, bodies).then((durations) => {
    proxiedDurations = durations;
  });
  const routeDurations: number[] = [];
  await Promise.all([proxyRun, pollRoutes()]);
  async function pollRoutes(): Promise<void> {
    while (!proxiedDurations) routeDurations.push(...(await measureDurations(DASHBOARD_ROUTES, requestRoute)));
  }
  yield createLatencyRow('dashboard, all routes, during proxy traffic', routeDurations);
  yield {
    ...createLatencyRow(
      'added latency during dashboard polling',
      subtractBaseline(proxiedDurations ?? [], directDurations),
    ),
    note: proxy.formatResourceUsage(),
  };
}
