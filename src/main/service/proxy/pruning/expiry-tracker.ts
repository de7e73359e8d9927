import { LRUCache } from 'lru-cache';
import { identifyClient } from '../../../../core/ledger/record/client-identity.ts';
import { MIN_CACHE_TTL_MS } from '../../../../core/prompt-cache/cache-state.ts';
import { EXPIRY_MARGIN_MS } from '../../../../core/pruning/policy.ts';
import type { Conversation } from '../../../../core/wire/types.ts';
import type { Exchange, TenantContext } from '../../context.ts';

const HISTORY_CACHE_SIZE = 5000;

/**
 * Determines whether a conversation's prompt cache has expired. The ledger has the TTL, the pings and the requests of
 * other processes. The times in memory add failed requests and forks, and spare an active conversation the query.
 */
export class CacheExpiryTracker {
  readonly #ledger: TenantContext['ledger'];
  readonly #lastRequestTimes = new LRUCache<string, number>({ max: HISTORY_CACHE_SIZE });

  constructor(ledger: TenantContext['ledger']) {
    this.#ledger = ledger;
  }

  /** Records a request. Returns the time since the previous one with `historyId`, which forks share. */
  recordRequest(historyId: string, timestamp: number): number {
    const idleMs = timestamp - (this.#lastRequestTimes.get(historyId) ?? -Infinity);
    this.#lastRequestTimes.set(historyId, timestamp);
    return idleMs;
  }

  /** `idleMs` is the result of `recordRequest`. A cache that the ledger does not know counts as warm. */
  async hasExpired(exchange: Readonly<Exchange>, { entries }: Conversation, idleMs: number): Promise<boolean> {
    if (idleMs < MIN_CACHE_TTL_MS) return false;
    const { conversation } = identifyClient(exchange, entries);
    // The ledger reports its own failures.
    const cache = await this.#ledger.callWorker('cacheState', conversation).catch(() => undefined);
    if (!cache?.lifetimeMs) return false;
    return Math.min(idleMs, exchange.at - cache.at) > cache.lifetimeMs + EXPIRY_MARGIN_MS;
  }
}
