import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { compressSample, createBashCall, createReadCall } from '../../support/compress.ts';
import { defineCompressorContractTests, defineInsertionPropertyTest } from '../../support/compressor-contract.ts';
import { createInsertionSamples, generateList, generateOrders, TABLE_FORMATS } from '../../support/records.ts';

const call = createBashCall('shop report');
const records = generateOrders(600, { 217: { status: 'failed' } });

describe('tables', () => {
  defineCompressorContractTests(
    'table',
    fc.record({
      text: fc
        .tuple(fc.constantFrom(...Object.values(TABLE_FORMATS)), fc.integer({ min: 10, max: 400 }))
        .map(([format, count]) => format(generateOrders(count))),
      call: fc.constantFrom(call, createReadCall('orders.csv')),
    }),
  );

  defineInsertionPropertyTest('table', createInsertionSamples(TABLE_FORMATS, call));

  it.each([
    ['durations', (seconds) => (seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${seconds % 60}s`)],
    ['refunds', (amount) => `${amount < 300 ? '-' : ''}$${Math.abs(amount - 300)}.50`],
    ['decimal commas', (amount) => `${(700 + amount).toLocaleString('de')},5`],
    ['sizes', (size) => (size < 500 ? `${size}Mi` : `${size - 499}Gi`)],
    ['dates', (day) => new Date(Date.UTC(2024, 0, 1 + day)).toLocaleDateString('en-GB', { timeZone: 'UTC' })],
  ])('states the range of omitted %s, and counts the cells that it cannot read', async (_, formatRank) => {
    const jobs = generateList(1000, (index) => ({
      name: `job-${index}`,
      rank: index % 5 ? (index * 7919) % 601 : undefined,
    }));
    const rows = jobs.map(({ name, rank }) => ({ name, value: rank === undefined ? 'N/A' : formatRank(rank) }));
    const { text } = await compressSample(TABLE_FORMATS.TSV(rows), { call });
    const omittedJobs = jobs.filter(({ name }) => !text.includes(`${name}\t`));
    const ranks = omittedJobs.flatMap(({ rank }) => rank ?? []);
    const [min, max] = [Math.min(...ranks), Math.max(...ranks)].map(formatRank);
    expect(text).toContain(`value ${min} to ${max} (${omittedJobs.length - ranks.length} not a `);
  });

  it('summarizes quoted cells, and shows a row with too many cells', async () => {
    const notes = generateOrders(600, { 300: { total: '41,extra' } }).map((order, index) => ({
      ...order,
      region: index % 2 ? '"say ""hi"", twice"' : '"two\nlines"',
    }));
    const { text } = await compressSample(TABLE_FORMATS.CSV(notes), { call });
    expect(text).toMatch(/omitted rows;.*twice" ×2\d\d/);
    expect(text).toContain('41,extra');
  });

  it.each(Object.entries(TABLE_FORMATS))('selects rows from %s and counts each omitted run', async (_, format) => {
    const { text, kind } = await compressSample(format(records), { call });
    const omittedCount = [...text.matchAll(/«(\d+) [^;»]*not shown/g)].reduce(
      (total, [, count]) => total + Number(count),
      0,
    );
    expect(kind).toBe('table');
    expect(text).toMatch(/^ord-10217\W.*failed/m);
    expect(text.match(/^ord-/gm).length + omittedCount).toBe(600);
    expect(omittedCount).toBeGreaterThan(500);
  });

  it('removes only padding and constants from a medium-sized table', async () => {
    const { text } = await compressSample(TABLE_FORMATS.psql(generateOrders(40)), { call });
    expect(text.split('\n')).toEqual([
      '«padding removed; every row also has:»',
      'status=shipped',
      'id|customer|region|total',
      ...generateOrders(40).map(({ id, customer, region, total }) => [id, customer, region, total].join('|')),
      '(40 rows)',
    ]);
  });

  it('compresses multiple tables independently', async () => {
    const hosts = generateList(30, (index) => ({ host: `web-${index}`, zone: `zone ${index % 4}`, load: index }));
    const { text } = await compressSample([generateOrders(30), hosts].map(TABLE_FORMATS.aligned).join('\n\n'), {
      call,
    });
    expect(text).toContain('\n\n«padding removed»\nHOST|ZONE|LOAD\nweb-0|zone 0|0\n');
  });

  it('keeps the selected rows of a data file verbatim', async () => {
    const file = TABLE_FORMATS.CSV(records).replaceAll('\n', '\r\n');
    const { text, isLossy } = await compressSample(file, { call: createReadCall('orders.csv') });
    const lines = new Set(file.split('\n'));
    expect(isLossy).toBe(true);
    expect(text.split('\n').filter((line) => !line.startsWith('«') && !lines.has(line))).toEqual([]);
  });

  it.each([
    [
      'a file of under 50 rows',
      TABLE_FORMATS.CSV(generateOrders(49).map((order) => ({ ...order, note: order.customer.repeat(40) }))),
      createReadCall('a.csv'),
    ],
    [
      'source code',
      generateList(400, (index) => `    register(handler${index}, ${index}, true, null);`).join('\n'),
      call,
    ],
    [
      'prose',
      generateList(400, (index) => `First, we met ${index} people, and then, at last, we left`).join('\n'),
      call,
    ],
    [
      'a log with tabs',
      generateList(400, (index) => `12:00:${index}\tINFO\tmain.go:12\tserved ${index}`).join('\n'),
      call,
    ],
    [
      'a document with a table',
      `${'Some words on the plan.\n'.repeat(300)}${TABLE_FORMATS.Markdown(generateOrders(30))}`,
      call,
    ],
  ])('does not treat %s as a table', async (_, text, toolCall) => {
    expect((await compressSample(text, { call: toolCall })).kind).not.toBe('table');
  });
});
