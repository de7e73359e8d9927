import { getExpiringTokens } from '../../prompt-cache/cache-state.ts';
import { describeCacheBreaker } from '../../prompt-cache/miss-causes.ts';
import { computeRatio, sumBy } from '../../util/collections.ts';
import { DAY_MS } from '../../util/time.ts';
import { sumTokens, type TokenBucket } from '../../wire/token-usage.ts';
import { describePeriod, getPeriodEnd, getPeriodStart, type ReportPeriod } from '../periods.ts';
import type { PriceTable } from '../prices.ts';
import type { CacheExpiry, CacheMiss, CacheMissCause, CacheReport, CacheTokens, CostItem } from '../report-types.ts';
import type { StoredConversation } from '../types.ts';
import type { UsageCategory } from '../usage-entry.ts';
import type { UsageTotal } from '../usage-totals.ts';
import { buildTimeSeries, loadCategoryTotals, loadTotals, type ReportContext, sumCounts, sumUsd } from './context.ts';

const MAX_LISTED_ROWS = 100;

export async function buildCacheReport(context: ReportContext, period: ReportPeriod): Promise<CacheReport> {
  const { prices } = context;
  const totals = sumCacheTokens(await loadTotals(context, period, 'total'));
  const getCategoryTotals = await loadCategoryTotals(context, period);
  const computeCost = (account: UsageCategory) =>
    sumUsd(getCategoryTotals(account), (total) => prices.computeUsd(total.tariff, total));
  const [shortUsd, longUsd] = [computeCost('ifShortLived'), computeCost('ifLongLived')];
  return {
    ...describePeriod(period),
    conversations: await listCacheExpiries(context),
    totals,
    hitRate: computeRatio(totals.read, totals.read + totals.writtenShort + totals.writtenLong + totals.uncached),
    ...(await buildTimeSeries(context, period, sumCacheTokens)),
    misses: await listRecentMisses(context, period),
    missesByCause: groupCacheLosses(getCategoryTotals('missed'), prices).map(({ topic, count, ...cost }) => ({
      cause: topic as CacheMissCause,
      misses: count,
      ...cost,
    })),
    breakers: groupCacheLosses(getCategoryTotals('broken'), prices).map(({ topic, count, ...cost }) => ({
      ...describeCacheBreaker(JSON.parse(topic)),
      requests: count,
      ...cost,
    })),
    lifetimes: shortUsd && longUsd ? { shortUsd, longUsd, cheaper: longUsd < shortUsd ? 'long' : 'short' } : null,
  };
}

/** Groups the tokens that missed the cache by topic, most tokens first. */
function groupCacheLosses(totals: readonly UsageTotal[], prices: PriceTable) {
  return [...Map.groupBy(totals, ({ name }) => name)]
    .map(([topic, group]) => ({ topic, ...sumCacheLosses(group, prices) }))
    .sort((a, b) => b.tokens - a.tokens);
}

export const sumCacheLosses = (totals: readonly UsageTotal[], prices: PriceTable): CostItem => ({
  count: sumCounts(totals),
  tokens: sumBy(totals, sumTokens),
  usd: sumUsd(totals, (total) => prices.computeCacheMissUsd(total.tariff, total)),
});

export async function listCacheExpiries({ ledger, prices, now }: ReportContext): Promise<CacheExpiry[]> {
  const conversations = await ledger.listConversations(now - DAY_MS, MAX_LISTED_ROWS);
  return conversations.map((conversation) => toCacheExpiry(conversation, prices));
}

export function toCacheExpiry(
  { cache, tariff, promptTokens, readTokens, ...metadata }: StoredConversation,
  prices: PriceTable,
): CacheExpiry {
  return {
    ...metadata,
    model: cache.model,
    lastAt: cache.at,
    expiresAt: cache.lifetimeMs && cache.at + cache.lifetimeMs,
    lifetimeMs: cache.lifetimeMs,
    cachedTokens: cache.cached,
    lapseUsd: prices.computeCacheMissUsd(tariff, { [cache.bucket]: getExpiringTokens(cache) }) ?? null,
    hitRate: computeRatio(readTokens, promptTokens),
  };
}

export async function listRecentMisses(
  { ledger, prices, now }: ReportContext,
  period: ReportPeriod,
  session?: string,
): Promise<CacheMiss[]> {
  const requests = await ledger.listRequests({ only: 'missed', session, limit: MAX_LISTED_ROWS });
  return requests.flatMap(({ id, at, agent, model, project, conversation, session, miss, tariff, postings }) => {
    if (!miss || at < getPeriodStart(period, now) || at > getPeriodEnd(period, now)) return [];
    const missEntry = postings.find(({ account }) => account === 'missed') ?? {};
    return {
      id,
      at,
      agent,
      model,
      project,
      conversation,
      session,
      ...miss,
      usd: prices.computeCacheMissUsd(tariff, missEntry) ?? null,
    };
  });
}

function sumCacheTokens(totals: UsageTotal[]): CacheTokens {
  const spent = totals.filter(({ account }) => account === 'spent');
  const sumBucket = (bucket: TokenBucket): number => sumBy(spent, (total) => total[bucket]);
  return {
    read: sumBucket('cacheRead'),
    writtenShort: sumBucket('cacheWrite'),
    writtenLong: sumBucket('cacheWriteLong'),
    uncached: sumBucket('input'),
  };
}
