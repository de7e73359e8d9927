import { openDisposableSqliteConnection, type SqliteConnection, truncateWal } from '../../db/sqlite.ts';
import { buildSearchableText } from './match.ts';

/** A trigram index without positions: it is small, and works for every writing system. */
const SEARCH_INDEX_MIGRATIONS = [
  `CREATE TABLE indexed (id INTEGER PRIMARY KEY, hash TEXT NOT NULL UNIQUE);
   CREATE VIRTUAL TABLE trigrams USING fts5(text, content='', contentless_delete=1, detail=none, tokenize=trigram);`,
  // Format 1 indexed labels with their credentials.
  `DELETE FROM indexed; INSERT INTO trigrams (trigrams) VALUES ('delete-all');`,
];

const FROM_ORPHANED_ENTRIES = 'FROM indexed WHERE hash NOT IN (SELECT hash FROM store.originals)';

/**
 * A full-text index in a separate file. It only reads the store, so it never blocks a save.
 * It returns candidates, which the caller must verify against the original text.
 */
export class OriginalsSearchIndex {
  readonly #database: SqliteConnection;

  constructor(path: string, storePath: string) {
    this.#database = openDisposableSqliteConnection(path, SEARCH_INDEX_MIGRATIONS);
    this.#database.prepare('ATTACH ? AS store').run(storePath);
  }

  /** Indexes new originals, newest first, until `deadline` (epoch milliseconds). Returns the number still pending. */
  indexPending(deadline: number): number {
    const database = this.#database;
    const pendingHashes = database
      .prepare<[], string>('SELECT hash FROM store.originals WHERE hash NOT IN (SELECT hash FROM indexed) ORDER BY id')
      .pluck()
      .all();
    const selectOriginal = database
      .prepare<[string], string>('SELECT original FROM store.originals WHERE hash = ?')
      .pluck();
    const insertHash = database.prepare('INSERT INTO indexed (hash) VALUES (?)');
    const insertTrigrams = database.prepare('INSERT INTO trigrams (rowid, text) VALUES (?, ?)');
    database.transaction(() => {
      for (let hash = pendingHashes.pop(); hash; hash = Date.now() < deadline ? pendingHashes.pop() : undefined) {
        insertTrigrams.run(
          insertHash.run(hash).lastInsertRowid,
          buildSearchableText(JSON.parse(selectOriginal.get(hash) ?? 'null')),
        );
      }
    })();
    return pendingHashes.length;
  }

  /** Returns the hashes of originals that may contain all `terms`, or `undefined` if no term has a trigram. */
  findCandidates(terms: readonly string[]): string[] | undefined {
    const trigrams = terms.flatMap(extractTrigrams).map((trigram) => `"${trigram.replaceAll('"', '""')}"`);
    if (trigrams.length === 0) return undefined;
    return this.#database
      .prepare<[string], string>('SELECT hash FROM indexed WHERE id IN (SELECT rowid FROM trigrams(?))')
      .pluck()
      .all(trigrams.join(' '));
  }

  /** Erases the index entries of originals that are no longer in the store. */
  prune(): void {
    const database = this.#database;
    const removedCount = database.transaction(() => {
      database.exec(`DELETE FROM trigrams WHERE rowid IN (SELECT id ${FROM_ORPHANED_ENTRIES})`);
      const { changes } = database.prepare(`DELETE ${FROM_ORPHANED_ENTRIES}`).run();
      // An FTS5 delete only marks the row. Merging the index erases it.
      if (changes > 0) database.exec("INSERT INTO trigrams (trigrams) VALUES ('optimize')");
      return changes;
    })();
    if (removedCount > 0) database.exec('PRAGMA main.incremental_vacuum');
    truncateWal(database);
  }

  close(): void {
    this.#database.close();
  }
}

function extractTrigrams(term: string): string[] {
  const characters = [...term];
  const trigrams = characters.slice(2).map((_, start) => characters.slice(start, start + 3).join(''));
  return trigrams.filter((trigram) => !trigram.includes('\0'));
}
