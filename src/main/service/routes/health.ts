import type { FastifyInstance } from 'fastify';
import type { LiveEvent } from '../../../core/ledger/report-types.ts';
import { VERSION } from '../../platform/build-info.ts';
import type { Exchange, TenantContext } from '../context.ts';
import type { HealthIssueCode } from '../health-issues.ts';

export async function registerHealthRoutes(app: FastifyInstance, tenantContext: TenantContext): Promise<void> {
  const unsubscribe = subscribeToRecovery(tenantContext);
  app.addHook('onClose', async () => unsubscribe());
  app.get('/health', async () => buildHealthReport(tenantContext));
}

function buildHealthReport({ settings, healthIssues: { activeMessages: problems }, inFlightCount }: TenantContext) {
  const { level, paused } = settings.current;
  return {
    service: 'headroom-proxy',
    status: problems.length === 0 ? 'healthy' : 'unhealthy',
    ready: true,
    version: VERSION,
    timestamp: new Date().toISOString(),
    uptime_seconds: Math.round(process.uptime()),
    pid: process.pid,
    in_flight: inFlightCount,
    problems,
    config: { level, paused },
  };
}

/** Resolves a persistent issue once the failed operation succeeds again. Issues of single requests only expire. */
function subscribeToRecovery({ settings, events, healthIssues }: TenantContext): () => void {
  function resolveIssue(code: HealthIssueCode, beforeMs?: number): void {
    if (healthIssues.resolveIssue(code, beforeMs)) events.emit('changed', { type: 'problems' });
  }
  function handleExchange({ outcomes, at, usage }: Exchange): void {
    // Any billed response shows that the provider can be reached again.
    if (usage) resolveIssue('keep-warm-failed', at);
    if (outcomes.some(({ isNew, record }) => isNew && record.text !== undefined))
      resolveIssue('compression-failed', at);
  }
  function handleChange({ type }: LiveEvent): void {
    if (type === 'ledger') resolveIssue('ledger-failed');
  }
  const handleEviction = (): void => resolveIssue('eviction-failed');
  events.on('exchange', handleExchange).on('changed', handleChange).on('evicted', handleEviction);
  const unsubscribeFromSettings = settings.onChange(() => {
    if (settings.isFileApplied) resolveIssue('settings-not-reloaded');
  });
  return () => {
    events.off('exchange', handleExchange).off('changed', handleChange).off('evicted', handleEviction);
    unsubscribeFromSettings();
  };
}
