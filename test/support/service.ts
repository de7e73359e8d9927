import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { callService } from '../../src/main/client/index.ts';
import { resolveDataPaths } from '../../src/main/platform/data-paths.ts';
import { startService } from '../../src/main/service/index.ts';
import { SettingsFile } from '../../src/main/settings/index.ts';
import { startMockProvider } from './provider.ts';

/** Creates a directory that is removed when the test ends. Its name contains a space and non-ASCII characters. */
export function createTempDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'headroom 测试-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }));
  return directory;
}

export const createTempDataPaths = () => resolveDataPaths({ HEADROOM_HOME: createTempDirectory() });

/** Starts the service in this process, with a mock provider as its upstream. Both close when the test ends. */
export async function startProxy({ respond, provider, home = createTempDataPaths(), overrides = {} } = {}) {
  provider ??= await startMockProvider(respond);
  const logLines = [];
  const settings = new SettingsFile(home, { port: 0, upstream: provider.url, ...overrides });
  const service = await startService(home, settings, (line) => logLines.push(line));
  let closing;
  const close = () => {
    closing ??= service.close();
    return closing;
  };
  onTestFinished(() => {
    provider.server.closeAllConnections();
    return close();
  });

  const post = (path, body, headers = {}) =>
    fetch(service.url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body),
    });
  /** Sends a request through the proxy and returns the request that the provider received. */
  const forwardRequest = async (path, body, headers) => {
    await (await post(path, body, headers)).arrayBuffer();
    return provider.received.at(-1);
  };
  return { ...service, close, home, settings, provider, logLines, post, forwardRequest };
}

/** Calls the absolute `url` with the token of `paths`. Rejects with the service's message on an error status. */
export function callServiceUrl(paths, url, method = 'GET', body = undefined) {
  const { origin, pathname, search } = new URL(url);
  return callService(paths, origin, `${method} ${pathname}${search}`, body);
}

/** Returns the bytes of every file in `directory`, as Latin-1 text. */
export const readDirectoryBytes = (directory) =>
  readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join();
