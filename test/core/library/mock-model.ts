import { randomUUID } from 'node:crypto';
import { expect } from 'vitest';
import { findWireFormat } from '../../../src/core/wire/index.ts';
import { findMarkerHash, generateServiceLog } from '../../support/conversations.ts';
import { formatSseEvents, startMockProvider } from '../../support/provider.ts';

export const QUESTION = 'Why did the payment fail?';
/** A log line that compression omits, so the model sees it only through a retrieval. */
export const OMITTED_LINE = 'GET /orders/123 200';
export const readLogs = async () => generateServiceLog();

/** Calls the log tool, retrieves from the result if it has a marker, then responds with the last result. */
function chooseNextTurn(results) {
  const id = `call_${results.length}`;
  if (results.length === 0) return { call: { id, name: 'logs', input: {} } };
  const hash = results.length === 1 && findMarkerHash(results[0]);
  return hash
    ? { call: { id, name: 'headroom_retrieve', input: { hash, query: '/orders/123' } } }
    : { text: results.at(-1) };
}

/** For each format, builds a turn as a response body and as stream events. */
const RESPONSE_BUILDERS = {
  anthropic({ call, text }) {
    const block = call ? { type: 'tool_use', ...call } : { type: 'text', text };
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: randomUUID(), type: 'message', role: 'assistant', model: 'claude', content: [], usage };
    const stop_reason = call ? 'tool_use' : 'end_turn';
    const delta = call
      ? { type: 'input_json_delta', partial_json: JSON.stringify(call.input) }
      : { type: 'text_delta', text };
    const events = [
      { type: 'message_start', message },
      { type: 'content_block_start', index: 0, content_block: { ...block, ...(call ? { input: {} } : { text: '' }) } },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ];
    return [{ ...message, content: [block], stop_reason }, events];
  },
  chat({ call, text = null }) {
    const tool_calls = call && [
      { index: 0, id: call.id, type: 'function', function: { name: call.name, arguments: JSON.stringify(call.input) } },
    ];
    const message = { role: 'assistant', content: text, tool_calls };
    const finish_reason = call ? 'tool_calls' : 'stop';
    const reply = (object, choice) => ({
      id: `chat_${call?.id}`,
      object,
      created: 1,
      model: 'gpt',
      choices: [{ index: 0, ...choice }],
    });
    const chunks = [{ delta: message }, { delta: {}, finish_reason }].map((choice) =>
      reply('chat.completion.chunk', choice),
    );
    return [reply('chat.completion', { message, finish_reason }), chunks];
  },
  responses({ call, text }) {
    const item = call
      ? { type: 'function_call', call_id: call.id, name: call.name, arguments: JSON.stringify(call.input) }
      : {
          type: 'message',
          id: `msg_${randomUUID()}`,
          role: 'assistant',
          content: [{ type: 'output_text', text, annotations: [] }],
        };
    const response = { id: randomUUID(), object: 'response', status: 'completed', output: [item] };
    const events = [
      { type: 'response.created', response: { ...response, output: [] } },
      { type: 'response.completed', response },
    ];
    return [response, events];
  },
  gemini({ call, text }) {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text };
    const reply = { candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] };
    return [reply, [reply]];
  },
};

/** Starts a mock model that supports all four wire formats, and conversations continued by id. */
export async function startMockModel() {
  const resultsRead = [];
  const provider = await startMockProvider(({ url, json }, response) => {
    const wire = findWireFormat(url.split('?')[0]);
    const storedResults = wire.chaining?.getPreviousResponseId(json) ? resultsRead.at(-1) : [];
    const results = [
      ...storedResults,
      ...wire.parseRequest(json).entries.flatMap(({ type, text }) => (type === 'result' ? text : [])),
    ];
    resultsRead.push(results);
    const [body, events] = RESPONSE_BUILDERS[wire.name](chooseNextTurn(results));
    const isStream = json.stream || url.includes('alt=sse');
    response.writeHead(200, { 'content-type': isStream ? 'text/event-stream' : 'application/json' });
    response.end(isStream ? formatSseEvents(events) : JSON.stringify(body));
  });
  return { ...provider, resultsRead };
}

/** Asserts that the model received the same compressed log on both turns, and then a retrieved line. */
export function expectRetrieval(model, answer) {
  const [, [compressed], [replayed, retrieved], ...remaining] = model.resultsRead;
  expect(compressed.length).toBeLessThan(generateServiceLog().length / 5);
  expect(compressed).toContain('card processor refused');
  expect(compressed).not.toContain(OMITTED_LINE);
  expect([replayed, remaining]).toEqual([compressed, []]);
  expect(retrieved).toContain(OMITTED_LINE);
  expect(answer).toContain(OMITTED_LINE);
}
