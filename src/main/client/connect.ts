import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import type { DataPaths } from '../platform/data-paths.ts';
import { buildGatewaySettings, type GatewayCredentials } from '../settings/gateways.ts';
import { SettingsFile } from '../settings/index.ts';
import { callService, ensureServiceRunning, findServiceUrl } from './index.ts';

/** Returns the running service's URL, or else the URL for the configured port. */
export const resolveServiceUrl = async (paths: DataPaths, settings: SettingsFile): Promise<string> =>
  (await findServiceUrl(paths)) ?? `http://127.0.0.1:${settings.current.port}`;

/** Returns the URL of an active service, and starts one with `flags` if necessary. */
export async function connectToService(
  paths: DataPaths,
  settings: SettingsFile,
  printNotice: (line: string) => void,
  flags: string[] = [],
): Promise<string> {
  const url = await findServiceUrl(paths);
  if (!url) return startOnAvailablePort(paths, settings, printNotice, flags);
  // Cancel the pending shutdown and the pause that quitting the app leaves.
  await callService(paths, url, 'DELETE /control/retirement');
  return url;
}

/** If another program uses the configured port, saves a free port in the settings and retries. */
async function startOnAvailablePort(
  paths: DataPaths,
  settings: SettingsFile,
  printNotice: (line: string) => void,
  flags: string[] = [],
): Promise<string> {
  try {
    return await ensureServiceRunning(paths, flags);
  } catch (error) {
    const { port } = settings.current;
    if (settings.overriddenKeys.includes('port') || (await probePort(port))) throw error;
    settings.set('port', await probePort(0));
    printNotice(`Another program has port ${port}, so Headroom uses ${settings.current.port} from now on.`);
    return ensureServiceRunning(paths, flags);
  }
}

/** Returns `port` if it is free, and otherwise `undefined`. With 0, returns any free port. */
export async function probePort(port: number): Promise<number | undefined> {
  const server = createServer().listen(port, '127.0.0.1');
  const boundPort = await once(server, 'listening').then(
    () => (server.address() as AddressInfo).port,
    () => undefined,
  );
  server.close();
  return boundPort;
}

/** Writes upstreams through the service if it is running: it might detect a file change only after the agent's first request. */
export const createUpstreamWriter =
  (paths: DataPaths) =>
  async (upstreams: Record<string, string>, credentials?: Record<string, GatewayCredentials>): Promise<void> => {
    const url = await findServiceUrl(paths);
    const settings = new SettingsFile(paths);
    for (const [key, value] of buildGatewaySettings(settings, upstreams, credentials)) {
      if (url) await callService(paths, url, 'PATCH /control/settings', { key, value });
      else settings.set(key, value);
    }
  };
