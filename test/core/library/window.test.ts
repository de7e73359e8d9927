import { describe, expect, it } from 'vitest';
import { compress, retrieve } from '../../../src/core/index.ts';
import { detectMessageFormat, parseMessages } from '../../../src/core/library/formats/index.ts';
import { createFillerSentence } from '../../support/articles.ts';
import { findMarkerHash } from '../../support/conversations.ts';
import { generateList } from '../../support/records.ts';
import { buildMessages, MESSAGE_BUILDERS, serializeMessages } from './message-builders.ts';

const generateSource = (n) =>
  generateList(20, (line) => `export const value${n}x${line} = compute(${n * 100 + line}, 'step');`).join('\n');
const createReadStep = (n) => ({ name: 'Read', input: { file_path: `src/file${n}.ts` }, result: generateSource(n) });
const generateTurns = (count) => generateList(count, (n) => [`Look at file ${n}.`, createReadStep(n)]).flat();
const getEntriesByType = (messages, type) =>
  parseMessages(messages, detectMessageFormat(messages)).filter((entry) => entry.type === type);
const options = { retrievable: true, tokenBudget: 4000 };

describe.each(Object.keys(MESSAGE_BUILDERS))('%s messages over budget', (name) => {
  it('lose their oldest call/result pairs, which stay retrievable, and keep the message text', async () => {
    const { messages, tokensAfter, budget } = await compress(buildMessages(name, generateTurns(20)), options);
    const results = getEntriesByType(messages, 'result');
    expect(tokensAfter).toBeLessThanOrEqual(4000);
    expect(budget).toEqual({ met: true, callsDropped: 20 - results.length });
    expect(results.map(({ text }) => text)).toEqual(generateList(20, generateSource).slice(budget.callsDropped));
    expect(getEntriesByType(messages, 'call').map(({ id }) => id)).toEqual(results.map(({ callId }) => callId));

    const userTexts = getEntriesByType(messages, 'user').map(({ text }) => text);
    expect(userTexts.filter((text) => !findMarkerHash(text))).toEqual(generateList(20, (n) => `Look at file ${n}.`));
    const originals = (
      await Promise.all(userTexts.flatMap((text) => findMarkerHash(text) ?? []).map((hash) => retrieve(hash)))
    ).join();
    for (const { input, result } of generateList(budget.callsDropped, createReadStep)) {
      expect(originals).toContain(input.file_path);
      expect(originals).toContain(result);
    }
  });
});

it('evicts rarely, so most turns extend the previous prefix', async () => {
  let [previous, evictionCount] = [[], 0];
  for (let count = 1; count <= 40; count++) {
    const { messages, budget } = await compress(buildMessages('chat', generateTurns(count)), options);
    const current = serializeMessages(messages);
    if (previous.some((message, index) => message !== current[index])) evictionCount++;
    expect(budget.met).toBe(true);
    previous = current;
  }
  expect(evictionCount).toBeGreaterThan(3);
  expect(evictionCount).toBeLessThan(10);
});

it('keeps the last two turns, and warns when the budget cannot be met', async () => {
  const history = buildMessages('anthropic', [
    'First',
    createReadStep(0),
    'Second',
    createReadStep(1),
    createReadStep(2),
    'Third',
    createReadStep(3),
  ]);
  const { messages, budget, warnings } = await compress(history, { ...options, tokenBudget: 100 });
  expect(messages.slice(2)).toEqual(history.slice(3));
  expect(budget).toEqual({ met: false, callsDropped: 1 });
  expect(warnings).toEqual([expect.stringContaining('over the budget of 100')]);
});

it('evicts within one turn if keepTurns is 0, and keeps the last round', async () => {
  const history = buildMessages('chat', ['Read them all.', ...generateList(5, createReadStep)]);
  expect((await compress(history, { ...options, tokenBudget: 100 })).budget.callsDropped).toBe(0);
  expect((await compress(history, { ...options, tokenBudget: 100, keepTurns: 0 })).budget.callsDropped).toBe(4);
});

it('evicts nothing unless retrievable is set', async () => {
  const { budget, warnings } = await compress(buildMessages('chat', generateTurns(20)), { tokenBudget: 4000 });
  expect(budget).toEqual({ met: false, callsDropped: 0 });
  expect(warnings[0]).toContain('can retrieve');
});

it('expands a back-reference to an evicted result', async () => {
  const repeatedRead = { ...createReadStep(0), name: 'view' };
  const history = buildMessages('chat', [
    'First',
    createReadStep(0),
    createReadStep(1),
    'Second',
    repeatedRead,
    'Third',
  ]);
  expect((await compress(history, { retrievable: true })).messages.at(-2).content).toContain('«');
  expect((await compress(history, { ...options, tokenBudget: 100 })).messages.at(-2).content).toBe(generateSource(0));
});

describe('in an evictable round', () => {
  const text = { type: 'text', text: createFillerSentence(1) };
  const thinking = { type: 'thinking', thinking: 'Hm', signature: 's' };
  const createToolUse = (id) => ({ type: 'tool_use', id, name: 'Read', input: {} });
  const result = (id, content = generateSource(1)) => ({ type: 'tool_result', tool_use_id: id, content });
  const createAssistantMessage = (...content) => ({ role: 'assistant', content });
  const createUserMessage = (...content) => ({ role: 'user', content });
  const image = { type: 'image', source: { type: 'base64', data: 'AA==' } };
  const reasoning = { type: 'reasoning', id: 'rs_1', encrypted_content: 'x' };
  const [chatCall, chatResult] = MESSAGE_BUILDERS.chat.pair(createReadStep(1), 'a');
  const withImage = [createAssistantMessage(createToolUse('a')), createUserMessage(result('a', [text, image]))];
  const unanswered = [createAssistantMessage(createToolUse('a'), createToolUse('b')), createUserMessage(result('a'))];

  it.each([
    [
      'text stays',
      'anthropic',
      [
        createAssistantMessage(thinking, text, createToolUse('a'), createToolUse('b')),
        createUserMessage(result('a'), result('b'), text),
      ],
      [createAssistantMessage(thinking, text), createUserMessage(text)],
    ],
    [
      'text stays',
      'chat',
      [{ ...chatCall, content: 'Reading.' }, chatResult],
      [{ role: 'assistant', content: 'Reading.' }],
    ],
    [
      'reasoning that led only to the call is removed',
      'anthropic',
      [createAssistantMessage(thinking, createToolUse('a')), createUserMessage(result('a'))],
      [],
    ],
    [
      'reasoning that led only to the call is removed',
      'responses',
      [reasoning, ...MESSAGE_BUILDERS.responses.pair(createReadStep(1), 'a')],
      [],
    ],
    [
      'reasoning that led to text stays',
      'responses',
      [reasoning, createAssistantMessage(text), ...MESSAGE_BUILDERS.responses.pair(createReadStep(1), 'a')],
      [reasoning, createAssistantMessage(text)],
    ],
    ['everything stays if a result has an image', 'anthropic', withImage, withImage],
    ['everything stays if a call has no result', 'anthropic', unanswered, unanswered],
  ])('%s (%s)', async (_, name, round, expectedMessages) => {
    const history = [
      MESSAGE_BUILDERS[name].user('Go'),
      ...round,
      ...MESSAGE_BUILDERS[name].pair(createReadStep(2), 'z'),
    ];
    const { messages } = await compress(history, { ...options, tokenBudget: 10, keepTurns: 0 });
    expect(messages.slice(1, -2).filter((message) => !findMarkerHash(JSON.stringify(message)))).toEqual(
      expectedMessages,
    );
  });
});
