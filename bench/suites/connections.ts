import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createServer as createTlsServer } from 'node:tls';
import { generate } from 'selfsigned';
import { WIRE_CASES } from '../../test/support/wire-cases.ts';
import { buildConversationBodies, generateSteps } from '../data/traffic.ts';
import { postBody } from '../harness/http-client.ts';
import { startBenchmarkProvider } from '../harness/mock-provider.ts';
import { buildHeadroomCommand, startProxyProcess } from '../harness/proxy-process.ts';
import type { BenchmarkSuite } from '../harness/report.ts';
import { createLatencyRow, createRange, measureDuration, measureDurations } from '../harness/timing.ts';

const ROUND_TRIP_MS = 50;
/** One request varies by several milliseconds, so the pause of a typical tool call is repeated. */
const PAUSE_SECONDS = [5, 30, 30, 30, 60];

/** Measures one request to a TLS provider behind a 50 ms round trip, where a new connection costs two more. */
export const runConnectionsSuite: BenchmarkSuite = async function* () {
  const provider = await startBenchmarkProvider();
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'localhost' }], {
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
  });
  const sockets = new Set<Socket>();
  const tlsServer = createTlsServer({ cert, key }, (socket) =>
    relayBytes(socket, Number(new URL(provider.url).port), 0),
  );
  const tlsPort = await listenOnLoopback(tlsServer);
  let connectionCount = 0;
  const network = createServer({ noDelay: true }, (socket) => {
    connectionCount++;
    sockets.add(socket);
    // Loopback completes the TCP handshake at once, so its round trip is added here.
    setTimeout(() => relayBytes(socket, tlsPort, ROUND_TRIP_MS / 2), ROUND_TRIP_MS);
  });
  const url = `https://127.0.0.1:${await listenOnLoopback(network)}`;
  const proxy = await startProxyProcess(
    (paths, port, upstream) => {
      const { command, env } = buildHeadroomCommand(paths, port, upstream);
      const certificatePath = join(paths.directory, 'provider.pem');
      writeFileSync(certificatePath, cert);
      return { command, env: { ...env, SSL_CERT_FILE: certificatePath } };
    },
    { ...provider, url },
  );

  const { anthropic } = WIRE_CASES;
  const [body = ''] = buildConversationBodies(anthropic, generateSteps(1));
  const sendRequest = () => postBody(proxy.url + anthropic.path, body);
  const measureRequest = async (name: string) => ({
    name,
    p50: await measureDuration(sendRequest),
    note: `connections so far: ${connectionCount}`,
  });
  yield await measureRequest('the first request');
  yield createLatencyRow('right after another', await measureDurations(createRange(20), sendRequest));
  for (const seconds of PAUSE_SECONDS) {
    await sleep(seconds * 1000);
    yield await measureRequest(`after a pause of ${seconds} s`);
  }
  const pendingRow = measureRequest('as the provider closes the idle connection');
  setTimeout(() => [...sockets].map((socket) => socket.destroy()), ROUND_TRIP_MS / 2 - 5);
  yield await pendingRow;

  await proxy.stop();
  for (const server of [network, tlsServer, provider]) server.close();
};

async function listenOnLoopback(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

/** Connects `socket` to `port`, and delays the bytes in each direction by `delayMs`. */
function relayBytes(socket: Socket, port: number, delayMs: number): void {
  const upstream = connect({ port, host: '127.0.0.1', noDelay: true });
  for (const [source, target] of [
    [socket, upstream],
    [upstream, socket],
  ] as const) {
    const runLater = (task: () => unknown) => (delayMs > 0 ? setTimeout(task, delayMs) : task());
    source.on('data', (chunk) => runLater(() => target.write(chunk)));
    source.on('error', () => {}).on('close', () => runLater(() => target.end()));
  }
}
