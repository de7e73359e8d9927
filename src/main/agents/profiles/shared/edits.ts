import { toObject } from '../../../../core/util/json.ts';
import type { ConfigEdit, KeySelector } from '../../config-edits/types.ts';
import type { ProfileContext } from '../../types.ts';

export const listConfigKeys = (context: ProfileContext, file: string, ...path: KeySelector[]): string[] =>
  Object.keys(toObject(context.readConfig(file, ...path)));

/** Builds one edit under `path` for each entry of `values`. */
export const buildKeyEdits = (file: string, path: KeySelector[], values: Record<string, unknown>): ConfigEdit[] =>
  Object.entries(values).map(([key, value]) => ({ file, path: [...path, key], value }));

/** Registers Headroom's MCP server under `table`, with any agent-specific `extraFields`. */
export const buildMcpServerEdits = (
  { mcpServer }: ProfileContext,
  file: string,
  table = 'mcpServers',
  extraFields = {},
): ConfigEdit[] => buildKeyEdits(file, [table], { headroom: { ...mcpServer, ...extraFields } });

/** For agents that accept no MCP server per launch: returns a note if Headroom's is not in their config. */
export const getMissingRetrievalNotes = (
  context: ProfileContext,
  agentId: string,
  file: string,
  table = 'mcpServers',
): string[] =>
  context.readConfig(file, table, 'headroom')
    ? []
    : [
        `This agent cannot retrieve yet, so compression is lossless. To save more, run \`headroom mcp install ${agentId}\`.`,
      ];

export const LOSSLESS_ONLY_NOTE =
  'This agent does not declare MCP tools in its requests, so Headroom uses only lossless compression.';
