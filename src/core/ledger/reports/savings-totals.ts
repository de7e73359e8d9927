import { computeRatio } from '../../util/collections.ts';
import { sumTokens } from '../../wire/token-usage.ts';
import { computeWeightedCosts, listPricedEntries, type PricedEntry } from '../costs.ts';
import type { PriceTable } from '../prices.ts';
import type { RequestRecord } from '../record/ledger-update.ts';
import type { SavingsAmounts, SavingsTotals } from '../report-types.ts';
import { isMonetaryCategory } from '../usage-entry.ts';

const COUNTER_BY_CATEGORY = { spent: 'requests', saved: 'shortened', retrievals: 'retrievals' } as const;

const createZeroAmounts = (): SavingsAmounts => ({
  spent: 0,
  saved: 0,
  retrievals: 0,
  declarations: 0,
  extras: 0,
  net: 0,
  wouldHaveSaved: 0,
});

/** Sums and prices `entries`. Every displayed savings amount is computed here. */
export function computeSavingsTotals(entries: readonly PricedEntry[], prices: PriceTable): SavingsTotals {
  const counts = { requests: 0, unpricedRequests: 0, shortened: 0, retrievals: 0 };
  const tokens = createZeroAmounts();
  const usd = createZeroAmounts();
  let [hasPricedTokens, hasUnpricedEntries] = [false, false];
  for (const entry of entries) {
    const { account, tariff, count = 0 } = entry;
    if (!isMonetaryCategory(account)) continue;
    if (account === 'spent' || account === 'saved' || account === 'retrievals')
      counts[COUNTER_BY_CATEGORY[account]] += count;
    const entryUsd = prices.computeUsd(tariff, entry);
    // Keep-warm changes the price of a prompt and removes no tokens from it.
    if (account !== 'keepWarm') tokens[account] += sumTokens(entry);
    usd[account === 'keepWarm' ? 'extras' : account] += entryUsd ?? 0;
    if (entryUsd === undefined && account === 'spent') counts.unpricedRequests += count;
    if (entryUsd === undefined) hasUnpricedEntries = true;
    // A failed request of a priced model has no tokens, and must not turn an unknown total into zero.
    else hasPricedTokens ||= sumTokens(entry) !== 0;
  }
  for (const amounts of [tokens, usd])
    amounts.net = amounts.saved - amounts.retrievals - amounts.declarations + amounts.extras;
  const roundedUsd = roundUsdAmounts(usd);
  const isUnpriced = hasUnpricedEntries && !hasPricedTokens;
  const { spent, net } = isUnpriced ? computeWeightedCosts(entries, prices) : roundedUsd;
  return {
    ...counts,
    tokens,
    usd: isUnpriced ? null : roundedUsd,
    netShare: spent > 0 ? computeRatio(net, spent + net) : null,
  };
}

export const computeRequestTotals = (request: RequestRecord, prices: PriceTable): SavingsTotals =>
  computeSavingsTotals(listPricedEntries(request), prices);

/** Rounds to 1e-9, so that the result does not depend on the order of summation. */
function roundUsdAmounts(usd: SavingsAmounts): SavingsAmounts {
  for (const key of Object.keys(usd) as (keyof SavingsAmounts)[]) usd[key] = Math.round(usd[key] * 1e9) / 1e9;
  return usd;
}
