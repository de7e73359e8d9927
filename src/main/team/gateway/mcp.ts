import type { McpHttpHandler } from '@modelcontextprotocol/server';
import type { FastifyInstance } from 'fastify';
import { compressAndStoreText } from '../../../core/pipeline/compress-text.ts';
import type { TenantContext } from '../../service/context.ts';
import { queryOriginalInWorker } from '../../service/offload/retrieval.ts';
import { getOnDemandLevel } from '../../settings/schema.ts';

/** Serves MCP over streamable HTTP. It is stateless, so any replica can handle any call. */
export async function registerMcpRoutes(app: FastifyInstance, tenantContext: TenantContext): Promise<void> {
  let handler: Promise<McpHttpHandler> | undefined;
  app.addHook('preClose', async () => (await handler)?.close());

  app.all('/mcp', async ({ method, headers, body }, reply) => {
    handler ??= loadMcpHandler(tenantContext);
    const disconnectController = new AbortController();
    reply.raw.once('close', () => disconnectController.abort());
    const request = new Request('http://gateway/mcp', {
      method,
      headers: Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
      signal: disconnectController.signal,
    });
    return (await handler).fetch(request, { parsedBody: body });
  });
}

async function loadMcpHandler({ paths, settings, store, compress, ledger }: TenantContext): Promise<McpHttpHandler> {
  const [{ createMcpHandler }, { createMcpServer }] = await Promise.all([
    import('@modelcontextprotocol/server'),
    import('../../mcp/server.ts'),
  ]);
  return createMcpHandler(() =>
    createMcpServer({
      withStore: (task) => task(store),
      queryOriginal: queryOriginalInWorker,
      compress: (text, query) =>
        compressAndStoreText(
          text,
          { query, level: getOnDemandLevel(settings.current), modelsDir: paths.models },
          store,
          compress,
        ),
      getSavings: (period) => ledger.callWorker('savings', period),
    }),
  );
}
