// Data changes that need application code between their statements.
import { HeadroomError } from '../errors.ts';
import { waitUntil } from '../util/async.ts';
import type { SqlDatabase, SqlScript } from './sql-database.ts';

const PAGE_ROW_COUNT = 100;
const ERASE_TIMEOUT_MS = 5000;

/** A column of JSON documents. */
export interface DocumentColumn {
  table: string;
  column: string;
  /** The columns that identify a row, with their SQL types. */
  keyTypes: Record<string, 'TEXT' | 'BIGINT'>;
}

/** Opens no transaction, so other writers can proceed between the statements. */
export async function runScript(database: Pick<SqlDatabase, 'query'>, script: SqlScript): Promise<void> {
  for (let step = script.next(); !step.done;) step = script.next(await database.query(...step.value));
}

/** Waits until no file of `database` has an old version of a row. Throws after `ERASE_TIMEOUT_MS`. */
export async function waitUntilErased(database: SqlDatabase): Promise<void> {
  if (await waitUntil(() => database.eraseOldVersions(), ERASE_TIMEOUT_MS)) return;
  throw new HeadroomError(
    'store',
    'The rows are deleted, but another program has the database locked, so its write-ahead log still contains them. Close that program and delete again.',
  );
}

/**
 * Passes each document that contains the ASCII text `substring` to `update`, and stores the replacements that it
 * returns. `substring` is a `LIKE` pattern, so `update` may get further documents.
 */
export function* updateDocuments<Document>(
  { table, column, keyTypes }: DocumentColumn,
  update: (document: Document) => Document | undefined,
  substring = '',
): SqlScript {
  const keyColumns = Object.keys(keyTypes);
  const keyPlaceholders = Object.values(keyTypes).map((type) => `CAST(? AS ${type})`);
  const getKey = (row: Record<string, unknown>): unknown[] => keyColumns.map((name) => row[name]);
  for (let lastKey: unknown[] = []; ;) {
    const rows = (yield [
      `SELECT ${keyColumns}, ${column} AS json FROM main.${table} WHERE ${column} LIKE ?
       ${lastKey.length > 0 ? `AND (${keyColumns}) > (${keyPlaceholders})` : ''} ORDER BY ${keyColumns} LIMIT ?`,
      ...[`%${substring}%`, ...lastKey, PAGE_ROW_COUNT],
    ]) as { json: string }[];
    const changedRows = rows.flatMap((row) => {
      const json = JSON.stringify(update(JSON.parse(row.json)));
      return json && json !== row.json ? [[json, ...getKey(row)]] : [];
    });
    if (changedRows.length > 0) {
      yield [
        `UPDATE main.${table} SET ${column} = changes.column1
         FROM (VALUES ${changedRows.map(() => `(?, ${keyPlaceholders})`)}) AS changes
         WHERE ${keyColumns.map((name, index) => `${name} = changes.column${index + 2}`).join(' AND ')}`,
        ...changedRows.flat(),
      ];
    }
    const lastRow = rows[PAGE_ROW_COUNT - 1];
    if (!lastRow) return;
    lastKey = getKey(lastRow);
  }
}
