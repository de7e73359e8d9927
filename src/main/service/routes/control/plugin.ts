import type { FastifyInstance } from 'fastify';
import type { TenantContext } from '../../context.ts';
import type { PluginHandler } from '../../plugin/index.ts';
import { addRoute } from './add-route.ts';

/** Registers the routes that Claude Code's plugin calls. */
export async function registerPluginRoutes(app: FastifyInstance, tenantContext: TenantContext): Promise<void> {
  let handler: Promise<PluginHandler> | undefined;
  const loadHandler = (): Promise<PluginHandler> =>
    (handler ??= import('../../plugin/index.ts').then(({ PluginHandler }) => new PluginHandler(tenantContext)));

  addRoute(app, 'POST /control/plugin/responses', async ({ body }) => {
    (await loadHandler()).closeRequest(body);
    return {};
  });
  app.register(async (scope) => {
    // These bodies repeat the conversation, so the handler parses them incrementally.
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('application/json', { parseAs: 'buffer' }, (_request, json, done) => done(null, json));
    addRoute(scope, 'POST /control/plugin/results', async ({ body = Buffer.of() }) =>
      (await loadHandler()).compressResults(body as Buffer),
    );
    addRoute(scope, 'POST /control/plugin/requests', async ({ body = Buffer.of() }) =>
      (await loadHandler()).openRequest(body as Buffer),
    );
  });
}
