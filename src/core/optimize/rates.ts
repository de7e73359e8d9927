import type { RequestBill } from '../audit/billed-turns.ts';
import type { TokenCost } from '../audit/types.ts';
import { resolveRelativePrices } from '../ledger/price-lookup.ts';
import type { PriceTable } from '../ledger/prices.ts';
import { sumBy } from '../util/collections.ts';
import { TOKEN_BUCKETS, type TokenBucket, type TokensByBucket } from '../wire/token-usage.ts';

/** Prices in units of one uncached input token, in which the share of an unpriced model can be stated too. */
export interface RequestRates extends Record<TokenBucket, number> {
  usdPerUnit: number | null;
}

export function resolveRequestRates(prices: PriceTable, { priceKey, cache: { model } }: RequestBill): RequestRates {
  const usdPerUnit = prices.computeUsd(priceKey, { input: 1 });
  if (!usdPerUnit) {
    const cacheWriteLong = resolveRelativePrices(model, true).cacheWrite;
    return { ...resolveRelativePrices(model, false), input: 1, cacheWriteLong, usdPerUnit: usdPerUnit ?? null };
  }
  const rates = TOKEN_BUCKETS.map((bucket) => [
    bucket,
    (prices.computeUsd(priceKey, { [bucket]: 1 }) ?? 0) / usdPerUnit,
  ]);
  return { ...Object.fromEntries(rates), usdPerUnit };
}

export const computeUnits = (rates: RequestRates, tokens: TokensByBucket): number =>
  sumBy(TOKEN_BUCKETS, (bucket) => (tokens[bucket] ?? 0) * rates[bucket]);

/** The result's `tokens` are units. */
export const toCost = ({ usdPerUnit }: RequestRates, units: number): TokenCost => ({
  tokens: units,
  usd: usdPerUnit === null ? null : units * usdPerUnit,
});
