import type { AddressInfo } from 'node:net';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import * as z from 'zod';
import { getErrorMessage, HeadroomError } from '../../../../core/errors.ts';
import { createSerialQueue } from '../../../../core/util/async.ts';
import { validateInput } from '../../../../core/util/validation.ts';
import type { Installation } from '../../../agents/headroom-installation.ts';
import type { RecommendationsReport } from '../../../api/optimize.ts';
import type { LeverPlan } from '../../../optimize/controller.ts';
import { createScanRunner } from '../../../workers/scan-runner.ts';
import type { TenantContext } from '../../context.ts';
import { addRoute } from './add-route.ts';

const leverParamsSchema = z.object({ id: z.string() });
const toggleSchema = z.object({ applied: z.boolean(), keep: z.array(z.string()).optional() });

/** Transcripts are read only on request. */
export async function registerOptimizeRoutes(app: FastifyInstance, { paths, settings }: TenantContext): Promise<void> {
  const runner = createScanRunner('optimize');
  const [enqueueAnalysis, enqueueChange] = [createSerialQueue(), createSerialQueue()];
  let latest: Pick<RecommendationsReport, 'analysis' | 'failure'> = { analysis: null, failure: null };
  let pendingAnalysisCount = 0;
  /** Cached, because starting a shell can take a second. */
  let shellEnvironment: NodeJS.ProcessEnv | undefined;
  app.addHook('onClose', runner.close);

  async function loadInstallation(): Promise<Installation> {
    const { createServiceInstallation } = await import('../../../agents/headroom-installation.ts');
    shellEnvironment ??= await (await import('../../../agents/login-shell.ts')).readLoginShellEnvironment(process.env);
    const { port } = app.server.address() as AddressInfo;
    return createServiceInstallation(paths, settings, `http://127.0.0.1:${port}`, { ...shellEnvironment });
  }

  async function analyze(): Promise<void> {
    const outcome = await runner.run({
      installation: await loadInstallation(),
      settings: settings.current,
      period: '30d',
    });
    if (outcome.state === 'failed') throw new Error(outcome.message);
    latest = { analysis: { ...outcome.report, at: outcome.at }, failure: null };
  }

  /** A running analysis may have read the old state, so one more can wait behind it. */
  function startAnalysis(): void {
    if (pendingAnalysisCount === 2) return;
    pendingAnalysisCount++;
    void enqueueAnalysis(analyze)
      .catch((error) => {
        latest = { ...latest, failure: getErrorMessage(error) };
      })
      .finally(() => pendingAnalysisCount--);
  }

  async function buildReport(): Promise<RecommendationsReport> {
    const { readAppliedLevers } = await import('../../../optimize/applied-levers.ts');
    const progress = pendingAnalysisCount > 0 ? runner.getProgress() : null;
    return { ...latest, progress, applied: readAppliedLevers(paths, settings.current) };
  }

  async function planToggle({ params, body }: FastifyRequest): Promise<LeverPlan> {
    const { id } = validateInput(leverParamsSchema, params);
    const { applied, keep } = validateInput(toggleSchema, body);
    const { LeverController } = await import('../../../optimize/controller.ts');
    const controller = new LeverController(await loadInstallation(), settings);
    if (!applied) return controller.planUndo(id);
    if (latest.analysis) return controller.planApply(latest.analysis, id, keep);
    throw new HeadroomError('invalid_request', 'There is no analysis yet. Start one with POST /control/optimize.');
  }

  addRoute(app, 'GET /control/optimize', buildReport);
  addRoute(app, 'POST /control/optimize', () => {
    if (pendingAnalysisCount === 0) startAnalysis();
    return buildReport();
  });
  addRoute(app, 'POST /control/optimize/:id/preview', async (request) => ({
    changes: (await planToggle(request)).changes,
  }));
  addRoute(app, 'PUT /control/optimize/:id', async (request) => {
    await enqueueChange(async () => (await planToggle(request)).commit());
    // The levers overlap, so the other forecasts have changed.
    if (latest.analysis) startAnalysis();
    return buildReport();
  });
}
