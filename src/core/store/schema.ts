import { type DocumentColumn, updateDocuments } from '../db/scripts.ts';
import type { Migration, SqlScript } from '../db/sql-database.ts';
import { redactStoredLabel } from '../tool-call/label.ts';
import { buildCompressionInsert, splitOriginal } from './compressions.ts';
import type { CompressionRecord } from './types.ts';

export const RECORD_DOCUMENTS: DocumentColumn = {
  table: 'forms',
  column: 'form',
  keyTypes: { key: 'TEXT', variant: 'BIGINT' },
};

/** The lookup column of each table. */
export const KEY_COLUMNS = { forms: 'key', originals: 'hash' };
export type StoreTable = keyof typeof KEY_COLUMNS;

/** One migration per format version. A released migration never changes, including its SQL comments. */
export const STORE_MIGRATIONS: Migration[] = [
  `CREATE TABLE forms (
     key TEXT NOT NULL,
     variant INTEGER NOT NULL,
     used_at INTEGER NOT NULL,
     bytes INTEGER NOT NULL,
     form TEXT NOT NULL,
     UNIQUE (key, variant)
   );
   CREATE INDEX forms_by_use ON forms (used_at, bytes);

   CREATE TABLE originals (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     hash TEXT NOT NULL UNIQUE,
     created_at INTEGER NOT NULL,
     used_at INTEGER NOT NULL,
     bytes INTEGER NOT NULL,
     label TEXT NOT NULL,
     kind TEXT,
     chars INTEGER NOT NULL,
     sent_chars INTEGER,
     -- JSON, which unlike UTF-8 can hold the half of a surrogate pair that an agent's own cut leaves.
     original TEXT NOT NULL
   );
   CREATE INDEX originals_by_use ON originals (used_at, bytes);
   CREATE INDEX originals_by_kind ON originals (kind, bytes);

   -- The texts of the library's SharedContext. Each goes when its original does.
   CREATE TABLE shared (
     context TEXT NOT NULL,
     key TEXT NOT NULL,
     hash TEXT NOT NULL REFERENCES originals (hash) ON DELETE CASCADE,
     record TEXT NOT NULL,
     UNIQUE (context, key)
   );
   CREATE INDEX shared_by_hash ON shared (hash);`,

  `CREATE TABLE compressions (
     serial INTEGER PRIMARY KEY AUTOINCREMENT,
     hash TEXT NOT NULL REFERENCES originals (hash) ON DELETE CASCADE,
     id TEXT NOT NULL,
     compression TEXT NOT NULL,
     UNIQUE (hash, id)
   );`,

  redactLabels,
];

/**
 * Redacts the labels of format 1. The text of a record is replayed, so it stays as it is, even where a back-reference
 * quotes a label. Such a compression moves to its own row, so that it can be deleted with the result that it quotes.
 * Other originals keep theirs inline, which saves rewriting the entire store.
 */
function* redactLabels(): SqlScript {
  const hashesWithReferences = new Set<string | undefined>();
  yield* updateDocuments<CompressionRecord>(RECORD_DOCUMENTS, (record) => {
    if (record.reliesOn.length > 0) hashesWithReferences.add(record.hash);
    return { ...record, label: redactStoredLabel(record.label) };
  });
  for (const { hash, label } of (yield ['SELECT hash, label FROM main.originals']) as {
    hash: string;
    label: string;
  }[]) {
    const redactedLabel = redactStoredLabel(label);
    if (redactedLabel === label && !hashesWithReferences.has(hash)) continue;
    const rows = (yield ['SELECT original FROM main.originals WHERE hash = ?', hash]) as { original: string }[];
    for (const { original } of rows) {
      const { contentJson, compression } = splitOriginal({ ...JSON.parse(original), label: redactedLabel });
      yield ['UPDATE main.originals SET label = ?, original = ? WHERE hash = ?', redactedLabel, contentJson, hash];
      if (compression) yield buildCompressionInsert(hash, compression);
    }
  }
}
