import { expect, test } from 'vitest';
import { assignHoldoutGroup, estimateOutputSavings } from '../../../src/core/extras/holdout.ts';
import { buildSavingsReport } from '../../../src/core/ledger/reports/savings.ts';
import { formatSavingsReport } from '../../../src/main/reports/savings.ts';
import { createSeededDistributions } from '../../support/extras.ts';
import { createLedgerHarness } from '../ledger/support.ts';

const RUN_COUNT = 1000;

/** Conversation length and verbosity vary widely, and so does the response length within a conversation. */
function generateOutputTotals(
  { sampleUniform, sampleLogNormal },
  { conversationCount, holdout, reduction, baseTokens = 300 },
) {
  return Array.from({ length: conversationCount }, () => {
    const trial = assignHoldoutGroup(String(sampleUniform()), holdout);
    const requests = Math.ceil(sampleLogNormal(8, 1));
    const medianTokens = sampleLogNormal(baseTokens, 0.6) * (trial.group === 'shaped' ? 1 - reduction : 1);
    let outputTokens = 0;
    for (let request = 0; request < requests; request++) outputTokens += sampleLogNormal(medianTokens, 1);
    return { ...trial, requests, outputTokens };
  });
}

test.for([
  { reduction: 0, conversationCount: 100, holdout: 0.5 },
  { reduction: 0.2, conversationCount: 100, holdout: 0.5 },
  { reduction: 0, conversationCount: 400, holdout: 0.1 },
  { reduction: -0.1, conversationCount: 400, holdout: 0.25 },
])(
  'the interval covers the true value in about 95% of runs: reduction $reduction, holdout $holdout of $conversationCount',
  (scenario) => {
    const random = createSeededDistributions(20_270_102 + scenario.conversationCount + scenario.reduction * 10);
    const estimates = Array.from({ length: RUN_COUNT }, () =>
      estimateOutputSavings(generateOutputTotals(random, scenario)),
    ).filter(Boolean);
    const coverageRatio =
      estimates.filter(({ low, high }) => low <= scenario.reduction && scenario.reduction <= high).length /
      estimates.length;
    expect(estimates.length).toBeGreaterThan(RUN_COUNT * 0.9);
    expect(coverageRatio).toBeGreaterThan(0.93);
    expect(coverageRatio).toBeLessThan(0.97);
  },
);

test('finds no effect when only the holdout ratio and the workload changed together', () => {
  const random = createSeededDistributions(7);
  const { low, high } = estimateOutputSavings([
    ...generateOutputTotals(random, { conversationCount: 2000, holdout: 0.5, reduction: 0, baseTokens: 900 }),
    ...generateOutputTotals(random, { conversationCount: 2000, holdout: 0.1, reduction: 0, baseTokens: 200 }),
  ]);
  expect(low).toBeLessThan(0);
  expect(high).toBeGreaterThan(0);
  expect(high - low).toBeLessThan(0.3);
});

test('is estimated until both groups are large enough, then measured, and is excluded from net savings', async () => {
  const ledger = createLedgerHarness();
  const recordPair = async (index) => {
    const recordRequest = (group, output, extras) =>
      ledger.send(
        [],
        { input: 1000, output },
        { question: `${group} ${index}`, extras: { trial: { group, chance: 0.5 }, ...extras } },
      );
    await recordRequest('holdout', 100 + (index % 2) * 100);
    await recordRequest('shaped', 80 + (index % 2) * 80, { level: 2, instructionTokens: 50 });
    return buildSavingsReport(ledger, 'today');
  };
  let report;
  for (let index = 0; index < 29; index++) report = await recordPair(index);
  expect(report.extras.output).toMatchObject({ basis: 'estimated', best: null, low: { tokens: 0 } });
  expect(formatSavingsReport(report)).toContain('0.0% to 12.0%, estimated');

  report = await recordPair(29);
  expect(report.extras.output).toMatchObject({ basis: 'measured', best: { tokens: 900, usd: expect.closeTo(4500) } });
  expect(formatSavingsReport(report)).toMatch(/20\.0%, measured \(95% interval [\d.]+% to [\d.]+%\)/);
  expect(report.totals.usd.net).toBe(-30 * 50);
});
