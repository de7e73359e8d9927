import { describe, expect, it } from 'vitest';
import { queryOriginal } from '../../../src/core/retrieve/index.ts';
import { generateList } from '../../support/records.ts';

const requests = generateList(60, (n) => ({
  id: n + 1,
  status: n % 10 ? 200 : 500,
  path: n === 20 ? '/salt and pepper' : `/item/${n}`,
}));
const formatDelimitedRows = (separator) =>
  [Object.keys(requests[0]), ...requests.map(Object.values)].map((row) => row.join(separator));
const json = JSON.stringify({ requests }, null, 2);
const queryContent = async (text, retrieval) => (await queryOriginal(text, retrieval)).content;

describe.each([
  ['JSON', json],
  ['JSON lines', requests.map((request) => JSON.stringify(request)).join('\n')],
  ['CSV', formatDelimitedRows(',').join('\n')],
  ['CSV exported by a spreadsheet', `\uFEFF${formatDelimitedRows(';').join('\r\n')}\r\n`],
  [
    'a numbered read',
    formatDelimitedRows(',')
      .map((line, index) => `${index + 1}\t${line}`)
      .join('\n'),
  ],
])('records in %s', (_, text) => {
  it('are counted by a field', async () => {
    expect(await queryContent(text, { count_by: 'Status' })).toBe('60 of 60 rows\ncount\tstatus\n54\t200\n6\t500');
  });

  it('are selected by range and filter, with the requested columns', async () => {
    const content = await queryContent(text, { rows: '2-25', where: 'status=500', columns: 'path, id' });
    expect(content).toBe('2 of 60 rows\nrow\tpath\tid\n11\t/item/10\t11\n21\t/salt and pepper\t21');
  });
});

it.each([
  ['status != 200', 6],
  ['id>9 AND id<=20', 11],
  ['id=1 or id=2 and status=500', 1],
  ['path~ITEM/5', 11],
  ['path!~item', 1],
  ['path = "/salt and pepper"', 1],
  ['path>5', 0],
  ['status=404', 0],
])('the filter %s matches %i rows', async (where, count) => {
  expect(await queryContent(json, { where })).toMatch(new RegExp(`^${count} of 60 rows`));
});

it('returns JSON records verbatim, and compares long integer ids exactly', async () => {
  const text = `[${generateList(6, (n) => `{"id":900719925474099${n + 2},"meta":{"price":1.10}}`)}]`;
  expect(await queryContent(text, { where: 'id=9007199254740993 and price=1.1' })).toBe(
    '1 of 6 rows\n2: {"id":9007199254740993,"meta":{"price":1.10}}',
  );
});

it('searches within the rows that match a filter', async () => {
  expect(await queryContent(json, { where: 'status=500', query: 'pepper', columns: 'id' })).toBe(
    '1 of 60 rows\nrow\tid\n21\t21',
  );
});

it('treats empty arguments as absent', async () => {
  expect(await queryContent('text', { query: '', lines: '', where: '', symbol: '' })).toBe('text');
});

it.each([
  [json, { where: 'status is bad' }, "where='status>=500"],
  [json, { where: 'status=>500' }, "where='status>=500"],
  [json, { count_by: 'colour' }, 'The fields are id, status, path'],
  [json, { rows: '70-80' }, 'rows="1-60"'],
  [json, { rows: '1-2', lines: '1-2' }, 'not several'],
  ['just words', { rows: '1-2' }, 'query="words"'],
])('rejects an invalid request with an explanation: %#', async (text, retrieval, message) => {
  await expect(queryOriginal(text, retrieval)).rejects.toThrow(message);
});
