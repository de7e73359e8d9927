import { type DetectedCacheMiss, detectCacheMiss } from '../../prompt-cache/cache-state.ts';
import { allocateUncachedTokens, sumPromptTokens } from '../../wire/token-usage.ts';
import type { TokenUsage } from '../../wire/types.ts';
import { getLatencyBin } from '../latency-histogram.ts';
import type { PriceKey, PriceTable } from '../prices.ts';
import type { RequestRole, SessionInfo } from '../session/index.ts';
import { mergeUsageEntries, type UsageCategory, type UsageEntry } from '../usage-entry.ts';
import { computeCacheBreakerEntries, computeTtlComparisonEntries } from './cache-costs.ts';
import { getTokenScale } from './calibration.ts';
import {
  type ConversationSnapshot,
  computeConversationSnapshot,
  hasHeadroomChangedPrefix,
} from './conversation-snapshot.ts';
import type { ExchangeSummary } from './exchange-summary.ts';
import { computeExtrasEntries, computePingUpdate } from './extras.ts';
import { computePauseEntries } from './pauses.ts';
import { computeSavings } from './savings.ts';
import type { RecordedResult, ResultTokenCounts } from './token-counts.ts';

/** Statuses that a modified body cannot cause: authentication, billing, timeout, rate limit, client disconnect. */
const BODY_INDEPENDENT_STATUSES = [401, 402, 403, 408, 429, 499];

/** One request in the ledger. Stored as JSON, so the property names must not change. */
export interface RequestRecord
  extends Omit<
    ExchangeSummary,
    | 'layout'
    | 'fingerprint'
    | 'results'
    | 'declarations'
    | 'toolUse'
    | 'quota'
    | 'session'
    | 'branch'
    | 'lastTurn'
    | 'waitingFor'
    | 'auxiliaryUsage'
    | 'droppedReasoningCount'
  > {
  role?: RequestRole;
  tariff: PriceKey;
  rejected: boolean;
  miss?: DetectedCacheMiss;
  /** Number of compressed results that were replayed in the request. */
  replayed: number;
  postings: UsageEntry[];
}

export interface LedgerUpdate {
  /** If set, a second update with this ID is rejected. */
  exchangeId?: string;
  request: RequestRecord;
  results: RecordedResult[];
  /** Not part of `request`, so that a title has one copy to erase. */
  session?: SessionInfo;
  /** The `previousCache` for the conversation's next request. Absent if this request was not billed. */
  cache?: ConversationSnapshot;
}

/** Computes the usage entries of one request. */
export function computeLedgerUpdate(
  summary: ExchangeSummary,
  tokenCounts: ResultTokenCounts,
  prices: PriceTable,
  previousCache?: ConversationSnapshot,
): LedgerUpdate {
  const { layout, fingerprint, results, declarations, toolUse, quota, session, ...rest } = summary;
  const { branch, lastTurn, waitingFor, auxiliaryUsage = [], droppedReasoningCount, ...metadata } = rest;
  const { at, model, purpose, status, changed, serviceTier } = summary;
  const usage = purpose === 'model' ? summary.usage : undefined;
  const rejected = changed && status >= 400 && status < 500 && !BODY_INDEPENDENT_STATUSES.includes(status);
  const { entries, cache, miss } = computeBillingOutcome(summary, usage, tokenCounts, previousCache);
  const auxiliaryEntries = (usage ? auxiliaryUsage : []).map(
    ({ model: advisorModel, ...tokens }): UsageEntry => ({
      account: 'spent',
      tariff: advisorModel && prices.getPriceKey(advisorModel, at, sumPromptTokens(tokens)),
      ...tokens,
    }),
  );
  return {
    request: {
      ...metadata,
      role: session?.role,
      usage,
      tariff: prices.getPriceKey(model, at, usage ? sumPromptTokens(usage) : 0, serviceTier),
      rejected,
      miss,
      replayed: tokenCounts.results.filter(({ newResult, skipped }) => !newResult && !skipped).length,
      postings: mergeUsageEntries([
        ...createRequestCounters(summary, rejected),
        ...createResultCounters(summary, tokenCounts),
        ...auxiliaryEntries,
        ...entries,
      ]),
    },
    results: tokenCounts.summaries,
    session,
    cache,
  };
}

interface BillingOutcome {
  entries: UsageEntry[];
  cache?: ConversationSnapshot;
  miss?: DetectedCacheMiss;
}

/** Derives entries and cache state from `usage`. A failed request, or one without usage, yields no entries. */
function computeBillingOutcome(
  summary: ExchangeSummary,
  usage: TokenUsage | undefined,
  tokenCounts: ResultTokenCounts,
  previousCache?: ConversationSnapshot,
): BillingOutcome {
  if (usage && summary.extras?.isPing) return computePingUpdate(summary, usage, previousCache);
  if (!usage || sumPromptTokens(usage) === 0 || summary.status >= 400) return { entries: [] };
  const cache = computeConversationSnapshot(summary, usage, tokenCounts, previousCache);
  const isOwnChange = previousCache !== undefined && hasHeadroomChangedPrefix(summary, previousCache);
  const miss = detectCacheMiss(summary, usage, previousCache);
  if (miss?.cause === 'unknown' && isOwnChange) miss.cause = 'headroom';
  const request = { summary, usage, previousCache, miss, tokenScale: getTokenScale(cache.scaleSamples ?? []) };
  const entries = [
    ...computeSavings(request, tokenCounts),
    ...computeCacheBreakerEntries(summary, usage, previousCache, miss),
    ...computeExtrasEntries(request),
    ...computePauseEntries(cache, previousCache),
    ...computeTtlComparisonEntries(summary, cache, previousCache),
  ];
  if (miss)
    entries.push({ account: 'missed', topic: miss.cause, count: 1, ...allocateUncachedTokens(usage, miss.tokens) });
  // The provider reports a dropped item again in every later request.
  const newlyDroppedCount = (cache.droppedReasoningCount ?? 0) - (previousCache?.droppedReasoningCount ?? 0);
  if (isOwnChange && newlyDroppedCount > 0) entries.push({ account: 'droppedReasoning', count: newlyDroppedCount });
  return { entries, cache, miss };
}

/** Creates the entries that are recorded for every request, billed or not. */
function createRequestCounters(
  { purpose, status, usage, addedMs, extras }: ExchangeSummary,
  rejected: boolean,
): UsageEntry[] {
  const entries: UsageEntry[] = [];
  const addCounter = (account: UsageCategory, topic?: string): void => void entries.push({ account, topic, count: 1 });
  if (rejected) addCounter('rejected');
  if (purpose === 'model') {
    entries.push({ account: 'spent', count: 1, ...usage });
    if (!extras?.isPing) addCounter('delay', getLatencyBin(addedMs));
    if (status >= 400) addCounter('failed');
    else if (!usage) addCounter('unmetered');
  } else addCounter('relayed');
  return entries;
}

/** Whether the model read the request. Only then do its new results count, so that a retry gets the credit. */
export const isDelivered = ({ purpose, status }: Pick<ExchangeSummary, 'purpose' | 'status'>): boolean =>
  purpose === 'model' && status < 400;

function createResultCounters(summary: ExchangeSummary, { results }: ResultTokenCounts): UsageEntry[] {
  if (!isDelivered(summary)) return [];
  const entries: UsageEntry[] = [];
  const addCounter = (account: UsageCategory, topic?: string): void => void entries.push({ account, topic, count: 1 });
  for (const { index, skipped, rejectedCheck, kind } of results.filter(({ newResult }) => newResult)) {
    if (!skipped) addCounter('saved', kind);
    else addCounter('skipped', skipped);
    if (rejectedCheck) addCounter('verifierRejections', rejectedCheck);
    if (skipped === 'retrieved' && index >= summary.layout.firstNewIndex) addCounter('retrievals', kind);
  }
  return entries;
}
