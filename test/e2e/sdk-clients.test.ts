import Anthropic from '@anthropic-ai/sdk';
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import {
  BedrockRuntimeClient,
  ConverseStreamCommand,
  InvokeModelWithResponseStreamCommand,
} from '@aws-sdk/client-bedrock-runtime';
import { GoogleGenAI } from '@google/genai';
import OpenAI, { AzureOpenAI } from 'openai';
import { expect, onTestFinished, test } from 'vitest';
import { readOrCreateToken } from '../../src/main/platform/data-paths.ts';
import { createLogStep, findMarkerHash } from '../support/conversations.ts';
import { startProxy } from '../support/service.ts';
import { createStreamResponder, MOCK_RESPONSE_TEXT, MOCK_USAGE, WIRE_CASES } from '../support/wire-cases.ts';

const apiKey = 'fake-key';
const getClaudeText = ({ delta }) => delta?.text;
const getCompletionText = ({ choices }) => choices[0]?.delta.content;
const streamGeminiContent = (options, { contents, tools }, model) =>
  new GoogleGenAI({ apiKey, ...options }).models.generateContentStream({ model, contents, config: { tools } });

function createBedrockClient(
  endpoint,
  credentialOptions = { token: { token: 'ABSKmadeup' }, authSchemePreference: ['httpBearerAuth'] },
) {
  const client = new BedrockRuntimeClient({ endpoint, region: 'eu-west-1', maxAttempts: 1, ...credentialOptions });
  onTestFinished(() => client.destroy());
  return client;
}

/** For each client: its wire format, a function that opens a stream, and one that returns an event's text. */
const CLIENTS = {
  '@anthropic-ai/sdk': [
    'anthropic',
    (baseURL, body) => new Anthropic({ baseURL, apiKey, authToken: null }).messages.stream({ ...body, max_tokens: 99 }),
    getClaudeText,
  ],
  'openai, chat completions': [
    'chat',
    (url, body) => new OpenAI({ baseURL: `${url}/v1`, apiKey }).chat.completions.create({ ...body, stream: true }),
    getCompletionText,
  ],
  'openai, responses': [
    'responses',
    (url, body) => new OpenAI({ baseURL: `${url}/v1`, apiKey }).responses.create({ ...body, stream: true }),
    ({ item }) => item?.content[0].text,
  ],
  'openai, on Azure': [
    'chat',
    (url, body) =>
      new AzureOpenAI({ baseURL: `${url}/openai`, apiKey, apiVersion: '2024-10-21' }).chat.completions.create({
        ...body,
        stream: true,
      }),
    getCompletionText,
  ],
  '@google/genai': [
    'gemini',
    (baseUrl, body, model) => streamGeminiContent({ vertexai: false, httpOptions: { baseUrl } }, body, model),
    ({ text }) => text,
  ],
  '@google/genai, on Vertex': [
    'gemini on Vertex',
    (baseUrl, body, model) => streamGeminiContent({ vertexai: true, httpOptions: { baseUrl } }, body, model),
    ({ text }) => text,
  ],
  '@anthropic-ai/vertex-sdk': [
    'claude on Vertex',
    (url, body, model) => {
      const authClient = { getRequestHeaders: async () => new Headers({ authorization: 'Bearer ya29.made-up' }) };
      const client = new AnthropicVertex({ baseURL: `${url}/v1`, region: 'us-east5', projectId: 'shop', authClient });
      return client.messages.stream({ ...body, model, max_tokens: 99 });
    },
    getClaudeText,
  ],
  '@aws-sdk/client-bedrock-runtime, Converse': [
    'converse',
    async (url, body, modelId) =>
      (await createBedrockClient(url).send(new ConverseStreamCommand({ ...body, modelId }))).stream,
    ({ contentBlockDelta }) => contentBlockDelta?.delta.text,
  ],
  '@aws-sdk/client-bedrock-runtime, InvokeModel': [
    'claude on Bedrock',
    async (url, body, modelId) =>
      (
        await createBedrockClient(url).send(
          new InvokeModelWithResponseStreamCommand({ body: JSON.stringify(body), modelId }),
        )
      ).body,
    ({ chunk }) => getClaudeText(JSON.parse(Buffer.from(chunk.bytes))),
  ],
};

async function fetchRecordedRequests({ url, home }) {
  const response = await fetch(`${url}/control/requests`, {
    headers: { authorization: `Bearer ${readOrCreateToken(home)}` },
  });
  return (await response.json()).requests;
}

test.each(Object.entries(CLIENTS))(
  '%s streams through the proxy, and the ledger records its usage',
  async (_name, [wire, openStream, getEventText]) => {
    const format = WIRE_CASES[wire];
    const proxy = await startProxy({ respond: createStreamResponder(format) });
    let streamedText = '';
    for await (const event of await openStream(proxy.url, format.request([createLogStep(1)]), format.model))
      streamedText += getEventText(event) ?? '';
    expect(streamedText).toBe(MOCK_RESPONSE_TEXT);
    expect(findMarkerHash(format.results(proxy.provider.received[0].json)[0])).toBeDefined();
    await expect
      .poll(() => fetchRecordedRequests(proxy), { timeout: 20_000 })
      .toMatchObject([{ model: format.model, status: 200, changed: true, usage: MOCK_USAGE }]);
  },
);

test('the AWS SDK reports why a SigV4-signed request is rejected', async () => {
  const { url } = await startProxy();
  const client = createBedrockClient(url, {
    credentials: { accessKeyId: 'MADEUP', secretAccessKey: apiKey },
    authSchemePreference: ['sigv4'],
  });
  await expect(client.send(new ConverseStreamCommand({ modelId: 'claude', messages: [] }))).rejects.toMatchObject({
    name: 'ValidationException',
    message: expect.stringContaining('signBedrock'),
  });
});
