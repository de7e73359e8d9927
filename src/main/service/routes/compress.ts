import type { FastifyInstance } from 'fastify';
import { ensureOriginalsStored } from '../../../core/store/original-store.ts';
import { getOnDemandLevel } from '../../settings/schema.ts';
import { createWorkerThread } from '../../workers/thread.ts';
import type { TenantContext } from '../context.ts';

/** The worker handles one request at a time, so a slow one must not block it indefinitely. */
const COMPRESS_TIMEOUT_MS = 60_000;

/** Exposes the library over HTTP. A worker parses, compresses and counts, so that a long history stalls no proxied stream. */
export async function registerCompressRoutes(app: FastifyInstance, { settings, store }: TenantContext): Promise<void> {
  const worker = createWorkerThread();
  app.addHook('onClose', worker.close);
  app.addContentTypeParser('application/json', { parseAs: 'string' }, (_request, json, done) => done(null, json));

  app.post('/v1/compress', async ({ body = '' }, reply) => {
    const { neverTouch } = settings.current;
    const input = { json: String(body), level: getOnDemandLevel(settings.current), neverTouch };
    const output = await worker.run('compressMessages', input, AbortSignal.timeout(COMPRESS_TIMEOUT_MS));
    await ensureOriginalsStored(store, output.originals);
    return reply.type('application/json').send(output.json);
  });
}
