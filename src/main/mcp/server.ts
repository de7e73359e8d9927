import { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { PERIODS, type Period, type SavingsReport } from '../../core/ledger/report-types.ts';
import type { CompressionOutput } from '../../core/pipeline/types.ts';
import { findOriginal } from '../../core/retrieve/find-original.ts';
import type { queryOriginal } from '../../core/retrieve/index.ts';
import { RETRIEVE_TOOL_DESCRIPTION, retrieveToolInputSchema } from '../../core/retrieve/tool.ts';
import type { Store } from '../../core/store/types.ts';
import { RETRIEVE_TOOL_NAME } from '../../core/tool-call/tool-patterns.ts';
import { VERSION } from '../platform/build-info.ts';
import { createLenientSchema, createTextResult, READ_ONLY_ANNOTATIONS } from './tool-helpers.ts';

/** Includes the tool name, because Codex shows the model only this text until the model searches for the tool. */
const INSTRUCTIONS = `Some tool results are shortened, with a «marker» where text is missing. ${RETRIEVE_TOOL_NAME} returns that text.`;

/** The data source of the tools: the local data directory, or one tenant of a gateway. */
interface McpBackend {
  withStore<Value>(task: (store: Store) => Promise<Value>): Promise<Value>;
  queryOriginal: typeof queryOriginal;
  compress(text: string, query?: string): Promise<CompressionOutput>;
  getSavings(period: Period): Promise<SavingsReport>;
}

export function createMcpServer(backend: McpBackend): McpServer {
  const server = new McpServer({ name: 'headroom', version: VERSION }, { instructions: INSTRUCTIONS });

  server.registerTool(
    RETRIEVE_TOOL_NAME,
    {
      description: RETRIEVE_TOOL_DESCRIPTION,
      inputSchema: createLenientSchema(retrieveToolInputSchema),
      annotations: READ_ONLY_ANNOTATIONS,
      // Claude Code would otherwise defer the tool, which costs a turn at the first retrieval.
      _meta: { 'anthropic/alwaysLoad': true, 'anthropic/maxResultSizeChars': 500_000 },
    },
    async ({ hash, ...retrieval }) => {
      const { text, picture: image } = await backend.withStore((store) => findOriginal(store, hash));
      if (image) return { content: [{ type: 'image', data: image.data, mimeType: image.mediaType }] };
      const { content, footer } = await backend.queryOriginal(text, retrieval);
      return createTextResult(content, footer);
    },
  );

  server.registerTool(
    'headroom_compress',
    {
      description: 'Shortens a long log, JSON, table or page, and keeps the original retrievable.',
      inputSchema: createLenientSchema(
        z.object({ content: z.string(), query: z.string().optional().describe('What you want to know') }),
      ),
      annotations: READ_ONLY_ANNOTATIONS,
    },
    async ({ content, query }) => {
      const { buildTextCompressionReport } = await import('../local-compression.ts');
      return createTextResult(
        JSON.stringify(await buildTextCompressionReport(content, await backend.compress(content, query))),
      );
    },
  );

  server.registerTool(
    'headroom_stats',
    {
      description: 'What Headroom has saved.',
      inputSchema: createLenientSchema(z.object({ period: z.enum(PERIODS).default('all') })),
      annotations: READ_ONLY_ANNOTATIONS,
    },
    async ({ period }) => {
      const { formatSavingsReport } = await import('../reports/savings.ts');
      return createTextResult(formatSavingsReport(await backend.getSavings(period), { breakdowns: false }));
    },
  );

  return server;
}
