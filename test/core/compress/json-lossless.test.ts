import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { JsonTreeParser } from '../../../src/core/compress/json/parse/parser.ts';
import { serializeJsonTrees } from '../../../src/core/compress/json/serialize/index.ts';
import { renderSegments } from '../../../src/core/pipeline/markers.ts';
import { Lines } from '../../../src/core/text/lines.ts';
import { compressSample } from '../../support/compress.ts';
import { decodeJsonNotation } from '../../support/json-notation.ts';
import { generateList, generateOrders } from '../../support/records.ts';

const AMBIGUOUS_VALUES = [
  'null',
  '""',
  '"null"',
  '"007"',
  '7',
  '1.10',
  '1.1',
  '"1.10"',
  '9007199254740993',
  'true',
  '"true"',
  '[]',
  '{}',
  '"[]"',
];
const SPECIAL_STRINGS = [
  'a|b',
  'a,b',
  ' a',
  '*1',
  '&1 x',
  '$id',
  '...',
  '«3 rows»',
  '#',
  'a.b',
  'a:b',
  '"',
  '\\',
  'x\ny',
  '}',
  '',
  '0',
  'more',
  'value',
];
const LONG_STRINGS = ['a value long enough to be written only once', 'another, [long] enough to be referred back to'];

const quoteStrings = (strings) => strings.map((text) => JSON.stringify(text));
const keys = fc.oneof(fc.constantFrom('a', 'b', 'id'), fc.constantFrom(...SPECIAL_STRINGS));
const scalars = fc.oneof(
  fc.constantFrom(...AMBIGUOUS_VALUES),
  fc.constantFrom(...quoteStrings([...SPECIAL_STRINGS, ...LONG_STRINGS])),
  fc.string({ unit: 'grapheme' }).map((text) => JSON.stringify(text)),
);
const formatArray = (items) => `[${items.join()}]`;
const formatObject = (entries) =>
  `{${entries.flatMap(([key, value]) => (value ? `${JSON.stringify(key)}:${value}` : [])).join()}}`;

/** Each shape is itself an arbitrary, so that the records of one list share a structure, as real records do. */
const { shape } = fc.letrec((tie) => ({
  shape: fc.oneof(
    { maxDepth: 3 },
    fc.constant(scalars),
    scalars.map((value) => fc.constant(value)),
    fc.tuple(tie('shape'), tie('shape')).map((shapes) => fc.oneof(...shapes)),
    fc.array(tie('shape'), { maxLength: 3 }).map((shapes) => fc.tuple(...shapes).map(formatArray)),
    tie('shape').map((inner) => fc.array(inner, { maxLength: 6 }).map(formatArray)),
    { arbitrary: tie('record'), weight: 3 },
  ),
  record: fc
    .array(fc.tuple(keys, tie('shape'), fc.constantFrom(1000, 1000, 3, 1)), { maxLength: 5 })
    .map((fields) =>
      fc
        .tuple(...fields.map(([key, inner, freq]) => fc.tuple(fc.constant(key), fc.option(inner, { freq: freq + 1 }))))
        .map(formatObject),
    ),
}));
const documents = shape.chain((inner) =>
  fc
    .tuple(fc.array(inner, { minLength: 2, maxLength: 14, size: 'max' }), fc.boolean())
    .map(([items, isKeyed]) =>
      isKeyed ? formatObject(items.map((item, index) => [SPECIAL_STRINGS[index], item])) : formatArray(items),
    ),
);

const compressLosslessly = async (text) => (await compressSample(text, { level: 'lossless' })).text;

describe('the lossless form of JSON', () => {
  it('decodes to the same data, for any shape', async () => {
    let tableCount = 0;
    const property = fc.property(documents, (json) => {
      const serialized = renderSegments(
        serializeJsonTrees([new JsonTreeParser(json, 0).parseNext()], 'JSON'),
        new Lines(json),
        '',
      );
      tableCount += Number(/«\d+ rows[,»]/.test(serialized) && serialized.includes('|'));
      expect(decodeJsonNotation(serialized), serialized).toEqual(decodeJsonNotation(json));
    });
    await fc.assert(property, { seed: 1, numRuns: 1000 });
    expect(tableCount).toBeGreaterThan(100);
  });

  it('distinguishes ambiguous values, a missing key and a duplicate key', async () => {
    const values = [...AMBIGUOUS_VALUES.map((value) => `,"reading":${value}`), '', ',"reading":{"unit":1,"unit":2}'];
    const json = formatArray(
      generateList(48, (index) => `{"station":"s${index}","calibrated":true${values[index % 16]}}`),
    );
    const text = await compressLosslessly(json);
    expect(decodeJsonNotation(text)).toEqual(decodeJsonNotation(json));
    const cells = text
      .split('\n')
      .slice(3, 19)
      .map((row) => row.split('|')[1]);
    expect(cells).toEqual([...AMBIGUOUS_VALUES, '', '{unit:1,unit:2}']);
  });

  it('writes keys, constants and nesting once', async () => {
    const records = generateOrders(40).map(({ id, total }) => ({
      id,
      currency: 'EUR',
      price: { net: total, vat: 19 },
    }));
    expect((await compressLosslessly(JSON.stringify(records))).split('\n').slice(1, 4)).toEqual([
      '[«40 rows, each with»{currency:EUR,price:{vat:19}}',
      'id|price.net',
      'ord-10000|40',
    ]);
  });

  it('expands JSON that is embedded in multiple levels of strings', async () => {
    const inner = JSON.stringify(generateOrders(30));
    const wrapInString = (text) => JSON.stringify({ text });
    const buildExpectedWrapper = (json) => ({ entries: [['text', { json }]] });
    expect(decodeJsonNotation(await compressLosslessly(wrapInString(wrapInString(inner))))).toEqual(
      buildExpectedWrapper(buildExpectedWrapper(decodeJsonNotation(inner))),
    );
  });
});
