import { accessSync, closeSync, constants, existsSync, mkdirSync, openSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { LRUCache } from 'lru-cache';
import { getErrorCode, getErrorMessage, HeadroomError } from '../errors.ts';
import { assertSupportedSchemaVersion, type Migration, type SqlDatabase, type SqlStatement } from './sql-database.ts';

export type SqliteConnection = Sqlite.Database;

export const IN_MEMORY_PATH = ':memory:';
/** How long to wait for another writer's lock. */
const LOCK_TIMEOUT_MS = 2000;
const LOCK_POLL_INTERVAL_MS = 2;
/** The OS also caches the file, and the driver's default would use 16 MB per connection. */
const DEFAULT_CACHE_KIBIBYTES = 1000;
const CHECKPOINT = { delayMs: 100, minPages: 1000, fallbackPages: 4000 };

/** Runs `checkpointWal` on another thread. SQLite would checkpoint within a commit, and block this one for two fsyncs. */
export type CheckpointRunner = (path: string) => Promise<void>;

/** Opens the database at `path` and applies `migrations`. A new file is readable only by its owner. */
export function openSqliteConnection(
  path: string,
  migrations: readonly Migration[],
  cacheKibibytes = DEFAULT_CACHE_KIBIBYTES,
): SqliteConnection {
  let database: SqliteConnection | undefined;
  try {
    if (path !== IN_MEMORY_PATH && !existsSync(path)) {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      closeSync(openSync(path, 'a', 0o600));
    }
    database = new Sqlite(path, { readonly: path !== IN_MEMORY_PATH && !isWritable(path), timeout: LOCK_TIMEOUT_MS });
    applyMigrations(database, migrations);
    database.pragma(`cache_size = -${cacheKibibytes}`);
    return database;
  } catch (cause) {
    database?.close();
    throw new HeadroomError('store', `Cannot open ${path}: ${getErrorMessage(cause)}.`, { cause });
  }
}

/** Like `openSqliteConnection`, but replaces a file that cannot be opened with an empty database. */
export function openDisposableSqliteConnection(path: string, migrations: readonly Migration[]): SqliteConnection {
  try {
    return openSqliteConnection(path, migrations);
  } catch {
    for (const suffix of ['', '-wal', '-shm']) rmSync(path + suffix, { force: true });
    return openSqliteConnection(path, migrations);
  }
}

/** `secure_delete` zeroes deleted content, but the WAL keeps earlier copies of its pages. Returns `false` if it is in use. */
export const truncateWal = (database: SqliteConnection): boolean =>
  database.pragma('main.wal_checkpoint(TRUNCATE)', { simple: true }) === 0;

function applyMigrations(database: SqliteConnection, migrations: readonly Migration[]): void {
  const getSchemaVersion = (): number => database.pragma('user_version', { simple: true }) as number;
  assertSupportedSchemaVersion(getSchemaVersion(), migrations);
  if (database.readonly) return;
  if (getSchemaVersion() === 0) database.pragma('auto_vacuum = INCREMENTAL');
  database.pragma('journal_mode = WAL');
  // In WAL mode, NORMAL survives a process crash and avoids an fsync per request.
  database.pragma('synchronous = NORMAL');
  database.pragma('secure_delete = ON');
  if (getSchemaVersion() === migrations.length) return;
  database
    .transaction(() => {
      for (const migration of migrations.slice(getSchemaVersion())) runMigration(database, migration);
      database.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
  truncateWal(database);
}

function runMigration(database: SqliteConnection, migration: Migration): void {
  if (typeof migration === 'string') return void database.exec(migration);
  const script = migration();
  for (let step = script.next(); !step.done;) {
    const [sql, ...values] = step.value;
    step = script.next(runPreparedStatement(database.prepare(sql), values));
  }
}

function runPreparedStatement<Row>(statement: Sqlite.Statement, values: unknown[]): Row[] {
  if (statement.reader) return statement.all(values) as Row[];
  statement.run(values);
  return [];
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

export function createSqliteAdapter(database: SqliteConnection, runCheckpoint?: CheckpointRunner): SqlDatabase {
  // SQLite's busy handler would block the thread, and with it every running stream.
  database.pragma('busy_timeout = 0');
  const statementCache = new LRUCache({ max: 50, memoMethod: (sql: string) => database.prepare(sql) });
  const executeStatement = <Row>([sql, ...values]: SqlStatement): Row[] =>
    runPreparedStatement(statementCache.memo(sql), values);
  const executeTransaction = database.transaction((statements: readonly SqlStatement[]) =>
    statements.map(executeStatement<never>),
  );
  const scheduleCheckpoint = runCheckpoint && createCheckpointScheduler(database, runCheckpoint);
  return {
    query: (...statement) => retryWhileLocked(() => executeStatement(statement)),
    transaction(statements) {
      scheduleCheckpoint?.();
      return retryWhileLocked(() => executeTransaction.immediate(statements));
    },
    compact: () => retryWhileLocked(() => void database.pragma('incremental_vacuum')),
    eraseOldVersions: async () => truncateWal(database),
    close: async () => void database.close(),
  };
}

/** Returns a function to call for each write. SQLite's own checkpoint remains as a fallback, at a larger size. */
function createCheckpointScheduler(database: SqliteConnection, runCheckpoint: CheckpointRunner): () => void {
  database.pragma(`wal_autocheckpoint = ${CHECKPOINT.fallbackPages}`);
  let isScheduled = false;
  async function checkpointIfDue(): Promise<void> {
    try {
      const [wal] = database.pragma('main.wal_checkpoint(NOOP)') as [{ log: number }];
      if (wal.log >= CHECKPOINT.minPages) await runCheckpoint(database.name);
    } catch {
      // The database is closed, or the fallback's commit reports the error.
    }
    isScheduled = false;
  }
  return () => {
    if (!isScheduled) setTimeout(checkpointIfDue, CHECKPOINT.delayMs).unref();
    isScheduled = true;
  };
}

/** Copies the WAL of the database at `path` into its file, without blocking other connections. */
export function checkpointWal(path: string): void {
  const database = new Sqlite(path, { fileMustExist: true });
  try {
    database.pragma('wal_checkpoint(PASSIVE)');
  } finally {
    database.close();
  }
}

async function retryWhileLocked<Value>(task: () => Value): Promise<Value> {
  for (const deadline = performance.now() + LOCK_TIMEOUT_MS; ; await sleep(LOCK_POLL_INTERVAL_MS)) {
    try {
      return task();
    } catch (error) {
      if (!getErrorCode(error)?.startsWith('SQLITE_BUSY') || performance.now() > deadline) throw error;
    }
  }
}
