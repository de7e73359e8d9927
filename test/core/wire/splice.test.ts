import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { spliceBytes, spliceValue } from '../../../src/core/wire/body/splice.ts';

/** Strings with many characters that a scanner could mistake for JSON syntax. */
const text = fc.string({ unit: fc.constantFrom(...'"\\{}[],: \n\u0000a0é漢💳', '\ud83d'), maxLength: 8 });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    text,
    fc.constantFrom(null, true, false, 0, -1.5e30),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(text, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  ),
}));

function listStringPaths(node, path = []) {
  if (typeof node === 'string') return [path];
  if (typeof node !== 'object' || node === null) return [];
  const members = Array.isArray(node) ? [...node.entries()] : Object.entries(node);
  return members.flatMap(([key, child]) => listStringPaths(child, [...path, key]));
}

test('splicing bytes equals editing the parsed value and serializing it', async () => {
  const checkProperty = (root, indent, replacements) => {
    const serializeJson = (node) => ` ${JSON.stringify(node, null, indent)}\n`;
    const edits = listStringPaths(root).flatMap((path, index) =>
      typeof replacements[index] === 'string' ? { path, text: replacements[index] } : [],
    );
    const expected = JSON.parse(serializeJson(root));
    for (const { path, text } of edits)
      path.slice(0, -1).reduce((node, key) => node[key], expected)[path.at(-1)] = text;
    expect(spliceBytes(Buffer.from(serializeJson(root)), edits).toString()).toBe(serializeJson(expected));
    expect(spliceValue(root, edits)).toEqual(expected);
  };
  const roots = fc.array(value, { minLength: 1 });
  const replacements = fc.array(fc.option(text, { freq: 2 }), { minLength: 12 });
  await fc.assert(fc.property(roots, fc.constantFrom('', '\t', '\r\n '), replacements, checkProperty), {
    seed: 7,
    numRuns: 1000,
  });
});

test.each([
  ['the last of duplicate keys', '{"a":"1","a":"2"}', '{"a":"1","a":"new"}'],
  ['a key written with escapes', '{"\\u0061" : "1"}', '{"\\u0061" : "new"}'],
  [
    'a value next to numbers that parsing would round',
    '{"n":9007199254740993,"a":"1","m":1.10}',
    '{"n":9007199254740993,"a":"new","m":1.10}',
  ],
])('edits %s', (_name, json, expected) => {
  expect(spliceBytes(Buffer.from(json), [{ path: ['a'], text: 'new' }]).toString()).toBe(expected);
});

test('skips nesting of any depth', () => {
  const nestedArrays = '['.repeat(100_000) + ']'.repeat(100_000);
  const spliced = spliceBytes(Buffer.from(`[${nestedArrays},"old"]`), [{ path: [1], text: 'new' }]);
  expect(spliced.toString()).toBe(`[${nestedArrays},"new"]`);
});
