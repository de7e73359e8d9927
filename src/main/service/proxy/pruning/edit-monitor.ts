import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { MIN_CACHE_TTL_MS } from '../../../../core/prompt-cache/cache-state.ts';
import { applyClearingReport, COUNTING_RULES } from '../../../../core/pruning/provider-edit.ts';
import type { CountingRule, ProviderEdit } from '../../../../core/pruning/types.ts';
import { incrementCount } from '../../../../core/util/collections.ts';
import { sumCacheWriteTokens, sumPromptTokens } from '../../../../core/wire/token-usage.ts';
import type { ToolUse } from '../../../../core/wire/types.ts';
import type { Exchange } from '../../context.ts';
import type { HealthIssueTracker } from '../../health-issues.ts';
import type { AnchoredBoundary, BoundaryStore } from './boundary-store.ts';

/** A request that reads less of what the previous one cached has missed the cache. */
const MIN_READ_RATIO = 0.9;
/** A single miss is usually the client's. While every request misses, stopping costs no further write. */
const MAX_CONSECUTIVE_MISS_COUNT = 2;
const READ_CACHE_SIZE = 2000;
/** A first report that fits no rule costs one more write. After this many, no edit is added until a restart. */
const MAX_CONSECUTIVE_UNEXPLAINED_COUNT = 3;

const STOP_MESSAGES: Record<NonNullable<ProviderEdit['stopReason']>, string> = {
  rejected: 'the provider rejected the edit',
  count: 'the provider cleared an unexpected number of results',
  cache: `${MAX_CONSECUTIVE_MISS_COUNT} consecutive requests missed the cache`,
};

type EditedBoundary = AnchoredBoundary & { edit: ProviderEdit };

/** Compares the provider's responses with what its edit was expected to do, and corrects or stops the edit. */
export class ProviderEditMonitor {
  readonly #boundaries: BoundaryStore;
  readonly #healthIssues: HealthIssueTracker;
  readonly #rulesByUpstream = new Map<string, readonly CountingRule[]>();
  /** By upstream: the number of consecutive edits whose first report fitted no rule. */
  readonly #unexplainedCounts = new Map<string, number>();
  readonly #previousReads = new LRUCache<string, { timestamp: number; cachedTokens: number; missCount: number }>({
    max: READ_CACHE_SIZE,
  });

  constructor(boundaries: BoundaryStore, healthIssues: HealthIssueTracker) {
    this.#boundaries = boundaries;
    this.#healthIssues = healthIssues;
  }

  /** Returns the counting rules that the reports of `upstream` have not ruled out, which may be none. */
  getRules(upstream: string): readonly CountingRule[] {
    if ((this.#unexplainedCounts.get(upstream) ?? 0) >= MAX_CONSECUTIVE_UNEXPLAINED_COUNT) return [];
    return this.#rulesByUpstream.get(upstream) ?? COUNTING_RULES;
  }

  /** Call for a complete response to a request that had the edit of `boundary`. */
  checkResponse(
    boundary: EditedBoundary,
    uses: readonly ToolUse[],
    reportedCount: number,
    exchange: Readonly<Exchange>,
  ): void {
    const { upstream } = exchange;
    const edit = applyClearingReport(boundary.edit, uses, reportedCount);
    if (boundary.edit.clearedCount === undefined) {
      if (edit.stopReason) incrementCount(this.#unexplainedCounts, upstream);
      else this.#unexplainedCounts.delete(upstream);
    }
    if (edit.stopReason) this.#rulesByUpstream.delete(upstream);
    else if (edit.rules.length < this.getRules(upstream).length) this.#rulesByUpstream.set(upstream, edit.rules);
    const missCount = this.#countConsecutiveMisses(`${boundary.anchorId} ${edit.lastCallId}`, exchange);
    if (missCount >= MAX_CONSECUTIVE_MISS_COUNT) edit.stopReason ??= 'cache';
    if (!isDeepStrictEqual(edit, boundary.edit)) this.#updateEdit(boundary, edit);
  }

  /** Call if a request was rejected with the edit of `boundary`, and accepted without it. */
  handleRejection(boundary: EditedBoundary): void {
    this.#updateEdit(boundary, { ...boundary.edit, stopReason: 'rejected' });
  }

  #updateEdit(boundary: AnchoredBoundary, edit: ProviderEdit): void {
    this.#boundaries.update({ ...boundary, edit });
    if (edit.stopReason) this.#healthIssues.report('pruning-stopped', new Error(STOP_MESSAGES[edit.stopReason]));
  }

  #countConsecutiveMisses(editId: string, { at: timestamp, usage }: Readonly<Exchange>): number {
    if (!usage) return 0;
    const previous = this.#previousReads.get(editId);
    const isWarm = previous && timestamp - previous.timestamp < MIN_CACHE_TTL_MS;
    const isMiss = isWarm && usage.cacheRead < MIN_READ_RATIO * Math.min(previous.cachedTokens, sumPromptTokens(usage));
    const missCount = isMiss ? previous.missCount + 1 : 0;
    const cachedTokens = usage.cacheRead + sumCacheWriteTokens(usage);
    this.#previousReads.set(editId, { timestamp, cachedTokens, missCount });
    return missCount;
  }
}
