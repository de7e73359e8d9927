import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

export const formatSseEvents = (events) =>
  events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join('');

const respondWithEmptyJson = (_request, response) =>
  response.writeHead(200, { 'content-type': 'application/json' }).end('{}');

/** Starts a mock provider on loopback that records each request. It closes when the test ends. */
export async function startMockProvider(respond = respondWithEmptyJson) {
  const received = [];
  const server = createServer(async (incoming, response) => {
    const raw = Buffer.concat(await incoming.toArray());
    const request = {
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      raw,
      get json() {
        return JSON.parse(raw.toString());
      },
    };
    received.push(request);
    await respond(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, received, server };
}
