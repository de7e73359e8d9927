import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { hashText } from '../../../src/core/util/hash.ts';
import { CLEARED_TEXT, createClearingProvider, findClearEdit } from '../../support/clearing-provider.ts';
import { findMarkerHash, REQUEST_FORMATS } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import {
  createJsonResponder,
  openWebSocket,
  sendWebSocketRequest,
  startWebSocketProvider,
} from '../../support/proxy.ts';
import { startProxy } from '../../support/service.ts';
import { createMemberClient, startReplica, startTeam } from '../team/support.ts';

beforeEach(() => void vi.useFakeTimers({ now: Date.now(), toFake: ['Date'] }));
afterEach(() => vi.useRealTimers());
const advanceMinutes = (minutes) => vi.setSystemTime(Date.now() + minutes * 60_000);

const generateSource = (seed) =>
  Array.from(
    { length: 60 },
    (_, line) => `const v${hashText(`${seed} ${line}`)} = load('${hashText(`${line} ${seed}`, 30)}');`,
  ).join('\n');
const createRead = (seed, path = `/app/f${seed}.ts`) => ({
  name: 'Read',
  input: { file_path: path },
  result: generateSource(seed),
});
const createReads = (count, firstSeed = 0) =>
  Array.from({ length: count }, (_, index) => createRead(firstSeed + index));
const SKILL_STEP = { name: 'Skill', input: { skill: 'deploy' }, result: generateSource('skill') };
const SMALL_STEP = { name: 'Bash', input: { command: 'true' }, result: 'ok' };

const retrieve = async (proxy, hash) => (await (await proxy.post('/v1/retrieve', { hash })).json()).original_content;
const listCallIds = (count) => Array.from({ length: count }, (_, index) => `call_${index}`);

/** Starts a conversation with Claude whose first request has `steps`. A string step is a user message. */
async function startConversation(
  steps,
  { behavior, mode = 'preserve-reasoning', path = '/v1/messages', ...fields } = {},
) {
  const claude = createClearingProvider(behavior);
  const history = [...steps];
  const chat = {
    ...claude,
    history,
    proxy: await startProxy({ respond: claude.respond }),
    buildBody() {
      const body = REQUEST_FORMATS.anthropic.request(
        history.filter((step) => step.name),
        fields,
      );
      for (const [index, step] of history.entries())
        if (!step.name)
          body.messages.splice(
            1 + 2 * index,
            0,
            { role: 'assistant', content: 'Done.' },
            { role: 'user', content: step },
          );
      return { ...body, stream: true, ...fields.changes };
    },
    async send(...newSteps) {
      history.push(...newSteps);
      const response = await chat.proxy.post(path, chat.buildBody());
      return { status: response.status, text: await response.text(), ...claude.turns.at(-1) };
    },
    async restart() {
      await chat.proxy.close();
      chat.proxy = await startProxy({ home: chat.proxy.home, provider: chat.proxy.provider });
    },
    getLastEdit: () => findClearEdit(chat.proxy.provider.received.at(-1).json),
    countBreaks: () => claude.turns.filter(({ brokeCache }) => brokeCache).length,
  };
  chat.proxy.settings.set('historyPruning', mode);
  await chat.send();
  return chat;
}

async function startPrunedConversation(steps, options) {
  const chat = await startConversation(steps, options);
  advanceMinutes(6);
  return { chat, pruned: await chat.send('Go on.') };
}

describe("with Claude's own clearing", () => {
  test('clears only after expiry, keeps the results of 10 requests, and leads to each original', async () => {
    const chat = await startConversation(createReads(14));
    advanceMinutes(5.2);
    expect((await chat.send(createRead(14))).clearedIds).toEqual([]);
    advanceMinutes(6);
    const { clearedIds, blocks, clearedTokens } = await chat.send('Go on.');
    expect(clearedIds).toEqual(listCallIds(6));

    const index = await retrieve(chat.proxy, findMarkerHash(blocks.at(-1).text));
    const hashes = [...index.matchAll(/^Read of \/app\/f\d\.ts: hash=(\w+)$/gm)].map(([, hash]) => hash);
    expect(await Promise.all(hashes.map((hash) => retrieve(chat.proxy, hash)))).toEqual(
      createReads(6).map(({ result }) => result),
    );
    const { extras } = await chat.proxy.tenantContext.ledger.callWorker('savings', 'all');
    expect(extras.pruned.tokens).toBeCloseTo(clearedTokens, -2);
  });

  test('replays the boundary and its notes after a restart with pruning off, and in a token count', async () => {
    const { chat, pruned } = await startPrunedConversation(createReads(15));
    for (const step of createReads(5, 20)) await chat.send(step);
    advanceMinutes(6);
    const { clearedIds, blocks } = await chat.send(createRead(30));
    expect(clearedIds.length).toBeGreaterThan(pruned.clearedIds.length);
    expect(blocks.at(-1).content).toMatch(/\n«If you need an earlier tool result/);

    chat.proxy.settings.set('historyPruning', 'off');
    await chat.restart();
    for (const step of [...createReads(5, 40), 'And now?'])
      expect((await chat.send(step)).clearedIds).toEqual(clearedIds);
    const sent = chat.proxy.provider.received.at(-1).json;
    advanceMinutes(6);
    expect((await chat.proxy.forwardRequest('/v1/messages/count_tokens', chat.buildBody())).json).toEqual(sent);
    expect((await chat.send('Again.')).clearedIds).toEqual(clearedIds);
    expect(chat.turns.filter((turn) => turn.brokeCache || turn.brokeReasoning)).toEqual([]);
  });

  test('replays the boundary while the store is unreadable, and prunes nothing that it cannot store', async () => {
    const { chat, pruned } = await startPrunedConversation(createReads(15));
    for (const step of createReads(5, 20)) await chat.send(step);
    for (const method of ['getRecords', 'save'])
      vi.spyOn(chat.proxy.tenantContext.store, method).mockRejectedValue(new Error('disk I/O error'));
    advanceMinutes(6);
    expect(await chat.send('Again.')).toMatchObject({ clearedIds: pruned.clearedIds, brokeReasoning: false });
  });

  test('gives a fork that lacks the note its own', async () => {
    const { chat, pruned } = await startPrunedConversation(createReads(15));
    chat.history.pop();
    const { clearedIds, blocks } = await chat.send('Do something else.');
    expect(clearedIds).toEqual(pruned.clearedIds);
    expect(blocks.at(-1)).toEqual(pruned.blocks.at(-1));
  });

  test('holds the cleared set still if the provider counts neither excluded tools nor small results', async () => {
    const steps = [SKILL_STEP, SMALL_STEP, ...createReads(12), SKILL_STEP, SMALL_STEP, SMALL_STEP, createRead(12)];
    const { chat, pruned } = await startPrunedConversation(steps, { behavior: { minChars: 50 } });
    expect(pruned.clearedIds).toEqual(['call_2', 'call_3', 'call_4', 'call_5']);
    for (const step of [SKILL_STEP, SMALL_STEP, createRead(20)])
      expect((await chat.send(step)).clearedIds).toEqual(pruned.clearedIds);
  });

  test('corrects a wrong rule once, and stops at the next unexpected count', async () => {
    const behavior = { countsExcluded: true };
    const { chat, pruned } = await startPrunedConversation([SKILL_STEP, ...createReads(15)], { behavior });
    expect((await chat.send(SKILL_STEP)).clearedIds).not.toEqual(pruned.clearedIds);
    expect((await chat.send(SKILL_STEP)).clearedIds).toEqual(pruned.clearedIds);
    behavior.countsExcluded = false;
    await chat.send(createRead(20));
    await chat.send(createRead(21));
    expect(chat.getLastEdit()).toBeUndefined();
  });

  test.for([
    ['no rule explains the count', { extraCount: 1 }, 0],
    ['the cache keeps missing', { alwaysMisses: true }, 2],
  ])('stops for good if %s', async ([, behavior, editedCount]) => {
    const { chat } = await startPrunedConversation(createReads(15), { behavior });
    for (const step of createReads(editedCount, 20)) expect((await chat.send(step)).clearedIds).not.toEqual([]);
    await chat.restart();
    for (const step of createReads(5, 30)) expect((await chat.send(step)).clearedIds).toEqual([]);
    advanceMinutes(6);
    expect((await chat.send('Again.')).clearedIds).toEqual([]);
    expect(chat.turns.filter(({ brokeReasoning }) => brokeReasoning)).toEqual([]);
  });

  test('adds no edit after three conversations whose counts no rule explains', async () => {
    const chat = await startConversation([], { behavior: { extraCount: 1 } });
    const hasEdits = [];
    for (const firstSeed of [0, 20, 40, 60]) {
      chat.history.splice(0, Infinity, ...createReads(15, firstSeed));
      await chat.send();
      advanceMinutes(6);
      await chat.send('Go on.');
      hasEdits.push(chat.getLastEdit() !== undefined);
    }
    expect(hasEdits).toEqual([true, true, true, false]);
  });

  test('resends a request without a rejected edit, and does not try it again', async () => {
    const { chat, pruned } = await startPrunedConversation(createReads(15), { behavior: { rejectsEdit: true } });
    expect(pruned).toMatchObject({ status: 200, text: expect.stringContaining('message_stop') });
    expect((await chat.send(createRead(20))).brokeReasoning).toBe(false);
    expect(chat.proxy.tenantContext.healthIssues.activeMessages).toEqual([
      'History pruning has stopped in one conversation: the provider rejected the edit',
    ]);
    expect(chat.proxy.provider.received.map(({ json }) => Boolean(findClearEdit(json)))).toEqual([
      false,
      true,
      false,
      false,
    ]);
  });

  test('relays an error that the edit did not cause, and keeps the edit', async () => {
    const { chat, pruned } = await startPrunedConversation(createReads(15));
    chat.behavior.rejectsAll = true;
    expect(await chat.send(createRead(20))).toMatchObject({
      status: 400,
      text: expect.stringContaining('invalid request'),
    });
    chat.behavior.rejectsAll = false;
    expect((await chat.send()).clearedIds).toEqual(pruned.clearedIds);
  });

  test('puts its edit after the thinking edit, with the beta in the body on Bedrock', async () => {
    const thinkingEdit = { type: 'clear_thinking_20251015', keep: 'all' };
    const changes = { stream: false, context_management: { edits: [thinkingEdit] } };
    const { chat } = await startPrunedConversation(createReads(15), {
      changes,
      path: '/model/claude-sonnet-4-6/invoke',
    });
    const keep = { type: 'tool_uses', value: 9 };
    expect(chat.proxy.provider.received.at(-1).json).toMatchObject({
      anthropic_beta: ['context-management-2025-06-27'],
      context_management: { edits: [thinkingEdit, { type: 'clear_tool_uses_20250919', trigger: keep, keep }] },
    });
  });

  test("leaves the client's own edit unchanged, also after a pruning", async () => {
    const { chat } = await startPrunedConversation(createReads(15));
    const context_management = { edits: [{ type: 'clear_tool_uses_20250919', trigger: { value: 99 } }] };
    const headers = { 'anthropic-beta': 'context-management-2025-06-27' };
    const sent = await chat.proxy.forwardRequest('/v1/messages', { ...chat.buildBody(), context_management }, headers);
    expect(sent.json.context_management).toEqual(context_management);
    expect(chat.turns.at(-1).brokeReasoning).toBe(false);
  });

  test.for([
    ['pruning is off', { mode: 'off' }],
    ['the model cannot retrieve', { retrieve: false }],
    ['the provider stores the thread', { changes: { thread: { type: 'create' } } }],
  ])('changes nothing if %s', async ([, options]) => {
    const { chat, pruned } = await startPrunedConversation(createReads(15), options);
    expect(chat.getLastEdit()).toBeUndefined();
    expect(pruned.blocks.at(-1).text).toBe('Go on.');
  });

  test('keeps a result with an image, which has no stored original', async () => {
    const screenshot = {
      name: 'Screenshot',
      input: {},
      result: [{ type: 'image', source: { type: 'url', url: 'a.png' } }],
    };
    const { chat } = await startPrunedConversation([screenshot, ...createReads(15)]);
    expect(chat.getLastEdit().exclude_tools).toEqual(['Screenshot']);
  });

  test('sends a cleared file in full when it is read again, even if the agent reports it as unchanged', async () => {
    const chat = await startConversation(createReads(15));
    const createStub = (seed) => ({
      ...createRead(seed),
      result: 'Wasted call — file unchanged since your last Read.',
    });
    advanceMinutes(6);
    const { blocks } = await chat.send(createRead(0));
    expect(blocks[2].content).toBe(CLEARED_TEXT);
    expect(blocks.at(-1).content).toContain(generateSource(0));
    expect((await chat.send(createStub(1))).blocks.at(-1).content).toContain(generateSource(1));
    for (const visibleSeed of [1, 14])
      expect((await chat.send(createStub(visibleSeed))).blocks.at(-1).content).toBe(createStub(0).result);
    expect(chat.countBreaks()).toBe(0);
  });

  test("on a gateway, one replica replays another's boundary", async () => {
    const claude = createClearingProvider();
    const overrides = { historyPruning: 'preserve-reasoning' };
    const team = await startTeam({ provider: await startMockProvider(claude.respond), overrides });
    const otherReplica = createMemberClient(await startReplica({ ...team, overrides }), team.ada.token);
    const sendReads = async (client, count) => {
      await client.forwardRequest('/v1/messages', REQUEST_FORMATS.anthropic.request(createReads(count)));
      return claude.turns.at(-1);
    };
    await sendReads(team.ada, 15);
    advanceMinutes(6);
    const { clearedIds } = await sendReads(team.ada, 16);
    expect(clearedIds).toEqual(listCallIds(6));
    expect(await sendReads(otherReplica, 17)).toMatchObject({ clearedIds, brokeCache: false, brokeReasoning: false });
  });

  test('stores the originals again after they were deleted', async () => {
    const { chat, pruned } = await startPrunedConversation(createReads(15));
    await chat.proxy.tenantContext.store.evictExpired({ originalDays: -1, formDays: 30, maxMegabytes: 100 });
    expect(await retrieve(chat.proxy, hashText(generateSource(0)))).toBeUndefined();
    await chat.restart();
    await chat.send(createRead(20));
    for (const hash of [hashText(generateSource(0)), findMarkerHash(pruned.blocks.at(-1).text)])
      await expect.poll(() => retrieve(chat.proxy, hash)).toBeDefined();
  });
});

describe('where the proxy replaces results', () => {
  const { request, results } = REQUEST_FORMATS.responses;
  const usage = { input_tokens: 20_000, input_tokens_details: { cache_write_tokens: 20_000 }, output_tokens: 1 };
  const USER_TURN = [
    { role: 'assistant', content: 'Done.' },
    { role: 'user', content: 'Go on.' },
  ];
  function buildBody(steps, laterItems = [], hasReasoning = true) {
    const body = request(steps);
    if (hasReasoning) body.input.splice(3, 0, { type: 'reasoning', encrypted_content: 'opaque' });
    return { ...body, input: [...body.input, ...laterItems] };
  }
  const countPlaceholders = (body) => results(body).filter((text) => text.startsWith('«old result cleared.')).length;

  test.for([
    ['always', true, true, 6],
    ['always', true, false, 0],
    ['preserve-reasoning', true, true, 0],
    ['preserve-reasoning', false, false, 6],
  ])(
    '%s, with reasoning %s and at a user message %s, clears %i',
    async ([mode, hasReasoning, isUserTurn, expectedCount]) => {
      const proxy = await startProxy({ respond: createJsonResponder({ usage }), overrides: { historyPruning: mode } });
      await proxy.forwardRequest('/v1/responses', buildBody(createReads(15), [], hasReasoning));
      advanceMinutes(31);
      const body = buildBody(createReads(isUserTurn ? 15 : 16), isUserTurn ? USER_TURN : [], hasReasoning);
      expect(countPlaceholders((await proxy.forwardRequest('/v1/responses', body)).json)).toBe(expectedCount);
    },
  );

  test('on a WebSocket, prunes a full request but no stored chain, and replays it over HTTP', async () => {
    const provider = await startWebSocketProvider((_frame, count) => [
      { type: 'response.completed', response: { id: `resp_${count}`, output: [], usage } },
    ]);
    const proxy = await startProxy({ provider, overrides: { historyPruning: 'always' } });
    const socket = await openWebSocket(proxy);
    const send = (body) => sendWebSocketRequest(socket, body).then(() => JSON.parse(provider.frames.at(-1)));
    await send(buildBody(createReads(15)));
    advanceMinutes(31);
    const chained = { ...request([]), previous_response_id: 'resp_1', input: USER_TURN };
    expect((await send(chained)).input).toEqual(USER_TURN);
    advanceMinutes(31);
    const body = buildBody(createReads(15), [...USER_TURN, ...USER_TURN]);
    const pruned = await send(body);
    expect(countPlaceholders(pruned)).toBe(7);
    expect(await retrieve(proxy, findMarkerHash(results(pruned)[0]))).toBe(generateSource(0));

    const input = request([{ ...createRead(0), id: 'call_again' }]).input.slice(1);
    expect(results(await send({ ...chained, previous_response_id: 'resp_3', input }))).toEqual([generateSource(0)]);
    await proxy.close();
    const restarted = await startProxy({ provider, home: proxy.home });
    expect((await restarted.forwardRequest('/v1/responses', body)).json.input).toEqual(pruned.input);
  });
});
