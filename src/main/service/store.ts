import { statSync } from 'node:fs';
import type { CheckpointRunner } from '../../core/db/sqlite.ts';
import { createLazyStore } from '../../core/store/lazy-store.ts';
import type { CompressionRecord, MissingRows, Original, RetentionPolicy, Store } from '../../core/store/types.ts';
import { waitUntil } from '../../core/util/async.ts';
import { sumBy } from '../../core/util/collections.ts';
import type { DataPaths } from '../platform/data-paths.ts';
import { openStore } from '../platform/databases.ts';
import type { CompressionScheduler } from './offload/compression-scheduler.ts';
import { yieldToEventLoop } from './scheduler.ts';

/** A larger save on the main thread would stall running streams. */
const MAX_INLINE_SAVE_CHARS = 1_000_000;

const countOriginalChars = ({ text, picture }: Original): number => text.length + (picture?.data.length ?? 0);

/** The store of one data directory, open while the service runs. Large saves run in the compression worker. */
export class ServiceStore implements Store {
  readonly #paths: DataPaths;
  readonly #worker: CompressionScheduler;
  readonly #runCheckpoint: CheckpointRunner;
  readonly #lazyStore = createLazyStore(() => this.#connect());
  /** The inode of the open file. If the file is deleted, the connection keeps working but no other process sees it. */
  #inode?: number;
  #pendingSaveCount = 0;
  #isClosed = false;
  #openFailure?: { error: unknown; retryTime: number };

  constructor(paths: DataPaths, worker: CompressionScheduler, runCheckpoint: CheckpointRunner) {
    this.#paths = paths;
    this.#worker = worker;
    this.#runCheckpoint = runCheckpoint;
  }

  /** If this fails, every later call retries. */
  async open(): Promise<void> {
    await this.#getStore();
  }

  async getRecords(keys: readonly string[]): Promise<CompressionRecord[]> {
    return (await this.#getStore()).getRecords(keys);
  }

  async save(records: readonly CompressionRecord[], originals: readonly Original[]): Promise<CompressionRecord[]> {
    this.#pendingSaveCount++;
    try {
      await yieldToEventLoop();
      if (sumBy(originals, countOriginalChars) <= MAX_INLINE_SAVE_CHARS)
        return await (await this.#getStore()).save(records, originals);
      await this.#reopenIfReplaced();
      return await this.#worker.save({ paths: this.#paths, records, originals });
    } finally {
      this.#pendingSaveCount--;
    }
  }

  async findMissing(keys: readonly string[], hashes: readonly string[]): Promise<MissingRows> {
    return (await this.#getStore()).findMissing(keys, hashes);
  }

  async renew(keys: readonly string[], hashes: readonly string[]): Promise<string[]> {
    return (await this.#getStore()).renew(keys, hashes);
  }

  async original(hash: string): Promise<Original | undefined> {
    await yieldToEventLoop(0);
    return (await this.#getStore()).original(hash);
  }

  async evictExpired(retention: RetentionPolicy): Promise<void> {
    return (await this.#getStore()).evictExpired(retention);
  }

  /** Waits for pending saves first. */
  async close(): Promise<void> {
    await waitUntil(() => this.#pendingSaveCount === 0);
    this.#isClosed = true;
    await this.#lazyStore.close();
  }

  async #getStore(): Promise<Store> {
    if (this.#isClosed) throw new Error('The store is closed.');
    if (this.#openFailure && performance.now() < this.#openFailure.retryTime) throw this.#openFailure.error;
    await this.#reopenIfReplaced();
    return this.#lazyStore.getStore();
  }

  async #connect(): Promise<Store> {
    const startTime = performance.now();
    const store = await openStore(this.#paths, this.#runCheckpoint).catch((error) => {
      // An attempt that timed out is not repeated for as long as it took, so one request waits for it only once.
      this.#openFailure = { error, retryTime: 2 * performance.now() - startTime };
      throw error;
    });
    this.#inode = this.#readInode();
    return store;
  }

  /** The worker and the MCP server open the store by path, so the connection to a deleted or replaced file is closed. */
  async #reopenIfReplaced(): Promise<void> {
    if (this.#inode === undefined || this.#inode === this.#readInode()) return;
    this.#inode = undefined;
    await this.#lazyStore.close();
  }

  #readInode(): number | undefined {
    return this.#paths.postgres ? undefined : statSync(this.#paths.store, { throwIfNoEntry: false })?.ino;
  }
}
