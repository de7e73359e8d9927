import { createSqliteAdapter, openSqliteConnection, type SqliteConnection } from '../db/sqlite.ts';
import { MINUTE_MS } from '../util/time.ts';
import type { OriginalStore, SharedRecord, SharedRecordRepository } from './original-store.ts';
import { STORE_MIGRATIONS } from './schema.ts';
import { createSqlStore } from './sql-store.ts';
import { DEFAULT_RETENTION, type RetentionPolicy, type Store } from './types.ts';

const EVICTION_INTERVAL_MS = 10 * MINUTE_MS;

/** Opens a store in the SQLite file at `path`, which several processes can share. */
export const openSqliteStore = (path: string, now?: () => number): Store =>
  createSqlStore(createSqliteAdapter(openSqliteConnection(path, STORE_MIGRATIONS)), now);

/** A SQLite store with shared records, for the library. It has no timer: `save` evicts periodically. */
export function openSqliteOriginalStore(path: string, retention: Partial<RetentionPolicy>): OriginalStore {
  const store = openSqliteStore(path);
  const database = openSqliteConnection(path, STORE_MIGRATIONS);
  let lastEvictionTime = 0;
  return {
    ...store,
    async save(records, originals) {
      const savedRecords = await store.save(records, originals);
      if (Date.now() - lastEvictionTime < EVICTION_INTERVAL_MS) return savedRecords;
      lastEvictionTime = Date.now();
      await store.evictExpired({ ...DEFAULT_RETENTION, ...retention });
      return savedRecords;
    },
    async close() {
      database.close();
      await store.close();
    },
    shared: createSharedRecordRepository(database),
  };
}

function createSharedRecordRepository(database: SqliteConnection): SharedRecordRepository {
  const insertStatement = database.prepare('INSERT OR REPLACE INTO shared VALUES (@context, @key, @hash, @json)');
  const trimStatement = database.prepare(
    `DELETE FROM shared WHERE rowid IN (
       SELECT rowid FROM shared WHERE context = @context ORDER BY rowid DESC LIMIT -1 OFFSET @limit)`,
  );
  const selectStatement = database
    .prepare<object, string>(
      'SELECT record FROM shared WHERE context = @context AND (@key IS NULL OR key = @key) ORDER BY rowid',
    )
    .pluck();
  const putTransaction = database.transaction((context: string, record: SharedRecord, limit: number) => {
    insertStatement.run({ context, key: record.key, hash: record.hash, json: JSON.stringify(record) });
    trimStatement.run({ context, limit });
  });
  return {
    put: async (context, record, limit) => putTransaction.immediate(context, record, limit),
    list: async (context, key) => selectStatement.all({ context, key: key ?? null }).map((json) => JSON.parse(json)),
    clear: async (context) => void database.prepare('DELETE FROM shared WHERE context = ?').run(context),
  };
}
