import { LRUCache } from 'lru-cache';
import type { CompressionOutcome } from '../../../../core/pipeline/types.ts';
import { createIndexOriginal } from '../../../../core/pruning/markers.ts';
import type { Original, Store } from '../../../../core/store/types.ts';
import { estimateTokens } from '../../../../core/tokens/estimate.ts';
import { hashText } from '../../../../core/util/hash.ts';
import { MINUTE_MS } from '../../../../core/util/time.ts';
import { yieldToEventLoop } from '../../scheduler.ts';
import type { AnchoredBoundary } from './boundary-store.ts';

const RESULT_CACHE_SIZE = 20_000;
const SAVE_BATCH_SIZE = 16;
const RENEWAL_INTERVAL_MS = MINUTE_MS;

interface ResultMeasures {
  hash: string;
  sentTokens: number;
}

/** Keeps the originals of cleared results in the store for as long as their conversation is active. */
export class ClearedOriginals {
  readonly #store: Store;
  readonly #measuresByRecordId = new LRUCache<string, ResultMeasures>({ max: RESULT_CACHE_SIZE });
  readonly #recentlyRenewed = new LRUCache<string, true>({ max: RESULT_CACHE_SIZE, ttl: RENEWAL_INTERVAL_MS });

  constructor(store: Store) {
    this.#store = store;
  }

  /** Returns the hash of the result's original, and the estimated tokens of the text that was sent for it. */
  measure({ result, record: { id, text = result.text } }: CompressionOutcome): ResultMeasures {
    const measures = this.#measuresByRecordId.get(id) ?? {
      hash: hashText(result.text),
      sentTokens: estimateTokens(text),
    };
    this.#measuresByRecordId.set(id, measures);
    return measures;
  }

  createIndex(cleared: readonly CompressionOutcome[]): Original {
    return createIndexOriginal(cleared.map((outcome) => this.#createOriginal(outcome)));
  }

  /** Renews the originals of `cleared` and the indexes with `indexHashes`, and stores those that are missing. */
  async ensureStored(cleared: readonly CompressionOutcome[], indexHashes: readonly string[]): Promise<void> {
    const originals = cleared.map((outcome) => this.#createOriginal(outcome));
    // An earlier index is restored with the current list, which contains it.
    const index = createIndexOriginal(originals);
    originals.push(...indexHashes.map((hash) => ({ ...index, hash })));
    const originalsByHash = new Map(originals.map((original) => [original.hash, original]));
    const missingHashes = await this.#store.renew([], [...originalsByHash.keys()]);
    for (let batchStart = 0; batchStart < missingHashes.length; batchStart += SAVE_BATCH_SIZE) {
      await yieldToEventLoop();
      const batch = missingHashes.slice(batchStart, batchStart + SAVE_BATCH_SIZE);
      await this.#store.save(
        [],
        batch.flatMap((hash) => originalsByHash.get(hash) ?? []),
      );
    }
  }

  /** Like `ensureStored`, at most once per `RENEWAL_INTERVAL_MS` for one conversation's `boundaries`. */
  async renewIfDue(cleared: readonly CompressionOutcome[], boundaries: readonly AnchoredBoundary[]): Promise<void> {
    const anchorId = boundaries.at(-1)?.anchorId;
    if (!anchorId || this.#recentlyRenewed.has(anchorId)) return;
    this.#recentlyRenewed.set(anchorId, true);
    await this.ensureStored(
      cleared,
      boundaries.flatMap(({ notes }) => notes.map(({ indexHash }) => indexHash)),
    );
  }

  #createOriginal(outcome: CompressionOutcome): Original {
    return { hash: this.measure(outcome).hash, text: outcome.result.text, label: outcome.record.label };
  }
}
