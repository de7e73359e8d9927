import { HOUR_MS, MINUTE_MS } from '../util/time.ts';
import { getUncachedBucket, sumCacheWriteTokens, sumPromptTokens, type TokenBucket } from '../wire/token-usage.ts';
import type { TokenUsage } from '../wire/types.ts';
import type { PrefixFingerprint } from './fingerprint.ts';
import type { CacheMissCause } from './miss-causes.ts';
import type { PromptLayout } from './prompt-layout.ts';

/** Providers cache in blocks and above a minimum size, so a smaller shortfall does not count as a miss. */
export const MIN_CACHE_MISS_TOKENS = 1024;
const MIN_CACHE_MISS_RATIO = 0.05;

/** The TTLs that providers document. They are measured from the start of a request. */
const CACHE_TTLS = [
  { models: /claude/i, short: 5 * MINUTE_MS, long: HOUR_MS },
  { models: /gpt/i, short: 30 * MINUTE_MS, long: 12 * HOUR_MS },
];

export const MIN_CACHE_TTL_MS = Math.min(...CACHE_TTLS.map(({ short }) => short));

/** The parts of a request that determine whether it hits the cache. */
interface CacheableRequest {
  at: number;
  model: string;
  layout: PromptLayout;
  fingerprint: PrefixFingerprint;
}

/** The provider's cache after a conversation's last request. Stored as JSON, so the property names must not change. */
export interface CacheState {
  at: number;
  model: string;
  /** From the `PromptLayout`: `toolsHash`, `systemHash`, the last client and forwarded hashes, and the entry count. */
  tools: number;
  system: number;
  written: number;
  sent: number;
  entries: number;
  print: PrefixFingerprint;
  usage: TokenUsage;
  /** Number of cached tokens. */
  cached: number;
  /** The bucket in which the tokens are billed again after expiry. */
  bucket: TokenBucket;
  /** With mixed TTLs, the leading tokens that have the long TTL and so outlast `lifetimeMs`. */
  longLived?: number;
  lifetimeMs: number | null;
  /** Present after keep-warm pings: their count, and when the cache would have expired without them. */
  warmed?: { pings: number; lapsedAt: number };
}

export interface DetectedCacheMiss {
  cause: CacheMissCause;
  tokens: number;
}

export function computeCacheState(
  { at, model, layout, fingerprint }: CacheableRequest,
  usage: TokenUsage,
  previousCache?: CacheState,
): CacheState {
  const bucket =
    sumCacheWriteTokens(usage) === 0 && usage.cacheRead > 0
      ? (previousCache?.bucket ?? 'input')
      : getUncachedBucket(usage);
  const ttls = bucket === 'input' ? undefined : findCacheTtls(model);
  // With automatic caching no write is reported, so a read is the only evidence of a cache.
  const isAutomaticCaching = bucket === 'input' && usage.cacheRead > 0;
  return {
    at,
    model,
    tools: layout.toolsHash,
    system: layout.systemHash,
    written: layout.clientHashes.at(-1) ?? 0,
    sent: layout.forwardedHashes.at(-1) ?? 0,
    entries: layout.clientHashes.length,
    print: fingerprint,
    usage,
    cached: isAutomaticCaching ? sumPromptTokens(usage) : usage.cacheRead + sumCacheWriteTokens(usage),
    bucket,
    longLived: (bucket === 'cacheWrite' && countLongLivedTokens(usage, previousCache)) || undefined,
    lifetimeMs: (bucket === 'cacheWriteLong' ? ttls?.long : ttls?.short) ?? null,
  };
}

function countLongLivedTokens({ cacheRead, cacheWriteLong }: TokenUsage, previousCache?: CacheState): number {
  if (cacheWriteLong > 0) return cacheRead + cacheWriteLong;
  const previousTokens = previousCache?.bucket === 'cacheWriteLong' ? previousCache.cached : previousCache?.longLived;
  return Math.min(cacheRead, previousTokens ?? 0);
}

/** Returns the number of tokens that are written again once `lifetimeMs` has passed. */
export const getExpiringTokens = ({ cached, longLived = 0 }: CacheState): number => cached - longLived;

export const findCacheTtls = (model: string) => CACHE_TTLS.find(({ models }) => models.test(model));

/** Whether the request's history starts with the history of `previousCache`. */
export const extendsCachedHistory = ({ layout }: CacheableRequest, previousCache: CacheState): boolean =>
  layout.clientHashes[previousCache.entries - 1] === previousCache.written;

const hasCacheExpired = ({ at, lifetimeMs }: CacheState, next: CacheableRequest): boolean =>
  next.at - at > (lifetimeMs ?? Infinity);

export function detectCacheMiss(
  request: CacheableRequest,
  usage: TokenUsage,
  previousCache?: CacheState,
): DetectedCacheMiss | undefined {
  if (!previousCache) return undefined;
  const tokens = Math.min(previousCache.cached, sumPromptTokens(usage)) - usage.cacheRead;
  if (tokens < Math.max(MIN_CACHE_MISS_TOKENS, previousCache.cached * MIN_CACHE_MISS_RATIO)) return undefined;
  return {
    cause: hasCacheExpired(previousCache, request)
      ? 'expired'
      : (findPrefixChange(previousCache, request) ?? 'unknown'),
    tokens,
  };
}

export function findPrefixChange(previousCache: CacheState, request: CacheableRequest): CacheMissCause | undefined {
  const { model, layout } = request;
  if (model !== previousCache.model) return 'model';
  if (layout.toolsHash !== previousCache.tools) return 'tools';
  if (layout.systemHash !== previousCache.system) return 'system';
  if (!extendsCachedHistory(request, previousCache)) return 'history';
  return layout.forwardedHashes[previousCache.entries - 1] === previousCache.sent ? undefined : 'headroom';
}

/**
 * Estimates the request's cache read tokens if every write had used the short TTL, and the long TTL.
 * Returns `undefined` if the cache has no known TTL.
 */
export function estimateCacheReadsByTtl(
  request: CacheableRequest,
  currentCache: CacheState,
  previousCache?: CacheState,
): { short: number; long: number } | undefined {
  const ttls = currentCache.lifetimeMs === null ? undefined : findCacheTtls(request.model);
  if (!ttls) return undefined;
  const { cached, usage } = currentCache;
  const estimateReadTokens = (lifetimeMs: number): number => {
    if (!previousCache) return usage.cacheRead;
    const isExpired = hasCacheExpired(previousCache, request);
    if (request.at - previousCache.at > lifetimeMs) return isExpired ? usage.cacheRead : 0;
    return isExpired && !findPrefixChange(previousCache, request)
      ? Math.min(previousCache.cached, cached)
      : usage.cacheRead;
  };
  return { short: estimateReadTokens(ttls.short), long: estimateReadTokens(ttls.long) };
}
