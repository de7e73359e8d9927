import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { SELECT_JSON_ARRAY_VALUES, type SqlDatabase } from '../db/sql-database.ts';
import { DAY_MS } from '../util/time.ts';
import { KEY_COLUMNS, type StoreTable } from './schema.ts';
import type { RetentionPolicy } from './types.ts';

/** A delete blocks the thread and all other writers, so batches are small. */
const DELETE_BATCH_LIMITS = { rows: 100, bytes: 2 ** 19 };

export async function evictExpiredRows(
  database: SqlDatabase,
  { originalDays, formDays, maxMegabytes }: RetentionPolicy,
  now: number,
): Promise<void> {
  const maxBytes = maxMegabytes * 2 ** 20;
  // Records have priority: an active conversation resends its originals, but a lost record invalidates its cache.
  await evictFromTable(database, 'forms', now - formDays * DAY_MS, maxBytes);
  const [recordTotals] = await database.query<{ bytes: number | null }>('SELECT sum(bytes) AS bytes FROM main.forms');
  await evictFromTable(database, 'originals', now - originalDays * DAY_MS, maxBytes - (recordTotals?.bytes ?? 0));
  // If another connection prevents this, the next eviction repeats it.
  await database.eraseOldVersions();
}

/** Deletes rows last used before `expiryCutoff`, then the least recently used until `table` fits in `maxBytes`. */
async function evictFromTable(
  database: SqlDatabase,
  table: StoreTable,
  expiryCutoff: number,
  maxBytes: number,
): Promise<void> {
  await deleteRowsUsedBefore(database, table, Math.round(expiryCutoff));
  // One statement computes the cutoff. Concurrent replicas that each counted their own deletions would evict too much.
  const [cutoffRow] = await database.query<{ used_at: number; excess: number }>(
    `SELECT used_at, excess FROM (
       SELECT used_at, sum(bytes) OVER (ORDER BY used_at) AS freed, (SELECT sum(bytes) FROM main.${table}) - ? AS excess
       FROM main.${table}) AS oldest
     WHERE freed >= excess LIMIT 1`,
    Math.max(0, maxBytes),
  );
  if (cutoffRow && cutoffRow.excess > 0) await deleteRowsUsedBefore(database, table, cutoffRow.used_at + 1);
}

async function deleteRowsUsedBefore(database: SqlDatabase, table: StoreTable, cutoff: number): Promise<void> {
  for (;;) {
    await yieldToEventLoop();
    const rowKeys = await selectEvictionBatch(database, table, cutoff);
    if (rowKeys.length === 0) return;
    // The `used_at` condition keeps rows that were used since the batch was selected.
    const deleteQuery = `DELETE FROM main.${table} WHERE ${KEY_COLUMNS[table]} IN (${SELECT_JSON_ARRAY_VALUES}) AND used_at < ?`;
    await database.query(deleteQuery, JSON.stringify(rowKeys), cutoff);
    await database.compact();
  }
}

async function selectEvictionBatch(database: SqlDatabase, table: StoreTable, usedBefore: number): Promise<string[]> {
  const rows = await database.query<{ name: string; bytes: number }>(
    `SELECT ${KEY_COLUMNS[table]} AS name, bytes FROM main.${table} WHERE used_at < ? ORDER BY used_at LIMIT ?`,
    usedBefore,
    DELETE_BATCH_LIMITS.rows,
  );
  const rowKeys: string[] = [];
  let batchBytes = 0;
  for (const { name, bytes } of rows) {
    if (batchBytes > DELETE_BATCH_LIMITS.bytes) break;
    rowKeys.push(name);
    batchBytes += bytes;
  }
  return rowKeys;
}
