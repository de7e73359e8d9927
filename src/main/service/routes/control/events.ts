import type { ServerResponse } from 'node:http';
import type { FastifyInstance, onResponseAsyncHookHandler } from 'fastify';
import type { LiveEvent } from '../../../../core/ledger/report-types.ts';
import type { TenantContext } from '../../context.ts';

/** Events of one type within this window are sent once. */
const COALESCE_WINDOW_MS = 150;
const HEARTBEAT_INTERVAL_MS = 20_000;
const ROUTE_EVENT_TYPES = ['agents', 'originals', 'telemetry'] as const;

const formatServerSentEvent = (event: LiveEvent): string => `data: ${JSON.stringify(event)}\n\n`;

/** Streams change notifications as server-sent events. Clients then refetch the data. */
export async function registerEventRoutes(app: FastifyInstance, { events, settings }: TenantContext): Promise<void> {
  const streams = new Set<ServerResponse>();
  const pendingTypes = new Set<LiveEvent['type']>();
  const broadcastText = (text: string): void => {
    for (const stream of streams) stream.write(text);
  };
  function scheduleEvent({ type }: LiveEvent): void {
    if (streams.size === 0 || pendingTypes.has(type)) return;
    pendingTypes.add(type);
    setTimeout(
      () => pendingTypes.delete(type) && broadcastText(formatServerSentEvent({ type })),
      COALESCE_WINDOW_MS,
    ).unref();
  }

  events.on('changed', scheduleEvent).on('evicted', () => scheduleEvent({ type: 'originals' }));
  const unsubscribeFromSettings = settings.onChange(() => scheduleEvent({ type: 'settings' }));
  const heartbeatTimer = setInterval(() => broadcastText(': still here\n\n'), HEARTBEAT_INTERVAL_MS).unref();
  // The server waits for open responses before it closes, and these streams never end by themselves.
  app.addHook('preClose', async () => {
    unsubscribeFromSettings();
    clearInterval(heartbeatTimer);
    for (const stream of streams) stream.end();
    streams.clear();
  });

  app.get('/control/events', { exposeHeadRoute: false }, (_request, reply) => {
    const stream = reply.hijack().raw;
    stream.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store', connection: 'close' });
    stream.write(formatServerSentEvent({ type: 'hello' }));
    streams.add(stream.on('close', () => streams.delete(stream)));
  });
}

/** Creates a hook that emits a change event after each successful mutating request, so that routes need not. */
export const createChangeEventHook =
  ({ events }: TenantContext): onResponseAsyncHookHandler =>
  async ({ method, url }, { statusCode }) => {
    const type = ROUTE_EVENT_TYPES.find((name) => url.startsWith(`/control/${name}`));
    if (type && method !== 'GET' && statusCode < 400) events.emit('changed', { type });
  };
