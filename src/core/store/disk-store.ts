import { createLazyStore } from './lazy-store.ts';
import type { OriginalStore } from './original-store.ts';
import type { RetentionPolicy } from './types.ts';

/**
 * Stores originals in the SQLite file at `path`, which several processes can share. The file is opened on first use.
 *
 * @example
 * const store = diskStore('.cache/headroom.db', { maxMegabytes: 500 });
 */
export function diskStore(path: string, retention: Partial<Omit<RetentionPolicy, 'formDays'>> = {}): OriginalStore {
  const { getStore, close } = createLazyStore(async () => {
    const { openSqliteOriginalStore } = await import('./sqlite-store.ts');
    return openSqliteOriginalStore(path, retention);
  });
  return {
    save: async (records, originals) => (await getStore()).save(records, originals),
    renew: async (keys, hashes) => (await getStore()).renew(keys, hashes),
    original: async (hash) => (await getStore()).original(hash),
    close,
    shared: {
      put: async (context, record, limit) => (await getStore()).shared.put(context, record, limit),
      list: async (context, key) => (await getStore()).shared.list(context, key),
      clear: async (context) => (await getStore()).shared.clear(context),
    },
  };
}
