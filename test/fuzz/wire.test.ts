import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { tryParseJson } from '../../src/core/util/json.ts';
import { spliceBytes, spliceValue } from '../../src/core/wire/body/splice.ts';
import { createResponseEventParser } from '../../src/main/service/proxy/usage-sink.ts';
import { createLogStep } from '../support/conversations.ts';
import { startProxy } from '../support/service.ts';
import { WIRE_CASES } from '../support/wire-cases.ts';
import { createFuzzOptions, createMutatedArbitrary, jsonArbitrary, noiseArbitrary } from './support.ts';

function parseEvents(type, bytes, splitOffsets = []) {
  const events = [];
  const parser = createResponseEventParser({ 'content-type': type }, (json) => events.push(json));
  const boundaries = [0, ...splitOffsets.map((offset) => offset % bytes.length).sort((a, b) => a - b), bytes.length];
  for (const [index, end] of boundaries.slice(1).entries()) parser.write(bytes.subarray(boundaries[index], end));
  return events;
}

/** Returns a copy of `node` with one value replaced. Each step selects a key by index. */
function replaceNestedValue(node, [step, ...steps], value) {
  const keys = typeof node === 'object' && node !== null ? Object.keys(node) : [];
  if (step === undefined || keys.length === 0) return value;
  const key = keys[step % keys.length];
  return Object.assign(Array.isArray(node) ? [...node] : { ...node }, {
    [key]: replaceNestedValue(node[key], steps, value),
  });
}

const createMalformedBodyArbitrary = (body) =>
  fc
    .tuple(fc.array(fc.nat(99), { maxLength: 7, size: 'max' }), jsonArbitrary)
    .map((change) => JSON.stringify(replaceNestedValue(body, ...change)));

describe.each(Object.entries(WIRE_CASES))('%s', (_name, format) => {
  it('emits the same events for any chunk boundaries, also in a corrupted stream', async () => {
    const { type, bytes } = format.stream;
    const checkProperty = (changes, splitOffsets) => {
      const stream = Buffer.from(bytes);
      for (const [offset, byte] of changes) stream[offset % stream.length] = byte;
      expect(parseEvents(type, stream, splitOffsets)).toEqual(parseEvents(type, stream));
    };
    expect(parseEvents(type, bytes)).not.toEqual([]);
    const changes = fc.array(fc.tuple(fc.nat(9999), fc.nat(255)), { maxLength: 3 });
    await fc.assert(
      fc.property(changes, fc.array(fc.nat(9999), { maxLength: 30, size: 'max' }), checkProperty),
      createFuzzOptions(200),
    );
  });

  it('forwards requests and responses of any JSON shape without an internal error', async () => {
    let responseBody;
    const proxy = await startProxy({
      respond: (_request, response) =>
        response.writeHead(200, { 'content-type': 'application/json' }).end(responseBody),
    });
    const checkProperty = async (request, expectedBody) => {
      responseBody = expectedBody;
      expect(await (await proxy.post(format.path, request)).text()).toBe(expectedBody);
    };
    await fc.assert(
      fc.property(
        createMalformedBodyArbitrary(format.request([createLogStep(1)])),
        createMalformedBodyArbitrary(format.jsonResponse),
        checkProperty,
      ),
      createFuzzOptions(40),
    );
    await proxy.close();
    expect(proxy.logLines).toEqual([]);
  });
});

it('splices a result into any body that still parses', async () => {
  const bodies = createMutatedArbitrary(
    jsonArbitrary.map((value) => JSON.stringify({ before: value, list: [value, 'old'], after: value }, null, 1)),
  );
  const checkProperty = (json, text) => {
    const body = tryParseJson(json);
    fc.pre(typeof body?.list?.[1] === 'string');
    const edits = [{ path: ['list', 1], text }];
    expect(JSON.stringify(JSON.parse(spliceBytes(Buffer.from(json), edits)))).toBe(
      JSON.stringify(spliceValue(body, edits)),
    );
  };
  await fc.assert(fc.property(bodies, noiseArbitrary, checkProperty), createFuzzOptions(500));
});
