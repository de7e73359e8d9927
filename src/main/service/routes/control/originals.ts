import { existsSync } from 'node:fs';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import * as z from 'zod';
import { HeadroomError } from '../../../../core/errors.ts';
import { validateInput } from '../../../../core/util/validation.ts';
import type { OriginalsTaskInput } from '../../../workers/tasks/originals.ts';
import { createWorkerThread } from '../../../workers/thread.ts';
import type { TenantContext } from '../../context.ts';
import { addRoute } from './add-route.ts';

const JSON_CONTENT_TYPE = 'application/json; charset=utf-8';

const optionalNumberSchema = z.coerce.number().optional();
const querySchema = z.object({
  compression: z.string().optional(),
  query: z.string().max(500).optional(),
  kind: z.string().optional(),
  since: optionalNumberSchema,
  before: optionalNumberSchema,
});
/** Deletion searches for the hash as a substring, so a short one would match unrelated rows. */
const HASH_PATTERN = /^[\da-f]{12,64}$/;
const hashParamsSchema = z.object({ hash: z.string().optional() });

export async function registerOriginalsRoutes(
  app: FastifyInstance,
  { paths, events, healthIssues, ledger }: TenantContext,
): Promise<void> {
  const worker = createWorkerThread();
  app.addHook('onClose', worker.close);

  const createHandler =
    (operation: OriginalsTaskInput['operation'], contentType = JSON_CONTENT_TYPE) =>
    async ({ method, params, query }: FastifyRequest, reply: FastifyReply) => {
      const { hash } = validateInput(hashParamsSchema, params);
      const { compression, ...filters } = validateInput(querySchema, query);
      const isValidHash = hash === undefined || HASH_PATTERN.test(hash);
      const body = isValidHash && (await worker.run('originals', { paths, operation, hash, compression, filters }));
      // This also runs if the original is gone, so that a repeated request completes an interrupted deletion.
      if (isValidHash && method === 'DELETE') await ledger.eraseLabels(hash);
      if (!body) throw new HeadroomError('not_found', `No original has the hash ${hash}. It expired, or was deleted.`);
      return reply.type(contentType).header('cache-control', 'no-store').send(Buffer.from(body.buffer));
    };

  addRoute(app, 'GET /control/originals', createHandler('list'));
  addRoute(app, 'DELETE /control/originals', createHandler('purge'));
  addRoute(app, 'GET /control/originals/:hash', createHandler('read'));
  addRoute(app, 'DELETE /control/originals/:hash', createHandler('remove'));
  addRoute(app, 'GET /control/originals/:hash/records', createHandler('records'));
  addRoute(app, 'GET /control/originals/:hash/download', createHandler('text', 'application/octet-stream'));

  events.on('evicted', () => {
    if (!existsSync(paths.searchIndex)) return;
    worker
      .run('originals', { paths, operation: 'prune' })
      .catch((error) => healthIssues.report('search-index-not-pruned', error));
  });
}
