import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { JsonTreeParser } from '../../src/core/compress/json/parse/parser.ts';
import { convertPythonReprToJson } from '../../src/core/compress/json/parse/python.ts';
import { parseXmlDocument } from '../../src/core/compress/json/parse/xml.ts';
import { unescapeJsonString } from '../../src/core/compress/json/tree.ts';
import { findTextTables } from '../../src/core/compress/table/find.ts';
import { evaluateRecordFilter } from '../../src/core/retrieve/records/filter.ts';
import { Lines } from '../../src/core/text/lines.ts';
import { tryParseJson } from '../../src/core/util/json.ts';
import { TABLE_FORMATS } from '../support/records.ts';
import {
  createFuzzOptions,
  createMutatedArbitrary,
  createShortListArbitrary,
  jsonArbitrary,
  noiseArbitrary,
} from './support.ts';

const COLUMN_NAMES = ['name', 'note', 'city'];
const createRowsArbitrary = (cell) => fc.array(fc.tuple(cell, cell, cell), { minLength: 10, maxLength: 14 });
const toRecord = (cells) => Object.fromEntries(COLUMN_NAMES.map((name, index) => [name, cells[index]]));
const parseCells = (text) => findTextTables(new Lines(text)).flatMap(({ rows }) => rows.map(({ cells }) => cells));

function toPlainValue({ kind, text, isQuoted, keys, items }) {
  if (kind === 'scalar') return isQuoted ? unescapeJsonString(text) : JSON.parse(text);
  return kind === 'list'
    ? items.map(toPlainValue)
    : Object.fromEntries(keys.map((key, index) => [unescapeJsonString(key), toPlainValue(items[index])]));
}

it('accepts as complete JSON exactly what JSON.parse accepts, with the same value', async () => {
  const serializedArbitrary = fc
    .tuple(fc.array(jsonArbitrary), fc.nat(2))
    .map(([value, indent]) => JSON.stringify(value, null, indent));
  const checkProperty = (text) => {
    const parser = new JsonTreeParser(text, 0);
    const root = parser.parseNext();
    const isComplete = root && !parser.isTruncated && /^[ \t\r\n]*$/.test(text.slice(parser.end));
    const expected = /^\s*[[{]/.test(text) ? tryParseJson(text) : undefined;
    expect(JSON.stringify(isComplete ? toPlainValue(root) : undefined)).toBe(JSON.stringify(expected));
  };
  await fc.assert(fc.property(createMutatedArbitrary(serializedArbitrary), checkProperty), createFuzzOptions(2000));
});

/** Serializes `value` like Python's `repr`. */
function formatPythonRepr(value) {
  if (typeof value === 'string') {
    const quote = value.includes("'") && !value.includes('"') ? '"' : "'";
    const escapes = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t', '\uFEFF': '\\ufeff', [quote]: `\\${quote}` };
    const escapeCharacter = (character) =>
      escapes[character] ?? (character < ' ' ? `\\x${Buffer.from(character).toString('hex')}` : character);
    return quote + [...value].map(escapeCharacter).join('') + quote;
  }
  if (Array.isArray(value)) return `[${value.map(formatPythonRepr).join(', ')}]`;
  if (typeof value !== 'object' || value === null)
    return { null: 'None', true: 'True', false: 'False' }[value] ?? value;
  const members = Object.entries(value).map(([key, item]) => `${formatPythonRepr(key)}: ${formatPythonRepr(item)}`);
  return `{${members.join(', ')}}`;
}

it('parses Python repr output to the same value', async () => {
  const checkProperty = (value) => {
    expect(JSON.stringify(JSON.parse(convertPythonReprToJson(formatPythonRepr({ value })).json))).toBe(
      JSON.stringify({ value }),
    );
  };
  await fc.assert(fc.property(jsonArbitrary, checkProperty), createFuzzOptions(1000));
});

it('parses the attributes and elements of XML records', async () => {
  const escapeXml = (text) => text.replace(/[&<>"\t\r\n]/g, (character) => `&#${character.charCodeAt(0)};`);
  const formatRowElement = ([name, note, city]) =>
    `<row name="${escapeXml(name)}">\n  <note>${escapeXml(note)}</note><city><![CDATA[${city}]]></city></row>`;
  const checkProperty = (rows) => {
    const parsedRows = toPlainValue(parseXmlDocument(`<rows>${rows.map(formatRowElement).join('\n')}</rows>`).root).rows
      .row;
    expect(parsedRows.map(Object.values)).toEqual(rows);
  };
  // The trailing dot prevents the text from parsing as a number or ending a CDATA section.
  const text = noiseArbitrary.map((value) => `${value.replaceAll(']]>', '')}.`);
  await fc.assert(fc.property(createRowsArbitrary(text), checkProperty), createFuzzOptions(200));
});

it('parses quoted cells with any separator and line ending', async () => {
  const checkProperty = (rows, separator, newline) => {
    const quoteCell = (cell) =>
      /["\r\n]/.test(cell) || cell.includes(separator) ? `"${cell.replaceAll('"', '""')}"` : cell;
    const text = [COLUMN_NAMES, ...rows].map((row) => row.map(quoteCell).join(separator) + newline).join('');
    expect(parseCells(text)).toEqual(rows);
  };
  const cell = noiseArbitrary.map((text) => `a${text}`);
  await fc.assert(
    fc.property(createRowsArbitrary(cell), fc.constantFrom(...',;\t|'), fc.constantFrom('\n', '\r\n'), checkProperty),
    createFuzzOptions(300),
  );
});

it.each(['Markdown', 'psql', 'MySQL', 'aligned'])('parses the cells of a %s table', async (format) => {
  const cell = fc.stringMatching(/^[a-z0-9][\w"',;:.=()-]{0,5}( [a-z]{1,4})?$/);
  const checkProperty = (rows) => {
    expect(parseCells(TABLE_FORMATS[format](rows.map(toRecord)))).toEqual(rows);
  };
  await fc.assert(fc.property(createRowsArbitrary(cell), checkProperty), createFuzzOptions(200));
});

it('evaluates a filter like the equivalent JavaScript conditions', async () => {
  const comparisons = { '=': (a, b) => a === b, '!=': (a, b) => a !== b, '<': (a, b) => a < b, '>=': (a, b) => a >= b };
  const number = fc.integer({ min: -3, max: 3 });
  const words = fc.constantFrom('this or that', 'a and b', 'x>=1', "it's", 'a||b');
  const condition = fc.oneof(
    fc
      .tuple(fc.constantFrom(...Object.keys(comparisons)), number, fc.constantFrom('', ' '))
      .map(([operator, value, spacing]) => ({
        text: ['size', operator, value].join(spacing),
        test: ([size]) => comparisons[operator](size, value),
      })),
    words.map((value) => ({ text: `note="${value}"`, test: ([, note]) => note === value })),
  );
  const checkProperty = (alternatives, record) => {
    const filter = alternatives.map((conditions) => conditions.map(({ text }) => text).join(' and ')).join(' OR ');
    const expected = alternatives.some((conditions) => conditions.every(({ test }) => test(record)));
    expect(
      evaluateRecordFilter(filter, {
        fields: ['size', 'note'],
        records: [{ values: record.map(String) }],
        decimalSeparator: '.',
      }).matches,
    ).toEqual([expected]);
  };
  await fc.assert(
    fc.property(createShortListArbitrary(createShortListArbitrary(condition)), fc.tuple(number, words), checkProperty),
    createFuzzOptions(1000),
  );
});
