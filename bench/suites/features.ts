import { callService } from '../../src/main/client/index.ts';
import { WIRE_CASES } from '../../test/support/wire-cases.ts';
import {
  buildConversationBodies,
  buildRequestBody,
  generateSteps,
  MEAN_RESULT_CHARS,
  SIZE_MULTIPLIERS,
  type ToolCallStep,
} from '../data/traffic.ts';
import { postBody } from '../harness/http-client.ts';
import { createProxySuite, type ProxyProcess } from '../harness/proxy-process.ts';
import { formatSize } from '../harness/report.ts';
import { createLatencyRow, measureDuration, measureDurations, subtractBaseline } from '../harness/timing.ts';

const { anthropic } = WIRE_CASES;
const MODEL = 'claude-opus-5-5';

/** Measures a growing conversation through Claude Code's plugin, and through the proxy with and without history pruning. */
export const runFeaturesSuite = createProxySuite(async function* ({ provider, proxy }) {
  let seed = 0;
  const sendBodies = (url: string, bodies: Buffer[]) =>
    measureDurations(bodies, (body) => postBody(url + anthropic.path, body));
  await sendBodies(proxy.url, buildConversationBodies(anthropic, generateSteps(++seed)));

  for (const charCount of SIZE_MULTIPLIERS.map((scale) => scale * MEAN_RESULT_CHARS)) {
    const size = `results of ${formatSize(charCount)}`;
    yield createLatencyRow(
      `a turn of the plugin, ${size}`,
      await measurePluginTurns(proxy, generateSteps(++seed, charCount)),
    );
    for (const mode of ['off', 'always'] as const) {
      await callService(proxy.home, proxy.url, 'PATCH /control/settings', { key: 'historyPruning', value: mode });
      const bodies = buildConversationBodies(anthropic, generateSteps(++seed, charCount));
      const directDurations = await sendBodies(provider.url, bodies);
      const durations = subtractBaseline(await sendBodies(proxy.url, bodies), directDurations);
      yield createLatencyRow(`historyPruning ${mode}, ${size}`, durations);
    }
  }
});

/** A turn is the plugin's three calls. Like Claude Code, the conversation keeps each result as the plugin returned it. */
async function measurePluginTurns({ home, url }: ProxyProcess, steps: ToolCallStep[]): Promise<number[]> {
  const fields = {
    sessionId: crypto.randomUUID(),
    project: 'shop',
    model: MODEL,
    canRetrieve: true,
    usesLongCacheTtl: true,
  };
  const [question, ...turns] = JSON.parse(String(buildRequestBody(anthropic, steps))).messages;
  const conversation = { ...fields, messages: [question] };
  const durations: number[] = [];
  for (let index = 0; index < turns.length; index += 2) {
    const [call, result] = turns.slice(index, index + 2);
    conversation.messages.push(call, result);
    const runTurn = async () => {
      const { edits } = await callService(home, url, 'POST /control/plugin/results', conversation);
      for (const { blockIndex, text } of edits) result.content[blockIndex].content = text;
      const { requestId } = await callService(home, url, 'POST /control/plugin/requests', conversation);
      await callService(home, url, 'POST /control/plugin/responses', {
        requestId,
        usage: { model: MODEL },
        rateLimits: [],
      });
    };
    durations.push(await measureDuration(runTurn));
  }
  return durations;
}
