import { sumTokens } from '../../wire/token-usage.ts';
import { computeLatencyPercentiles } from '../latency-histogram.ts';
import { createDailyRange, describePeriod, getIntervalStart, type ReportPeriod } from '../periods.ts';
import { parsePriceKeyModel } from '../prices.ts';
import type { NamedSavingsTotals, SavingsReport } from '../report-types.ts';
import { CONTENT_KIND_CATEGORIES, type UsageCategory } from '../usage-entry.ts';
import type { UsageTotal } from '../usage-totals.ts';
import { buildTimeSeries, loadCategoryTotals, loadTotals, type ReportContext, sumCounts } from './context.ts';
import { buildExtrasReport } from './extras.ts';
import { computeSavingsTotals } from './savings-totals.ts';

/** Loads the headline totals shared by the tray, the CLI, `/stats`, the MCP tool and the dashboard. */
export async function loadSavingsSummary(context: ReportContext, period: ReportPeriod) {
  const plans = await loadTotals(context, period, 'plan');
  return {
    totals: computeSavingsTotals(plans, context.prices),
    apiEquivalent: plans.some(({ name }) => name !== ''),
    plans,
  };
}

export async function buildSavingsReport(context: ReportContext, period: ReportPeriod): Promise<SavingsReport> {
  const { prices } = context;
  const { plans, ...summary } = await loadSavingsSummary(context, period);
  const getCategoryTotals = await loadCategoryTotals(context, period);
  const countEvents = (category: UsageCategory): number => sumCounts(getCategoryTotals(category));
  const buildBreakdown = (totals: UsageTotal[], getName = (total: UsageTotal) => total.name): NamedSavingsTotals[] =>
    [...Map.groupBy(totals, getName)]
      .map(([name, group]) => ({ name, ...computeSavingsTotals(group, prices) }))
      .sort((a, b) => (b.usd?.net ?? 0) - (a.usd?.net ?? 0) || b.tokens.net - a.tokens.net);
  const unpricedTotals = plans.filter(
    (total) => sumTokens(total) > 0 && prices.computeUsd(total.tariff, total) === undefined,
  );

  return {
    ...describePeriod(period),
    ...summary,
    unpricedModels: [...new Set(unpricedTotals.map(({ tariff }) => parsePriceKeyModel(tariff)))],
    ...(await buildTimeSeries(context, period, (totals) => computeSavingsTotals(totals, prices))),
    byAgent: buildBreakdown(await loadTotals(context, period, 'agent')),
    byModel: buildBreakdown(plans, ({ tariff }) => parsePriceKeyModel(tariff)),
    byProject: buildBreakdown(await loadTotals(context, period, 'project')),
    byKind: buildBreakdown(CONTENT_KIND_CATEGORIES.flatMap((category) => getCategoryTotals(category))),
    byBilling: buildBreakdown(plans, ({ name }) => (name ? 'subscription' : 'key')),
    traffic: {
      failed: countEvents('failed'),
      rejected: countEvents('rejected'),
      unmetered: countEvents('unmetered'),
      relayed: countEvents('relayed'),
      droppedReasoning: countEvents('droppedReasoning'),
    },
    delayMs: computeLatencyPercentiles(getCategoryTotals('delay')),
    skipped: getCategoryTotals('skipped')
      .map(({ name, count }) => ({ reason: name, results: count }))
      .sort((a, b) => b.results - a.results),
    extras: await buildExtrasReport(context, getCategoryTotals),
  };
}

export interface Budget {
  usd: number;
  /** A calendar period in local time. */
  per: 'day' | 'month';
}

/** Returns the USD billed in the current day or month, excluding unpriced models. */
export async function getCurrentSpend({ ledger, prices, now }: ReportContext, per: Budget['per']): Promise<number> {
  const since = getIntervalStart('day', per === 'day' ? now : new Date(now).setDate(1));
  return computeSavingsTotals(await ledger.getTotals('total', createDailyRange(since, now)), prices).usd?.spent ?? 0;
}
