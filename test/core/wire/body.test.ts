import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { NO_YIELD } from '../../../src/core/util/async.ts';
import { toObject, tryParseJson } from '../../../src/core/util/json.ts';
import { RequestBodyCache } from '../../../src/core/wire/body/cache.ts';
import { spliceBody } from '../../../src/core/wire/body/parsed-body.ts';
import { spliceBytes } from '../../../src/core/wire/body/splice.ts';
import { createFuzzOptions, createMutatedArbitrary, jsonArbitrary } from '../../fuzz/support.ts';

const serializeJson = (value, indent) => Buffer.from(JSON.stringify(value, null, indent));
const createMessage = (messageNumber) => ({ role: 'user', content: `message ${messageNumber} `.repeat(20) });

it('parses any bytes as JSON.parse does, regardless of the cached bodies', async () => {
  const bodyCache = new RequestBodyCache(NO_YIELD);
  const validJson = jsonArbitrary.map((value) =>
    JSON.stringify({ a: value, list: [value, 1], wrap: { list: [value] } }, null, 1),
  );
  const checkProperty = async (text) => {
    const json = Buffer.from(text);
    expect((await bodyCache.parse(json)).fields).toEqual(toObject(tryParseJson(json.toString())));
  };
  await fc.assert(
    fc.asyncProperty(fc.oneof(validJson, createMutatedArbitrary(validJson)), checkProperty),
    createFuzzOptions(2000),
  );
});

it.each([
  '{"a":[1,]}',
  '{"a":[1 2]}',
  '{"a":[{}{}]}',
  '{"a":[1}}',
  '{"a" 1}',
  '{a:1}',
  '{"a":1}x',
  '{"a":\u00001}',
  '{"a":"open',
  '{"a":1',
  '',
])('returns no fields for the invalid JSON %j', async (text) => {
  expect((await new RequestBodyCache(NO_YIELD).parse(Buffer.from(text))).fields).toEqual({});
});

it('keeps __proto__ as an own field, and uses the last of duplicate keys', async () => {
  const body = await new RequestBodyCache(NO_YIELD).parse(Buffer.from('{"__proto__":{"x":1},"a":["old"],"a":["old"]}'));
  expect(Object.keys(body.fields)).toEqual(['__proto__', 'a']);
  expect(body.fields.x).toBeUndefined();
  const spliced = await spliceBody(body, [{ path: ['a', 0], text: 'new' }], NO_YIELD);
  expect(spliced.toString()).toBe('{"__proto__":{"x":1},"a":["old"],"a":["new"]}');
});

it('parses only new or changed messages, even between requests of other conversations', async () => {
  const bodyCache = new RequestBodyCache(NO_YIELD);
  const parseBody = async (...numbers) =>
    (await bodyCache.parse(serializeJson({ messages: numbers.map(createMessage) }))).fields.messages;
  const first = await parseBody(1, 2, 3);
  for (let turnCount = 1; turnCount < 20; turnCount++)
    await parseBody(...Array.from({ length: turnCount }, (_, turn) => 100 + turn));
  const next = await parseBody(1, 9, 3, 4);
  expect(next).toEqual([1, 9, 3, 4].map(createMessage));
  expect(next.map((item) => first.includes(item))).toEqual([true, false, true, false]);
});

it('does not reuse a cached number that is a prefix of the new one', async () => {
  const bodyCache = new RequestBodyCache(NO_YIELD);
  await bodyCache.parse(serializeJson({ list: [1] }));
  expect((await bodyCache.parse(serializeJson({ list: [12] }))).fields).toEqual({ list: [12] });
});

it('parses and splices a list that shares runs of elements with earlier bodies', async () => {
  const bodyCache = new RequestBodyCache(NO_YIELD);
  const lists = fc.array(fc.constantFrom(1, 12, null, 'a', { b: 1 }), { maxLength: 6 });
  const checkProperty = async (system, head, tail, indent) => {
    const fields = { system, list: [...head, 'old', 'old', 1, ...tail] };
    const json = serializeJson(fields, indent);
    const body = await bodyCache.parse(json);
    const edits = [{ path: ['list', head.length + 1], text: 'new' }];
    expect(body.fields).toEqual(fields);
    expect(await spliceBody(body, edits, NO_YIELD)).toEqual(spliceBytes(json, edits));
  };
  const heads = fc.oneof(fc.constant([]), lists);
  await fc.assert(
    fc.asyncProperty(fc.constantFrom('', 'x'), heads, lists, fc.constantFrom(0, 1), checkProperty),
    createFuzzOptions(500),
  );
});

it('splices as spliceBytes does when edits and offsets change between requests', async () => {
  const bodyCache = new RequestBodyCache(NO_YIELD);
  const paths = [['system'], ['list', 0, 'a'], ['list', 0, 'b'], ['list', 1], ['wrap', 'contents', 'parts', 0, 'text']];
  const checkProperty = async (system, indent, texts) => {
    const wrap = { contents: { parts: [{ text: 'old' }] } };
    const json = serializeJson({ system, list: [{ a: 'old', b: 'old' }, 'old'], wrap }, indent);
    const edits = paths.flatMap((path, index) => (texts[index] ? { path, text: texts[index] } : []));
    expect(await spliceBody(await bodyCache.parse(json), edits, NO_YIELD)).toEqual(spliceBytes(json, edits));
  };
  const texts = fc.array(fc.constantFrom('', 'x', '"漢"'), { minLength: paths.length });
  await fc.assert(fc.asyncProperty(fc.string(), fc.constantFrom(0, 1), texts, checkProperty), createFuzzOptions(500));
});

it('returns no fields for a body with more than 100,000 members', async () => {
  const parseBody = async (length) =>
    (await new RequestBodyCache(NO_YIELD).parse(serializeJson({ list: Array(length).fill(0) }))).fields;
  expect((await parseBody(99_999)).list).toHaveLength(99_999);
  expect(await parseBody(100_000)).toEqual({});
});

it('parses concurrent requests that each replace the cached body which the others compare with', async () => {
  const bodyCache = new RequestBodyCache(async () => {});
  const history = Array.from({ length: 30 }, (_, index) => createMessage(index));
  const tails = fc.array(fc.array(fc.constantFrom('a', 'b'), { maxLength: 4 }), { minLength: 2, maxLength: 6 });
  const checkProperty = async (tailList) => {
    const requests = tailList.map((tail) => ({ messages: [...history, ...tail.map(createMessage)] }));
    const bodies = await Promise.all(requests.map((fields) => bodyCache.parse(serializeJson(fields))));
    expect(bodies.map(({ fields }) => fields)).toEqual(requests);
    expect(bodies.map(({ json }) => JSON.parse(json))).toEqual(requests);
  };
  await fc.assert(fc.asyncProperty(tails, checkProperty), createFuzzOptions(200));
});
