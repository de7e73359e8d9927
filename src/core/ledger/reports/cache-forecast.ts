import type { CacheForecast } from '../../extras/keep-warm.ts';
import { computePingBudget, type PauseStatistics, planPingCount } from '../../extras/keep-warm-policy.ts';
import { getExpiringTokens } from '../../prompt-cache/cache-state.ts';
import { sumBy } from '../../util/collections.ts';
import { sumPromptTokens } from '../../wire/token-usage.ts';
import { createPeriodDayRange } from '../periods.ts';
import type { ConversationSnapshot } from '../record/conversation-snapshot.ts';
import { getPauseTopic } from '../record/pauses.ts';
import { loadCategoryTotals, type ReportContext, sumCounts } from './context.ts';
import { computeSavingsTotals } from './savings-totals.ts';

const MAX_WARM_CONVERSATION_COUNT = 100;

interface CacheForecastQuery {
  conversation: string;
  /** Maximum pings per idle period. */
  maxPings: number;
  dailyUsd: number;
}

/**
 * Computes when the cache of `conversation` expires, and whether a ping is worth its cost. Returns `undefined` if the
 * cache has no known TTL, or the conversation cannot resume.
 */
export async function computeCacheForecast(
  context: ReportContext,
  { conversation, maxPings, dailyUsd }: CacheForecastQuery,
): Promise<CacheForecast | undefined> {
  const { ledger, prices } = context;
  const [stored] = await ledger.listBranches(conversation);
  if (!stored?.cache.lifetimeMs || !stored.cache.waitingFor) return undefined;
  const { cache, tariff } = stored;
  const { at, cached, bucket, usage, warmed } = cache;
  const input = sumPromptTokens(usage) - cached;
  const pingCount = planPingCount({
    waitingFor: stored.cache.waitingFor,
    pingCost: prices.computeUsd(tariff, { input, cacheRead: cached }) ?? Infinity,
    missCost: prices.computeCacheMissUsd(tariff, { [bucket]: getExpiringTokens(cache) }) ?? 0,
    pauses: await loadPauseStatistics(context, cache, maxPings),
    maxPings,
    budget: await loadPingBudget(context, cache.sessionId ?? stored.conversation),
    sentCount: warmed?.pings,
  });
  // If the provider has evicted the cache early, the ping is billed as a write. An unpriced model exceeds every limit.
  const worstCost = prices.computeUsd(tariff, { input, [bucket]: cached }) ?? Infinity;
  const shouldRefresh = pingCount > 0 && (await getPingSpendToday(context)) + worstCost <= dailyUsd;
  return { expiresAt: at + stored.cache.lifetimeMs, shouldRefresh };
}

/** Returns the statistics of the pauses like the one after `snapshot`. Those that may still end in time do not count. */
async function loadPauseStatistics(
  context: ReportContext,
  snapshot: ConversationSnapshot,
  maxPings: number,
): Promise<PauseStatistics> {
  const topic = getPauseTopic(snapshot);
  const getCategoryTotals = await loadCategoryTotals(context, '30d');
  const countPauses = (suffix: string): number => sumCounts(getCategoryTotals('pauses', topic + suffix));
  const warmSince = context.now - (snapshot.lifetimeMs ?? 0);
  const warmConversations = await context.ledger.listConversations(warmSince, MAX_WARM_CONVERSATION_COUNT);
  return {
    count: countPauses('') - warmConversations.filter(({ cache }) => getPauseTopic(cache) === topic).length,
    resumedByPing: Array.from({ length: maxPings + 1 }, (_, ping) => countPauses(` ${ping}`)),
  };
}

async function loadPingBudget({ ledger, prices, now }: ReportContext, sessionId: string): Promise<number> {
  const totals = await ledger.sessions.sumTotals({ range: createPeriodDayRange('all', now), ids: [sessionId] });
  const { usd } = computeSavingsTotals(totals, prices);
  return usd ? computePingBudget(usd.spent, usd.net) : 0;
}

async function getPingSpendToday(context: ReportContext): Promise<number> {
  const getCategoryTotals = await loadCategoryTotals(context, 'today');
  return -sumBy(getCategoryTotals('keepWarm', 'pings'), (total) => context.prices.computeUsd(total.tariff, total) ?? 0);
}
