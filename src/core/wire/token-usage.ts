import { sumBy } from '../util/collections.ts';
import type { TokenUsage } from './types.ts';

/** Token counts by billing bucket. */
export type TokensByBucket = Partial<TokenUsage>;
export type TokenBucket = keyof TokenUsage;

export const TOKEN_BUCKETS = ['input', 'cacheRead', 'cacheWrite', 'cacheWriteLong', 'output'] as const;

export const sumTokens = (tokens: TokensByBucket): number => sumBy(TOKEN_BUCKETS, (bucket) => tokens[bucket] ?? 0);
export const sumCacheWriteTokens = (usage: TokenUsage): number => usage.cacheWrite + usage.cacheWriteLong;
export const sumPromptTokens = (usage: TokenUsage): number =>
  usage.input + usage.cacheRead + sumCacheWriteTokens(usage);

/** Returns the bucket in which the last uncached messages were billed. Long-TTL writes precede short-TTL ones. */
export function getUncachedBucket(usage: TokenUsage): TokenBucket {
  if (usage.cacheWrite > 0) return 'cacheWrite';
  return usage.cacheWriteLong > 0 ? 'cacheWriteLong' : 'input';
}

/** Returns the buckets in which the first `tokenCount` tokens after the cache read were billed. */
export function allocateUncachedTokens(usage: TokenUsage, tokenCount: number): TokensByBucket {
  const bucket = getUncachedBucket(usage);
  if (bucket !== 'cacheWrite' || usage.cacheWriteLong === 0) return { [bucket]: tokenCount };
  const cacheWriteLong = Math.min(usage.cacheWriteLong, tokenCount);
  return { cacheWriteLong, cacheWrite: tokenCount - cacheWriteLong };
}

export const scaleTokens = (tokens: TokensByBucket, factor: number): TokensByBucket =>
  Object.fromEntries(TOKEN_BUCKETS.flatMap((bucket) => (tokens[bucket] ? [[bucket, factor * tokens[bucket]]] : [])));

/** Returns the bucket in which the prompt prefix (tools and system prompt) was billed. */
export function getPrefixBucket(usage: TokenUsage): TokenBucket {
  if (usage.cacheRead > 0) return 'cacheRead';
  return usage.cacheWriteLong > 0 ? 'cacheWriteLong' : getUncachedBucket(usage);
}
