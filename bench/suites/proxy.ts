import { once } from 'node:events';
import { WebSocket } from 'ws';
import { WIRE_CASES } from '../../test/support/wire-cases.ts';
import {
  buildConversationBodies,
  generateSteps,
  MEAN_RESULT_CHARS,
  SIZE_MULTIPLIERS,
  WEBSOCKET_FORMAT,
} from '../data/traffic.ts';
import { postBody } from '../harness/http-client.ts';
import { createProxySuite, PYTHON_HEADROOM_LABEL } from '../harness/proxy-process.ts';
import { type BenchmarkRow, formatSize, formatThroughput } from '../harness/report.ts';
import { createLatencyRow, createRange, measureDurations, subtractBaseline } from '../harness/timing.ts';

/** Returns each request's duration, from its first byte to the last byte of its response. */
type Transport = (url: string, bodies: Buffer[]) => Promise<number[]>;

const measureOverHttp: Transport = (url, bodies) => measureDurations(bodies, (body) => postBody(url, body));

const measureOverWebSocket: Transport = async (url, bodies) => {
  const socket = new WebSocket(url);
  await once(socket, 'open');
  socket.on('message', (event) => String(event).includes('response.completed') && socket.emit('completed'));
  const durations = await measureDurations(bodies, (body) => {
    socket.send(body, { binary: false });
    return once(socket, 'completed');
  });
  socket.close();
  return durations;
};

const { anthropic, chat, responses, gemini, converse } = WIRE_CASES;

/** `compared` marks the formats whose upstream Python Headroom's flags can set to the mock provider. */
const SCENARIOS = [
  { name: 'Anthropic', format: anthropic, transport: measureOverHttp, compared: true },
  { name: 'Chat Completions', format: chat, transport: measureOverHttp, compared: true },
  { name: 'Responses', format: responses, transport: measureOverHttp, compared: true },
  { name: 'Responses on WebSocket', format: WEBSOCKET_FORMAT, transport: measureOverWebSocket },
  { name: 'Gemini', format: gemini, transport: measureOverHttp },
  { name: 'Bedrock Converse', format: converse, transport: measureOverHttp },
];
const CONVERSATION_COUNT = 3;

/** Measures added latency in growing conversations: each request's duration minus its duration without a proxy. */
export const runProxySuite = createProxySuite(async function* ({ provider, proxy, pythonProxy }) {
  let seed = 0;
  const warmUpBodies = createRange(CONVERSATION_COUNT).flatMap(() =>
    buildConversationBodies(anthropic, generateSteps(++seed)),
  );
  for (const { url } of pythonProxy ? [proxy, pythonProxy] : [proxy])
    await measureOverHttp(url + anthropic.path, warmUpBodies);

  for (const scale of SIZE_MULTIPLIERS) {
    const charCount = MEAN_RESULT_CHARS * scale;
    for (const { name, format, transport, compared } of SCENARIOS) {
      const bodies = createRange(scale === 1 ? CONVERSATION_COUNT : 1).flatMap(() =>
        buildConversationBodies(format, generateSteps(++seed, charCount)),
      );
      const directDurations = await transport(provider.url + format.path, bodies);
      const measureProxy = async (label: string, url: string): Promise<BenchmarkRow> => {
        const durations = await transport(url + format.path, bodies);
        const rate = formatThroughput(sumValues(bodies.map(({ length }) => length)), sumValues(durations));
        return { ...createLatencyRow(label, subtractBaseline(durations, directDurations)), rate };
      };
      const note = `${bodies.length} requests of up to ${formatSize(roundToTwoDigits(bodies.at(-1)?.length))}`;
      yield { ...(await measureProxy(`${name}, results of ${formatSize(charCount)}`, proxy.url)), note };
      if (compared && pythonProxy) yield await measureProxy(PYTHON_HEADROOM_LABEL, pythonProxy.url);
    }
    yield { name: 'the service, after that', note: proxy.formatResourceUsage() };
    if (pythonProxy) yield { name: PYTHON_HEADROOM_LABEL, note: pythonProxy.formatResourceUsage() };
  }
});

const sumValues = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const roundToTwoDigits = (value = 0): number => Number(value.toPrecision(2));
