import { LRUCache } from 'lru-cache';
import type { OriginalStore, SharedRecord } from './original-store.ts';
import type { Original } from './types.ts';

/** Estimated size of an entry, excluding its text. */
const ENTRY_OVERHEAD_BYTES = 200;

/** An in-memory LRU store. `maxMegabytes` applies separately to originals and to shared records. */
export function memoryStore({ maxMegabytes = 64 }: { maxMegabytes?: number } = {}): OriginalStore {
  const maxSize = Math.ceil(maxMegabytes * 2 ** 20);
  const estimateEntryBytes = (text: string): number => ENTRY_OVERHEAD_BYTES + Buffer.byteLength(text);
  const originals = new LRUCache<string, Original>({
    maxSize,
    sizeCalculation: ({ text }) => estimateEntryBytes(text),
  });
  const records = new LRUCache<string, SharedRecord>({
    maxSize,
    sizeCalculation: ({ compressed }) => estimateEntryBytes(compressed),
  });
  const createRecordId = (context: string, key: string): string => `${context}\0${key}`;
  const listRecordIds = (context: string): string[] =>
    [...records.rkeys()].filter((id) => id.startsWith(createRecordId(context, '')));

  return {
    async save(_records, newOriginals) {
      for (const { hash, text, label, kind } of newOriginals) originals.set(hash, { hash, text, label, kind });
      return [];
    },
    renew: async (_keys, hashes) => hashes.filter((hash) => !originals.get(hash)),
    original: async (hash) => originals.get(hash),
    async close() {
      originals.clear();
      records.clear();
    },
    shared: {
      async put(context, record, limit) {
        records.set(createRecordId(context, record.key), record);
        for (const id of listRecordIds(context).slice(0, -limit)) records.delete(id);
      },
      list: async (context, key) =>
        (key === undefined ? listRecordIds(context) : [createRecordId(context, key)]).flatMap(
          (id) => records.peek(id) ?? [],
        ),
      async clear(context) {
        for (const id of listRecordIds(context)) records.delete(id);
      },
    },
  };
}
