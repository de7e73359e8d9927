import { request as httpRequest, type Server } from 'node:http';
import type { Http2ServerRequest, Http2ServerResponse, ServerHttp2Session } from 'node:http2';
import type { Socket } from 'node:net';
import { filterResponseHeaders } from './forward.ts';

const HTTP2_PREFACE = 'PRI * HTTP/2.0';

/**
 * Detects HTTP/2 connections by their preface, because the AWS SDK for JavaScript uses HTTP/2 with no fallback.
 * Returns a function that gracefully closes the connections that `server` does not track.
 */
export function acceptHttp2(server: Server): () => void {
  const http1Listeners = server.listeners('connection');
  const undetectedSockets = new Set<Socket>();
  const sessions = new Set<ServerHttp2Session>();

  async function serveHttp2(socket: Socket): Promise<void> {
    const { createServer } = await import('node:http2');
    createServer((request, response) => {
      try {
        replayOverHttp1(request, response);
      } catch {
        // HTTP/2 allows paths and headers that are invalid in HTTP/1.
        response.writeHead(400).end();
      }
    })
      .on('session', (session) => sessions.add(session.on('close', () => sessions.delete(session))))
      .emit('connection', socket);
  }

  server.removeAllListeners('connection').on('connection', (socket: Socket) => {
    const destroySocket = (): void => void undetectedSockets.delete(socket.destroy());
    undetectedSockets.add(socket.on('error', destroySocket).on('end', destroySocket));
    socket.once('data', (firstChunk: Buffer) => {
      undetectedSockets.delete(socket.off('end', destroySocket));
      socket.pause().unshift(firstChunk);
      if (firstChunk.toString('latin1', 0, HTTP2_PREFACE.length) === HTTP2_PREFACE) return void serveHttp2(socket);
      for (const listener of http1Listeners) listener.call(server, socket);
      socket.resume();
    });
  });
  return () => {
    for (const socket of undetectedSockets) socket.destroy();
    for (const session of sessions) session.close();
  };
}

/** Resends `request` to the service's own port, so that it passes the same guards and routes as any other. */
function replayOverHttp1(request: Http2ServerRequest, response: Http2ServerResponse): void {
  const { method, url: path, authority, socket } = request;
  const regularHeaders = Object.entries(request.headers).filter(([name]) => !name.startsWith(':'));
  const headers = { ...Object.fromEntries(regularHeaders), host: authority };
  const abortStream = (error: Error): void => void response.stream.destroy(error);
  const http1Request = httpRequest({
    host: socket.localAddress,
    port: socket.localPort,
    method,
    path,
    headers,
    agent: false,
  });
  http1Request.on('error', abortStream).on('response', (http1Response) => {
    response.writeHead(http1Response.statusCode ?? 502, filterResponseHeaders(http1Response.headers));
    http1Response.on('error', abortStream).pipe(response);
  });
  response.on('close', () => http1Request.destroy());
  request.pipe(http1Request);
}
