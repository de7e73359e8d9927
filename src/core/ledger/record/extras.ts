import type { CacheState } from '../../prompt-cache/cache-state.ts';
import {
  getPrefixBucket,
  getUncachedBucket,
  scaleTokens,
  sumPromptTokens,
  type TokensByBucket,
} from '../../wire/token-usage.ts';
import type { TokenUsage } from '../../wire/types.ts';
import type { UsageEntry } from '../usage-entry.ts';
import { type BilledRequest, computeBaselineUsage, countKeptWarmTokens } from './baseline.ts';
import type { ExchangeSummary } from './exchange-summary.ts';

/** Estimated output tokens of one tool search call. */
const SEARCH_OUTPUT_TOKENS = 60;

/** The topics of the `extras` and `keepWarm` categories, in which savings are positive and costs are negative. */
export type ExtrasTopic = 'instructions' | 'deferred' | 'searches' | 'pruned' | 'pings' | 'keptWarm';

const createExtrasEntry = (topic: ExtrasTopic, tokens: TokensByBucket, count = 1): UsageEntry => ({
  account: topic === 'pings' || topic === 'keptWarm' ? 'keepWarm' : 'extras',
  topic,
  count,
  ...tokens,
});

/**
 * Computes the savings and costs of opt-in features in a billed request. Output tokens go to separate categories, which
 * are excluded from net savings.
 */
export function computeExtrasEntries(request: BilledRequest): UsageEntry[] {
  const { summary, usage, previousCache, miss, tokenScale } = request;
  const { extras = {}, toolUse } = summary;
  const { level, lowered, instructionTokens, deferredTokens, searches, prunedTokens } = extras;
  const baseline = computeBaselineUsage(request);
  const toPrefixTokens = (tokenCount: number) => ({ [getPrefixBucket(baseline)]: Math.round(tokenCount * tokenScale) });
  // After a tool search the provider processes the entire prompt again.
  const searchTokens = { cacheRead: sumPromptTokens(previousCache?.usage ?? usage), output: SEARCH_OUTPUT_TOKENS };
  const entries: UsageEntry[] = [];
  if (instructionTokens) entries.push(createExtrasEntry('instructions', toPrefixTokens(-instructionTokens)));
  if (deferredTokens) entries.push(createExtrasEntry('deferred', toPrefixTokens(deferredTokens)));
  if (searches) entries.push(createExtrasEntry('searches', scaleTokens(searchTokens, -searches), searches));
  if (prunedTokens) {
    const wouldHaveMissed = miss ? miss.cause !== 'headroom' : countKeptWarmTokens(request) > 0;
    const isHistoryRead = previousCache && baseline.cacheRead > 0 && !wouldHaveMissed;
    entries.push(
      createExtrasEntry('pruned', { [isHistoryRead ? 'cacheRead' : getUncachedBucket(baseline)]: prunedTokens }),
    );
  }
  if (level || lowered) entries.push({ account: 'shaped', topic: `${level ?? 0}`, count: 1, output: usage.output });
  if (lowered) entries.push({ account: 'lowered', count: 1, output: usage.output });

  if (toolUse) {
    // The empty topic counts the requests.
    for (const topic of ['', ...toolUse.firstCalled]) entries.push({ account: 'called', topic, count: 1 });
    if (deferredTokens === undefined && toolUse.deferrableTokens) {
      entries.push({ account: 'deferrable', count: 1, ...toPrefixTokens(toolUse.deferrableTokens) });
      entries.push({ account: 'deferrable', ...scaleTokens(searchTokens, -toolUse.searchCount) });
    }
  }
  return [...entries, ...computeKeepWarmEntries(request)];
}

/** Credits a cache read that would have been a write without keep-warm pings. */
function computeKeepWarmEntries(request: BilledRequest): UsageEntry[] {
  const { previousCache } = request;
  const retainedTokens = countKeptWarmTokens(request);
  if (!previousCache?.warmed || retainedTokens === 0) return [];
  return [createExtrasEntry('keptWarm', { cacheRead: -retainedTokens, [previousCache.bucket]: retainedTokens })];
}

/** Records a ping entirely as Headroom's cost. It extends the cache expiry and changes no other state. */
export function computePingUpdate(
  { at }: ExchangeSummary,
  usage: TokenUsage,
  previousCache?: CacheState,
): { entries: UsageEntry[]; cache?: CacheState } {
  const pings = (previousCache?.warmed?.pings ?? 0) + 1;
  const lapsedAt = previousCache?.warmed?.lapsedAt ?? (previousCache?.at ?? 0) + (previousCache?.lifetimeMs ?? 0);
  return {
    entries: [createExtrasEntry('pings', scaleTokens(usage, -1))],
    // The conversation may have resumed while the ping was in flight.
    cache: previousCache && previousCache.at < at ? { ...previousCache, at, warmed: { pings, lapsedAt } } : undefined,
  };
}
