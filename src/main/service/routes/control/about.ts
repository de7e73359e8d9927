import type { FastifyInstance } from 'fastify';
import type { AboutReport } from '../../../api/service.ts';
import { VERSION } from '../../../platform/build-info.ts';
import type { TenantContext } from '../../context.ts';
import { addRoute } from './add-route.ts';

export async function registerAboutRoutes(app: FastifyInstance, tenantContext: TenantContext): Promise<void> {
  const { directory, tenant } = tenantContext.paths;
  addRoute(
    app,
    'GET /control/about',
    (): AboutReport => ({
      version: VERSION,
      ...(tenant ? { tenant } : { folder: directory }),
      demo: tenantContext.isDemo ?? false,
    }),
  );
}
