import { describe, expect, it } from 'vitest';
import { parseRecords } from '../../../src/core/retrieve/records/parser.ts';
import { DATA_FORMATS, generateList, generateOrders, TABLE_FORMATS } from '../../support/records.ts';

const FORMATS = { ...DATA_FORMATS, ...TABLE_FORMATS };

describe('parseRecords', () => {
  const records = generateOrders(12);
  const values = records.map((record) => Object.values(record).map(String));
  const parseValues = async (text) => (await parseRecords(text))?.records.map((record) => record.values);

  it.each(Object.entries(FORMATS))('returns the fields, values and spans of %s', async (_, format) => {
    const text = format(records);
    const parsed = await parseRecords(text);
    expect(parsed.fields.map((field) => field.toLowerCase())).toEqual(Object.keys(records[0]));
    expect(await parseValues(text)).toEqual(values);
    expect(text.slice(...parsed.records[3].span).match(/ord-\d+/g)).toEqual(['ord-10003']);
  });

  const csv = FORMATS.CSV(records);
  it.each([
    ['a byte order mark and CRLF', `\uFEFF${csv.replaceAll('\n', '\r\n')}\r\n`],
    ['semicolons', csv.replaceAll(',', ';')],
    ['a title', `Orders\n\n${csv}`],
    ['a title padded with separators', `Orders,,,,\n,,,,\n${csv}`],
    ['empty rows', csv.replace('\nord-10004', '\n\n,,,,\nord-10004')],
    ['every cell in quotes', csv.replace(/[^,\n]+/g, '"$&"')],
  ])('parses the same rows from a CSV file with %s', async (_, text) => {
    expect(await parseValues(text)).toEqual(values);
  });

  it('parses separators, quotes and line breaks inside a quoted cell', async () => {
    const text = csv.replace(records[1].customer, '"Ames, ""Bo""\nand sons"');
    expect((await parseValues(text))[1][1]).toBe('Ames, "Bo"\nand sons');
  });

  it('continues after a row with missing cells', async () => {
    const rows = await parseValues(FORMATS.CSV(generateOrders(40)).replace(/(?<=ord-10020).*/, ',unknown'));
    expect([rows.length, rows[20]]).toEqual([40, ['ord-10020', 'unknown']]);
  });

  it('parses right-aligned columns whose last cell contains spaces', async () => {
    const rows = generateList(
      5,
      (index) => `root  ${String(9 ** index).padStart(6)}  0.${index} sleep ${index} --quiet`,
    );
    expect((await parseValues(['USER     PID %CPU COMMAND', ...rows].join('\n')))[2]).toEqual([
      'root',
      '81',
      '0.2',
      'sleep 2 --quiet',
    ]);
  });

  it('flattens nested records, and distinguishes a missing field from an empty one', async () => {
    const text = JSON.stringify([
      { owner: { name: 'A "B"' }, labels: ['x', 'y'], Tags: [{ Key: 'env', Value: '' }] },
      { owner: { name: 'C' }, labels: ['z'] },
    ]);
    expect((await parseRecords(text)).fields).toEqual(['owner.name', 'Tags.env', 'labels']);
    expect(await parseValues(text)).toEqual([
      ['A "B"', '', 'x, y'],
      ['C', undefined, 'z'],
    ]);
  });

  it('finds records inside a string, which have no span', async () => {
    const parsed = await parseRecords(JSON.stringify({ content: [{ type: 'text', text: JSON.stringify(records) }] }));
    expect(parsed.records).toEqual(values.map((row) => ({ values: row, span: undefined })));
  });

  it.each(['', 'Just a sentence.', '{"a":1}'])('returns undefined for %j', async (text) => {
    expect(await parseRecords(text)).toBeUndefined();
  });
});
