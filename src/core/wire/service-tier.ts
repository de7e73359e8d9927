import { type JsonObject, toObject, toStringOrEmpty } from '../util/json.ts';

const TIER_NAME = /^[a-z_]{1,20}$/;

/**
 * Returns the tier that served the request, if `event` reports one: Anthropic's `speed`, or OpenAI's `service_tier`.
 * Anthropic's own `service_tier` is prepaid capacity, with no price per token.
 */
export function parseServiceTier(event: JsonObject): string | undefined {
  const { usage, service_tier: serviceTier } = toObject(event.message ?? event.response ?? event);
  return TIER_NAME.exec(toStringOrEmpty(toObject(usage).speed ?? serviceTier))?.[0];
}
