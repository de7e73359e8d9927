import type { FastifyInstance, FastifyRequest } from 'fastify';
import { toObject } from '../../../../core/util/json.ts';
import type { MemoryTaskInput } from '../../../workers/tasks/memory.ts';
import { createWorkerThread } from '../../../workers/thread.ts';
import type { TenantContext } from '../../context.ts';
import { addRoute } from './add-route.ts';

/** Manages the memory of all projects, in a worker thread. These routes work even if the memory setting is off. */
export async function registerMemoryRoutes(app: FastifyInstance, { paths }: TenantContext): Promise<void> {
  const worker = createWorkerThread();
  app.addHook('onClose', worker.close);

  const createHandler =
    <Output>(operation: MemoryTaskInput['operation']) =>
    async ({ params, query, body }: FastifyRequest) => {
      const input = { ...toObject(body), ...toObject(query), ...toObject(params) };
      return worker.run('memory', { paths, operation, input }) as Promise<Output>;
    };

  addRoute(app, 'GET /control/memory', createHandler('projects'));
  addRoute(app, 'POST /control/memory', createHandler('saveInDirectory'));
  addRoute(app, 'GET /control/memory/:project', createHandler('list'));
  addRoute(app, 'POST /control/memory/:project', createHandler('save'));
  addRoute(app, 'GET /control/memory/:project/export', createHandler('export'));
  addRoute(app, 'GET /control/memory/:project/:id', createHandler('show'));
  addRoute(app, 'PATCH /control/memory/:project/:id', createHandler('update'));
  addRoute(app, 'DELETE /control/memory/:project/:id', createHandler('delete'));
}
