import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { HOUR_MS } from '../../../../core/util/time.ts';
import { validateInput } from '../../../../core/util/validation.ts';
import { countRunningAgents } from '../../../agents/process-markers.ts';
import type { ShutdownStatus } from '../../../api/service.ts';
import type { TenantContext } from '../../context.ts';
import { addRoute } from './add-route.ts';

const IDLE_CHECK_INTERVAL_MS = 250;
/** A client that does not register its process, such as a script, counts as exited after this long without a request. */
const CLIENT_IDLE_TIMEOUT_MS = HOUR_MS;

const shutdownRequestSchema = z.object({ after: z.enum(['requests', 'agents']) });

/**
 * Schedules a graceful shutdown: after the in-flight requests (for an update), or after the running agents exit (for a
 * quit). While it waits for agents, the service is paused and only replays earlier results.
 */
export async function registerShutdownRoutes(app: FastifyInstance, tenantContext: TenantContext): Promise<void> {
  const { paths, settings, events } = tenantContext;
  let timer: NodeJS.Timeout | undefined;
  let lastRequestTime = 0;
  events.on('exchange', () => {
    lastRequestTime = Date.now();
  });
  app.addHook('preClose', async () => clearInterval(timer));

  const haveAgentsExited = (): boolean =>
    Date.now() - lastRequestTime > CLIENT_IDLE_TIMEOUT_MS && countRunningAgents(paths) === 0;

  addRoute(app, 'POST /control/retirement', ({ body }): ShutdownStatus => {
    const { after } = validateInput(shutdownRequestSchema, body);
    if (process.stdout.isTTY) return { retiring: false, pid: process.pid };
    if (after === 'agents') settings.setOverride('paused', true);
    clearInterval(timer);
    timer = setInterval(() => {
      // Resuming cancels a quit.
      if (after === 'agents' && !settings.overriddenKeys.includes('paused')) return clearInterval(timer);
      if (tenantContext.inFlightCount === 0 && (after === 'requests' || haveAgentsExited())) events.emit('shutdown');
    }, IDLE_CHECK_INTERVAL_MS);
    return { retiring: true, pid: process.pid };
  });

  addRoute(app, 'DELETE /control/retirement', (): ShutdownStatus => {
    if (settings.overriddenKeys.includes('paused')) {
      clearInterval(timer);
      settings.setOverride('paused', undefined);
    }
    return { retiring: false, pid: process.pid };
  });
}
