/** Per wire format: builds a response with `call`, or else `text`, as a JSON `body` and as stream `events`. */
export const RESPONSE_BUILDERS = {
  anthropic: buildAnthropicResponse,
  chat: buildChatResponse,
  responses: buildResponsesApiResponse,
  gemini: buildGeminiResponse,
};

const UNCACHED_USAGE = { cached: 0, uncached: 500 };

/** `call.before` lists content blocks that precede the call, such as those of a server tool. */
function buildAnthropicResponse({ model }, { id, text, call, inputTokens }) {
  const lastBlock = call
    ? { type: 'tool_use', id: call.id, name: call.name, input: call.input }
    : { type: 'text', text };
  const content = [...(call?.before ?? []), lastBlock];
  const promptUsage = inputTokens
    ? {
        input_tokens: 0,
        cache_read_input_tokens: inputTokens.cached,
        cache_creation_input_tokens: inputTokens.uncached,
      }
    : { input_tokens: 500 };
  const usage = { ...promptUsage, output_tokens: 20 };
  const stop_reason = call ? 'tool_use' : 'end_turn';
  const body = { id, type: 'message', role: 'assistant', model, content, stop_reason, usage };
  const events = [
    { type: 'message_start', message: { ...body, content: [], stop_reason: null } },
    ...content.flatMap(createBlockEvents),
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
  return { body, events };
}

function createBlockEvents(block, index) {
  const { input, text } = block;
  const [emptyFields, delta] = input
    ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(input) }]
    : text
      ? [{ text: '' }, { type: 'text_delta', text }]
      : [];
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...emptyFields } },
    ...(delta ? [{ type: 'content_block_delta', index, delta }] : []),
    { type: 'content_block_stop', index },
  ];
}

function buildChatResponse({ model }, { id, text, call }) {
  const functionCall = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const messageFields = call
    ? { tool_calls: [{ index: 0, id: call.id, type: 'function', function: functionCall }] }
    : { content: text };
  const message = { role: 'assistant', ...messageFields };
  const finish_reason = call ? 'tool_calls' : 'stop';
  const usage = { prompt_tokens: 500, completion_tokens: 20, total_tokens: 520 };
  const chunk = { id, model, created: 1, object: 'chat.completion.chunk' };
  return {
    body: { ...chunk, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
    events: [
      { ...chunk, choices: [{ index: 0, delta: message, finish_reason: null }] },
      { ...chunk, choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ],
    trailer: 'data: [DONE]\n\n',
  };
}

function buildResponsesApiResponse(
  { model, generate },
  { id, text, call, inputTokens: { cached, uncached } = UNCACHED_USAGE },
) {
  const item = { id: `item_${id}`, status: 'completed', ...createOutputItem(text, call) };
  const output = generate === false ? [] : [item];
  const usage = {
    input_tokens: cached + uncached,
    input_tokens_details: { cached_tokens: cached },
    output_tokens: 20,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: cached + uncached + 20,
  };
  const body = { id, object: 'response', created_at: 1, model, status: 'completed', output, usage };
  const location = { output_index: 0, item_id: item.id, content_index: 0 };
  const itemEvents = [
    { type: 'response.output_item.added', ...location, item: call ? item : { ...item, content: [] } },
    ...(call ? [] : [{ type: 'response.output_text.delta', ...location, delta: text }]),
    { type: 'response.output_item.done', ...location, item },
  ];
  const events = [
    { type: 'response.created', response: { ...body, status: 'in_progress', output: [] } },
    ...(output.length > 0 ? itemEvents : []),
    { type: 'response.completed', response: body },
  ];
  return { body, events: events.map((event, sequence_number) => ({ ...event, sequence_number })) };
}

function createOutputItem(text, call) {
  if (!call) return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text, annotations: [] }] };
  const { id: call_id, name, input } = call;
  if (typeof input === 'string') return { type: 'custom_tool_call', call_id, name, input };
  return { type: 'function_call', call_id, name, arguments: JSON.stringify(input) };
}

function buildGeminiResponse(_request, { text, call, inputTokens: { cached, uncached } = UNCACHED_USAGE }) {
  const part = call
    ? { functionCall: { id: call.id, name: call.name, args: call.input }, thoughtSignature: 'c2lnbmVk' }
    : { text };
  const body = {
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    usageMetadata: {
      promptTokenCount: cached + uncached,
      cachedContentTokenCount: cached,
      candidatesTokenCount: 20,
      totalTokenCount: cached + uncached + 20,
    },
  };
  return { body, events: [body] };
}
