import { computeRatio } from '../util/collections.ts';
import type { BillComparison, NamedCost, TokenCost } from './types.ts';

export const ZERO_COST: TokenCost = { tokens: 0, usd: null };

export type BillTotals = Omit<BillComparison, 'share'>;
export const ZERO_BILL_TOTALS: BillTotals = { requests: 0, without: ZERO_COST, with: ZERO_COST };

export const addBillTotals = (a: BillTotals, b: BillTotals): BillTotals => ({
  requests: a.requests + b.requests,
  without: addCosts(a.without, b.without),
  with: addCosts(a.with, b.with),
});

export function finalizeBill(totals: BillTotals): BillComparison {
  const unit = totals.without.usd ? 'usd' : 'tokens';
  const [before, after] = [totals.without[unit] ?? 0, totals.with[unit] ?? 0];
  const share = computeRatio(before - after, before);
  return { requests: totals.requests, without: roundCost(totals.without), with: roundCost(totals.with), share };
}

export const addCosts = (a: TokenCost, b: TokenCost, factor = 1): TokenCost => ({
  tokens: a.tokens + factor * b.tokens,
  usd: b.usd === null ? a.usd : (a.usd ?? 0) + factor * b.usd,
});

export const roundCost = ({ tokens, usd }: TokenCost): TokenCost => ({
  tokens: Math.round(tokens),
  usd: usd === null ? null : Math.round(usd * 1e6) / 1e6,
});

export const compareCostsDescending = (a: TokenCost, b: TokenCost): number =>
  (b.usd ?? 0) - (a.usd ?? 0) || b.tokens - a.tokens;

/** Accumulates costs by name. */
export class CostAccumulator {
  readonly #sums = new Map<string, TokenCost>();

  add(name: string, cost: TokenCost, factor = 1): void {
    this.#sums.set(name, addCosts(this.#sums.get(name) ?? ZERO_COST, cost, factor));
  }

  get sortedCosts(): NamedCost[] {
    const namedCosts = [...this.#sums].map(([name, cost]) => ({ name, ...roundCost(cost) }));
    return namedCosts.filter(({ tokens }) => tokens !== 0).sort(compareCostsDescending);
  }
}
