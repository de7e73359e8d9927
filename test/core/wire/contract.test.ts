import { setImmediate as tick } from 'node:timers/promises';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findWireFormat, WIRE_FORMATS } from '../../../src/core/wire/index.ts';
import { MAX_BODY_BYTES } from '../../../src/main/service/proxy/request-body.ts';
import {
  createLogStep,
  findMarkerHash,
  generateServiceLog,
  sendConversation,
  sendSteps,
} from '../../support/conversations.ts';
import { createJsonResponder, sendRawRequest, waitForExchange } from '../../support/proxy.ts';
import { startProxy } from '../../support/service.ts';
import { MOCK_USAGE, WIRE_CASES } from '../../support/wire-cases.ts';

const findCaseWireFormat = ({ path }) => findWireFormat(path.split('?')[0]);

test('every registered wire format has a test case', () => {
  expect(new Set(Object.values(WIRE_CASES).map(findCaseWireFormat))).toEqual(new Set(WIRE_FORMATS));
});

/** Returns a copy of `value` with `replacement` at the depth-first index `nodeIndex`. */
function replaceNode(value, nodeIndex, replacement) {
  let visitedCount = 0;
  return JSON.parse(JSON.stringify(value, (_key, node) => (visitedCount++ === nodeIndex ? replacement : node)));
}

describe.each(Object.entries(WIRE_CASES))('%s', (_name, format) => {
  const step = createLogStep(1);

  test('parses the tools, and each result with its call', () => {
    const { entries, tools } = findCaseWireFormat(format).parseRequest(format.request([step, createLogStep(2)]));
    const [calls, results] = ['call', 'result'].map((kind) => entries.filter(({ type }) => type === kind));
    expect(results.map(({ text }) => text)).toEqual([generateServiceLog(1), generateServiceLog(2)]);
    expect(results.map(({ callId }) => callId)).toEqual(calls.map(({ id }) => id));
    expect(new Set(calls.map(({ id }) => id)).size).toBe(2);
    expect(entries).toContainEqual({ type: 'user', text: 'Why did it fail?' });
    expect(tools.map(({ name }) => name)).toContain('Bash');
  });

  test('parses a mutated body without throwing, and every result path points to its text', async () => {
    const request = format.request([{ ...step, result: 'done' }]);
    const checkProperty = (nodeIndex, replacement) => {
      const body = replaceNode(request, nodeIndex, replacement);
      findCaseWireFormat(format).parseUsage(replaceNode(format.jsonResponse, nodeIndex, replacement), undefined);
      const results = (findCaseWireFormat(format).parseRequest(body)?.entries ?? []).filter(
        ({ type }) => type === 'result',
      );
      return results.every(({ path, text }) => path.reduce((node, key) => node[key], body) === text);
    };
    await fc.assert(fc.property(fc.nat(45), fc.jsonValue({ maxDepth: 2 }), checkProperty), { seed: 7, numRuns: 400 });
  });

  test("changes only the result's bytes", async () => {
    const proxy = await startProxy();
    const request = format.request([step]);
    const [listField, ...items] = format.opaque;
    (request.request ?? request)[listField].splice(1, 0, ...items);
    const sent = JSON.stringify(request, null, 1)
      .replaceAll('"BULK"', JSON.stringify(generateServiceLog(9)))
      .replace('{', '{"2":9007199254740993,"1":1.10,\r\n"note":"\\u00e9\\/",');
    const received = (await proxy.forwardRequest(format.path, sent)).raw.toString();
    const [before, after] = sent.split(JSON.stringify(step.result));
    expect([received.slice(0, before.length), received.slice(-after.length)]).toEqual([before, after]);
    const compressedText = JSON.parse(received.slice(before.length, -after.length));
    expect(compressedText).toContain('ERROR payment 1 failed');
    expect(compressedText.length).toBeLessThan(step.result.length / 2);
  });

  test('replays a compressed result unchanged in later requests, and stores its original', async () => {
    const proxy = await startProxy();
    const [first] = await sendSteps(proxy, [step], { format });
    proxy.settings.set('level', 'lossless');
    expect((await sendConversation(proxy, [step, createLogStep(2)], { format }))[0]).toBe(first);
    const original = await (await proxy.post('/v1/retrieve', { hash: findMarkerHash(first) })).json();
    expect(original.original_content).toBe(step.result);
  });

  test('omits no text without a retrieve tool', async () => {
    const [result] = await sendSteps(await startProxy(), [step], { format, retrieve: false });
    expect(findMarkerHash(result)).toBeUndefined();
  });

  test('reports the model and usage of a non-streaming response', async () => {
    const proxy = await startProxy({ respond: createJsonResponder(format.jsonResponse) });
    const exchange = waitForExchange(proxy);
    expect(await (await proxy.post(format.path, format.request([]))).json()).toEqual(format.jsonResponse);
    expect(await exchange).toMatchObject({ status: 200, usage: MOCK_USAGE, conversation: { model: format.model } });
  });

  test('forwards a stream that is split at every byte, and reports its usage', async () => {
    const proxy = await startProxy({
      async respond(_request, response) {
        response.writeHead(200, { 'content-type': format.stream.type });
        for (const byte of format.stream.bytes) await tick(response.write(Buffer.of(byte)));
        response.end();
      },
    });
    const exchange = waitForExchange(proxy);
    const response = await proxy.post(format.path, format.request([]));
    expect(response.headers.get('content-type')).toBe(format.stream.type);
    expect(Buffer.from(await response.arrayBuffer())).toEqual(format.stream.bytes);
    expect((await exchange).usage).toEqual(MOCK_USAGE);
  });

  test('forwards a body of another shape unchanged', async () => {
    const proxy = await startProxy();
    for (const body of ['{"prompt": 1.0}', '[]', '{"messages": [', '', Buffer.from([0x22, 0xff, 0x22])]) {
      expect((await proxy.forwardRequest(format.path, body)).raw).toEqual(Buffer.from(body));
    }
    expect(proxy.logLines).toEqual([]);
  });

  test("rejects an oversized request in the provider's error format", async () => {
    const proxy = await startProxy();
    const headers = { 'content-length': MAX_BODY_BYTES + 1 };
    const { status, bytes } = await sendRawRequest(proxy.url + format.path, { headers }, '{');
    expect(status).toBe(413);
    expect(format.errorMessage(JSON.parse(bytes))).toMatch(/limit of 100 MB/);
    expect(proxy.provider.received).toEqual([]);
  });
});
