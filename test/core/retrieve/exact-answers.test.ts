import { describe, expect, it } from 'vitest';
import { queryOriginal } from '../../../src/core/retrieve/index.ts';
import { generateList } from '../../support/records.ts';

const queryLines = async (text, retrieval) => (await queryOriginal(text, retrieval)).content.split('\n');
const queryHeading = async (text, retrieval) => (await queryLines(text, retrieval))[0];
const formatCsv = (cells, separator = ',') =>
  [`id${separator}value`, ...cells.map((cell, index) => `row-${index}${separator}${cell}`)].join('\n');

describe('a field that holds a list', () => {
  const labelSets = [[], ['core'], ['core', 'docs'], ['ui, web'], []];
  const issues = JSON.stringify(
    generateList(50, (index) => ({
      number: index,
      labels: labelSets[index % 5].map((name) => ({ name })),
      tags: labelSets[index % 5],
    })),
  );

  it.each([
    ['labels=""', 20],
    ['labels!=""', 30],
    ['labels.name=core', 20],
    ['labels.name!=core', 30],
    ['tags=docs', 10],
    ['tags=ui', 0],
    ['tags=""', 20],
    ['tags=core and tags=docs', 10],
  ])('passes %s in %i rows', async (where, rowCount) => {
    expect(await queryHeading(issues, { where })).toBe(`${rowCount} of 50 rows`);
  });

  it('is counted by member', async () => {
    expect((await queryLines(issues, { where: 'tags!=""', count_by: 'labels.name' })).slice(1)).toEqual([
      'A row with a list counts once for each member.',
      'count\tlabels.name',
      '20\tcore',
      '10\tdocs',
      '10\tui, web',
    ]);
  });
});

describe('numbers and dates as people write them', () => {
  it.each([
    [['"1,234.50"', '999.99', '"12,000.00"', '5.00'], ',', 'value>1000', 2],
    [['1234,5', '999,99', '12000,0', '5,25'], ';', 'value>1000', 2],
    [['$18.44', '-$5.10', '($7.00)', '$894.91'], ',', 'value<0', 2],
    [['58s', '4m12s', '1h2m', '900ms'], ',', 'value>=1m', 2],
    [['512Mi', '2Gi', '1024Mi', '64Mi'], ',', 'value>=1Gi', 2],
    [['500m', '2', '250m', '1500m'], ',', 'value>1', 2],
    [['31/01/2024', '01/02/2024', '05/03/2024', '28/02/2023'], ',', 'value>=2024-02-01', 2],
    [['5 Mar 2024 10:00', '5 Mar 2024 23:59', '6 Mar 2024 00:00', '4 Mar 2024 09:00'], ',', 'value=2024-03-05', 2],
    [
      ['2024-03-05T00:30+02:00', '2024-03-31T10:00Z', '2024-04-01T00:00Z', '2024-02-01T00:00Z'],
      ',',
      'value=2024-03',
      2,
    ],
  ])('%j separated by "%s" passes %s in %i rows', async (cells, separator, where, rowCount) => {
    const lines = await queryLines(formatCsv([...cells, ...cells], separator), { where, columns: 'id' });
    expect(lines.slice(0, 2)).toEqual([`${2 * rowCount} of 8 rows`, 'row\tid']);
  });

  it('states how many cells could not be read', async () => {
    const lines = await queryLines(formatCsv(['5', '7', 'about 9', '1', '', '8']), { where: 'value>4' });
    expect(lines.slice(0, 2)).toEqual([
      '3 of 6 rows',
      '1 row could not be compared, because value is not a readable number there, such as "about 9".',
    ]);
  });

  it('rejects a bound that does not fit the field', async () => {
    const text = formatCsv(['58s', '4m12s', '900ms', '3s', '4s']);
    await expect(queryOriginal(text, { where: 'value>2Gi' })).rejects.toThrow('Cannot compare value with "2Gi"');
  });
});

describe('a count over part of the original', () => {
  const orders = generateList(30, (id) => ({ id, status: 'paid' }));

  it('names the lists that it left out', async () => {
    const text = JSON.stringify({ orders, refunds: orders.slice(0, 9) });
    expect(await queryHeading(text, { count_by: 'status' })).toBe('30 of 30 rows of orders (not searched: refunds)');
  });

  it('says where truncated data ends', async () => {
    const json = JSON.stringify(orders, null, 2);
    const text = `${json.slice(0, 700)}\n\n... [99 characters truncated] ...\n\n${json.slice(-500)}`;
    expect(await queryHeading(text, { count_by: 'status' })).toContain('in the part that could be read');
  });
});

describe('match and regex', () => {
  const text = generateList(
    3000,
    (index) => `2015-0${(index % 9) + 1}-03 job ${index} ${index % 1000 ? 'ok' : 'a.B'}`,
  ).join('\r\n');

  it('return every matching line in order, under an exact count', async () => {
    expect(await queryLines(text, { match: 'A.b' })).toEqual([
      '3 of 3000 lines match (ignoring case)',
      '1: 2015-01-03 job 0 a.B',
      '1001: 2015-02-03 job 1000 a.B',
      '2001: 2015-03-03 job 2000 a.B',
    ]);
    expect(await queryHeading(text, { regex: '^2015-03.* ok$' })).toBe('333 of 3000 lines match (case-sensitive)');
    expect(await queryHeading(text, { regex: '(?i)b$', lines: '2-' })).toBe('2 of 2999 lines match (ignoring case)');
  });

  it('return the text around each occurrence in a long line', async () => {
    const lines = await queryLines(`${'x'.repeat(900)}needle`.repeat(3), { match: 'needle' });
    expect(lines[0]).toBe('1 of 1 line match (3 occurrences, ignoring case)');
    expect(lines.slice(1).map((line) => /^1: …x{120}needle/.test(line))).toEqual([true, true, true]);
  });

  it("read through color codes and Codex's JSON escaping", async () => {
    const output = 'ok\n\x1b[31mFAIL\x1b[0m one\nFAIL two\n';
    const wrapped = JSON.stringify({ output, metadata: { exit_code: 1, duration_seconds: 1 } });
    expect((await queryLines(wrapped, { regex: '^FAIL \\w+' })).slice(1)).toEqual(['2: FAIL one', '3: FAIL two']);
  });

  it.each([
    ['(', 'Invalid regular expression'],
    ['[[:digit:]]+', 'another dialect'],
    ['error\\|fail', 'another dialect'],
    ['^(a+)+$', 'stopped after 3 s'],
  ])('reject %s with "%s"', async (regex, message) => {
    await expect(queryOriginal(`${'a'.repeat(60)}!`, { regex })).rejects.toThrow(message);
  });

  it('a query for one term does not count lines that have only its parts', async () => {
    expect(await queryHeading(text.slice(0, 1900), { query: '2015-03' })).toBe('10 matches, by line number:');
  });
});

describe('records in plain text', () => {
  const log = generateList(90, (index) =>
    index % 30
      ? `2027-01-05T08:00:${10 + (index % 50)}Z INFO served user=u${index % 3} duration=${index * 20}ms`
      : `2027-01-05T08:00:${10 + (index % 50)}Z ERROR payment declined for order ${index}`,
  ).join('\n');

  it('a log is filtered and counted by the fields of its templates', async () => {
    expect((await queryLines(log, { count_by: 'level' })).slice(2)).toEqual(['87\tINFO', '3\tERROR']);
    expect(await queryLines(log, { where: 'duration>1.75s and user=u1' })).toEqual([
      '1 of 90 rows',
      `89: ${log.split('\n')[88]}`,
    ]);
  });

  it('search hits are counted by file, without context lines', async () => {
    const hits = 'src/a.ts:3:retry()\nsrc/a.ts-4-done\n--\nsrc/a.ts:9:retry(2)\ntest/b.ts:1:retry';
    expect(await queryLines(hits, { count_by: 'path' })).toEqual([
      '3 of 3 rows',
      'count\tpath',
      '2\tsrc/a.ts',
      '1\ttest/b.ts',
    ]);
  });
});
