import type { PriceKey, PriceTable } from '../ledger/prices.ts';
import { type CacheState, computeCacheState, detectCacheMiss } from '../prompt-cache/cache-state.ts';
import { computePrefixFingerprint } from '../prompt-cache/fingerprint.ts';
import { computePromptLayout } from '../prompt-cache/prompt-layout.ts';
import type { TranscriptRequest, TranscriptTurn } from '../transcripts/types.ts';
import { sumPromptTokens } from '../wire/token-usage.ts';

/** Only expiry is detected, which needs no prompt. Transcripts omit most of what causes the other misses. */
const EMPTY_CONVERSATION = { tools: [], entries: [] };
const EMPTY_PROMPT = {
  layout: computePromptLayout(EMPTY_CONVERSATION, new Map()),
  fingerprint: computePrefixFingerprint(EMPTY_CONVERSATION),
};

export interface BillingOptions {
  prices: PriceTable;
  /** Requests before this timestamp are replayed, because later ones depend on them, but are not counted. */
  since?: number;
}

export interface RequestBill {
  priceKey: PriceKey;
  /** The request's time, model and usage, and the provider's cache after it. */
  cache: CacheState;
  previousCache?: CacheState;
  /** Tokens that were billed again because `previousCache` had expired. */
  expiredTokens: number;
}

export interface BilledTurn extends TranscriptTurn {
  /** Absent if the transcript records no usage for the turn. */
  bill?: RequestBill;
  /** The turn is in the period, and is not a copy from another transcript. */
  isCounted: boolean;
}

/** Adds the bill to each of `turns`, and lowers `retainedEntryCount` after a compaction that was not recorded. */
export async function* readBilledTurns(
  turns: AsyncIterable<TranscriptTurn>,
  { prices, since = 0 }: BillingOptions,
): AsyncIterable<BilledTurn> {
  let cache: CacheState | undefined;
  let [recordedEntryCount, compactedEntryCount] = [0, 0];
  for await (const turn of turns) {
    const { retainedEntryCount, request } = turn;
    const bill = request && computeRequestBill(request, prices, cache);
    compactedEntryCount =
      retainedEntryCount === recordedEntryCount && hasPromptHalved(bill)
        ? retainedEntryCount
        : Math.min(compactedEntryCount, retainedEntryCount);
    recordedEntryCount = retainedEntryCount + turn.inputEntries.length + turn.responseEntries.length;
    cache = bill?.cache ?? cache;
    yield {
      ...turn,
      retainedEntryCount: retainedEntryCount - compactedEntryCount,
      bill,
      isCounted: !turn.isDuplicate && (request?.at ?? 0) >= since,
    };
  }
}

function computeRequestBill(
  { at, model, usage }: TranscriptRequest,
  prices: PriceTable,
  previousCache?: CacheState,
): RequestBill | undefined {
  if (!usage || sumPromptTokens(usage) === 0) return undefined;
  const request = { at, model: model || 'unknown', ...EMPTY_PROMPT };
  const miss = detectCacheMiss(request, usage, previousCache);
  return {
    priceKey: prices.getPriceKey(request.model, at, sumPromptTokens(usage)),
    cache: computeCacheState(request, usage, previousCache),
    previousCache,
    expiredTokens: miss?.cause === 'expired' ? miss.tokens : 0,
  };
}

/** A prompt under half the previous size no longer contains the history. */
const hasPromptHalved = (bill?: RequestBill): boolean =>
  bill?.previousCache !== undefined &&
  sumPromptTokens(bill.cache.usage) < sumPromptTokens(bill.previousCache.usage) / 2;
