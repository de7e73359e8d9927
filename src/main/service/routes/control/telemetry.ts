import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { validateInput } from '../../../../core/util/validation.ts';
import { TELEMETRY_CATEGORY_NAMES } from '../../../settings/telemetry-categories.ts';
import { TelemetryBeacon } from '../../../telemetry/beacon.ts';
import { updateTelemetryConsent } from '../../../telemetry/consent.ts';
import type { TenantContext } from '../../context.ts';
import { postToCollector } from '../../observability/collector.ts';
import { DispatcherPool } from '../../proxy/dispatchers.ts';
import { addRoute } from './add-route.ts';

const SEND_INTERVAL_MS = 15 * 60_000;

const telemetryChangeSchema = z.strictObject({
  enabled: z.boolean().optional(),
  endpoint: z.string().trim().nullish(),
  categories: z.partialRecord(z.enum(TELEMETRY_CATEGORY_NAMES), z.boolean()).optional(),
});

export async function registerTelemetryRoutes(app: FastifyInstance, tenantContext: TenantContext): Promise<void> {
  const { paths, settings, events, healthIssues } = tenantContext;
  const beacon = new TelemetryBeacon(paths, settings);
  const dispatchers = new DispatcherPool(settings, process.env);
  const sendTelemetry = () =>
    beacon
      .send((url, request) => postToCollector(dispatchers, url, request))
      .catch((error) => void healthIssues.report('telemetry-log-failed', error));
  const timer = setInterval(sendTelemetry, SEND_INTERVAL_MS).unref();
  events.on('exchange', (exchange) => beacon.recordExchange(exchange));
  app.addHook('preClose', async () => {
    clearInterval(timer);
    beacon.discardPending();
  });

  addRoute(app, 'GET /control/telemetry', () => beacon.buildReport());
  addRoute(app, 'PATCH /control/telemetry', ({ body }) => {
    updateTelemetryConsent(settings, validateInput(telemetryChangeSchema, body));
    return beacon.buildReport();
  });
  addRoute(app, 'POST /control/telemetry/send', async () => {
    const sent = await sendTelemetry();
    return { ...(await beacon.buildReport()), sent };
  });
  addRoute(app, 'DELETE /control/telemetry/log', () => {
    beacon.clearLog();
    return beacon.buildReport();
  });
}
