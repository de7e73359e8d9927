import { describe, expect, it } from 'vitest';
import {
  createCompressedResult,
  createLedgerHarness,
  createObservedResult,
  createRetrievedResult,
  createUnchangedResult,
  MINUTE_MS,
  NOON,
} from './support.ts';

const logResult = createCompressedResult('a', 1200, 200);

it('values 1,000 tokens saved before nine cached turns at 2,150 units, not 10,000', async () => {
  const harness = createLedgerHarness();
  const turns = [logResult];
  await harness.send(turns, { input: 3, cacheWrite: 1200 });
  for (let turn = 0; turn < 9; turn++) {
    turns.push(createUnchangedResult(`later-${turn}`, 50));
    await harness.send(turns, { input: 3, cacheRead: 1200 + 50 * turn, cacheWrite: 50 });
  }
  expect(harness.total()).toMatchObject({ requests: 10, shortened: 1, tokens: { net: 10_000 }, usd: { net: 2150 } });
});

describe('a new result is valued', () => {
  it.each([
    ['as plain input without caching', { input: 1200 }, 1000],
    ['as a write where it was written', { cacheRead: 1000, cacheWrite: 200 }, 1250],
    ['as a long write where it was written with the long TTL', { cacheRead: 1000, cacheWriteLong: 200 }, 2000],
    ['as plain input where caching is automatic', { cacheRead: 1024, input: 176 }, 1000],
    ['as plain input where only the start was written', { cacheWrite: 1000, input: 200 }, 1000],
    ['as a read in a retry that was fully cached', { cacheRead: 1200, input: 3 }, 100],
  ])('%s', async (_, counts, expectedUsd) => {
    expect((await createLedgerHarness().send([logResult], counts)).usd.saved).toBe(expectedUsd);
  });
});

describe('a replayed result', () => {
  const turns = [
    logResult,
    createUnchangedResult('b', 3000),
    createCompressedResult('c', 600, 100),
    createUnchangedResult('d', 50),
  ];

  it.each([
    ['is a read while the cache is valid', { cacheRead: 4300, cacheWrite: 50 }, 150],
    ['is a write once the cache has expired', { cacheWrite: 4350 }, 1875],
    ['is a write only in the part that was rewritten', { cacheRead: 2000, cacheWrite: 2350 }, 100 + 625],
    ['stays a read despite many hidden reasoning tokens', { cacheRead: 4300, cacheWrite: 30_000 }, 150],
  ])('%s', async (_, counts, expectedUsd) => {
    const harness = createLedgerHarness();
    await harness.send(turns.slice(0, 3), { cacheWrite: 4300 });
    expect((await harness.send(turns, counts)).usd.saved).toBe(expectedUsd);
  });

  it('keeps its token count after a restart', async () => {
    const harness = createLedgerHarness();
    await harness.send([logResult], { cacheWrite: 1200 });
    harness.restart();
    expect(
      (await harness.send([logResult, createUnchangedResult('b', 50)], { cacheRead: 1200, cacheWrite: 50 })).tokens
        .saved,
    ).toBe(1000);
  });
});

describe('a retrieval', () => {
  it('costs the extra request and its text in every later request, and can make the net negative', async () => {
    const harness = createLedgerHarness();
    const turns = [logResult, createRetrievedResult('r', 1200, 'a'), createUnchangedResult('b', 50)];
    await harness.send(turns.slice(0, 1), { cacheWrite: 1200, output: 40 });
    const extra = await harness.send(turns.slice(0, 2), { cacheRead: 1200, cacheWrite: 1204, output: 900 });
    expect(extra).toMatchObject({ retrievals: 1, usd: { saved: 0, retrievals: 120 + 1505 + 200 } });
    expect(extra.request.postings).toContainEqual(expect.objectContaining({ account: 'retrievals', topic: 'log' }));
    const later = await harness.send(turns, { cacheRead: 2404, cacheWrite: 50 });
    expect(later).toMatchObject({ retrievals: 0, usd: { saved: 100, retrievals: 120 } });
    expect(harness.total().usd.net).toBe(1350 - 1945);
  });

  it('costs only its text when it is parallel to another call', async () => {
    const harness = createLedgerHarness();
    await harness.send([logResult], { cacheWrite: 1200 });
    const { usd } = await harness.send(
      [logResult, [createRetrievedResult('r', 400, 'a'), createUnchangedResult('b', 50)]],
      {
        cacheRead: 1200,
        cacheWrite: 450,
      },
    );
    expect(usd).toMatchObject({ saved: 100, retrievals: 500 });
  });
});

it("charges only for Headroom's non-deferred tool declarations", async () => {
  const createTool = (name, extraFields) => ({
    name,
    declaration: { name, description: 'Returns what is not shown.', ...extraFields },
  });
  const others = [createTool('Bash'), createTool('mcp__headroom__headroom_stats', { defer_loading: true })];
  const tools = [...others, createTool('mcp__headroom__headroom_retrieve')];
  expect((await createLedgerHarness().send([], { cacheWrite: 1000 }, { tools: others })).usd.net).toBe(0);
  const { tokens, usd } = await createLedgerHarness().send([], { cacheRead: 900, cacheWrite: 100 }, { tools });
  expect(tokens.declarations).toBeGreaterThan(10);
  expect(usd.net).toBeCloseTo(-0.1 * tokens.declarations);
});

it('extrapolates the token count of a very large result from its prefix', async () => {
  expect(
    (await createLedgerHarness().send([createCompressedResult('a', 400_000, 200)], { input: 1200 })).tokens.saved,
  ).toBe(399_800);
});

it('excludes observed savings from the net', async () => {
  const { usd } = await createLedgerHarness().send([createObservedResult('a', 1200, 200)], { cacheWrite: 2200 });
  expect(usd).toMatchObject({ net: 0, saved: 0, wouldHaveSaved: 1250 });
});

it.each([
  ['a token count', { input: 1200 }, { path: '/v1/messages/count_tokens' }],
  ['a failed request', undefined, { status: 529 }],
  ['a response without usage', undefined, {}],
])('credits nothing for %s, and a full cache write to the next request', async (_, counts, exchange) => {
  const harness = createLedgerHarness();
  expect((await harness.send([logResult], counts, exchange)).tokens).toMatchObject({ net: 0, spent: 0 });
  await harness.send([logResult], { cacheWrite: 1200 });
  expect(harness.total()).toMatchObject({ shortened: 1, usd: { net: 1250 } });
});

it.each([
  [[logResult], 400, true],
  [[logResult], 429, false],
  [[createUnchangedResult('b', 50)], 400, false],
])('marks a 4xx as rejected only if the modified body may have caused it (%#)', async (turns, status, rejected) => {
  expect((await createLedgerHarness().send(turns, undefined, { status })).request.rejected).toBe(rejected);
});

it('computes the share of an unknown model from its usage, without pricing it', async () => {
  const totals = await createLedgerHarness().send(
    [logResult],
    { input: 1500, output: 300 },
    { model: 'unknown-model' },
  );
  expect(totals).toMatchObject({ usd: null, netShare: expect.closeTo(0.25), tokens: { net: 1000 } });
});

describe('a cache miss', () => {
  const first = [createCompressedResult('a', 1200, 200), createUnchangedResult('b', 3000)];
  const next = createUnchangedResult('c', 50);

  it.each([
    ['expired', first, { at: NOON + 6 * MINUTE_MS }],
    ['model', first, { model: 'claude-other' }],
    ['tools', first, { tools: [{ name: 'New', declaration: { name: 'New' } }] }],
    ['system', first, { system: 'Be terse.' }],
    ['history', [first[0], createUnchangedResult('b', 2900)], {}],
    ['headroom', [createCompressedResult('a', 1200, 201), first[1]], {}],
    ['unknown', first, {}],
  ])('is attributed to: %s', async (cause, turns, exchange) => {
    const harness = createLedgerHarness();
    await harness.send(first, { cacheWrite: 4200 });
    const { request } = await harness.send([...turns, next], { cacheWrite: 4250 }, exchange);
    expect(request.miss).toEqual({ cause, tokens: 4200 });
  });

  it('is subtracted from the savings if Headroom caused it', async () => {
    const harness = createLedgerHarness();
    await harness.send(first, { cacheWrite: 4200 });
    const { usd } = await harness.send([createCompressedResult('a', 1200, 100), first[1], next], { cacheWrite: 4250 });
    expect(usd.net).toBeCloseTo(110 - 4200 * 1.15);
  });

  it('is not reported for a provider that reports no caching', async () => {
    const harness = createLedgerHarness();
    await harness.send(first, { input: 4200 });
    expect((await harness.send([...first, next], { input: 4250 })).request.miss).toBeUndefined();
  });
});
