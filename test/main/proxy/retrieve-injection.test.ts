import { describe, expect, test } from 'vitest';
import { hashText } from '../../../src/core/util/hash.ts';
import { spawnProxy } from '../../support/cli.ts';
import { createLogStep, REQUEST_FORMATS } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { collectExchanges, createJsonResponder, sendRawRequest } from '../../support/proxy.ts';
import { createTempDataPaths, startProxy } from '../../support/service.ts';
import { AGENT_LOOPS, createScriptedResponder } from './agent-loops.ts';

const { result: log, ...BASH_CALL } = createLogStep(1);
const OMITTED_LINE = log.split('\n')[99];
const RETRIEVE_CALL = { name: 'headroom_retrieve', input: { hash: hashText(log), lines: '100-100' } };
const USER_MESSAGE = { role: 'user', content: 'Why did it fail?' };

const startInjectingProxy = (loop, script) =>
  startProxy({ respond: createScriptedResponder(loop, script), overrides: { injectRetrieve: true } });
const getForwardedBodies = (proxy) => proxy.provider.received.map(({ raw }) => raw.toString());

describe.each(
  Object.entries(AGENT_LOOPS).flatMap(([name, loop]) => [true, false].map((stream) => [name, stream, loop])),
)('%s, streaming: %s', (_name, stream, loop) => {
  /** Runs one agent turn and appends it to `history`. The first tool call returns the log. */
  async function runTurn(proxy, history) {
    const response = await loop.sendRequest(proxy.url, history, stream);
    const results = response.calls.map((id) => loop.createResult(id, id === 'call_0_0' ? log : 'ok'));
    history.push(...response.items, ...(results.length > 0 ? results : [{ role: 'user', content: 'Go on.' }]));
    return response;
  }

  function expectStablePrefix({ provider }) {
    const requests = provider.received.map(({ json }) => json);
    for (const [index, request] of requests.slice(1).entries()) {
      const previousRequest = requests[index];
      expect(request.tools).toEqual(previousRequest.tools);
      expect(request[loop.listField].slice(0, previousRequest[loop.listField].length)).toEqual(
        previousRequest[loop.listField],
      );
    }
  }

  test('executes the call without the client, and replays it after a restart with the setting off', async () => {
    const proxy = await startInjectingProxy(loop, [[BASH_CALL], [RETRIEVE_CALL], [BASH_CALL]]);
    const [history, exchanges] = [[USER_MESSAGE], collectExchanges(proxy)];
    await runTurn(proxy, history);
    expect(await runTurn(proxy, history)).toMatchObject({
      text: 'Reply 1. Reply 2. ',
      calls: ['call_2_0'],
      isToolUse: true,
    });
    expect(getForwardedBodies(proxy).map((body) => body.includes(OMITTED_LINE))).toEqual([false, false, true]);
    await expect.poll(() => exchanges.map(({ usage }) => usage.input)).toEqual([5, 5, 5]);

    await proxy.close();
    const restarted = await startProxy({ provider: proxy.provider, home: proxy.home });
    for (const _ of [1, 2]) await runTurn(restarted, history);
    expectStablePrefix(proxy);
    expect(JSON.stringify(history)).not.toContain('headroom_retrieve');
  });

  test("with client calls in the same response, sends the retrieval result with the client's results", async () => {
    const proxy = await startInjectingProxy(loop, [[BASH_CALL], [RETRIEVE_CALL, BASH_CALL]]);
    const history = [USER_MESSAGE];
    await runTurn(proxy, history);
    expect(await runTurn(proxy, history)).toMatchObject({ text: 'Reply 1. ', calls: ['call_1_1'], isToolUse: true });
    for (const _ of [1, 2]) await runTurn(proxy, history);
    const next = getForwardedBodies(proxy)[2];
    expect(next.match(/call_1_\d/g)).toEqual(['call_1_0', 'call_1_1', 'call_1_0', 'call_1_1']);
    expect(next).toContain(OMITTED_LINE);
    expectStablePrefix(proxy);
  });

  test('ends the turn after three rounds', async () => {
    const proxy = await startInjectingProxy(loop, [[BASH_CALL], ...Array(4).fill([RETRIEVE_CALL])]);
    const history = [USER_MESSAGE];
    await runTurn(proxy, history);
    expect(await runTurn(proxy, history)).toMatchObject({ calls: [], isToolUse: false });
    expect(getForwardedBodies(proxy).map((body) => body.includes('No more can be'))).toEqual([
      false,
      false,
      false,
      false,
      true,
    ]);
    await runTurn(proxy, history);
    expectStablePrefix(proxy);
  });

  test('a rejection in a later round is an error for the client', async () => {
    const respondWithError = createJsonResponder(
      { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } },
      529,
    );
    const proxy = await startInjectingProxy(loop, [[RETRIEVE_CALL], respondWithError]);
    await expect(runTurn(proxy, [USER_MESSAGE])).rejects.toThrow('Overloaded');
    expect(getForwardedBodies(proxy)[1]).toContain('No original has the hash');
  });

  test('a conversation that started without the tool never gets it', async () => {
    const proxy = await startProxy({ respond: createScriptedResponder(loop, [[BASH_CALL]]) });
    const history = [USER_MESSAGE];
    await runTurn(proxy, history);
    proxy.settings.set('injectRetrieve', true);
    await runTurn(proxy, history);
    expect(getForwardedBodies(proxy).join()).not.toContain('headroom_retrieve');
  });
});

test('--inject-retrieve enables injection', async () => {
  const provider = await startMockProvider();
  const { url } = await spawnProxy(createTempDataPaths(), ['--upstream', provider.url, '--inject-retrieve']);
  await sendRawRequest(
    url + REQUEST_FORMATS.chat.path,
    {},
    JSON.stringify(REQUEST_FORMATS.chat.request([], { retrieve: false })),
  );
  expect(provider.received[0].json.tools[1].function).toMatchObject({
    name: RETRIEVE_CALL.name,
    parameters: { required: ['hash'] },
  });
});

test('streams text to the client while a later round is still running', async () => {
  const proxy = await startInjectingProxy(AGENT_LOOPS.anthropic, [[RETRIEVE_CALL], () => {}]);
  const request = { ...REQUEST_FORMATS.anthropic.request([], { retrieve: false }), stream: true };
  let receivedText = '';
  for await (const text of (await proxy.post('/v1/messages', request)).body.pipeThrough(new TextDecoderStream())) {
    receivedText += text;
    if (receivedText.includes('y 0. ')) break;
  }
  expect(receivedText).toContain('y 0. ');
  expect(receivedText).not.toMatch(/message_stop|headroom_retrieve/);
});

test('a chain keeps the tool, receives the pending results, and can be replayed in full', async () => {
  const loop = AGENT_LOOPS.responses;
  const proxy = await startInjectingProxy(loop, [[BASH_CALL], [RETRIEVE_CALL, BASH_CALL]]);
  const first = await loop.sendRequest(proxy.url, USER_MESSAGE.content, true);
  const results = [loop.createResult('call_0_0', log), loop.createResult('call_1_1', 'ok')];
  const second = await loop.sendRequest(proxy.url, [results[0]], true, first.id);
  await loop.sendRequest(proxy.url, [results[1]], true, second.id);
  await loop.sendRequest(proxy.url, [USER_MESSAGE, ...first.items, results[0], ...second.items, results[1]], true);

  const requests = proxy.provider.received.map(({ json }) => json);
  for (const { tools } of requests) expect(tools.map(({ name }) => name)).toEqual(['Bash', 'headroom_retrieve']);
  expect(requests[2].input).toEqual([loop.createResult('call_1_0', expect.stringContaining(OMITTED_LINE)), results[1]]);
  expect(requests[3].input.slice(-2)).toEqual(requests[2].input);
});

const CHAINED_REQUESTS = {
  responses: (id, input) => ({ input, previous_response_id: id, tools: [{ type: 'function', name: 'Bash' }] }),
  anthropic: (id, messages) =>
    id
      ? { messages, thread: { type: 'continue', previous_message_id: id } }
      : { messages, thread: { type: 'create' }, tools: [{ name: 'Bash', input_schema: {} }] },
};

test.each([
  ['responses', true, [USER_MESSAGE]],
  ['responses', false, [USER_MESSAGE]],
  ['responses', true, []],
  ['anthropic', true, [USER_MESSAGE]],
  ['anthropic', false, [USER_MESSAGE]],
])('a %s chain (streaming: %s) continues from the last round after a restart, with %j', async (name, stream, items) => {
  const [createRequest, { path }] = [CHAINED_REQUESTS[name], REQUEST_FORMATS[name]];
  const proxy = await startInjectingProxy(AGENT_LOOPS[name], [[RETRIEVE_CALL]]);
  const responseText = await (await proxy.post(path, { ...createRequest(undefined, [USER_MESSAGE]), stream })).text();
  const responseIds = [...new Set(responseText.match(/(?<="id":")reply_\d/g))];
  expect(responseIds).toHaveLength(1);

  await proxy.close();
  const restarted = await startProxy({ provider: proxy.provider, home: proxy.home });
  const { json } = await restarted.forwardRequest(path, createRequest(responseIds[0], items));
  expect({ ...json, tools: undefined }).toEqual({ ...createRequest('reply_1', items), tools: undefined });
});

test('injected turns are never restored into another conversation', async () => {
  const loop = AGENT_LOOPS.chat;
  const proxy = await startInjectingProxy(loop, [[RETRIEVE_CALL]]);
  const { items } = await loop.sendRequest(proxy.url, [USER_MESSAGE], false);
  await loop.sendRequest(proxy.url, [{ role: 'user', content: 'Another question' }, ...items, USER_MESSAGE], false);
  expect(getForwardedBodies(proxy).at(-1)).not.toContain('headroom_retrieve');
});

test.each([
  ['that has a retrieve tool', REQUEST_FORMATS.chat.request([])],
  ['without tools', { messages: [USER_MESSAGE] }],
  ['for several choices', { ...REQUEST_FORMATS.chat.request([], { retrieve: false }), n: 2 }],
])('a request %s is unchanged', async (_name, request) => {
  const proxy = await startInjectingProxy(AGENT_LOOPS.chat, []);
  expect((await proxy.forwardRequest(REQUEST_FORMATS.chat.path, request)).json).toEqual(request);
});
