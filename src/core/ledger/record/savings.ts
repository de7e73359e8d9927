import { type CacheState, extendsCachedHistory } from '../../prompt-cache/cache-state.ts';
import {
  allocateUncachedTokens,
  getPrefixBucket,
  getUncachedBucket,
  scaleTokens,
  sumCacheWriteTokens,
  sumPromptTokens,
  type TokenBucket,
} from '../../wire/token-usage.ts';
import type { TokenUsage } from '../../wire/types.ts';
import type { UsageCategory, UsageEntry } from '../usage-entry.ts';
import { type BilledRequest, computeBaselineUsage } from './baseline.ts';
import type { ExchangeSummary } from './exchange-summary.ts';
import { CHARS_PER_TOKEN, type ResultTokenCounts } from './token-counts.ts';

const CATEGORY_BY_SKIP_REASON: Record<string, UsageCategory> = { retrieved: 'retrievals', observing: 'wouldHaveSaved' };
/** Even a fully cached prompt is billed a few uncached input tokens. */
const UNCACHED_TAIL_TOKENS = 100;

/** Computes the savings of a billed request, and the costs that Headroom added to it. */
export function computeSavings(request: BilledRequest, tokenCounts: ResultTokenCounts): UsageEntry[] {
  const { summary, usage, previousCache, miss, tokenScale } = request;
  const retrieval = findRetrievalOnlyResult(summary, tokenCounts);
  // Without Headroom, neither this request nor the response that called the retrieve tool would exist, so both count
  // entirely as cost.
  if (retrieval)
    return [{ account: 'retrievals', topic: retrieval.kind, ...usage, output: (previousCache?.usage ?? usage).output }];

  const baseline = computeBaselineUsage(request);
  const getBucket = createBucketResolver(summary, baseline, previousCache);
  const entries = tokenCounts.results
    .filter(({ tokens }) => tokens !== 0)
    .map(
      ({ index, skipped = '', kind, tokens, imageTokens }): UsageEntry => ({
        account: CATEGORY_BY_SKIP_REASON[skipped] ?? 'saved',
        topic: kind,
        // An image's tokens already follow the provider's formula.
        [getBucket(index)]: imageTokens ? tokens : Math.round(tokens * tokenScale),
      }),
    );
  if (miss?.cause === 'headroom')
    entries.push({
      account: 'saved',
      cacheRead: miss.tokens,
      ...scaleTokens(allocateUncachedTokens(usage, miss.tokens), -1),
    });
  if (tokenCounts.declarations)
    entries.push({
      account: 'declarations',
      [getPrefixBucket(baseline)]: Math.round(tokenCounts.declarations * tokenScale),
    });
  return entries;
}

/** Returns the first retrieval result if all new results of the request are retrievals. */
function findRetrievalOnlyResult(
  { layout }: ExchangeSummary,
  { results }: ResultTokenCounts,
): { kind?: string } | undefined {
  const retrievals = results.filter(({ index, skipped }) => index >= layout.firstNewIndex && skipped === 'retrieved');
  return retrievals.length === layout.newResultCount ? retrievals[0] : undefined;
}

/**
 * Creates a function that maps an entry index to the bucket in which it was billed. Providers bill a prompt's prefix as
 * a cache read, the next part as a cache write and the rest as uncached input, so the entry's offset decides.
 */
function createBucketResolver(
  summary: ExchangeSummary,
  usage: TokenUsage,
  previousCache?: CacheState,
): (index: number) => TokenBucket {
  const { entryOffsets, firstNewIndex } = summary.layout;
  const getStartOffset = (index: number): number => entryOffsets[index] ?? 0;
  const endOffset = entryOffsets.at(-1) ?? 0;
  // The provider's token count of the previous prompt gives a better tokens-per-character ratio than an estimate.
  const continuedCache = previousCache && extendsCachedHistory(summary, previousCache) ? previousCache : undefined;
  const tokensPerChar = continuedCache
    ? sumPromptTokens(continuedCache.usage) / getStartOffset(continuedCache.entries)
    : sumPromptTokens(usage) / endOffset;
  const uncachedTokens = usage.input + sumCacheWriteTokens(usage);

  return (index) => {
    const tokensFromMidpoint = (endOffset - (getStartOffset(index) + getStartOffset(index + 1)) / 2) / CHARS_PER_TOKEN;
    // A new entry is a cache read only in a retry, where too few tokens are uncached to contain it.
    const isCacheRead =
      index < firstNewIndex
        ? getStartOffset(index) * tokensPerChar < usage.cacheRead
        : uncachedTokens < tokensFromMidpoint / 2;
    if (isCacheRead && usage.cacheRead > 0) return 'cacheRead';
    return usage.input > Math.max(tokensFromMidpoint, UNCACHED_TAIL_TOKENS) ? 'input' : getUncachedBucket(usage);
  };
}
