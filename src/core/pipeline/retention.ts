import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { findSavedOutputPath } from '../envelope/saved-output.ts';
import type { FeatureUsageFlag } from '../store/feature-state.ts';
import type { Original, Store } from '../store/types.ts';
import type { YieldFunction } from '../util/async.ts';
import { hashText } from '../util/hash.ts';
import { MINUTE_MS } from '../util/time.ts';
import { MIN_RESULT_TOKENS } from './cost-model.ts';
import { createImageOriginal } from './image.ts';
import type { CompressionRecordCache } from './record-cache.ts';
import type { CompressionOutcome } from './types.ts';

const RENEWAL_INTERVAL_MS = MINUTE_MS;
const FLUSH_RETRY_INTERVAL_MS = 2000;
/** An unseen conversation is stored in full, which would block the event loop for too long as one batch. */
const SAVE_BATCH_SIZE = 32;

interface RetentionDependencies {
  store: Store;
  records: CompressionRecordCache;
  images: FeatureUsageFlag;
  yieldControl: YieldFunction;
  onError(error: unknown): void;
}

/**
 * Runs after a request is forwarded. It writes back the records and originals that the request depends on and that the
 * store lacks, as after a purge, a lost file or a full disk, and renews the retention of the others.
 */
export class RetentionRefresher {
  readonly #dependencies: RetentionDependencies;
  readonly #recentlyRenewed = new LRUCache<string, true>({
    maxSize: 50_000,
    sizeCalculation: () => 1,
    ttl: RENEWAL_INTERVAL_MS,
  });
  #activeCount = 0;
  #retryTimer?: NodeJS.Timeout;

  constructor(dependencies: RetentionDependencies) {
    this.#dependencies = dependencies;
  }

  get isIdle(): boolean {
    return this.#activeCount === 0;
  }

  async refreshRetention(outcomes: readonly CompressionOutcome[]): Promise<void> {
    this.#activeCount++;
    try {
      // The response's first bytes go out before this work starts.
      await setImmediate();
      await this.#restoreMissing(outcomes);
      await this.#renewDue(outcomes);
    } catch (error) {
      this.#dependencies.onError(error);
      this.#scheduleFlush();
    }
    this.#activeCount--;
  }

  /** Makes a last attempt to store the queued records. */
  async close(): Promise<void> {
    clearTimeout(this.#retryTimer);
    await this.#dependencies.records.flush().catch(this.#dependencies.onError);
  }

  async #restoreMissing(outcomes: readonly CompressionOutcome[]): Promise<void> {
    const { store, records, images, yieldControl } = this.#dependencies;
    if (outcomes.length === 0) return;
    const missing = await store.findMissing(
      outcomes.map(({ record }) => record.key),
      outcomes.flatMap((outcome) => getRetrievableHash(outcome) ?? []),
    );
    const [missingKeys, missingHashes] = [new Set(missing.keys), new Set(missing.hashes)];
    for (const { record, aliases = [] } of outcomes)
      if (missingKeys.has(record.key)) for (const lostRecord of [record, ...aliases]) records.saveLater(lostRecord);
    const unstoredOutcomes = outcomes.filter(
      (outcome) => missingHashes.has(getRetrievableHash(outcome) ?? '') || mayHaveLostOriginal(outcome),
    );
    for (let batchStart = 0; batchStart < unstoredOutcomes.length; batchStart += SAVE_BATCH_SIZE) {
      await yieldControl();
      const originals = unstoredOutcomes.slice(batchStart, batchStart + SAVE_BATCH_SIZE).flatMap(reconstructOriginal);
      if (originals.some(({ picture }) => picture)) await images.markInUse();
      await store.save([], originals);
    }
    await records.flush();
    // Another replica may have stored an override.
    await records.reload(missing.keysWithVariants);
  }

  async #renewDue(outcomes: readonly CompressionOutcome[]): Promise<void> {
    const { store, images } = this.#dependencies;
    const dueOutcomes = outcomes.filter(({ record }) => !this.#recentlyRenewed.has(record.key));
    for (const { record } of dueOutcomes) this.#recentlyRenewed.set(record.key, true);
    const replayedOutcomes = dueOutcomes.filter(({ isNew }) => !isNew);
    if (replayedOutcomes.length === 0) return;
    if (replayedOutcomes.some(({ result, record }) => result.image && record.hash)) await images.markInUse();
    await store.renew(
      replayedOutcomes.flatMap(({ record, aliases = [] }) => [record, ...aliases].map(({ key }) => key)),
      replayedOutcomes.flatMap((outcome) => getRetrievableHash(outcome) ?? []),
    );
  }

  /** The conversation may send no further request before a restart. The first failure has been reported. */
  #scheduleFlush(): void {
    const { records } = this.#dependencies;
    clearTimeout(this.#retryTimer);
    if (!records.hasUnsaved) return;
    const flushRecords = () => records.flush().catch(() => this.#scheduleFlush());
    this.#retryTimer = setTimeout(flushRecords, FLUSH_RETRY_INTERVAL_MS).unref();
  }
}

/** Returns the hash that the result's markers state, if they state one. */
const getRetrievableHash = ({ record }: CompressionOutcome): string | undefined =>
  record.needsRetrieve || record.reliesOn.length > 0 ? record.hash : undefined;

/** An unseen result may have been compressed before the store was lost, so the model may still request its original. */
const mayHaveLostOriginal = ({ result, record, isNew }: CompressionOutcome): boolean =>
  isNew && record.skipped === 'sent-before' && result.text.length > 4 * MIN_RESULT_TOKENS;

/** Returns none if the request has only a preview of the original. The model then has the path of the saved file. */
function reconstructOriginal({ result: { text, image }, record }: CompressionOutcome): Original | [] {
  const { hash = hashText(text), label, kind } = record;
  if (findSavedOutputPath(text) && hash !== hashText(text)) return [];
  return image ? createImageOriginal(hash, image.encodedImage, record) : { hash, text, label, kind, sent: record.text };
}
