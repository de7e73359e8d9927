import { LRUCache } from 'lru-cache';
import { createSerialQueue } from '../util/async.ts';
import { PING_LEAD_MS } from './keep-warm-policy.ts';

/** With less time left, as after system sleep, a ping would pay for a full cache write. */
const MIN_REMAINING_TTL_MS = 5000;
const MAX_RETAINED_BYTES = 32 * 2 ** 20;

/** The ledger's forecast for a conversation's prompt cache. */
export interface CacheForecast {
  expiresAt: number;
  /** A ping has a positive expected value and is within the user's limits. */
  shouldRefresh: boolean;
}

export interface KeepWarmDependencies<Request> {
  getForecast(conversationId: string): Promise<CacheForecast | undefined>;
  /** Resolves after the ledger has recorded the ping, to `true` if it hit the cache. */
  sendPing(request: Request): Promise<boolean>;
  onError(error: unknown): void;
}

interface ScheduledRequest<Request> {
  request: Request;
  timer?: NodeJS.Timeout;
  /** Reused when the ping is due, so that a busy ledger cannot delay it. */
  forecast?: CacheForecast;
}

/** Retains each idle conversation's last request, in memory only, while refreshing its cache is cost-effective. */
export class KeepWarmScheduler<Request> {
  readonly #dependencies: KeepWarmDependencies<Request>;
  readonly #scheduledRequests = new LRUCache<string, ScheduledRequest<Request>>({
    maxSize: MAX_RETAINED_BYTES,
    dispose: ({ timer }) => clearTimeout(timer),
  });
  /** Serial, so that each ping is checked against the daily limit after all earlier pings are recorded. */
  readonly #enqueue = createSerialQueue();

  constructor(dependencies: KeepWarmDependencies<Request>) {
    this.#dependencies = dependencies;
  }

  /** Call after the ledger has recorded `request`. */
  schedule(conversationId: string, request: Request, byteCount: number): void {
    const scheduled = { request };
    this.#scheduledRequests.set(conversationId, scheduled, { size: byteCount });
    this.#enqueueCheck(conversationId, scheduled);
  }

  cancel(conversationId: string): void {
    this.#scheduledRequests.delete(conversationId);
  }

  /** Call when a limit has changed, or less of it remains. */
  discardForecasts(): void {
    for (const scheduled of this.#scheduledRequests.values()) scheduled.forecast = undefined;
  }

  /** Resolves when no ping is running. */
  cancelAll(): Promise<void> {
    this.#scheduledRequests.clear();
    return this.#enqueue(async () => {});
  }

  #enqueueCheck(conversationId: string, scheduled: ScheduledRequest<Request>): void {
    const isCurrent = (): boolean => this.#scheduledRequests.peek(conversationId) === scheduled;
    void this.#enqueue(async () => {
      const delayMs = isCurrent()
        ? await this.#pingIfDue(conversationId, scheduled, isCurrent).catch(this.#dependencies.onError)
        : undefined;
      if (!isCurrent()) return;
      if (delayMs === undefined) this.cancel(conversationId);
      else scheduled.timer = setTimeout(() => this.#enqueueCheck(conversationId, scheduled), delayMs).unref();
    });
  }

  /** Sends a ping if one is due. Returns the delay until the next check, or `undefined` to stop. */
  async #pingIfDue(
    conversationId: string,
    scheduled: ScheduledRequest<Request>,
    isCurrent: () => boolean,
  ): Promise<number | undefined> {
    const forecast = scheduled.forecast ?? (await this.#dependencies.getForecast(conversationId));
    if (!forecast?.shouldRefresh || !isCurrent()) return undefined;
    scheduled.forecast = forecast;
    const remainingMs = forecast.expiresAt - Date.now();
    if (remainingMs > PING_LEAD_MS) return remainingMs - PING_LEAD_MS;
    if (remainingMs <= MIN_REMAINING_TTL_MS) return undefined;
    this.discardForecasts();
    return (await this.#dependencies.sendPing(scheduled.request)) ? PING_LEAD_MS : undefined;
  }
}
