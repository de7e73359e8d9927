import { type IncomingMessage, type Server, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { findCrossOriginViolation } from '../../guards.ts';
import type { ProxyContext } from '../context.ts';
import { sendErrorResponse, sendProxyFailure } from '../errors.ts';
import { createClientSink, filterRequestHeaders, forwardRequest } from '../forward.ts';
import { ModelRequest } from '../model-request.ts';
import { parseRoute } from '../route.ts';
import { resolveUpstream, type UpstreamTarget } from '../upstream.ts';
import { UsageSink } from '../usage-sink.ts';
import type { WebSocketProxy } from './proxy.ts';

/** Proxies WebSocket connections. Returns a function that closes each one once it has no active request. */
export function acceptWebSockets(server: Server, context: ProxyContext): () => void {
  const proxies = new Set<WebSocketProxy>();
  let isClosing = false;
  onWebSocketUpgrade(server, async (request, socket) => {
    const proxy = await connectUpstream(request, socket, context);
    if (!proxy) return;
    proxies.add(proxy);
    socket.on('close', () => proxies.delete(proxy));
    if (isClosing) proxy.closeWhenIdle();
  });
  const closeIdleProxies = (): void => {
    for (const proxy of proxies) proxy.closeWhenIdle();
  };
  // The client's next handshake is then rejected with the budget error.
  context.tenantContext.events.on('budgetExceeded', closeIdleProxies);
  return () => {
    isClosing = true;
    context.tenantContext.events.off('budgetExceeded', closeIdleProxies);
    closeIdleProxies();
  };
}

export function onWebSocketUpgrade(
  server: Server,
  accept: (request: IncomingMessage, socket: Socket) => Promise<void>,
): void {
  server.on('upgrade', (request: IncomingMessage, socket: Socket, head: Buffer) => {
    socket.unshift(head);
    // A connection error is followed by `close`, which is handled instead.
    socket.on('error', () => {});
    void accept(request, socket);
  });
}

/** Creates a plain HTTP response on `socket`, for rejecting a handshake. */
export function createSocketResponse(socket: Socket, request: IncomingMessage): ServerResponse {
  const client = new ServerResponse(request);
  client.shouldKeepAlive = false;
  client.on('finish', () => socket.destroySoon()).assignSocket(socket);
  return client;
}

/** Forwards the handshake, so that the provider's rejections and headers reach the client unchanged. */
async function connectUpstream(
  request: IncomingMessage,
  socket: Socket,
  context: ProxyContext,
): Promise<WebSocketProxy | undefined> {
  const route = parseRoute(request);
  const client = createSocketResponse(socket, request);
  // A tenant has already presented its token, which a cross-origin page does not have.
  const rejectionReason = !context.tenantContext.paths.tenant && findCrossOriginViolation(request.headers);
  if (rejectionReason) return void sendErrorResponse(client, route.wire, 403, rejectionReason);

  const handshake = new ModelRequest(route, context);
  let target: UpstreamTarget | undefined;
  try {
    target = resolveUpstream(route, context.tenantContext.settings.current, socket.localPort ?? 0);
    const { name, origin, path } = target;
    handshake.exchange.upstream = name;
    await context.tenantContext.checkBudget?.();
    const { WebSocketProxy } = await import('./proxy.ts');
    // Disable compression, so that frames can be parsed in transit.
    const headers = { ...filterRequestHeaders(request.headers, false), 'sec-websocket-extensions': undefined };
    const upstreamRequest = { origin, path, method: 'GET', headers, upgrade: 'websocket' };
    const sinks = [createClientSink(client), new UsageSink(handshake, false)];
    const upstream = await forwardRequest(context.dispatchers, upstreamRequest, client, sinks);
    if (upstream) {
      client.detachSocket(socket);
      socket.write(serializeHttpHead('HTTP/1.1 101 Switching Protocols', upstream.headers));
      return new WebSocketProxy(socket, upstream, { route, upstreamName: name, context });
    }
  } catch (error) {
    sendProxyFailure(client, error, route.wire, target);
    if (client.headersSent) handshake.exchange.status = client.statusCode;
  }
  handshake.end();
  return undefined;
}

function serializeHttpHead(firstLine: string, headers: IncomingMessage['headers']): Buffer {
  const lines = Object.entries(headers).flatMap(([name, values = []]) =>
    [values].flat().map((value) => `${name}: ${value}\r\n`),
  );
  return Buffer.from(`${firstLine}\r\n${lines.join('')}\r\n`, 'latin1');
}
