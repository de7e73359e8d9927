import { sumBy } from '../../util/collections.ts';
import {
  createHourlyRange,
  createPeriodDayRange,
  createPeriodRange,
  getIntervalStart,
  getPeriodEnd,
  getPeriodStart,
  listIntervalStarts,
  type ReportPeriod,
  toLocalDayStart,
} from '../periods.ts';
import type { PriceTable } from '../prices.ts';

import type { Ledger } from '../types.ts';
import type { UsageCategory } from '../usage-entry.ts';
import type { TotalsDimension, UsageTotal } from '../usage-totals.ts';

/** The inputs of every report. */
export interface ReportContext {
  ledger: Ledger;
  prices: PriceTable;
  now: number;
}

export const loadTotals = (
  { ledger, now }: ReportContext,
  period: ReportPeriod,
  dimension: TotalsDimension,
): Promise<UsageTotal[]> => ledger.getTotals(dimension, createPeriodRange(period, now));

/** Returns the totals of a category: all of them, or only those of `topic`. */
export type CategoryTotalsLookup = (account: UsageCategory, topic?: string) => UsageTotal[];

export async function loadCategoryTotals(context: ReportContext, period: ReportPeriod): Promise<CategoryTotalsLookup> {
  const totalsByCategory = Map.groupBy(await loadTotals(context, period, 'topic'), ({ account }) => account);
  return (account, topic) =>
    (totalsByCategory.get(account) ?? []).filter(({ name }) => topic === undefined || name === topic);
}

export const sumCounts = (totals: readonly UsageTotal[]): number => sumBy(totals, ({ count }) => count);

/** Sums the priced `totals`. Returns `null` if there are totals and all are unpriced. */
export function sumUsd(
  totals: readonly UsageTotal[],
  getUsd: (total: UsageTotal) => number | undefined,
): number | null {
  const pricedAmounts = totals.flatMap((total) => getUsd(total) ?? []);
  return pricedAmounts.length === 0 && totals.length > 0 ? null : sumBy(pricedAmounts, (usd) => usd);
}

/** Computes one point per hour for the period `today`, and one per day for longer periods. */
export async function buildTimeSeries<Point>(
  { ledger, now }: ReportContext,
  period: ReportPeriod,
  computePoint: (totals: UsageTotal[]) => Point,
) {
  const step = period === 'today' ? 'hour' : 'day';
  const since = getPeriodStart(period, now);
  const totals = await ledger.getTotalsSeries(
    step === 'hour' ? createHourlyRange(since, now) : createPeriodDayRange(period, now),
  );
  const totalsByStep = Map.groupBy(totals, ({ start }) =>
    step === 'hour' ? getIntervalStart(step, start) : toLocalDayStart(start),
  );
  const last = getPeriodEnd(period, now);
  // These periods can start any number of years before the first request.
  const first = period === 'all' || typeof period === 'object' ? Math.min(last, ...totalsByStep.keys()) : since;
  const series = listIntervalStarts(step, first, last).map((at) => ({
    at,
    ...computePoint(totalsByStep.get(at) ?? []),
  }));
  return { step, series } as const;
}
