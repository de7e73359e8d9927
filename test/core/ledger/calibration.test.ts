import { expect, it } from 'vitest';
import { createCompressedResult, createLedgerHarness, createUnchangedResult } from './support.ts';

/** Sends a result of 5,000 tokens compressed to 2,000, and returns the tokens credited for it. */
async function measureSavedTokens({ promptGrowth, previousOutput = 10, ...exchange }) {
  const harness = createLedgerHarness();
  await harness.send([], { cacheWrite: 20_000, output: previousOutput });
  const usage = { cacheRead: 20_000, cacheWrite: promptGrowth };
  return (await harness.send([createCompressedResult('a', 5000, 2000)], usage, exchange)).tokens.saved;
}

it.each([1, 1.1, 1.6])('credits a provider that counts %d times as many tokens', async (scale) => {
  expect((await measureSavedTokens({ promptGrowth: 2000 * scale })) / 3000).toBeCloseTo(scale, 2);
});

it.each([
  ['unseen reasoning', { promptGrowth: 3500, previousOutput: 1500 }],
  ['an attachment', { promptGrowth: 9000 }],
  ['a longer system prompt', { promptGrowth: 3000, system: 'Be brief, and more.' }],
  ['another model', { promptGrowth: 3000, model: 'claude-opus-5-6' }],
  ['pruning', { promptGrowth: 3000, extras: { prunedTokens: 5000 } }],
])('does not calibrate on growth from %s', async (_, turn) => expect(await measureSavedTokens(turn)).toBe(3000));

it('keeps the scale through small turns, an outlier and a restart', async () => {
  const harness = createLedgerHarness();
  const turns = [];
  let promptTokens = 20_000;
  await harness.send(turns, { cacheWrite: promptTokens });
  for (const [result, cacheWrite] of [
    [createCompressedResult('a', 5000, 2000), 2601],
    [createUnchangedResult('b', 3000), 5700],
    [createUnchangedResult('c', 20), 300],
  ]) {
    turns.push(result);
    expect((await harness.send(turns, { cacheRead: promptTokens, cacheWrite })).tokens.saved).toBe(3900);
    promptTokens += cacheWrite;
    harness.restart();
  }
});
