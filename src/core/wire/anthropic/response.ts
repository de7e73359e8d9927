import type { JsonObject } from '../../util/json.ts';
import { toNumber, toObject, toObjectArray, toStringOrEmpty, tryParseJson } from '../../util/json.ts';
import type { AccumulatedResponse, AuxiliaryUsage, ModelTurnFormat, TokenUsage } from '../types.ts';

/** The block fields that are streamed as deltas. */
const STREAMED_FIELDS = ['text', 'thinking', 'signature', 'partial_json'];

export const anthropicTurnFormat: ModelTurnFormat = {
  isModelItem: ({ role }) => role === 'assistant',
  accumulateResponse: accumulateAnthropicResponse,
  // An empty text block is valid in a response, but not in a request.
  toRequestItems: (items) =>
    items.map((item) => ({ ...item, content: toObjectArray(item.content).filter(({ text }) => text !== '') })),
};

/** https://platform.claude.com/docs/en/build-with-claude/streaming */
export function accumulateAnthropicResponse(event: JsonObject, response: AccumulatedResponse): void {
  if (event.type === 'message' || event.type === 'message_start') {
    const { id, content } = toObject(event.message ?? event);
    response.id = toStringOrEmpty(id);
    response.items = [{ role: 'assistant', content: toObjectArray(content) }];
  }
  if (event.type === 'message' || event.type === 'message_stop') response.isComplete = true;
  const blocks = (response.items[0]?.content ?? []) as JsonObject[];
  const block = blocks[toNumber(event.index)];
  if (event.type === 'content_block_start') blocks.push({ ...toObject(event.content_block) });
  else if (event.type === 'content_block_delta' && block) applyDelta(block, toObject(event.delta));
  else if (event.type === 'content_block_stop' && block) {
    if (block.partial_json) block.input = tryParseJson(toStringOrEmpty(block.partial_json)) ?? {};
    delete block.partial_json;
  }
}

function applyDelta(block: JsonObject, delta: JsonObject): void {
  for (const field of STREAMED_FIELDS)
    if (field in delta) block[field] = toStringOrEmpty(block[field]) + toStringOrEmpty(delta[field]);
  if (delta.citation) block.citations = [...toObjectArray(block.citations), delta.citation];
}

/** `message_delta` is cumulative and omits unchanged counts, including the split by TTL. */
export function parseAnthropicUsage(event: unknown, previousUsage: TokenUsage | undefined): TokenUsage | undefined {
  const { message, usage: eventUsage } = toObject(event);
  const reportedUsage = eventUsage ?? toObject(message).usage;
  if (!reportedUsage) return previousUsage;
  const usage = toObject(reportedUsage);
  const cacheWriteLong = toNumber(
    toObject(usage.cache_creation).ephemeral_1h_input_tokens,
    previousUsage?.cacheWriteLong,
  );
  const cacheWriteTotal = toNumber(
    usage.cache_creation_input_tokens,
    (previousUsage?.cacheWrite ?? 0) + cacheWriteLong,
  );
  return {
    input: toNumber(usage.input_tokens, previousUsage?.input),
    cacheRead: toNumber(usage.cache_read_input_tokens, previousUsage?.cacheRead),
    cacheWrite: Math.max(0, cacheWriteTotal - cacheWriteLong),
    cacheWriteLong,
    output: toNumber(usage.output_tokens, previousUsage?.output),
  };
}

/** The top-level counts exclude the tokens of server-side compactions and of an advisor model. */
export function parseAnthropicAuxiliaryUsage({ usage }: JsonObject): AuxiliaryUsage[] | undefined {
  const { iterations } = toObject(usage);
  if (!iterations) return undefined;
  return toObjectArray(iterations).flatMap((iteration) => {
    const tokens = parseAnthropicUsage({ usage: iteration }, undefined);
    if (iteration.type === 'compaction') return tokens ?? [];
    return iteration.type === 'advisor_message' && tokens ? { ...tokens, model: toStringOrEmpty(iteration.model) } : [];
  });
}
