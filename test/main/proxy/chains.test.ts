import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import {
  createLogStep,
  findMarkerHash,
  REQUEST_FORMATS,
  sendConversation,
  sendSteps,
} from '../../support/conversations.ts';
import { formatSseEvents } from '../../support/provider.ts';
import {
  collectExchanges,
  createJsonResponder,
  openWebSocket,
  sendWebSocketRequest,
  startWebSocketProvider,
} from '../../support/proxy.ts';
import { startProxy } from '../../support/service.ts';
import { createResponseEvents, MOCK_USAGE } from '../../support/wire-cases.ts';

const steps = [createLogStep(1), createLogStep(2)];
const { input, tools } = REQUEST_FORMATS.responses.request(steps);
const { messages, tools: claudeTools } = REQUEST_FORMATS.anthropic.request(steps);
/** Turn n sends item 2n of the conversation, and the model responds with item 2n + 1. */
const getModelItems = (list, turn) => list.slice(2 * turn + 1, 2 * turn + 2);

const createResponsesRequest = (turn) => ({
  // Like Codex, declare the tools in an item, so that only the first request has them.
  input: turn === 0 ? [{ type: 'additional_tools', tools }, input[0]] : [input[2 * turn]],
  previous_response_id: turn === 0 ? undefined : `resp_${turn - 1}`,
});
const createThreadRequest = (turn) => ({
  messages: [messages[2 * turn]],
  ...(turn === 0
    ? { tools: claudeTools, thread: { type: 'create' } }
    : { thread: { type: 'continue', previous_message_id: `msg_${turn - 1}` } }),
});

function createMessageEvents(turn) {
  const blocks = getModelItems(messages, turn).flatMap(({ content }) => content);
  const createDelta = (partial_json) => ({ type: 'content_block_delta', index: 0, delta: { partial_json } });
  return [
    { type: 'message_start', message: { id: `msg_${turn}`, content: [] } },
    ...blocks.flatMap((block) => [
      { type: 'content_block_start', index: 0, content_block: { ...block, input: {} } },
      ...[...JSON.stringify(block.input)].map(createDelta),
      { type: 'content_block_stop', index: 0 },
    ]),
    { type: 'message_stop' },
  ];
}

async function runHttpChain(format, createBody, createResponse) {
  let turn = 0;
  const proxy = await startProxy({
    respond(request, response) {
      const mockResponse = createResponse(turn);
      return Array.isArray(mockResponse)
        ? response.end(formatSseEvents(mockResponse))
        : createJsonResponder(mockResponse)(request, response);
    },
  });
  const exchanges = collectExchanges(proxy);
  for (; turn < 3; turn++) await proxy.forwardRequest(format.path, createBody(turn));
  return { proxy, format, exchanges, bodies: proxy.provider.received.map(({ json }) => json) };
}

async function runWebSocketChain() {
  const provider = await startWebSocketProvider((_frame, count) =>
    createResponseEvents(`resp_${count - 1}`, getModelItems(input, count - 1)),
  );
  const proxy = await startProxy({ provider });
  const exchanges = collectExchanges(proxy);
  const socket = await openWebSocket(proxy);
  for (const turn of [0, 1, 2]) await sendWebSocketRequest(socket, createResponsesRequest(turn));
  return {
    proxy,
    format: REQUEST_FORMATS.responses,
    exchanges,
    bodies: provider.frames.map((frame) => JSON.parse(frame)),
  };
}

describe.each([
  ['a WebSocket', runWebSocketChain],
  [
    'streamed responses',
    () =>
      runHttpChain(REQUEST_FORMATS.responses, createResponsesRequest, (turn) =>
        createResponseEvents(`resp_${turn}`, getModelItems(input, turn)),
      ),
  ],
  [
    'non-streaming responses',
    () =>
      runHttpChain(REQUEST_FORMATS.responses, createResponsesRequest, (turn) => ({
        object: 'response',
        id: `resp_${turn}`,
        output: getModelItems(input, turn),
      })),
  ],
  ['a streamed thread', () => runHttpChain(REQUEST_FORMATS.anthropic, createThreadRequest, createMessageEvents)],
  [
    'a non-streaming thread',
    () =>
      runHttpChain(REQUEST_FORMATS.anthropic, createThreadRequest, (turn) => ({
        type: 'message',
        id: `msg_${turn}`,
        ...getModelItems(messages, turn)[0],
      })),
  ],
])('a chain over %s', (_name, runChain) => {
  test('compresses results as a full request would, and a later full request replays them', async () => {
    const { proxy, format, bodies } = await runChain();
    const results = bodies.flatMap(format.results);
    expect(results.map(findMarkerHash)).toEqual([expect.any(String), expect.any(String)]);
    expect(results).toEqual(await sendConversation(await startProxy(), steps, { format }));
    expect(await sendSteps(proxy, steps, { format })).toEqual(results);
  });

  test('reports each turn with the full conversation', async () => {
    const { exchanges } = await runChain();
    await expect.poll(() => exchanges.length).toBe(3);
    expect(exchanges.map(({ outcomes }) => outcomes.map(({ isNew }) => isNew))).toEqual([[], [true], [false, true]]);
    expect(exchanges[2].outcomes[1].record.label).toContain('kubectl logs shop-2');
  });
});

test('a chain includes a response that the provider started itself after steering', async () => {
  const responses = [
    [...createResponseEvents('steered', []), ...createResponseEvents('resp_0', getModelItems(input, 0))],
    [],
  ];
  const provider = await startWebSocketProvider((_frame, count) => responses[count - 1]);
  const proxy = await startProxy({ provider });
  const exchanges = collectExchanges(proxy);
  const socket = await openWebSocket(proxy);
  await sendWebSocketRequest(socket, { ...createResponsesRequest(0), model: 'gpt-5.4' });
  await expect
    .poll(() => exchanges)
    .toMatchObject(Array(2).fill({ usage: MOCK_USAGE, conversation: { model: 'gpt-5.4' } }));
  sendWebSocketRequest(socket, createResponsesRequest(1));
  await once([...provider.sockets.clients][0], 'message');
  expect(findMarkerHash(provider.frames[1])).toBeDefined();
});

test('an unknown chain is compressed losslessly, and a later full request replays that text', async () => {
  const proxy = await startProxy();
  const format = REQUEST_FORMATS.responses;
  const results = format.results(
    (await proxy.forwardRequest(format.path, { ...createResponsesRequest(1), tools })).json,
  );
  expect(findMarkerHash(results[0])).toBeUndefined();
  expect(await sendSteps(proxy, [steps[0]], { format })).toEqual(results);
});
