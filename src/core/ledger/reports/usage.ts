import { sumBy } from '../../util/collections.ts';
import { formatLocalDate } from '../../util/format.ts';
import { TOKEN_BUCKETS } from '../../wire/token-usage.ts';
import type { TokenUsage } from '../../wire/types.ts';
import type { UsageGroup, UsageReport, UsageTotals } from '../conversation-types.ts';
import { createPeriodDayRange, getPeriodStart, type ReportPeriod, toLocalDayStart } from '../periods.ts';
import { type PriceTable, parsePriceKeyModel } from '../prices.ts';
import type { UsageTotal } from '../usage-totals.ts';
import { loadTotals, type ReportContext } from './context.ts';
import { computeSavingsTotals } from './savings-totals.ts';

const formatDay = ({ start }: UsageTotal): string => formatLocalDate(toLocalDayStart(start));

const GROUP_NAME_GETTERS: Record<UsageGroup, (total: UsageTotal) => string> = {
  day: formatDay,
  month: (total) => formatDay(total).slice(0, 'YYYY-MM'.length),
  model: ({ tariff }) => parsePriceKeyModel(tariff),
  project: ({ name }) => name,
  agent: ({ name }) => name,
};

/** Reports the billed tokens, cost and savings of each day, month, project, model or agent that has traffic. */
export async function buildUsageReport(
  context: ReportContext,
  { period, by }: { period: ReportPeriod; by: UsageGroup },
): Promise<UsageReport> {
  const { ledger, prices, now } = context;
  const isByDate = by === 'day' || by === 'month';
  const totals = isByDate
    ? await ledger.getTotalsSeries(createPeriodDayRange(period, now))
    : await loadTotals(context, period, by === 'model' ? 'total' : by);
  const rows = [...Map.groupBy(totals, GROUP_NAME_GETTERS[by])]
    .map(([name, group]) => ({ name, ...computeUsageTotals(group, prices) }))
    .sort((a, b) =>
      isByDate
        ? a.name.localeCompare(b.name)
        : (b.usd?.spent ?? 0) - (a.usd?.spent ?? 0) || b.tokens.spent - a.tokens.spent,
    );
  return { since: formatLocalDate(getPeriodStart(period, now)), rows, totals: computeUsageTotals(totals, prices) };
}

export function computeUsageTotals(totals: readonly UsageTotal[], prices: PriceTable): UsageTotals {
  const spent = totals.filter(({ account }) => account === 'spent');
  const usage = Object.fromEntries(TOKEN_BUCKETS.map((bucket) => [bucket, sumBy(spent, (total) => total[bucket])]));
  return {
    ...computeSavingsTotals(totals, prices),
    usage: usage as Record<keyof TokenUsage, number>,
    models: [...new Set(spent.map(({ tariff }) => parsePriceKeyModel(tariff)))].sort(),
  };
}
