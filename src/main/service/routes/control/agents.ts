import type { AddressInfo } from 'node:net';
import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { createSerialQueue } from '../../../../core/util/async.ts';
import { MINUTE_MS } from '../../../../core/util/time.ts';
import { validateInput } from '../../../../core/util/validation.ts';
import type { AgentController } from '../../../agents/controller.ts';
import { listJournaledAgentIds } from '../../../agents/journal.ts';
import { findGatewayOrigin } from '../../../settings/gateways.ts';
import type { TenantContext } from '../../context.ts';
import { addRoute } from './add-route.ts';

const UPSTREAM_PRUNE_INTERVAL_MS = 10 * MINUTE_MS;

const agentParamsSchema = z.object({ id: z.string() });
const switchBodySchema = z.object({
  wrapped: z.boolean(),
  mode: z.enum(['proxy', 'plugin']).optional(),
  statusLine: z.boolean().optional(),
});
const previewQuerySchema = switchBodySchema.extend({ wrapped: z.stringbool(), statusLine: z.stringbool().optional() });

export async function registerAgentRoutes(app: FastifyInstance, tenantContext: TenantContext): Promise<void> {
  const enqueue = createSerialQueue();
  /** Cached, because starting a shell can take a second. Only a switch and its preview refresh it. */
  let shellEnvironment: NodeJS.ProcessEnv | undefined;
  /** Runs tasks serially, because each reads files that the previous one may write. */
  function withAgentControl<Result>(task: (control: AgentController) => Promise<Result>): Promise<Result> {
    return enqueue(async () => {
      const { AgentController } = await import('../../../agents/controller.ts');
      const { readLoginShellEnvironment } = await import('../../../agents/login-shell.ts');
      shellEnvironment ??= await readLoginShellEnvironment(process.env);
      const { port } = app.server.address() as AddressInfo;
      const { paths, settings, ledger } = tenantContext;
      const getActivity = () => ledger.callWorker('agentActivity', undefined);
      return task(new AgentController({ paths, settings, getActivity }, `http://127.0.0.1:${port}`, shellEnvironment));
    });
  }

  app.addHook('onListen', async () => {
    if (listJournaledAgentIds(tenantContext.paths).length === 0) return;
    await withAgentControl((control) => control.refreshStale()).catch((error) =>
      tenantContext.healthIssues.report('agent-config-stale', error),
    );
  });

  const pruneTimer = setInterval(() => {
    const upstreams = Object.entries(tenantContext.settings.current.upstreams);
    if (!upstreams.some(([name, url]) => findGatewayOrigin(name, url) === 'persistent')) return;
    // Only an invalid settings file can fail this, and that is reported when it is reloaded.
    withAgentControl((control) => control.pruneUpstreams()).catch(() => {});
  }, UPSTREAM_PRUNE_INTERVAL_MS).unref();
  app.addHook('preClose', async () => clearInterval(pruneTimer));

  addRoute(app, 'GET /control/agents', () => withAgentControl((control) => control.buildReport()));
  addRoute(app, 'POST /control/agents/lift', () =>
    withAgentControl((control) => control.suspendAll().then(() => control.buildReport())),
  );
  addRoute(app, 'POST /control/agents/restore', () =>
    withAgentControl((control) => control.resumeAll().then(() => control.buildReport())),
  );
  addRoute(app, 'GET /control/agents/:id/preview', ({ params, query }) => {
    shellEnvironment = undefined;
    const { wrapped, ...options } = validateInput(previewQuerySchema, query);
    return withAgentControl((control) =>
      control.previewToggle(validateInput(agentParamsSchema, params).id, wrapped, options),
    );
  });
  addRoute(app, 'PUT /control/agents/:id', ({ params, body }) => {
    shellEnvironment = undefined;
    const { wrapped, ...options } = validateInput(switchBodySchema, body);
    return withAgentControl((control) =>
      control.setWrapped(validateInput(agentParamsSchema, params).id, wrapped, options),
    );
  });
}
