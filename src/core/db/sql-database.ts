/** A query and the values of its `?` placeholders. */
export type SqlStatement = readonly [sql: string, ...values: unknown[]];

/** Yields statements, and receives the rows of each. A driver can run it synchronously or asynchronously. */
export type SqlScript = Generator<SqlStatement, void, unknown[]>;

/** SQL text, or a script that changes the stored data. */
export type Migration = string | (() => SqlScript);

/**
 * A SQLite or PostgreSQL database. Queries must use SQL that both support, and qualify each table as `main.table`:
 * `main` is SQLite's name for a file's schema, and the PostgreSQL adapter replaces it with the tenant's schema.
 */
export interface SqlDatabase {
  query<Row>(...statement: SqlStatement): Promise<Row[]>;
  /** Runs `statements` in one exclusive transaction, and returns the rows of each. */
  transaction<Row>(statements: readonly SqlStatement[]): Promise<Row[][]>;
  /** Reclaims the space of deleted rows. */
  compact(): Promise<void>;
  /** Removes the old versions of deleted and updated rows from the files. Returns `false` if a connection uses them. */
  eraseOldVersions(): Promise<boolean>;
  close(): Promise<void>;
}

/** A subquery that expands one JSON array parameter into rows. */
export const SELECT_JSON_ARRAY_VALUES = 'SELECT value FROM json_each(?)';

/** Runs `statement` and parses the `json` column of each row. */
export const queryJsonDocuments = async <Document>(
  database: SqlDatabase,
  ...statement: SqlStatement
): Promise<Document[]> => (await database.query<{ json: string }>(...statement)).map(({ json }) => JSON.parse(json));

/** Throws if `version`, the number of applied migrations, exceeds `migrations.length`. */
export function assertSupportedSchemaVersion(version: number, migrations: readonly Migration[]): void {
  if (version <= migrations.length) return;
  throw new Error(`a newer Headroom wrote it (format ${version}, and this one reads up to ${migrations.length})`);
}
