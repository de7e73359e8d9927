import { type ConditionalPrice, calcPrice, type ModelPrice } from '@pydantic/genai-prices';
import { LRUCache } from 'lru-cache';
import { sumBy } from '../util/collections.ts';
import { sumTokens, TOKEN_BUCKETS, type TokensByBucket } from '../wire/token-usage.ts';
import type { TokenUsage } from '../wire/types.ts';
import {
  DEFAULT_RATES,
  findModelPrice,
  findOverlayTiers,
  indexByModelName,
  resolveCacheRates,
  stripModelAffixes,
} from './price-lookup.ts';
import type { PriceTiers, TokenPrice } from './price-overlay.ts';

/** Identifies a price without its amounts: model, effective date, size tier and any service tier, separated by tabs. */
export type PriceKey = string;

/** A model's list prices, each with its effective date. */
type PriceHistory = { since: string; tiers: PriceTiers }[];

/** Ollama tags and OpenRouter's free models, to which the vendor's list price does not apply. */
const UNPRICED_MODEL_TAG = /:(free|latest|[\d.x]+b\b)/i;

const STANDARD_SERVICE_TIERS = ['auto', 'default', 'standard'];

export const parsePriceKeyModel = (priceKey: PriceKey): string => priceKey.split('\t')[0] ?? '';

/** Resolves prices in this order: `customPrices`, @pydantic/genai-prices, `PRICE_OVERLAY`. */
export class PriceTable {
  readonly #customPrices: Map<string, TokenPrice>;
  readonly #histories = new LRUCache<string, PriceHistory>({ max: 500 });
  readonly #rates = new LRUCache<PriceKey, TokenUsage | false>({
    max: 2000,
    memoMethod: (priceKey) => this.#resolveRates(priceKey),
  });

  constructor(customPrices: Record<string, TokenPrice> = {}) {
    this.#customPrices = indexByModelName(customPrices);
  }

  getPriceKey(model: string, timestamp: number, promptTokens: number, serviceTier = ''): PriceKey {
    const pricedTier = STANDARD_SERVICE_TIERS.includes(serviceTier) ? '' : serviceTier;
    const day = new Date(timestamp).toISOString();
    const { since = '', tiers = [] } = this.#findEffectivePrice(model, pricedTier, day) ?? {};
    const sizeTier = tiers.findLast(({ above }) => promptTokens > above)?.above ?? 0;
    return [model, since, sizeTier, ...(pricedTier ? [pricedTier] : [])].join('\t');
  }

  /** Returns the cost of `tokens`, or `undefined` if the model has no price. */
  computeUsd(priceKey: PriceKey, tokens: TokensByBucket): number | undefined {
    const rates = this.#rates.memo(priceKey);
    return rates ? applyRates(rates, tokens) : undefined;
  }

  /** Like `computeUsd`, but weights an unpriced model's tokens by the usual price ratios. Only for computing ratios. */
  computeWeightedCost(priceKey: PriceKey, tokens: TokensByBucket): number {
    return applyRates(this.#rates.memo(priceKey) || DEFAULT_RATES, tokens);
  }

  /** Returns the extra cost of `tokens` over reading them from the cache. */
  computeCacheMissUsd(priceKey: PriceKey, tokens: TokensByBucket): number | undefined {
    return this.computeUsd(priceKey, { ...tokens, cacheRead: -sumTokens(tokens) });
  }

  #findEffectivePrice(model: string, serviceTier: string, day: string): PriceHistory[number] | undefined {
    const history = this.#histories.get(`${model}\t${serviceTier}`) ?? loadPriceHistory(model, serviceTier);
    this.#histories.set(`${model}\t${serviceTier}`, history);
    return history.findLast(({ since }) => since <= day);
  }

  #resolveRates(priceKey: PriceKey): TokenUsage | false {
    const [model = '', since = '', tier, serviceTier = ''] = priceKey.split('\t');
    const price =
      findModelPrice(this.#customPrices, model) ??
      this.#findEffectivePrice(model, serviceTier, since)?.tiers.findLast(({ above }) => above <= Number(tier));
    return price ? resolveCacheRates(price, model) : false;
  }
}

const applyRates = (rates: TokenUsage, tokens: TokensByBucket): number =>
  sumBy(TOKEN_BUCKETS, (bucket) => (tokens[bucket] ?? 0) * rates[bucket]) / 1e6;

const getStartDate = ({ constraint }: ConditionalPrice): string =>
  constraint?.type === 'start_date' ? constraint.start_date : '';

function loadPriceHistory(model: string, serviceTier: string): PriceHistory {
  if (UNPRICED_MODEL_TAG.test(model)) return [];
  const baseName = stripModelAffixes(model);
  // Bedrock model ids have a dotted vendor prefix, and separate prices.
  const providerId = /^([a-z-]+\.)+[a-z]/.test(baseName) ? 'aws' : undefined;
  const { prices, price_variants: variants = [] } = calcPrice({}, baseName, { providerId })?.model ?? {};
  if (!prices) return [{ since: '', tiers: findOverlayTiers(model) ?? [] }];
  const standardPrices = Array.isArray(prices) ? prices : [{ prices }];
  const tierPrices = variants
    .filter(({ when }) => (when.service_tier ?? when.speed) === serviceTier)
    .sort((a, b) => getStartDate(a).localeCompare(getStartDate(b)));
  return [...new Set([...standardPrices, ...tierPrices].map(getStartDate))].sort().map((since) => {
    const findEffective = (history: ConditionalPrice[]) =>
      history.findLast((price) => getStartDate(price) <= since)?.prices;
    return { since, tiers: toPriceTiers({ ...findEffective(standardPrices), ...findEffective(tierPrices) }) };
  });
}

function toPriceTiers(listPrice: ModelPrice): PriceTiers {
  const { input_mtok: input } = listPrice;
  if (input === undefined) return [];
  return [0, ...(typeof input === 'number' ? [] : input.tiers.map(({ start }) => start))].map((above) => {
    const getRate = (key: string): number | undefined => {
      const value = listPrice[`${key}_mtok`];
      return typeof value === 'object'
        ? (value.tiers.findLast(({ start }) => start <= above)?.price ?? value.base)
        : value;
    };
    return {
      above,
      input: getRate('input') ?? 0,
      output: getRate('output') ?? 0,
      cacheRead: getRate('cache_read'),
      cacheWrite: getRate('cache_write'),
      cacheWriteLong: getRate('cache_write_1h'),
    };
  });
}
