import { expect, test } from 'vitest';
import { parseRoute } from '../../../src/main/service/proxy/route.ts';
import { resolveUpstream } from '../../../src/main/service/proxy/upstream.ts';
import { settingsSchema } from '../../../src/main/settings/schema.ts';

function resolveUpstreamUrl(url, headers = {}, settings = {}) {
  const { origin, path } = resolveUpstream(parseRoute({ url, headers }), settingsSchema.parse(settings), 8787);
  return origin + path;
}
const createBearerHeader = (key) => ({ authorization: `Bearer ${key}` });
const createVertexPath = (location) =>
  `/v1/projects/shop/locations/${location}/publishers/anthropic/models/claude:rawPredict`;
const GEMINI_PATH = '/v1beta/models/gemini-3-pro:generateContent';
const DEEPSEEK_KEY = `sk-${'0a'.repeat(16)}`;
const CHAT_PATH = '/v1/chat/completions';

test.each([
  ['/v1/messages?beta=true', { 'x-api-key': 'sk-ant-key' }, 'api.anthropic.com'],
  ['/api/hello', {}, 'api.anthropic.com'],
  ['/v1/models', { 'anthropic-version': '2023-06-01' }, 'api.anthropic.com'],
  ['/v1/models', createBearerHeader('sk-abcT3BlbkFJdef'), 'api.openai.com'],
  [GEMINI_PATH, { 'x-goog-api-key': 'AIzaKey' }, 'generativelanguage.googleapis.com'],
  ['/v1/models?key=AIzaKey', {}, 'generativelanguage.googleapis.com'],
  ['/upload/v1beta/files', {}, 'generativelanguage.googleapis.com'],
  ['/v1beta/openai/chat/completions', createBearerHeader('AIzaKey'), 'generativelanguage.googleapis.com'],
  ['/v1internal:loadCodeAssist', createBearerHeader('ya29.token'), 'cloudcode-pa.googleapis.com'],
  ['/v1beta1/publishers/google/models/g:generateContent', { 'x-goog-api-key': 'AIzaKey' }, 'aiplatform.googleapis.com'],
  [
    createVertexPath('us-east5'),
    { ...createBearerHeader('token'), 'anthropic-version': '2023-06-01' },
    'us-east5-aiplatform.googleapis.com',
  ],
  [createVertexPath('eu'), createBearerHeader('ya29.token'), 'aiplatform.eu.rep.googleapis.com'],
  [createVertexPath('global'), createBearerHeader('ya29.token'), 'aiplatform.googleapis.com'],
  [createVertexPath('other.example#'), createBearerHeader('ya29.token'), 'aiplatform.googleapis.com'],
])('%s with %j goes to %s', (url, headers, host) => {
  expect(resolveUpstreamUrl(url, headers)).toBe(`https://${host}${url}`);
});

test.each([
  [createBearerHeader('sk-ant-oat01'), /^api\.anthropic\.com$/],
  [{ 'x-api-key': 'sk-ant-api03' }, /^api\.anthropic\.com$/],
  [createBearerHeader('sk-proj-key'), /^api\.openai\.com$/],
  [{ ...createBearerHeader('jwt'), 'chatgpt-account-id': 'account' }, /^chatgpt\.com$/],
  [createBearerHeader('sk-or-v1'), /^openrouter\.ai$/],
  [createBearerHeader('ya29.token'), /\.googleapis\.com$/],
  [{ 'x-goog-api-key': 'AIzaKey' }, /\.googleapis\.com$/],
])('%j reaches its own provider on any route', (headers, host) => {
  for (const url of [
    '/v1/messages',
    CHAT_PATH,
    GEMINI_PATH,
    createVertexPath('eu'),
    '/v1internal:countTokens',
    '/unheard-of',
  ]) {
    expect(new URL(resolveUpstreamUrl(url, headers)).host).toMatch(host);
  }
});

test.each([
  ['/model/claude/converse', {}, 'bedrock'],
  ['/v1/messages', { 'x-api-key': 'ABSKkey' }, 'bedrock'],
  [CHAT_PATH, { 'api-key': 'key' }, 'azure'],
  ['/openai/deployments/gpt/chat/completions', createBearerHeader('entra'), 'azure'],
  [CHAT_PATH, createBearerHeader('gho_token'), 'copilot'],
  [`/u/constructor${CHAT_PATH}`, {}, 'constructor'],
])('%s with %j has no default upstream', (url, headers, name) => {
  expect(() => resolveUpstreamUrl(url, headers)).toThrow(`headroom config set upstreams.${name} URL`);
});

const upstreams = {
  ollama: 'http://localhost:11434',
  vllm: 'http://gpu.example:8000/v1/',
  azure: 'https://shop.azure.example/openai/v1',
  openai: 'https://gateway.example/llm',
  vertex: 'https://vertex.example',
  east: 'https://us-east5-aiplatform.googleapis.com/v1',
};

test.each([
  [`/u/ollama${CHAT_PATH}`, {}, `http://localhost:11434${CHAT_PATH}`],
  [`/p/shop/u/vllm${CHAT_PATH}`, {}, `http://gpu.example:8000${CHAT_PATH}`],
  [`/u/openrouter${CHAT_PATH}`, {}, `https://openrouter.ai/api${CHAT_PATH}`],
  ['/openai/v1/responses', { 'api-key': 'key' }, 'https://shop.azure.example/openai/v1/responses'],
  ['/v1/responses', { 'chatgpt-account-id': 'account' }, 'https://chatgpt.com/backend-api/codex/responses'],
  [CHAT_PATH, createBearerHeader('sk-gateway-key'), `https://gateway.example/llm${CHAT_PATH}`],
  [createVertexPath('us-east5'), {}, `https://vertex.example${createVertexPath('us-east5')}`],
  ...[
    ['europe-west1', 'europe-west1-aiplatform'],
    ['global', 'aiplatform'],
  ].map(([location, host]) => [
    `/u/east${createVertexPath(location)}`,
    {},
    `https://${host}.googleapis.com${createVertexPath(location)}`,
  ]),
  [CHAT_PATH, { 'x-headroom-base-url': 'http://GPU.example:8000' }, `http://gpu.example:8000${CHAT_PATH}`],
])('with custom upstreams, %s with %j goes to %s', (url, headers, expected) => {
  expect(resolveUpstreamUrl(url, headers, { upstreams })).toBe(expected);
});

test('a header cannot select an unconfigured upstream', () => {
  expect(() => resolveUpstreamUrl(CHAT_PATH, { 'x-headroom-base-url': 'https://other.example' })).toThrow(
    /not one of the upstreams/,
  );
});

test('rejects an upstream that is the service itself', () => {
  expect(() => resolveUpstreamUrl(CHAT_PATH, {}, { upstream: 'http://localhost:8787/v1' })).toThrow(
    /is Headroom itself/,
  );
});

test.each([
  [CHAT_PATH, createBearerHeader('sk-of-a-gateway'), {}, 'not send this request to api.openai.com'],
  ['/v1/messages', { 'x-api-key': 'sk-of-a-gateway' }, {}, 'not send this request to api.anthropic.com'],
  ['/v1/messages', { 'x-api-key': 'sk-ant-key', ...createBearerHeader('of-a-gateway') }, {}, 'api.anthropic.com'],
  [`${GEMINI_PATH}?key=of-a-gateway`, {}, {}, 'not send this request to generativelanguage.googleapis.com'],
  [`/u/openrouter${CHAT_PATH}`, createBearerHeader('sk-ant-key'), {}, 'not send this request to openrouter.ai'],
  ['/v1/responses', { ...createBearerHeader('sk-ant-key'), 'chatgpt-account-id': 'a' }, {}, 'chatgpt.com'],
  [CHAT_PATH, createBearerHeader('sk-ant-key'), { upstream: 'https://api.openai.com' }, 'api.openai.com'],
  [CHAT_PATH, createBearerHeader(DEEPSEEK_KEY), {}, 'config set upstreams.deepseek URL'],
  [CHAT_PATH, createBearerHeader('xai-key'), { upstreams }, 'config set upstreams.xai URL'],
])('%s with the foreign key %j is rejected', (url, headers, settings, message) => {
  expect(() => resolveUpstreamUrl(url, headers, settings)).toThrow(message);
});

test.each([
  [`/u/openai${CHAT_PATH}`, 'format-of-the-future', {}, 'api.openai.com'],
  [CHAT_PATH, DEEPSEEK_KEY, { upstreams: { openai: 'https://api.deepseek.com' } }, 'api.deepseek.com'],
  [CHAT_PATH, 'sk-proj-key', { upstreams }, 'gateway.example'],
  [`/u/vllm${CHAT_PATH}`, 'sk-proj-key', { upstreams }, 'gpu.example'],
  [CHAT_PATH, 'sk-ant-key', { upstream: 'https://gateway.example' }, 'gateway.example'],
])('%s with %s reaches the host that the user chose for it', (url, key, settings, expected) => {
  expect(new URL(resolveUpstreamUrl(url, createBearerHeader(key), settings)).hostname).toBe(expected);
});

test.each([
  [{ 'chatgpt-account-id': 'account' }, {}, 'https://chatgpt.com/backend-api/codex/responses'],
  [createBearerHeader('sk-proj-key'), {}, 'https://api.openai.com/v1/responses'],
  [createBearerHeader('sk-proj-fedramp-key'), {}, 'https://gov.api.openai.com/v1/responses'],
  [
    { 'chatgpt-account-id': 'account' },
    { upstream: 'https://gateway.example' },
    'https://gateway.example/v1/responses',
  ],
])("Codex's backend path with %j and %j goes to %s", (headers, settings, expected) => {
  expect(resolveUpstreamUrl('/p/shop/backend-api/codex/responses', headers, settings)).toBe(expected);
});
