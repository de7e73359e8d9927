// Describes the requests that Claude Code sends directly as the proxy would have seen them, for the ledger.
import * as z from 'zod';
import type { CompressionOutcome } from '../../../core/pipeline/types.ts';
import { RETRIEVE_TOOL_DESCRIPTION, retrieveToolInputSchema } from '../../../core/retrieve/tool.ts';
import { RETRIEVE_TOOL_NAME } from '../../../core/tool-call/tool-patterns.ts';
import { parseAnthropicUsage } from '../../../core/wire/anthropic/response.ts';
import { findWireFormat } from '../../../core/wire/index.ts';
import type { ConversationEntry } from '../../../core/wire/types.ts';
import type { PluginConversation, PluginResponse } from '../../api/plugin.ts';
import type { Exchange } from '../context.ts';

const MESSAGES_PATH = '/v1/messages';
const WINDOW_NAMES = new Map([
  ['five_hour', '5h'],
  ['seven_day', '7d'],
]);
/** Claude Code shows a plugin no tool schemas. Headroom's own is a cost that the ledger subtracts. */
const RETRIEVE_DECLARATION = {
  name: `mcp__headroom__${RETRIEVE_TOOL_NAME}`,
  description: RETRIEVE_TOOL_DESCRIPTION,
  input_schema: z.toJSONSchema(retrieveToolInputSchema, { io: 'input' }),
};

/** Creates the exchange of a request that has no response yet. */
export const createPluginExchange = (
  { sessionId, agentId, project, model, canRetrieve }: PluginConversation,
  entries: ConversationEntry[],
  outcomes: CompressionOutcome[],
  addedMs: number,
): Exchange => ({
  at: Date.now(),
  path: MESSAGES_PATH,
  upstream: 'plugin',
  project,
  requestHeaders: {
    'user-agent': 'claude-code',
    'x-claude-code-session-id': sessionId,
    'x-claude-code-agent-id': agentId,
  },
  responseHeaders: {},
  status: 200,
  wire: findWireFormat(MESSAGES_PATH),
  conversation: {
    model,
    entries,
    tools: canRetrieve ? [{ name: RETRIEVE_DECLARATION.name, declaration: RETRIEVE_DECLARATION }] : [],
  },
  outcomes,
  quotaReports: [],
  addedMs,
});

/** Returns `exchange` with the usage and the subscription windows of its response. */
export function addPluginResponse(exchange: Exchange, { usage, rateLimits }: PluginResponse): Exchange {
  const quotaHeaders = rateLimits.flatMap(({ kind, percentUsed, resetsAt = '' }) => {
    if (!WINDOW_NAMES.has(kind)) return [];
    const prefix = `anthropic-ratelimit-unified-${WINDOW_NAMES.get(kind)}`;
    return [
      [`${prefix}-utilization`, String(percentUsed / 100)],
      [`${prefix}-reset`, resetsAt],
    ];
  });
  // Only a subscription reports these windows, and the ledger identifies one by this header.
  const subscriptionHeaders = quotaHeaders.length > 0 && { 'anthropic-beta': 'oauth-' };
  return {
    ...exchange,
    requestHeaders: { ...exchange.requestHeaders, ...subscriptionHeaders },
    responseHeaders: Object.fromEntries(quotaHeaders),
    conversation: exchange.conversation && { ...exchange.conversation, model: usage.model },
    usage: parseAnthropicUsage({ usage: { ...usage, cache_creation: usage } }, undefined),
  };
}
