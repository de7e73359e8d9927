import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import type { Statement } from 'better-sqlite3';
import { SELECT_JSON_ARRAY_VALUES } from '../../core/db/sql-database.ts';
import { openDisposableSqliteConnection, type SqliteConnection, truncateWal } from '../../core/db/sqlite.ts';
import type { ExchangeSummary } from '../../core/ledger/record/exchange-summary.ts';
import { removeTextSamples } from '../../core/ledger/record/token-counts.ts';
import type { QueuedExchange } from '../workers/tasks/ledger.ts';

const QUEUE_MIGRATIONS = ['CREATE TABLE queued_exchanges (id TEXT NOT NULL UNIQUE, summary BLOB NOT NULL)'];
/** Beyond this length, the oldest entries are dropped. */
const MAX_QUEUE_LENGTH = 10_000;
/** Beyond this length, new entries are queued without their text, and get estimated token counts. */
const MAX_ENTRIES_WITH_TEXT = 128;
/** Only a second service on the same directory can hold the lock, and waiting blocks every stream. */
const LOCK_TIMEOUT_MS = 20;

/**
 * The exchanges that the ledger has not yet recorded, oldest first. Each is also written to a file, without its text,
 * from which the next start restores it after a crash. If the file fails, the queue continues in memory.
 */
export class LedgerQueue {
  readonly entries: QueuedExchange[] = [];
  readonly #path: string;
  readonly #onError: (error: unknown) => void;
  #database?: SqliteConnection;
  #insertStatement?: Statement<[id: string, summary: Buffer]>;

  constructor(path: string, onError: (error: unknown) => void) {
    this.#path = path;
    this.#onError = onError;
    if (!existsSync(path)) return;
    this.#withDatabase((database) => {
      const select = database.prepare<[], { id: string; summary: Buffer }>(
        'SELECT * FROM queued_exchanges ORDER BY rowid',
      );
      for (const { id, summary } of select.all()) this.entries.push({ id, summary: deserialize(summary) });
    });
  }

  /** Opens the file ahead of the first `add`, for which a response waits. */
  open(): void {
    this.#withDatabase(() => {});
  }

  add(summary: ExchangeSummary): void {
    const id = randomUUID();
    const textlessSummary = removeTextSamples(summary);
    this.entries.push({ id, summary: this.entries.length < MAX_ENTRIES_WITH_TEXT ? summary : textlessSummary });
    this.#withDatabase((database) => {
      this.#insertStatement ??= database.prepare('INSERT INTO queued_exchanges VALUES (?, ?)');
      this.#insertStatement.run(id, serialize(textlessSummary));
    });
    if (this.entries.length > MAX_QUEUE_LENGTH) this.remove(this.entries.slice(0, 1));
  }

  /** `oldestEntries` were at the start of the queue. */
  remove(oldestEntries: readonly QueuedExchange[]): void {
    const ids = oldestEntries.map(({ id }) => id);
    while (ids.includes(this.entries[0]?.id ?? '')) this.entries.shift();
    this.#withDatabase((database) =>
      database
        .prepare(`DELETE FROM queued_exchanges WHERE id IN (${SELECT_JSON_ARRAY_VALUES})`)
        .run(JSON.stringify(ids)),
    );
  }

  /** Removes the last copies of recorded entries from the file. */
  eraseRemoved(): void {
    this.#withDatabase(truncateWal);
  }

  close(): void {
    this.#database?.close();
  }

  #withDatabase(task: (database: SqliteConnection) => unknown): void {
    try {
      if (!this.#database) {
        this.#database = openDisposableSqliteConnection(this.#path, QUEUE_MIGRATIONS);
        // The file must survive a crash of the process only, and an fsync would stall running streams.
        this.#database.exec(`PRAGMA synchronous = OFF; PRAGMA busy_timeout = ${LOCK_TIMEOUT_MS}`);
      }
      task(this.#database);
    } catch (error) {
      this.#onError(error);
    }
  }
}
