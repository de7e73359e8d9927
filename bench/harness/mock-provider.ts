import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { createResponseEvents, WIRE_CASES } from '../../test/support/wire-cases.ts';

const PING_INTERVAL_MS = 5;
const WEBSOCKET_FRAMES = createResponseEvents('resp_1').map((event) => JSON.stringify(event));

/** Alternatives to a normal response, selected by the `x-mock-behavior` request header. */
const BEHAVIORS = {
  tick(response: ServerResponse) {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const timer = setInterval(() => response.write('event: ping\ndata: {"type":"ping"}\n\n'), PING_INTERVAL_MS);
    response.on('close', () => clearInterval(timer));
  },
  hang() {},
  reset: (response: ServerResponse) => response.socket?.resetAndDestroy(),
  limit: (response: ServerResponse) => response.writeHead(429, { 'retry-after': '1' }).end(),
};
export type ProviderBehavior = keyof typeof BEHAVIORS;

export interface BenchmarkProvider {
  url: string;
  /** Returns the body of the most recent request. */
  getLastRequestBody(): string;
  close(): void;
}

/** Starts a mock provider on loopback. It parses nothing and responds immediately, to minimize its own latency. */
export async function startBenchmarkProvider(): Promise<BenchmarkProvider> {
  let lastRequestChunks: Buffer[] = [];
  function handleRequest({ url = '', headers }: IncomingMessage, response: ServerResponse): unknown {
    const behavior = BEHAVIORS[headers['x-mock-behavior'] as ProviderBehavior];
    if (behavior) return behavior(response);
    const wireCase = Object.values(WIRE_CASES).find(({ path }) => path.split('?')[0] === url.split('?')[0]);
    if (!wireCase) return response.writeHead(404).end();
    return response.writeHead(200, { 'content-type': wireCase.stream.type }).end(wireCase.stream.bytes);
  }
  // Node's default would close an idle connection after 5 s, which providers do not.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      lastRequestChunks = chunks;
      handleRequest(request, response);
    });
  });
  new WebSocketServer({ server }).on('connection', (socket) =>
    socket.on('message', () => {
      for (const frame of WEBSOCKET_FRAMES) socket.send(frame);
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    getLastRequestBody: () => Buffer.concat(lastRequestChunks).toString(),
    close: () => server.close().closeAllConnections(),
  };
}
