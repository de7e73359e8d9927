/**
 * Response types of the ledger's routes. They are public JSON, so the property names must not change.
 * Times are epoch milliseconds, ratios range from 0 to 1, and `null` means unknown: display a dash, not a zero.
 */

import type { CacheMissCause } from '../prompt-cache/miss-causes.ts';
import type { RequestRole } from './session/index.ts';

export type { CacheMissCause };

/** Calendar days in local time, today included. */
export const PERIODS = ['today', '7d', '30d', 'all'] as const;
export type Period = (typeof PERIODS)[number];

export type BillingMode = 'subscription' | 'key';

/** `spent` is the provider's count. The other amounts are estimates. */
export interface SavingsAmounts {
  spent: number;
  saved: number;
  /** Cost of retrieved text in every request that contains it, plus the extra requests. */
  retrievals: number;
  /** Cost of Headroom's tool declarations. */
  declarations: number;
  /** Savings of deferral, pruning and keep-warm (in USD only), minus their costs and injected instructions. */
  extras: number;
  /** `saved + extras - retrievals - declarations`. May be negative. */
  net: number;
  /** Savings at the `observe` level. Excluded from `net`. */
  wouldHaveSaved: number;
}

export interface SavingsTotals {
  /** Number of model requests. 0 in a breakdown by kind. */
  requests: number;
  /** How many of `requests` went to a model without a price. */
  unpricedRequests: number;
  /** Number of compressed results, each counted once. */
  shortened: number;
  retrievals: number;
  tokens: SavingsAmounts;
  /** Excludes unpriced models. `null` if all models are unpriced. */
  usd: SavingsAmounts | null;
  /**
   * Net savings divided by the estimated bill without Headroom, over the priced requests. If none is priced, tokens are
   * weighted by the usual price ratios.
   */
  netShare: number | null;
}

export interface NamedSavingsTotals extends SavingsTotals {
  name: string;
}

/** Savings are positive, and costs negative. */
export interface CostItem {
  count: number;
  tokens: number;
  usd: number | null;
}

/** Output tokens avoided. `measured` has a 95% confidence interval, and `estimated` an assumed range. */
export interface OutputSavings extends Record<'low' | 'high', Omit<CostItem, 'count'> & { share: number }> {
  basis: 'measured' | 'estimated';
  best: OutputSavings['low'] | null;
}

/** The inherited items sum to `extras` in the totals. */
export interface ExtrasReport
  extends Record<'instructions' | 'deferred' | 'searches' | 'pruned' | 'pings' | 'keptWarm', CostItem> {
  /** Savings that deferral would have produced in conversations without it, minus their tool searches. */
  deferrable: CostItem;
  shapedRequests: number;
  loweredRequests: number;
  /** Covers all retained conversations, regardless of the period. A measurement requires `needed` in each group. */
  trial: Record<'shaped' | 'holdout', { conversations: number; requestsEach: number | null }> & { needed: number };
  output: OutputSavings | null;
}

/** GET /control/savings?period=. Also /control/savings/export?period=&format=csv|json, as a download. */
export interface SavingsReport {
  period: Period | 'custom';
  /** The bounds of a `custom` period, as `YYYY-MM-DD`. */
  since?: string;
  until?: string;
  totals: SavingsTotals;
  /** Some traffic is billed to a subscription, so USD amounts must be labeled "at API prices". */
  apiEquivalent: boolean;
  unpricedModels: string[];
  step: 'hour' | 'day';
  /** Oldest first, with empty steps filled in. */
  series: (SavingsTotals & { at: number })[];
  /** Breakdowns are sorted by descending net savings. Traffic without a project has the name ''. */
  byAgent: NamedSavingsTotals[];
  byModel: NamedSavingsTotals[];
  byProject: NamedSavingsTotals[];
  byKind: NamedSavingsTotals[];
  byBilling: NamedSavingsTotals[];
  traffic: {
    failed: number;
    /** Modified requests with a 4xx response that Headroom may have caused. */
    rejected: number;
    /** Responses without usage, for which no savings are credited. */
    unmetered: number;
    /** Token counts and routes that are only relayed. Excluded from `requests`. */
    relayed: number;
    /** Reasoning items that the provider dropped because Headroom had changed the prefix. */
    droppedReasoning: number;
  };
  /** Latency added by Headroom, accurate to 10%. */
  delayMs: { p50: number; p90: number; p99: number } | null;
  skipped: { reason: string; results: number }[];
  extras: ExtrasReport;
}

export interface RequestSummary extends Pick<SavingsTotals, 'tokens' | 'usd' | 'shortened' | 'retrievals'> {
  id: number;
  at: number;
  /** The id of an agent profile, such as "claude" or "codex", or else the name in the client's user agent. */
  agent: string;
  model: string;
  project: string;
  /** Identifies the prompt history, which has its own cache. */
  conversation: string;
  /** The `id` in /control/conversations, or `''` for a token count. */
  session: string;
  role: RequestRole;
  billing: BillingMode;
  path: string;
  status: number;
  /** A keep-warm request sent by Headroom. */
  isPing: boolean;
  /** The forwarded body differs from the client's. */
  changed: boolean;
  /** The request was modified and got a 4xx response that Headroom may have caused. */
  rejected: boolean;
  /** Reasoning items that the provider dropped because Headroom had changed the prefix. */
  droppedReasoning: number;
  /** The tier that the provider reported, such as "priority" or "fast". */
  serviceTier?: string;
  addedMs: number;
  usage: { input: number; cacheRead: number; cacheWrite: number; cacheWriteLong: number; output: number } | null;
  miss: CacheMissCause | null;
}

/** GET /control/requests?limit=&before=&session=&rejected=true. Newest first, each with its new results. */
export interface RequestListReport {
  requests: RequestReport[];
  /** The `before` of the next page. */
  next: number | null;
}

export interface ResultSummary {
  /** Label of the tool call. */
  label: string;
  /** The result was first sent in this request. */
  fresh: boolean;
  kind?: string;
  /** Hash of the original, if the result was compressed. */
  hash?: string;
  /** Identifies the text that was sent, among the compressions of that original. */
  compression?: string;
  skipped?: string;
  tokensBefore: number;
  /** At the `observe` level, the size that compression would have produced. */
  tokensAfter: number;
}

/** GET /control/requests/:id. Lists the new results, then the replayed compressed ones. */
export interface RequestReport extends RequestSummary {
  results: ResultSummary[];
}

export interface CacheExpiry {
  conversation: string;
  agent: string;
  model: string;
  project: string;
  lastAt: number;
  /** `null` if the provider documents no TTL. May be in the past. */
  expiresAt: number | null;
  lifetimeMs: number | null;
  cachedTokens: number;
  /** Extra cost of the next request after the cache has expired. */
  lapseUsd: number | null;
  requests: number;
  hitRate: number | null;
}

export interface CacheTokens {
  read: number;
  /** Written with a TTL of 5 minutes at Anthropic, 30 minutes at OpenAI. */
  writtenShort: number;
  /** Written with a TTL of 1 hour at Anthropic, 12 hours at OpenAI. */
  writtenLong: number;
  uncached: number;
}

export interface CacheMiss
  extends Pick<RequestSummary, 'id' | 'at' | 'agent' | 'model' | 'project' | 'conversation' | 'session'> {
  cause: CacheMissCause;
  /** Tokens that were billed again instead of read from the cache. `usd` is their extra cost. */
  tokens: number;
  usd: number | null;
}

/** GET /control/cache?period= */
export interface CacheReport extends Pick<SavingsReport, 'period' | 'since' | 'until'> {
  /** The most recent conversations of the last 24 hours, regardless of the period. */
  conversations: CacheExpiry[];
  totals: CacheTokens;
  hitRate: number | null;
  step: 'hour' | 'day';
  series: (CacheTokens & { at: number })[];
  /** The 100 most recent misses. */
  misses: CacheMiss[];
  missesByCause: { cause: CacheMissCause; misses: number; tokens: number; usd: number | null }[];
  /** Changes in the prompt prefix, most tokens first. Simultaneous changes are each charged the full cost. */
  breakers: { what: string; fix: string; requests: number; tokens: number; usd: number | null }[];
  /** The cost of caching if every write had used the short TTL, or the long TTL. */
  lifetimes: { shortUsd: number; longUsd: number; cheaper: 'short' | 'long' } | null;
}

export interface QuotaWindow {
  provider: 'claude' | 'codex' | 'copilot' | 'gemini';
  /** A short hash of the account's ID. Reports set it only if the provider has windows of several accounts. */
  account?: string;
  /** "5h", "7d", or the provider's name for the window. */
  name: string;
  /** Utilization, which may exceed 1. `null` after a reset, until a response reports the window again. */
  used: number | null;
  resetsAt: number | null;
  lengthMs: number | null;
  /** Timestamp of the last response that reported the window. */
  seenAt: number;
  /** Projected utilization at the reset, at the average rate so far. */
  projected: number | null;
  /** Projected time of exhaustion, if before the reset. */
  exhaustedAt: number | null;
  /** Estimated additional utilization without Headroom, for the traffic that went through it. */
  spared: number | null;
}

/** GET /control/quota */
export interface QuotaReport {
  /** At least one window has not reset yet. */
  active: boolean;
  windows: QuotaWindow[];
}

/** GET /control/status: the data that the tray displays. */
export interface StatusReport {
  state: 'on' | 'paused' | 'degraded';
  paused: boolean;
  level: string;
  problems: string[];
  inFlight: number;
  /** `null` when the ledger cannot be read. */
  today: SavingsTotals | null;
  apiEquivalent: boolean;
  quota: QuotaWindow[];
  /** The unexpired cache that expires first. */
  nextExpiry: CacheExpiry | null;
  /** Keyed by agent. */
  lastRequestAt: Record<string, number>;
}

/** GET /control/events sends one as the `data` of each unnamed server-sent event, and `hello` on connecting. */
export interface LiveEvent {
  type: 'hello' | 'ledger' | 'settings' | 'problems' | 'agents' | 'originals' | 'telemetry';
}
