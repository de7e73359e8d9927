import { zstdDecompressSync } from 'node:zlib';
import { WebSocketServer } from 'ws';
import { findWireFormat } from '../../src/core/wire/index.ts';
import { formatSseEvents, startMockProvider } from './provider.ts';
import { RESPONSE_BUILDERS } from './scripted-responses.ts';

export const FINAL_MESSAGE = 'The script has ended.';
/** Codex looks up its workspace's host, but does not use it behind a proxy. */
const CHATGPT_WORKSPACE = {
  id: 'synthetic',
  workspace_backend_origin: 'https://workspace.invalid',
  account_routing_override: 'us',
};

/** The id has a provider's random format, because ids such as `call_0` are scoped differently. */
export const createCallId = (stepIndex) => `call_q7Zx2Kf9AbT4${stepIndex}`;

/**
 * Starts a mock provider that follows `script`: each step receives the last result's text and returns a tool call.
 * `turns` holds each request that offered tools, with its full history even if a WebSocket frame had only new items.
 * `computeUsage` receives `turns` and returns the `cached` and `uncached` input token counts of the last one.
 */
export async function startScriptedModel({ webSocket = true, computeUsage } = {}) {
  const model = { script: [], turns: [] };
  const histories = new Map();

  function createResponse({ url, headers }, requestBody, isWebSocket) {
    const wireFormat = findWireFormat(url.split('?')[0]);
    const previousInput = histories.get(requestBody.previous_response_id);
    const body = previousInput ? { ...requestBody, input: [...previousInput, ...requestBody.input] } : requestBody;
    const { tools, entries } = wireFormat.parseRequest(body);
    const stepIndex = entries.filter(({ type }) => type === 'call').length;
    const results = Array.from({ length: stepIndex }, (_, index) => getResultText(entries, index));
    const isTurn = tools.length > 0 && body.generate !== false;
    if (isTurn) model.turns.push({ url, headers, body, tools, entries, results, isWebSocket });
    const call = isTurn && model.script[stepIndex]?.(results.at(-1));
    const id = `response_${histories.size}`;
    const inputTokens = isTurn ? computeUsage?.(model.turns) : undefined;
    const mockResponse = RESPONSE_BUILDERS[wireFormat.name](body, {
      id,
      inputTokens,
      text: FINAL_MESSAGE,
      call: call && { ...call, id: createCallId(stepIndex) },
    });
    histories.set(id, [...(body.input ?? []), ...(mockResponse.body.output ?? [])]);
    return mockResponse;
  }

  const provider = await startMockProvider((request, response) => {
    const path = request.url.split('?')[0];
    if (path.endsWith('/wham/accounts/check')) return response.end(JSON.stringify({ accounts: [CHATGPT_WORKSPACE] }));
    if (request.method !== 'POST' || !findWireFormat(path) || /count_?tokens/i.test(path))
      return response.writeHead(404).end('{}');
    const bytes = request.headers['content-encoding'] === 'zstd' ? zstdDecompressSync(request.raw) : request.raw;
    const body = JSON.parse(bytes.toString());
    const { body: responseBody, events, trailer = '' } = createResponse(request, body, false);
    const isStreaming = body.stream || /stream/.test(path);
    response.writeHead(200, { 'content-type': isStreaming ? 'text/event-stream' : 'application/json' });
    response.end(isStreaming ? formatSseEvents(events) + trailer : JSON.stringify(responseBody));
  });

  const webSocketServer = new WebSocketServer({ noServer: true });
  provider.server.on('upgrade', (request, socket, head) => {
    socket.on('error', () => {});
    if (!webSocket) return socket.end('HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n');
    webSocketServer.handleUpgrade(request, socket, head, (peer) =>
      peer
        .on('error', () => {})
        .on('message', (frame) => {
          for (const event of createResponse(request, JSON.parse(frame), true).events) peer.send(JSON.stringify(event));
        }),
    );
  });
  return Object.assign(model, provider);
}

/** Joins the text of all result entries of the call at `index`. */
function getResultText(entries, index) {
  const { id } = entries.filter(({ type }) => type === 'call')[index];
  return entries.flatMap((entry) => (entry.type === 'result' && entry.callId === id ? entry.text : [])).join('\n');
}
