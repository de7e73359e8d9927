import type { FastifyInstance } from 'fastify';
import { FeatureStateStore } from '../../../core/store/feature-state.ts';
import { RequestBodyCache } from '../../../core/wire/body/cache.ts';
import { ResponseChainCache } from '../../../core/wire/chains.ts';
import type { TenantContext } from '../context.ts';
import { rejectBrowserNavigation } from '../guards.ts';
import { yieldToEventLoop } from '../scheduler.ts';
import type { ProxyContext } from './context.ts';
import { DispatcherPool } from './dispatchers.ts';
import { ProxyExtras } from './extras/index.ts';
import { HttpProxyHandler } from './http.ts';
import { acceptHttp2 } from './http2.ts';
import { acceptWebSockets } from './websocket/index.ts';

/** Registers the catch-all route that forwards to a provider every request that Headroom does not serve itself. */
export async function registerProxyRoutes(app: FastifyInstance, tenantContext: TenantContext): Promise<void> {
  const dispatchers = new DispatcherPool(tenantContext.settings, process.env);
  const context: ProxyContext = {
    tenantContext,
    dispatchers,
    bodyCache: new RequestBodyCache(yieldToEventLoop),
    chainCache: new ResponseChainCache(),
    injectedTurns: new FeatureStateStore(tenantContext.store, 'injected'),
    extras: new ProxyExtras(tenantContext, dispatchers),
  };
  for (const closeConnections of [acceptWebSockets(app.server, context), acceptHttp2(app.server)]) {
    app.addHook('preClose', async () => closeConnections());
  }
  // The server closes only currently idle connections, and would wait over a minute for the others to time out.
  app.addHook('preClose', async () => {
    app.server.keepAliveTimeout = 1;
  });
  app.addHook('preClose', () => context.extras.close());
  app.addHook('onClose', () => context.dispatchers.close());
  // Hijack the request before Fastify parses its body, since Fastify rejects bodies that a provider might accept.
  app.all(
    '/*',
    {
      async onRequest(request, reply) {
        rejectBrowserNavigation(request.headers);
        reply.hijack();
        tenantContext.inFlightCount++;
        await new HttpProxyHandler(request.raw, reply.raw, context)
          .run()
          .catch((error) => tenantContext.healthIssues.report('request-failed', error));
        tenantContext.inFlightCount--;
      },
    },
    () => {},
  );
}
