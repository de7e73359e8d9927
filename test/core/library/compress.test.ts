import { ToolMessage } from '@langchain/core/messages';
import { describe, expect, it } from 'vitest';
import { compress, compressText, HeadroomError, memoryStore, retrieve, simulate } from '../../../src/core/index.ts';
import { processEntries } from '../../../src/core/library/process-entries.ts';
import { anthropicWireFormat } from '../../../src/core/wire/anthropic/index.ts';
import { createLogStep, findMarkerHash, generateServiceLog, REQUEST_FORMATS } from '../../support/conversations.ts';
import { generateOrders } from '../../support/records.ts';
import { buildMessages, MESSAGE_BUILDERS, serializeMessages } from './message-builders.ts';

const QUESTION = 'Why did it fail?';
const retrievable = true;

describe.each(Object.keys(MESSAGE_BUILDERS))('%s messages', (name) => {
  const history = buildMessages(name, [QUESTION, createLogStep(1)]);

  it('are returned compressed and retrievable in the same format, without modifying the input', async () => {
    const { messages, ccrHashes, tokensBefore, tokensAfter } = await compress(history, { retrievable });
    expect(serializeMessages(history)).toEqual(serializeMessages(buildMessages(name, [QUESTION, createLogStep(1)])));
    const sent = JSON.parse(/"2027-(\\.|[^"])*"|"«(\\.|[^"])*"/.exec(serializeMessages(messages)[2])[0]);
    expect(serializeMessages(messages)).toEqual(
      serializeMessages(buildMessages(name, [QUESTION, { ...createLogStep(1), result: sent }])),
    );
    expect(tokensAfter).toBeLessThan(tokensBefore / 5);
    expect(ccrHashes).toEqual([findMarkerHash(sent)]);
    expect(await retrieve(ccrHashes[0])).toBe(createLogStep(1).result);
    expect(await retrieve(ccrHashes[0], { query: '/orders/10077' })).toContain('GET /orders/10077 200');
  });

  it('are compressed losslessly unless retrievable is set', async () => {
    const { messages, ccrHashes } = await compress(history);
    expect(ccrHashes).toEqual([]);
    expect(serializeMessages(messages).join()).not.toContain('not shown');
  });

  it('keep their prefix as the history grows, and do not change when compressed again', async () => {
    const short = await compress(history, { retrievable });
    const long = await compress(
      buildMessages(name, [QUESTION, createLogStep(1), createLogStep(2), 'And order 10077?']),
      { retrievable },
    );
    expect(serializeMessages(long.messages).slice(0, 3)).toEqual(serializeMessages(short.messages));
    expect(serializeMessages((await compress(long.messages, { retrievable })).messages)).toEqual(
      serializeMessages(long.messages),
    );
  });
});

it('returns LangChain messages of their own class', async () => {
  const { messages } = await compress(buildMessages('langchain', [QUESTION, createLogStep(1)]), { retrievable });
  expect(Object.getPrototypeOf(messages[2])).toBe(ToolMessage.prototype);
  expect(messages[2].text).toContain('not shown');
});

it.each(['gemini', 'ai-sdk'])('converts a JSON result in %s to text only if it is compressed', async (name) => {
  const createStep = (result) => ({ name: 'find_orders', input: {}, result });
  const large = { total: 9007199254740993n, orders: generateOrders(300) };
  const history = buildMessages(name, [QUESTION, createStep({ ok: true }), createStep(large)]);
  const { messages, ccrHashes } = await compress(history, { retrievable });
  expect(messages[2]).toBe(history[2]);
  expect(JSON.stringify(messages[4])).toMatch(/"response":\{"output":"|"type":"text"/);
  expect(await retrieve(ccrHashes[0])).toBe(`{"total":9007199254740993,"orders":${JSON.stringify(large.orders)}}`);
});

it('caches the outcome of a result across system prompt changes', async () => {
  const getRecords = async (steps, system) => {
    const { entries } = anthropicWireFormat.parseRequest({ ...REQUEST_FORMATS.anthropic.request(steps), system });
    return (await processEntries(entries, { level: 'balanced', retrievable, allowBackReferences: true })).flatMap(
      ({ record }) => record ?? [],
    );
  };
  const [first] = await getRecords([createLogStep(1)], 'It is noon.');
  expect((await getRecords([createLogStep(1), createLogStep(2)], 'It is one in the afternoon.'))[0]).toBe(first);
  expect((await getRecords([createLogStep(3), { ...createLogStep(1), id: 'call_0' }], ''))[1]).not.toBe(first);
});

it('restores originals that are missing from the store', async () => {
  const history = buildMessages('chat', [QUESTION, createLogStep(4)]);
  await compress(history, { retrievable });
  const store = memoryStore();
  const { ccrHashes } = await compress(history, { retrievable, store });
  expect(await retrieve(ccrHashes[0], { store })).toBe(createLogStep(4).result);
});

it('omits nothing and warns when the store is too small for the originals', async () => {
  const store = memoryStore({ maxMegabytes: 0.01 });
  const { messages, warnings } = await compress(buildMessages('chat', [QUESTION, createLogStep(1)]), {
    retrievable,
    store,
  });
  expect(messages[2].content).not.toContain('not shown');
  expect(warnings).toEqual([expect.stringContaining('too small')]);
  await expect(compressText(generateServiceLog(), { store })).rejects.toThrow('too small');
});

it('simulates with the same statistics, and stores nothing', async () => {
  const history = buildMessages('chat', [
    QUESTION,
    createLogStep(9),
    { name: 'Bash', input: { command: 'pwd' }, result: '/shop' },
  ]);
  const { ccrHashes, messages, ...stats } = await compress(history, { retrievable, store: memoryStore() });
  expect(await simulate(history, { retrievable })).toEqual(stats);
  expect(stats.results).toMatchObject([{ kind: 'log' }, { label: '`pwd`', skipped: 'small' }]);
  await expect(retrieve(ccrHashes[0])).rejects.toThrow('No original');
});

it('calls the hooks before and after', async () => {
  const events = [];
  const hooks = { preCompress: (messages) => messages.slice(0, 3), postCompress: (event) => events.push(event) };
  const history = buildMessages('chat', [QUESTION, createLogStep(1), 'And now?']);
  const { messages, tokensSaved } = await compress(history, { hooks, model: 'gpt-5.4', retrievable });
  expect(messages).toHaveLength(3);
  expect(events).toMatchObject([
    { model: 'gpt-5.4', userQuery: 'And now?', turnNumber: 2, toolCalls: ['Bash'], tokensSaved },
  ]);
});

it('compresses one text, and skips a small one', async () => {
  const { text, hash, compressionRatio } = await compressText(generateServiceLog());
  expect([findMarkerHash(text), compressionRatio < 0.2]).toEqual([hash, true]);
  expect(await retrieve(hash)).toBe(generateServiceLog());
  expect(await compressText('Hello')).toMatchObject({ text: 'Hello', skipped: 'small', compressed: false });
});

it.each([
  ['messages must be an array', { role: 'user' }],
  ['messages[1]', [{ role: 'user', content: 'Hi' }, 'Hello']],
  ['messages[0]', [{ speaker: 'me', says: 'Hi' }]],
  ['messages[0]', [{ id: '1', role: 'user', parts: [{ type: 'text', text: 'Hi' }] }]],
  ['messages[1]', [MESSAGE_BUILDERS.gemini.user('Hi'), { role: 'user', content: 'Hi' }]],
  ['neverTouch must be', [], { neverTouch: 'Read' }],
  ['level must be', [], { level: 'max' }],
  ['tokenBudget must be', [], { tokenBudget: Number.NaN }],
])('throws a HeadroomError containing "%s"', async (cause, messages, options) => {
  const error = await compress(messages, options).catch((error) => error);
  expect(error).toBeInstanceOf(HeadroomError);
  expect(error.message).toContain(cause);
});
