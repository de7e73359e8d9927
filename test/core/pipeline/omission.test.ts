import { describe, expect, it } from 'vitest';
import { resolveRelativePrices } from '../../../src/core/ledger/price-lookup.ts';
import { isOmissionCostEffective, selectAllowedRules } from '../../../src/core/pipeline/cost-model.ts';
import { renderSegments } from '../../../src/core/pipeline/markers.ts';
import { Lines } from '../../../src/core/text/lines.ts';
import { usesLongCacheTtl } from '../../../src/core/wire/cache-ttl.ts';
import { compressSample, createBashCall } from '../../support/compress.ts';
import { generateList } from '../../support/records.ts';

it.each([
  [1499, ['pattern']],
  [1500, ['pattern', 'group']],
  [3000, ['pattern', 'group', 'ranked']],
])('a lossless form of %i tokens allows %j', (tokenCount, rules) =>
  expect(selectAllowedRules(tokenCount)).toEqual(rules),
);

it('a group marker states every column', () => {
  const createColumn = (name, claim, cellCount = 594) => ({ name, claim, cellOffsets: new Int32Array(2 * cellCount) });
  const columns = [
    createColumn('method', { type: 'values', counts: [['GET', 594]] }),
    createColumn('status', {
      type: 'values',
      counts: [
        ['200', 571],
        ['404', 23],
      ],
    }),
    createColumn('ms', { type: 'range', scale: 'number', min: '3', max: '940', unreadableCount: 2 }),
    createColumn('user', { type: 'frequent', distinctCount: 300, counts: [['Lee, Ann', 9]] }, 500),
  ];
  const note = { type: 'note', text: '', group: { unit: 'row', records: generateList(594, () => [0, 0]), columns } };
  expect(renderSegments([note], new Lines(''), '')).toBe(
    '«594 omitted rows; method: GET; status: 200 ×571, 404 ×23; ms 3 to 940 (2 not a number); ' +
      'user: 300 distinct, most often "Lee, Ann" ×9 (absent in 94)»',
  );
});

describe('the marks of a result', () => {
  const logLines = generateList(
    600,
    (n) => `10:${10 + (n >> 4)}:${10 + (n % 16)} INFO "served" request-${1000 + n} in ${20 + (n % 7)} ms`,
  );
  const log = logLines.join('\n');

  it.each([
    ['plain text', log],
    ['colored text', log.replaceAll('INFO', '\x1b[32mINFO\x1b[0m')],
    ['a JSON string', JSON.stringify({ job: 7, log })],
    ["Codex's envelope", JSON.stringify({ exit_code: 0, output: log.replaceAll('INFO', '\x1b[32mINFO\x1b[0m') })],
  ])('are exactly the omitted lines of %s', async (_name, original) => {
    const { text, marks } = await compressSample(original, { call: createBashCall('kubectl logs shop') });
    const findRequestIds = (source) => source.match(/request-\d+/g) ?? [];
    const markedIds = marks.flatMap(({ span, dropped }) => (dropped ? findRequestIds(original.slice(...span)) : []));
    const shownIds = findRequestIds(text.replace(/«.*?»/g, ''));
    expect(markedIds.length).toBeGreaterThan(300);
    expect([...markedIds, ...shownIds].sort()).toEqual(findRequestIds(log));
  });
});

describe('the cost model', () => {
  it('uses the prices of the model, at the TTL of the request', () => {
    expect(resolveRelativePrices('claude-opus-5-6', true)).toEqual({ cacheRead: 0.05, cacheWrite: 2, output: 5 });
    expect(resolveRelativePrices('unknown', false)).toEqual({ cacheRead: 0.1, cacheWrite: 1.25, output: 5 });
    const customPrices = { local: { input: 2, output: 4 } };
    expect(resolveRelativePrices('local', false, customPrices)).toEqual({ cacheRead: 1, cacheWrite: 1, output: 2 });
  });

  it("reads the TTL from the request's last cache breakpoint", () => {
    const system = [{ type: 'text', text: 'Help.', cache_control: { type: 'ephemeral', ttl: '1h' } }];
    const content = [{ type: 'text', text: 'Hi.', cache_control: { type: 'ephemeral' } }];
    expect(usesLongCacheTtl({ system, messages: [{ role: 'user', content: 'Hi.' }] })).toBe(true);
    expect(usesLongCacheTtl({ system, messages: [{ role: 'user', content }] })).toBe(false);
  });

  it('accepts a smaller saving where a retrieval is cheaper', () => {
    const omission = { type: 'group', savedTokens: 600 };
    expect(isOmissionCostEffective(omission, 100_000, resolveRelativePrices('unknown', false))).toBe(false);
    expect(isOmissionCostEffective(omission, 100_000, resolveRelativePrices('claude-opus-5-6', true))).toBe(true);
  });
});
