import { once } from 'node:events';
import { request } from 'node:http';
import { onTestFinished } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { startMockProvider } from './provider.ts';
import { createResponseEvents } from './wire-cases.ts';

/** Resolves with the next exchange. Call it before sending the request. */
export const waitForExchange = async (proxy) => (await once(proxy.tenantContext.events, 'exchange'))[0];

/** Returns an array to which every later exchange is appended. */
export function collectExchanges(proxy) {
  const exchanges = [];
  proxy.tenantContext.events.on('exchange', (exchange) => exchanges.push(exchange));
  return exchanges;
}

export const createJsonResponder =
  (body, status = 200, headers = {}) =>
  (_request, response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

/** Sends a request without the default headers and response decoding of `fetch`. */
export async function sendRawRequest(url, options, body) {
  const clientRequest = request(url, { method: 'POST', agent: false, ...options });
  const [response] = await once(clientRequest.end(body), 'response');
  const bytes = Buffer.concat(await response.toArray());
  clientRequest.destroy();
  return { status: response.statusCode, headers: response.headers, bytes };
}

/** Adds a WebSocket server to a mock provider. `createEvents` returns the events for each frame. */
export function attachWebSocketServer(
  provider,
  createEvents = (_frame, count) => createResponseEvents(`resp_${count}`),
) {
  const frames = [];
  const sockets = new WebSocketServer({ server: provider.server, perMessageDeflate: true });
  sockets.on('connection', (socket) =>
    socket.on('message', (data) => {
      frames.push(data.toString());
      for (const event of createEvents(JSON.parse(data), frames.length)) socket.send(JSON.stringify(event));
    }),
  );
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
  });
  return { ...provider, frames, sockets };
}

export const startWebSocketProvider = async (createEvents) =>
  attachWebSocketServer(await startMockProvider(), createEvents);

export async function openWebSocket(proxy, { path = '/v1/responses', ...options } = {}) {
  const socket = new WebSocket(proxy.url + path, options);
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  return socket;
}

/** Sends one `response.create` frame, and resolves with the events of its response. */
export function sendWebSocketRequest(socket, body) {
  return new Promise((resolve) => {
    const events = [];
    socket.on('message', function handleMessage(data) {
      events.push(JSON.parse(data));
      if (!['response.completed', 'error'].includes(events.at(-1).type)) return;
      socket.off('message', handleMessage);
      resolve(events);
    });
    socket.send(JSON.stringify({ type: 'response.create', store: false, ...body }));
  });
}
