import { describe, expect, it } from 'vitest';
import { alignCache, findCacheBreakers } from '../../../src/core/index.ts';
import { buildCacheReport } from '../../../src/core/ledger/reports/cache.ts';
import { runHeadroom } from '../../support/cli.ts';
import { startProxy } from '../../support/service.ts';
import { createLedgerHarness, MINUTE_MS, NOON, UNIT_PRICES } from '../ledger/support.ts';

const messages = [{ role: 'user', content: 'Where is my order?' }];
const createTool = (name, description = '') => ({ name, description });
const findBreakerKinds = (...prompts) =>
  findCacheBreakers(...prompts).map(({ kind, line }) => (line ? `${kind} ${line}` : kind));

it.each([
  ['Current time: 2027-01-02T09:30:12.345Z', ['time 2']],
  ['It is now 9:30 PM.\r', ['time 2']],
  ["Today's date is Saturday, January 2nd, 2027.", ['date 2']],
  ['DATE: 02.01.2027', ['date 2']],
  ['timestamp=1798882212', ['time 2']],
  ['Session 3F2504E0-4F89-11D3-9A0C-0305E82C3301', ['uuid 2']],
  ['"request_id": "a81f22"', ['request-id 2']],
  ['Handle req_8Hs92kLq01', ['request-id 2']],
  ['The refund policy changed on 2024-03-01. We open at 9:00.', []],
  ['Always pass request_id: string, and call run_migrations.', []],
  ['```\nDate: 2024-03-01\n```', []],
])('predicts the cache breakers of a single prompt: %j', (line, kinds) => {
  expect(findBreakerKinds({ system: `Be brief.\n${line}`, messages })).toEqual(kinds);
});

describe('between consecutive requests', () => {
  const before = {
    system: 'Policy of 2024-03-01.\nStarted 09:30:12',
    tools: [createTool('a'), createTool('b')],
    messages,
  };

  it.each([
    ['nothing in a history that grew', { messages: [...messages, { role: 'assistant', content: 'Here.' }] }, []],
    ['only the value that changed', { system: 'Policy of 2024-03-01.\nStarted 09:31:40' }, ['time 2']],
    ['changed text', { system: 'Be brief.' }, ['text']],
    ['tools in another order', { tools: [createTool('b'), createTool('a')] }, ['tool-order']],
    ['a new tool', { tools: [createTool('a'), createTool('b'), createTool('c')] }, ['tool-set']],
    ['a changed declaration', { tools: [createTool('a', 'New'), createTool('b')] }, ['tool-declaration']],
    ['an edited message', { messages: [{ role: 'user', content: 'Where is it?' }] }, ['history']],
  ])('finds %s', (_, change, kinds) => {
    expect(findBreakerKinds({ ...before, ...change }, before)).toEqual(kinds);
  });
});

describe('alignCache', () => {
  const createSystemPrompt = (minute) => `Be brief.\nCurrent time: 09:${minute}\nThe policy dates from 2024-03-01.`;
  const stablePrompt = 'Be brief.\nThe policy dates from 2024-03-01.';
  const tail = { role: 'user', content: [{ type: 'text', text: 'Current time: 09:30' }] };

  it('moves volatile lines to the end and sorts the tools, without modifying the input', () => {
    const request = { model: 'm', system: createSystemPrompt(30), tools: [createTool('b'), createTool('a')], messages };
    const copy = structuredClone(request);
    expect(alignCache(request)).toEqual({
      model: 'm',
      system: stablePrompt,
      tools: [createTool('a'), createTool('b')],
      messages: [...messages, tail],
    });
    expect(request).toEqual(copy);
  });

  it('handles system messages and text blocks, and preserves cache_control', () => {
    const createSystemMessage = (content) => ({ role: 'system', content });
    expect(alignCache({ messages: [createSystemMessage(createSystemPrompt(30)), ...messages] }).messages).toEqual([
      createSystemMessage(stablePrompt),
      ...messages,
      tail,
    ]);
    const createTextBlock = (text) => ({ type: 'text', text, cache_control: { type: 'ephemeral' } });
    expect(alignCache({ system: [createTextBlock(createSystemPrompt(30))], messages }).system).toEqual([
      createTextBlock(stablePrompt),
    ]);
  });
});

describe('the ledger', () => {
  async function reportBreakers(model, counts, idleMs = MINUTE_MS) {
    const harness = createLedgerHarness({ [model]: UNIT_PRICES });
    await harness.send([], counts, { model, system: 'Be brief.\nTime: 09:30:00', at: NOON - idleMs });
    await harness.send([], counts, { model, system: 'Be brief.\nTime: 09:31:00' });
    return (await buildCacheReport(harness, 'today')).breakers;
  }
  const what = 'A time on line 2 of the system prompt';

  it('prices a cache breaker by the rewritten tokens', async () => {
    expect(await reportBreakers('claude-unit', { cacheWrite: 2000 })).toMatchObject([
      { what, requests: 1, tokens: 2000, usd: 2300 },
    ]);
  });

  it('prices a cache breaker when an automatic cache is never read', async () => {
    expect(await reportBreakers('gpt-unit', { input: 2000 })).toMatchObject([{ what, usd: 1800 }]);
  });

  it('reports no cache breaker if the cache had expired or was not requested', async () => {
    expect(await reportBreakers('claude-unit', { cacheWrite: 2000 }, 10 * MINUTE_MS)).toEqual([]);
    expect(await reportBreakers('claude-unit', { input: 2000 })).toEqual([]);
  });
});

it('the proxy forwards the prompt unchanged, and doctor reports the cache breaker with its cost', async () => {
  const usage = { input_tokens: 3, cache_creation_input_tokens: 100_000, output_tokens: 1 };
  const proxy = await startProxy({
    respond: (_request, response) =>
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ usage })),
  });
  for (const second of [10, 11, 12]) {
    const request = { model: 'claude-sonnet-4-6', system: `Time: 09:30:${second}`, messages };
    expect((await proxy.forwardRequest('/v1/messages', request)).json).toEqual(request);
  }
  await proxy.close();
  expect(runHeadroom(proxy.home, ['doctor']).stdout).toContain(
    'A time on line 1 of the system prompt changed in 2 requests of the past week: 200000 tokens sent again, $0.69 extra.',
  );
});
