import { expect, it } from 'vitest';
import { createLogStep, findMarkerHash, generateServiceLog, REQUEST_FORMATS } from '../../support/conversations.ts';
import { startProxy } from '../../support/service.ts';

const { messages } = REQUEST_FORMATS.chat.request([createLogStep(1)]);

it('/v1/compress omits text only in ccr mode, and /v1/retrieve returns it', async () => {
  const { post } = await startProxy();
  const postJson = async (path, body) => (await post(path, body)).json();
  expect((await postJson('/v1/compress', { model: 'gpt-5.4', messages })).ccr_hashes).toEqual([]);

  const result = await postJson('/v1/compress', { model: 'gpt-5.4', messages, config: { mode: 'ccr' } });
  const hash = findMarkerHash(result.messages[2].content);
  expect(result).toMatchObject({
    ccr_hashes: [hash],
    transforms_summary: { log: 1 },
    tokens_saved: result.tokens_before - result.tokens_after,
  });
  expect(result.compression_ratio).toBeLessThan(0.2);
  expect((await postJson('/v1/retrieve', { hash })).original_content).toBe(createLogStep(1).result);
  expect((await postJson('/v1/retrieve', { hash, query: '/orders/10123' })).content).toContain('GET /orders/10123 200');
  expect((await postJson('/v1/retrieve', { hash, query: 'zebra' })).content).toContain('0 matches');
});

it.each([
  ['/v1/compress', '{"messages": ', 400, 'JSON'],
  ['/v1/compress', {}, 400, '"messages" or "input"'],
  ['/v1/compress', { messages: [{ role: 'user' }, 7] }, 400, 'messages[1]'],
  ['/v1/retrieve', {}, 400, 'hash'],
  ['/v1/retrieve', { hash: '0123456789abcd' }, 404, 'Run the tool again'],
])('%s responds to %j with status %i', async (path, body, status, expectedMessage) => {
  const response = await (await startProxy()).post(path, body);
  expect(response.status).toBe(status);
  expect((await response.json()).error.message).toContain(expectedMessage);
});

it('/v1/compress preserves number literals, and applies a token budget', async () => {
  const { post } = await startProxy();
  const input = '{"id":9007199254740993,"price":1.10,"zero":-0,"said":"\\"1.10\\\\"}';
  const steps = [createLogStep(1), { ...createLogStep(2), input: 'INPUT' }];
  const { messages } = REQUEST_FORMATS.anthropic.request(steps);
  const body = JSON.stringify({ messages, token_budget: 20, config: { mode: 'ccr', keep_turns: 0 } });
  const response = await (await post('/v1/compress', body.replace('"INPUT"', input))).text();
  expect(response).toContain(`"input":${input}`);
  expect(JSON.parse(response)).toMatchObject({
    budget: { met: false, calls_dropped: 1 },
    transforms_summary: { window: 1 },
  });
});

it('queries a large original in a worker, and rejects an invalid query with the same error as inline', async () => {
  const { tenantContext, post } = await startProxy();
  const [small, large] = [50, 5000].map((lines) => ({
    hash: `${lines}`,
    text: generateServiceLog(1, lines),
    label: 'call',
  }));
  await tenantContext.store.save([], [small, large]);
  const retrieveOriginal = async ({ hash }, retrieval) => {
    const response = await post('/v1/retrieve', { hash, ...retrieval });
    return { status: response.status, ...(await response.json()) };
  };
  expect((await retrieveOriginal(large, { lines: '4000-4000' })).content).toContain(large.text.split('\n')[3999]);
  const errorResponse = await retrieveOriginal(small, { lines: 'some' });
  expect(errorResponse.status).toBe(400);
  expect(await retrieveOriginal(large, { lines: 'some' })).toEqual(errorResponse);
});
