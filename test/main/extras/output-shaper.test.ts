import { describe, expect, test } from 'vitest';
import { OUTPUT_SHAPER_PROMPTS } from '../../../src/core/extras/output-shaper.ts';
import { findWireFormat } from '../../../src/core/wire/index.ts';
import { spawnProxy } from '../../support/cli.ts';
import { REQUEST_FORMATS } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { openWebSocket, sendWebSocketRequest, startWebSocketProvider } from '../../support/proxy.ts';
import { createTempDataPaths, startProxy } from '../../support/service.ts';
import { createResponseEvents, WIRE_CASES } from '../../support/wire-cases.ts';

const startShaperProxy = async (settings = {}) => {
  const proxy = await startProxy();
  for (const [key, value] of Object.entries({ outputShaper: true, ...settings })) proxy.settings.set(key, value);
  return proxy;
};
const detectShaperLevel = ({ raw }) =>
  Number(Object.keys(OUTPUT_SHAPER_PROMPTS).find((level) => raw.includes(OUTPUT_SHAPER_PROMPTS[level])) ?? 0);
const createStep = (id) => ({ id, name: 'Bash', input: { command: 'true' }, result: 'ok' });

/** Returns a function that sends a conversation's next request, and returns the level that the provider received. */
function createConversationSender(proxy, { name = 'a', headers, question } = {}) {
  const steps = [];
  return async () => {
    const sent = await proxy.forwardRequest(
      '/v1/messages',
      REQUEST_FORMATS.anthropic.request(steps, { question }),
      headers,
    );
    steps.push(createStep(`${name}_${steps.length}`));
    return detectShaperLevel(sent);
  };
}

const INSTRUCTION = OUTPUT_SHAPER_PROMPTS[2];

test.for(Object.keys(WIRE_CASES))(
  '%s gets the instruction as system text, at the same index on every turn',
  async (name) => {
    const { path, request } = WIRE_CASES[name];
    const proxy = await startShaperProxy();
    const parseEntries = (body) => findWireFormat(path.split('?')[0]).parseRequest(body).entries;
    const omitSystemEntries = (all) => all.filter(({ type }) => type !== 'system').map(({ path, ...entry }) => entry);
    const instructionIndexes = [];
    for (const count of [0, 1, 2]) {
      const body = request(['a', 'b'].slice(0, count).map(createStep));
      const entries = parseEntries((await proxy.forwardRequest(path, body)).json);
      expect(omitSystemEntries(entries)).toEqual(omitSystemEntries(parseEntries(body)));
      instructionIndexes.push(
        entries.flatMap(({ type, text }, index) => (type === 'system' && text.includes(INSTRUCTION) ? index : [])),
      );
    }
    expect(instructionIndexes[0]).toHaveLength(1);
    expect(instructionIndexes).toEqual([instructionIndexes[0], instructionIndexes[0], instructionIndexes[0]]);
  },
);

const GEMINI_PATH = '/v1beta/models/gemini-3-pro:generateContent';
const userMessage = { role: 'user', content: 'Hi' };
const contents = [{ role: 'user', parts: [{ text: 'Hi' }] }];
const createTextPart = (text) => ({ type: 'text', text });
const cachedPart = { ...createTextPart('Mine'), cache_control: { type: 'ephemeral' } };

// biome-ignore format: a table
test.for([
  ['/v1/messages', { system: 'Mine', messages: [userMessage] }, { system: [createTextPart('Mine'), createTextPart(INSTRUCTION)] }],
  ['/v1/messages', { system: '', messages: [userMessage] }, { system: [createTextPart(INSTRUCTION)] }],
  ['/v1/messages', { system: [], messages: [userMessage] }, { system: [createTextPart(INSTRUCTION)] }],
  ['/v1/messages', { system: [cachedPart], messages: [userMessage] }, { system: [cachedPart, createTextPart(INSTRUCTION)] }],
  ['/v1/chat/completions', { messages: [{ role: 'system', content: 'Mine' }, userMessage] }, { messages: [{ role: 'system', content: `Mine\n\n${INSTRUCTION}` }, userMessage] }],
  ['/v1/chat/completions', { messages: [{ role: 'developer', content: [createTextPart('Mine')] }, userMessage] }, { messages: [{ role: 'developer', content: [createTextPart('Mine'), createTextPart(INSTRUCTION)] }, userMessage] }],
  ['/v1/responses', { input: 'Hi' }, { input: [{ type: 'message', role: 'developer', content: [{ type: 'input_text', text: INSTRUCTION }] }, userMessage] }],
  ['/v1/responses', { input: 'Hi', conversation: 'conv_1' }, {}],
  ['/v1/responses', { input: 'Hi', previous_response_id: 'resp_unseen' }, {}],
  ['/v1/messages/count_tokens', { messages: [userMessage] }, {}],
  [GEMINI_PATH, { system_instruction: { parts: { text: 'Mine' } }, contents }, { system_instruction: { parts: [{ text: 'Mine' }, { text: INSTRUCTION }] } }],
  [GEMINI_PATH, { cachedContent: 'cachedContents/1', contents }, {}],
  ['/model/amazon.titan-text-express-v1/converse', { messages: [{ role: 'user', content: [{ text: 'Hi' }] }] }, {}],
])('%s %j gets the instruction in its own format, or stays unchanged if unsupported', async ([path, body, changes]) => {
  const proxy = await startShaperProxy();
  expect((await proxy.forwardRequest(path, body)).json).toEqual({ ...body, ...changes });
  expect(proxy.logLines).toEqual([]);
});

test("the client's bytes are preserved", async () => {
  const sent = (injectedJson) =>
    ` { "seed": 9007199254740993, "system": [ {"text":"\\u00e9","type":"text"} ${injectedJson}],\n"messages":[{"role":"user","content":"Hi"}], "temperature":1.10}`;
  const { raw } = await (await startShaperProxy()).forwardRequest('/v1/messages', sent(''));
  expect(raw.toString()).toBe(sent(`,${JSON.stringify(createTextPart(INSTRUCTION))}`));
});

describe('a conversation keeps its initial config', () => {
  test('across settings changes, alongside conversations with the same first message', async () => {
    const proxy = await startProxy();
    const changes = [
      ['outputShaper', false],
      ['outputShaper', true],
      ['verbosityLevel', 4],
      ['paused', true],
      ['paused', false],
      ['verbosityLevel', 0],
      ['outputShaper', false],
    ];
    const levels = [0, 2, 4, 0, 4, 0, 0];
    const senders = [];
    for (const [index, [key, value]] of changes.entries()) {
      proxy.settings.set(key, value);
      senders.push(createConversationSender(proxy, { name: index }));
      await senders.at(-1)();
      const observedLevels = [];
      for (const sendNext of senders) observedLevels.push(await sendNext());
      expect(observedLevels).toEqual(levels.slice(0, index + 1));
    }
  });

  test('when another session sends identical requests', async () => {
    const proxy = await startProxy();
    const [early, late] = ['early', 'late'].map((id) =>
      createConversationSender(proxy, { headers: { 'x-session-id': id } }),
    );
    await early();
    proxy.settings.set('outputShaper', true);
    expect([await late(), await late(), await early(), await early()]).toEqual([2, 2, 0, 0]);
  });

  test('when it is forked into a new session, or compacted within its own', async () => {
    const proxy = await startShaperProxy();
    const steps = [0, 1, 2].map((index) => createStep(`toolu_01A09q90qw90lq917835${index}`));
    async function sendRequest(session, count, question) {
      const body = REQUEST_FORMATS.anthropic.request(steps.slice(0, count), { question });
      return detectShaperLevel(
        await proxy.forwardRequest('/v1/messages', body, { 'x-claude-code-session-id': session }),
      );
    }
    await sendRequest('first', 0);
    await sendRequest('first', 1);
    proxy.settings.set('verbosityLevel', 3);
    expect([
      await sendRequest('fork', 3),
      await sendRequest('first', 0, 'A summary'),
      await sendRequest('first', 2, 'Another'),
    ]).toEqual([2, 2, 2]);
    expect(await sendRequest('new', 0)).toBe(3);
  });

  test('across kill -9 after each request, although the Python Headroom variables are then unset', async () => {
    const [home, provider] = [createTempDataPaths(), await startMockProvider()];
    const variables = { HEADROOM_OUTPUT_SHAPER: '1', HEADROOM_VERBOSITY_LEVEL: '3', HEADROOM_OUTPUT_HOLDOUT: '0' };
    for (const [count, env] of [variables, {}, {}].entries()) {
      const { url, kill } = await spawnProxy(home, ['--upstream', provider.url], env);
      const body = JSON.stringify(REQUEST_FORMATS.anthropic.request(['a', 'b'].slice(0, count).map(createStep)));
      await (await fetch(`${url}/v1/messages`, { method: 'POST', body })).text();
      await kill();
    }
    expect(provider.received.map(detectShaperLevel)).toEqual([3, 3, 3]);
  });

  test('over a WebSocket, where the instruction is sent once per chain', async () => {
    const call = { type: 'function_call', call_id: 'a', name: 'Bash', arguments: '{}' };
    const provider = await startWebSocketProvider((frame, count) =>
      createResponseEvents(`resp_${count}`, frame.generate === false ? [] : [call]),
    );
    const proxy = await startProxy({ provider, overrides: { outputShaper: true } });
    const socket = await openWebSocket(proxy);
    const developerMessage = { role: 'developer', content: 'Mine' };
    const result = { type: 'function_call_output', call_id: 'a', output: 'ok' };
    await sendWebSocketRequest(socket, { input: [developerMessage], generate: false });
    await sendWebSocketRequest(socket, { input: [userMessage], previous_response_id: 'resp_1' });
    await sendWebSocketRequest(socket, { input: [result], previous_response_id: 'resp_2' });
    await sendWebSocketRequest(await openWebSocket(proxy), { input: [developerMessage, userMessage, call, result] });
    const [warmUp, first, second, fullInput] = provider.frames.map((frame) => JSON.parse(frame).input);
    expect(first[0].content[0].text).toBe(INSTRUCTION);
    expect(fullInput).toEqual([...warmUp, ...first, call, ...second]);
  });
});

test('the holdout group gets no instruction on any turn, and is close to the configured ratio', async () => {
  const proxy = await startShaperProxy({ outputHoldout: 0.25 });
  const levels = [];
  for (let name = 0; name < 60; name++) {
    const sendNext = createConversationSender(proxy, { name, question: `Task ${name}` });
    levels.push(`${await sendNext()} ${await sendNext()}`);
  }
  expect(new Set(levels)).toEqual(new Set(['0 0', '2 2']));
  expect(Math.abs(levels.filter((both) => both === '0 0').length - 15)).toBeLessThan(8);
});

test('a config that cannot be stored is not applied', async () => {
  const proxy = await startShaperProxy();
  proxy.tenantContext.store.save = () => Promise.reject(new Error('disk full'));
  expect(await createConversationSender(proxy)()).toBe(0);
  expect(proxy.logLines.join()).toContain('disk full');
});

test('if no extra was ever enabled, requests after the first do not query the store', async () => {
  const proxy = await startProxy();
  const sendRequest = () => proxy.forwardRequest('/v1/messages', { messages: [userMessage] });
  await sendRequest();
  const { store } = proxy.tenantContext;
  const [{ getRecords }, requestedKeys] = [store, []];
  store.getRecords = (keys) => {
    requestedKeys.push(...keys);
    return getRecords(keys);
  };
  expect((await sendRequest()).json).toEqual({ messages: [userMessage] });
  expect(requestedKeys).toEqual([]);
});
