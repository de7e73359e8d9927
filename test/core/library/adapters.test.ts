import { createOpenAI } from '@ai-sdk/openai';
import Anthropic from '@anthropic-ai/sdk';
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import { GoogleGenAI } from '@google/genai';
import { ChatAnthropic } from '@langchain/anthropic';
import { generateText, jsonSchema, stepCountIs, streamText } from 'ai';
import { createAgent, tool } from 'langchain';
import OpenAI, { AzureOpenAI } from 'openai';
import { describe, expect, it } from 'vitest';
import { compressText, memoryStore } from '../../../src/core/index.ts';
import * as anthropic from '../../../src/core/library/adapters/anthropic.ts';
import * as gemini from '../../../src/core/library/adapters/gemini.ts';
import * as langchain from '../../../src/core/library/adapters/langchain.ts';
import * as openai from '../../../src/core/library/adapters/openai.ts';
import * as vercel from '../../../src/core/library/adapters/vercel-ai.ts';
import { createLogStep, findMarkerHash, generateServiceLog, REQUEST_FORMATS } from '../../support/conversations.ts';
import { startMockProvider } from '../../support/provider.ts';
import { expectRetrieval, OMITTED_LINE, QUESTION, readLogs, startMockModel } from './mock-model.ts';

const apiKey = 'fake-key';
const schema = { type: 'object', properties: {} };
const createInitialMessages = () => [{ role: 'user', content: QUESTION }];

/** Each runs a tool loop through its real framework, and returns the model's answer. */
const TOOL_LOOPS = {
  'OpenAI Chat'({ url, stream, hasRetrieveTool, store }) {
    const client = openai.withHeadroom(new OpenAI({ apiKey, baseURL: `${url}/v1` }), { store });
    const logs = { type: 'function', function: { name: 'logs', parameters: schema, function: readLogs } };
    const tools = hasRetrieveTool ? [logs, openai.retrieveTool({ store })] : [logs];
    return client.chat.completions
      .runTools({ model: 'gpt-5.4', messages: createInitialMessages(), tools, stream })
      .finalContent();
  },

  'OpenAI Responses continued by id': (setting) => TOOL_LOOPS['OpenAI Responses']({ ...setting, chained: true }),

  async 'OpenAI Responses'({ url, stream, hasRetrieveTool, store, chained }) {
    const { responses } = openai.withHeadroom(new OpenAI({ apiKey, baseURL: `${url}/v1` }), { store });
    const retrieve = openai.responsesRetrieveTool({ store });
    const request = {
      model: 'gpt-5.4',
      input: createInitialMessages(),
      tools: [{ type: 'function', name: 'logs' }, ...(hasRetrieveTool ? [retrieve] : [])],
    };
    for (;;) {
      const response = await (stream ? responses.stream(request).finalResponse() : responses.create(request));
      const [item] = response.output;
      if (item.type === 'message') return item.content[0].text;
      const output = item.name === 'logs' ? await readLogs() : await retrieve.run(item.arguments);
      const answer = { type: 'function_call_output', call_id: item.call_id, output };
      if (chained) Object.assign(request, { previous_response_id: response.id, input: [answer] });
      else request.input.push(item, answer);
    }
  },

  async Anthropic({ url, stream, hasRetrieveTool, store }) {
    const client = anthropic.withHeadroom(new Anthropic({ apiKey, baseURL: url }), { store });
    const logs = { name: 'logs', input_schema: schema, run: readLogs };
    const tools = hasRetrieveTool ? [logs, anthropic.retrieveTool({ store })] : [logs];
    const request = { model: 'claude-sonnet-4-6', max_tokens: 100, messages: createInitialMessages(), tools, stream };
    return (await client.beta.messages.toolRunner(request)).content[0].text;
  },

  async Google({ url, stream, hasRetrieveTool, store }) {
    const { models } = gemini.withHeadroom(new GoogleGenAI({ apiKey, httpOptions: { baseUrl: url } }), { store });
    const logs = {
      tool: async () => ({ functionDeclarations: [{ name: 'logs' }] }),
      callTool: async ([{ name }]) =>
        name === 'logs' ? [{ functionResponse: { name, response: { output: generateServiceLog() } } }] : [],
    };
    const tools = hasRetrieveTool ? [logs, gemini.retrieveTool({ store })] : [logs];
    const request = { model: 'gemini-2.5-pro', contents: QUESTION, config: { tools } };
    if (!stream) return (await models.generateContent(request)).text;
    let last;
    for await (const chunk of await models.generateContentStream(request)) last = chunk;
    return last.text;
  },

  async 'the AI SDK'({ url, stream, hasRetrieveTool, store }) {
    const result = await (stream ? streamText : generateText)({
      model: vercel.withHeadroom(createOpenAI({ apiKey, baseURL: `${url}/v1` }).chat('gpt-5.4'), { store }),
      tools: {
        logs: { inputSchema: jsonSchema(schema), execute: readLogs },
        ...(hasRetrieveTool && vercel.headroomTools({ store })),
      },
      stopWhen: stepCountIs(5),
      prompt: QUESTION,
    });
    return result.text;
  },

  async LangChain({ url, stream, hasRetrieveTool, store }) {
    const agent = createAgent({
      model: new ChatAnthropic({ apiKey, anthropicApiUrl: url, model: 'claude-sonnet-4-6', streaming: stream }),
      tools: [tool(readLogs, { name: 'logs', schema })],
      middleware: [langchain.headroomMiddleware({ store, level: hasRetrieveTool ? 'balanced' : 'lossless' })],
    });
    const { messages } = await agent.invoke({ messages: createInitialMessages() });
    expect(messages[2].content).toBe(generateServiceLog());
    return messages.at(-1).text;
  },
};

describe.each(Object.keys(TOOL_LOOPS))('through %s', (name) => {
  it.each([false, true])('the model retrieves omitted text (streaming: %s)', async (stream) => {
    const model = await startMockModel();
    expectRetrieval(
      model,
      await TOOL_LOOPS[name]({ url: model.url, stream, hasRetrieveTool: true, store: memoryStore() }),
    );
    expect(model.received.map(({ json, url }) => Boolean(json.stream) || url.includes('sse'))).toEqual([
      stream,
      stream,
      stream,
    ]);
  });

  it('no text is omitted without the retrieve tool', async () => {
    const model = await startMockModel();
    const answer = await TOOL_LOOPS[name]({
      url: model.url,
      stream: false,
      hasRetrieveTool: false,
      store: memoryStore(),
    });
    expect(model.received).toHaveLength(2);
    expect(answer).toContain('/orders/123');
    expect(answer).not.toContain('not shown');
  });
});

describe('a wrapped client', () => {
  const request = REQUEST_FORMATS.chat.request([createLogStep(1)]);
  const isCompressed = ({ raw }) => findMarkerHash(raw.toString()) !== undefined;

  it('keeps its helpers, stays wrapped after withOptions, and does not modify the input client', async () => {
    const { url, received } = await startMockProvider();
    const plain = new OpenAI({ apiKey, baseURL: `${url}/v1` });
    const wrapped = openai.withHeadroom(plain).withOptions({ maxRetries: 0 });
    expect((await wrapped.chat.completions.create(request).withResponse()).response.status).toBe(200);
    await plain.chat.completions.create(request);
    await wrapped.moderations.create({ input: ['Hello'] });
    expect(received.map(isCompressed)).toEqual([true, false, false]);
  });

  it('can be an Azure or Vertex client', async () => {
    const { url, received } = await startMockProvider();
    const azure = new AzureOpenAI({ apiKey, endpoint: url, apiVersion: '2026-10-01', deployment: 'ours' });
    await openai.withHeadroom(azure).chat.completions.create(request);
    const authClient = { projectId: 'p', getRequestHeaders: async () => new Headers() };
    const vertex = new AnthropicVertex({ baseURL: url, region: 'global', projectId: 'p', authClient });
    await anthropic
      .withHeadroom(vertex)
      .messages.create({ ...REQUEST_FORMATS.anthropic.request([createLogStep(1)]), max_tokens: 9 });
    expect(received.map(isCompressed)).toEqual([true, true]);
    expect(received[0].url).toBe('/openai/deployments/ours/chat/completions?api-version=2026-10-01');
  });
});

it.each([
  ['null for what it does not use', (hash) => ({ hash, query: '/orders/123', lines: null }), OMITTED_LINE],
  ['no hash', () => '{"query": "orders"', 'hash'],
  ['an unknown hash', () => ({ hash: '0123456789abcd' }), 'Run the tool again'],
  ['the hash alone', (hash) => ({ hash }), 'page=2'],
])('the retrieve tool handles a call with %s', async (_, createInput, answer) => {
  const { hash } = await compressText(generateServiceLog());
  expect(await anthropic.retrieveTool().run(createInput(hash))).toContain(answer);
});

it('the document compressor omits text only if retrievable is set', async () => {
  const documents = [{ id: 'a', pageContent: generateServiceLog(), metadata: { source: 'shop' } }];
  const compressDocuments = (options) =>
    new langchain.HeadroomDocumentCompressor(options).compressDocuments(documents, QUESTION);
  expect((await compressDocuments())[0].pageContent).not.toContain('not shown');
  const [{ id, pageContent, metadata }] = await compressDocuments({ retrievable: true });
  expect({ id, metadata }).toEqual({
    id: 'a',
    metadata: { source: 'shop', headroomHash: findMarkerHash(pageContent) },
  });
  expect(await langchain.retrieveTool().invoke({ hash: metadata.headroomHash, query: '/orders/123' })).toContain(
    OMITTED_LINE,
  );
});
