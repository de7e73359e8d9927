import { rmSync, writeFileSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, vi } from 'vitest';
import { compressToolResult } from '../../../src/core/pipeline/compress-result.ts';
import { CompressionPipeline } from '../../../src/core/pipeline/index.ts';
import { computeRecordKey } from '../../../src/core/pipeline/record-keys.ts';
import { createFeatureRecord, FeatureUsageFlag } from '../../../src/core/store/feature-state.ts';
import { openSqliteStore } from '../../../src/core/store/sqlite-store.ts';
import { hashText } from '../../../src/core/util/hash.ts';
import { anthropicWireFormat } from '../../../src/core/wire/anthropic/index.ts';
import { spawnProxy } from '../../support/cli.ts';
import {
  createLogStep,
  findMarkerHash,
  REQUEST_FORMATS,
  sendConversation,
  sendSteps,
} from '../../support/conversations.ts';
import { generateSourceLines, READ_STEP_FACTORIES } from '../../support/file-steps.ts';
import { startMockProvider } from '../../support/provider.ts';
import { createTempDataPaths, startProxy } from '../../support/service.ts';

const policy = { level: 'balanced', retrievable: true, allowBackReferences: true };
const createConversation = (steps) => anthropicWireFormat.parseRequest(REQUEST_FORMATS.anthropic.request(steps));
const getSentTexts = (outcomes) => outcomes.map(({ result, record }) => record.text ?? result.text);
const cacheControl = { cache_control: { type: 'ephemeral', ttl: '1h' } };

describe('stable replay', () => {
  it('holds for five interleaved agents through kill -9, a change of level and a pause', async () => {
    const [home, provider] = [createTempDataPaths(), await startMockProvider()];
    const spawnWithFlags = (...flags) => spawnProxy(home, ['--upstream', provider.url, ...flags]);
    let proxy = await spawnWithFlags();
    const agents = Array.from({ length: 5 }, () => ({ steps: [], before: [] }));

    for (let turn = 0; turn < 30; turn++) {
      if (turn === 10 || turn === 20 || turn === 25) {
        await proxy.kill();
        if (turn === 25) writeFileSync(home.settings, '{"paused": true}');
        proxy = await spawnWithFlags('--level', turn === 20 ? 'lossless' : 'balanced');
      }
      for (const [index, agent] of agents.entries()) {
        // The agents share call IDs and read the same files, as subagents do.
        agent.steps.push(
          turn % 3 === 0
            ? READ_STEP_FACTORIES['Read with tabs']('a.ts', generateSourceLines(1, 10 + turn), 1)
            : createLogStep(turn * 5 + index),
        );
        const request = REQUEST_FORMATS.anthropic.request(agent.steps, { question: `Task ${index}` });
        Object.assign(request.messages.at(-1).content[0], cacheControl);
        const reminder = { role: 'system', content: `Reminder ${turn}` };
        const body = JSON.stringify({
          ...request,
          system: 'One prompt for all',
          messages: [...request.messages, reminder],
        });
        await (await fetch(`${proxy.url}/v1/messages`, { method: 'POST', body })).text();

        const received = provider.received.at(-1).json;
        const results = REQUEST_FORMATS.anthropic.results(received);
        expect(results.slice(0, -1)).toEqual(agent.before);
        expect(received.messages.at(-2).content[0]).toMatchObject(cacheControl);
        expect(received.messages.at(-1)).toEqual(reminder);
        agent.before = results;
      }
    }
    const lossyFlags = agents[0].before.map((text) => findMarkerHash(text) !== undefined);
    expect([lossyFlags[1], lossyFlags[11], lossyFlags[22], lossyFlags[26]]).toEqual([true, true, false, false]);
  });

  it('holds for a result that was forwarded unchanged because a compressor failed', async () => {
    const store = openSqliteStore(':memory:');
    const onError = vi.fn();
    const failingPipeline = new CompressionPipeline({
      store,
      compress: () => Promise.reject(new Error('defect')),
      onError,
    });
    const [outcome] = await failingPipeline.resolveOutcomes(createConversation([createLogStep(1)]), policy);
    expect([outcome.record.skipped, onError.mock.calls.length]).toEqual(['failed', 1]);

    const workingPipeline = new CompressionPipeline({ store, compress: compressToolResult, onError });
    expect(getSentTexts(await workingPipeline.resolveOutcomes(createConversation([createLogStep(1)]), policy))).toEqual(
      [createLogStep(1).result],
    );
  });

  it('replays the first of two record variants in a conversation that exceeds the cache size', async () => {
    const store = openSqliteStore(':memory:');
    const steps = Array.from({ length: 5 }, (_, seed) => createLogStep(seed));
    const conversation = createConversation(steps);
    const createRecordVariant = (result, variant) => ({
      ...createFeatureRecord(computeRecordKey(result), 'log', `${variant}`.repeat(1e6)),
      variant,
    });
    const results = conversation.entries.filter(({ type }) => type === 'result');
    await store.save(
      results.flatMap((result) => [createRecordVariant(result, 0), createRecordVariant(result, 1)]),
      [],
    );
    const pipeline = new CompressionPipeline({ store, compress: compressToolResult, onError: expect.unreachable });
    for (let request = 0; request < 2; request++) {
      const outcomes = await pipeline.resolveOutcomes(conversation, policy);
      expect(outcomes.map(({ record }) => record.variant)).toEqual([0, 0, 0, 0, 0]);
    }
  });

  it('does not cache a failed store read as a feature that was never used', async () => {
    const { store: storePath } = createTempDataPaths();
    const store = openSqliteStore(storePath);
    await new FeatureUsageFlag(store, 'images').markInUse();
    const images = new FeatureUsageFlag(store, 'images');

    const database = new Sqlite(storePath);
    database.exec('ALTER TABLE forms RENAME TO unavailable');
    expect(await images.isInUse()).toBe(false);
    database.exec('ALTER TABLE unavailable RENAME TO forms').close();
    expect(await images.isInUse()).toBe(true);
    await store.close();
  });

  it('leaves the earlier results of a conversation that began without Headroom unchanged', async () => {
    const [oldResult, newResult] = await sendSteps(await startProxy(), [createLogStep(1), createLogStep(2)]);
    expect(oldResult).toBe(createLogStep(1).result);
    expect(findMarkerHash(newResult)).toBeDefined();
  });

  it('distinguishes two texts with the same call ID', async () => {
    const proxy = await startProxy();
    await sendSteps(proxy, [createLogStep(1)]);
    expect((await sendSteps(proxy, [createLogStep(2)]))[0]).toContain('payment 2 failed');
  });

  it('uses one record when two pipelines compress a result concurrently', async () => {
    const store = openSqliteStore(':memory:');
    const rewriteAtLevel = (level) =>
      new CompressionPipeline({ store, compress: compressToolResult, onError: expect.unreachable }).resolveOutcomes(
        createConversation([createLogStep(1)]),
        {
          ...policy,
          level,
        },
      );
    const [one, other] = await Promise.all([rewriteAtLevel('balanced'), rewriteAtLevel('lossless')]);
    expect(getSentTexts(one)).toEqual(getSentTexts(other));
  });

  it('gives count_tokens the same text as the request that follows', async () => {
    const proxy = await startProxy();
    const countedResults = await sendSteps(proxy, [createLogStep(1)], {
      format: { ...REQUEST_FORMATS.anthropic, path: '/v1/messages/count_tokens' },
    });
    expect(findMarkerHash(countedResults[0])).toBeDefined();
    expect(await sendSteps(proxy, [createLogStep(1)])).toEqual(countedResults);
  });

  it('lets no token count decide a result', async () => {
    const proxy = await startProxy();
    const format = { ...REQUEST_FORMATS.anthropic, path: '/v1/messages/count_tokens' };
    await sendSteps(proxy, [createLogStep(1)], { format, retrieve: false });
    expect(findMarkerHash((await sendSteps(proxy, [createLogStep(1)]))[0])).toBeDefined();
  });
});

describe('settings', () => {
  it.each([
    ['observe', { level: 'observe' }],
    ['pause', { paused: true }],
    ['neverTouch', { neverTouch: ['ba*'] }],
  ])('%s leaves a new result unchanged, even after it is reset', async (_name, overrides) => {
    const proxy = await startProxy();
    for (const [key, value] of Object.entries(overrides)) proxy.settings.set(key, value);
    expect(await sendSteps(proxy, [createLogStep(1)])).toEqual([createLogStep(1).result]);
    for (const key of Object.keys(overrides)) proxy.settings.set(key, undefined);
    expect(await sendSteps(proxy, [createLogStep(1)])).toEqual([createLogStep(1).result]);
  });
});

describe('a deleted store', () => {
  it('is repopulated by an active conversation', async () => {
    const first = await startProxy();
    const steps = [createLogStep(1), createLogStep(2)];
    const hash = findMarkerHash((await sendConversation(first, steps))[0]);
    await first.close();
    rmSync(first.home.store);

    const second = await startProxy({ home: first.home });
    await sendSteps(second, steps);
    await vi.waitFor(async () => {
      expect((await (await second.post('/v1/retrieve', { hash })).json()).original_content).toBe(steps[0].result);
    });
  });

  it('restores an evicted original whose record still exists', async () => {
    let now = 0;
    const store = openSqliteStore(':memory:', () => now);
    const createPipeline = () =>
      new CompressionPipeline({ store, compress: compressToolResult, onError: expect.unreachable });
    const before = await createPipeline().resolveOutcomes(createConversation([createLogStep(1)]), policy);
    now += 40 * 86_400_000;
    await store.evictExpired({ originalDays: 30, formDays: 90, maxMegabytes: 100 });
    expect(await store.original(hashText(createLogStep(1).result))).toBeUndefined();

    const pipeline = createPipeline();
    const after = await pipeline.resolveOutcomes(createConversation([createLogStep(1)]), policy);
    await pipeline.retention.refreshRetention(after);
    expect(getSentTexts(after)).toEqual(getSentTexts(before));
    expect((await store.original(hashText(createLogStep(1).result))).text).toBe(createLogStep(1).result);
  });
});

describe('a change in the request', () => {
  const { path, request, results } = REQUEST_FORMATS.anthropic;
  const readStep = READ_STEP_FACTORIES['Read with tabs']('a.ts', generateSourceLines(1, 20), 1);
  const steps = [createLogStep(1), readStep, readStep];

  it.each([
    ['the retrieve tool is missing', (body) => ({ ...body, tools: [] })],
    [
      'server-side clearing starts',
      (body) => ({ ...body, context_management: { edits: [{ type: 'clear_tool_uses_20250919' }] } }),
    ],
    [
      'a later call is malformed',
      () => request([...steps, { name: 'x', input: { command: [{ toString: 1 }] }, result: 'ok' }]),
    ],
  ])('leaves earlier results as they were sent when %s', async (_, changeBody) => {
    const proxy = await startProxy();
    const sentTexts = await sendConversation(proxy, steps);
    expect(results((await proxy.forwardRequest(path, changeBody(request(steps)))).json).slice(0, 3)).toEqual(sentTexts);
    const [, hash] = /if that text was cleared, retrieve hash=(\w+)/.exec(sentTexts[2]);
    expect((await (await proxy.post('/v1/retrieve', { hash })).json()).original_content).toBe(readStep.result);
  });

  it('omits nothing from new results after a tool_removal block', async () => {
    const body = request([createLogStep(1)]);
    const tool = { type: 'tool_reference', name: body.tools[1].name };
    body.messages.splice(1, 0, { role: 'system', content: [{ type: 'tool_removal', tool }] });
    const [sent] = results((await (await startProxy()).forwardRequest(path, body)).json);
    expect(findMarkerHash(sent)).toBeUndefined();
  });
});

describe('call ids that repeat across conversations', () => {
  const steps = [1, 2, 3].map((seed) => createLogStep(seed));

  it("give no conversation another's record", async () => {
    const proxy = await startProxy();
    await sendSteps(proxy, steps.slice(0, 1));
    const headers = { 'x-headroom-bypass': 'true' };
    expect(await sendSteps(proxy, steps.slice(0, 1), { question: 'B', headers })).toEqual([steps[0].result]);
    expect((await sendSteps(proxy, [steps[0], steps[2]], { question: 'C' }))[0]).toBe(steps[0].result);
  });

  it("let a compaction keep its parent's records, although the ids change", async () => {
    const proxy = await startProxy();
    const sentTexts = await sendConversation(proxy, steps);
    const keptTexts = await sendSteps(proxy, [...steps.slice(1), createLogStep(4)], { question: 'Summary' });
    expect(keptTexts.slice(0, 2)).toEqual(sentTexts.slice(1));
  });
});

it('tries a store that fails only once per request', async () => {
  const store = { getRecords: async () => [], save: vi.fn(() => Promise.reject(new Error('database is locked'))) };
  const conversation = createConversation([1, 2, 3].map((seed) => createLogStep(seed)));
  const [calls, results] = ['call', 'result'].map((type) =>
    conversation.entries.filter((entry) => entry.type === type),
  );
  const pipeline = new CompressionPipeline({ store, compress: compressToolResult, onError() {} });
  const outcomes = await pipeline.resolveOutcomes({ ...conversation, entries: [...calls, ...results] }, policy);
  expect(outcomes.map(({ record }) => record.skipped)).toEqual(Array(3).fill('store-failed'));
  expect(store.save).toHaveBeenCalledOnce();
});

it('never stores the result of an excluded tool, even in a conversation that began without Headroom', async () => {
  const store = openSqliteStore(':memory:');
  const pipeline = new CompressionPipeline({ store, compress: compressToolResult, onError: expect.unreachable });
  const steps = [createLogStep(1), createLogStep(2)];
  await pipeline.retention.refreshRetention(
    await pipeline.resolveOutcomes(createConversation(steps), { ...policy, neverTouch: ['Bash'] }),
  );
  for (const { result } of steps) expect(await store.original(hashText(result))).toBeUndefined();
});
