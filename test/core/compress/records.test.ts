import { describe, expect, it } from 'vitest';
import { compressSample, createBashCall } from '../../support/compress.ts';
import { DATA_FORMATS, generateList, generateOrders, TABLE_FORMATS } from '../../support/records.ts';

const FORMATS = { ...DATA_FORMATS, ...TABLE_FORMATS };
const createOverridesFromRow = (start, createOverride) =>
  Object.fromEntries(generateList(1000 - start, (index) => [start + index, createOverride(start + index)]));

describe.each(['JSON', 'CSV'])('row selection in %s', (format) => {
  const compressRecords = (records, query = '') =>
    compressSample(FORMATS[format](records), { call: createBashCall('shop report'), query });

  it.each([
    ['first', 2, {}],
    ['last', 998, {}],
    ['error', 417, { 417: { status: 'PaymentError' } }],
    ['outlier', 417, { 417: { total: 9000 } }],
    ['rare value', 417, { 417: { region: 'overseas' } }],
    ['missing value', 417, { 417: { customer: '' } }],
    ['change', 417, createOverridesFromRow(417, (index) => ({ total: 140 + (index % 3) }))],
    ['matches question', 417, { 417: { customer: 'Okonkwo Trading' } }, 'What did Okonkwo order?'],
    ['matches question', 417, { 417: { customer: '東京商事株式会社' } }, '東京商事の注文は？'],
  ])('keeps a record for the reason "%s"', async (reason, row, changes, query) => {
    const records = generateOrders(1000, changes);
    const { marks } = await compressRecords(records, query);
    const shown = marks.find(
      (mark) =>
        mark.why &&
        FORMATS[format](records)
          .slice(...mark.span)
          .includes(`ord-${10_000 + row}`),
    );
    expect(shown?.why).toBe(reason);
  });

  it('keeps every distinct failure, even beyond the budget', async () => {
    const encodeAsLetters = (index) => [...String(index)].map((digit) => 'abcdefghij'[digit]).join('');
    const records = generateOrders(1000).map((order, index) => ({
      ...order,
      error: index % 5 ? '' : `gateway said ${encodeAsLetters(index)}!`,
    }));
    const { text } = await compressRecords(records);
    for (const { error } of records) expect(text).toContain(error);
  });

  it('counts identical failures instead of showing them all', async () => {
    const { text } = await compressRecords(
      generateOrders(
        1000,
        createOverridesFromRow(700, () => ({ status: 'failed' })),
      ),
    );
    const shown = text.split('\n').filter((line) => /ord-.*failed/.test(line)).length;
    expect(text).toContain(`failed ×${300 - shown}`);
  });

  it('keeps the record with the longest duration, given only start and end times', async () => {
    const jobs = generateList(1000, (index) => ({
      job: `job-${index}`,
      start: 1e12 + index * 900,
      end: 1e12 + index * 900 + (index === 417 ? 800 : 20),
    }));
    expect((await compressRecords(jobs)).text).toContain('job-417');
  });

  it('states the exact value range of the omitted records', async () => {
    const records = generateOrders(1000).map((order, index) => ({ ...order, total: (index * 7919) % 1009 }));
    const { text } = await compressRecords(records);
    const omittedTotals = records.filter(({ id }) => !text.includes(id)).map(({ total }) => total);
    expect(text).toContain(`total ${Math.min(...omittedTotals)} to ${Math.max(...omittedTotals)}`);
  });
});
