import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { hashText } from '../../src/core/util/hash.ts';
import { REQUEST_FORMATS } from '../../test/support/conversations.ts';
import { createPostRequest, postBody, readResponseBody } from '../harness/http-client.ts';
import type { ProviderBehavior } from '../harness/mock-provider.ts';
import { createRange } from '../harness/timing.ts';
import { PATHOLOGICAL_INPUTS } from './pathological-inputs.ts';
import { CONTENT_SAMPLES } from './samples.ts';
import {
  buildConversationBodies,
  buildRequestBody,
  generateStep,
  generateSteps,
  type ToolCallStep,
  WEBSOCKET_FORMAT,
} from './traffic.ts';

const { anthropic, responses } = REQUEST_FORMATS;
const { log, 'JSON records': json } = CONTENT_SAMPLES;

interface LoadScenario {
  /** Returns each client's request bodies, in order. Tool results differ for each `round`. */
  createClientRequests(round: number): Buffer[][];
  /** Defaults to a POST to the Anthropic messages route. */
  send?(serviceUrl: string, body: Buffer, clientIndex: number): Promise<unknown>;
}

const computeSeed = (round: number, clientIndex: number): number => 1000 * (round + 1) + clientIndex;
export const generateConversations = (firstSeed: number, count: number, turnCount: number): Buffer[][] =>
  createRange(count).map((seed) =>
    buildConversationBodies(anthropic, generateSteps(firstSeed + seed, undefined, turnCount)),
  );
const createSingleResultRequest = (result: string): Buffer[] => [
  buildRequestBody(anthropic, [{ ...log.call, result }]),
];

export const postMessages = (
  serviceUrl: string,
  body: Buffer,
  behavior?: ProviderBehavior,
  expectedStatus?: number,
): Promise<string> => postBody(serviceUrl + anthropic.path, body, behavior, expectedStatus);

/** Sends half of `body`, or all of it to a provider that never responds, and then disconnects. */
async function sendAndDisconnect(serviceUrl: string, body: Buffer, clientIndex: number): Promise<void> {
  const request = createPostRequest(serviceUrl + anthropic.path, 'hang').on('error', () => {});
  if (clientIndex % 2) request.end(body);
  else request.write(body.subarray(0, body.length >> 1));
  await sleep(50);
  request.destroy();
}

async function sendSlowly(serviceUrl: string, body: Buffer): Promise<string> {
  const request = createPostRequest(serviceUrl + anthropic.path);
  for (let offset = 0; offset < body.length; offset += 1000) {
    request.write(body.subarray(offset, offset + 1000));
    await sleep(10);
  }
  return readResponseBody(request.end());
}

async function sendOverWebSocket(serviceUrl: string, body: Buffer): Promise<void> {
  const socket = new WebSocket(serviceUrl + responses.path);
  await once(socket, 'open');
  socket.on('message', (event) => String(event).includes('response.completed') && socket.close());
  socket.send(body, { binary: false });
  await once(socket, 'close');
}

const generateLargeStep = (round: number, clientIndex: number): ToolCallStep =>
  generateStep(clientIndex % 2 ? log : json, computeSeed(round, clientIndex), 5e6);
const generateLongHistory = (round: number, clientIndex: number): ToolCallStep[] =>
  generateSteps(computeSeed(round, clientIndex), 20_000, 230);
const serializeJson = (value: object): Buffer => Buffer.from(JSON.stringify(value));

export const LOAD_SCENARIOS: Record<string, LoadScenario> = {
  '50 conversations at once': { createClientRequests: (round) => generateConversations(computeSeed(round, 0), 50, 20) },
  '20 long histories of 5 MB at once': {
    createClientRequests: (round) =>
      createRange(20).map((clientIndex) => [
        buildRequestBody(anthropic, generateLongHistory(round, 100 + clientIndex)),
      ]),
  },
  '20 new results of 5 MB at once': {
    createClientRequests: (round) =>
      createRange(20).map((clientIndex) => [buildRequestBody(anthropic, [generateLargeStep(round, clientIndex)])]),
  },
  '20 searches and 20 full retrievals of those': {
    createClientRequests: (round) =>
      createRange(20).map((clientIndex) => {
        const hash = hashText(generateLargeStep(round, clientIndex).result);
        return [{ hash, query: 'refund failed' }, { hash }].map(serializeJson);
      }),
    send: (serviceUrl, body) => postBody(`${serviceUrl}/v1/retrieve`, body),
  },
  '20 WebSocket messages of 5 MB at once': {
    createClientRequests: (round) =>
      createRange(20).map((clientIndex) => [
        buildRequestBody(WEBSOCKET_FORMAT, generateLongHistory(round, 500 + clientIndex)),
      ]),
    send: sendOverWebSocket,
  },
  'a 10 MB line, and JSON nested 500,000 deep': {
    createClientRequests: (round) => [
      createSingleResultRequest(PATHOLOGICAL_INPUTS['one line of words']?.(1e7 + 100 * round) ?? ''),
      createSingleResultRequest(PATHOLOGICAL_INPUTS['deeply nested JSON']?.(1e6 + 100 * round) ?? ''),
    ],
  },
  '50 clients that disconnect': {
    createClientRequests: (round) => generateConversations(computeSeed(round, 200), 50, 10),
    send: sendAndDisconnect,
  },
  '50 clients that upload slowly': {
    createClientRequests: (round) => generateConversations(computeSeed(round, 400), 50, 3),
    send: sendSlowly,
  },
  '50 clients that get resets and 429s': {
    createClientRequests: (round) => generateConversations(computeSeed(round, 300), 50, 10),
    send: (serviceUrl, body, clientIndex) =>
      clientIndex % 2 ? postMessages(serviceUrl, body, 'reset', 502) : postMessages(serviceUrl, body, 'limit', 429),
  },
};
