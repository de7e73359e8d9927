import { identifyClient, sanitizeName } from '../../../core/ledger/record/client-identity.ts';
import type { Exchange } from '../context.ts';

export type RequestMetadata = ReturnType<typeof getRequestMetadata>;

/** Returns the fields that logs and traces may contain: no header, query string, project or message content. */
export function getRequestMetadata(exchange: Exchange, tenant: string | undefined) {
  const { at: timestamp, path, upstream, status, usage, addedMs, outcomes, conversation } = exchange;
  const caller = identifyClient(exchange, conversation?.entries ?? []);
  const compressedOutcomes = outcomes.filter(({ record }) => record.text !== undefined);
  return {
    tenant,
    agent: caller.agent,
    conversation: conversation && caller.conversation,
    path: sanitizeName(path),
    upstream,
    model: conversation?.model && sanitizeName(conversation.model),
    status,
    durationMs: Date.now() - timestamp,
    addedMs: Number(addedMs.toFixed(2)),
    usage,
    results: outcomes.length,
    shortened: compressedOutcomes.length,
    tokensSaved: compressedOutcomes.reduce((sum, { record }) => sum + record.tokensSaved, 0),
  };
}
