import { existsSync, rmSync } from 'node:fs';
import type { Server } from 'node:http';
import { waitUntil } from '../../core/util/async.ts';
import { toObject, tryParseJson } from '../../core/util/json.ts';
import { type DataPaths, readOrCreateToken } from '../platform/data-paths.ts';
import { watchFiles } from '../platform/file-watcher.ts';
import { readFileIfExists, writeFileAtomically } from '../platform/files.ts';
import { isProcessAlive } from '../platform/processes.ts';
import type { SettingsFile } from '../settings/index.ts';
import { getServiceFlags } from '../settings/service-flags.ts';
import { createApp, startListening } from './app.ts';
import { ServiceContainer } from './container.ts';
import type { TenantContext } from './context.ts';
import { rejectCrossOriginRequest } from './guards.ts';
import { registerProxyRoutes } from './proxy/index.ts';
import { registerCompatRoutes } from './routes/compat.ts';
import { registerCompressRoutes } from './routes/compress.ts';
import { registerControlRoutes } from './routes/control/index.ts';
import { redirectLocalhost, redirectToDashboard, registerDashboardRoutes } from './routes/dashboard.ts';
import { registerHealthRoutes } from './routes/health.ts';
import { registerRetrieveRoutes } from './routes/retrieve.ts';
import { registerSignInRoutes } from './routes/sign-in.ts';
import { registerStatsRoutes } from './routes/stats.ts';

const DISCOVERY_CHECK_INTERVAL_MS = 1000;

const ROUTE_REGISTRARS = [
  registerHealthRoutes,
  registerCompressRoutes,
  registerRetrieveRoutes,
  registerCompatRoutes,
  registerStatsRoutes,
  registerDashboardRoutes,
  registerSignInRoutes,
  registerControlRoutes,
  registerProxyRoutes,
];

export interface RunningService {
  url: string;
  tenantContext: TenantContext;
  /** Waits for in-flight responses. */
  close(): Promise<void>;
}

/** Starts the single-user service on loopback. `printIssue` receives the message of each new health issue. */
export async function startService(
  paths: DataPaths,
  settings: SettingsFile,
  printIssue: (line: string) => void,
): Promise<RunningService> {
  const container = new ServiceContainer(paths, settings, printIssue);
  const tenantContext = await container.openContext(paths);
  const { healthIssues } = tenantContext;
  const stopWatching = settings.watch((error) => {
    // The file's earlier error no longer applies.
    healthIssues.resolveIssue('settings-not-reloaded');
    healthIssues.report('settings-not-reloaded', error);
  });

  const app = createApp();
  app
    .addHook('onRequest', rejectCrossOriginRequest)
    .addHook('onRequest', redirectToDashboard)
    .addHook('onRequest', redirectLocalhost);
  for (const registerRoutes of ROUTE_REGISTRARS) app.register((scope) => registerRoutes(scope, tenantContext));

  async function closeService(): Promise<void> {
    stopWatching();
    await app.close();
    // A response's usage is parsed and recorded shortly after its last byte.
    await waitUntil(() => tenantContext.inFlightCount === 0, 1000);
    await container.close();
  }

  const url = await startListening(app, '127.0.0.1', settings.current.port).catch(async (error) => {
    await closeService();
    throw error;
  });
  writeDiscoveryFile(paths, app.server, { url, flags: getServiceFlags(settings) }, (error) =>
    healthIssues.report('discovery-file-failed', error),
  );
  return { url, tenantContext, close: closeService };
}

/** Publishes `service` for other commands. If two services share a data directory, the later one owns the file until it exits. */
function writeDiscoveryFile(
  paths: DataPaths,
  server: Server,
  service: { url: string; flags: string[] },
  onError: (error: unknown) => void,
): void {
  const content = JSON.stringify({ ...service, pid: process.pid });
  const runReportingErrors = (task: () => void): void => {
    try {
      task();
    } catch (error) {
      onError(error);
    }
  };
  let checkTimer: NodeJS.Timeout | undefined;
  const checkOwner = (): void => runReportingErrors(reclaimIfStale);
  function reclaimIfStale(): void {
    clearTimeout(checkTimer);
    const { pid } = toObject(tryParseJson(readFileIfExists(paths.discoveryFile) ?? ''));
    const isOwnerAlive = typeof pid === 'number' && isProcessAlive(pid);
    if (!isOwnerAlive && server.listening && existsSync(paths.directory))
      writeFileAtomically(paths.discoveryFile, content);
    // Another service that is killed leaves the file unchanged, and a deleted directory may come back.
    else if (pid !== process.pid) checkTimer = setTimeout(checkOwner, DISCOVERY_CHECK_INTERVAL_MS).unref();
  }
  // A client that finds the service can then read the token, without creating it.
  runReportingErrors(() => readOrCreateToken(paths));
  runReportingErrors(() => writeFileAtomically(paths.discoveryFile, content));
  const stopWatching = watchFiles([paths.discoveryFile], checkOwner);
  server.on('close', () => {
    stopWatching();
    clearTimeout(checkTimer);
    runReportingErrors(
      () => readFileIfExists(paths.discoveryFile) === content && rmSync(paths.discoveryFile, { force: true }),
    );
  });
}
