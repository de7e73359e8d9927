import { DEFAULT_RELATIVE_PRICES, type RelativePrices } from '../pipeline/cost-model.ts';
import { scaleTokens } from '../wire/token-usage.ts';
import type { TokenUsage } from '../wire/types.ts';
import { getLongWriteMultiplier, PRICE_OVERLAY, type PriceTiers, type TokenPrice } from './price-overlay.ts';

const SNAPSHOT_DATE = /[-@]\d{4}-?\d\d-?\d\d$|@default$/;

/** Routers write `claude-opus-5.6` for `claude-opus-5-6`. */
const normalizeModelName = (model: string): string => model.toLowerCase().replaceAll('.', '-');

export const indexByModelName = <Value>(prices: Record<string, Value>): Map<string, Value> =>
  new Map(Object.entries(prices).map(([model, price]) => [normalizeModelName(model), price]));

/** Removes a vendor prefix and Claude Code's `[1m]` context suffix. */
export const stripModelAffixes = (model: string): string => model.toLowerCase().replace(/^.*\/|\[1m\]$/g, '');

/** Looks up `model` by its full name, then by its base name with and without the snapshot date. */
export function findModelPrice<Value>(prices: Map<string, Value>, model: string): Value | undefined {
  const baseName = stripModelAffixes(model);
  return [model, baseName, baseName.replace(SNAPSHOT_DATE, '')]
    .map((name) => prices.get(normalizeModelName(name)))
    .find(Boolean);
}

const OVERLAY = indexByModelName(PRICE_OVERLAY);

/** Bedrock's IDs, such as `us.anthropic.claude-opus-5-6-v1:0`. Only `global.` ones have the list price. */
const BEDROCK_MODEL_ID = /^(?:([a-z-]+)\.)?anthropic\.(.+?)(?:-v\d+(?::\d+)?)?$/;
const REGIONAL_PRICE_FACTOR = 1.1;

export function findOverlayTiers(model: string): PriceTiers | undefined {
  const [, region, bedrockModel] = BEDROCK_MODEL_ID.exec(stripModelAffixes(model)) ?? [];
  const tiers = findModelPrice(OVERLAY, bedrockModel ?? model);
  if (!bedrockModel || region === 'global') return tiers;
  return tiers?.map(({ above, ...price }) => ({
    above,
    ...price,
    ...scaleTokens(price, REGIONAL_PRICE_FACTOR),
  }));
}

/** Fills in the cache prices that `price` lacks. */
export function resolveCacheRates(price: TokenPrice, model: string): TokenUsage {
  const { input, output, cacheRead = input, cacheWrite = input } = price;
  const cacheWriteLong = price.cacheWriteLong ?? (price.cacheWrite ? input * getLongWriteMultiplier(model) : input);
  return { input, output, cacheRead, cacheWrite, cacheWriteLong };
}

/** The usual prices, in units of an uncached input token. */
export const DEFAULT_RATES = resolveCacheRates({ input: 1, ...DEFAULT_RELATIVE_PRICES }, '');

/**
 * Returns the price ratios of `model` for the cost model, from `customPrices` or the overlay, and else the usual ones.
 * It runs in every request, so it does not load @pydantic/genai-prices, which takes 30 MB.
 */
export function resolveRelativePrices(
  model: string,
  isLongTtl: boolean,
  customPrices: Record<string, TokenPrice> = {},
): RelativePrices {
  const price = findModelPrice(indexByModelName(customPrices), model) ?? findOverlayTiers(model)?.[0];
  const { input, output, cacheRead, cacheWrite, cacheWriteLong } = resolveCacheRates(
    price?.input ? price : { input: 1, ...DEFAULT_RELATIVE_PRICES },
    model,
  );
  return {
    cacheRead: cacheRead / input,
    cacheWrite: (isLongTtl ? cacheWriteLong : cacheWrite) / input,
    output: output / input,
  };
}
