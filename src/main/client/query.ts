// A read-only client for commands that must finish quickly. Loading `fetch` or `node:http` would take much of their time.
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { toObject, tryParseJson } from '../../core/util/json.ts';
import { buildRouteRequest } from '../../core/util/route.ts';
import type { ApiInputArguments, ApiOutput, ApiRoute } from '../api/routes.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { readFileIfExists } from '../platform/files.ts';

/** Resolves to `undefined` for status 404, and rejects for any other failure. */
export type ServiceQuery = <Route extends Extract<ApiRoute, `GET ${string}`>>(
  route: Route,
  ...input: ApiInputArguments<Route>
) => Promise<ApiOutput<Route> | undefined>;

/** Returns `undefined` if the service is not running. Once `signal` aborts, this and every query reject. */
export async function createServiceQuery(paths: DataPaths, signal: AbortSignal): Promise<ServiceQuery | undefined> {
  const { url, pid } = toObject(tryParseJson(readFileIfExists(paths.discoveryFile) ?? ''));
  if (typeof url !== 'string' || typeof pid !== 'number') return undefined;
  // After a crash, another program may have taken the port. It must not get the token.
  const health = await fetchJson(`${url}/health`, {}, signal).catch(() => signal.throwIfAborted());
  if (toObject(health).pid !== pid) return undefined;
  const token = readFileSync(paths.token, 'utf8').trim();
  return (route, ...[input]) => {
    const { path, headers } = buildRouteRequest(route, input, token);
    return fetchJson(url + path, headers, signal) as Promise<never>;
  };
}

/** Sends an HTTP/1.0 request, whose response is never chunked and ends with the connection. */
async function fetchJson(url: string, headers: Record<string, string>, signal: AbortSignal): Promise<unknown> {
  const { hostname, port, host, pathname, search } = new URL(url);
  const headerLines = Object.entries({ host, ...headers }).map(([name, value]) => `${name}: ${value}\r\n`);
  const socket = connect({ host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || 80), signal });
  socket.write(`GET ${pathname}${search} HTTP/1.0\r\n${headerLines.join('')}\r\n`);
  let response = '';
  for await (const chunk of socket.setEncoding('utf8')) response += chunk;
  const [, status, body = ''] = /^HTTP\/1\.\d (\d+).*?\r\n\r\n(.*)$/s.exec(response) ?? [];
  if (status === '200') return tryParseJson(body);
  if (status === '404') return undefined;
  throw new Error(`The service responded with status ${status}, expected 200.`);
}
