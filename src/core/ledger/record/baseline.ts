import type { CacheState, DetectedCacheMiss } from '../../prompt-cache/cache-state.ts';
import type { TokenUsage } from '../../wire/types.ts';
import type { ExchangeSummary } from './exchange-summary.ts';

/** A successful request with its usage. */
export interface BilledRequest {
  summary: ExchangeSummary;
  usage: TokenUsage;
  previousCache?: CacheState;
  miss?: DetectedCacheMiss;
  /** The provider's tokens per o200k_base token. */
  tokenScale: number;
}

/** Counts the cache reads that would have been writes without keep-warm pings. */
export function countKeptWarmTokens({ summary, usage, previousCache }: BilledRequest): number {
  if (!previousCache?.warmed || summary.at <= previousCache.warmed.lapsedAt) return 0;
  const { cached, longLived = 0 } = previousCache;
  const retainedTokens = Math.min(usage.cacheRead, cached) - longLived;
  return retainedTokens > (cached - longLived) / 2 ? retainedTokens : 0;
}

/**
 * Returns the request's usage with the cache as it would have been without Headroom: expired if only pings kept it, and
 * valid if Headroom invalidated it. It decides the price of each token that Headroom removed or added.
 */
export function computeBaselineUsage(request: BilledRequest): TokenUsage {
  const { usage, previousCache, miss } = request;
  if (previousCache && miss?.cause === 'headroom') return { ...usage, cacheRead: previousCache.cached };
  const keptWarmTokens = countKeptWarmTokens(request);
  if (!previousCache || keptWarmTokens === 0) return usage;
  const { bucket } = previousCache;
  return { ...usage, cacheRead: usage.cacheRead - keptWarmTokens, [bucket]: usage[bucket] + keptWarmTokens };
}
