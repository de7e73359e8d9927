import { join } from 'node:path';
import type { JsonObject } from '../util/json.ts';
import { toObject, toStringOrEmpty } from '../util/json.ts';
import { isModelEntry } from '../wire/entries.ts';
import { parseOpenAiUsage } from '../wire/openai-common.ts';
import { responsesWireFormat } from '../wire/responses/index.ts';
import type { TokenUsage } from '../wire/types.ts';
import { parseRowTimestamp, readJsonRows } from './json-lines.ts';
import { buildTurns, type RowHandler, type TurnBuilder } from './turn-builder.ts';
import type { ScanProgress, TranscriptReader, TranscriptRequest } from './types.ts';

/** A fork starts with copies of its parent's rows, with new timestamps. No real response completes this soon. */
const FORK_COPY_WINDOW_MS = 1000;

/** Codex writes one file per thread, with Responses API items and a token count after each response. */
export const codexReader: TranscriptReader = {
  agent: 'codex',
  getDirectories: (home, { CODEX_HOME }) =>
    ['sessions', 'archived_sessions'].map((name) => join(CODEX_HOME || join(home, '.codex'), name)),
  rewritesTimestamps: true,
  matchesFile: (_name, rows) => rows.some(({ type }) => type === 'session_meta' || type === 'response_item'),
  read: (path, progress) => [buildTurns(readJsonRows(path, progress), progress, createRowHandler)],
};

function createRowHandler(builder: TurnBuilder, { skipped }: ScanProgress): RowHandler {
  let model = '';
  let lastTotal = '';
  let copiedUntil = -Infinity;

  /** Returns the open request if it has no usage yet, or else a new one. */
  function getPendingRequest(id: unknown, timestamp: unknown): TranscriptRequest {
    if (builder.request && !builder.request.usage) return builder.request;
    return {
      id: toStringOrEmpty(id) || `${toStringOrEmpty(timestamp)} ${builder.entryCount}`,
      at: parseRowTimestamp(timestamp),
      model,
    };
  }

  function handleResponseItem(item: JsonObject, timestamp: unknown): void {
    const { entries = [], tools = [] } = responsesWireFormat.parseRequest({ input: [item] }) ?? {};
    if (tools.length > 0)
      builder.tools = [...new Map([...builder.tools, ...tools].map((tool) => [tool.name, tool])).values()];
    // The provider runs this tool itself, so the wire format has no entry for it.
    if (item.type === 'web_search_call')
      entries.push({ type: 'call', id: toStringOrEmpty(item.id), name: 'web_search', input: item.action });
    if (entries.some(isModelEntry)) {
      builder.addResponse(getPendingRequest(item.call_id ?? item.id, timestamp), entries);
    } else builder.addInput(entries);
  }

  function handleTokenCount({ total_token_usage, last_token_usage }: JsonObject, timestamp: unknown): void {
    const total = JSON.stringify(total_token_usage ?? timestamp);
    const usageFields = {
      usage: parseUsage(toObject(last_token_usage)),
      isCopy: parseRowTimestamp(timestamp) <= copiedUntil,
    };
    // A rate limit event repeats the last count.
    if (total === lastTotal) skipped.duplicateUsage++;
    else builder.addResponse({ ...getPendingRequest(undefined, timestamp), ...usageFields }, []);
    lastTotal = total;
  }

  return ({ type, timestamp, payload: rawPayload }) => {
    const payload = toObject(rawPayload);
    if (type === 'session_meta' || type === 'turn_context') {
      builder.directory ||= toStringOrEmpty(payload.cwd);
      model = toStringOrEmpty(payload.model) || model;
      if (payload.forked_from_id && builder.entryCount === 0)
        copiedUntil = Math.max(copiedUntil, parseRowTimestamp(timestamp) + FORK_COPY_WINDOW_MS);
    } else if (type === 'response_item') handleResponseItem(payload, timestamp);
    else if (type === 'compacted') builder.rewind(0);
    else if (payload.type === 'token_count' && payload.info) handleTokenCount(toObject(payload.info), timestamp);
    else return false;
    return true;
  };
}

function parseUsage({
  input_tokens,
  cached_input_tokens,
  cache_write_input_tokens,
  output_tokens,
}: JsonObject): TokenUsage {
  const details = { cached_tokens: cached_input_tokens, cache_write_tokens: cache_write_input_tokens };
  return parseOpenAiUsage(input_tokens, details, output_tokens);
}
