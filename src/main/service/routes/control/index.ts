import type { FastifyInstance } from 'fastify';
import { HeadroomError } from '../../../../core/errors.ts';
import { createTokenGuard } from '../../authentication.ts';
import type { TenantContext } from '../../context.ts';
import { registerAboutRoutes } from './about.ts';
import { registerAgentRoutes } from './agents.ts';
import { registerAuditRoutes } from './audit.ts';
import { createChangeEventHook, registerEventRoutes } from './events.ts';
import { registerLedgerRoutes } from './ledger.ts';
import { registerMemoryRoutes } from './memory.ts';
import { registerOptimizeRoutes } from './optimize.ts';
import { registerOriginalsRoutes } from './originals.ts';
import { registerPluginRoutes } from './plugin.ts';
import { registerSettingsRoutes } from './settings.ts';
import { registerShutdownRoutes } from './shutdown.ts';
import { registerTelemetryRoutes } from './telemetry.ts';

// biome-ignore format: one entry per line
const ROUTE_REGISTRARS = [
  registerAboutRoutes,
  registerSettingsRoutes,
  registerLedgerRoutes,
  registerEventRoutes,
  registerOriginalsRoutes,
  registerMemoryRoutes,
  registerTelemetryRoutes,
  registerAuditRoutes,
  registerOptimizeRoutes,
  registerShutdownRoutes,
  registerAgentRoutes,
  registerPluginRoutes,
];

/** Registers the routes under `/control`. They expose content or change state, so all require the token. */
export async function registerControlRoutes(app: FastifyInstance, tenantContext: TenantContext): Promise<void> {
  app.addHook('onRequest', createTokenGuard(tenantContext.paths));
  app.addHook('onResponse', createChangeEventHook(tenantContext));
  for (const registerRoutes of ROUTE_REGISTRARS) app.register((scope) => registerRoutes(scope, tenantContext));
  // Otherwise a mistyped route would be forwarded to a provider, including the token.
  app.all('/control/*', ({ method, url }) => {
    throw new HeadroomError('not_found', `Headroom has no route ${method} ${url}.`);
  });
}
