import type { OriginalStore, SharedRecord } from '../store/original-store.ts';
import { ensureOriginalsStored } from '../store/original-store.ts';
import { sumBy } from '../util/collections.ts';
import { hashText } from '../util/hash.ts';
import { type CompressTextOptions, compressText } from './compress-text.ts';
import { computePercentSaved } from './compression-stats.ts';
import { resolveStore } from './default-store.ts';
import type { StoreOption } from './types.ts';

export interface SharedContextOptions extends StoreOption {
  /** Contexts with the same name and store share their entries. */
  name?: string;
  /** Entry lifetime in seconds. By default, an entry lives as long as the store retains its original. */
  ttl?: number;
  /** Defaults to 1,000. Above it, the least recently written entries are evicted. */
  maxEntries?: number;
}

export interface ContextEntry extends SharedRecord {
  original: string;
  savingsPercent: number;
}

export interface SharedContextStats {
  entries: number;
  totalOriginalTokens: number;
  totalCompressedTokens: number;
  totalTokensSaved: number;
  savingsPercent: number;
}

/**
 * A key-value store of texts that agents share, each compressed once. With a disk store, it works across processes.
 *
 * @example
 * await context.put('findings', report, { agent: 'researcher' });
 * const brief = await context.get('findings');
 */
export class SharedContext {
  readonly #store: OriginalStore;
  readonly #name: string;
  readonly #ttlMs: number;
  readonly #maxEntries: number;

  constructor({ name = 'default', ttl = Infinity, maxEntries = 1000, store }: SharedContextOptions = {}) {
    this.#store = resolveStore({ store });
    this.#name = name;
    this.#ttlMs = ttl * 1000;
    this.#maxEntries = maxEntries;
  }

  async put(
    key: string,
    content: string,
    { agent, ...options }: { agent?: string } & Omit<CompressTextOptions, 'store'> = {},
  ): Promise<ContextEntry> {
    const result = await compressText(content, { ...options, store: this.#store });
    const record: SharedRecord = {
      key,
      hash: result.hash ?? hashText(content),
      compressed: result.text,
      originalTokens: result.tokensBefore,
      compressedTokens: result.tokensAfter,
      agent: agent ?? null,
      timestamp: Date.now(),
      transforms: result.transformsApplied,
    };
    await ensureOriginalsStored(this.#store, [{ hash: record.hash, text: content, label: key }]);
    await this.#store.shared.put(this.#name, record, this.#maxEntries);
    return createContextEntry(record, content);
  }

  /** Returns the compressed text, or the original if `full` is set. */
  async get(key: string, { full = false }: { full?: boolean } = {}): Promise<string | null> {
    return (await this.getEntry(key))?.[full ? 'original' : 'compressed'] ?? null;
  }

  async getEntry(key: string): Promise<ContextEntry | null> {
    const [record] = await this.#listLiveRecords(key);
    const original = record && (await this.#store.original(record.hash));
    return record && original ? createContextEntry(record, original.text) : null;
  }

  async keys(): Promise<string[]> {
    return (await this.#listLiveRecords()).map(({ key }) => key);
  }

  async stats(): Promise<SharedContextStats> {
    const records = await this.#listLiveRecords();
    const before = sumBy(records, (record) => record.originalTokens);
    const after = sumBy(records, (record) => record.compressedTokens);
    return {
      entries: records.length,
      totalOriginalTokens: before,
      totalCompressedTokens: after,
      totalTokensSaved: before - after,
      savingsPercent: computePercentSaved(before, after),
    };
  }

  clear(): Promise<void> {
    return this.#store.shared.clear(this.#name);
  }

  /** Excludes expired records, and records whose original was evicted and could not be retrieved. */
  async #listLiveRecords(key?: string): Promise<SharedRecord[]> {
    const allRecords = await this.#store.shared.list(this.#name, key);
    const records = allRecords.filter(({ timestamp }) => Date.now() - timestamp < this.#ttlMs);
    const hashes = records.map(({ hash }) => hash);
    const missingHashes = new Set(await this.#store.renew([], hashes));
    return records.filter(({ hash }) => !missingHashes.has(hash));
  }
}

const createContextEntry = (record: SharedRecord, original: string): ContextEntry => ({
  ...record,
  original,
  savingsPercent: computePercentSaved(record.originalTokens, record.compressedTokens),
});
