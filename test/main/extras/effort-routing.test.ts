import { expect, test } from 'vitest';
import { hasOnlySuccessfulResults } from '../../../src/core/extras/effort-routing.ts';
import { REQUEST_FORMATS } from '../../support/conversations.ts';
import { openWebSocket, sendWebSocketRequest, startWebSocketProvider } from '../../support/proxy.ts';
import { startProxy } from '../../support/service.ts';
import { createResponseEvents } from '../../support/wire-cases.ts';

const EFFORT_ROUTING_ENABLED = { effortRouting: true };
const REQUEST_FIELDS = { model: 'gpt-6-astra', reasoning: { effort: 'high' }, temperature: 0.7 };
const createUserMessage = (content) => ({ role: 'user', content });
const assistantMessage = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
const createCall = (id) => ({ type: 'function_call', call_id: id, name: 'shell', arguments: '{"cmd":"make"}' });
const createResult = (id, output) => ({ type: 'function_call_output', call_id: id, output });
const createUpdate = (effort) => ({ type: 'configuration_update', reasoning: { effort } });
const createSuccessfulStep = (id) => [createCall(id), createResult(id, 'Built 3 targets')];
const createFailedStep = (id) => [createCall(id), createResult(id, 'main.c:3: error: expected ";"')];
const TURNS = [
  [createUserMessage('Fix it')],
  createSuccessfulStep('a'),
  createSuccessfulStep('b'),
  createFailedStep('c'),
  createSuccessfulStep('d'),
  [assistantMessage, createUserMessage('Why?')],
  createSuccessfulStep('e'),
];

const isUpdate = (item) => item?.type === 'configuration_update';
const getEffectiveEffort = (body) => (body.input.findLast(isUpdate) ?? body).reasoning?.effort;

/** Sends a request for each successive turn, and returns the bodies that the provider received. */
async function sendTurns(proxy, turns, { fields = REQUEST_FIELDS, from = 0, path = '/v1/responses' } = {}) {
  const received = [];
  for (let turnCount = from + 1; turnCount <= turns.length; turnCount++) {
    received.push((await proxy.forwardRequest(path, { ...fields, input: turns.slice(0, turnCount).flat() })).json);
  }
  return received;
}

function expectStablePrefix(requests) {
  for (const [index, { input }] of requests.slice(1).entries()) {
    expect(input.slice(0, requests[index].input.length)).toEqual(requests[index].input);
  }
}

test('lowers effort after successful results and restores it after an error or user turn, across a restart with the setting off', async () => {
  const first = await startProxy({ overrides: EFFORT_ROUTING_ENABLED });
  const received = await sendTurns(first, TURNS.slice(0, 3));
  await first.close();
  received.push(...(await sendTurns(await startProxy({ home: first.home }), TURNS, { from: 3 })));

  expect(received.map(getEffectiveEffort)).toEqual(['high', 'low', 'low', 'high', 'low', 'high', 'low']);
  expectStablePrefix(received);
  const { input, ...fields } = received.at(-1);
  expect(fields).toEqual(REQUEST_FIELDS);
  expect(input.filter((item) => !isUpdate(item))).toEqual(TURNS.flat());
  expect(input.filter(isUpdate)).toHaveLength(5);
});

test('incremental WebSocket requests get the same updates as a later full request', async () => {
  const responses = TURNS.slice(1).map(([modelItem]) => modelItem);
  const provider = await startWebSocketProvider((_frame, turnCount) =>
    createResponseEvents(`resp_${turnCount}`, [responses[turnCount - 1] ?? assistantMessage]),
  );
  let proxy = await startProxy({ provider, overrides: EFFORT_ROUTING_ENABLED });
  let socket = await openWebSocket(proxy);
  for (const [index, turn] of TURNS.entries()) {
    if (index === 3) {
      await proxy.close();
      proxy = await startProxy({ provider, home: proxy.home });
      socket = await openWebSocket(proxy);
    }
    await sendWebSocketRequest(socket, {
      ...REQUEST_FIELDS,
      input: turn.slice(-1),
      previous_response_id: index ? `resp_${index}` : undefined,
    });
  }
  const providerItems = provider.frames.flatMap((frame, index) => [
    ...JSON.parse(frame).input,
    ...responses.slice(index, index + 1),
  ]);
  const [fullRequest] = await sendTurns(proxy, TURNS, { from: TURNS.length - 1 });
  // After the restart, the first result arrives without its call. It is still detected as a failure.
  expect(providerItems.filter(isUpdate)).toHaveLength(5);
  expect(fullRequest.input).toEqual(providerItems);
});

test("follows the client's own updates, and never inserts one next to them", async () => {
  const turns = [
    [createUserMessage('Fix it')],
    createSuccessfulStep('a'),
    [assistantMessage, createUpdate('max'), createUserMessage('Think')],
    createSuccessfulStep('b'),
    createFailedStep('c'),
  ];
  const received = await sendTurns(await startProxy({ overrides: EFFORT_ROUTING_ENABLED }), turns);
  expect(received.map(getEffectiveEffort)).toEqual(['high', 'low', 'max', 'medium', 'max']);
  expect(received.at(-1).input.some((item, index, all) => isUpdate(item) && isUpdate(all[index + 1]))).toBe(false);
});

test('a user message with or after the results gets the requested effort', async () => {
  const turns = [
    [createUserMessage('Fix it')],
    createSuccessfulStep('a'),
    [createUserMessage('Stop')],
    [...createSuccessfulStep('b'), createUserMessage('And this')],
  ];
  const received = await sendTurns(await startProxy({ overrides: EFFORT_ROUTING_ENABLED }), turns);
  expect(received.map(getEffectiveEffort)).toEqual(['high', 'low', 'high', 'high']);
  expectStablePrefix(received);
});

test('lowers no new step while paused, or in a conversation that started with the setting off', async () => {
  const proxy = await startProxy();
  const otherTurns = [[createUserMessage('Another task')], ...TURNS.slice(1)];
  await sendTurns(proxy, otherTurns.slice(0, 1));
  proxy.settings.set('effortRouting', true);
  const received = await sendTurns(proxy, TURNS.slice(0, 2));
  expect((await sendTurns(proxy, otherTurns, { from: 1 })).at(-1).input).toEqual(otherTurns.flat());
  proxy.settings.set('paused', true);
  received.push(...(await sendTurns(proxy, TURNS, { from: 2 })));
  expect(received.map(getEffectiveEffort)).toEqual(['high', 'low', 'high', 'high', 'high', 'high', 'high']);
  expectStablePrefix(received);
});

test('reverts an update that the provider rejects, so that the retry succeeds', async () => {
  const respond = ({ raw }, response) => response.writeHead(raw.includes('configuration_update') ? 400 : 200).end('{}');
  const proxy = await startProxy({ respond, overrides: EFFORT_ROUTING_ENABLED });
  expect((await sendTurns(proxy, TURNS.slice(0, 2))).map(getEffectiveEffort)).toEqual(['high', 'low']);
  expect(new Set((await sendTurns(proxy, TURNS, { from: 1 })).map(getEffectiveEffort))).toEqual(new Set(['high']));
});

test.for([
  { model: 'gpt-5.5' },
  { model: 'gpt-6-astra-pro' },
  { model: 'gpt-6-luna' },
  { reasoning: { effort: 'high', mode: 'pro' } },
  { reasoning: { effort: 'low' } },
  { reasoning: {} },
  { truncation: 'auto' },
  { context_management: [{ type: 'compaction' }] },
])('inserts no update with %j', async (changes) => {
  const fields = { ...REQUEST_FIELDS, ...changes };
  const received = await sendTurns(await startProxy({ overrides: EFFORT_ROUTING_ENABLED }), TURNS.slice(0, 2), {
    fields,
  });
  expect(received[1]).toEqual({ ...fields, input: TURNS.slice(0, 2).flat() });
});

test('inserts no update for the compact endpoint or for Claude', async () => {
  const proxy = await startProxy({ overrides: EFFORT_ROUTING_ENABLED });
  const turns = TURNS.slice(0, 2);
  await sendTurns(proxy, turns);
  expect((await sendTurns(proxy, turns, { from: 1, path: '/v1/responses/compact' }))[0].input).toEqual(turns.flat());
  for (const steps of [[], [{ name: 'Bash', input: {}, result: 'ok' }]]) {
    const body = {
      ...REQUEST_FORMATS.anthropic.request(steps),
      model: 'claude-opus-5-5',
      output_config: { effort: 'high' },
    };
    expect((await proxy.forwardRequest('/v1/messages', body)).json).toEqual(body);
  }
});

// biome-ignore format: a table
test.for([
  [true, 'shell', { cmd: 'npm test' }, 'Tests: 40 passed, 0 failed'],
  [true, 'shell', { cmd: 'cat a.ts' }, 'try {\n} catch (error) {\n  throw new TypeError("failed");'],
  [true, 'shell', { cmd: 'make' }, 'Chunk ID: 7\nProcess exited with code 0\nOutput:\n'],
  [false, 'shell', { cmd: 'make' }, 'Chunk ID: 7\nProcess exited with code 2\nOutput:\n'],
  [false, 'exec', 'text(await tools.exec_command({cmd:"make"}))', '{"chunk_id":"7","exit_code":1,"output":""}'],
  [false, 'exec', 'nope(', 'Script failed\nWall time 0.1 seconds\nOutput:\n'],
  [false, 'shell', { cmd: 'cat a.ts' }, 'cat: a.ts: No such file or directory'],
  [false, 'shell', { cmd: 'pytest' }, `${'test_a PASSED\n'.repeat(900)}test_b FAILED`],
  [false, 'shell', { cmd: 'make' }, 'ビルドに失敗しました'],
  [false, 'question', {}, 'The second option'],
  [false, 'request_user_input', {}, 'The second option'],
])('hasOnlySuccessfulResults is %s after %s %j', ([expected, name, input, text]) => {
  expect(hasOnlySuccessfulResults([{ type: 'call', id: 'a', name, input }, { type: 'result', callId: 'a', text }])).toBe(expected);
});
