import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import { HeadroomError } from '../../../../core/errors.ts';
import { CONVERSATION_SORTS, CONVERSATION_STATES, USAGE_GROUPS } from '../../../../core/ledger/conversation-types.ts';
import type { ReportPeriod } from '../../../../core/ledger/periods.ts';
import { PERIODS, type StatusReport } from '../../../../core/ledger/report-types.ts';
import { formatSavingsCsv } from '../../../../core/ledger/reports/csv.ts';
import type { LedgerStatus } from '../../../../core/ledger/reports/status.ts';
import { validateInput } from '../../../../core/util/validation.ts';
import type { TenantContext } from '../../context.ts';
import { addRoute } from './add-route.ts';

const positiveIntegerSchema = z.coerce.number().int().positive();
const periodQuerySchema = z.object({
  period: z.enum(PERIODS).default('today'),
  since: z.iso.date().optional(),
  until: z.iso.date().optional(),
});
const usageQuerySchema = z.object({ by: z.enum(USAGE_GROUPS).default('day') });
const filterTextSchema = z.string().max(500).optional();
const conversationQuerySchema = z.object({
  query: filterTextSchema,
  agent: filterTextSchema,
  project: filterTextSchema,
  model: filterTextSchema,
  kind: filterTextSchema,
  skipped: filterTextSchema,
  miss: filterTextSchema,
  only: z.enum(CONVERSATION_STATES).optional(),
  sort: z.enum(CONVERSATION_SORTS).optional(),
  order: z.enum(['asc', 'desc']).optional(),
  limit: positiveIntegerSchema.max(500).optional(),
  offset: z.coerce.number().int().nonnegative().optional(),
});
const idParamsSchema = z.object({ id: z.string() });
const exportQuerySchema = z.object({ format: z.enum(['csv', 'json']).default('csv') });
const pageQuerySchema = z.object({
  limit: positiveIntegerSchema.max(500).default(100),
  before: positiveIntegerSchema.optional(),
  session: filterTextSchema,
  rejected: z.stringbool().optional(),
});

const EMPTY_LEDGER_STATUS: LedgerStatus = {
  today: null,
  apiEquivalent: false,
  quota: [],
  nextExpiry: null,
  lastRequestAt: {},
};

export async function registerLedgerRoutes(app: FastifyInstance, tenantContext: TenantContext): Promise<void> {
  const { ledger } = tenantContext;
  addRoute(app, 'GET /control/status', () => buildStatusReport(tenantContext));
  addRoute(app, 'GET /control/savings', async ({ query }) => ledger.callWorker('savings', parsePeriod(query)));
  addRoute(app, 'GET /control/cache', async ({ query }) => ledger.callWorker('cache', parsePeriod(query)));
  addRoute(app, 'GET /control/quota', () => ledger.callWorker('quota', undefined));

  addRoute(app, 'GET /control/savings/export', async ({ query }, reply) => {
    const { format } = validateInput(exportQuerySchema, query);
    const report = await ledger.callWorker('savings', parsePeriod(query));
    reply.header('content-disposition', `attachment; filename="headroom-savings-${report.period}.${format}"`);
    return format === 'json' ? report : reply.type('text/csv; charset=utf-8').send(formatSavingsCsv(report));
  });

  addRoute(app, 'GET /control/requests', async ({ query }) => {
    const { rejected, ...filter } = validateInput(pageQuerySchema, query);
    return ledger.callWorker('requests', { ...filter, only: rejected ? 'rejected' : undefined });
  });

  addRoute(app, 'GET /control/requests/:id', async ({ params }) => {
    const requestId = validateInput(z.object({ id: positiveIntegerSchema }), params).id;
    return (await ledger.callWorker('request', requestId)) ?? throwNotFound(`request ${requestId}`);
  });

  addRoute(app, 'GET /control/usage', async ({ query }) =>
    ledger.callWorker('usage', { ...validateInput(usageQuerySchema, query), period: parsePeriod(query) }),
  );
  addRoute(app, 'GET /control/conversations', async ({ query }) =>
    ledger.callWorker('conversations', {
      ...validateInput(conversationQuerySchema, query),
      period: parsePeriod(query),
    }),
  );
  addRoute(app, 'GET /control/conversations/:id', async ({ params }) => {
    const { id } = validateInput(idParamsSchema, params);
    return (await ledger.callWorker('conversation', id)) ?? throwNotFound(`conversation ${id}`);
  });
  addRoute(app, 'GET /control/sessions/:id', async ({ params }) => {
    const { id } = validateInput(idParamsSchema, params);
    return (await ledger.callWorker('conversationBySession', id)) ?? throwNotFound(`session ${id}`);
  });
  addRoute(app, 'DELETE /control/conversations/:id/title', async ({ params }) => {
    await ledger.eraseTitle(validateInput(idParamsSchema, params).id);
    return {};
  });
}

function parsePeriod(query: unknown): ReportPeriod {
  const { period, since, until } = validateInput(periodQuerySchema, query);
  if (since && until && since > until)
    throw new HeadroomError('invalid_request', `since (${since}) is after until (${until}).`);
  return since || until ? { since, until } : period;
}

function throwNotFound(subject: string): never {
  throw new HeadroomError('not_found', `The ledger has no ${subject}.`);
}

/** Succeeds even if the ledger cannot be read, because the tray still needs the service state. */
async function buildStatusReport(tenantContext: TenantContext): Promise<StatusReport> {
  const ledgerStatus = await tenantContext.ledger.callWorker('status', undefined).catch((error) => {
    tenantContext.healthIssues.report('ledger-failed', error);
    return EMPTY_LEDGER_STATUS;
  });
  const { paused, level } = tenantContext.settings.current;
  const problems = tenantContext.healthIssues.activeMessages;
  const state = problems.length > 0 ? 'degraded' : paused ? 'paused' : 'on';
  return { state, paused, level, problems, inFlight: tenantContext.inFlightCount, ...ledgerStatus };
}
