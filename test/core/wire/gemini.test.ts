import { expect, test } from 'vitest';
import { geminiWireFormat } from '../../../src/core/wire/gemini.ts';

const createCallPart = (name, args, id) => ({ functionCall: { id, name, args } });
const createResponsePart = (name, response, id) => ({ functionResponse: { id, name, response } });

/** Returns each result's text with the arguments of its matching call. */
function matchResultsToInputs(calls, responses) {
  const { entries } = geminiWireFormat.parseRequest({
    contents: [{ role: 'model', parts: calls }, { parts: responses }],
  });
  const findCallInput = (callId) => entries.find(({ id }) => id === callId)?.input;
  return entries.filter(({ type }) => type === 'result').map(({ text, callId }) => [text, findCallInput(callId)]);
}

test.each([
  ['by id, in any order', ['a', 'b'], ['b', 'a'], [2, 1]],
  ['in order, without ids', [], [], [1, 2]],
  ['in order, if only the responses have ids', [], ['x', 'y'], [1, 2]],
])('matches parallel calls %s', (_name, callIds, responseIds, expected) => {
  const calls = [createCallPart('read', 1, callIds[0]), createCallPart('read', 2, callIds[1])];
  const responses = [
    createResponsePart('read', { output: 'first' }, responseIds[0]),
    createResponsePart('read', { error: 'second' }, responseIds[1]),
  ];
  expect(matchResultsToInputs(calls, responses)).toEqual([
    ['first', expected[0]],
    ['second', expected[1]],
  ]);
});

test("parses an MCP tool's text parts, and skips a structured response", () => {
  const responses = [
    createResponsePart('a', { content: [{ type: 'text', text: 'words' }] }),
    createResponsePart('b', { output: { rows: 3 } }),
  ];
  expect(matchResultsToInputs([createCallPart('a', 1), createCallPart('b', 2)], responses)).toEqual([['words', 1]]);
});

test('accepts snake case, and a single object in place of an array', () => {
  const { entries, tools } = geminiWireFormat.parseRequest({
    tools: { function_declarations: [{ name: 'read' }] },
    contents: { role: 'USER', parts: { function_response: { name: 'read', response: { output: 'words' } } } },
  });
  expect(tools).toMatchObject([{ name: 'read' }]);
  expect(entries.at(-1).path).toEqual(['contents', 'parts', 'function_response', 'response', 'output']);
});

test('uses the last usage of a stream that is a single array', () => {
  const chunks = [1, 5].map((count) => ({ usageMetadata: { promptTokenCount: 9, candidatesTokenCount: count } }));
  expect(geminiWireFormat.parseUsage([...chunks, {}], undefined)).toMatchObject({ input: 9, output: 5 });
});
