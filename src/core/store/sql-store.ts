import {
  queryJsonDocuments,
  SELECT_JSON_ARRAY_VALUES,
  type SqlDatabase,
  type SqlStatement,
} from '../db/sql-database.ts';
import { HOUR_MS } from '../util/time.ts';
import { buildCompressionInsert, splitOriginal } from './compressions.ts';
import { evictExpiredRows } from './eviction.ts';
import { KEY_COLUMNS, type StoreTable } from './schema.ts';
import type { CompressionRecord, Original, Store } from './types.ts';

const LACKS_ORIGINAL = 'NOT EXISTS (SELECT 1 FROM main.originals WHERE hash = value)';
const LACKS_RECORD = 'NOT EXISTS (SELECT 1 FROM main.forms WHERE forms.key = value)';
const HAS_VARIANTS = 'EXISTS (SELECT 1 FROM main.forms WHERE forms.key = value AND variant > 0)';

/** Implements `Store` on SQLite or PostgreSQL. */
export function createSqlStore(database: SqlDatabase, now: () => number = Date.now): Store {
  // One-hour resolution is enough for retention in days, and avoids most writes.
  async function updateLastUsed(table: StoreTable, rowKeys: readonly string[]): Promise<void> {
    if (rowKeys.length === 0) return;
    const updateQuery = `UPDATE main.${table} SET used_at = ? WHERE ${KEY_COLUMNS[table]} IN (${SELECT_JSON_ARRAY_VALUES}) AND used_at < ?`;
    await database.query(updateQuery, now(), JSON.stringify(rowKeys), now() - HOUR_MS);
  }

  async function selectValues(values: readonly string[], condition: string): Promise<string[]> {
    if (values.length === 0) return [];
    const rows = await database.query<{ value: string }>(
      `${SELECT_JSON_ARRAY_VALUES} WHERE ${condition}`,
      JSON.stringify(values),
    );
    return rows.map(({ value }) => value);
  }

  return {
    getRecords: (keys) =>
      queryJsonDocuments(
        database,
        `SELECT form AS json FROM main.forms WHERE key IN (${SELECT_JSON_ARRAY_VALUES}) ORDER BY variant`,
        JSON.stringify(keys),
      ),
    async save(records, originals) {
      if (records.length + originals.length === 0) return [];
      const rows = await database.transaction<{ form: string }>([
        ...originals.flatMap((original) => buildOriginalStatements(original, now())),
        ...records.map((record) => buildRecordUpsert(record, now())),
      ]);
      return rows.flat().map(({ form: record }) => JSON.parse(record));
    },
    async renew(keys, hashes) {
      await Promise.all([updateLastUsed('forms', keys), updateLastUsed('originals', hashes)]);
      return selectValues(hashes, LACKS_ORIGINAL);
    },
    findMissing: async (keys, hashes) => ({
      keys: await selectValues(keys, LACKS_RECORD),
      hashes: await selectValues(hashes, LACKS_ORIGINAL),
      keysWithVariants: await selectValues(keys, HAS_VARIANTS),
    }),
    original: (hash) => selectOriginal(database, hash),
    evictExpired: (retention) => evictExpiredRows(database, retention, now()),
    close: () => database.close(),
  };
}

export const selectOriginal = async (database: SqlDatabase, hash: string): Promise<Original | undefined> =>
  (await queryJsonDocuments<Original>(database, 'SELECT original AS json FROM main.originals WHERE hash = ?', hash))[0];

/** On a conflict, the statement returns the existing record. */
function buildRecordUpsert(record: CompressionRecord, now: number): SqlStatement {
  const json = JSON.stringify(record);
  return [
    `INSERT INTO main.forms VALUES (?, ?, ?, ?, ?)
     ON CONFLICT (key, variant) DO UPDATE SET used_at = excluded.used_at RETURNING form`,
    ...[record.key, record.variant, now, Buffer.byteLength(json), json],
  ];
}

/** An original's `bytes` include those of its compressions. */
function buildOriginalStatements(original: Original, now: number): SqlStatement[] {
  const { hash, label, kind = null, text, sent, picture } = original;
  const { contentJson, compression } = splitOriginal(original);
  const compressionBytes = Buffer.byteLength(compression?.json ?? '');
  const sentChars = picture ? null : (sent?.length ?? null);
  const upsert: SqlStatement = [
    `INSERT INTO main.originals (hash, created_at, used_at, bytes, label, kind, chars, sent_chars, original)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (hash) DO UPDATE SET used_at = excluded.used_at,
       bytes = originals.bytes + coalesce((SELECT 0 FROM main.compressions WHERE hash = ? AND id = ?), ?)`,
    ...[
      hash,
      now,
      now,
      Buffer.byteLength(contentJson) + compressionBytes,
      label,
      kind,
      text.length,
      sentChars,
      contentJson,
    ],
    ...[hash, compression?.id ?? null, compressionBytes],
  ];
  return compression ? [upsert, buildCompressionInsert(hash, compression)] : [upsert];
}
