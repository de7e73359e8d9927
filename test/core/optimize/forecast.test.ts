import { describe, expect, test } from 'vitest';
import { PriceTable } from '../../../src/core/ledger/prices.ts';
import { analyzeTranscripts } from '../../../src/core/optimize/index.ts';
import { findTranscripts } from '../../../src/core/transcripts/discovery.ts';
import { settingsSchema } from '../../../src/main/settings/schema.ts';
import { createLogStep } from '../../support/conversations.ts';
import { createSteps, declareTool, writeHistory } from '../../support/history.ts';
import { generateList } from '../../support/records.ts';
import { createTempDirectory } from '../../support/service.ts';

const DAY_MS = 86_400_000;
/** USD per million tokens, at which a read costs 0.1 of an input token, a write 1.25 or 2, and output 5. */
const PRICES = new PriceTable({
  'claude-sonnet-4-6': { input: 1, cacheRead: 0.1, cacheWrite: 1.25, cacheWriteLong: 2, output: 5 },
});
const BUSY_STEPS = createSteps(9);
const PAUSED_STEPS = createSteps(9, { pauseIndexes: [2, 4, 6] });
const TOOLS = ['Bash', 'Notebook', 'mcp__tickets__open', 'mcp__tickets__close', 'mcp__headroom__x'].map(declareTool);

async function analyze(write, { settings, setup, ...options } = {}) {
  const home = createTempDirectory();
  write(home);
  const analysis = await analyzeTranscripts(await findTranscripts([home]), {
    prices: PRICES,
    settings: settingsSchema.parse({ ...settings }),
    applied: [],
    readSetup: (agent) => ({
      bypassesProxy: false,
      canSetLongCacheTtl: agent === 'claude',
      configuredItems: [],
      selectHidingMethod: () => 'disable',
      ...setup,
    }),
    ...options,
  });
  const indexById = (levers) => Object.fromEntries(levers.map((lever) => [lever.id, lever]));
  return { ...analysis, offered: indexById(analysis.recommendations), rejected: indexById(analysis.declined) };
}

const analyzeSteps = (steps, history, options) => analyze((home) => writeHistory(home, steps, history), options);
const listHiddenNames = ({ offered }, id = 'claude-tools') => offered[id]?.change.items.map(({ name }) => name) ?? [];

test.for([
  ['no transcript', BUSY_STEPS, 0],
  ['few conversations', createSteps(30, { pauseIndexes: [2] }), 4],
  ['few requests', createSteps(3, { pauseIndexes: [2] }), 10],
])('forecasts nothing from %s', async ([, steps, count]) => {
  expect(await analyzeSteps(steps, { count, tools: TOOLS })).toMatchObject({
    notEnoughData: expect.stringContaining('5 conversations and 50 requests'),
    monthlyUsd: null,
    recommendations: [],
    combined: null,
  });
});

describe('the cache levers', () => {
  test('are not offered without pauses, where both lose', async () => {
    const { offered, rejected } = await analyzeSteps(BUSY_STEPS);
    expect(Object.keys(offered)).toEqual([]);
    expect(rejected['claude-cache-ttl'].reason).toMatch(/would have cost 3\d\.\d% more/);
    expect(rejected['keep-warm'].forecast.share).toBeLessThanOrEqual(0);
  });

  test('price the 1-hour TTL as one dearer write instead of four', async () => {
    const { offered, monthlyUsd } = await analyzeSteps(PAUSED_STEPS, {}, { setup: { bypassesProxy: true } });
    // Each of the 10 requests has about 12,100 prompt tokens. 10 conversations in under a week count as a week.
    const [recordedUnits, longTtlUnits] = [4 * 1.25 + 6 * 0.1, 2 + 9 * 0.1].map((units) => units * 12_100 + 1000);
    expect(monthlyUsd).toBeCloseTo((recordedUnits * 10 * 30) / 7 / 1e6, 1);
    expect(offered['claude-cache-ttl'].forecast.share).toBeCloseTo(1 - longTtlUnits / recordedUnits, 1);
    expect(offered['claude-cache-ttl'].forecast.usd).toBeCloseTo(
      monthlyUsd * offered['claude-cache-ttl'].forecast.share,
      2,
    );
  });

  test.for([
    [8, 'keep-warm', 'claude-cache-ttl'],
    [55, 'claude-cache-ttl', 'keep-warm'],
  ])('with pauses of %i minutes, offer %s and not %s', async ([pauseMinutes, offeredId, rejectedId]) => {
    const { offered, rejected } = await analyzeSteps(createSteps(9, { pauseIndexes: [2, 4, 6], pauseMinutes }));
    expect(offered[offeredId].forecast.share).toBeGreaterThan(Math.max(0.3, rejected[rejectedId].forecast.share));
  });

  test('never ping a subscription', async () => {
    const editRows = (rows) => [{ type: 'api-request-route', credential: 'oauth' }, ...rows];
    expect((await analyzeSteps(PAUSED_STEPS, { editRows })).rejected['keep-warm'].reason).toContain('API key');
  });
});

describe('history pruning', () => {
  const createSource = (index) =>
    generateList(60, (line) => `const total${index}x${line} = load(${line * index});`).join('\n');
  const steps = createSteps(30, { pauseIndexes: [20, 25], pauseMinutes: 120, result: createSource }).map(
    (step, index) => ({
      ...step,
      name: 'Read',
      input: { file_path: `src/part${index}.ts` },
    }),
  );
  const forecastPruning = async (historySteps) => {
    const { offered, rejected } = await analyzeSteps(historySteps, { count: 5 });
    return (offered['history-pruning'] ?? rejected['history-pruning']).forecast.share;
  };

  test('saves after an expiry, less the retrievals of cleared text that the agent uses', async () => {
    const reusingSteps = steps.map((step, index) =>
      index > 20 ? { ...step, input: { ...step.input, note: `total${index - 20}x7` } } : step,
    );
    const share = await forecastPruning(steps);
    expect(share).toBeGreaterThan(0.1);
    expect(await forecastPruning(reusingSteps)).toBeLessThan(share - 0.1);
  });

  test('saves nothing while the cache is warm', async () => {
    expect(await forecastPruning(steps.map((step) => ({ ...step, pauseMs: undefined })))).toBe(0);
  });
});

test('recommends the balanced level where lossless leaves logs whole, and labels the shaper as an estimate', async () => {
  const editRows = (rows) => JSON.parse(JSON.stringify(rows).replaceAll('"output_tokens":20', '"output_tokens":900'));
  const { offered } = await analyzeSteps(
    [createLogStep(0), ...BUSY_STEPS],
    { count: 5, editRows },
    { settings: { level: 'lossless' } },
  );
  expect(Object.keys(offered).filter((id) => id.startsWith('level'))).toHaveLength(1);
  expect(
    Object.values(offered)
      .map(({ id, isEstimate }) => [id.split('-')[0], isEstimate])
      .sort(),
  ).toEqual([
    ['level', false],
    ['output', true],
  ]);
});

describe('unused items', () => {
  const callTool = (name, input = {}) => ({ name, input, result: 'Done.' });

  test('are the declared ones that were never called, except for Headroom’s own', async () => {
    const analysis = await analyzeSteps(BUSY_STEPS, { tools: [...TOOLS, { name: 'Later', defer_loading: true }] });
    expect(listHiddenNames(analysis)).toEqual(['tickets', 'Notebook']);
    const { change, forecast } = analysis.offered['claude-tools'];
    // They are this part of every prompt, and the prompts are nearly the whole bill.
    expect(forecast.share).toBeCloseTo((change.items[0].tokens + change.items[1].tokens) / 12_600, 1);
  });

  test.for([
    ['Notebook', ['tickets']],
    ['mcp__tickets__close', ['Notebook']],
  ])('exclude %s after one call, even before the period', async ([name, expectedNames]) => {
    const writeBoth = (home) => {
      writeHistory(home, [callTool(name)], { count: 1, endsAt: Date.now() - 90 * DAY_MS });
      writeHistory(home, BUSY_STEPS, { tools: TOOLS });
    };
    expect(listHiddenNames(await analyze(writeBoth, { since: Date.now() - 30 * DAY_MS }))).toEqual(expectedNames);
  });

  test('exclude a tool that is new, and one that is no longer declared', async () => {
    const writeBoth = (home) => {
      writeHistory(home, BUSY_STEPS, { tools: ['Gone', 'Notebook'].map(declareTool), endsAt: Date.now() - 5 * DAY_MS });
      writeHistory(home, BUSY_STEPS, { tools: ['New', 'Notebook'].map(declareTool), count: 5 });
    };
    expect(listHiddenNames(await analyze(writeBoth))).toEqual(['Notebook']);
  });

  test('include a skill unless the model or the user has invoked it', async () => {
    const lines = ['poems', 'review', 'deploy'].map(
      (name) => `- ${name}: ${'Use it for this. '.repeat(40)}\nAnd that.`,
    );
    const content = `The following skills are available for use with the Skill tool:\n\n${lines.join('\n')}`;
    const editRows = (rows) => [
      { type: 'attachment', rendered: [{ content }] },
      { type: 'user', message: { role: 'user', content: '<command-name>/deploy</command-name>' } },
      ...rows,
    ];
    const analysis = await analyzeSteps([...BUSY_STEPS, callTool('Skill', { skill: 'review' })], { editRows });
    expect(listHiddenNames(analysis)).toEqual(['poems']);
  });

  test('come from the configuration where transcripts record no declarations', async () => {
    const configuredItems = [
      { kind: 'tool', name: 'task', tokens: 800 },
      { kind: 'server', name: 'my.tickets', tokens: null },
      { kind: 'server', name: 'wiki', tokens: null },
      { kind: 'skill', name: 'fresh', tokens: 100, addedAt: Date.now() },
    ];
    const steps = [...BUSY_STEPS, callTool('my_tickets_open')];
    const analysis = await analyzeSteps(steps, { agent: 'opencode' }, { setup: { configuredItems } });
    expect(listHiddenNames(analysis, 'opencode-tools')).toEqual(['task', 'wiki']);
  });
});

test('gives only the share for a model without a price', async () => {
  const { offered, notes } = await analyzeSteps(BUSY_STEPS, { tools: TOOLS, model: 'unknown-model' });
  const { share } = (await analyzeSteps(BUSY_STEPS, { tools: TOOLS })).offered['claude-tools'].forecast;
  expect(offered['claude-tools'].forecast).toEqual({ usd: null, share: expect.closeTo(share, 3) });
  expect(notes).toEqual([expect.stringContaining('unknown-model')]);
});

test('scales a sample up to the whole bill', async () => {
  const [whole, sampled] = await Promise.all(
    [undefined, 30_000].map((maxReplayedBytes) => analyzeSteps(PAUSED_STEPS, { tools: TOOLS }, { maxReplayedBytes })),
  );
  expect(sampled.notes).toEqual([expect.stringContaining('sample')]);
  expect(sampled.offered['claude-tools'].forecast.usd).toBeCloseTo(whole.offered['claude-tools'].forecast.usd, 3);
});

test('measures an applied lever only on later conversations, and can show a loss', async () => {
  const billAtLongTtl = (rows) =>
    JSON.parse(
      JSON.stringify(rows).replace(
        /"cache_creation_input_tokens":(\d+)/g,
        '$&,"cache_creation":{"ephemeral_1h_input_tokens":$1}',
      ),
    );
  const writeBoth = (home) => {
    writeHistory(home, PAUSED_STEPS, { endsAt: Date.now() - 2 * DAY_MS });
    writeHistory(home, BUSY_STEPS, { count: 2, editRows: billAtLongTtl });
  };
  const applied = [{ id: 'ttl', appliedAt: Date.now() - DAY_MS, change: { type: 'long-cache-ttl', agent: 'claude' } }];
  const { realized } = await analyze(writeBoth, { applied });
  // Each conversation wrote about 12,200 tokens at 2 instead of 1.25.
  expect(realized.ttl).toMatchObject({ requests: 20, usd: expect.closeTo((-2 * 12_200 * 0.75) / 1e6, 3) });
});
