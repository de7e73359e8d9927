import { sumBy } from '../util/collections.ts';
import type { SavingsReport } from './report-types.ts';

const MIN_LATENCY_MS = 0.05;
/** Each bin is 20% wider than the previous one, so its midpoint is within 10% of every value in it. */
const BIN_GROWTH_FACTOR = 1.2;

export const getLatencyBin = (latencyMs: number): string =>
  String(Math.round(Math.log(Math.max(latencyMs, MIN_LATENCY_MS) / MIN_LATENCY_MS) / Math.log(BIN_GROWTH_FACTOR)));

export function computeLatencyPercentiles(bins: readonly { name: string; count: number }[]): SavingsReport['delayMs'] {
  const sorted = bins.toSorted((a, b) => Number(a.name) - Number(b.name));
  const totalCount = sumBy(sorted, ({ count }) => count);
  const findPercentile = (quantile: number): number => {
    let cumulativeCount = 0;
    const bin = sorted.find(({ count }) => {
      cumulativeCount += count;
      return cumulativeCount >= quantile * totalCount;
    });
    return Number((MIN_LATENCY_MS * BIN_GROWTH_FACTOR ** Number(bin?.name)).toPrecision(3));
  };
  return totalCount === 0 ? null : { p50: findPercentile(0.5), p90: findPercentile(0.9), p99: findPercentile(0.99) };
}
