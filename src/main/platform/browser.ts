import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { release } from 'node:os';
import open from 'open';

/** Allows for a cold start of the browser. */
const BROWSER_TIMEOUT_MS = 60_000;
/** 127.0.0.1 as written in /proc/net/tcp. */
const PROC_LOOPBACK_ADDRESS = '0100007F';

/**
 * Opens `secretUrl` in the default browser, and returns whether a browser requested it. Process arguments are visible
 * to all users, so the browser receives a single-use redirect. A sandboxed browser could not read a private file.
 */
export async function openInBrowser(secretUrl: string): Promise<boolean> {
  const path = `/${randomUUID()}`;
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return new Promise<boolean>((resolve) => {
    let isUsed = false;
    server.on('request', ({ url, socket }, response) => {
      if (url !== path || isUsed || !isCurrentUserConnection(socket)) {
        return void response.writeHead(403).end('Open the URL that was printed in your terminal.');
      }
      isUsed = true;
      response.writeHead(303, { location: secretUrl, 'cache-control': 'no-store' }).end(() => resolve(true));
    });
    const reportFailure = (): void => resolve(false);
    setTimeout(reportFailure, BROWSER_TIMEOUT_MS).unref();
    open(`http://127.0.0.1:${getServerPort(server)}${path}`).then(
      (opener) => opener.on('error', reportFailure).on('exit', (status) => status !== 0 && reportFailure()),
      reportFailure,
    );
  }).finally(() => server.close().closeAllConnections());
}

const getServerPort = (server: Server): number => (server.address() as AddressInfo).port;

/** Another user could request the link first. Only Linux, excluding WSL, exposes the UID of a TCP peer. */
function isCurrentUserConnection({ remotePort = 0, localPort = 0 }: Socket): boolean {
  if (process.platform !== 'linux' || /microsoft/i.test(release())) return true;
  const formatProcAddress = (port: number): string =>
    `${PROC_LOOPBACK_ADDRESS}:${port.toString(16).toUpperCase().padStart(4, '0')}`;
  return readFileSync('/proc/net/tcp', 'utf8')
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .some(
      ([, clientAddress, serverAddress, , , , , uid]) =>
        clientAddress === formatProcAddress(remotePort) &&
        serverAddress === formatProcAddress(localPort) &&
        Number(uid) === process.getuid?.(),
    );
}
