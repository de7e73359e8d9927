import type { Migration, SqlDatabase } from '../../core/db/sql-database.ts';
import { type CheckpointRunner, createSqliteAdapter, openSqliteConnection } from '../../core/db/sqlite.ts';
import { STORE_MIGRATIONS } from '../../core/store/schema.ts';
import { createSqlStore } from '../../core/store/sql-store.ts';
import type { Store } from '../../core/store/types.ts';
import type { DataPaths } from './data-paths.ts';

/** The PostgreSQL schema of each database, to which a tenant's name is appended. These names are part of the storage format. */
const POSTGRES_SCHEMAS = { store: 'headroom_store', ledger: 'headroom_ledger', members: 'headroom_roster' };

/**
 * Opens the database `name` and applies `migrations`: a PostgreSQL schema if `paths.postgres` is set, and otherwise
 * the SQLite file `paths[name]`. `cacheKibibytes` overrides the size of SQLite's page cache.
 */
export async function openDatabase<Name extends keyof typeof POSTGRES_SCHEMAS>(
  paths: Pick<DataPaths, Name | 'postgres' | 'tenant'>,
  name: Name,
  migrations: readonly Migration[],
  { cacheKibibytes, runCheckpoint }: { cacheKibibytes?: number; runCheckpoint?: CheckpointRunner } = {},
): Promise<SqlDatabase> {
  const { postgres, tenant } = paths;
  if (!postgres)
    return createSqliteAdapter(openSqliteConnection(paths[name], migrations, cacheKibibytes), runCheckpoint);
  const { openPostgresDatabase } = await import('../../core/db/postgres.ts');
  const schema = POSTGRES_SCHEMAS[name];
  return openPostgresDatabase(postgres, tenant ? `${schema}_${tenant}` : schema, migrations);
}

export const openStore = async (paths: DataPaths, runCheckpoint?: CheckpointRunner): Promise<Store> =>
  createSqlStore(await openDatabase(paths, 'store', STORE_MIGRATIONS, { runCheckpoint }));

/** Opens the store for the duration of `task`, so that a long-lived caller sees a store that was replaced between tasks. */
export async function withStore<Value>(paths: DataPaths, task: (store: Store) => Promise<Value>): Promise<Value> {
  const store = await openStore(paths);
  try {
    return await task(store);
  } finally {
    await store.close();
  }
}
