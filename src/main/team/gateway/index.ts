import { setTimeout as sleep } from 'node:timers/promises';
import { HeadroomError } from '../../../core/errors.ts';
import { VERSION } from '../../platform/build-info.ts';
import { createDataDirectory, type DataPaths } from '../../platform/data-paths.ts';
import { createApp, startListening } from '../../service/app.ts';
import { ServiceContainer } from '../../service/container.ts';
import { addRoute } from '../../service/routes/control/add-route.ts';
import { redirectToDashboard, registerDashboardRoutes } from '../../service/routes/dashboard.ts';
import type { SettingsFile } from '../../settings/index.ts';
import { MemberRepository } from '../member-repository.ts';
import { registerTenantRouter } from './router.ts';
import { TenantRegistry } from './tenant-registry.ts';

export interface GatewayOptions {
  host: string;
  /** How long the gateway keeps serving after `/readyz` starts to fail, so that a load balancer can react. */
  drainMs: number;
  /** Called with each line of the JSON log. */
  onLogLine(line: string): void;
}

export interface RunningGateway {
  url: string;
  /** Drains for `drainMs`, then waits for in-flight responses. */
  close(): Promise<void>;
}

/** Starts the multi-tenant service. All routes except probes and dashboard assets require a token, so any Host is accepted. */
export async function startGateway(
  paths: DataPaths,
  settings: SettingsFile,
  options: GatewayOptions,
): Promise<RunningGateway> {
  createDataDirectory(paths);
  const container = new ServiceContainer(paths, settings, () => {});
  const { log } = container.observer;
  log.onLine = options.onLogLine;
  const registry = new TenantRegistry(paths, await MemberRepository.open(paths), container);
  const stopWatching = settings.watch((error) => log.writeIssue('settings-not-reloaded', error));
  let isDraining = false;

  const app = createApp();
  const buildHealthReport = () => ({
    service: 'headroom-proxy',
    status: isDraining ? 'draining' : registry.isDatabaseReachable ? 'healthy' : 'unhealthy',
    ready: !isDraining && registry.isDatabaseReachable,
    version: VERSION,
  });
  for (const path of ['/health', '/livez']) app.get(path, async () => buildHealthReport());
  app.get('/readyz', (_request, reply) => reply.code(buildHealthReport().ready ? 200 : 503).send(buildHealthReport()));
  app.addHook('onRequest', redirectToDashboard).register(registerDashboardRoutes);
  addRoute(app, 'GET /dashboard/sign-in', () => ({}));
  app.register((scope) => registerTenantRouter(scope, registry));

  async function stopGateway(): Promise<void> {
    stopWatching();
    const closePromise = app.close();
    await registry.close();
    // A load balancer would keep its idle connections open for minutes.
    app.server.closeAllConnections();
    await closePromise;
    await container.close();
  }

  try {
    await registry.start();
    if (!registry.hasActiveMembers)
      throw new HeadroomError('settings', 'A team gateway needs a token first: headroom team add NAME');
    const url = await startListening(app, options.host, settings.current.port);
    log.write('info', 'listening', { url, version: VERSION, store: paths.postgres ? 'postgres' : 'sqlite' });
    return {
      url,
      async close() {
        isDraining = true;
        log.write('info', 'draining');
        await sleep(options.drainMs);
        await stopGateway();
      },
    };
  } catch (error) {
    await stopGateway();
    throw error;
  }
}
