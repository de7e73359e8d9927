import { HeadroomError } from '../errors.ts';
import type { Original, Store } from './types.ts';

/** A text that agents share under `key`. `hash` identifies its original. Stored as JSON. */
export interface SharedRecord {
  key: string;
  hash: string;
  compressed: string;
  originalTokens: number;
  compressedTokens: number;
  agent: string | null;
  /** Epoch milliseconds. */
  timestamp: number;
  transforms: string[];
}

export interface SharedRecordRepository {
  /** Inserts or replaces `record`, then keeps only the `limit` most recently written records of `context`. */
  put(context: string, record: SharedRecord, limit: number): Promise<void>;
  /** Returns the record of `key`, or without `key` all records of `context` in write order. */
  list(context: string, key?: string): Promise<SharedRecord[]>;
  clear(context: string): Promise<void>;
}

/** The part of a store that the library uses. The library saves no compression records. */
export interface OriginalStore extends Pick<Store, 'save' | 'renew' | 'original' | 'close'> {
  shared: SharedRecordRepository;
}

/** Saves the missing `originals`. Throws if the store cannot hold all of them at once. */
export async function ensureOriginalsStored(
  store: Pick<Store, 'save' | 'renew'>,
  originals: readonly Original[],
): Promise<void> {
  if (originals.length === 0) return;
  const hashes = originals.map(({ hash }) => hash);
  const missingHashes = new Set(await store.renew([], hashes));
  if (missingHashes.size === 0) return;
  const missingOriginals = originals.filter(({ hash }) => missingHashes.has(hash));
  await store.save([], missingOriginals);
  if ((await store.renew([], hashes)).length > 0)
    throw new HeadroomError('store', `The store is too small for the originals (${originals.length} in this call).`);
}
