import type { SqlStatement } from '../../db/sql-database.ts';
import { TOKEN_BUCKETS } from '../../wire/token-usage.ts';

export const AMOUNT_COLUMNS = ['count', ...TOKEN_BUCKETS] as const;
/** Quoted, because PostgreSQL folds unquoted names to lowercase. */
export const QUOTED_AMOUNT_COLUMNS = AMOUNT_COLUMNS.map((field) => `"${field}"`);
export const AMOUNT_SUMS = QUOTED_AMOUNT_COLUMNS.map((field) => `sum(${field}) AS ${field}`);

export const formatPlaceholders = (values: readonly unknown[]): string => `(${values.map(() => '?')})`;

export const formatIncrements = (table: string, columns: string[]): string =>
  columns.map((column) => `${column} = ${table}.${column} + excluded.${column}`).join();

/**
 * Adds the amounts of `increments` to `table`, in one statement to avoid dozens of round trips. Rows are merged first,
 * because PostgreSQL rejects an upsert that affects a row twice.
 */
export function buildAmountsUpsert<Key extends string>(
  table: string,
  keyColumns: readonly Key[],
  increments: readonly (Record<Key, unknown> & Partial<Record<(typeof AMOUNT_COLUMNS)[number], number>>)[],
): SqlStatement {
  const groups = Map.groupBy(increments, (row) => JSON.stringify(keyColumns.map((column) => row[column])));
  const rows = [...groups].map(([key, group]) => [
    ...JSON.parse(key),
    ...AMOUNT_COLUMNS.map((column) => Math.round(group.reduce((sum, row) => sum + (row[column] ?? 0), 0))),
  ]);
  return [
    `INSERT INTO main.${table} VALUES ${rows.map(formatPlaceholders)}
     ON CONFLICT (${keyColumns}) DO UPDATE SET ${formatIncrements(table, QUOTED_AMOUNT_COLUMNS)}`,
    ...rows.flat(),
  ];
}
