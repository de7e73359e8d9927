import type { FastifyInstance } from 'fastify';
import { HeadroomError } from '../../../core/errors.ts';
import { waitUntil } from '../../../core/util/async.ts';
import { createApp } from '../../service/app.ts';
import type { TenantContext } from '../../service/context.ts';
import { registerProxyRoutes } from '../../service/proxy/index.ts';
import { registerCompatRoutes } from '../../service/routes/compat.ts';
import { registerCompressRoutes } from '../../service/routes/compress.ts';
import { registerAboutRoutes } from '../../service/routes/control/about.ts';
import { createChangeEventHook, registerEventRoutes } from '../../service/routes/control/events.ts';
import { registerLedgerRoutes } from '../../service/routes/control/ledger.ts';
import { registerOriginalsRoutes } from '../../service/routes/control/originals.ts';
import { registerHealthRoutes } from '../../service/routes/health.ts';
import { registerRetrieveRoutes } from '../../service/routes/retrieve.ts';
import { registerStatsRoutes } from '../../service/routes/stats.ts';
import type { TeamMember } from '../member-repository.ts';
import { BudgetGuard } from './budget-guard.ts';
import { registerMcpRoutes } from './mcp.ts';

/** The routes that a tenant can access. None changes a setting or reads the gateway host's files. */
const ROUTE_REGISTRARS = [
  registerHealthRoutes,
  registerCompressRoutes,
  registerRetrieveRoutes,
  registerCompatRoutes,
  registerStatsRoutes,
  registerMcpRoutes,
  registerProxyRoutes,
  registerAboutRoutes,
  registerLedgerRoutes,
  registerEventRoutes,
  registerOriginalsRoutes,
];

/** Serves the single-user routes with one tenant's context, in an app that does not listen on a port. */
export class Tenant {
  readonly tenantContext: TenantContext;
  readonly #budgetGuard: BudgetGuard;
  #tokenHash: string | null = null;
  #app?: Promise<FastifyInstance>;

  constructor(tenantContext: TenantContext) {
    this.tenantContext = tenantContext;
    this.#budgetGuard = new BudgetGuard(tenantContext);
    tenantContext.checkBudget = () => this.#budgetGuard.check();
  }

  getApp(): Promise<FastifyInstance> {
    this.#app ??= createTenantApp(this.tenantContext);
    return this.#app;
  }

  /** Applies the member's budget and token. A revoked token loses its open WebSockets and event streams. */
  applyMember({ tokenHash, budget }: TeamMember): void {
    this.#budgetGuard.budget = budget;
    if (tokenHash !== this.#tokenHash) void this.closeConnections();
    this.#tokenHash = tokenHash;
  }

  /** Waits for in-flight responses. */
  async closeConnections(): Promise<void> {
    const app = this.#app;
    this.#app = undefined;
    await (await app)?.close();
  }
}

async function createTenantApp(tenantContext: TenantContext): Promise<FastifyInstance> {
  const app = createApp();
  let openResponseCount = 0;
  app.addHook('onRequest', async (_request, { raw }) => {
    if (raw.destroyed) return;
    openResponseCount++;
    raw.once('close', () => openResponseCount--);
  });
  app.addHook('onResponse', createChangeEventHook(tenantContext));
  for (const registerRoutes of ROUTE_REGISTRARS) app.register((scope) => registerRoutes(scope, tenantContext));
  app.all('/control/*', () => {
    throw new HeadroomError('forbidden', 'On a team gateway, a token can only access its own reports and originals.');
  });
  // Without a port, Fastify does not wait for responses. Registered last, after the hooks that close streams and idle sockets.
  app.register(async (scope) => {
    scope.addHook('preClose', async () => {
      await waitUntil(() => openResponseCount + tenantContext.inFlightCount === 0);
    });
  });
  await app.ready();
  return app;
}
