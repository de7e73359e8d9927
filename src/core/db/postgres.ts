import pg from 'pg';
import { getErrorCode, getErrorMessage, HeadroomError } from '../errors.ts';
import { runScript } from './scripts.ts';
import { assertSupportedSchemaVersion, type Migration, type SqlDatabase, type SqlStatement } from './sql-database.ts';

const POOL_OPTIONS: pg.PoolConfig = {
  application_name: 'headroom',
  max: 8,
  // Requests wait for the store. After these timeouts they are forwarded unchanged.
  connectionTimeoutMillis: 3000,
  query_timeout: 10_000,
  keepAlive: true,
  types: {
    // BIGINT and NUMERIC are strings by default. All stored timestamps and sums fit in a number.
    getTypeParser: (type) =>
      type === pg.types.builtins.INT8 || type === pg.types.builtins.NUMERIC ? Number : pg.types.getTypeParser(type),
  },
};

/** SQLite DDL syntax and its PostgreSQL equivalent. */
const DDL_REPLACEMENTS = {
  'INTEGER PRIMARY KEY AUTOINCREMENT': 'BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY',
  INTEGER: 'BIGINT',
  'WITHOUT ROWID': '',
};

const poolsByUrl = new Map<string, { pool: pg.Pool; referenceCount: number }>();

/** Opens `schemaName`, the equivalent of one SQLite file. The first query creates it and applies `migrations`. */
export function openPostgresDatabase(url: string, schemaName: string, migrations: readonly Migration[]): SqlDatabase {
  const { pool, release } = acquirePool(url);
  const quotedSchema = pg.escapeIdentifier(schemaName);
  let migrationPromise: Promise<void> | undefined;
  let releasePromise: Promise<void> | undefined;

  async function withMigratedSchema<Value>(task: () => Promise<Value>): Promise<Value> {
    try {
      migrationPromise ??= runExclusiveTransaction(pool, schemaName, (client) =>
        applyMigrations(client, quotedSchema, migrations),
      );
      await migrationPromise;
      return await task();
    } catch (cause) {
      migrationPromise = undefined;
      // The full URL contains the password.
      const { host, pathname } = new URL(url);
      const reason = getErrorMessage(cause) || getErrorCode(cause);
      throw new HeadroomError('store', `Cannot use PostgreSQL at ${host}${pathname}: ${reason}.`, { cause });
    }
  }

  return {
    query: (...statement) =>
      withMigratedSchema(async () => (await pool.query(translateStatement(quotedSchema, statement))).rows),
    transaction: (statements) =>
      withMigratedSchema(() =>
        runExclusiveTransaction(pool, schemaName, async (client) => {
          const rows = [];
          for (const statement of statements)
            rows.push((await client.query(translateStatement(quotedSchema, statement))).rows);
          return rows;
        }),
      ),
    // Autovacuum reclaims the space, and the server's files are its operator's to manage.
    async compact() {},
    eraseOldVersions: async () => true,
    close() {
      releasePromise ??= release();
      return releasePromise;
    },
  };
}

/** Serializes transactions per schema, as SQLite does per file, so that replicas cannot deadlock. */
async function runExclusiveTransaction<Value>(
  pool: pg.Pool,
  schemaName: string,
  task: (client: pg.PoolClient) => Promise<Value>,
) {
  const client = await pool.connect();
  try {
    // The timeout releases the lock if a replica hangs.
    await client.query(
      `BEGIN; SET LOCAL idle_in_transaction_session_timeout = '5s';
       SELECT pg_advisory_xact_lock(hashtext(${pg.escapeLiteral(schemaName)}))`,
    );
    const value = await task(client);
    await client.query('COMMIT');
    client.release();
    return value;
  } catch (error) {
    // Destroying the connection rolls back in any state.
    client.release(true);
    throw error;
  }
}

async function applyMigrations(
  client: pg.PoolClient,
  quotedSchema: string,
  migrations: readonly Migration[],
): Promise<void> {
  await client.query(
    `CREATE SCHEMA IF NOT EXISTS ${quotedSchema}; SET LOCAL search_path = ${quotedSchema};
     CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)`,
  );
  const appliedCount = (await client.query('SELECT version FROM migrations')).rows.length;
  assertSupportedSchemaVersion(appliedCount, migrations);
  const query = async (...statement: SqlStatement) =>
    (await client.query(translateStatement(quotedSchema, statement))).rows;
  for (const [index, migration] of migrations.slice(appliedCount).entries()) {
    if (typeof migration === 'string') await client.query(translateMigration(migration));
    else await runScript({ query }, migration());
    await client.query(`INSERT INTO migrations VALUES (${appliedCount + index + 1})`);
  }
}

const translateMigration = (migration: string): string =>
  Object.entries(DDL_REPLACEMENTS).reduce(
    (text, [sqliteSyntax, postgresSyntax]) => text.replaceAll(sqliteSyntax, postgresSyntax),
    migration,
  );

/** A table without the `main.` prefix resolves to no Headroom schema, so the query fails instead of reading a tenant's data. */
function translateStatement(quotedSchema: string, [sql, ...values]: SqlStatement): { text: string; values: unknown[] } {
  let parameterCount = 0;
  return {
    text: sql
      .replaceAll('?', () => `$${++parameterCount}`)
      .replaceAll('json_each(', 'json_array_elements_text(')
      .replaceAll('main.', `${quotedSchema}.`),
    // PostgreSQL text cannot contain NUL. Only names are affected: exact content is stored as JSON.
    values: values.map((value) => (typeof value === 'string' ? value.replaceAll('\0', '\ufffd') : value)),
  };
}

/** Returns the pool for `url` that all tenants on this thread share. The last `release` closes it. */
function acquirePool(url: string): { pool: pg.Pool; release(): Promise<void> } {
  const sharedPool = poolsByUrl.get(url) ?? { pool: createPool(url), referenceCount: 0 };
  poolsByUrl.set(url, sharedPool);
  sharedPool.referenceCount++;
  return {
    pool: sharedPool.pool,
    async release() {
      if (--sharedPool.referenceCount > 0) return;
      poolsByUrl.delete(url);
      await sharedPool.pool.end();
    },
  };
}

/** Connection errors are ignored here, because they also reject the connection's pending query. */
const createPool = (connectionString: string): pg.Pool =>
  new pg.Pool({ ...POOL_OPTIONS, connectionString })
    .on('error', () => {})
    .on('connect', (client) => client.on('error', () => {}));
