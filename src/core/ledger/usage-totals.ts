import type { TokenUsage } from '../wire/types.ts';
import { getIntervalStart, type TimeGranularity } from './periods.ts';
import type { PriceKey } from './prices.ts';
import type { RequestRecord } from './record/ledger-update.ts';
import { isMonetaryCategory, type UsageCategory, type UsageEntry } from './usage-entry.ts';

/** The dimensions of aggregation. The model needs none, because every total's price key includes it. */
export type TotalsDimension = 'total' | 'topic' | 'agent' | 'project' | 'plan';

/**
 * The sum of many usage entries. Reports read totals instead of requests, so their speed is independent of the request
 * count. The property names are column names.
 */
export interface UsageTotal extends TokenUsage {
  start: number;
  name: string;
  account: UsageCategory;
  tariff: PriceKey;
  count: number;
}

export interface StoredUsageTotal extends UsageTotal {
  facet: TotalsDimension;
  span: TimeGranularity;
}

export const ZERO_AMOUNTS = { count: 0, input: 0, cacheRead: 0, cacheWrite: 0, cacheWriteLong: 0, output: 0 };
/** These categories have no tokens, so their totals are not split by price key. */
const TOKENLESS_CATEGORIES: UsageCategory[] = [
  'failed',
  'rejected',
  'unmetered',
  'relayed',
  'delay',
  'skipped',
  'verifierRejections',
  'droppedReasoning',
  'called',
  'pauses',
];

const GRANULARITIES: Record<TotalsDimension, TimeGranularity[]> = {
  total: ['hour', 'day', 'all'],
  plan: ['hour', 'day', 'all'],
  topic: ['day', 'all'],
  agent: ['day', 'all'],
  project: ['day', 'all'],
};

/** Computes the increments that `request` adds to the stored totals. */
export function computeTotalIncrements(request: RequestRecord): StoredUsageTotal[] {
  const starts = { hour: getIntervalStart('hour', request.at), day: getIntervalStart('day', request.at), all: 0 };
  return request.postings.flatMap((entry) => {
    const { topic, ...amounts } = entry;
    const tariff = TOKENLESS_CATEGORIES.includes(entry.account) ? '' : (entry.tariff ?? request.tariff);
    return getDimensionValues(entry, request).flatMap(([facet, name]) =>
      GRANULARITIES[facet].map((span) => ({
        ...ZERO_AMOUNTS,
        ...amounts,
        span,
        start: starts[span],
        facet,
        name,
        tariff,
      })),
    );
  });
}

/** Monetary categories are aggregated by every dimension, and the others only by topic. */
function getDimensionValues(
  { account, topic }: UsageEntry,
  { agent, project, plan }: RequestRecord,
): [TotalsDimension, string][] {
  if (!isMonetaryCategory(account)) return [['topic', topic ?? '']];
  const names: [TotalsDimension, string][] = [
    ['total', ''],
    ['agent', agent],
    ['project', project],
    ['plan', plan ?? ''],
  ];
  return topic === undefined ? names : [...names, ['topic', topic]];
}
