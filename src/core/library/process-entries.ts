import { LRUCache } from 'lru-cache';
import { getErrorMessage } from '../errors.ts';
import { compressToolResult } from '../pipeline/compress-result.ts';
import { ConversationState } from '../pipeline/conversation-state.ts';
import { decideCompression } from '../pipeline/decision.ts';
import { containsMarker } from '../pipeline/markers.ts';
import { computeRecordKey } from '../pipeline/record-keys.ts';
import type { CompressionDecision, CompressionPolicy } from '../pipeline/types.ts';
import { loadTokenCounter } from '../tokens/count.ts';
import { serializeToolInput } from '../tool-call/index.ts';
import { sumBy } from '../util/collections.ts';
import { hashText } from '../util/hash.ts';
import type { ConversationEntry, ToolResultEntry } from '../wire/types.ts';

const MAX_CACHE_CHARS = 32_000_000;
/** Approximate size of a cache entry, excluding its texts. */
const ENTRY_OVERHEAD_CHARS = 300;

interface EntryOutcome extends Partial<CompressionDecision> {
  tokensBefore: number;
  tokensAfter: number;
  /** The error message if compression failed. */
  failure?: string;
}

/** An entry with its outcome. Only a result has a `record`. */
export interface ProcessedEntry extends EntryOutcome {
  entry: ConversationEntry;
}

/** Keyed by a hash of all inputs of an outcome: the policy, the entry and all preceding entries. */
const outcomeCache = new LRUCache<string, EntryOutcome>({
  maxSize: MAX_CACHE_CHARS,
  sizeCalculation: ({ original, record }) =>
    ENTRY_OVERHEAD_CHARS + (original?.text.length ?? 0) + (record?.text?.length ?? 0),
});

/**
 * Compresses each result based only on the preceding entries, so a growing history keeps its prefix in any process. A
 * cached entry costs one hash.
 */
export async function processEntries(
  entries: readonly ConversationEntry[],
  policy: CompressionPolicy,
): Promise<ProcessedEntry[]> {
  const state = new ConversationState();
  const processed: ProcessedEntry[] = [];
  let prefix = JSON.stringify(policy);
  for (const entry of entries) {
    const text = entry.type === 'call' ? `${entry.name} ${serializeToolInput(entry)}` : entry.text;
    const isTracked = affectsConversationState(entry);
    const key = hashText(`${isTracked ? prefix : ''} ${entry.type} ${getCallId(entry)}\n${text}`, 32);
    const outcome = outcomeCache.get(key) ?? (await processEntry(entry, text, state, policy));
    outcomeCache.set(key, outcome);
    processed.push({ ...outcome, entry });
    if (!isTracked) continue;
    prefix = key;
    if (entry.type !== 'result') state.addEntry(entry);
    else if (outcome.record) state.addResult(entry, outcome.record);
  }
  return processed;
}

/** A changing system prompt must not change the results, and an eviction marker is not the user's query. */
const affectsConversationState = (entry: ConversationEntry): boolean =>
  entry.type !== 'system' && !(entry.type === 'user' && containsMarker(entry.text));

function getCallId(entry: ConversationEntry): string {
  if (entry.type === 'call') return entry.id;
  return entry.type === 'result' ? entry.callId : '';
}

async function processEntry(
  entry: ConversationEntry,
  text: string,
  state: ConversationState,
  policy: CompressionPolicy,
): Promise<EntryOutcome> {
  const countTokens = await loadTokenCounter();
  const tokensBefore = countTokens(text);
  if (entry.type !== 'result') return { tokensBefore, tokensAfter: tokensBefore };
  const decision = await decideOrPassThrough(entry, state, policy);
  const compressedText = decision.record.text;
  return {
    ...decision,
    tokensBefore,
    tokensAfter: compressedText === undefined ? tokensBefore : countTokens(compressedText),
  };
}

export async function decideOrPassThrough(
  result: ToolResultEntry,
  state: ConversationState,
  policy: CompressionPolicy,
): Promise<CompressionDecision & Pick<EntryOutcome, 'failure'>> {
  const slot = { result, key: computeRecordKey(result), variant: 0 };
  let failure: string | undefined;
  const decision = await decideCompression(slot, state, policy, compressToolResult, (error) => {
    failure = getErrorMessage(error);
  });
  return { ...decision, failure };
}

export const sumTokensAfter = (processed: readonly ProcessedEntry[]): number =>
  sumBy(processed, ({ tokensAfter }) => tokensAfter);
