import Anthropic from '@anthropic-ai/sdk';
import OpenAI from 'openai';
import { expect } from 'vitest';
import { formatSseEvents } from '../../support/provider.ts';

const splitInHalf = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

/**
 * Both ends of an agent loop in each format. `createResponse` builds the provider's JSON and stream for `{id, text, calls}`.
 * `sendRequest` uses the real SDK, and returns the response's text and calls, and the `items` to append to the history.
 */
export const AGENT_LOOPS = {
  anthropic: {
    listField: 'messages',
    createResult: (id, content) => ({ role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] }),
    createResponse({ id, text, calls }) {
      const thinking = { type: 'thinking', thinking: 'Hmm', signature: id };
      const content = [thinking, { type: 'text', text }, ...calls.map((call) => ({ type: 'tool_use', ...call }))];
      const [stop_reason, usage] = [calls.length > 0 ? 'tool_use' : 'end_turn', { input_tokens: 5, output_tokens: 1 }];
      const jsonResponse = { id, type: 'message', role: 'assistant', content, stop_reason, usage };
      const deltaFactories = {
        thinking: () => [
          { thinking: '', signature: '' },
          { type: 'thinking_delta', thinking: 'Hmm' },
          { type: 'signature_delta', signature: id },
        ],
        text: () => [{ text: '' }, ...splitInHalf(text).map((text) => ({ type: 'text_delta', text }))],
        tool_use: ({ input }) => [
          { input: {} },
          ...splitInHalf(JSON.stringify(input)).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
        ],
      };
      const blocks = content.flatMap((block, index) => {
        const [empty, ...deltas] = deltaFactories[block.type](block);
        return [
          { type: 'content_block_start', index, content_block: { ...block, ...empty } },
          ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
          { type: 'content_block_stop', index },
        ];
      });
      const terminalEvents = [{ type: 'message_delta', delta: { stop_reason }, usage }, { type: 'message_stop' }];
      return {
        jsonResponse,
        stream: formatSseEvents([
          { type: 'message_start', message: { ...jsonResponse, content: [] } },
          ...blocks,
          ...terminalEvents,
        ]),
      };
    },
    async sendRequest(baseURL, messages, stream) {
      const { messages: api } = new Anthropic({ baseURL, apiKey: 'made-up', authToken: null, maxRetries: 0 });
      const request = { model: 'claude', max_tokens: 99, tools: [{ name: 'Bash', input_schema: {} }], messages };
      const { content, stop_reason } = await (stream ? api.stream(request).finalMessage() : api.create(request));
      return {
        text: content.map(({ text = '' }) => text).join(''),
        calls: content.filter(({ type }) => type === 'tool_use').map(({ id }) => id),
        isToolUse: stop_reason === 'tool_use',
        items: [{ role: 'assistant', content }],
      };
    },
  },
  chat: {
    listField: 'messages',
    createResult: (id, content) => ({ role: 'tool', tool_call_id: id, content }),
    createResponse({ id, text, calls }) {
      const toolCalls = calls.map(({ id, name, input }) => ({
        id,
        type: 'function',
        function: { name, arguments: JSON.stringify(input) },
      }));
      const message = { role: 'assistant', content: text, tool_calls: toolCalls.length > 0 ? toolCalls : undefined };
      const finish_reason = toolCalls.length > 0 ? 'tool_calls' : 'stop';
      const deltas = [
        ...splitInHalf(text).map((content) => ({ role: 'assistant', content })),
        ...toolCalls.flatMap((call, index) => {
          const [head, tail] = splitInHalf(call.function.arguments);
          const firstDelta = { ...call, index, function: { ...call.function, arguments: head } };
          return [{ tool_calls: [firstDelta] }, { tool_calls: [{ index, function: { arguments: tail } }] }];
        }),
      ];
      const chunks = deltas.map((delta, deltaIndex) => ({
        id,
        choices: [{ index: 0, delta, finish_reason: deltaIndex === deltas.length - 1 ? finish_reason : null }],
      }));
      const usage = { prompt_tokens: 5, completion_tokens: 1 };
      return {
        jsonResponse: { id, choices: [{ index: 0, message, finish_reason }], usage },
        stream: `${formatSseEvents([...chunks, { id, choices: [], usage }])}data: [DONE]\n\n`,
      };
    },
    async sendRequest(url, messages, stream) {
      const api = createOpenAiClient(url).chat.completions;
      const request = { model: 'gpt', tools: [{ type: 'function', function: { name: 'Bash' } }], messages };
      const { choices } = await (stream ? api.stream(request).finalChatCompletion() : api.create(request));
      const [{ message, finish_reason }] = choices;
      const calls = (message.tool_calls ?? []).map(({ id }) => id);
      return { text: message.content, calls, isToolUse: finish_reason === 'tool_calls', items: [message] };
    },
  },
  responses: {
    listField: 'input',
    createResult: (call_id, output) => ({ type: 'function_call_output', call_id, output }),
    createResponse({ id, text, calls }) {
      const output = [
        { type: 'reasoning', id: `rs_${id}`, encrypted_content: id, summary: [] },
        { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] },
        ...calls.map(({ id, name, input }) => ({
          type: 'function_call',
          call_id: id,
          name,
          arguments: JSON.stringify(input),
        })),
      ];
      const jsonResponse = { id, object: 'response', output, usage: { input_tokens: 5, output_tokens: 1 } };
      const items = output.flatMap((item, output_index) =>
        ['added', 'done'].map((step) => ({ type: `response.output_item.${step}`, output_index, item })),
      );
      const created = { type: 'response.created', response: { ...jsonResponse, output: [], usage: null } };
      return {
        jsonResponse,
        stream: formatSseEvents([created, ...items, { type: 'response.completed', response: jsonResponse }]),
      };
    },
    async sendRequest(url, input, stream, previous_response_id) {
      const api = createOpenAiClient(url).responses;
      const request = { model: 'gpt', tools: [{ type: 'function', name: 'Bash' }], input, previous_response_id };
      const { id, output } = await (stream ? readResponseStream(api, request) : api.create(request));
      const calls = output.flatMap(({ call_id }) => call_id ?? []);
      const text = output.flatMap(({ content = [] }) => content.map(({ text }) => text)).join('');
      return { id, text, calls, isToolUse: calls.length > 0, items: output };
    },
  },
};

/** Reads the raw events, to check their order and indexes. */
async function readResponseStream(api, request) {
  const events = await Array.fromAsync(await api.create({ ...request, stream: true }));
  const { response } = events.at(-1);
  const itemEvents = response.output.flatMap((item, output_index) =>
    ['added', 'done'].map((step) => ({ type: `response.output_item.${step}`, output_index, item })),
  );
  expect(events).toMatchObject([{ type: 'response.created' }, ...itemEvents, { type: 'response.completed' }]);
  return response;
}

export const createOpenAiClient = (url) => new OpenAI({ baseURL: `${url}/v1`, apiKey: 'made-up', maxRetries: 0 });

/** A mock provider whose Nth response is "Reply N. " with the calls in `script[N]`. A function there responds itself. */
export function createScriptedResponder(loop, script) {
  let requestCount = 0;
  return (request, response) => {
    const turn = requestCount++;
    if (typeof script[turn] === 'function') return script[turn](request, response);
    const calls = (script[turn] ?? []).map((call, index) => ({ id: `call_${turn}_${index}`, ...call }));
    const { jsonResponse, stream } = loop.createResponse({ id: `reply_${turn}`, text: `Reply ${turn}. `, calls });
    response.setHeader('content-type', request.json.stream ? 'text/event-stream' : 'application/json');
    response.end(request.json.stream ? stream : JSON.stringify(jsonResponse));
  };
}
