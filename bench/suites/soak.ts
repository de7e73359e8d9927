import { REQUEST_FORMATS } from '../../test/support/conversations.ts';
import { SAMPLE_QUERY } from '../data/samples.ts';
import { buildRequestBody, generateSteps } from '../data/traffic.ts';
import { postBody } from '../harness/http-client.ts';
import { createProxySuite } from '../harness/proxy-process.ts';
import { formatRate } from '../harness/report.ts';
import { createLatencyRow, measureDuration } from '../harness/timing.ts';

const { anthropic } = REQUEST_FORMATS;
const REQUEST_COUNT = 100_000;
const REQUESTS_PER_ROW = 10_000;
const TURN_COUNT = 10;
const RESULT_CHARS = 2000;
/** The limit on resident memory growth during the second half of the run. */
const MAX_GROWTH_MB = 30;

/** Sends sequential requests, each with a new tool result. Throws if memory does not stabilize. */
export const runSoakSuite = createProxySuite(async function* ({ proxy }) {
  let durations: number[] = [];
  let halfwayMb = 0;
  for (let sentCount = TURN_COUNT; sentCount <= REQUEST_COUNT; sentCount += TURN_COUNT) {
    const steps = generateSteps(sentCount, RESULT_CHARS, TURN_COUNT);
    for (let turn = 1; turn <= TURN_COUNT; turn++) {
      const body = buildRequestBody(anthropic, steps.slice(0, turn), `${SAMPLE_QUERY} Ticket ${sentCount}.`);
      durations.push(await measureDuration(() => postBody(proxy.url + anthropic.path, body)));
    }
    if (sentCount % REQUESTS_PER_ROW > 0) continue;
    const rate = formatRate(
      durations.length,
      durations.reduce((total, duration) => total + duration),
    );
    yield { ...createLatencyRow(`up to request ${sentCount}`, durations), rate, note: proxy.formatResourceUsage() };
    durations = [];
    if (sentCount === REQUEST_COUNT / 2) halfwayMb = proxy.readResidentMb() ?? 0;
  }
  const growthMb = (proxy.readResidentMb() ?? 0) - halfwayMb;
  if (growthMb > MAX_GROWTH_MB) {
    throw new Error(
      `Resident memory grew by ${growthMb} MB in the second half of the run; the limit is ${MAX_GROWTH_MB} MB.`,
    );
  }
});
