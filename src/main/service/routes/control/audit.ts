import type { FastifyInstance } from 'fastify';
import * as z from 'zod';
import type { AuditState } from '../../../../core/audit/types.ts';
import { PERIODS } from '../../../../core/ledger/report-types.ts';
import { validateInput } from '../../../../core/util/validation.ts';
import { createScanRunner } from '../../../workers/scan-runner.ts';
import type { TenantContext } from '../../context.ts';
import { addRoute } from './add-route.ts';

const auditRequestSchema = z.object({ period: z.enum(PERIODS).default('all') }).prefault({});

/** Transcripts are read only on request, and the last report is kept only in memory. */
export async function registerAuditRoutes(app: FastifyInstance, { paths, settings }: TenantContext): Promise<void> {
  const auditRunner = createScanRunner('audit');
  let settledState: AuditState | undefined = { state: 'idle' };
  const getState = (): AuditState => settledState ?? { state: 'running', share: auditRunner.getProgress() };
  app.addHook('onClose', auditRunner.close);

  addRoute(app, 'GET /control/audit', getState);
  addRoute(app, 'POST /control/audit', ({ body }) => {
    const { period } = validateInput(auditRequestSchema, body);
    if (!settledState) return getState();
    settledState = undefined;
    auditRunner.run({ paths, settings: settings.current, period }).then((finishedState) => {
      settledState = finishedState;
    });
    return getState();
  });
}
