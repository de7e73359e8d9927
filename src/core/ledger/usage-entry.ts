import { TOKEN_BUCKETS, type TokensByBucket } from '../wire/token-usage.ts';
import type { PriceKey } from './prices.ts';

/** The categories from which spending and savings are computed. */
const MONETARY_CATEGORIES = [
  'spent',
  'saved',
  'retrievals',
  'declarations',
  'extras',
  'keepWarm',
  'wouldHaveSaved',
] as const;
type MonetaryCategory = (typeof MONETARY_CATEGORIES)[number];

/** The categories that a filter by content kind restricts or excludes. */
export const NET_CATEGORIES = MONETARY_CATEGORIES.filter((category) => category !== 'spent');
/** The categories whose topics are content kinds. */
export const CONTENT_KIND_CATEGORIES: UsageCategory[] = ['saved', 'retrievals', 'wouldHaveSaved'];

export type UsageCategory =
  | MonetaryCategory
  // Request outcomes, added latency and skip reasons.
  | ('failed' | 'rejected' | 'unmetered' | 'relayed' | 'delay' | 'skipped' | 'verifierRejections' | 'droppedReasoning')
  // Cache misses, cache breakers, and the simulated cost of each TTL.
  | ('missed' | 'broken' | 'ifShortLived' | 'ifLongLived')
  // Opt-in features: shaped and lower-effort output, deferrable tools, and the pauses that keep-warm learns from.
  | ('shaped' | 'lowered' | 'deferrable' | 'called' | 'pauses');

/**
 * Token counts in one category. They are priced when a report is built. Stored as JSON, so the property names and the
 * category values must not change.
 */
export interface UsageEntry extends TokensByBucket {
  account: UsageCategory;
  /** A content kind, skip reason, miss cause, cache breaker, latency bin or extras topic, depending on the category. */
  topic?: string;
  count?: number;
  /** Set if the tokens are another model's than the request's. */
  tariff?: PriceKey;
}

export const isMonetaryCategory = (account: UsageCategory): account is MonetaryCategory =>
  MONETARY_CATEGORIES.includes(account as MonetaryCategory);

/** Sums the `entries` that have the same category, topic and price key. */
export function mergeUsageEntries(entries: readonly UsageEntry[]): UsageEntry[] {
  const sums = new Map<string, UsageEntry>();
  for (const entry of entries) {
    const { account, topic, tariff } = entry;
    const key = `${account} ${topic} ${tariff}`;
    const sum = sums.get(key) ?? { account, topic, ...(tariff && { tariff }) };
    for (const field of [...TOKEN_BUCKETS, 'count'] as const)
      if (entry[field]) sum[field] = (sum[field] ?? 0) + entry[field];
    sums.set(key, sum);
  }
  return [...sums.values()];
}
