import { EventStreamCodec } from '@smithy/eventstream-codec';
import { REQUEST_FORMATS, RETRIEVE_TOOL_NAME } from './conversations.ts';
import { formatSseEvents } from './provider.ts';

/** The text and usage of every mock response, in every format. */
export const MOCK_RESPONSE_TEXT = '支付失败了 💳 naïve';
export const MOCK_USAGE = { input: 10, cacheRead: 200, cacheWrite: 0, cacheWriteLong: 0, output: 7 };

const createCallId = (index) => `call_${index}`;
const listToolNames = (retrieve = true) => (retrieve ? ['Bash', RETRIEVE_TOOL_NAME] : ['Bash']);
const createSseStream = (events) => ({ type: 'text/event-stream', bytes: Buffer.from(formatSseEvents(events)) });

function createAmazonStream(events) {
  const codec = new EventStreamCodec(
    (bytes) => Buffer.from(bytes).toString(),
    (text) => Buffer.from(text),
  );
  const createStringHeader = (value) => ({ type: 'string', value });
  const messages = events.map(([name, payload]) =>
    codec.encode({
      headers: { ':message-type': createStringHeader('event'), ':event-type': createStringHeader(name) },
      body: Buffer.from(JSON.stringify(payload)),
    }),
  );
  return { type: 'application/vnd.amazon.eventstream', bytes: Buffer.concat(messages) };
}

const message = {
  id: 'msg_1',
  type: 'message',
  role: 'assistant',
  content: [{ type: 'text', text: MOCK_RESPONSE_TEXT }],
  stop_reason: 'end_turn',
  usage: { input_tokens: 10, cache_read_input_tokens: 200, output_tokens: 7 },
};
const messageEvents = [
  { type: 'message_start', message: { ...message, content: [], usage: { ...message.usage, output_tokens: 1 } } },
  { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
  { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: MOCK_RESPONSE_TEXT } },
  { type: 'content_block_stop', index: 0 },
  { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 7 } },
  { type: 'message_stop' },
];
const anthropic = {
  ...REQUEST_FORMATS.anthropic,
  model: 'claude-sonnet-4-6',
  jsonResponse: message,
  stream: createSseStream(messageEvents),
  opaque: [
    'messages',
    {
      role: 'assistant',
      content: [
        { type: 'thinking', thinking: 'Hmm', signature: 'c2ln' },
        { type: 'redacted_thinking', data: 'b3BhcXVl' },
        { type: 'web_fetch_tool_result', tool_use_id: 'srv_1', content: 'BULK' },
        { type: 'tool_use', id: 'program_1', name: 'Bash', input: {}, caller: { type: 'code_execution' } },
        { type: 'hologram', text: 'BULK' },
      ],
    },
    {
      role: 'user',
      content: [
        { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'iVBORw0K' } },
        { type: 'tool_result', tool_use_id: 'program_1', content: 'BULK' },
        { type: 'tool_result', tool_use_id: 'search_1', content: [{ type: 'tool_reference', tool_name: 'Bash' }] },
      ],
    },
  ],
  errorMessage: ({ error }) => error.message,
};
/** Vertex and Bedrock have the model in the path. */
const createRequestWithoutModel = (steps, options) => ({ ...anthropic.request(steps, options), model: undefined });

const chatUsage = { prompt_tokens: 210, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 200 } };
const chatMessage = { role: 'assistant', content: MOCK_RESPONSE_TEXT };
const chat = {
  ...REQUEST_FORMATS.chat,
  model: 'gpt-5.4',
  jsonResponse: { choices: [{ index: 0, message: chatMessage, finish_reason: 'stop' }], usage: chatUsage },
  stream: createSseStream([
    { id: 'chat_1', choices: [{ index: 0, delta: chatMessage, finish_reason: 'stop' }], usage: null },
    { id: 'chat_1', choices: [], usage: chatUsage },
  ]),
  opaque: ['messages', { role: 'assistant', content: 'BULK', reasoning_content: 'BULK' }, { role: 'hologram' }],
  errorMessage: ({ error }) => error.message,
};

const assistantMessage = {
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text: MOCK_RESPONSE_TEXT }],
};
/** Creates the events of a Responses stream. As on ChatGPT, the last event omits the output. */
export const createResponseEvents = (id, items = [assistantMessage]) => [
  { type: 'response.created', response: { id, object: 'response', output: [], usage: null } },
  ...items.map((item, output_index) => ({ type: 'response.output_item.done', output_index, item })),
  { type: 'response.completed', response: { ...response, id, output: [] } },
];
const response = {
  id: 'resp_1',
  object: 'response',
  output: [assistantMessage],
  usage: { input_tokens: 210, input_tokens_details: { cached_tokens: 200 }, output_tokens: 7 },
};
const responses = {
  ...REQUEST_FORMATS.responses,
  model: 'gpt-5.4',
  jsonResponse: response,
  stream: createSseStream(createResponseEvents('resp_1')),
  opaque: [
    'input',
    { type: 'reasoning', id: 'rs_1', encrypted_content: 'b3BhcXVl', summary: [] },
    { type: 'mcp_call', id: 'mcp_1', output: 'BULK' },
    { type: 'function_call_output', call_id: 'program_1', output: 'BULK', caller: { type: 'program' } },
    { type: 'hologram', output: 'BULK' },
  ],
  errorMessage: ({ error }) => error.message,
};

const candidate = {
  candidates: [{ content: { role: 'model', parts: [{ text: MOCK_RESPONSE_TEXT }] }, finishReason: 'STOP' }],
  usageMetadata: {
    promptTokenCount: 210,
    cachedContentTokenCount: 200,
    candidatesTokenCount: 4,
    thoughtsTokenCount: 3,
  },
};
const gemini = {
  path: '/v1beta/models/gemini-3-pro:streamGenerateContent?alt=sse',
  model: 'gemini-3-pro',
  request: (steps, { retrieve, question = 'Why did it fail?' } = {}) => ({
    tools: [{ functionDeclarations: listToolNames(retrieve).map((name) => ({ name })) }],
    contents: [
      { role: 'user', parts: [{ text: question }] },
      ...steps.flatMap(({ name, input, result }) => [
        { role: 'model', parts: [{ functionCall: { name, args: input }, thoughtSignature: 'c2ln' }] },
        { role: 'user', parts: [{ functionResponse: { name, response: { output: result } } }] },
      ]),
    ],
  }),
  results: ({ contents }) => contents.flatMap(({ parts }) => parts[0].functionResponse?.response.output ?? []),
  jsonResponse: candidate,
  stream: createSseStream([{ usageMetadata: { promptTokenCount: 210 } }, candidate]),
  opaque: [
    'contents',
    { role: 'model', parts: [{ text: 'BULK', thought: true }, { codeExecutionResult: { output: 'BULK' } }] },
    { role: 'user', parts: [{ inlineData: { mimeType: 'image/png', data: 'iVBORw0K' } }, { hologram: 'BULK' }] },
  ],
  errorMessage: ({ error }) => error.message,
};

const converseUsage = { inputTokens: 10, cacheReadInputTokens: 200, outputTokens: 7 };
const converse = {
  path: '/model/us.anthropic.claude-sonnet-4-6-v1%3A0/converse-stream',
  model: 'us.anthropic.claude-sonnet-4-6-v1:0',
  request: (steps, { retrieve, question = 'Why did it fail?' } = {}) => ({
    toolConfig: { tools: listToolNames(retrieve).map((name) => ({ toolSpec: { name, inputSchema: { json: {} } } })) },
    messages: [
      { role: 'user', content: [{ text: question }] },
      ...steps.flatMap(({ name, input, result }, index) => [
        { role: 'assistant', content: [{ toolUse: { toolUseId: createCallId(index), name, input } }] },
        { role: 'user', content: [{ toolResult: { toolUseId: createCallId(index), content: [{ text: result }] } }] },
      ]),
    ],
  }),
  results: ({ messages }) => messages.flatMap(({ content }) => content[0].toolResult?.content[0].text ?? []),
  jsonResponse: {
    output: { message: { role: 'assistant', content: [{ text: MOCK_RESPONSE_TEXT }] } },
    usage: converseUsage,
  },
  stream: createAmazonStream([
    ['messageStart', { role: 'assistant' }],
    ['contentBlockDelta', { contentBlockIndex: 0, delta: { text: MOCK_RESPONSE_TEXT } }],
    ['messageStop', { stopReason: 'end_turn' }],
    ['metadata', { usage: converseUsage }],
  ]),
  opaque: [
    'messages',
    { role: 'assistant', content: [{ reasoningContent: { reasoningText: { text: 'BULK', signature: 'c2ln' } } }] },
    { role: 'user', content: [{ cachePoint: { type: 'default' } }, { hologram: { text: 'BULK' } }] },
  ],
  errorMessage: ({ message }) => message,
};

const VERTEX_PUBLISHERS_PATH = '/v1/projects/shop/locations/us-east5/publishers';

/**
 * One case per wire format. It extends `REQUEST_FORMATS` with the requested `model`, a `jsonResponse`, a `stream`, and
 * `opaque`: a list field's name, then items for it that must never change. "BULK" in them is a placeholder for a long log.
 */
export const WIRE_CASES = {
  anthropic,
  chat,
  responses,
  gemini,
  converse,
  'gemini on Vertex': {
    ...gemini,
    path: `${VERTEX_PUBLISHERS_PATH}/google/models/gemini-3-pro:streamGenerateContent?alt=sse`,
  },
  'gemini through Code Assist': {
    ...gemini,
    path: '/v1internal:streamGenerateContent?alt=sse',
    request: (steps, options) => ({ model: 'gemini-3-pro', project: 'shop', request: gemini.request(steps, options) }),
    results: ({ request }) => gemini.results(request),
    jsonResponse: { response: candidate },
    stream: createSseStream([{ response: candidate }]),
  },
  'claude on Vertex': {
    ...anthropic,
    path: `${VERTEX_PUBLISHERS_PATH}/anthropic/models/claude-sonnet-4-6@20260217:streamRawPredict`,
    model: 'claude-sonnet-4-6@20260217',
    request: createRequestWithoutModel,
  },
  'claude on Bedrock': {
    ...anthropic,
    path: '/model/us.anthropic.claude-sonnet-4-6-v1%3A0/invoke-with-response-stream',
    model: converse.model,
    request: createRequestWithoutModel,
    stream: createAmazonStream(
      messageEvents.map((event) => ['chunk', { bytes: Buffer.from(JSON.stringify(event)).toString('base64') }]),
    ),
    errorMessage: converse.errorMessage,
  },
};

export const createStreamResponder = (format) => (_request, response) =>
  response.writeHead(200, { 'content-type': format.stream.type }).end(format.stream.bytes);
