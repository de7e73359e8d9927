import { setTimeout as sleep } from 'node:timers/promises';
import type { ContentKind } from '../../compress/types.ts';
import { runScript, waitUntilErased } from '../../db/scripts.ts';
import { SELECT_JSON_ARRAY_VALUES, type SqlDatabase } from '../../db/sql-database.ts';
import { computeCompressionId, selectCompression } from '../compressions.ts';
import { selectOriginal } from '../sql-store.ts';
import type { Original } from '../types.ts';
import { eraseAllRecords, eraseRecordsOfOriginal } from './erase.ts';
import { buildSearchableText, createTermPattern, extractExcerpt, parseSearchTerms } from './match.ts';
import type { OriginalsSearchIndex } from './search-index.ts';
import type { CatalogEntry, CatalogFilters, CatalogPage } from './types.ts';

const PAGE_SIZE = 50;
/** Time limit for indexing, and again for scanning candidates. The next call continues the work. */
const TIME_SLICE_MS = 400;
const MAX_SCANNED_ROWS = 2000;
/** A purge releases the write lock after each batch, so that saves can proceed. */
const PURGE_BATCH_SIZE = 25;
const PURGE_BATCH_DELAY_MS = 10;

/** Lists, searches and deletes stored originals for the dashboard. Calls can be slow, so run them in a worker. */
export class OriginalsCatalog {
  readonly #database: SqlDatabase;
  /** Without an index, a search scans the originals sequentially. */
  readonly #searchIndex?: OriginalsSearchIndex;

  constructor(database: SqlDatabase, searchIndex?: OriginalsSearchIndex) {
    this.#database = database;
    this.#searchIndex = searchIndex;
  }

  async list(filters: CatalogFilters): Promise<CatalogPage> {
    const terms = parseSearchTerms(filters.query ?? '');
    const unindexed = (terms.length > 0 && this.#searchIndex?.indexPending(Date.now() + TIME_SLICE_MS)) || 0;
    return { ...(await this.#readPage(filters, terms)), ...(await this.#readTotals()), terms, unindexed };
  }

  /** Returns the original with its compression `compressionId`, by default its first. Does not refresh its retention. */
  async getOriginal(hash: string, compressionId?: string): Promise<Original | undefined> {
    const original = await selectOriginal(this.#database, hash);
    // An original of format 1 may contain its first compression.
    const requestedId = compressionId ?? (original?.sent && computeCompressionId(original.sent));
    return original && { ...original, ...(await selectCompression(this.#database, original, requestedId)) };
  }

  /** Erases an original and every copy of its text. Returns the number of deleted originals. */
  async remove(hash: string): Promise<number> {
    // The original goes last, so that it is still listed if the deletion is interrupted.
    await runScript(this.#database, eraseRecordsOfOriginal(hash));
    const deletedRows = await this.#database.query('DELETE FROM main.originals WHERE hash = ? RETURNING id', hash);
    await this.#eraseOldVersions();
    return deletedRows.length;
  }

  /** Erases all current originals and every copy of their text. Returns their count. */
  async purge(): Promise<number> {
    await runScript(this.#database, eraseAllRecords());
    const [newestRow] = await this.#database.query<{ id: number | null }>('SELECT max(id) AS id FROM main.originals');
    const deleteBatchQuery = `DELETE FROM main.originals WHERE id IN (SELECT id FROM main.originals WHERE id <= ? LIMIT ?) RETURNING id`;
    let deletedCount = 0;
    for (let batchRowCount = PURGE_BATCH_SIZE; batchRowCount === PURGE_BATCH_SIZE; await sleep(PURGE_BATCH_DELAY_MS)) {
      batchRowCount = (await this.#database.query(deleteBatchQuery, newestRow?.id, PURGE_BATCH_SIZE)).length;
      deletedCount += batchRowCount;
    }
    await this.#eraseOldVersions();
    return deletedCount;
  }

  /** Removes evicted originals from the search index. */
  pruneIndex(): void {
    this.#searchIndex?.prune();
  }

  close(): Promise<void> {
    this.#searchIndex?.close();
    return this.#database.close();
  }

  async #eraseOldVersions(): Promise<void> {
    this.pruneIndex();
    await waitUntilErased(this.#database);
  }

  async #readPage({ kind, since = 0, before = Number.MAX_SAFE_INTEGER }: CatalogFilters, terms: string[]) {
    const candidates = this.#searchIndex?.findCandidates(terms);
    const conditions = Object.entries({
      'id < ?': before,
      'created_at >= ?': since,
      'kind = ?': kind,
      [`hash IN (${SELECT_JSON_ARRAY_VALUES})`]: candidates && JSON.stringify(candidates),
    }).filter(([, value]) => value !== undefined);
    const rows = await this.#database.query<CatalogEntry & { id: number }>(
      `SELECT id, hash, label, kind, created_at AS "createdAt", chars, sent_chars AS "sentChars" FROM main.originals
       WHERE ${conditions.map(([condition]) => condition).join(' AND ')} ORDER BY id DESC LIMIT ?`,
      ...conditions.map(([, value]) => value),
      terms.length > 0 ? MAX_SCANNED_ROWS : PAGE_SIZE,
    );
    const patterns = terms.map(createTermPattern);
    const deadline = Date.now() + TIME_SLICE_MS;
    const entries: CatalogEntry[] = [];
    for (const { id, ...entry } of rows) {
      const matchedEntry = await this.#matchEntry(entry, patterns);
      if (matchedEntry) entries.push(matchedEntry);
      if (entries.length === PAGE_SIZE || Date.now() > deadline) return { entries, next: id };
    }
    return { entries, next: rows[MAX_SCANNED_ROWS - 1]?.id };
  }

  async #matchEntry(entry: CatalogEntry, patterns: RegExp[]): Promise<CatalogEntry | undefined> {
    const [firstPattern] = patterns;
    if (!firstPattern) return entry;
    const original = await selectOriginal(this.#database, entry.hash);
    const searchableText = buildSearchableText(original);
    if (!original || !patterns.every((pattern) => pattern.test(searchableText))) return undefined;
    return { ...entry, excerpt: extractExcerpt(original.text, firstPattern) };
  }

  async #readTotals() {
    const groups = await this.#database.query<{ kind: ContentKind | null; count: number; bytes: number }>(
      'SELECT kind, count(*) AS count, sum(bytes) AS bytes FROM main.originals GROUP BY kind ORDER BY kind',
    );
    return {
      count: groups.reduce((total, { count }) => total + count, 0),
      bytes: groups.reduce((total, { bytes }) => total + bytes, 0),
      kinds: groups.flatMap(({ kind }) => kind ?? []),
    };
  }
}
