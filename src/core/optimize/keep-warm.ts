import { countPingsToBridge, PING_LEAD_MS, planPingCount } from '../extras/keep-warm-policy.ts';
import { incrementCount } from '../util/collections.ts';
import { formatLocalDate } from '../util/format.ts';
import type { ConversationTrace, RequestTrace } from './trace.ts';

export interface KeepWarmLimits {
  maxPings: number;
  dailyUsd: number;
}

/** The pause after `request`. Costs are in its units. */
interface Pause {
  request: RequestTrace;
  /** `Infinity` if the conversation never resumed. */
  durationMs: number;
  ttlMs: number;
  cachedTokens: number;
  writeRate: number;
  budget: number;
}

/** Keep-warm needs an Anthropic API key. Claude Code uses the 1-hour TTL by default only on a subscription. */
export const canKeepWarm = ({ client }: ConversationTrace, { model, writeBucket }: RequestTrace): boolean =>
  model.startsWith('claude') && !client.isSubagent && (client.usesApiKey ?? writeBucket === 'cacheWrite');

/** Applies the service's keep-warm policy to recorded pauses. Like the service, it knows only the earlier ones. */
export class KeepWarmSimulator {
  readonly #limits: KeepWarmLimits;
  readonly #statistics = new Map<string, { count: number; resumedByPing: number[] }>();
  readonly #usdByDay = new Map<string, number>();

  constructor(limits: KeepWarmLimits) {
    this.#limits = limits;
  }

  /** Returns the cost of the pings in `pause`, and how long they and the TTL keep the cache alive. */
  simulatePause(pause: Pause): { units: number; lifetimeMs: number } {
    const { request, durationMs, ttlMs, cachedTokens } = pause;
    const key = `${request.waitingFor} ${ttlMs}`;
    const pauses = this.#statistics.get(key) ?? { count: 0, resumedByPing: [] };
    this.#statistics.set(key, pauses);
    pauses.count++;
    const intervalMs = ttlMs - PING_LEAD_MS;
    const pingCount =
      durationMs > intervalMs ? this.#countPings(pause, pauses, Math.floor(durationMs / intervalMs)) : 0;
    const bridgingCount = countPingsToBridge(durationMs, ttlMs);
    if (bridgingCount <= this.#limits.maxPings)
      pauses.resumedByPing[bridgingCount] = (pauses.resumedByPing[bridgingCount] ?? 0) + 1;
    return { units: pingCount * cachedTokens * request.rates.cacheRead, lifetimeMs: ttlMs + pingCount * intervalMs };
  }

  #countPings(
    { request: { at, rates, waitingFor }, cachedTokens, writeRate, budget }: Pause,
    pauses: Parameters<typeof planPingCount>[0]['pauses'],
    dueCount: number,
  ): number {
    const { maxPings, dailyUsd } = this.#limits;
    // The daily limit cannot be enforced for an unpriced model, so it is never pinged.
    if (!rates.usdPerUnit) return 0;
    const pingCost = cachedTokens * rates.cacheRead;
    const missCost = cachedTokens * writeRate - pingCost;
    const day = formatLocalDate(at);
    // Each ping must fit within the limit even if it is billed as a write.
    const availableUnits = (dailyUsd - (this.#usdByDay.get(day) ?? 0)) / rates.usdPerUnit - missCost;
    const pingCount = Math.min(
      dueCount,
      Math.max(0, Math.floor(availableUnits / pingCost)),
      planPingCount({ waitingFor, pingCost, missCost, pauses, maxPings, budget }),
    );
    incrementCount(this.#usdByDay, day, pingCount * pingCost * rates.usdPerUnit);
    return pingCount;
  }
}
