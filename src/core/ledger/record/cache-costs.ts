import {
  type CacheState,
  type DetectedCacheMiss,
  estimateCacheReadsByTtl,
  MIN_CACHE_MISS_TOKENS,
} from '../../prompt-cache/cache-state.ts';
import { diffPrefixFingerprints } from '../../prompt-cache/fingerprint.ts';
import { allocateUncachedTokens, sumPromptTokens } from '../../wire/token-usage.ts';
import type { TokenUsage } from '../../wire/types.ts';
import type { UsageEntry } from '../usage-entry.ts';
import type { ExchangeSummary } from './exchange-summary.ts';

/** These models cache only at client-set breakpoints, so a request with no cache read may have set none. */
const EXPLICIT_CACHING_MODELS = /claude|nova/i;

/** Creates one entry for each change in the prompt prefix, with the tokens that were billed again. */
export function computeCacheBreakerEntries(
  { model, fingerprint }: ExchangeSummary,
  usage: TokenUsage,
  previousCache?: CacheState,
  miss?: DetectedCacheMiss,
): UsageEntry[] {
  if (previousCache?.model !== model || miss?.cause === 'expired') return [];
  // With automatic caching, a prompt that changes on every request is never read, so no miss is detected.
  const uncachedTokens = EXPLICIT_CACHING_MODELS.test(model)
    ? 0
    : Math.min(sumPromptTokens(previousCache.usage), sumPromptTokens(usage)) - usage.cacheRead;
  const tokens = miss?.tokens ?? (previousCache.cached === 0 ? uncachedTokens : 0);
  if (tokens < MIN_CACHE_MISS_TOKENS) return [];
  return diffPrefixFingerprints(previousCache.print, fingerprint).map((breaker) => ({
    account: 'broken',
    topic: JSON.stringify(breaker),
    count: 1,
    ...allocateUncachedTokens(usage, tokens),
  }));
}

/** Creates entries for the request's cached tokens as if every write had used the short TTL, and the long TTL. */
export function computeTtlComparisonEntries(
  summary: ExchangeSummary,
  currentCache: CacheState,
  previousCache?: CacheState,
): UsageEntry[] {
  const reads = estimateCacheReadsByTtl(summary, currentCache, previousCache);
  if (!reads) return [];
  return [
    { account: 'ifShortLived', cacheRead: reads.short, cacheWrite: currentCache.cached - reads.short },
    { account: 'ifLongLived', cacheRead: reads.long, cacheWriteLong: currentCache.cached - reads.long },
  ];
}
