import { sumBy } from '../util/collections.ts';
import type { PriceKey, PriceTable } from './prices.ts';
import type { UsageCategory, UsageEntry } from './usage-entry.ts';

export type PricedEntry = UsageEntry & { tariff: PriceKey };

/** The sign with which each category enters the net savings. */
const NET_SIGNS: Partial<Record<UsageCategory, number>> = {
  saved: 1,
  extras: 1,
  keepWarm: 1,
  retrievals: -1,
  declarations: -1,
};

/** Lists the entries of one request, each with its price key. */
export const listPricedEntries = ({ postings, tariff }: { postings: UsageEntry[]; tariff: PriceKey }): PricedEntry[] =>
  postings.map((entry) => ({ tariff, ...entry }));

/** Sums the bill and the net savings for computing their ratio. Unpriced entries are weighted by usual price ratios. */
export function computeWeightedCosts(entries: readonly PricedEntry[], prices: PriceTable) {
  const sumCosts = (getSign: (account: UsageCategory) => number): number =>
    sumBy(entries, (entry) => getSign(entry.account) * prices.computeWeightedCost(entry.tariff, entry));
  return {
    spent: sumCosts((account) => Number(account === 'spent')),
    net: sumCosts((account) => NET_SIGNS[account] ?? 0),
  };
}
