import { LRUCache } from 'lru-cache';
import type { CompressionRecord, Original, Store } from '../store/types.ts';
import { createSerialQueue, type YieldFunction } from '../util/async.ts';

const CACHE_SIZE_CHARS = 3_000_000;
const RECORD_OVERHEAD_CHARS = 400;
const BATCH_SIZE = 64;
/** Bounds the memory that a long store outage can use. */
const MAX_UNSAVED_COUNT = 50_000;

export type RecordsByKey = Map<string, CompressionRecord[]>;

/** An in-memory LRU cache of the store's compression records, and a queue of those that the store still lacks. */
export class CompressionRecordCache {
  readonly #store: Store;
  readonly #yieldControl: YieldFunction;
  readonly #unsaved = new Map<string, CompressionRecord>();
  readonly #enqueueFlush = createSerialQueue();
  readonly #cache = new LRUCache<string, CompressionRecord[]>({
    maxSize: CACHE_SIZE_CHARS,
    sizeCalculation: (records) =>
      records.reduce(
        (size, { text = '', picture }) => size + RECORD_OVERHEAD_CHARS + text.length + (picture?.data.length ?? 0),
        1,
      ),
  });

  constructor(store: Store, yieldControl: YieldFunction) {
    this.#store = store;
    this.#yieldControl = yieldControl;
  }

  get hasUnsaved(): boolean {
    return this.#unsaved.size > 0;
  }

  /** Returns each key's records in variant order. A store error goes to `onError`, and leaves those keys empty. */
  async load(keys: readonly string[], onError: (error: unknown) => void): Promise<RecordsByKey> {
    const recordsByKey: RecordsByKey = new Map();
    const missingKeys = keys.filter((key) => {
      const records = this.#cache.get(key);
      recordsByKey.set(key, records ?? []);
      return !records?.length;
    });
    await this.reload(missingKeys, recordsByKey).catch(onError);
    return recordsByKey;
  }

  /** Caches the stored records of `keys`, and puts them in `recordsByKey`. An unsaved record takes precedence. */
  async reload(keys: readonly string[], recordsByKey: RecordsByKey = new Map()): Promise<void> {
    for (let batchStart = 0; batchStart < keys.length; batchStart += BATCH_SIZE) {
      await this.#yieldControl();
      for (const storedRecord of await this.#store.getRecords(keys.slice(batchStart, batchStart + BATCH_SIZE))) {
        const record = this.#unsaved.get(getSlotId(storedRecord)) ?? storedRecord;
        recordsByKey.set(record.key, this.#cacheRecord(record, recordsByKey.get(record.key)));
      }
    }
  }

  /** Returns the stored record, which is another writer's if that writer saved the variant first. */
  async save(record: CompressionRecord, original?: Original): Promise<CompressionRecord> {
    const [storedRecord = record] = await this.#store.save([record], original ? [original] : []);
    // If cached without its earlier variants, this record would be replayed instead of them.
    if (storedRecord.variant === 0 || this.#cache.has(storedRecord.key)) this.#cacheRecord(storedRecord);
    return storedRecord;
  }

  /** Caches `record`, which is being sent, and queues it for `flush`. `knownRecords` are the other variants of its key. */
  saveLater(record: CompressionRecord, knownRecords?: readonly CompressionRecord[]): void {
    if (record.variant === 0 || knownRecords) this.#cacheRecord(record, knownRecords);
    if (this.#unsaved.size < MAX_UNSAVED_COUNT) this.#unsaved.set(getSlotId(record), record);
  }

  /** Stores the queued records. If this rejects, they stay queued. */
  flush(): Promise<void> {
    return this.#enqueueFlush(async () => {
      while (this.hasUnsaved) {
        await this.#yieldControl();
        const records = this.#unsaved.values().take(BATCH_SIZE).toArray();
        const storedRecords = await this.#store.save(records, []);
        for (const [index, record] of records.entries()) {
          if (storedRecords[index]?.id !== record.id) await this.#saveOverride(record);
          this.#unsaved.delete(getSlotId(record));
        }
      }
    });
  }

  /** The provider has received `record` while the store was unreadable, so going back would change the prefix again. */
  async #saveOverride(record: CompressionRecord): Promise<void> {
    const storedRecords = await this.#store.getRecords([record.key]);
    const override = { ...record, variant: (storedRecords.at(-1)?.variant ?? -1) + 1, isOverride: true };
    await this.#store.save([override], []);
    this.#cache.set(record.key, [...storedRecords, override]);
  }

  /** Caches `record` and returns all records of its key. `knownRecords` is used if the key has been evicted. */
  #cacheRecord(record: CompressionRecord, knownRecords: readonly CompressionRecord[] = []): CompressionRecord[] {
    const otherRecords = (this.#cache.get(record.key) ?? knownRecords).filter(
      ({ variant }) => variant !== record.variant,
    );
    const records = [...otherRecords, record].sort((a, b) => a.variant - b.variant);
    this.#cache.set(record.key, records);
    return records;
  }
}

const getSlotId = ({ key, variant }: CompressionRecord): string => `${key} ${variant}`;
